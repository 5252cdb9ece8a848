//! Writes the parts of a value that a plan shows, and marks each place that lost something.

use super::value::{write_json, write_lost_items};
use crate::json::{Joined, Node};
use crate::rank::plan::{Plan, WHOLE};
use crate::rank::survey::{Entries, FieldId, ROW, Survey, Treatment};

pub(super) struct Writer<'w> {
    survey: &'w Survey<'w>,
    plan: &'w Plan,
    /// Whether each field is one that no write can change, so that its loss needs no mark.
    read_only: &'w [bool],
    whole_values: bool,
    /// Whether each field, or any within it, is shown.
    shown: Vec<bool>,
    /// The first field with a value or an array that was shortened.
    pub cut: Option<FieldId>,
}

impl<'w> Writer<'w> {
    pub fn new(survey: &'w Survey<'w>, plan: &'w Plan, read_only: &'w [bool], whole_values: bool) -> Self {
        Self { survey, plan, read_only, whole_values, shown: plan.reached(survey), cut: None }
    }

    /// The JSON for `node`, which is what was surveyed.
    pub fn json(&mut self, node: Node) -> String {
        let mut json = String::new();
        self.write(&mut json, node, ROW, self.treatment(node, ROW, true));
        json
    }

    fn treatment(&self, node: Node, field: FieldId, is_entry: bool) -> Treatment {
        self.survey.scope.treatment(node, self.survey.fields[field].depth, is_entry)
    }

    fn write(&mut self, out: &mut String, node: Node, field: FieldId, treatment: Treatment) {
        match (treatment, self.plan.rooms[field]) {
            (Treatment::Members, _) => self.write_members(out, node, field),
            (Treatment::Items, _) => {
                let mut array = Joined::array(out);
                for item in node.items().take(self.survey.scope.items) {
                    self.write(array.item(), item, field, self.treatment(item, field, true));
                }
                if node.len() > self.survey.scope.items {
                    write_lost_items(array.item(), node.len() - self.survey.scope.items);
                    self.cut.get_or_insert(field);
                }
            }
            // An empty item keeps the place of the others.
            _ if node.is_empty() => _ = write_json(out, node, WHOLE),
            (Treatment::Leaf, Some(room)) => {
                let is_cut = write_json(out, node, if self.whole_values { WHOLE } else { room });
                self.cut = self.cut.or(is_cut.then_some(field));
            }
            _ => {}
        }
    }

    fn write_members(&mut self, out: &mut String, node: Node, field: FieldId) {
        let (mut object, mut entries) = (Joined::object(out), Entries::of(node, self.survey.scope));
        let (mut written, mut needs_mark) = (0, false);
        for (key, value) in node.members() {
            let Some(&child) = self.survey.fields[field].children.get(&*key) else {
                needs_mark |= !self.read_only[field];
                continue;
            };
            let treatment = self.treatment(value, child, entries.includes(&key, value));
            let is_shown = match treatment {
                Treatment::Excepted | Treatment::Empty => false,
                Treatment::Members | Treatment::Items => self.shown[child],
                Treatment::Leaf => self.plan.rooms[child].is_some() || (value.is_empty() && self.shown[child]),
            };
            if is_shown {
                self.write(object.member(&key), value, child, treatment);
                written += 1;
            } else {
                needs_mark |= !self.read_only[child];
            }
        }
        // Unmarked, an object that lost everything would pass for an empty one.
        if needs_mark || written == 0 {
            object.mark_lost(node.len() - written);
        }
    }
}
