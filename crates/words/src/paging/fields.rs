//! Fields of a response that speak of its pages.

use crate::{Name, Vocabulary};

const PAGING: Vocabulary = Vocabulary::new(
    "next cursor more offset page pagination paging pager continuation continue marker truncated after scroll bookmark skip",
);
/// Words that go with those, as in `next_page_token`.
const OF_PAGING: Vocabulary = Vocabulary::new(
    "has is per total size number current url uri link token key info item result record start odata hydra opensearch",
);

/// Whether any word of the name is one of paging.
pub fn mentions_paging(name: &Name) -> bool {
    name.any(PAGING)
}

/// Whether the name is about paging and nothing else, as `next_payment` and `page_count` are not.
pub fn is_paging_field(name: &Name) -> bool {
    mentions_paging(name) && name.all_among(&[PAGING, OF_PAGING])
}
