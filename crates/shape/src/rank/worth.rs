//! Rates each field by how likely a reader is to want it.
//!
//! The strongest field of each role is raised and the others lowered in turn, because a reader wants a name, a state
//! and a date before a second of any.

use std::collections::BTreeSet;

use apilens_words::Vocabulary;
use apilens_words::paging::mentions_paging;

use super::boilerplate;
use super::classify::{Candidate, Classifier, Role};
use super::lexicon::{EARLIER_PAGE, EXTENT, FAULT, LATITUDE, LONGITUDE, NEXT_PAGE};
use super::survey::{FieldId, Survey};
use super::values::Form;
use super::weights::{RoleWorth, strength, worth};
use crate::goal::{Goal, Source, Spending};
use crate::request::Hints;

/// Fields are given up to show this many rows, and rows beyond it are given up to show fields.
pub(crate) const USUAL_ROWS: usize = 20;

/// So few rows have room for as many links and as much text as a record.
pub(crate) const FEW_ROWS: usize = 5;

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
    /// A filter or script names it.
    pub is_named: bool,
    /// It is long text, which may be shortened where other values may not.
    pub is_prose: bool,
    /// It is true, false or empty.
    pub is_flag: bool,
    /// It is left out even when there is room.
    pub is_boilerplate: bool,
    /// The part of the record that it lies in, unless it is the record's own.
    pub part: Option<FieldId>,
    /// The field that it is of no use without, as a latitude is without its longitude.
    pub partner: Option<FieldId>,
}

/// A rating for each field of `survey`, whose rows lie at `base` in the body.
pub(crate) fn rate(survey: &Survey, fields_of: FieldsOf, base: &str, goal: Goal) -> Vec<Rating> {
    // Hints take time to make, and only tip the choice among fields that compete for room.
    let no_hints = Hints::default();
    let hints = if goal.spending == Spending::Everything { &no_hints } else { goal.hints.get() };
    let classifier = Classifier::new(survey, base, hints);
    let fields = (0..survey.fields.len()).filter(|&field| !survey.fields[field].leaves.is_empty());
    let mut candidates: Vec<_> = fields.map(|field| classifier.candidate(field)).collect();
    assign_missing_roles(&classifier, &mut candidates);
    candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let mut ratings = vec![Rating::default(); survey.fields.len()];
    let most_links = if survey.rows > FEW_ROWS { 1 } else { 3 };
    let mut seen = BTreeSet::new();
    let mut ranked = [0; Role::Other as usize + 1];
    for Candidate { field, form, role, strength, prominence } in candidates {
        let RoleWorth { best, decay } = role.worth();
        let sample = &classifier.samples[field];
        // That one record's assignee is also its author is news, and no repetition.
        let may_coincide = form == Form::Flag || (survey.rows == 1 && role == Role::Person);
        let repeats_another = !may_coincide && sample.is_distinctive() && !seen.insert(sample);
        let rank = &mut ranked[role as usize];
        let worth = match role {
            Role::Link if repeats_another || strength < strength::LEAST_CREDIBLE || *rank >= most_links => 0.0,
            Role::Link if fields_of != FieldsOf::Rows => {
                worth::LINK_IN_RECORD * best * strength.min(1.0) * decay.powi(*rank)
            }
            Role::Link => worth::LINK_IN_ROWS * best * strength * decay.powi(*rank),
            _ if repeats_another => worth::DUPLICATE * best * strength,
            Role::Id if *rank > 0 && form == Form::Opaque => {
                worth::SECOND_OPAQUE_ID * best * decay.powi(*rank) * strength
            }
            _ if *rank <= 1 && role != Role::Other => {
                best * decay.powi(*rank) * (strength * prominence).powf(worth::FLATTENING[*rank as usize])
            }
            _ => strength * (best * decay.powi(*rank)).max(worth::LEAST_AT_FULL_STRENGTH),
        };
        *rank += i32::from(!repeats_another && !sample.is_constant());
        let is_repeated = fields_of == FieldsOf::Rows && sample.is_constant() && classifier.is_in_array(field);
        let variety = if is_repeated { worth::CONSTANT_IN_ARRAY } else { sample.variety() };
        let worth = worth * classifier.presence(field).sqrt() * variety;
        ratings[field] = Rating {
            worth: in_context(&classifier, field, fields_of, worth),
            is_link: role == Role::Link,
            names_record: matches!(role, Role::Id | Role::Title)
                && worth > worth::LEADING
                && !classifier.is_in_array(field),
            is_named: is_named(&classifier, field, goal.source),
            is_flag: form == Form::Flag,
            is_prose: form == Form::Prose,
            ..Rating::default()
        };
    }
    lower_derived(&classifier, &mut ratings);
    pair_coordinates(&classifier, &mut ratings);
    (0..ratings.len()).for_each(|field| ratings[field].part = classifier.part_around(field));
    if fields_of != FieldsOf::Asked {
        apply_goal(&classifier, &mut ratings, fields_of, goal);
    }
    if ratings.iter().all(|rating| rating.worth == 0.0) && fields_of != FieldsOf::Envelope {
        // Links are all that there is.
        ratings.iter_mut().filter(|rating| rating.is_link).for_each(|rating| rating.worth = worth::LAST_RESORT);
    }
    ratings
}

/// Whether `source` names the field, or a group of values around it. A name for a whole record asks for no more of it
/// than a call would show.
fn is_named(classifier: &Classifier, field: FieldId, source: Source) -> bool {
    let survey = classifier.survey;
    let groups = survey.ancestors(field).take_while(|&id| !classifier.has_id(id) && !classifier.is_wrapper(id));
    source.0.is_some() && [field].into_iter().chain(groups).any(|id| source.names(&survey.fields[id].key))
}

/// Takes the worth of boilerplate and of what a sparing view passes over, and gives some to all that must show.
fn apply_goal(classifier: &Classifier, ratings: &mut [Rating], fields_of: FieldsOf, goal: Goal) {
    let survey = classifier.survey;
    let boilerplate = boilerplate::find(classifier, ratings, goal.source);
    let has_values = |field: &FieldId| !survey.fields[*field].leaves.is_empty();
    let is_all_there_is = (0..ratings.len()).filter(has_values).all(|field| boilerplate[field]);
    let is_beside_rows = survey.scope.except.is_some();
    // Where nothing is worth much, the little that there is must do.
    let best = ratings.iter().map(|rating| rating.worth).fold(0.0, f32::max).min(1.0);
    let is_of_other_record = |field, part: Option<FieldId>| {
        classifier.is_in_array(field) || part.is_some_and(|part| classifier.has_id(part))
    };
    let least = |field: FieldId, part: Option<FieldId>| match fields_of {
        _ if goal.spending != Spending::Sparing => 0.0,
        FieldsOf::Envelope => worth::LEAST_IN_ENVELOPE,
        FieldsOf::Record if is_beside_rows && is_of_other_record(field, part) => worth::LEAST_BESIDE_ROWS,
        FieldsOf::Record if !classifier.is_in_array(field) => worth::LEAST_IN_RECORD * best,
        // A row's own field may be just what was wanted, whatever its name, and a second call costs more than it does.
        FieldsOf::Rows if part.is_none() => worth::LEAST_IN_RECORD * best,
        FieldsOf::Rows => {
            let for_variety = if classifier.samples[field].is_varied() { worth::LEAST_IF_VARIED } else { 1.0 };
            worth::LEAST_IN_ROWS * for_variety * best * (survey.rows as f32 / USUAL_ROWS as f32).min(1.0).sqrt()
        }
        _ => worth::LEAST_IN_ROWS * best,
    };
    let links = ratings.iter().filter(|rating| rating.is_link).count();
    for field in (0..ratings.len()).filter(has_values) {
        let rating = &mut ratings[field];
        let leads_on = rating.worth >= ESSENTIAL || classifier.names[field].any(NEXT_PAGE);
        rating.is_boilerplate = boilerplate[field] && !(rating.is_named || leads_on || is_all_there_is);
        let is_empty = survey.fields[field].leaves.iter().all(|leaf| leaf.node.is_empty());
        let is_kept_in_record =
            fields_of == FieldsOf::Record && !is_beside_rows && (is_empty || (rating.is_link && links == 1));
        rating.worth = match rating.worth {
            // What stands beside the rows gets little room, unless it is essential.
            _ if rating.is_named && is_beside_rows => ESSENTIAL,
            worth if rating.is_named => worth.max(worth::NAMED),
            _ if rating.is_boilerplate => 0.0,
            worth if goal.spending == Spending::Everything => worth.max(worth::LAST_RESORT),
            worth if is_kept_in_record => worth.max(worth::LEAST_AT_FULL_STRENGTH),
            worth if worth < least(field, rating.part) => 0.0,
            worth => worth,
        };
    }
}

/// Gives both halves of a position the worth of the better one.
fn pair_coordinates(classifier: &Classifier, ratings: &mut [Rating]) {
    let (survey, names) = (classifier.survey, &classifier.names);
    let half = |field: FieldId, axis: Vocabulary| {
        let (last, others) = names[field].words().split_last()?;
        (axis.has(last) && !survey.fields[field].leaves.is_empty()).then_some(others)
    };
    for object in &survey.fields {
        let members = || object.children.values().copied();
        for (latitude, prefix) in members().filter_map(|field| Some((field, half(field, LATITUDE)?))) {
            if let Some(longitude) = members().find(|&field| half(field, LONGITUDE) == Some(prefix)) {
                let worth = ratings[latitude].worth.max(ratings[longitude].worth);
                (ratings[latitude].worth, ratings[latitude].partner) = (worth, Some(longitude));
                (ratings[longitude].worth, ratings[longitude].partner) = (worth, Some(latitude));
            }
        }
    }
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
        FieldsOf::Record if classifier.part_around(field).is_none() => worth::OWN_FIELD * worth,
        _ => worth,
    }
}
