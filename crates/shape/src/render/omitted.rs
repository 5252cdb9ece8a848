//! Names what a plan leaves out.

use indexmap::IndexMap;

use super::value::{Place, write_name};
use crate::path;
use crate::rank::plan::Plan;
use crate::rank::survey::{ROW, Survey};
use crate::rank::worth::Rating;
use crate::selection::VALUE_COLUMN;
use crate::tokens::count_tokens;

/// Stands for the members of an object that has too many to name.
const THE_REST: &str = "*";

/// The tokens that the line takes besides the names.
const CLOSING_WORDS: usize = 14;

#[derive(Clone)]
struct Omission {
    parent: String,
    key: String,
    worth: f32,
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
        (CLOSING_WORDS + budget / 32).min(120)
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
        for (id, field) in survey.fields.iter().enumerate() {
            let is_left_out = has_values(id) && plan.rooms[id].is_none();
            omitted.links |= is_left_out && ratings[id].is_link;
            let is_named = match id {
                ROW => is_left_out,
                _ if shown[id] => is_left_out,
                _ => is_more_than_links[id] && (shown[field.parent] || field.parent == ROW),
            };
            if is_named {
                let key = if id == ROW { VALUE_COLUMN } else { &field.key };
                omitted.fields.push(Omission { parent: survey.path(field.parent), key: key.into(), worth: worth[id] });
            }
            if field.overflows && (shown[id] || id == ROW) {
                omitted.fields.push(Omission { parent: survey.path(id), key: THE_REST.into(), worth: 1.0 });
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
        let unnamed = self.fields.len() - named;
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
