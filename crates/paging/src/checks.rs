//! One last request, which shows whether the pages were asked for as the API understands them.
//!
//! An empty page is evidence of the end only if a counter counts what we took it to, from where we took it to start,
//! and if an argument that was given a row's id reads it as one.

use apilens_words::paging::{Purpose, Role};

use crate::extent::Obstacle;
use crate::page::Page;
use crate::progress::Progress;
use crate::rows::{Overlap, Row};
use crate::step::{End, Step, Way};

/// What a check's answer must be like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    /// This small offset gives the list from the row with that number, counted from 0 or from 1.
    ListFrom(usize),
    /// The page before the first, or the rows beyond it, are none that have not come.
    NothingNew,
    /// The id of a page's other end gives some of that page's rows again.
    SomeRepeats,
}

pub(crate) struct Check {
    pub step: Step,
    pub expected: Expected,
    /// The way whose end it confirms.
    pub confirms: Way,
}

/// What a check showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Sound,
    /// Offsets count from 1, which explains one repeated row.
    CountsFromOne,
    Doubtful,
    Refuted(Obstacle),
}

impl Page<'_, '_> {
    /// The checks that a walk from this first page may come to need. `steps` are its ways on.
    pub fn checks(&self, progress: &Progress, steps: &[Step]) -> Vec<Check> {
        let mut checks = vec![];
        if let Some(counter) = self.counter().filter(|_| !progress.starts_late) {
            let is_offset = counter.purpose == Some(Purpose::Offset);
            let (confirms, probe, expected) = match counter.number(self.sent) {
                Some(1) if counter.stated_origin() == Some(1) => return checks,
                Some(1) => (if is_offset { Way::Offset } else { Way::PageNumber }, 0, Expected::NothingNew),
                _ if is_offset && self.metadata.number(Role::Offset).is_none() => {
                    // The walk's own first step must not serve as its check.
                    let offset = if self.list.len == 1 { 2 } else { 1 };
                    (Way::Offset, offset, Expected::ListFrom(offset))
                }
                _ => return checks,
            };
            checks.push(Check { step: self.setting(confirms.clone(), &[(counter, probe.into())]), expected, confirms });
        }
        let row_ids = steps.iter().filter(|step| step.is_trial).filter_map(|step| match step.way {
            Way::RowId(index, end) => Some((index, end)),
            _ => None,
        });
        for (index, end) in row_ids.clone() {
            let check = |(index, end): (usize, End), expected, confirms| {
                Some(Check { step: self.by_row_id(index, end, true)?, expected, confirms })
            };
            checks.extend(check((index, end.opposite()), Expected::SomeRepeats, Way::RowId(index, end)));
            // Where the caller chose no direction, the first page may lie anywhere in the list.
            let other_direction = row_ids.clone().find(|(other, _)| *other != index);
            checks.extend(
                other_direction
                    .and_then(|(other, _)| check((other, End::First), Expected::NothingNew, Way::RowId(index, end))),
            );
        }
        checks
    }
}

impl Expected {
    /// `rows` are the check's own, or `None` if the API refused it. `kept` are those of the walk.
    pub fn finding(self, answer: Option<(&[Row], &Overlap)>, kept: &[Row]) -> Finding {
        let starts_at =
            |rows: &[Row], at: usize| rows.first().zip(kept.get(at)).is_some_and(|(row, known)| row.is(*known));
        match (self, answer) {
            (Self::ListFrom(offset), Some((rows, _))) if starts_at(rows, offset - 1) => Finding::CountsFromOne,
            (Self::ListFrom(offset), Some((rows, _))) if starts_at(rows, offset) => Finding::Sound,
            (Self::ListFrom(offset), _) if kept.len() <= offset && answer.is_none_or(|(rows, _)| rows.is_empty()) => {
                Finding::Sound
            }
            (Self::NothingNew, Some((rows, overlap))) if overlap.repeated.len() < rows.len() => {
                Finding::Refuted(Obstacle::EarlierRows)
            }
            (Self::NothingNew, _) => Finding::Sound,
            (Self::SomeRepeats, Some((_, overlap))) if !overlap.repeated.is_empty() => Finding::Sound,
            _ => Finding::Doubtful,
        }
    }
}
