//! Fields that count the records of a list.

use crate::{Name, Vocabulary};

const TOTAL: Vocabulary = Vocabulary::new("total found nb available");
const COUNT: Vocabulary = Vocabulary::new("count hit matches");
/// What may stand beside those, where `total_price` and `page_count` count something else.
const OF_RECORDS: Vocabulary = Vocabulary::new(
    "num number of size result item entry record element row object doc document odata hydra opensearch all x wp pagination",
);

/// What a field or header says of the number of records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    /// The size of the whole collection.
    Total,
    /// That, or only the length of this page.
    TotalOrPage,
}

impl Count {
    /// `list` is the name under which the records lie, as `total_users` counts `users`.
    pub fn of(name: &Name, list: &Name) -> Option<Self> {
        let is_about_records = |word: &String| {
            [TOTAL, COUNT, OF_RECORDS].iter().any(|known| known.has_any_form(word)) || list.mentions(word)
        };
        match () {
            () if !name.words().iter().all(is_about_records) => None,
            () if name.any(TOTAL) => Some(Self::Total),
            () => name.any(COUNT).then_some(Self::TotalOrPage),
        }
    }
}
