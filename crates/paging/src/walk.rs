//! Follows a list from page to page, and checks each step by what comes back.

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};

use apilens_http::StatusCode;
use apilens_shape::{Body, Completeness, List};
use apilens_words::paging::Role;
use serde_json::Value;

use crate::checks::{Check, Expected, Finding};
use crate::controls::Arguments;
use crate::extent::{Extent, Obstacle};
use crate::list::paged_list;
use crate::metadata::is_blank;
use crate::page::{Answer, Page};
use crate::pager::{Pager, Repeating};
use crate::progress::Progress;
use crate::rows::{Overlap, Row, Seen};
use crate::step::{Step, Way};
use crate::verdict::Verdict;

/// A walk through one collection. Ask it for the [next step](Self::next_step), and [give it](Self::take) the answer.
pub struct Walk<'p> {
    pager: Cow<'p, Pager>,
    /// The most pages to keep. With one, nothing more is asked for.
    limit: usize,
    progress: Progress,
    pages_with_rows: usize,
    /// The dot path to the records, once a page has had a place for any.
    path: Option<String>,
    /// The latest page's.
    envelope: Value,
    seen: Seen,
    /// The positions, among all the kept pages' rows, of those that came twice.
    left_out: Vec<usize>,
    /// The links and arguments that have been sent.
    asked: HashSet<String>,
    verdict: Verdict,
    /// The ways on from the latest page that have not been tried.
    steps: VecDeque<Step>,
    advice: Option<String>,
    checks: Vec<Check>,
    /// What the step that is under way checks, if it is no step onward.
    checking: Option<Expected>,
    doubts: Doubts,
    obstacle: Option<Obstacle>,
}

/// Reasons not to believe that the end of the pages is the end of the list.
#[derive(Default)]
struct Doubts {
    /// Rows came again that nothing explains, so others may have been passed over. A matching total outweighs this.
    has_shifted: bool,
    /// The first offset brought one row again, as it does when offsets count from 1.
    has_overlap_of_one: bool,
    /// Rows that came again were kept, since they had changed or have no id.
    has_repeats: bool,
}

impl<'p> Walk<'p> {
    /// Begins with the answer to the caller's own `arguments`. `None` when that is no list, and names no next page.
    pub fn new(pager: &'p Pager, arguments: &Arguments, answer: Answer, limit: usize) -> Option<Self> {
        let pager = pager.for_call(arguments);
        let found = answer.body.and_then(|body| paged_list(&pager, arguments, body));
        // A record that only holds an array counts as a list where the operation reads it in pages.
        let is_paged =
            |found: &apilens_shape::Page| pager.controls.can_turn() || pager.has_pages() && found.path.is_some();
        let is_list = found
            .as_ref()
            .is_some_and(|found| found.is_list || pager.repeating == Repeating::Freely && is_paged(found));
        if found.is_none() && !answer.headers.contains_key(apilens_http::header::LINK) {
            return None;
        }
        let limit = if found.is_some() { limit } else { 1 };
        let (list, path) = found.map_or_else(|| (List::default(), None), |found| (found.list, found.path));
        let mut walk = Self {
            progress: Progress::starting_with(&pager.controls, arguments),
            pager,
            limit,
            pages_with_rows: 0,
            path: None,
            envelope: Value::Null,
            seen: Seen::default(),
            left_out: vec![],
            asked: HashSet::from([answer.url.to_string(), identity(arguments)]),
            verdict: Verdict::Unknown,
            steps: VecDeque::new(),
            advice: None,
            checks: vec![],
            checking: None,
            doubts: Doubts::default(),
            obstacle: None,
        };
        // Rows are told apart only when there will be others to compare them with.
        let rows = answer
            .body
            .zip(path.as_ref())
            .filter(|_| limit > 1)
            .map(|(body, path)| Row::all(body, path))
            .unwrap_or_default();
        let overlap = walk.seen.compare(&rows);
        walk.doubts.has_shifted = !overlap.repeated.is_empty();
        walk.keep(arguments, answer, (list, path), rows, &overlap);
        (is_list || walk.verdict == Verdict::More).then_some(walk)
    }

    /// The next request to make, if any is left.
    pub fn next_step(&mut self) -> Option<Step> {
        while self.progress.pages < self.limit
            && let Some(step) = self.steps.pop_front()
        {
            if self.asked.insert(step.link.as_ref().map_or_else(|| identity(&step.arguments), ToString::to_string)) {
                return Some(step);
            }
            self.stop(Obstacle::Repeats);
        }
        let is_needed = |check: &Check| match check.confirms {
            // The caller's own first page is in doubt however the walk went on.
            Way::PageNumber | Way::Offset if check.expected == Expected::NothingNew => true,
            Way::RowId(..) if self.verdict != Verdict::EmptyPage => false,
            _ => Some(&check.confirms) == self.progress.way.as_ref(),
        };
        let is_settled = self.limit == 1
            || self.verdict.completeness() != Completeness::Complete
            || self.progress.has_all().is_some();
        let check = self.checks.remove(self.checks.iter().position(is_needed).filter(|_| !is_settled)?);
        self.checking = Some(check.expected);
        Some(check.step)
    }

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
        if !self.is_onward(step, rows.len(), &overlap) {
            return false;
        }
        self.progress.way = Some(step.way.clone());
        self.keep(&step.arguments, answer, found, rows, &overlap);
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

    /// Counts a page in, and works out what follows it.
    fn keep(
        &mut self,
        sent: &Arguments,
        answer: Answer,
        (list, path): (List, Option<String>),
        rows: Vec<Row>,
        overlap: &Overlap,
    ) {
        let left_out = if overlap.is_exact { &overlap.repeated[..] } else { &[] };
        let start = self.seen.rows.len() + self.left_out.len();
        self.left_out.extend(left_out.iter().map(|at| start + at));
        self.doubts.has_repeats |= left_out.len() < overlap.repeated.len();
        self.seen.add(rows, left_out);
        let new = list.len - left_out.len();
        self.pages_with_rows += usize::from(new > 0);
        self.path = self.path.take().or(path.clone());

        let mut page = Page::new(&self.pager, sent, answer, list, path);
        self.progress.add(page.list.len, new, page.total());
        self.progress.is_incomplete |= page.metadata.says_incomplete();
        // An id that includes its own row gives that row alone at the end.
        if new == 0 && matches!(self.progress.way, Some(Way::RowId(..))) {
            page.list.len = 0;
        }
        let (progress, cursors) = (&self.progress, page.cursors(&self.progress));
        let has_new_link = page.link(progress).is_some_and(|link| !self.asked.contains(link.as_str()));
        self.verdict = page.verdict(progress, &cursors, has_new_link);
        let steps = match self.verdict {
            Verdict::End | Verdict::EmptyPage => vec![],
            Verdict::LikelyEnd if self.limit == 1 || self.pager.repeating != Repeating::Freely => vec![],
            _ => page.steps(progress, &cursors),
        };
        if progress.pages == 1 && self.limit > 1 && self.pager.repeating == Repeating::Freely {
            self.checks = page.checks(progress, &steps);
        }
        self.advice = steps.iter().find_map(|step| step.advice.clone());
        self.steps = steps.into_iter().filter(|step| page.may_take(step)).collect();
        drop(cursors);
        self.envelope = page.list.envelope;
    }

    fn stop(&mut self, obstacle: Obstacle) {
        self.steps.clear();
        self.advice.take_if(|_| obstacle == Obstacle::Repeats);
        // The step only asked once more, and the evidence stands.
        if self.verdict != Verdict::LikelyEnd {
            self.obstacle = Some(obstacle);
        }
    }

    fn conclude(&mut self, finding: Finding) {
        match finding {
            Finding::Sound => {}
            Finding::CountsFromOne => self.doubts.has_overlap_of_one = false,
            Finding::Doubtful => self.verdict = Verdict::Unknown,
            Finding::Refuted(obstacle) => (self.verdict, self.obstacle) = (Verdict::More, Some(obstacle)),
        }
    }

    /// The kept pages as one JSON body, with each row once. `None` when they are not lists alike.
    pub fn join(&self, pages: &[Body]) -> Option<String> {
        apilens_shape::join(pages, self.path.as_deref()?, &self.left_out)
    }

    /// Whether the first page alone is all that [`join`](Self::join) would give.
    pub fn is_one_page(&self) -> bool {
        self.left_out.is_empty() && (self.progress.pages == 1 || self.path.is_none())
    }

    /// How much of the collection the kept pages hold.
    pub fn extent(&self) -> Extent {
        let Doubts { has_shifted, has_overlap_of_one, has_repeats } = self.doubts;
        let has_all = self.progress.has_all();
        let is_in_doubt = has_repeats || (has_shifted || has_overlap_of_one) && has_all != Some(true);
        let (onward, obstacle) = match self.verdict.completeness() {
            _ if self.progress.is_incomplete => (Completeness::Partial, Some(Obstacle::SaidIncomplete)),
            Completeness::Complete if has_all == Some(false) => {
                (Completeness::Partial, is_in_doubt.then_some(Obstacle::Shifted))
            }
            Completeness::Complete if is_in_doubt => (Completeness::Unknown, Some(Obstacle::Shifted)),
            // The page after the last may be refused in any way.
            Completeness::Unknown if has_all == Some(true) && !is_in_doubt && self.obstacle.is_some() => {
                (Completeness::Complete, None)
            }
            onward => (onward, self.obstacle.clone()),
        };
        Extent {
            onward,
            starts_late: self.progress.starts_late,
            rows: self.progress.rows,
            total: self.progress.total,
            followed: (self.limit > 1).then_some(self.pages_with_rows.max(1)),
            obstacle,
            next: self.advice.clone(),
            can_follow: !self.steps.is_empty(),
        }
    }
}

/// Whether the API has no such page, as against being unable or unwilling to give it now.
fn is_refusal(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 404 | 416 | 422)
}

fn identity(arguments: &Arguments) -> String {
    serde_json::to_string(arguments).unwrap_or_default()
}
