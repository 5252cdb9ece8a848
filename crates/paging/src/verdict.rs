//! Weighs what a page says, and what it leaves unsaid, as evidence that nothing follows it.

use apilens_http::StatusCode;
use apilens_shape::Completeness;
use apilens_spec::PagingStyle;
use apilens_words::paging::{Purpose, Role, is_link};
use apilens_words::{Name, Vocabulary};
use serde_json::Value;

use crate::controls::Control;
use crate::cursors::{Candidate, Certainty, is_date};
use crate::metadata::{Field, is_blank};
use crate::page::{Cursor, Page};
use crate::pager::DeclaredField;
use crate::progress::Progress;
use crate::step::Way;

/// What is known of the rows after a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The API says that there are some.
    More,
    Unknown,
    /// There is evidence of the end, of a kind that APIs get wrong. One more request is worth making.
    LikelyEnd,
    /// The page is empty, which shows the end only if it was asked for rightly.
    EmptyPage,
    End,
}

impl Verdict {
    pub fn completeness(self) -> Completeness {
        match self {
            Self::More => Completeness::Partial,
            Self::Unknown => Completeness::Unknown,
            Self::LikelyEnd | Self::EmptyPage | Self::End => Completeness::Complete,
        }
    }
}

impl Page<'_, '_> {
    /// `progress` includes this page. `has_new_link` is whether it links to a page that has not been asked for.
    pub fn verdict(&self, progress: &Progress, cursors: &[Cursor], has_new_link: bool) -> Verdict {
        let cursor = cursors.first();
        let certainty = cursor.map(|cursor| cursor.certainty);
        let has_more = self.has_more(progress).or_else(|| self.has_more_pages(progress));
        // Some APIs name a next page for ever, by counting on.
        let hands_out_place = cursor
            .is_some_and(|cursor| cursor.certainty > Certainty::Possible && !cursor.control.is_counter())
            || has_new_link && !self.links_by_counter(progress);
        let is_empty = self.is_empty(progress);
        let doubtful_end = if self.looks_full() { Verdict::LikelyEnd } else { Verdict::End };

        match has_more {
            _ if self.metadata.says_cut() || self.metadata.has_open_total() && !is_empty => Verdict::More,
            _ if self.pager.style() == Some(PagingStyle::None) => Verdict::End,
            Some(true) => Verdict::More,
            Some(false) if is_empty => Verdict::End,
            _ if is_empty && progress.has_all() == Some(true) => Verdict::End,
            _ if is_empty && hands_out_place => Verdict::More,
            _ if is_empty => {
                if self.lies_before_total(progress) {
                    Verdict::More
                } else {
                    Verdict::EmptyPage
                }
            }
            _ if self.link(progress).is_some()
                || certainty == Some(Certainty::Next)
                || self.names_an_unusable_next(progress) =>
            {
                Verdict::More
            }
            _ if progress.has_all() == Some(false) => Verdict::More,
            // The Relay specification gives the last page an end cursor too.
            Some(false)
                if cursor.is_some_and(|cursor| matches!(cursor.field.key.as_str(), "endCursor" | "startCursor")) =>
            {
                Verdict::LikelyEnd
            }
            _ if certainty == Some(Certainty::Cursor) => {
                if has_more.is_none() && progress.has_all().is_none() {
                    Verdict::More
                } else {
                    Verdict::Unknown
                }
            }
            Some(false) => Verdict::End,
            // The total of a first page may be only its length.
            _ if progress.has_all() == Some(true) => {
                if progress.pages == 1 {
                    doubtful_end
                } else {
                    Verdict::End
                }
            }
            _ if self.links.is_none() => Verdict::Unknown,
            _ if self.has_stopped_pointing(progress) => Verdict::End,
            _ if progress.way.is_none() && self.leaves_pointer_empty(progress) => doubtful_end,
            _ if progress.way.is_some() || cursor.is_some() || self.pager.has_pages() || self.hints_at_more() => {
                Verdict::Unknown
            }
            _ => Verdict::End,
        }
    }

    /// Whether there are no rows, as against an answer in which none were found.
    fn is_empty(&self, progress: &Progress) -> bool {
        let is_bare =
            || self.metadata.0.iter().all(|field| field.is_header || field.role.is_some() || field.value.is_object());
        self.list.len == 0 && (self.path.is_some() || progress.pages > 1 || is_bare())
    }

    /// What the stated number of pages implies.
    fn has_more_pages(&self, progress: &Progress) -> Option<bool> {
        let count = self
            .metadata
            .number(Role::PageCount)
            .filter(|_| !matches!(progress.way, Some(Way::Cursor(_) | Way::Link)))?;
        if !progress.starts_late {
            return Some((progress.pages as u64) < count).filter(|_| count > 0 || progress.rows == 0);
        }
        // Counted from 0, the page before the count is the last.
        let number = self.metadata.page_number().filter(|number| number + 1 != count)?;
        Some(number < count)
    }

    /// Whether the total says that an empty page is only one whose rows were all filtered out.
    fn lies_before_total(&self, progress: &Progress) -> bool {
        let passed = (progress.pages * progress.longest_page) as u64;
        progress.way == Some(Way::PageNumber)
            && !progress.starts_late
            && progress.total.is_some_and(|total| passed < total)
    }

    fn links_by_counter(&self, progress: &Progress) -> bool {
        let is_counter = |name: &str| Purpose::of_name(name).is_some_and(Purpose::is_counter);
        self.link(progress).is_some_and(|link| {
            link.query_pairs().any(|(name, value)| is_counter(&name) && value.parse::<u64>().is_ok())
        })
    }

    /// Whether a next page is named that no argument can ask for.
    fn names_an_unusable_next(&self, progress: &Progress) -> bool {
        let is_named = |field: &Field| {
            let is_event = is_date(&field.value) && !self.pager.takes_dates;
            !is_blank(&field.value) && field.flag().is_none() && !field.value.is_object() && !is_event
        };
        let is_echo =
            |field: &Field| self.pager.controls.known().any(|control| control.value(self.sent) == Some(&field.value));
        !progress.is_backward && self.metadata.with_role(Role::Next).any(|field| is_named(field) && !is_echo(field))
    }

    /// Whether the link or cursor that earlier pages gave is absent or null.
    fn has_stopped_pointing(&self, progress: &Progress) -> bool {
        match &progress.way {
            Some(Way::Link) => true,
            Some(Way::Cursor(path)) => self.metadata.at(path).is_none_or(|field| is_blank(&field.value)),
            _ => false,
        }
    }

    /// Whether the API has a place for a link or a cursor, and gives none.
    fn leaves_pointer_empty(&self, progress: &Progress) -> bool {
        let onward = if progress.is_backward { &[Role::Previous][..] } else { &[Role::Next, Role::Cursor] };
        let is_pointer = |role: Option<Role>| role.is_some_and(|role| onward.contains(&role));
        let is_empty_at =
            |path: &str| self.metadata.at(path).map_or_else(|| !self.is_masked(path), |field| is_blank(&field.value));
        let stated = self.pager.stated_source(PagingStyle::Link).or(self.pager.stated_source(PagingStyle::Cursor));
        let mut declared = self
            .pager
            .declared
            .iter()
            .filter(|field| is_pointer(field.role) || self.is_declared_cursor(field))
            .peekable();
        stated.is_some_and(is_empty_at)
            || self.metadata.0.iter().any(|field| is_pointer(field.role) && is_blank(&field.value))
            || self.header_links(&["prev", "previous", "first", "last", "next"]).next().is_some()
            || declared.peek().is_some() && declared.all(|field| is_empty_at(&field.path))
    }

    /// Whether the caller chose the answer's fields, the records among them, and left out the one at `path`.
    fn is_masked(&self, path: &str) -> bool {
        const CHOOSING: Vocabulary = Vocabulary::new("field fieldmask mask select projection");
        let Some(records) = &self.path else { return false };
        let mut masks = self.sent.iter().filter(|(name, _)| Name::new(name).any(CHOOSING));
        masks.any(|(_, mask)| {
            let mask = mask.to_string();
            let names = |path: &str| {
                let key = path.rsplit('.').next().unwrap_or(path);
                !key.is_empty() && mask.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == key)
            };
            names(records) && !names(path)
        })
    }

    fn is_declared_cursor(&self, field: &DeclaredField) -> bool {
        let candidate =
            Candidate { key: &field.key, role: field.role, value: &Value::Null, description: &field.description };
        let takes_it = |control: &Control| {
            candidate.fit(control, false).is_some_and(|(certainty, _)| certainty > Certainty::Possible)
        };
        field.is_text && self.pager.controls.0.iter().any(takes_it)
    }

    /// Whether anything is unexplained that could be about further pages, although no argument is known to be.
    fn hints_at_more(&self) -> bool {
        let controls = &self.pager.controls.0;
        let takes_text = controls.iter().any(|control| !control.is_number());
        let is_other_page = |link: &str| {
            self.answer.url.join(link).is_ok_and(|link| {
                link.path() == self.answer.url.path() && link.query().is_some() && link != *self.answer.url
            })
        };
        let is_telling = |field: &Field| match field.role {
            Some(Role::Cursor | Role::PageNumber | Role::Offset) => {
                !is_blank(&field.value) || field.role == Some(Role::Offset)
            }
            Some(Role::Size) => field.key != "size" && self.size().is_some_and(|size| size <= self.list.len as u64),
            _ if field.is_header || field.path.contains("self") => false,
            _ => {
                takes_text && field.candidate("").is_opaque()
                    || field.value.as_str().is_some_and(|text| is_link(text) && is_other_page(text))
            }
        };
        // A number that is no id, and no field of the rows to filter by, may be a counter or a size under a name of its own.
        let may_count = |control: &Control| {
            let is_filter = control.name.to_lowercase().ends_with("id")
                || self.list.last.as_ref().is_some_and(|row| row.get(&control.name).is_some());
            control.is_number() && !is_filter && (control.description.is_empty() || self.looks_full())
        };
        self.answer.status == StatusCode::PARTIAL_CONTENT
            || self.metadata.0.iter().any(is_telling)
            || controls.iter().any(may_count)
    }
}
