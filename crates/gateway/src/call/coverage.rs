//! How much of the data that was asked for an answer rests on.

use apilens_paging::{Extent, Obstacle};
use apilens_shape::Completeness;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) enum Coverage {
    /// It is no list, and came whole.
    #[default]
    Whole,
    /// The rows of a list, as they came.
    Rows(Extent),
    /// What was computed from such rows.
    Computed(Extent),
    /// What a script made of lists that it did not see to their end.
    Script(Vec<Unfinished>),
}

/// An operation whose list a script saw only part of, or may have.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unfinished {
    pub operation: String,
    pub is_partial: bool,
    /// Why following its pages did not help, if they were followed.
    pub obstacle: Option<Obstacle>,
    pub can_follow: bool,
}

impl Unfinished {
    fn note(&self) -> String {
        let state = if self.is_partial { "partial" } else { "may be partial" };
        let obstacle = self.obstacle.as_ref().map(|obstacle| format!(" ({obstacle})")).unwrap_or_default();
        format!("{state}: {}{obstacle}", self.operation)
    }
}

impl Coverage {
    pub fn completeness(&self) -> Completeness {
        match self {
            Self::Rows(extent) | Self::Computed(extent) => extent.completeness(),
            Self::Script(lists) if lists.iter().any(|list| list.is_partial) => Completeness::Partial,
            Self::Script(lists) if !lists.is_empty() => Completeness::Unknown,
            Self::Whole | Self::Script(_) => Completeness::Complete,
        }
    }

    /// The size of the collection whose rows the body holds.
    pub fn total(&self) -> Option<u64> {
        if let Self::Rows(extent) = self { extent.total } else { None }
    }

    /// The same, for what a filter makes of the body.
    pub fn computed(self) -> Self {
        if let Self::Rows(extent) = self { Self::Computed(extent) } else { self }
    }

    pub fn note(&self) -> Option<String> {
        match self {
            Self::Whole => None,
            Self::Rows(extent) => extent.note(false),
            Self::Computed(extent) => extent.note(true),
            Self::Script(lists) => {
                let advice = lists.iter().any(|list| list.can_follow).then(|| r#"see {pages:"all"}"#.into());
                (!lists.is_empty())
                    .then(|| lists.iter().map(Unfinished::note).chain(advice).collect::<Vec<_>>().join("; "))
            }
        }
    }
}
