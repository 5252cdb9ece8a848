//! Finds the fields that are not worth their tokens even when there is room for them.

use std::collections::HashMap;

use apilens_words::Name;

use super::classify::{Classifier, is_node_id};
use super::lexicon::{BARE_ID, BOOKKEEPING, DECORATION, OF_PERSON, PERSON, REFERENCE};
use super::links;
use super::plan::EXCERPT;
use super::survey::{FieldId, ROW};
use super::values::Form;
use super::worth::Rating;
use crate::goal::Source;
use crate::json::Node;

/// How many fields of an embedded person are kept beside the identifier: a name or two, and an address.
const KEPT_OF_PERSON: usize = 3;

/// The same for any other embedded record, which must have half as many again to be shortened at all.
const KEPT_OF_RECORD: usize = 8;

/// An envelope has no more values than this beside the record that it delivers.
const MOST_AROUND_A_RECORD: usize = 8;

/// The most that a record can lose as boilerplate, by a look at its own members that is far quicker than rating them.
pub(crate) fn most_bytes(record: Node) -> usize {
    let may_go = |(key, value): &(Node, Node)| match Form::of(*value) {
        Form::Compound | Form::Link => true,
        Form::Term => value.raw().starts_with("\"/"),
        Form::Opaque => is_node_id(&Name::new(&key.text())),
        Form::Prose => value.raw().len() > EXCERPT,
        Form::Flag | Form::Number | Form::Time | Form::Phrase | Form::Blob => false,
    };
    record.entries().filter(may_go).map(|(key, value)| key.raw().len() + value.raw().len()).sum()
}

/// Whether each field is a machine link, bookkeeping, or a detail of another record that is embedded in this one.
pub(super) fn find(classifier: &Classifier, ratings: &[Rating], source: Source) -> Vec<bool> {
    let survey = classifier.survey;
    let mut found = vec![false; ratings.len()];
    let mut links_by_host = HashMap::<String, Vec<FieldId>>::new();
    let mut embedded = HashMap::<FieldId, Vec<FieldId>>::new();
    // An object with no identifier and next to nothing else around it is the record itself, whatever it is called.
    let is_within_record = |id: FieldId| {
        classifier.has_id(survey.fields[id].parent)
            || classifier.sizes[ROW] - classifier.sizes[id] > MOST_AROUND_A_RECORD
    };
    let is_embedded: Vec<_> = (0..ratings.len())
        .map(|id| {
            classifier.has_id(id)
                && is_within_record(id)
                && !classifier.is_wrapper(id)
                && !source.names(&survey.fields[id].key)
        })
        .collect();
    let is_bookkeeping: Vec<_> = (0..ratings.len()).map(|id| is_bookkeeping(classifier, id)).collect();
    for (id, field) in survey.fields.iter().enumerate().skip(1).filter(|(_, field)| !field.leaves.is_empty()) {
        let says = |vocabulary| survey.ancestors(id).any(|ancestor| classifier.names[ancestor].any(vocabulary));
        let (name, is_link) = (&classifier.names[id], ratings[id].is_link);
        found[id] = survey.ancestors(id).any(|ancestor| is_bookkeeping[ancestor])
            || (is_link && name.any(DECORATION))
            || is_second_id(classifier, id);
        if is_link && (name.any(REFERENCE) || says(REFERENCE)) {
            let link = links::first(&field.leaves);
            if links::is_for_programs(name, &link) {
                links_by_host.entry(links::host(&link).to_owned()).or_default().push(id);
            }
        }
        if let Some(record) = survey.ancestors(id).filter(|&ancestor| is_embedded[ancestor]).last()
            && !(field.parent == record && name.all(BARE_ID))
        {
            embedded.entry(record).or_default().push(id);
        }
    }
    // An API links to itself again and again. The only link to a host, such as a webhook's, is a value like any other.
    links_by_host.into_values().filter(|fields| fields.len() > 1).flatten().for_each(|field| found[field] = true);
    for (record, mut fields) in embedded {
        let mut members = survey.fields[record].children.values();
        let is_person =
            classifier.names[record].ends_with(PERSON) || members.any(|&id| classifier.names[id].any(OF_PERSON));
        let kept = if is_person { KEPT_OF_PERSON } else { KEPT_OF_RECORD };
        if fields.len() > kept + kept / 2 {
            fields
                .iter()
                .for_each(|&field| found[field] |= is_person && (ratings[field].is_flag || ratings[field].is_link));
            fields.retain(|&field| !found[field]);
            fields.sort_by(|&a, &b| ratings[b].worth.total_cmp(&ratings[a].worth));
            fields.iter().skip(kept).for_each(|&field| found[field] = true);
        }
    }
    found
}

/// A `node_id` that is a number, a word or a UUID refers to a machine or the like, and stays.
fn is_second_id(classifier: &Classifier, id: FieldId) -> bool {
    let field = &classifier.survey.fields[id];
    is_node_id(&classifier.names[id])
        && classifier.has_id(field.parent)
        && Form::of(field.leaves[0].node) == Form::Opaque
        && field.leaves[0].node.raw().contains(|c: char| c.is_ascii_uppercase())
}

/// Pictures that are most of the record are what it was fetched for.
fn is_bookkeeping(classifier: &Classifier, object: FieldId) -> bool {
    let name = &classifier.names[object];
    BOOKKEEPING.iter().any(|words| name.words() == *words) || (name.any(DECORATION) && !classifier.is_wrapper(object))
}
