//! The signs by which APIs say that there is another page, read from general habits of naming.

use apilens_spec::names::words;
use apilens_spec::{Argument, Location, Operation, Place, Type};
use reqwest::header::{HeaderMap, LINK};
use serde_json::Value;

const PAGE_NUMBERS: &str = "page pagenumber pageno pagenum pageindex currentpage";
const OFFSETS: &str = "offset skip startindex startat pageoffset firstresult startposition";
/// These are times as often as they are offsets.
const OFFSETS_BESIDE_A_SIZE: &str = "start from";
const SIZES: &str = "limit perpage pagesize maxresults count size top rows pagelimit maxitems first take num max \
    resultsperpage itemsperpage maxrecords maxcount pagelen maxkeys";
const CURSORS: &str = "after afterid startingafter startafter pageafter continue next marker bookmark scrollid pagetoken \
    nexttoken nextpagetoken skiptoken paginationtoken startkey exclusivestartkey nextpage pageinfo pagekey nextmarker";
const LAST_IDS: &str = "startingafter startafter after afterid sinceid";
const SAYS_MORE: &str = "more hasnext hasnextpage istruncated moreresults moreavailable moreitems morerecords";
const SAYS_FIRST: &str = "first isfirst isfirstpage firstpage";
const SAYS_LAST: &str = "last islast islastpage lastpage done endofstream";
const BARE_CURSORS: &str = "endcursor cursor after continuation continuationtoken mscontinuation continue marker \
    bookmark scrollid pagetoken paginationtoken lastevaluatedkey aftercursor";
const TOTALS: &str = "totalcount total wptotal paginationtotal paginationtotalcount totalresults totalitems resultcount paginationitemcount";
const COUNTS: &str = "count numberofelements numresults";
const PAGE_COUNTS: &str = "totalpages pagecount pages lastpage numpages wptotalpages nbpages paginationpagecount";

/// Whether `name` is one of the space-separated `names`.
pub(crate) fn among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// A name without case, punctuation or a header's `x-`.
pub(crate) fn folded(name: &str) -> String {
    let name = name.strip_prefix("x-").or_else(|| name.strip_prefix("X-")).unwrap_or(name);
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// The arguments of an operation that have to do with pages.
#[derive(Default)]
pub(crate) struct Controls<'a> {
    pub page: Option<&'a Argument>,
    pub offset: Option<&'a Argument>,
    pub size: Option<&'a Argument>,
    pub last_id: Option<&'a Argument>,
    pub cursors: Vec<&'a Argument>,
}

impl<'a> Controls<'a> {
    pub fn of(operation: &'a Operation) -> Self {
        let is_in_path = |argument: &Argument| matches!(argument.place, Place::Parameter(index) if operation.parameters[index].location == Location::Path);
        let is_control = |argument: &&Argument| !is_in_path(argument) && !argument.schema.is(Type::Boolean);
        let bare = |name: &'a str| {
            ["query.", "body.", "header."].iter().find_map(|place| name.strip_prefix(place)).unwrap_or(name)
        };
        let named: Vec<_> =
            operation.arguments.iter().filter(is_control).map(|one| (folded(bare(&one.name)), one)).collect();
        let first = |names: &str| {
            let mut plain = named.iter().filter(|(_, one)| {
                !one.schema.is(Type::Object)
                    && !one.schema.format.as_ref().is_some_and(|format| format.contains("date"))
            });
            plain.find(|(name, _)| among(names, name)).map(|(_, argument)| *argument)
        };
        let size = first(SIZES);
        let is_cursor = |name: &str| {
            among(CURSORS, name) || name.contains("continuation") || name.contains("cursor") && !name.contains("before")
        };
        Self {
            page: first(PAGE_NUMBERS),
            offset: first(OFFSETS)
                .or_else(|| first(OFFSETS_BESIDE_A_SIZE).filter(|one| size.is_some() && one.schema.is(Type::Integer))),
            size,
            last_id: first(LAST_IDS),
            cursors: named.iter().filter(|(name, _)| is_cursor(name)).map(|(_, argument)| *argument).collect(),
        }
    }

    pub fn includes(&self, argument: &Argument) -> bool {
        let single = [self.page, self.offset, self.size, self.last_id];
        single.iter().flatten().chain(&self.cursors).any(|control| control.name == argument.name)
    }

    /// The argument that takes a cursor which came under `key`: the one that shares most of its words.
    pub fn taker(&self, key: &str, value: &Value) -> Option<&'a Argument> {
        let key = words(key);
        let shared = |argument: &Argument| words(&argument.name).iter().filter(|word| key.contains(word)).count();
        let counters = self.page.into_iter().chain(self.offset);
        let mut candidates: Vec<_> = self.cursors.iter().copied().chain(counters).collect();
        // An opaque cursor goes to a counter only when their names agree.
        candidates.retain(|one| {
            shared(one) > 0
                || self.cursors.iter().any(|cursor| cursor.name == one.name)
                || value.is_number() && key == ["next"]
        });
        candidates.into_iter().rev().max_by_key(|argument| shared(argument))
    }
}

/// The number of the first page. Taking 1 for an API that counts from 0 would skip one, so every sign is heeded.
pub(crate) fn first_page(argument: Option<&Argument>) -> u64 {
    let Some(Argument { schema, description, .. }) = argument else { return 1 };
    let text = description.to_lowercase().replace('-', " ").replace("zero", "0");
    let says_zero = ["0 based", "0 index", "from 0", "at 0", "with 0", "(0.."].iter().any(|sign| text.contains(sign));
    let stated = schema.default.as_ref().and_then(Value::as_u64).or(says_zero.then_some(0));
    stated
        .or_else(|| schema.minimum.as_ref().filter(|minimum| !minimum.exclusive)?.value.as_u64())
        .map_or(1, |first| first.min(1))
}

/// The offset of the first record.
pub(crate) fn first_offset(argument: Option<&Argument>) -> u64 {
    let stated = |argument: &Argument| {
        argument
            .schema
            .default
            .as_ref()
            .and_then(Value::as_u64)
            .or_else(|| argument.schema.minimum.as_ref()?.value.as_u64())
    };
    argument.and_then(stated).map_or(0, |first| first.min(1))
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
        match () {
            () if says_more(&name) => Some(Self::More),
            () if name.contains("prev") || parent.starts_with("prev") => Some(Self::Previous),
            () if is_next(key, &name, &parent) || among(BARE_CURSORS, &name) => Some(Self::Next),
            () => (listed.into_iter().find(|(names, _)| among(names, &name)).map(|(_, role)| role)).or_else(|| {
                let says = |these| words(key).iter().any(|word| among(these, word));
                match () {
                    () if says("amount price cost value bytes time duration page pages") => None,
                    () if says("total available found") => Some(Self::Total),
                    () => says("count hits returned").then_some(Self::Count),
                }
            }),
        }
    }
}

fn says_more(name: &str) -> bool {
    among(SAYS_MORE, name) || name.starts_with("hasmore")
}

/// Whether a field leads to the next page. `name` is its `key`, folded.
fn is_next(key: &str, name: &str, parent: &str) -> bool {
    // `next_billing_date` and `next_sync_token` are about something else.
    const ABOUT_PAGES: &str =
        "page link url uri href cursor token marker offset start key results records continuation id";
    let is_about_pages = || {
        let words = words(key);
        words.iter().any(|word| word == "next")
            && words.iter().all(|word| among("next x odata pagination str", word) || among(ABOUT_PAGES, word))
    };
    name.contains("next") && is_about_pages()
        || matches!(parent, "next" | "nextpage") && (among(ABOUT_PAGES, name) || name == "after")
}

/// One value of an envelope, or a header.
struct Sign {
    path: String,
    key: String,
    name: String,
    parent: String,
    value: Value,
}

/// All that a response says beside its records.
pub(super) struct Signs(Vec<Sign>);

impl Signs {
    pub fn of(envelope: &Value, headers: &HeaderMap) -> Self {
        let mut signs = Self(vec![]);
        signs.add("", "", envelope, 0);
        for (name, value) in headers.iter().filter(|(name, _)| *name != LINK) {
            let text = String::from_utf8_lossy(value.as_bytes());
            let value = serde_json::from_str(&text).ok().filter(|value: &Value| value.is_u64() || value.is_boolean());
            let key = name.as_str().to_owned();
            signs.0.push(Sign {
                path: key.clone(),
                name: folded(&key),
                key,
                parent: "header".into(),
                value: value.unwrap_or_else(|| text.into()),
            });
        }
        signs
    }

    fn add(&mut self, path: &str, parent: &str, node: &Value, depth: usize) {
        const MAX_DEPTH: usize = 6;
        let mut add = |key: &str, value: &Value| {
            let (path, name) = (if path.is_empty() { key.into() } else { format!("{path}.{key}") }, folded(key));
            if depth < MAX_DEPTH {
                self.add(&path, &name, value, depth + 1);
            }
            self.0.push(Sign { path, key: key.into(), name, parent: parent.into(), value: value.clone() });
        };
        match node {
            Value::Object(members) => members.iter().for_each(|(key, value)| add(key, value)),
            // Links as a list of `{rel, href}`.
            Value::Array(links) => links
                .iter()
                .filter(|link| link["rel"] == "next" || link["relation"] == "next")
                .for_each(|link| add("next", link)),
            _ => {}
        }
    }

    /// The value at a dot path, or of a header.
    pub fn at(&self, path: &str) -> Option<&Value> {
        self.0.iter().find(|sign| sign.path.eq_ignore_ascii_case(path)).map(|sign| &sign.value)
    }

    pub fn has_more(&self) -> Option<bool> {
        self.0.iter().find_map(|sign| match sign.value.as_bool()? {
            flag if says_more(&sign.name) => Some(flag),
            flag => among(SAYS_LAST, &sign.name).then_some(!flag),
        })
    }

    pub fn total(&self) -> Option<u64> {
        let in_range = || {
            self.at("content-range")?
                .as_str()
                .filter(|range| !range.starts_with("bytes"))?
                .rsplit_once('/')?
                .1
                .parse()
                .ok()
        };
        self.0
            .iter()
            .filter(|sign| sign.parent == "header" && among(TOTALS, &sign.name))
            .find_map(|sign| sign.value.as_u64())
            .or_else(in_range)
    }

    pub fn page_count(&self) -> Option<u64> {
        self.number(PAGE_COUNTS)
    }

    /// The number of this page, as the API counts.
    pub fn page_number(&self) -> Option<u64> {
        self.number(PAGE_NUMBERS)
    }

    fn number(&self, names: &str) -> Option<u64> {
        let signs = self.0.iter().filter(|sign| among(names, &sign.name));
        signs.filter_map(|sign| sign.value.as_u64().or_else(|| sign.value.as_str()?.parse().ok())).next()
    }

    fn nexts(&self) -> impl Iterator<Item = &Sign> {
        self.0.iter().filter(|sign| is_next(&sign.key, &sign.name, &sign.parent))
    }

    pub fn next_link(&self) -> Option<&str> {
        self.nexts().filter_map(|sign| sign.value.as_str()).find(|text| is_link(text))
    }

    /// Possible cursors with their keys, the surest first.
    pub fn cursors(&self) -> impl Iterator<Item = (&str, &Value)> {
        let is_bare = |sign: &&Sign| {
            let is_opaque_offset =
                sign.name == "offset" && sign.value.as_str().is_some_and(|text| text.parse::<u64>().is_err());
            (among(BARE_CURSORS, &sign.name) || is_opaque_offset) && !sign.parent.starts_with("prev")
        };
        let is_usable = |sign: &&Sign| {
            !is_blank(&sign.value)
                && (!sign.value.is_object() || sign.name.ends_with("key"))
                && !sign.value.is_boolean()
        };
        self.nexts().chain(self.0.iter().filter(is_bare)).filter(is_usable).map(|sign| (&*sign.key, &sign.value))
    }

    /// Whether something says that there is more, even if no argument can ask for it.
    pub fn points_on(&self) -> bool {
        let is_cut = |sign: &Sign| sign.name == "truncated" && sign.value == true;
        self.has_more() == Some(true)
            || self.nexts().any(|sign| sign.value.is_string() && !is_blank(&sign.value))
            || self.0.iter().any(is_cut)
    }

    /// Whether the place for a next page is there and empty.
    pub fn says_no_next(&self) -> bool {
        self.nexts().next().is_some() && self.nexts().all(|sign| is_blank(&sign.value))
    }
}

pub(super) fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value == false || value == 0
}

pub(crate) fn is_link(text: &str) -> bool {
    // A Base64 cursor may start with a slash too.
    let is_path = text.starts_with('/') && text[1..].contains('/') && !text.contains(['=', '+']);
    text.starts_with("http://")
        || text.starts_with("https://")
        || is_path
        || text.split_once('?').is_some_and(|(_, query)| query.contains('='))
}

/// The targets of a `Link` header (RFC 8288) with one of these relations.
pub(super) fn linked<'a>(headers: &'a HeaderMap, relations: &'a str) -> impl Iterator<Item = &'a str> {
    let links =
        headers.get_all(LINK).iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split('<').skip(1));
    links.filter_map(|link| link.split_once('>')).filter_map(move |(target, attributes)| {
        let attributes = attributes.to_ascii_lowercase();
        let mut values = attributes
            .split([';', ','])
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.trim(), value.trim().trim_matches('"')));
        let is_wanted = values
            .clone()
            .any(|(name, value)| name == "rel" && value.split(' ').any(|relation| among(relations, relation)));
        (is_wanted && !values.any(|pair| pair == ("results", "false"))).then_some(target)
    })
}
