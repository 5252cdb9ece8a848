//! Finds the list that is paged, which need not be the longest in a body.

use apilens_shape::{Body, Page};
use apilens_words::paging::Purpose;
use apilens_words::{Name, Vocabulary};

use crate::controls::Arguments;
use crate::pager::Pager;

/// Names that APIs give to whatever they return, and so never to what only accompanies it.
const CONVENTIONAL: Vocabulary = Vocabulary::new("data item result record value hit edge node entry content");

/// The one that a rule names. Otherwise the one that the body seems to be for, unless a list beside it is named like
/// the operation's path, or is the only one within the size that was asked for.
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
    let merit = |path: &str, len: usize| (size.is_none_or(|size| len as u64 <= size), is_named(path));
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
