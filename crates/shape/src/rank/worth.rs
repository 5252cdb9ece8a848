//! Rates each field by how likely a reader is to want it.
//!
//! The strongest field of each role is raised and the others lowered in turn, because a reader wants a name, a state
//! and a date before a second of any.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::judge::{Candidate, Judge, Role, SAMPLE};
use super::lexicon::{BACKWARD, EXTENT, FAULT, ONWARD};
use super::survey::{FieldId, Leaf, Survey};
use super::values::Look;
use crate::records::PAGING;
use crate::request::Hints;

/// So few rows have room for as many links as a record.
const FEW_ROWS: usize = 5;

/// The worth of what must be shown if it can be.
pub(crate) const VITAL: f32 = 100.0;

/// What the surveyed rows are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Rows,
    Record,
    Envelope,
    /// Values that were asked for by name.
    Asked,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Rating {
    /// How much a reader is likely to want the field, about 1 for a title. With 0 it is not shown.
    pub worth: f32,
    pub is_link: bool,
    /// It is an identifier or a title of the record.
    pub names_record: bool,
}

impl Role {
    /// The worth of the role's best field, and the share of it that each further one keeps.
    fn weights(self) -> (f32, f32) {
        match self {
            Self::Id => (0.95, 0.6),
            Self::Title => (1.0, 0.7),
            Self::State => (0.85, 0.7),
            Self::Time => (0.8, 0.65),
            Self::LaterTime => (0.5, 0.7),
            Self::Text => (0.7, 0.4),
            Self::Party => (0.65, 0.6),
            Self::Amount => (0.7, 0.85),
            Self::Kind => (0.5, 0.85),
            Self::Place => (0.4, 0.8),
            Self::Link => (0.5, 0.4),
            Self::Other => (0.22, 0.99),
        }
    }
}

/// A rating for each field of `survey`, whose rows lie at `base` in the body.
pub(crate) fn rate(survey: &Survey, subject: Subject, base: &str, hints: &Hints) -> Vec<Rating> {
    let judge = Judge::new(survey, base, hints);
    let fields = (0..survey.fields.len()).filter(|&field| !survey.fields[field].leaves.is_empty());
    let mut candidates: Vec<_> = fields.map(|field| judge.candidate(field)).collect();
    candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let mut ratings = vec![Rating::default(); survey.fields.len()];
    let most_links = if survey.rows > FEW_ROWS { 1 } else { 3 };
    let mut seen = HashSet::new();
    let mut rivals = [0; Role::Other as usize + 1];
    for Candidate { field, look, role, strength } in candidates {
        let (best, decay) = role.weights();
        let repeats_another = fingerprint(&survey.fields[field].leaves, look).is_some_and(|print| !seen.insert(print));
        let rank = &mut rivals[role as usize];
        let worth = match role {
            Role::Link if repeats_another || strength < 0.25 || *rank >= most_links => 0.0,
            Role::Link if subject != Subject::Rows => 2.0 * best * strength.min(1.0) * decay.powi(*rank),
            Role::Link => best * strength * decay.powi(*rank),
            _ if repeats_another => 0.02 * best * strength,
            Role::Other => best * strength * decay.powi(*rank),
            _ if *rank == 0 => best * strength.sqrt(),
            // However many rivals it has, a field with a role is worth as much as one without.
            _ => strength * (best * decay.powi(*rank)).max(0.2),
        };
        *rank += i32::from(!repeats_another);
        let worth = worth * judge.presence(field).sqrt();
        ratings[field] = Rating {
            worth: in_context(&judge, field, subject, worth),
            is_link: role == Role::Link,
            names_record: matches!(role, Role::Id | Role::Title) && worth > 0.45 && !judge.is_in_array(field),
        };
    }
    if ratings.iter().all(|rating| rating.worth == 0.0) && subject != Subject::Envelope {
        // Links are all that there is.
        ratings.iter_mut().filter(|rating| rating.is_link).for_each(|rating| rating.worth = 0.1);
    }
    ratings
}

/// Equal for fields that say the same in every row, unless that could well be chance.
fn fingerprint(leaves: &[Leaf], look: Look) -> Option<u64> {
    let values: Vec<_> = leaves.iter().take(SAMPLE).map(|leaf| (leaf.row, leaf.node.text_within(120))).collect();
    let distinctive = values.iter().any(|(_, text)| text.len() >= 12 || *text != values[0].1);
    (distinctive && look != Look::Flag).then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(values))
}

/// Puts first what was asked for, and what tells how a list goes on.
fn in_context(judge: &Judge, field: FieldId, subject: Subject, worth: f32) -> f32 {
    let says =
        |vocabulary| [field].into_iter().chain(judge.survey.ancestors(field)).any(|id| judge.names[id].any(vocabulary));

    match subject {
        Subject::Asked if judge.survey.fields[field].depth <= 1 => VITAL,
        Subject::Asked => worth.max(0.01),
        Subject::Envelope if says(BACKWARD) => 0.1 * worth,
        Subject::Envelope if says(PAGING) && !judge.is_in_array(field) => VITAL,
        Subject::Envelope if judge.names[field].any(EXTENT) && !judge.is_in_array(field) => worth.max(1.0),
        Subject::Envelope if says(FAULT) => worth.max(0.5),
        Subject::Record if judge.names[field].any(ONWARD) => worth.max(0.5),
        // A record has room for its own fields before those of its parts.
        Subject::Record if judge.survey.ancestors(field).all(|id| judge.is_wrapper(id)) => 1.5 * worth,
        _ => worth,
    }
}
