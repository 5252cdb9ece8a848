//! Tells reads from writes. The method is not enough: RPC-style APIs change things with GET.

use crate::names::words;

const READ_VERBS: &str = "get list describe search find fetch read retrieve show view query check lookup count browse \
    download export is has exists head info estimate preview validate test index";

/// Verbs that are hardly ever the name of a thing.
const CHANGE_VERBS: &str = "delete remove destroy terminate revoke purge erase create add insert cancel reset reboot \
    restart shutdown kill logout signout enable disable activate deactivate suspend unsuspend subscribe unsubscribe \
    send resend rename modify unlock unblock unarchive unpublish uninstall unregister deregister detach disconnect \
    regenerate rotate approve reject clear flush wipe unfollow unlink unset expire invalidate execute";

/// Verbs that also name things, as in `GET /pulls/{n}/merge` or `GET /imports/{id}/start`.
const NOUN_LIKE_CHANGE_VERBS: &str = "update set put post patch edit save write merge import upload move copy start stop \
    run trigger lock block ban archive restore publish install register attach connect transfer invite assign close \
    submit apply accept confirm deploy release refund pay charge buy sell join leave follow mark toggle change replace \
    drop pause resume refresh grant kick exchange";

fn among(verbs: &str, word: &str) -> bool {
    verbs.split(' ').any(|verb| verb == word)
}

pub(super) fn is_read(method: &str, path: &str, id: &str, summary: &str) -> bool {
    if !matches!(method, "GET" | "HEAD" | "QUERY") {
        return false;
    }
    if let Some(action) = named_action(path) {
        return words(action).iter().take(2).any(|word| among(READ_VERBS, word));
    }

    // In `repos/delete`, `Repos_Delete` and `deleteRepo` alike, a verb leads one of the parts.
    let leads: Vec<_> = id.split(['/', '.', '_', ':', ' ']).filter_map(|part| words(part).into_iter().next()).collect();
    let name_says_read = leads.iter().any(|lead| among(READ_VERBS, lead));
    let opening = summary.split(|c: char| !c.is_alphabetic()).next().unwrap_or("").to_lowercase();
    let summary_says_read =
        [&*opening, opening.trim_end_matches('s')].iter().any(|verb| among(READ_VERBS, verb) || *verb == "return");
    // Generators put the method in front of the real name: `GET_TerminateInstances`.
    let is_prefixed = id.strip_prefix(method).is_some_and(|rest| rest.starts_with('_'));
    let leads = &leads[usize::from(is_prefixed)..];
    let (first, last) = (leads.first().map_or("", |lead| lead), leads.last().map_or("", |lead| lead));
    let is_doubtful = |verb: &str| among(NOUN_LIKE_CHANGE_VERBS, verb) && !summary_says_read;
    let is_named_for_change = |verb: &str| among(CHANGE_VERBS, verb) || is_doubtful(verb);
    if among(CHANGE_VERBS, first) && !among(READ_VERBS, last)
        || (is_prefixed || !name_says_read)
            && !among(READ_VERBS, last)
            && (is_named_for_change(first) || is_named_for_change(last))
    {
        return false;
    }

    let literal = path.split(['?', '#']).next().unwrap_or("").rsplit('/');
    let segment = literal.map(|part| part.rsplit('}').next().unwrap_or("")).find(|part| !part.is_empty()).unwrap_or("");
    let segment = [".json", ".xml", ".php"].iter().fold(segment, |segment, ending| segment.trim_end_matches(ending));
    let call = segment.rsplit(['.', ':']).next().unwrap_or("");
    let is_rpc = call.len() < segment.len() || call.contains(char::is_uppercase);
    match words(call).as_slice() {
        [verb] if among(CHANGE_VERBS, verb) => false,
        [verb, ..] if among(CHANGE_VERBS, verb) => name_says_read && (summary_says_read || !is_rpc),
        [verb, ..] if is_doubtful(verb) => name_says_read || !is_rpc,
        _ => true,
    }
}

/// The value of an `Action=` that stands in the path's own query or fragment.
fn named_action(path: &str) -> Option<&str> {
    let mut pairs = path.split(['?', '#', '&']).skip(1).filter_map(|pair| pair.split_once('='));
    pairs.find(|(name, _)| name.eq_ignore_ascii_case("action")).map(|(_, action)| action)
}
