//! Finds the list that is paged, which need not be the longest in a body.

use apilens_shape::{Body, Page};
use apilens_words::paging::{Count, Purpose};
use apilens_words::{Name, Vocabulary};

use crate::controls::Arguments;
use crate::graphql;
use crate::page::Answer;
use crate::pager::{Pager, Repeating};

/// Names that APIs give to whatever they return, and so never to what only accompanies it.
pub(crate) const CONVENTIONAL: Vocabulary =
    Vocabulary::new("data item result record value hit edge node entry content");

/// The one that a rule names. Otherwise the one that the body seems to be for, unless a list beside it is the only one
/// within the size that was asked for, has more rows by a total of its own, or is named like the operation's path.
pub(crate) fn paged_list<'b>(pager: &Pager, sent: &Arguments, body: &'b Body) -> Option<Page<'b>> {
    if let Some(stated) = pager.rule.as_ref().and_then(|rule| body.page_at(rule.records.as_ref()?)) {
        return Some(stated);
    }
    let usual = body.page(|| pager.has_pages());
    let path = usual.as_ref().and_then(|usual| usual.path.as_deref());
    if path.is_some_and(|path| path.is_empty() || Name::of_last_step(path).all(CONVENTIONAL)) {
        return usual;
    }
    let size = pager.controls.get(Purpose::Size).and_then(|size| size.number(sent));
    let is_named = |path: &str| Name::of_last_step(path).words().last().is_some_and(|word| pager.noun.mentions(word));
    let envelope = usual.as_ref().and_then(|usual| usual.list.envelope.as_object());
    let has_more = |path: &str, len: usize| {
        let mut larger = envelope.into_iter().flatten().filter(|(_, number)| number.as_u64() > Some(len as u64));
        larger.any(|(key, _)| {
            let counts = |list: &Name| Count::of(&Name::new(key), list).is_some();
            counts(&Name::of_last_step(path)) && !counts(&Name::default())
        })
    };
    let merit =
        |path: &str, len: usize| (size.is_none_or(|size| len as u64 <= size), has_more(path, len), is_named(path));
    let own = path.zip(usual.as_ref()).map(|(path, usual)| merit(path, usual.list.len));
    let is_better = |(path, len): &(String, usize)| {
        own.map_or_else(|| pager.has_pages() || is_named(path), |own| merit(path, *len) > own)
    };
    let better = body
        .lists_beside(path.unwrap_or(""))
        .into_iter()
        .filter(is_better)
        .max_by_key(|(path, len)| (merit(path, *len), *len));
    better.and_then(|(path, _)| body.page_at(&path)).or(usual)
}

/// Whether an answer is a list to say something of, even when it shows no sign of more.
pub(crate) fn is_list(pager: &Pager, sent: &Arguments, answer: Answer, found: &Page) -> bool {
    // A record that only holds an array counts as a list where the operation reads it in pages.
    let is_paged = || {
        let mut controls = pager.controls.known().filter(|control| !control.is_in_path());
        controls.any(|control| found.path.is_some() || control.purpose != Some(Purpose::Size))
            || pager.style().is_some() && pager.has_pages() && found.path.is_some()
    };
    match pager.repeating {
        Repeating::Freely => found.is_list || is_paged(),
        // What a write answers with is its result, and no page of anything.
        Repeating::WithCursor => {
            let is_query = || graphql::document(sent).is_some() && is_paged();
            // A number under a name that is not known may still be a size or an offset.
            let may_have_pages = pager.has_pages() || pager.controls.0.iter().any(|control| control.is_number());
            answer.is_plain_success() && may_have_pages && (found.is_list || is_query())
        }
        Repeating::Never => false,
    }
}
