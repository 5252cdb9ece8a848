//! Shows one object as JSON that keeps its shape but only its most telling values.

use std::collections::HashSet;

use super::frame::{Draft, Frame};
use super::omitted::Omitted;
use super::pruned::Writer;
use super::value::write_json;
use crate::goal::{Goal, Spending};
use crate::json::Node;
use crate::path;
use crate::rank::plan::{Cost, EXCERPT, Plan, Planner, WHOLE, fit_allowance};
use crate::rank::survey::{EmptyValues, Field, FieldId, Scope, Survey};
use crate::rank::worth::{FieldsOf, Rating, USUAL_ROWS, rate};
use crate::tokens::{count_tokens, fits};

/// How many items of each array are shown until all fields are.
const FIRST_ITEMS: usize = 5;

/// An object's last few members cost no more than marking and naming their loss.
const BYTES_OF_A_MARK: usize = 24;

/// Prose has fewer bytes to a token than this.
const MOST_BYTES_PER_TOKEN: usize = 5;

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
    pub goal: Goal<'a>,
    /// A part that the closing line does not name, because it is shown elsewhere.
    pub except: Option<Node<'a>>,
    /// Show each value whole or not at all.
    pub whole_values: bool,
    /// The most tokens for values that are not essential.
    pub optional: usize,
}

impl<'a> Pruning<'a> {
    pub fn new(node: Node<'a>, fields_of: FieldsOf, base: &'a str, goal: Goal<'a>) -> Self {
        Self { node, fields_of, base, goal, except: None, whole_values: false, optional: usize::MAX }
    }

    /// Prunes the value until the text that `compose` makes of it fits in `budget`. With [`Spending::Everything`] it
    /// may not fit.
    pub fn fit(self, budget: usize, compose: impl Fn(&Pruned) -> String) -> Fitted {
        if self.goal.spending == Spending::Everything {
            let pruned = self.without_boilerplate(budget);
            return Fitted { text: compose(&pruned), pruned, complete: true };
        }
        let mut items = if self.whole_values { 0 } else { FIRST_ITEMS };
        let (mut best, mut longest) = self.fit_with(items, budget, &compose);
        while best.complete && longest > items {
            items = match self.goal.spending {
                // A few more items of a long array tell nothing new, but all of them save a call.
                Spending::Sparing if longest > USUAL_ROWS => break,
                Spending::Sparing => longest,
                _ => items + items / 2,
            };
            let longer;
            (longer, longest) = self.fit_with(items, budget, &compose);
            if !longer.complete {
                break;
            }
            best = longer;
        }
        best
    }

    fn without_boilerplate(self, budget: usize) -> Pruned {
        let survey = self.survey(usize::MAX, EmptyValues::All);
        let ratings = rate(&survey, self.fields_of, self.base, self.goal);
        let is_cut = |field: FieldId| self.is_too_long(&survey, &ratings, field, budget);
        let mut plan = Plan::of_all(&ratings, |field| if is_cut(field) { EXCERPT } else { WHOLE });
        plan.cut = plan.shown().filter(|&(_, room)| room < WHOLE).map(|(field, _)| field).collect();
        self.write(&survey, &ratings, plan)
    }

    /// Looks at `items` of each array. Also gives the length of the longest.
    fn fit_with(self, items: usize, budget: usize, compose: &impl Fn(&Pruned) -> String) -> (Fitted, usize) {
        let empty_values = if self.fields_of == FieldsOf::Asked { EmptyValues::Own } else { EmptyValues::Meaningful };
        let survey = self.survey(items, empty_values);
        let ratings = rate(&survey, self.fields_of, self.base, self.goal);
        let mut planner = Planner::new(&ratings, |field, room| {
            let is_spared = self.goal.spending == Spending::Sparing && room > EXCERPT;
            (!is_spared || !self.is_too_long(&survey, &ratings, field, budget))
                .then(|| self.cost(&survey, field, room))?
        });
        let fitted = fit_allowance(budget, budget, |allowance| {
            let plan = planner.plan(allowance, self.optional);
            let complete = plan.complete;
            let pruned = self.write(&survey, &ratings, plan);
            Fitted { text: compose(&pruned), pruned, complete }
        });
        (fitted.unwrap_or_else(|least| least), survey.longest_array)
    }

    fn survey(self, items: usize, empty_values: EmptyValues) -> Survey<'a> {
        let scope = Scope { items, except: self.except, empty_values, source: self.goal.source, ..Scope::default() };
        Survey::of_record(self.node, scope)
    }

    /// Whether a field is text that is too long to be worth showing whole, or that a reader would have to ask for again
    /// anyway.
    fn is_too_long(self, survey: &Survey, ratings: &[Rating], field: FieldId, budget: usize) -> bool {
        let fitting = budget.saturating_mul(MOST_BYTES_PER_TOKEN).max(2 * EXCERPT);
        let most = if self.fields_of == FieldsOf::Asked { usize::MAX } else { fitting }.min(self.goal.longest_prose);
        let mut lengths = survey.fields[field].leaves.iter().map(|leaf| leaf.node.raw().len());
        ratings[field].is_prose
            && (self.fields_of == FieldsOf::Asked && self.goal.source.0.is_none() || !ratings[field].is_named)
            && lengths.any(|bytes| bytes > most)
    }

    fn write(self, survey: &Survey, ratings: &[Rating], mut plan: Plan) -> Pruned {
        keep_what_costs_less_than_a_mark(survey, &mut plan);
        let omitted = Omitted::new(survey, ratings, &plan);
        let read_only = if omitted.is_empty() { vec![false; ratings.len()] } else { self.read_only(survey) };
        let mut writer = Writer::new(survey, &plan, &read_only, self.whole_values);
        let json = writer.json(self.node);
        let cut = plan.cut.first().copied().or(writer.cut).map(|field| survey.path(field));
        Pruned { json, has_values: plan.shown().next().is_some(), omitted, cut }
    }

    /// Whether the schema calls each field, or one around it, read-only.
    fn read_only(self, survey: &Survey) -> Vec<bool> {
        let mut read_only = vec![false; survey.fields.len()];
        let paths: HashSet<_> = self.goal.hints.get().read_only.iter().collect();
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

fn keep_what_costs_less_than_a_mark(survey: &Survey, plan: &mut Plan) {
    let shown = plan.reached(survey);
    let bytes = |field: &Field| field.leaves.iter().map(|leaf| field.key.len() + leaf.node.raw().len()).sum::<usize>();
    for (_, object) in survey.fields.iter().enumerate().filter(|&(id, _)| shown[id]) {
        let lost = || object.children.values().copied().filter(|&member| !shown[member]);
        let is_plain = |member: FieldId| survey.fields[member].children.is_empty() && bytes(&survey.fields[member]) > 0;
        if lost().all(is_plain) && lost().map(|member| bytes(&survey.fields[member])).sum::<usize>() <= BYTES_OF_A_MARK
        {
            lost().for_each(|member| plan.rooms[member] = Some(WHOLE));
        }
    }
}

/// The view of the object `node`, which lies at `base` in the body.
pub(crate) fn view(frame: &Frame, node: Node, base: &str, fields_of: FieldsOf) -> Draft {
    let fitted = Pruning::new(node, fields_of, base, frame.goal).fit(frame.budget, |pruned| {
        let example = pruned.example().filter(|_| !base.is_empty()).map(|field| path::join(base, &field));
        let opening = frame.opening("", pruned.is_lossy(), None, example);
        [opening, pruned.json.clone(), pruned.omitted.line(frame.budget)].concat()
    });
    frame.clip(Draft { lossy: fitted.pruned.is_lossy(), text: fitted.text })
}

/// Values that were asked for: whole if they fit in `budget`, or else their most telling parts.
pub(crate) fn asked_values(node: Node, goal: Goal, budget: usize) -> Pruned {
    if fits(node.raw(), budget) {
        return Pruned { json: node.raw().to_owned(), has_values: !node.is_empty(), ..Pruned::default() };
    }
    Pruning::new(node, FieldsOf::Asked, "", goal).fit(budget, |pruned| pruned.json.clone()).pruned
}
