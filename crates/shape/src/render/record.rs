//! Shows one object as JSON that keeps its shape but only its most telling values.

use std::collections::HashSet;

use super::frame::{Draft, Frame};
use super::omitted::Omitted;
use super::pruned::Writer;
use super::value::write_json;
use crate::json::Node;
use crate::path;
use crate::rank::plan::{Cost, Planner, WHOLE, fit_allowance};
use crate::rank::survey::{FieldId, Scope, Survey};
use crate::rank::worth::{FieldsOf, rate};
use crate::request::Hints;
use crate::tokens::{count_tokens, fits};

/// How many items of each array are shown until all fields are.
const FIRST_ITEMS: usize = 5;

/// A value with parts left out.
#[derive(Default)]
pub(crate) struct Pruned {
    pub json: String,
    /// It holds more than a mark.
    pub has_values: bool,
    pub omitted: Omitted,
    /// The path of the most telling value that is shortened.
    pub cut: Option<String>,
}

impl Pruned {
    pub fn is_lossy(&self) -> bool {
        self.cut.is_some() || !self.omitted.is_empty()
    }

    /// The path of something that a reader may want more of.
    pub fn example(&self) -> Option<String> {
        self.cut.clone().or_else(|| self.omitted.paths().next())
    }
}

/// A pruned value, and the text that was composed around it.
pub(crate) struct Fitted {
    pub pruned: Pruned,
    pub text: String,
    complete: bool,
}

impl AsRef<str> for Fitted {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// A value to prune, and how.
#[derive(Clone, Copy)]
pub(crate) struct Pruning<'a> {
    pub node: Node<'a>,
    pub fields_of: FieldsOf,
    /// Where the value lies in the body, for looking up hints.
    pub base: &'a str,
    pub hints: &'a Hints,
    /// A part to pass over in silence, because it is shown elsewhere.
    pub except: Option<Node<'a>>,
    /// Show each value whole or not at all.
    pub whole_values: bool,
    /// The most tokens for values that are not essential.
    pub optional: usize,
}

impl<'a> Pruning<'a> {
    pub fn new(node: Node<'a>, fields_of: FieldsOf, base: &'a str, hints: &'a Hints) -> Self {
        Self { node, fields_of, base, hints, except: None, whole_values: false, optional: usize::MAX }
    }

    /// Prunes the value until the text that `compose` makes of it fits in `budget`.
    pub fn fit(self, budget: usize, compose: impl Fn(&Pruned) -> String) -> Fitted {
        let mut items = if self.whole_values { 0 } else { FIRST_ITEMS };
        let (mut best, mut has_more_items) = self.fit_with(items, budget, &compose);
        while best.complete && has_more_items {
            items += items / 2;
            let longer;
            (longer, has_more_items) = self.fit_with(items, budget, &compose);
            if !longer.complete {
                break;
            }
            best = longer;
        }
        best
    }

    fn fit_with(self, items: usize, budget: usize, compose: &impl Fn(&Pruned) -> String) -> (Fitted, bool) {
        let scope = Scope { items, except: self.except, keep_empty: self.fields_of == FieldsOf::Asked };
        let survey = Survey::of_record(self.node, scope);
        let ratings = rate(&survey, self.fields_of, self.base, self.hints);
        let read_only = self.read_only(&survey);
        let mut planner = Planner::new(&ratings, |field, room| self.cost(&survey, field, room));
        let fitted = fit_allowance(budget, budget, |allowance| {
            let plan = planner.plan(allowance, self.optional);
            let mut writer = Writer::new(&survey, &plan, &read_only, self.whole_values);
            let json = writer.json(self.node);
            let cut = plan.cut.first().copied().or(writer.cut_array).map(|field| survey.path(field));
            let pruned = Pruned {
                json,
                has_values: plan.shown().next().is_some(),
                omitted: Omitted::new(&survey, &ratings, &plan),
                cut,
            };
            Fitted { text: compose(&pruned), pruned, complete: plan.complete }
        });
        (fitted.unwrap_or_else(|least| least), survey.saw_long_array)
    }

    /// Whether the schema calls each field, or one around it, read-only.
    fn read_only(self, survey: &Survey) -> Vec<bool> {
        let mut read_only = vec![false; survey.fields.len()];
        let paths: HashSet<_> = self.hints.read_only.iter().collect();
        for (id, field) in survey.fields.iter().enumerate().skip(1).filter(|_| !paths.is_empty()) {
            read_only[id] = read_only[field.parent] || paths.contains(&path::join(self.base, &survey.path(id)));
        }
        read_only
    }

    fn cost(self, survey: &Survey, field: FieldId, room: usize) -> Option<Cost> {
        let room = if self.whole_values { WHOLE } else { room };
        let (mut members, mut cut) = (String::new(), false);
        for leaf in &survey.fields[field].leaves {
            members.extend([&survey.fields[field].key, "\":"]);
            cut |= write_json(&mut members, leaf.node, room);
            members.push_str(",\"");
        }
        // Its share of the objects that must be opened around it.
        let nesting = survey.ancestors(field).count().min(2);
        (!(cut && self.whole_values)).then(|| Cost { tokens: count_tokens(&members) + nesting, cut })
    }
}

/// The view of the object `node`, which lies at `base` in the body.
pub(crate) fn view(frame: &Frame, node: Node, base: &str, fields_of: FieldsOf) -> Draft {
    let fitted = Pruning::new(node, fields_of, base, frame.hints()).fit(frame.budget, |pruned| {
        let advice = frame.read_more(pruned.example().map(|field| path::join(base, &field)));
        [frame.opening("", pruned.is_lossy(), &[&advice]), pruned.json.clone(), pruned.omitted.line(frame.budget)]
            .concat()
    });
    frame.clip(Draft { lossy: fitted.pruned.is_lossy(), text: fitted.text })
}

/// Values that were asked for: whole if they fit in `budget`, or else their most telling parts.
pub(crate) fn asked_values(node: Node, budget: usize) -> Pruned {
    if fits(node.raw(), budget) {
        return Pruned { json: node.raw().to_owned(), has_values: !node.is_empty(), ..Pruned::default() };
    }
    Pruning::new(node, FieldsOf::Asked, "", &Hints::default()).fit(budget, |pruned| pruned.json.clone()).pruned
}
