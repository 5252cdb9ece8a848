//! An API with one list, which pages in any of the ways that real ones do.

use apilens_http::StatusCode;
use apilens_http::header::{HeaderMap, HeaderName, LINK};
use apilens_paging::Arguments;
use apilens_spec::scalar;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

pub const URL: &str = "https://shop.example/v1/orders";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// With the number of the first page.
    Pages(usize),
    Offsets(usize),
    /// An argument that is named like an offset, and counts pages.
    PagesCalledOffsets,
    Cursor,
    CursorInHeader,
    LinkInHeader,
    LinkInBody,
    /// The id of the row to go on after.
    LastId,
    /// Newest first, so that `before` goes on and `after` goes back.
    NewestFirst,
}

/// What a counter that is past the end gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PastTheEnd {
    Empty,
    NotFound,
    BadRequest,
    LastPage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Total {
    None,
    InBody,
    InHeader,
    /// A `count` that is only the page's length.
    PageLength,
}

/// What stands beside the records and has nothing to do with their pages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Neighbour {
    None,
    LongerList,
    FinishedJob,
    RequestId,
    NextBillingDate,
}

#[derive(Clone, Debug)]
pub struct Api {
    pub style: Style,
    /// Whether the argument and the cursor have names that say what they are.
    pub has_telling_names: bool,
    pub naming: usize,
    pub rows: usize,
    /// The most rows that a page has, whatever is asked for.
    pub cap: usize,
    pub asked_size: Option<usize>,
    /// Every row whose number leaves this remainder of 7 is filtered out of its page.
    pub filtered: Option<usize>,
    /// After the first page, its last row and the next change places.
    pub is_unstable: bool,
    pub has_ids: bool,
    pub has_flag: bool,
    pub total: Total,
    pub neighbour: Neighbour,
    pub past_the_end: PastTheEnd,
}

pub fn apis() -> impl Strategy<Value = Api> {
    use Style::*;
    let styles = vec![
        Pages(0),
        Pages(1),
        Offsets(0),
        Offsets(1),
        PagesCalledOffsets,
        Cursor,
        CursorInHeader,
        LinkInHeader,
        LinkInBody,
        LastId,
        NewestFirst,
    ];
    let naming = (select(styles), prop::bool::weighted(0.7), 0..4usize);
    let sizes = (0..60usize, 2..14usize, prop::option::of(2..30usize), prop::option::weighted(0.2, 0..7usize));
    let habits = (prop::bool::weighted(0.15), prop::bool::weighted(0.85), prop::bool::weighted(0.3));
    let extras = (
        select(vec![Total::None, Total::None, Total::InBody, Total::InHeader, Total::PageLength]),
        select(vec![
            Neighbour::None,
            Neighbour::LongerList,
            Neighbour::FinishedJob,
            Neighbour::RequestId,
            Neighbour::NextBillingDate,
        ]),
        select(vec![
            PastTheEnd::Empty,
            PastTheEnd::Empty,
            PastTheEnd::NotFound,
            PastTheEnd::BadRequest,
            PastTheEnd::LastPage,
        ]),
    );
    (naming, sizes, habits, extras).prop_map(
        |(
            (style, has_telling_names, naming),
            (rows, cap, asked_size, filtered),
            (is_unstable, has_ids, has_flag),
            (total, neighbour, past_the_end),
        )| {
            let takes_ids = matches!(style, LastId | NewestFirst);
            // A swap beside a filtered row, or one that looks like a cursor which includes its row, leaves no trace.
            let is_unstable = is_unstable && filtered.is_none() && matches!(style, Pages(_) | Offsets(0));
            Api {
                style,
                has_telling_names,
                naming,
                rows,
                cap,
                asked_size,
                filtered,
                is_unstable,
                has_ids: has_ids || takes_ids,
                has_flag,
                total,
                neighbour,
                past_the_end,
            }
        },
    )
}

impl Api {
    /// The argument that chooses a page, and the field that hands out its value.
    fn names(&self) -> (&'static str, &'static str) {
        let names = match self.style {
            Style::NewestFirst => [("before", ""); 4],
            _ if !self.has_telling_names => {
                [("seite", "weiter"), ("ref", "stub"), ("chunk", "chunk"), ("pos", "more_at")]
            }
            Style::Pages(_) => [("page", ""), ("pageNumber", ""), ("page_no", ""), ("page[number]", "")],
            Style::Offsets(_) | Style::PagesCalledOffsets => {
                [("offset", ""), ("skip", ""), ("startIndex", ""), ("start", "")]
            }
            Style::LastId => [("starting_after", ""), ("after_id", ""), ("marker", ""), ("since_id", "")],
            _ => [
                ("cursor", "next_cursor"),
                ("pageToken", "nextPageToken"),
                ("continue", "continue"),
                ("Marker", "NextMarker"),
            ],
        };
        names[self.naming]
    }

    pub fn counts(&self) -> bool {
        matches!(self.style, Style::Pages(_) | Style::Offsets(_) | Style::PagesCalledOffsets)
    }

    pub fn document(&self) -> Value {
        let parameter = |name: &str, kind: &str| json!({"name": name, "in": "query", "schema": {"type": kind}});
        let mut parameters = vec![
            parameter("status", "string"),
            parameter(self.names().0, if self.counts() { "integer" } else { "string" }),
        ];
        parameters.extend((self.style == Style::NewestFirst).then(|| parameter("after", "string")));
        // Nothing else tells an argument with an unknown name that takes an id from a filter.
        parameters
            .extend((self.asked_size.is_some() || self.style == Style::LastId).then(|| parameter("limit", "integer")));
        json!({"openapi": "3.1.0", "paths": {"/orders": {"get": {"parameters": parameters}}}})
    }

    pub fn first_arguments(&self) -> Arguments {
        self.asked_size.map(|size| ("limit".to_owned(), size.into())).into_iter().collect()
    }

    pub fn size(&self) -> usize {
        self.cap.min(self.asked_size.unwrap_or(self.cap))
    }

    /// The numbers of the rows that a caller can see.
    pub fn visible(&self) -> Vec<usize> {
        (0..self.rows).filter(|number| Some(number % 7) != self.filtered).collect()
    }

    fn token(position: usize) -> String {
        format!("c2V3{:08x}==", position * 7919)
    }

    fn id(number: usize) -> String {
        format!("ord_{number}")
    }

    /// Which rows are asked for, before any are filtered out. `None` for a value that the API does not take.
    fn window(&self, arguments: &Arguments) -> Option<std::ops::Range<usize>> {
        let (size, given) = (self.size(), |name| arguments.get(name).map(|value| scalar(value).into_owned()));
        let position_of =
            |value: &str, spell: fn(usize) -> String| (0..=self.rows).find(|position| spell(*position) == value);
        if let Some(id) = given("after") {
            let end = position_of(&id, Self::id)?;
            return Some(end.saturating_sub(size)..end);
        }
        let start = match (given(self.names().0), self.style) {
            (None, _) => 0,
            (Some(page), Style::Pages(first)) => page.parse::<usize>().ok()?.saturating_sub(first) * size,
            (Some(page), Style::PagesCalledOffsets) => page.parse::<usize>().ok()? * size,
            (Some(offset), Style::Offsets(first)) => offset.parse::<usize>().ok()?.saturating_sub(first),
            (Some(id), Style::LastId | Style::NewestFirst) => position_of(&id, Self::id)? + 1,
            (Some(token), _) => position_of(&token, Self::token)?,
        };
        Some(start..start + size)
    }

    pub fn answer(&self, arguments: &Arguments) -> (StatusCode, HeaderMap, String) {
        let refusal = |status| (status, HeaderMap::new(), json!({"error": "no"}).to_string());
        let Some(mut window) = self.window(arguments) else { return refusal(StatusCode::BAD_REQUEST) };
        match self.past_the_end {
            _ if !self.counts() || window.start == 0 || window.start < self.rows => {}
            PastTheEnd::Empty => {}
            PastTheEnd::NotFound => return refusal(StatusCode::NOT_FOUND),
            PastTheEnd::BadRequest => return refusal(StatusCode::BAD_REQUEST),
            PastTheEnd::LastPage => window = self.rows.saturating_sub(1) / self.size() * self.size()..self.rows,
        }
        let mut order: Vec<_> = (0..self.rows).collect();
        if self.is_unstable && window.start > 0 && self.rows > self.size() {
            order.swap(self.size() - 1, self.size());
        }
        let numbers =
            order.into_iter().skip(window.start).take(window.len()).filter(|number| Some(number % 7) != self.filtered);
        let row =
            |number| if self.has_ids { json!({"id": Self::id(number), "n": number}) } else { json!({"n": number}) };
        let (headers, body) =
            self.envelope(numbers.map(row).collect(), Some(window.end).filter(|end| *end < self.rows));
        (StatusCode::OK, headers, body.to_string())
    }

    fn envelope(&self, rows: Vec<Value>, next: Option<usize>) -> (HeaderMap, Value) {
        let (mut headers, mut body, (argument, field)) = (HeaderMap::new(), Map::new(), self.names());
        let mut header = |name: HeaderName, value: String| drop(headers.insert(name, value.parse().unwrap()));
        let mut member = |key: &str, value: Value| drop(body.insert(key.into(), value));
        let size = self.asked_size.map(|size| format!("&limit={size}")).unwrap_or_default();
        let link = next.map(|next| format!("{URL}?{argument}={}{size}", Self::token(next).replace('=', "%3D")));
        match (self.style, next.map(Self::token), link) {
            (Style::Cursor, Some(token), _) => member(field, token.into()),
            (Style::CursorInHeader, Some(token), _) => {
                header(format!("x-{}", if self.has_telling_names { field } else { argument }).parse().unwrap(), token)
            }
            (Style::LinkInHeader, _, Some(link)) => header(LINK, format!("<{link}>; rel=\"next\"")),
            (Style::LinkInBody, _, Some(link)) => {
                member(if self.has_telling_names { "next" } else { field }, link.into())
            }
            _ => {}
        }
        match self.total {
            Total::None => {}
            Total::InBody => member("total", self.visible().len().into()),
            Total::InHeader => header(HeaderName::from_static("x-total-count"), self.visible().len().to_string()),
            Total::PageLength => member("count", rows.len().into()),
        }
        match self.neighbour {
            Neighbour::None => {}
            Neighbour::LongerList => member(
                "products",
                rows.iter()
                    .flat_map(|row| [0, 1, 2].map(|part| json!({"sku": format!("{}-{part}", row["n"])})))
                    .collect(),
            ),
            Neighbour::FinishedJob => member("job", json!({"id": "j1", "done": true, "has_more": false})),
            Neighbour::RequestId => member("request_id", format!("req9f{:06}", next.unwrap_or(0)).into()),
            Neighbour::NextBillingDate => member("next_billing_date", "2031-01-01".into()),
        }
        if self.has_flag {
            member("has_more", next.is_some().into());
        }
        member("orders", rows.into());
        (headers, body.into())
    }
}
