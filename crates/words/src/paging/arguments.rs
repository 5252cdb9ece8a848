//! Arguments that choose a page or its size.

use crate::{Vocabulary, folded, words};

const PAGE_NUMBERS: Vocabulary = Vocabulary::new("page pagenumber pageno pagenr pagenum pageindex currentpage");
const OFFSETS: Vocabulary = Vocabulary::new(
    "offset skip startindex startat pageoffset firstresult startposition resultoffset startrow startrecord skipcount",
);
const SIZES: Vocabulary = Vocabulary::new(
    "limit perpage pagesize maxresults pagelimit maxitems resultsperpage itemsperpage maxrecords maxcount pagelen \
     maxkeys maxpagesize resultrecordcount hitsperpage",
);
const CURSORS: Vocabulary = Vocabulary::new(
    "continue next bookmark scrollid pagetoken nexttoken nextpagetoken skiptoken paginationtoken startkey \
     exclusivestartkey nextpage pageinfo pagekey nextmarker pagingtoken searchafter",
);
const AFTER: Vocabulary =
    Vocabulary::new("after afterid startingafter startafter pageafter sinceid marker minid fromid idafter lastid");
const BEFORE: Vocabulary = Vocabulary::new("before beforeid endingbefore endbefore pagebefore maxid untilid idbefore");

/// These have other meanings as often, and count only for a number.
const VAGUE: [(Purpose, Vocabulary); 5] = [
    (Purpose::Size, Vocabulary::new("count size top rows first last take num max per n")),
    (Purpose::Offset, Vocabulary::new("start from begin")),
    (Purpose::PageNumber, Vocabulary::new("p pg")),
    (Purpose::After, Vocabulary::new("since")),
    (Purpose::Before, Vocabulary::new("until")),
];

/// What descriptions say, the most telling first: "the number of items to skip" is no size.
const PHRASES: [(Purpose, &[&str]); 4] = [
    (Purpose::Offset, &["offset", "to skip", "index of the first", "starting index", "start index"]),
    (
        Purpose::Size,
        &[
            "per page",
            "page size",
            "maximum number of",
            "max number of",
            "maximum results",
            "number of results",
            "number of items",
            "number of records",
        ],
    ),
    (
        Purpose::PageNumber,
        &["page number", "page index", "which page", "page to ", "page of results", "number of the page"],
    ),
    (
        Purpose::Cursor,
        &[
            "cursor",
            "next page",
            "next set of",
            "paginat",
            "paging",
            "continuation",
            "previous response",
            "previous call",
        ],
    ),
];

/// What an argument does for paging.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    PageNumber,
    Offset,
    Size,
    /// Takes what an earlier page gave.
    Cursor,
    /// Takes a cursor or a record's id, and gives what follows it.
    After,
    Before,
}

impl Purpose {
    /// What a name leaves no doubt of.
    pub fn of_name(name: &str) -> Option<Self> {
        let name = folded(name.strip_prefix("x-").or_else(|| name.strip_prefix("X-")).unwrap_or(name));
        let listed = [
            (Self::PageNumber, PAGE_NUMBERS),
            (Self::Offset, OFFSETS),
            (Self::Size, SIZES),
            (Self::Cursor, CURSORS),
            (Self::After, AFTER),
            (Self::Before, BEFORE),
        ];
        let is_cursor = name.contains("cursor") || name.contains("continuation") || name.ends_with("marker");
        let cursor = if name.contains("before") || name.contains("prev") { Self::Before } else { Self::Cursor };
        listed
            .into_iter()
            .find(|(_, names)| names.has(&name))
            .map(|(purpose, _)| purpose)
            .or(is_cursor.then_some(cursor))
    }

    /// Whether it counts pages or rows.
    pub fn is_counter(self) -> bool {
        matches!(self, Self::PageNumber | Self::Offset)
    }

    /// What the name of a number may mean.
    pub fn of_vague_name(name: &str) -> Option<Self> {
        let name = folded(name);
        VAGUE.into_iter().find(|(_, names)| names.has(&name)).map(|(purpose, _)| purpose)
    }

    /// What a description says. Only a number counts, and only text is taken for a cursor.
    pub fn of_description(description: &str, is_number: bool) -> Option<Self> {
        let text = description.to_lowercase();
        let mut possible = PHRASES.into_iter().filter(|(purpose, _)| (*purpose == Self::Cursor) != is_number);
        possible.find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase))).map(|(purpose, _)| purpose)
    }

    /// Whether a name or a description speaks of time, as those of `since`, `before` and `utc_offset` often do.
    pub fn is_about_time(text: &str) -> bool {
        const TIME: Vocabulary = Vocabulary::new("date datetime time timestamp timezone utc epoch unix 8601 3339");
        words(text).iter().any(|word| TIME.has(word))
    }
}
