//! How much of the data that was asked for an answer rests on.

use apilens_paging::Extent;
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
    /// What a script made of the lists that these operations gave, which it did not see to their end.
    Script { partial: Vec<String>, unknown: Vec<String> },
}

impl Coverage {
    pub fn completeness(&self) -> Completeness {
        match self {
            Self::Rows(extent) | Self::Computed(extent) => extent.completeness(),
            Self::Script { partial, .. } if !partial.is_empty() => Completeness::Partial,
            Self::Script { unknown, .. } if !unknown.is_empty() => Completeness::Unknown,
            Self::Whole | Self::Script { .. } => Completeness::Complete,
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
            Self::Script { partial, unknown } => {
                let listed = |state: &str, names: &[String]| {
                    (!names.is_empty()).then(|| format!("{state}: {}; ", names.join(", ")))
                };
                let lists: String =
                    [listed("partial", partial), listed("may be partial", unknown)].into_iter().flatten().collect();
                (!lists.is_empty()).then(|| format!("{lists}see {{pages:\"all\"}}"))
            }
        }
    }
}
