//! The names that APIs give to their paging arguments and fields, [`folded`].

use apilens_spec::names::words;

pub const PAGE_NUMBERS: &str = "page pagenumber pageno pagenum pageindex currentpage";
pub const OFFSETS: &str = "offset skip startindex startat pageoffset firstresult startposition";
/// These are times as often as they are offsets.
pub const OFFSETS_BESIDE_A_SIZE: &str = "start from";
pub const SIZES: &str = "limit perpage pagesize maxresults count size top rows pagelimit maxitems first take num max \
    resultsperpage itemsperpage maxrecords maxcount pagelen maxkeys";
pub const CURSORS: &str = "after afterid startingafter startafter pageafter continue next marker bookmark scrollid pagetoken \
    nexttoken nextpagetoken skiptoken paginationtoken startkey exclusivestartkey nextpage pageinfo pagekey nextmarker";
pub const LAST_IDS: &str = "startingafter startafter after afterid sinceid marker";
const SAYS_MORE: &str = "more hasnext hasnextpage istruncated moreresults moreavailable moreitems morerecords";
const SAYS_FIRST: &str = "first isfirst isfirstpage firstpage";
pub const SAYS_LAST: &str = "last islast islastpage lastpage done endofstream";
pub const SAYS_CUT: &str = "truncated incompleteresults timedout";
pub const BARE_CURSORS: &str = "endcursor cursor after continuation continuationtoken mscontinuation continue marker \
    bookmark scrollid pagetoken paginationtoken lastevaluatedkey aftercursor";
pub const TOTALS: &str = "totalcount total wptotal paginationtotal paginationtotalcount totalresults totalitems resultcount paginationitemcount";
const COUNTS: &str = "count numberofelements numresults";
pub const PAGE_COUNTS: &str = "totalpages pagecount pages lastpage numpages wptotalpages nbpages paginationpagecount";

/// Whether `name` is one of the space-separated `names`.
pub(crate) fn among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// A name without case, punctuation or a header's `x-`.
pub(crate) fn folded(name: &str) -> String {
    let name = name.strip_prefix("x-").or_else(|| name.strip_prefix("X-")).unwrap_or(name);
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// What a field of an envelope, or a header, is there to say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    More,
    First,
    Last,
    Next,
    Previous,
    Total,
    /// The length of the page, or the total where nothing else gives that.
    Count,
    PageCount,
    PageNumber,
    Offset,
    Size,
}

impl Role {
    pub fn of(key: &str, parent: &str) -> Option<Self> {
        let (name, parent) = (folded(key), folded(parent));
        let listed = [
            (TOTALS, Self::Total),
            (COUNTS, Self::Count),
            (PAGE_COUNTS, Self::PageCount),
            (PAGE_NUMBERS, Self::PageNumber),
            (OFFSETS, Self::Offset),
            (OFFSETS_BESIDE_A_SIZE, Self::Offset),
            (SAYS_FIRST, Self::First),
            (SIZES, Self::Size),
            (SAYS_LAST, Self::Last),
        ];
        let says = |these| words(key).iter().any(|word| among(these, word));
        if says_more(&name) {
            Some(Self::More)
        } else if name.contains("prev") || parent.starts_with("prev") {
            Some(Self::Previous)
        } else if is_next(key, &name, &parent) || among(BARE_CURSORS, &name) {
            Some(Self::Next)
        } else if let Some((_, role)) = listed.into_iter().find(|(names, _)| among(names, &name)) {
            Some(role)
        } else if says("amount price cost value bytes time duration page pages") {
            None
        } else if says("total available found") {
            Some(Self::Total)
        } else {
            says("count hits returned").then_some(Self::Count)
        }
    }
}

pub fn says_more(name: &str) -> bool {
    among(SAYS_MORE, name) || name.starts_with("hasmore")
}

/// Whether a field leads to the next page. `name` is its `key`, folded.
pub fn is_next(key: &str, name: &str, parent: &str) -> bool {
    // `next_billing_date` and `next_sync_token` are about something else.
    const ABOUT_PAGES: &str =
        "page link url uri href cursor token marker offset start key results records continuation id";
    let is_about_pages = || {
        let words = words(key);
        words.iter().any(|word| word == "next")
            && words.iter().all(|word| among("next x odata pagination str forward", word) || among(ABOUT_PAGES, word))
    };
    name.contains("next") && is_about_pages()
        || matches!(parent, "next" | "nextpage") && (among(ABOUT_PAGES, name) || name == "after")
}

/// Whether text is an address and not a cursor.
pub(crate) fn is_link(text: &str) -> bool {
    // A Base64 cursor may start with a slash too.
    let is_path = text.starts_with('/') && text[1..].contains('/') && !text.contains(['=', '+']);
    text.starts_with("http://")
        || text.starts_with("https://")
        || is_path
        || text.split_once('?').is_some_and(|(_, query)| query.contains('='))
}
