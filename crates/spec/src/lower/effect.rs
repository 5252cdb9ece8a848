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

fn changes(word: &str) -> bool {
    among(CHANGE_VERBS, word) || among(NOUN_LIKE_CHANGE_VERBS, word)
}

pub(super) fn is_read(method: &str, path: &str, id: &str) -> bool {
    if !matches!(method, "GET" | "HEAD" | "QUERY") {
        return false;
    }
    if let Some(action) = named_action(path) {
        return words(action).iter().take(2).any(|word| among(READ_VERBS, word));
    }

    // In `repos/delete`, `Repos_Delete` and `deleteRepo` alike, a verb leads one of the parts.
    let mut leads: Vec<_> =
        id.split(['/', '.', '_', ':', ' ']).filter_map(|part| words(part).into_iter().next()).collect();
    let name_says_read = leads.iter().any(|lead| among(READ_VERBS, lead));
    // Generators put the method in front of the real name: `GET_TerminateInstances`.
    if id.strip_prefix(method).is_some_and(|rest| rest.starts_with('_')) {
        leads.remove(0);
        if leads.first().is_some_and(|lead| changes(lead)) {
            return false;
        }
    }
    let (first, last) = (leads.first().map_or("", |lead| lead), leads.last().map_or("", |lead| lead));
    if among(CHANGE_VERBS, first) && !among(READ_VERBS, last) || !name_says_read && (changes(first) || changes(last)) {
        return false;
    }

    let literal = path.split(['?', '#']).next().unwrap_or("").rsplit('/');
    let segment = literal.map(|part| part.rsplit('}').next().unwrap_or("")).find(|part| !part.is_empty()).unwrap_or("");
    let segment = [".json", ".xml", ".php"].iter().fold(segment, |segment, ending| segment.trim_end_matches(ending));
    let call = segment.rsplit(['.', ':']).next().unwrap_or("");
    let is_rpc = call.len() < segment.len() || call.contains(char::is_uppercase);
    match words(call).as_slice() {
        [verb] if among(CHANGE_VERBS, verb) => false,
        [verb, ..] if among(CHANGE_VERBS, verb) => name_says_read && !is_rpc,
        [verb, ..] if changes(verb) => name_says_read || !is_rpc,
        _ => true,
    }
}

/// The value of an `Action=` that stands in the path's own query or fragment.
fn named_action(path: &str) -> Option<&str> {
    let mut pairs = path.split(['?', '#', '&']).skip(1).filter_map(|pair| pair.split_once('='));
    pairs.find(|(name, _)| name.eq_ignore_ascii_case("action")).map(|(_, action)| action)
}
