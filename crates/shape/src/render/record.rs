//! Shows one object as JSON that keeps its shape but only its most telling values.

use super::frame::{Draft, Frame};
use super::omitted::Omitted;
use super::value::{write_json, write_quoted};
use crate::json::{Joined, Node};
use crate::path;
use crate::rank::plan::{Plan, Planner, Price, WHOLE, settle};
use crate::rank::survey::{FieldId, ROW, Scope, Survey, Treatment};
use crate::rank::worth::{Subject, rate};
use crate::request::Hints;
use crate::tokens::{count_tokens, fits};

/// How many items of each array are shown until all fields are.
const FIRST_ITEMS: usize = 5;

/// A value with parts left out.
#[derive(Default)]
pub(crate) struct Pruned {
    pub json: String,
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
    pub subject: Subject,
    /// Where the value lies in the body, for looking up hints.
    pub base: &'a str,
    pub hints: &'a Hints,
    /// A part to pass over in silence, because it is shown elsewhere.
    pub except: Option<Node<'a>>,
    /// Show each value whole or not at all.
    pub whole_values: bool,
    /// The most tokens for values that are not vital.
    pub optional: usize,
}

impl<'a> Pruning<'a> {
    pub fn new(node: Node<'a>, subject: Subject, base: &'a str, hints: &'a Hints) -> Self {
        Self { node, subject, base, hints, except: None, whole_values: false, optional: usize::MAX }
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
        let scope = Scope { items, except: self.except, keep_empty: self.subject == Subject::Asked };
        let survey = Survey::of_record(self.node, scope);
        let ratings = rate(&survey, self.subject, self.base, self.hints);
        let mut planner = Planner::new(&ratings, |field, room| self.price(&survey, field, room));
        let fitted = settle(budget, budget, |allowance| {
            let plan = planner.plan(allowance, self.optional);
            let mut writer = Writer::new(&survey, &plan, self.whole_values);
            let mut json = String::new();
            writer.write(&mut json, self.node, ROW);
            let cut = plan.cut.first().copied().or(writer.cut_array).map(|field| survey.path(field));
            let pruned = Pruned { json, omitted: Omitted::new(&survey, &ratings, &plan), cut };
            Fitted { text: compose(&pruned), pruned, complete: plan.complete }
        });
        (fitted.unwrap_or_else(|least| least), survey.saw_long_array)
    }

    fn price(self, survey: &Survey, field: FieldId, room: usize) -> Option<Price> {
        let room = if self.whole_values { WHOLE } else { room };
        let (mut members, mut cut) = (String::new(), false);
        for leaf in &survey.fields[field].leaves {
            members.extend([&survey.fields[field].key, "\":"]);
            cut |= write_json(&mut members, leaf.node, room);
            members.push_str(",\"");
        }
        // Its share of the objects that must be opened around it.
        let nesting = survey.ancestors(field).count().min(2);
        (!(cut && self.whole_values)).then(|| Price { tokens: count_tokens(&members) + nesting, cut })
    }
}

/// Writes the parts of a surveyed value that a plan shows.
struct Writer<'w> {
    survey: &'w Survey<'w>,
    plan: &'w Plan,
    whole_values: bool,
    /// Whether each field, or any within it, is shown.
    shown: Vec<bool>,
    /// The first array whose later items were left out.
    cut_array: Option<FieldId>,
}

impl<'w> Writer<'w> {
    fn new(survey: &'w Survey<'w>, plan: &'w Plan, whole_values: bool) -> Self {
        Self { survey, plan, whole_values, shown: plan.reached(survey), cut_array: None }
    }

    fn treatment(&self, node: Node, field: FieldId) -> Treatment {
        self.survey.scope.treatment(node, self.survey.fields[field].depth)
    }

    fn shows(&self, node: Node, field: FieldId) -> bool {
        match self.treatment(node, field) {
            Treatment::Excepted | Treatment::Empty => false,
            Treatment::Members | Treatment::Items => self.shown[field],
            Treatment::Leaf => self.plan.rooms[field].is_some(),
        }
    }

    fn write(&mut self, out: &mut String, node: Node, field: FieldId) {
        match (self.treatment(node, field), self.plan.rooms[field]) {
            (Treatment::Members, _) => {
                let mut object = Joined::object(out);
                for (key, value) in node.members() {
                    let child = self.survey.fields[field].children.get(&*key);
                    if let Some(&child) = child.filter(|&&child| self.shows(value, child)) {
                        self.write(object.member(&key), value, child);
                    }
                }
            }
            (Treatment::Items, _) => {
                let mut array = Joined::array(out);
                node.items().take(self.survey.scope.items).for_each(|item| self.write(array.item(), item, field));
                if node.len() > self.survey.scope.items {
                    write_quoted(array.item(), "", node.len() - self.survey.scope.items);
                    self.cut_array.get_or_insert(field);
                }
            }
            (Treatment::Leaf, Some(room)) => _ = write_json(out, node, if self.whole_values { WHOLE } else { room }),
            // An empty item keeps the place of the others.
            (Treatment::Empty, _) => out.push_str("{}"),
            (Treatment::Leaf | Treatment::Excepted, _) => {}
        }
    }
}

/// The view of the object `node`, which lies at `base` in the body.
pub(crate) fn view(frame: &Frame, node: Node, base: &str, subject: Subject) -> Draft {
    let fitted = Pruning::new(node, subject, base, frame.hints()).fit(frame.budget, |pruned| {
        let advice = frame.read_more(pruned.example().map(|field| path::join(base, &field)));
        [frame.opening("", pruned.is_lossy(), &[&advice]), pruned.json.clone(), pruned.omitted.line(frame.budget)]
            .concat()
    });
    frame.clip(Draft { lossy: fitted.pruned.is_lossy(), text: fitted.text })
}

/// Values that were asked for: whole if they fit in `budget`, or else their most telling parts.
pub(crate) fn asked_values(node: Node, budget: usize) -> Pruned {
    if fits(node.raw(), budget) {
        return Pruned { json: node.raw().to_owned(), ..Pruned::default() };
    }
    Pruning::new(node, Subject::Asked, "", &Hints::default()).fit(budget, |pruned| pruned.json.clone()).pruned
}
