//! What a walk has come to.

use apilens_shape::{Body, Completeness};

use super::{Doubts, Walk};
use crate::extent::{Extent, Obstacle};

impl Walk<'_> {
    /// The kept pages as one JSON body, with each row once. `None` when they are not lists alike.
    pub fn join(&self, pages: &[Body]) -> Option<String> {
        apilens_shape::join(pages, self.path.as_deref()?, &self.left_out)
    }

    /// Whether the first page alone is all that [`join`](Self::join) would give.
    pub fn is_one_page(&self) -> bool {
        self.left_out.is_empty() && (self.progress.pages <= 1 || self.path.is_none())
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
