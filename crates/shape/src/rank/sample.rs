//! What a field's first values show when they are compared, with each other and with another field's.

use std::borrow::Cow;

use super::survey::Leaf;
use super::weights::worth;

/// How many of a field's values are looked at.
pub(super) const SAMPLE: usize = 20;

/// How much of each.
const BYTES: usize = 120;

/// Fewer values than this show no pattern.
const TELLING: usize = 5;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sample<'a> {
    /// The start of each value, after its row.
    values: Vec<(usize, Cow<'a, str>)>,
    /// How often the commonest occurs.
    commonest: usize,
    distinct: usize,
}

impl<'a> Sample<'a> {
    pub fn new(leaves: &[Leaf<'a>]) -> Self {
        let values: Vec<_> = leaves.iter().take(SAMPLE).map(|leaf| (leaf.row, leaf.node.text_within(BYTES))).collect();
        let mut sorted: Vec<_> = values.iter().map(|(_, text)| text).collect();
        sorted.sort_unstable();
        let runs = || sorted.chunk_by(|a, b| a == b);
        Self { commonest: runs().map(<[_]>::len).max().unwrap_or(0), distinct: runs().count(), values }
    }

    pub fn is_unique(&self) -> bool {
        self.commonest == 1
    }

    pub fn is_constant(&self) -> bool {
        self.distinct == 1 && self.values.len() >= TELLING
    }

    /// Whether more than half of the values differ from all before them.
    pub fn is_varied(&self) -> bool {
        self.distinct * 2 > self.values.len()
    }

    /// Whether another field with the same values would hardly have them by chance.
    pub fn is_distinctive(&self) -> bool {
        self.distinct > 1 || self.values.iter().any(|(_, text)| text.len() >= 12)
    }

    /// Whether the values are short enough to be the names of categories.
    pub fn is_terse(&self) -> bool {
        self.values.iter().map(|(_, text)| text.chars().count()).sum::<usize>() <= 40 * self.values.len()
    }

    /// Raises a field that tells every row from the others, and lowers one that tells few apart.
    pub fn variety(&self) -> f32 {
        match self.values.len() {
            ..TELLING => 1.0,
            _ if self.is_unique() => worth::UNIQUE,
            len if self.distinct > 1 && self.commonest * 5 >= len * 4 => worth::MOSTLY_ALIKE,
            _ => 1.0,
        }
    }

    /// Whether each value is built around the row's value of `other`, as a link is around an identifier.
    pub fn derives_from(&self, other: &Self) -> bool {
        let holds_other = |(row, text): &(usize, Cow<str>)| {
            other.values.iter().any(|(other_row, part)| other_row == row && text.contains(&**part))
        };
        self.values.len() >= TELLING && other.is_varied() && self.values.iter().all(holds_other)
    }
}
