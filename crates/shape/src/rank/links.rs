//! Tells links that may be the answer from those that only lead a program around the API.

use std::borrow::Cow;

use apilens_words::Name;
use apilens_words::secrets::is_secret_name;

use super::lexicon::{LINK, NOISE, OWN_PAGE};
use super::survey::Leaf;
use super::values::LONGEST_LINK;
use super::weights::{factor, strength};

/// High for the record's own page on the web, and for a signed link, which cannot be had in any other way.
pub(super) fn strength(name: &Name, leaves: &[Leaf]) -> f32 {
    let by_name = match name {
        _ if name.all(LINK) => strength::ONLY_LINK,
        _ if name.all(OWN_PAGE) => strength::PLAIN,
        _ if name.any(NOISE) => factor::USELESS_LINK,
        _ if name.starts_with(LINK) || name.starts_with(OWN_PAGE) => strength::FAIR,
        _ if is_signed(&first(leaves)) => strength::FAIR,
        _ => strength::SLIGHT,
    };
    by_name * if is_for_programs(name, &first(leaves)) { factor::USELESS_LINK } else { 1.0 }
}

/// The first link among a field's values.
pub(super) fn first<'a>(leaves: &[Leaf<'a>]) -> Cow<'a, str> {
    leaves.iter().find(|leaf| !leaf.node.is_empty()).map(|leaf| leaf.node.text_within(LONGEST_LINK)).unwrap_or_default()
}

pub(super) fn is_for_programs(name: &Name, link: &str) -> bool {
    let is_of_api = |part: &str| {
        matches!(part, "api" | "rest" | "json" | "odata" | "v1" | "v2" | "v3" | "v4") || part.ends_with("apis")
    };
    let is_for_people = name.words().iter().all(|word| OWN_PAGE.has(word)) && !name.all(LINK);
    // As in `"comments_url": "…/7/comments"`.
    let is_relation = || name.ends_with(LINK) && link.rsplit('/').next().is_some_and(|last| name.mentions(last));
    !is_for_people
        && (link.contains('{') || link.split(['/', '.', '?']).any(is_of_api) || is_relation())
        && !is_signed(link)
}

fn is_signed(link: &str) -> bool {
    let parameters = link.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'));
    parameters.filter_map(|parameter| parameter.split_once('=')).any(|(name, _)| is_secret_name(name))
}

/// The host of a link, or nothing for a path.
pub(super) fn host(link: &str) -> &str {
    link.split_once("//").and_then(|(_, rest)| rest.split('/').next()).unwrap_or_default()
}
