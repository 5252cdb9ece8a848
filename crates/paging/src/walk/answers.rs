//! Judges the answer to each step: whether it is a page, and whether it continues the list.

use apilens_http::StatusCode;
use apilens_shape::List;
use apilens_words::paging::Role;
use serde_json::Value;

use super::Walk;
use crate::checks::{Expected, Finding};
use crate::extent::Obstacle;
use crate::metadata::{is_blank, speaks_of_list};
use crate::page::Answer;
use crate::progress::Progress;
use crate::rows::{Overlap, Row};
use crate::step::{Step, Way};
use crate::verdict::Verdict;

impl Walk<'_> {
    /// Takes the answer to `step`, and says whether its body is a page to [join](Self::join).
    pub fn take(&mut self, step: &Step, answer: Answer) -> bool {
        let found = self.list_in(answer);
        let rows =
            found.as_ref().and_then(|(_, path)| Some(Row::all(answer.body?, path.as_ref()?))).unwrap_or_default();
        let overlap = self.seen.compare(&rows);
        let is_refused = found.is_none() && is_refusal(answer.status);
        if let Some(expected) = self.checking.take() {
            let finding = expected.finding(found.is_some().then_some((&rows, &overlap)), &self.seen.rows);
            self.conclude(if found.is_some() || is_refused { finding } else { Finding::Doubtful });
            return false;
        }
        let Some(found) = found else {
            self.refused(step, answer);
            return false;
        };
        if self.path.is_none() && found.1.is_none() && may_hide_rows(&self.envelope) {
            self.stop(Obstacle::NoList);
            return false;
        }
        if !self.is_onward(step, rows.len(), &overlap) {
            return false;
        }
        self.progress.way = Some(step.way.clone());
        let may_be_wrong_list = rows.is_empty() && self.has_new_rows_beside(&found.0);
        self.keep(&step.arguments, answer, found, rows, &overlap);
        if may_be_wrong_list && self.verdict == Verdict::EmptyPage {
            self.verdict = Verdict::Unknown;
        }
        answer.body.is_some()
    }

    /// Ends the walk, since a step got no answer or an error.
    pub fn fail(&mut self, cause: String) {
        const CAUSE_TOKENS: usize = 60;
        let cause = apilens_shape::clip(&cause, CAUSE_TOKENS).into();
        match self.checking.take() {
            Some(_) => self.conclude(Finding::Doubtful),
            None => self.stop(Obstacle::Failed { page: self.progress.pages + 1, cause }),
        }
    }

    /// The list in a later answer, and the path to it. `None` when the answer is not a page of this list.
    fn list_in(&self, answer: Answer) -> Option<(List, Option<String>)> {
        let Some(body) = answer.body.filter(|_| answer.status.is_success()) else {
            return answer.status.is_success().then(|| (List::default(), None));
        };
        let found = self.path.as_ref().map_or_else(|| body.page(|| true), |path| body.page_at(path))?;
        // Some APIs leave the records' key out of a page that has none, but a page brings no new kind of member.
        let mut members = found.list.envelope.as_object().into_iter().flatten();
        let is_foreign = |(key, value): (&String, &Value)| {
            self.envelope.get(key).is_none() && Role::of(key, "").is_none() && !is_blank(value)
        };
        (found.path.is_some() || !members.any(is_foreign)).then_some((found.list, found.path))
    }

    /// Whether another list in the envelope has changed since the page before, and so may be the one that is paged.
    fn has_new_rows_beside(&self, list: &List) -> bool {
        let holder = self.path.as_ref().and_then(|path| path.rsplit_once('.')).map_or("", |(holder, _)| holder);
        let within = |envelope| holder.split_terminator('.').fold(envelope, |value: &Value, key| &value[key]);
        let (before, now) = (within(&self.envelope), within(&list.envelope));
        let is_new = |key: &str, rows: &Value| rows[0].is_object() && before[key].is_array() && before[key] != *rows;
        now.as_object().into_iter().flatten().any(|(key, rows)| is_new(key, rows) && !speaks_of_list(key))
    }

    fn refused(&mut self, step: &Step, Answer { status, body, .. }: Answer) {
        let is_past_the_end = matches!(status, StatusCode::NOT_FOUND | StatusCode::RANGE_NOT_SATISFIABLE)
            && matches!(step.way, Way::PageNumber | Way::Offset)
            && self.verdict == Verdict::Unknown;
        match () {
            () if step.is_trial && is_refusal(status) => {}
            () if is_past_the_end => (self.verdict, self.progress.way) = (Verdict::EmptyPage, Some(step.way.clone())),
            () if status.is_success() => {
                let json = body.and_then(|body| body.json().ok()).unwrap_or_default();
                self.fail(format!("it is not a list: {json}"));
            }
            () => self.fail(status.to_string()),
        }
    }

    /// Whether a page of `len` rows continues the list. If not, the next guess is tried, or the walk ends.
    fn is_onward(&mut self, step: &Step, len: usize, overlap: &Overlap) -> bool {
        let Progress { longest_page, latest_page, pages, .. } = self.progress;
        let repeated = overlap.repeated.len();
        let is_row_id = matches!(step.way, Way::RowId(..));
        if is_row_id && repeated < len {
            // Rows came, and not simply the first page again: the argument is read as an id.
            self.checks.retain(|check| check.expected != Expected::SomeRepeats);
        }
        // Rows that were filtered out of a page put the next offset back by as many, and some cursors include their row.
        let explained = match step.way {
            _ if !overlap.is_at_seam => 0,
            Way::Offset => longest_page.max(len) - latest_page,
            Way::PageNumber => 0,
            Way::Link | Way::Cursor(_) | Way::RowId(..) => usize::from(latest_page > 1),
        };
        let is_one_more = step.way == Way::Offset && pages == 1 && overlap.is_at_seam && repeated == explained + 1;
        match () {
            // A value that only looked like a cursor may well match nothing.
            () if len == 0 => return !(step.is_trial && matches!(step.way, Way::Cursor(_))),
            () if repeated <= explained => return true,
            () if is_one_more => self.doubts.has_overlap_of_one |= latest_page > 1,
            () if step.is_trial => {
                self.doubts.has_shifted |= step.way == Way::PageNumber && repeated < len;
                if is_row_id && len < latest_page {
                    self.checks.retain(|check| check.expected != Expected::SomeRepeats);
                }
                return false;
            }
            () if repeated < len => self.doubts.has_shifted = true,
            // A page past the end is answered with the last one, which was short.
            () if step.way == Way::PageNumber
                && overlap.is_at_seam
                && len == latest_page
                && len < longest_page
                && self.verdict == Verdict::Unknown =>
            {
                self.verdict = Verdict::EmptyPage;
                return false;
            }
            () => {
                self.stop(Obstacle::Repeats);
                return false;
            }
        }
        true
    }

    fn conclude(&mut self, finding: Finding) {
        match finding {
            Finding::Sound => {}
            Finding::CountsFromOne => self.doubts.has_overlap_of_one = false,
            Finding::Doubtful => self.verdict = Verdict::Unknown,
            Finding::Refuted(obstacle) => (self.verdict, self.obstacle) = (Verdict::More, Some(obstacle)),
        }
    }
}

/// Whether the API has no such page, as against being unable or unwilling to give it now.
fn is_refusal(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 404 | 416 | 422)
}

/// Whether an envelope in which no list was found has objects within objects, which may be its rows.
fn may_hide_rows(envelope: &Value) -> bool {
    let members = envelope.as_object().into_iter().flatten().filter(|(key, _)| !speaks_of_list(key));
    let mut inner = members.filter_map(|(_, value)| value.as_object()).flat_map(|object| object.values());
    inner.any(|value| (value.is_object() || value.is_array()) && !is_blank(value))
}
