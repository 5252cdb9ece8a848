//! Names what a plan leaves out.

use indexmap::IndexMap;

use super::value::{Place, write_name};
use crate::path;
use crate::rank::plan::Plan;
use crate::rank::survey::{FieldId, ROW, Survey};
use crate::rank::worth::Rating;
use crate::selection::VALUE_COLUMN;
use crate::tokens::count_tokens;

/// Stands for the members of an object that has too many to name.
const THE_REST: &str = "*";

/// The tokens that the line takes besides the names.
const CLOSING_WORDS: usize = 14;

/// How many of the fields that one part of a record lost are named.
const NAMES_OF_A_PART: usize = 2;

/// What puts a record's own field before those of its parts.
const OWN_FIELD: f32 = 0.5;

#[derive(Clone)]
struct Omission {
    parent: String,
    key: String,
    worth: f32,
    /// How many fields it stands for.
    count: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Omitted {
    /// Most telling first. An object that is left out whole is one of them.
    fields: Vec<Omission>,
    links: bool,
    empty_values: bool,
}

impl Omitted {
    /// The tokens to set aside for the line.
    pub fn reserve(budget: usize) -> usize {
        (CLOSING_WORDS + budget / 20).min(160)
    }

    pub fn new(survey: &Survey, ratings: &[Rating], plan: &Plan) -> Self {
        let has_values = |field: usize| !survey.fields[field].leaves.is_empty();
        let shown = plan.reached(survey);
        let worth = survey.roll_up(|field| ratings[field].worth, f32::max);
        let is_more_than_links = survey.roll_up(
            |field| (has_values(field) && !ratings[field].is_link) || survey.fields[field].overflows,
            |a, b| a || b,
        );
        let mut omitted = Self { empty_values: survey.saw_empty, ..Self::default() };
        let mut named = Vec::new();
        for (id, field) in survey.fields.iter().enumerate() {
            let is_left_out = has_values(id) && plan.rooms[id].is_none();
            omitted.empty_values |= is_left_out && field.leaves.iter().any(|leaf| leaf.node.is_empty());
            omitted.links |= is_left_out && ratings[id].is_link;
            let is_named = match id {
                ROW => is_left_out,
                _ if shown[id] => is_left_out,
                _ => is_more_than_links[id] && (shown[field.parent] || field.parent == ROW),
            };
            named.extend(is_named.then_some(id));
            if field.overflows && (shown[id] || id == ROW) {
                omitted.fields.push(Omission {
                    parent: survey.path(id),
                    key: THE_REST.into(),
                    worth: f32::MAX,
                    count: 1,
                });
            }
        }
        named.sort_by(|&a, &b| worth[b].total_cmp(&worth[a]));
        // A reader looks for the record's own fields first. Of each part, the best few say what else it has.
        let mut parts = IndexMap::<FieldId, (usize, usize)>::new();
        for id in named {
            let mut place = OWN_FIELD;
            if let Some(part) = ratings[id].part {
                let (names, rest) = parts.entry(part).or_default();
                if *names == NAMES_OF_A_PART || worth[id] == 0.0 {
                    *rest += 1;
                    continue;
                }
                (*names, place) = (*names + 1, 0.0);
            }
            let key = if id == ROW { VALUE_COLUMN } else { &survey.fields[id].key };
            let parent = survey.path(survey.fields[id].parent);
            omitted.fields.push(Omission { parent, key: key.into(), worth: place + worth[id], count: 1 });
        }
        for (part, (_, count)) in parts.into_iter().filter(|(_, (_, rest))| *rest > 0) {
            let parent = survey.path(part);
            if !(survey.fields[part].overflows && shown[part]) {
                omitted.fields.push(Omission { parent, key: THE_REST.into(), worth: OWN_FIELD, count });
            }
        }
        omitted.fields.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        omitted
    }

    /// Adds what is left out of the object at `base`.
    pub fn and(mut self, other: &Self, base: &str) -> Self {
        let rebased = |field: &Omission| Omission { parent: path::join(base, &field.parent), ..field.clone() };
        self.fields.extend(other.fields.iter().map(rebased));
        self.fields.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        self.links |= other.links;
        self.empty_values |= other.empty_values;
        self
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && !self.links && !self.empty_values
    }

    /// The paths of the fields, most telling first.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.fields.iter().filter(|field| field.key != THE_REST).map(|field| path::join(&field.parent, &field.key))
    }

    /// What is left out, for a script: the paths that fit in about `tokens`, and then the rest in words.
    pub fn list(&self, tokens: usize) -> Vec<String> {
        let paths = self.fields.iter().map(|field| path::join(&field.parent, &field.key));
        let mut spent = 0;
        let mut list: Vec<_> = paths
            .take_while(|path| {
                spent += count_tokens(path) + 1;
                spent <= tokens
            })
            .collect();
        list.extend(self.others(list.len()));
        list
    }

    /// The closing line, after a line break, or nothing. Siblings are written `parent.{a,b}`.
    pub fn line(&self, budget: usize) -> String {
        if self.is_empty() {
            return String::new();
        }
        let mut groups = IndexMap::<&str, Vec<String>>::new();
        let mut spent = CLOSING_WORDS;
        for Omission { parent, key, .. } in &self.fields {
            spent += count_tokens(key) + if groups.contains_key(&**parent) { 0 } else { count_tokens(parent) + 1 };
            if spent > Self::reserve(budget) {
                break;
            }
            groups.entry(parent).or_default().push(written(key));
        }
        let others = self.others(groups.values().map(Vec::len).sum());
        groups.values_mut().for_each(|keys| keys.sort_by_key(|key| key == THE_REST));
        let names = groups.into_iter().map(|(parent, keys)| match &keys[..] {
            _ if parent.is_empty() => keys.join(" "),
            [key] => format!("{}.{key}", written(parent)),
            _ => format!("{}.{{{}}}", written(parent), keys.join(",")),
        });
        let names = Some(names.collect::<Vec<_>>().join(" ")).filter(|names| !names.is_empty());
        format!("\n_omitted: {}", names.into_iter().chain(others).collect::<Vec<_>>().join(", "))
    }

    /// What is left out besides the first `named` fields.
    fn others(&self, named: usize) -> impl Iterator<Item = String> + use<> {
        let unnamed = self.fields[named..].iter().map(|field| field.count).sum::<usize>();
        let (more, plural) = (if named > 0 { "more " } else { "" }, if unnamed == 1 { "" } else { "s" });
        let fields = (unnamed > 0).then(|| format!("{unnamed} {more}field{plural}"));
        [fields, self.links.then(|| "links".into()), self.empty_values.then(|| "empty values".into())]
            .into_iter()
            .flatten()
    }
}

fn written(name: &str) -> String {
    let mut out = String::new();
    write_name(&mut out, name, Place::Note);
    out
}
