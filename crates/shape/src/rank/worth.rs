//! Rates each field by how likely a reader is to want it.
//!
//! The strongest field of each role is raised and the others lowered in turn, because a reader wants a name, a state
//! and a date before a second of any.

use std::collections::HashSet;

use apilens_words::paging::mentions_paging;

use super::classify::{Candidate, Classifier, Role};
use super::lexicon::{EARLIER_PAGE, EXTENT, FAULT, NEXT_PAGE};
use super::survey::{FieldId, Survey};
use super::values::Form;
use super::weights::{RoleWorth, strength, worth};
use crate::request::Hints;

/// So few rows have room for as many links as a record.
const FEW_ROWS: usize = 5;

/// The worth of what must be shown if it can be.
pub(crate) const ESSENTIAL: f32 = 100.0;

/// What the surveyed fields belong to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FieldsOf {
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

/// A rating for each field of `survey`, whose rows lie at `base` in the body.
pub(crate) fn rate(survey: &Survey, fields_of: FieldsOf, base: &str, hints: &Hints) -> Vec<Rating> {
    let classifier = Classifier::new(survey, base, hints);
    let fields = (0..survey.fields.len()).filter(|&field| !survey.fields[field].leaves.is_empty());
    let mut candidates: Vec<_> = fields.map(|field| classifier.candidate(field)).collect();
    assign_missing_roles(&classifier, &mut candidates);
    candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let mut ratings = vec![Rating::default(); survey.fields.len()];
    let most_links = if survey.rows > FEW_ROWS { 1 } else { 3 };
    let mut seen = HashSet::new();
    let mut ranked = [0; Role::Other as usize + 1];
    for Candidate { field, form, role, strength, prominence } in candidates {
        let RoleWorth { best, decay } = role.worth();
        let sample = &classifier.samples[field];
        let repeats_another = form != Form::Flag && sample.is_distinctive() && !seen.insert(sample);
        let rank = &mut ranked[role as usize];
        let worth = match role {
            Role::Link if repeats_another || strength < strength::LEAST_CREDIBLE || *rank >= most_links => 0.0,
            Role::Link if fields_of != FieldsOf::Rows => {
                worth::LINK_IN_RECORD * best * strength.min(1.0) * decay.powi(*rank)
            }
            Role::Link => worth::LINK_IN_ROWS * best * strength * decay.powi(*rank),
            _ if repeats_another => worth::DUPLICATE * best * strength,
            _ if *rank <= 1 && role != Role::Other => {
                best * decay.powi(*rank) * (strength * prominence).powf(worth::FLATTENING[*rank as usize])
            }
            _ => strength * (best * decay.powi(*rank)).max(worth::LEAST_AT_FULL_STRENGTH),
        };
        *rank += i32::from(!repeats_another && !sample.is_constant());
        let worth = worth * classifier.presence(field).sqrt() * sample.variety();
        ratings[field] = Rating {
            worth: in_context(&classifier, field, fields_of, worth),
            is_link: role == Role::Link,
            names_record: matches!(role, Role::Id | Role::Title)
                && worth > worth::LEADING
                && !classifier.is_in_array(field),
        };
    }
    lower_derived(&classifier, &mut ratings);
    if ratings.iter().all(|rating| rating.worth == 0.0) && fields_of != FieldsOf::Envelope {
        // Links are all that there is.
        ratings.iter_mut().filter(|rating| rating.is_link).for_each(|rating| rating.worth = worth::LAST_RESORT);
    }
    ratings
}

/// Gives the identifier's, the title's and the time's role to the next best field where no name claims it. This goes
/// by the values, since names may be in any language.
fn assign_missing_roles(classifier: &Classifier, candidates: &mut [Candidate]) {
    let suits = |role, Candidate { field, form, .. }: &Candidate| match role {
        Role::Id => {
            let is_code = matches!(form, Form::Number | Form::Term | Form::Opaque);
            is_code && classifier.samples[*field].is_unique() && classifier.survey.is_first(*field)
        }
        _ => *form == Form::Phrase && classifier.samples[*field].is_varied(),
    };
    for role in [Role::Id, Role::Title] {
        let is_missing = !candidates.iter().any(|holder| holder.role == role && holder.strength >= strength::BY_VALUE);
        let mut unplaced = candidates
            .iter_mut()
            .filter(|other| other.role == Role::Other && other.strength >= strength::LEAST_CREDIBLE);
        if is_missing
            && let Some(first) = unplaced.find(|other| !classifier.is_in_array(other.field) && suits(role, other))
        {
            (first.role, first.strength) = (role, strength::BY_VALUE);
        }
    }
    if !candidates.iter().any(|holder| holder.role == Role::Time && holder.strength >= strength::LEAST_CREDIBLE) {
        let later = candidates.iter_mut().filter(|other| other.role == Role::LaterTime);
        if let Some(best) = later.max_by(|a, b| a.strength.total_cmp(&b.strength)) {
            (best.role, best.strength) = (Role::Time, strength::QUALIFIED * best.strength);
        }
    }
}

/// Lowers fields that add little to a better one, such as a link that is made from the identifier.
fn lower_derived(classifier: &Classifier, ratings: &mut [Rating]) {
    let worths = ratings.iter().map(|rating| rating.worth).zip(&classifier.samples);
    let leading: Vec<_> = worths.filter(|&(worth, _)| worth > worth::LEADING).collect();
    for (rating, sample) in ratings.iter_mut().zip(&classifier.samples) {
        if leading.iter().any(|&(worth, source)| worth > rating.worth && sample.derives_from(source)) {
            rating.worth *= worth::DERIVED;
        }
    }
}

/// Puts first what was asked for, and what tells how a list goes on.
fn in_context(classifier: &Classifier, field: FieldId, fields_of: FieldsOf, worth: f32) -> f32 {
    let names = || [field].into_iter().chain(classifier.survey.ancestors(field)).map(|id| &classifier.names[id]);
    let says = |vocabulary| names().any(|name| name.any(vocabulary));
    match fields_of {
        FieldsOf::Asked if classifier.survey.fields[field].depth <= 1 => ESSENTIAL,
        FieldsOf::Asked => worth.max(worth::LAST_RESORT),
        FieldsOf::Envelope if says(EARLIER_PAGE) => worth::EARLIER_PAGE * worth,
        FieldsOf::Envelope if names().any(mentions_paging) && !classifier.is_in_array(field) => ESSENTIAL,
        FieldsOf::Envelope if classifier.names[field].any(EXTENT) && !classifier.is_in_array(field) => {
            worth.max(worth::EXTENT)
        }
        FieldsOf::Envelope if says(FAULT) => worth.max(worth::ALERT),
        FieldsOf::Record if classifier.names[field].any(NEXT_PAGE) => worth.max(worth::ALERT),
        FieldsOf::Record if classifier.survey.ancestors(field).all(|id| classifier.is_wrapper(id)) => {
            worth::OWN_FIELD * worth
        }
        _ => worth,
    }
}
