//! Follows a list from page to page, and checks each step by what comes back.

mod answers;
mod outcome;

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};

use apilens_http::header::LINK;
use apilens_shape::{Completeness, List};
use serde_json::Value;

use crate::checks::{Check, Expected};
use crate::controls::Arguments;
use crate::embedded;
use crate::extent::Obstacle;
use crate::list::{is_list, paged_list};
use crate::page::{Answer, Page};
use crate::pager::{Pager, Repeating};
use crate::progress::Progress;
use crate::rows::{Overlap, Row, Seen};
use crate::step::{Step, Way};
use crate::verdict::Verdict;

/// A counter can go on for ever, where a cursor comes to an end.
const MOST_EMPTY_PAGES: usize = 10;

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
    /// Begins with the answer to the caller's own `arguments`. `None` when that is no list, and tells of no more rows.
    pub fn new(pager: &'p Pager, arguments: &Arguments, answer: Answer, limit: usize) -> Option<Self> {
        let pager = pager.for_call(arguments);
        let found = answer.body.and_then(|body| paged_list(&pager, arguments, body));
        let is_list = found.as_ref().is_some_and(|found| is_list(&pager, arguments, answer, found));
        let is_record = found.as_ref().is_none_or(|found| !found.is_list);
        let mut walk = Self::at_start(pager, arguments, if found.is_some() { limit } else { 1 });
        if found.is_some() || answer.headers.contains_key(LINK) {
            let found = found.map_or_else(|| (List::default(), None), |found| (found.list, found.path));
            walk.keep_first(arguments, answer, found);
        }
        let says_incomplete = walk.progress.is_incomplete && !is_record && answer.is_plain_success();
        if is_list || says_incomplete || walk.verdict == Verdict::More {
            return Some(walk);
        }
        let obstacle = embedded::partial_list(answer.body.filter(|_| is_record)?, &walk.pager.controls)?;
        let (progress, obstacle) = (Progress::default(), Some(obstacle));
        Some(Self { verdict: Verdict::More, progress, obstacle, ..Self::at_start(walk.pager, arguments, 1) })
    }

    fn at_start(pager: Cow<'p, Pager>, arguments: &Arguments, limit: usize) -> Self {
        Self {
            progress: Progress::starting_with(&pager.controls, arguments),
            pager,
            limit,
            pages_with_rows: 0,
            path: None,
            envelope: Value::Null,
            seen: Seen::default(),
            left_out: vec![],
            asked: HashSet::new(),
            verdict: Verdict::Unknown,
            steps: VecDeque::new(),
            advice: None,
            checks: vec![],
            checking: None,
            doubts: Doubts::default(),
            obstacle: None,
        }
    }

    fn keep_first(&mut self, sent: &Arguments, answer: Answer, (list, path): (List, Option<String>)) {
        self.asked.extend([answer.url.to_string(), identity(sent)]);
        // Rows are told apart only when there will be others to compare them with.
        let compared = answer.body.zip(path.as_ref()).filter(|_| self.limit > 1);
        let rows = compared.map(|(body, path)| Row::all(body, path)).unwrap_or_default();
        let overlap = self.seen.compare(&rows);
        self.doubts.has_shifted = !overlap.repeated.is_empty();
        self.keep(sent, answer, (list, path), rows, &overlap);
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
        self.progress.add(page.list.len, new, page.total(&self.progress));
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
        let is_counting_in_vain =
            progress.empty_pages >= MOST_EMPTY_PAGES && matches!(progress.way, Some(Way::PageNumber | Way::Offset));
        if progress.pages == 1 && self.limit > 1 && self.pager.repeating == Repeating::Freely {
            self.checks = page.checks(progress, &steps);
        }
        self.advice = steps.iter().find_map(|step| step.advice.clone());
        self.steps = steps.into_iter().filter(|step| page.may_take(step) && !is_counting_in_vain).collect();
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
}

fn identity(arguments: &Arguments) -> String {
    serde_json::to_string(arguments).unwrap_or_default()
}
