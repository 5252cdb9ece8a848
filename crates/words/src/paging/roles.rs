//! What a field beside a list's records, or a header, is there to say.

use super::{Count, Purpose};
use crate::{Name, Vocabulary, folded, words};

const SAYS_MORE: Vocabulary = Vocabulary::new(
    "more hasnext hasnextpage istruncated moreresults moreavailable moreitems morerecords nextpageexists",
);
const SAYS_FIRST: Vocabulary = Vocabulary::new("first isfirst isfirstpage firstpage");
const SAYS_LAST: Vocabulary = Vocabulary::new("last islast islastpage done endofstream endofrecords");
const PAGE_COUNTS: Vocabulary =
    Vocabulary::new("totalpages pagecount pages lastpage numpages wptotalpages nbpages paginationpagecount totalpage");
const CURSORS: Vocabulary = Vocabulary::new(
    "endcursor cursor after continuation continuationtoken mscontinuation continue marker bookmark scrollid pagetoken \
     paginationtoken pagingtoken lastevaluatedkey aftercursor",
);
const BACKWARD_CURSORS: Vocabulary = Vocabulary::new("startcursor before beforecursor");
/// Rows were cut from this page, as they are from every page but the last.
const CUT: Vocabulary = Vocabulary::new("truncated exceeded capped overflow");
/// Rows are missing that no later page will bring.
const INCOMPLETE: Vocabulary = Vocabulary::new("incomplete partial timedout timed unreachable");
/// What may stand beside `next`, where `next_billing_date` and `next_sync_token` are about something else.
const ABOUT_PAGES: Vocabulary = Vocabulary::new(
    "page link url uri href cursor token marker offset start key results records continuation id batch",
);
const FILLERS: Vocabulary = Vocabulary::new("next x odata hydra pagination paging str forward");
const OTHER_AMOUNTS: Vocabulary = Vocabulary::new("amount price cost value byte time duration page");

/// What a field of an envelope, or a header, is there to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    More,
    First,
    Last,
    /// The link, cursor or number of the next page.
    Next,
    /// A cursor that does not say whether anything follows it.
    Cursor,
    Previous,
    Cut,
    Incomplete,
    Total,
    /// The length of the page, or the total where nothing else gives that.
    Count,
    /// How many records follow this page.
    Remaining,
    PageCount,
    PageNumber,
    Offset,
    Size,
}

impl Role {
    /// `parent` is the key of the object that holds the field.
    pub fn of(key: &str, parent: &str) -> Option<Self> {
        let key = key.strip_prefix("x-").or_else(|| key.strip_prefix("X-")).unwrap_or(key);
        let (whole, name, parent) = (folded(key), Name::new(key), folded(parent));
        let listed = [
            (Self::More, SAYS_MORE),
            (Self::Cursor, CURSORS),
            (Self::Previous, BACKWARD_CURSORS),
            (Self::PageCount, PAGE_COUNTS),
            (Self::First, SAYS_FIRST),
            (Self::Last, SAYS_LAST),
        ];
        let listed = listed.into_iter().find(|(_, names)| names.has(&whole)).map(|(role, _)| role);
        match listed {
            _ if whole.starts_with("hasmore") => Some(Self::More),
            _ if name.mentions("prev") || name.mentions("previous") || parent.starts_with("prev") => {
                Some(Self::Previous)
            }
            None | Some(Self::Cursor) if is_next(key, &whole, &parent) => Some(Self::Next),
            Some(role) => Some(role),
            None if name.any(INCOMPLETE) || name.ends_with(Vocabulary::new("early")) => Some(Self::Incomplete),
            None if name.any(CUT) => Some(Self::Cut),
            None => Self::of_amount(key, &name),
        }
    }

    /// A header's name may begin with its maker's, as `x-ms-continuationtoken` does.
    pub fn of_header(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let after_maker = || {
            let (_, rest) = name.strip_prefix("x-").unwrap_or(&name).split_once('-')?;
            // One plain word, as in `retry-after`, says too little.
            let is_specific = rest.contains('-') || rest.starts_with("continuation") || rest.ends_with("token");
            Self::of(rest, "").filter(|role| is_specific && matches!(role, Self::Next | Self::Cursor))
        };
        Self::of(&name, "").or_else(after_maker).filter(|_| !name.contains("rate") && !name.contains("quota"))
    }

    fn of_amount(key: &str, name: &Name) -> Option<Self> {
        let count = Count::of(name, name).filter(|_| !name.any(OTHER_AMOUNTS));
        match (Purpose::of_name(key).or_else(|| Purpose::of_vague_name(key)), count) {
            (_, Some(_)) if name.mentions("remaining") => Some(Self::Remaining),
            (_, Some(Count::Total)) => Some(Self::Total),
            (_, Some(Count::TotalOrPage)) if !name.mentions("max") => Some(Self::Count),
            (Some(Purpose::PageNumber), _) => Some(Self::PageNumber),
            (Some(Purpose::Offset), _) => Some(Self::Offset),
            (Some(Purpose::Size), _) => Some(Self::Size),
            _ => ["numberofelements", "numresults", "returned"].contains(&&*folded(key)).then_some(Self::Count),
        }
    }
}

fn is_next(key: &str, whole: &str, parent: &str) -> bool {
    let is_about_pages = || {
        let words = words(key);
        words.iter().any(|word| word == "next") && words.iter().all(|word| FILLERS.has(word) || ABOUT_PAGES.has(word))
    };
    whole.contains("next") && (is_about_pages() || whole.strip_prefix("next").is_some_and(is_run_of_page_words))
        || matches!(parent, "next" | "nextpage")
            && (ABOUT_PAGES.has(whole) || Purpose::of_name(key).is_some_and(|purpose| purpose != Purpose::Size))
}

/// Headers and some fields have no case to tell `nextpagetoken` apart by.
fn is_run_of_page_words(rest: &str) -> bool {
    rest.is_empty() || ABOUT_PAGES.words().filter_map(|word| rest.strip_prefix(word)).any(is_run_of_page_words)
}

/// Whether text is an address and not a cursor.
pub fn is_link(text: &str) -> bool {
    // A Base64 cursor may start with a slash too.
    let is_path = text.starts_with('/') && text[1..].contains('/') && !text.contains(['=', '+']);
    text.starts_with("http://")
        || text.starts_with("https://")
        || is_path
        || text.split_once('?').is_some_and(|(_, query)| query.contains('='))
}
