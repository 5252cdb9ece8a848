//! One answer, read as a page: its list, and the links and cursors that it hands out.

use apilens_http::header::HeaderMap;
use apilens_http::{Link, StatusCode};
use apilens_shape::{Body, List};
use apilens_spec::{PagingStyle, scalar};
use apilens_words::Name;
use apilens_words::paging::{Purpose, Role, is_link};
use serde_json::Value;
use url::Url;

use crate::controls::{Arguments, Control};
use crate::cursors::{Candidate, Certainty, is_date};
use crate::metadata::{Field, Metadata, is_blank};
use crate::pager::Pager;
use crate::progress::Progress;
use crate::step::{End, Way};

/// What an API answered.
#[derive(Clone, Copy)]
pub struct Answer<'a, 'b> {
    pub status: StatusCode,
    /// Where the answer came from.
    pub url: &'a Url,
    pub headers: &'a HeaderMap,
    /// `None` when it is empty or no text.
    pub body: Option<&'a Body<'b>>,
}

impl Answer<'_, '_> {
    /// Whether its status is one that a read gets, as 201 and 202 are not.
    pub(crate) fn is_plain_success(&self) -> bool {
        matches!(self.status, StatusCode::OK | StatusCode::PARTIAL_CONTENT)
    }

    /// A link that begins with a slash may be meant from the API's base, and not from the host.
    fn resolve(&self, link: &str) -> Option<Url> {
        let mut url = self.url.join(link).ok()?;
        if link.starts_with('/') && url.path() != "/" && self.url.path().ends_with(url.path()) {
            url.set_path(self.url.path());
        }
        Some(url)
    }
}

/// A cursor, and the control that takes it.
pub(crate) struct Cursor<'a> {
    pub field: &'a Field,
    pub control: &'a Control,
    pub certainty: Certainty,
}

/// All that is known when a page has come.
pub(crate) struct Page<'a, 'b> {
    pub pager: &'a Pager,
    /// What it was asked for with.
    pub sent: &'a Arguments,
    pub answer: Answer<'a, 'b>,
    pub list: List,
    /// The dot path to the records, if the body has a place for any.
    pub path: Option<String>,
    pub metadata: Metadata,
    /// `None` when a `Link` header is malformed.
    pub links: Option<Vec<Link>>,
}

impl<'a, 'b> Page<'a, 'b> {
    pub fn new(
        pager: &'a Pager,
        sent: &'a Arguments,
        answer: Answer<'a, 'b>,
        list: List,
        path: Option<String>,
    ) -> Self {
        let metadata = Metadata::of(&list.envelope, path.as_deref().unwrap_or(""), answer.headers);
        Self { pager, sent, answer, list, path, metadata, links: apilens_http::links(answer.headers, answer.url) }
    }

    /// The size of the collection. `progress` does not include this page.
    pub fn total(&self, progress: &Progress) -> Option<u64> {
        let is_money = |total: &u64| !self.pager.has_pages() && self.metadata.is_sum_of_money(*total);
        let in_body = || self.list.total.filter(|total| !is_money(total));
        // Some APIs give each page's length as the total.
        let may_be_length = |total: &u64| progress.pages == 0 && *total == self.list.len as u64 && self.is_at_limit();
        self.metadata.total_in_headers(self.list.len).or_else(in_body).filter(|total| !may_be_length(total))
    }

    /// Whether it is as long as was asked for, or as servers commonly allow.
    fn is_at_limit(&self) -> bool {
        let len = self.list.len;
        let asked = self.pager.controls.get(Purpose::Size).and_then(|size| size.number(self.sent));
        match (asked, self.size()) {
            (Some(asked), _) if asked == len as u64 => len > 0,
            // A size in the answer may be only the length again.
            (_, Some(size)) if size <= len as u64 => size == len as u64 && len >= 10 && len.is_multiple_of(5),
            _ => self.pager.has_pages() && len >= 20 && len.is_multiple_of(10),
        }
    }

    /// What the API says of further rows.
    pub fn has_more(&self, progress: &Progress) -> Option<bool> {
        let stated = self.pager.rule.as_ref().and_then(|rule| self.metadata.at(rule.has_more.as_ref()?)?.flag());
        stated.or_else(|| self.metadata.has_more(progress.is_backward))
    }

    /// As it was asked for, or else as the API or its document says.
    pub fn size(&self) -> Option<u64> {
        let control = self.pager.controls.get(Purpose::Size);
        let default = || control?.schema.default.as_ref()?.as_u64();
        control.and_then(|size| size.number(self.sent)).or_else(|| self.metadata.number(Role::Size)).or_else(default)
    }

    /// Whether its length looks like a limit. This only ever raises a doubt.
    pub fn looks_full(&self) -> bool {
        let len = self.list.len;
        len > 0 && (self.size() == Some(len as u64) || len.is_multiple_of(5) || len >= 8 && len.is_power_of_two())
    }

    pub fn header_links(&self, relations: &[&str]) -> impl Iterator<Item = &Link> {
        self.links.iter().flatten().filter(move |link| relations.contains(&link.rel.as_str()))
    }

    /// The link that goes on in the caller's direction.
    pub fn link(&self, progress: &Progress) -> Option<Url> {
        let in_body = |field: &Field| self.answer.resolve(field.value.as_str().filter(|text| !text.is_empty())?);
        if let Some(stated) = self.pager.stated_source(PagingStyle::Link).and_then(|path| self.metadata.at(path)) {
            return in_body(stated);
        }
        let candidates = |relations: &'static [&'static str], role| {
            // Sentry links to a next page that it knows to be empty.
            let has_results =
                |link: &&Link| !link.attributes.iter().any(|one| one.name == "results" && one.value == "false");
            let fields = self.metadata.with_role(role).filter(|field| field.value.as_str().is_some_and(is_link));
            self.header_links(relations)
                .filter(has_results)
                .map(|link| link.target.clone())
                .chain(fields.filter_map(in_body))
        };
        let mut forward = candidates(&["next"], Role::Next);
        let Some(before) = self.pager.controls.get(Purpose::Before).filter(|_| progress.is_backward) else {
            return forward.next();
        };
        // APIs differ in which of the two they call next.
        forward
            .chain(candidates(&["prev", "previous"], Role::Previous))
            .find(|link| link.query_pairs().any(|(name, _)| name == before.name))
    }

    /// The new cursors that it hands out, the surest first.
    pub fn cursors(&self, progress: &Progress) -> Vec<Cursor<'_>> {
        let known_source = match &progress.way {
            Some(Way::Cursor(path)) => Some(path.as_str()),
            _ => self.pager.stated_source(PagingStyle::Cursor),
        };
        let is_usable = |field: &&Field| {
            let is_compound = field.value.is_object() || field.value.is_array();
            let takes_compound =
                known_source.is_some() || field.role.is_some() && field.key.to_lowercase().ends_with("key");
            !is_blank(&field.value) && field.flag().is_none() && (!is_compound || takes_compound)
        };
        let is_source = |field: &&Field| known_source.is_none_or(|path| field.path.eq_ignore_ascii_case(path));
        let mut cursors: Vec<_> = self
            .metadata
            .0
            .iter()
            .filter(is_source)
            .filter(is_usable)
            .filter_map(|field| self.pair(field, progress))
            .collect();
        // A response may only echo the cursor that it was sent, and a feed that is read out gives it back.
        cursors.retain(|(cursor, _)| {
            cursor.control.value(self.sent).is_none_or(|sent| scalar(sent) != scalar(&cursor.field.value))
        });
        // A cursor keeps its place while rows come and go, where the page number beside it does not.
        cursors.sort_by_key(|(cursor, shared)| {
            std::cmp::Reverse((
                cursor.certainty > Certainty::Possible,
                !cursor.control.is_counter(),
                cursor.certainty,
                *shared,
            ))
        });
        cursors
            .into_iter()
            .map(|(cursor, _)| Cursor {
                certainty: if known_source.is_some() {
                    cursor.certainty.max(Certainty::Cursor)
                } else {
                    cursor.certainty
                },
                ..cursor
            })
            .collect()
    }

    /// The control that takes a field's value, and how many words their names share.
    fn pair<'s>(&'s self, field: &'s Field, progress: &Progress) -> Option<(Cursor<'s>, usize)> {
        let controls = &self.pager.controls;
        if self.pager.stated_source(PagingStyle::Cursor).is_some() {
            let control = controls.get(Purpose::Cursor).or_else(|| controls.get(Purpose::After))?;
            return Some((Cursor { field, control, certainty: Certainty::Next }, 0));
        }
        if let Some(control) = self.takes_next_offset(field, progress) {
            return Some((Cursor { field, control, certainty: Certainty::Next }, 0));
        }
        let declared = self.pager.declared.iter().find(|declared| declared.path == field.path);
        let candidate = field.candidate(declared.map_or("", |declared| &declared.description));
        let fits = controls
            .0
            .iter()
            .rev()
            .filter_map(|control| Some((candidate.fit(control, progress.is_backward)?, control)));
        // Headers hold many tokens, and a filter that the caller set is not ours to change.
        let is_credible = |((certainty, shared), control): &((Certainty, usize), &Control)| {
            *certainty > Certainty::Possible
                && (control.purpose.is_some() || !control.value(self.sent).is_some_and(is_date))
                || progress.way.is_some()
                || (*shared > 0 || !field.is_header)
                    && (control.purpose.is_some() || control.value(self.sent).is_none())
        };
        let ((certainty, shared), control) = fits
            .filter(is_credible)
            .max_by_key(|((certainty, shared), _)| (*certainty > Certainty::Possible, *shared, *certainty))?;
        Some((Cursor { field, control, certainty }, shared))
    }

    /// The offset argument, if `field` has its name and cannot be where this page starts. It then tells where the
    /// next one does.
    fn takes_next_offset(&self, field: &Field, progress: &Progress) -> Option<&Control> {
        let controls = &self.pager.controls;
        let offset = controls.with_purpose(Purpose::Offset).find(|offset| offset.name == field.key)?;
        let is_placed_otherwise = controls.known().any(|control| {
            !matches!(control.purpose, Some(Purpose::Offset | Purpose::Size)) && control.value(self.sent).is_some()
        });
        let is_beyond = field.number()? > offset.number(self.sent).unwrap_or(0).saturating_add(1);
        let is_open = matches!(progress.way, None | Some(Way::Cursor(_))) && self.has_more(progress) == Some(true);
        (is_beyond && is_open && !is_placed_otherwise).then_some(offset)
    }

    /// The id of the row at one end, as `control` takes it.
    pub fn row_id(&self, end: End, control: &Control) -> Option<Value> {
        let row = match end {
            End::First => self.answer.body?.first_row(self.path.as_ref()?)?,
            End::Last => self.list.last.clone()?,
        };
        if let Some(path) = self.pager.stated_source(PagingStyle::LastId) {
            return path.split('.').try_fold(&row, |value, key| value.get(key)).cloned();
        }
        let named = |name: &str| {
            row.as_object()?.iter().find(|(key, _)| apilens_words::folded(key) == name).map(|(_, value)| value)
        };
        let takes_id = Name::new(&control.name).mentions("id");
        let names = ["cursor", "id", "key", "uuid", "name"].into_iter().skip(takes_id.into());
        names.filter_map(named).find(|id| id.is_string() || id.is_number()).cloned()
    }
}

impl Field {
    pub(crate) fn candidate<'a>(&'a self, description: &'a str) -> Candidate<'a> {
        Candidate { key: &self.key, role: self.role, value: &self.value, description }
    }
}
