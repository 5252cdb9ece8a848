//! Rates each field by how likely a reader is to want it.
//!
//! The strongest field of each role is raised and the others lowered in turn, because a reader wants a name, a state
//! and a date before a second of any.

use std::collections::HashSet;

use super::judge::{Candidate, Judge, Role};
use super::lexicon::{BACKWARD, EXTENT, FAULT, ONWARD};
use super::survey::{FieldId, Survey};
use super::values::Look;
use crate::records::PAGING;
use crate::request::Hints;

/// So few rows have room for as many links as a record.
const FEW_ROWS: usize = 5;

/// However many rivals it has, a field of full strength is worth this much.
const LEAST_WORTH: f32 = 0.2;

/// A field with this worth is among the few that a reader nearly always wants.
const LEADING_WORTH: f32 = 0.45;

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
            Self::State => (0.9, 0.7),
            Self::Time => (0.8, 0.65),
            Self::LaterTime => (0.35, 0.7),
            Self::Text => (0.65, 0.4),
            Self::Party => (0.65, 0.75),
            Self::Amount => (0.7, 0.85),
            Self::Kind => (0.55, 0.85),
            Self::Place => (0.5, 0.8),
            Self::Link => (0.5, 0.4),
            Self::Other => (0.42, 0.85),
        }
    }
}

/// A rating for each field of `survey`, whose rows lie at `base` in the body.
pub(crate) fn rate(survey: &Survey, subject: Subject, base: &str, hints: &Hints) -> Vec<Rating> {
    let judge = Judge::new(survey, base, hints);
    let fields = (0..survey.fields.len()).filter(|&field| !survey.fields[field].leaves.is_empty());
    let mut candidates: Vec<_> = fields.map(|field| judge.candidate(field)).collect();
    fill_vacancies(&judge, &mut candidates);
    candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let mut ratings = vec![Rating::default(); survey.fields.len()];
    let most_links = if survey.rows > FEW_ROWS { 1 } else { 3 };
    let mut seen = HashSet::new();
    let mut rivals = [0; Role::Other as usize + 1];
    for Candidate { field, look, role, strength, prominence } in candidates {
        let (best, decay) = role.weights();
        let sample = &judge.samples[field];
        let repeats_another = look != Look::Flag && sample.is_distinctive() && !seen.insert(sample);
        let rank = &mut rivals[role as usize];
        let worth = match role {
            Role::Link if repeats_another || strength < 0.25 || *rank >= most_links => 0.0,
            Role::Link if subject != Subject::Rows => 2.0 * best * strength.min(1.0) * decay.powi(*rank),
            Role::Link => 0.75 * best * strength * decay.powi(*rank),
            _ if repeats_another => 0.02 * best * strength,
            // Among the first of a role, a doubtful sign is as good as any.
            _ if *rank <= 1 && role != Role::Other => {
                best * decay.powi(*rank) * (strength * prominence).powf(0.5 + 0.2 * *rank as f32)
            }
            _ => strength * (best * decay.powi(*rank)).max(LEAST_WORTH),
        };
        *rank += i32::from(!repeats_another && !sample.is_constant());
        let worth = worth * judge.presence(field).sqrt() * sample.variety();
        ratings[field] = Rating {
            worth: in_context(&judge, field, subject, worth),
            is_link: role == Role::Link,
            names_record: matches!(role, Role::Id | Role::Title) && worth > LEADING_WORTH && !judge.is_in_array(field),
        };
    }
    lower_derived(&judge, &mut ratings);
    if ratings.iter().all(|rating| rating.worth == 0.0) && subject != Subject::Envelope {
        // Links are all that there is.
        ratings.iter_mut().filter(|rating| rating.is_link).for_each(|rating| rating.worth = 0.1);
    }
    ratings
}

/// Gives the identifier's, the title's and the time's role to the next best field where no name claims it. This goes
/// by the values, since names may be in any language.
fn fill_vacancies(judge: &Judge, candidates: &mut [Candidate]) {
    let suits = |role, Candidate { field, look, .. }: &Candidate| match role {
        Role::Id => {
            let is_code = matches!(look, Look::Number | Look::Term | Look::Opaque);
            is_code && judge.samples[*field].is_unique() && judge.survey.is_first(*field)
        }
        _ => *look == Look::Phrase && judge.samples[*field].is_varied(),
    };
    for role in [Role::Id, Role::Title] {
        let is_vacant = !candidates.iter().any(|holder| holder.role == role && holder.strength >= 0.5);
        let mut unplaced = candidates.iter_mut().filter(|other| other.role == Role::Other && other.strength >= 0.25);
        if is_vacant && let Some(first) = unplaced.find(|other| !judge.is_in_array(other.field) && suits(role, other)) {
            (first.role, first.strength) = (role, 0.5);
        }
    }
    if !candidates.iter().any(|holder| holder.role == Role::Time && holder.strength >= 0.25) {
        let later = candidates.iter_mut().filter(|other| other.role == Role::LaterTime);
        if let Some(best) = later.max_by(|a, b| a.strength.total_cmp(&b.strength)) {
            (best.role, best.strength) = (Role::Time, 0.7 * best.strength);
        }
    }
}

/// Lowers fields that add little to a better one, such as a link that is made from the identifier.
fn lower_derived(judge: &Judge, ratings: &mut [Rating]) {
    let worths = ratings.iter().map(|rating| rating.worth).zip(&judge.samples);
    let leading: Vec<_> = worths.filter(|&(worth, _)| worth > LEADING_WORTH).collect();
    for (rating, sample) in ratings.iter_mut().zip(&judge.samples) {
        if leading.iter().any(|&(worth, source)| worth > rating.worth && sample.derives_from(source)) {
            rating.worth *= 0.65;
        }
    }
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
