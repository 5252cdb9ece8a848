//! Reads a field's name and values for the role that it plays, and its strength in that role. Nesting weakens it.

use super::lexicon::*;
use super::sample::{SAMPLE, Sample};
use super::survey::{FieldId, Leaf, ROW, Survey};
use super::values::{LONGEST_LINK, Look, is_link, is_machine_link, is_serial};
use crate::path;
use crate::request::Hints;
use crate::selection::KEY_COLUMN;
use crate::words::Name;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Id,
    Title,
    State,
    Time,
    /// When it changed or ended.
    LaterTime,
    Text,
    Party,
    Amount,
    Kind,
    Place,
    Link,
    Other,
}

pub(super) struct Candidate {
    pub field: FieldId,
    pub look: Look,
    pub role: Role,
    /// About 1 for a field of the record itself whose name is plain.
    pub strength: f32,
    /// The part of that strength which comes from where it stands and how briefly it is named.
    pub prominence: f32,
}

pub(super) struct Judge<'s> {
    pub survey: &'s Survey<'s>,
    pub names: Vec<Name>,
    pub samples: Vec<Sample<'s>>,
    /// Each field's place among its siblings, unless they are in alphabetical order, which says nothing.
    places: Vec<Option<usize>>,
    /// How many fields with values lie within each field.
    sizes: Vec<usize>,
    /// What the rows are called.
    collection: Name,
    base: &'s str,
    hints: &'s Hints,
}

impl<'s> Judge<'s> {
    /// A judge of the fields of `survey`, whose rows lie at `base` in the body.
    pub fn new(survey: &'s Survey<'s>, base: &'s str, hints: &'s Hints) -> Self {
        Self {
            survey,
            names: survey.fields.iter().map(|field| Name::new(&field.key)).collect(),
            samples: survey.fields.iter().map(|field| Sample::new(&field.leaves)).collect(),
            places: places(survey),
            sizes: survey.roll_up(|field| usize::from(!survey.fields[field].leaves.is_empty()), |a, b| a + b),
            collection: Name::of_last_step(base),
            base,
            hints,
        }
    }

    pub fn candidate(&self, field: FieldId) -> Candidate {
        let leaves = &self.survey.fields[field].leaves;
        let look = common_look(leaves);
        let named = self.named_by(field, look);
        let (mut role, mut strength) = self.role(named, look, leaves);
        if matches!(role, Role::State | Role::Kind) && look != Look::Compound && !self.samples[field].is_terse() {
            strength *= 0.5;
        }

        let mut ancestors = self.survey.ancestors(named).filter(|&ancestor| !self.is_wrapper(ancestor)).peekable();
        if let Some(&parent) = ancestors.peek() {
            let inherited = self.inherited_role(parent, named, role, look);
            if inherited.is_some() {
                ancestors.next();
            }
            (role, strength) = match (inherited, role) {
                (Some((role, share)), _) => (role, share * strength.max(0.6)),
                (None, Role::Id) => (Role::Other, strength),
                (None, _) => (role, strength),
            };
        }
        strength *= ancestors.map(|ancestor| self.transparency(ancestor)).product::<f32>();
        if self.is_in_array(field) {
            // A row's labels or authors are worth naming, but their states and dates are not the row's.
            (role, strength) = match role {
                Role::Title | Role::Party | Role::Kind | Role::Amount | Role::Link => (role, 0.7 * strength),
                _ => (Role::Other, 0.6 * strength),
            };
        }
        if role != Role::Link && self.is_noise(named) {
            strength *= 0.2;
        }
        if !(self.hints.required.is_empty() && self.hints.categories.is_empty()) {
            let path = path::join(self.base, &self.survey.path(field));
            if role == Role::Other && self.hints.categories.contains(&path) {
                (role, strength) = (Role::Kind, strength);
            }
            if self.hints.required.contains(&path) {
                strength *= 1.1;
            }
        }
        let prominence = self.prominence(named);
        Candidate { field, look, role, strength: strength * self.presence(field).sqrt() * prominence, prominence }
    }

    /// Designers tend to put what matters first, and to give it a short name.
    fn prominence(&self, field: FieldId) -> f32 {
        let by_place = |field: FieldId| self.places[field].map_or(0.9, |place| (1.0 - 0.015 * place as f32).max(0.7));
        let outermost = self.survey.ancestors(field).filter(|&ancestor| !self.is_wrapper(ancestor)).last();
        let words = self.names[field].0.iter().filter(|word| !TIME.has(word)).count();
        by_place(outermost.unwrap_or(field)) * if words > 2 { 0.85 } else { 1.0 }
    }

    /// The field whose name says what `field` holds: `title` for `title.rendered`.
    fn named_by(&self, field: FieldId, look: Look) -> FieldId {
        let parent = self.survey.fields[field].parent;
        let name = &self.names[field];
        // Among `links`, a member is named for the site or the relation; only the record's own page passes upward.
        let is_own_page = !name.any(NOISE) && (name.all(OWN_PAGE) || self.survey.fields[field].children.is_empty());
        let is_held_link = look == Look::Link && (name.all(HREF) || self.names[parent].ends_with(LINK) && is_own_page);
        let is_held = name.all(HOLDER) || name.0.is_empty() || is_held_link;
        if parent != ROW && is_held && self.sizes[parent] <= 3 && !self.names[parent].all(WRAPPER) {
            self.named_by(parent, look)
        } else {
            field
        }
    }

    fn role(&self, field: FieldId, look: Look, leaves: &[Leaf]) -> (Role, f32) {
        if field == ROW || self.survey.fields[field].key == KEY_COLUMN {
            return (Role::Id, 4.0);
        }
        let mut name = self.names[field].clone();
        while name.0.len() > 1 && (name.ends_with(QUALIFIER) || name.0.last().is_some_and(|word| word.is_number())) {
            name.0.pop();
        }
        // In `order_id` among orders, the first word adds nothing.
        while name.0.len() > 1 && self.collection.0.iter().any(|word| word.resembles(&name.0[0])) {
            name.0.remove(0);
        }
        let plain = if name.0.len() == 1 { 1.0 } else { 0.7 };
        let is_text = matches!(look, Look::Term | Look::Phrase | Look::Prose);
        let head = |vocabulary| name.ends_with(vocabulary);
        match look {
            Look::Link if head(ID) && name.0.len() == 1 => (Role::Id, 0.6),
            Look::Link => (Role::Link, link_strength(&name, leaves)),
            Look::Term if head(LINK) && leaves.iter().all(|leaf| leaf.node.raw().starts_with("\"/")) => {
                (Role::Link, 0.6 * link_strength(&name, leaves))
            }
            Look::Blob => (Role::Other, 0.02),
            Look::Flag if head(CONDITION) => (Role::State, 0.35 * plain),
            Look::Flag => (Role::Other, 0.3),
            _ if name.0.len() > 1 && name.starts_with(ASKS) => (Role::Other, 0.3),
            Look::Time => time_role(&name),
            Look::Number if (head(TIME) || name.starts_with(DATE)) && leaves[0].node.raw().len() >= 4 => {
                time_role(&name)
            }
            Look::Compound if head(ID) || head(CODE) => (Role::Other, 0.3),
            _ if head(STATE) || (head(CODE) && name.any(STATE)) => (Role::State, plain),
            _ if head(ID) || head(CODE) || name.starts_with(BARE_ID) => self.id_role(field, &name, look),
            _ if look == Look::Number && (head(AMOUNT) || name.all(AMOUNT)) => (Role::Amount, plain),
            Look::Number if name.any(AMOUNT) || name.any(COUNT) => (Role::Amount, 0.6),
            Look::Opaque if head(TITLE) => (Role::Id, 0.7 * plain),
            _ if head(TITLE) && name.any(PARTY) => (Role::Party, 0.9),
            _ if head(TITLE) && name.0.iter().rev().skip(1).all(|word| OWN.has(word)) => (Role::Title, 1.0),
            _ if head(TITLE) => (Role::Title, 0.6),
            _ if head(TEXT) && is_text => (Role::Text, plain),
            _ if head(PARTY) => (Role::Party, if look == Look::Opaque { 0.7 } else { 0.9 } * plain),
            _ if head(KIND) => (Role::Kind, plain),
            _ if head(PLACE) => (Role::Place, plain),
            _ if head(AMOUNT) => (Role::Amount, 0.8 * plain),
            Look::Prose => (Role::Text, 0.5),
            Look::Opaque => (Role::Other, 0.3),
            Look::Compound => (Role::Other, 0.3),
            Look::Number if is_serial(leaves[0].node) => (Role::Other, 0.5),
            Look::Number => (Role::Other, 0.8),
            Look::Term | Look::Phrase => (Role::Other, 1.0),
        }
    }

    /// Tells a record's own identifier from a reference to something else.
    fn id_role(&self, field: FieldId, name: &Name, look: Look) -> (Role, f32) {
        let is_unique = self.samples[field].is_unique();
        let strength = match look {
            _ if name.ends_with(ID) => 1.0,
            Look::Opaque => 0.5,
            _ => 0.7,
        };
        match name.0.len() {
            1 if is_unique || name.ends_with(ID) => (Role::Id, strength),
            _ if is_unique && self.survey.is_first(field) => (Role::Id, 0.9 * strength),
            _ if is_unique && self.survey.rows > 1 => (Role::Id, 0.5 * strength),
            _ if name.any(PARTY) => (Role::Party, 0.4),
            _ if name.any(KIND) || name.any(PLACE) => (Role::Kind, 0.7),
            _ if look == Look::Opaque => (Role::Other, 0.6),
            _ if look == Look::Term && name.ends_with(CODE) => (Role::Kind, 0.9),
            _ => (Role::Other, 1.0),
        }
    }

    /// The role that a field takes from its parent, as `status.name` and `author.login` do, and how fully.
    fn inherited_role(&self, parent: FieldId, field: FieldId, role: Role, look: Look) -> Option<(Role, f32)> {
        let name = &self.names[parent];
        let names_parent = matches!(role, Role::Title | Role::Party) && !self.names[field].any(NOISE);
        let plain = if name.0.len() == 1 { 0.95 } else { 0.7 };
        let inherited = match role {
            _ if names_parent && name.ends_with(PARTY) => Role::Party,
            Role::Title | Role::State if name.ends_with(STATE) => Role::State,
            Role::Title if name.ends_with(KIND) => Role::Kind,
            Role::Title if name.ends_with(TITLE) => Role::Title,
            Role::Title | Role::Place if name.ends_with(PLACE) => Role::Place,
            Role::Amount if name.ends_with(AMOUNT) || name.ends_with(COUNT) => Role::Amount,
            Role::Time if name.ends_with(TIME) || name.ends_with(FIRST_TIME) => Role::Time,
            Role::Id if name.all(ID) => Role::Id,
            Role::Text | Role::Other if name.ends_with(TEXT) && matches!(look, Look::Phrase | Look::Prose) => {
                Role::Text
            }
            _ => return None,
        };
        (!name.any(BACKSTAGE)).then_some((inherited, plain))
    }

    /// Whether the field's members are in effect the record's: by its name, or because it is most of the record.
    pub fn is_wrapper(&self, field: FieldId) -> bool {
        let parent = self.survey.fields[field].parent;
        let beside = self.sizes[parent] - self.sizes[field];
        let name = &self.names[field];
        let is_most = beside <= 4 && self.sizes[field] > 2 * beside && !name.any(PARTY);
        is_most || (name.all(WRAPPER) && !self.survey.fields[field].repeats)
    }

    pub fn is_in_array(&self, field: FieldId) -> bool {
        self.survey.ancestors(field).any(|ancestor| self.survey.fields[ancestor].repeats)
    }

    fn is_noise(&self, field: FieldId) -> bool {
        let name = &self.names[field];
        let siblings = self.survey.fields[self.survey.fields[field].parent].children.values();
        // A height with no width beside it is not a picture's.
        let is_pixels = name.any(HEIGHT) && siblings.take(100).any(|&sibling| self.names[sibling].any(WIDTH));
        name.any(NOISE) || is_pixels || (name.is_data() && self.survey.fields[field].depth > 1)
    }

    /// The share of their strength that fields keep inside this one.
    fn transparency(&self, field: FieldId) -> f32 {
        let members = self.survey.fields[field].children.values();
        // With an identifier and so much else, it is a thing in its own right, whatever it is called.
        let is_entity = || self.sizes[field] > 15 && members.take(100).any(|&member| self.names[member].all(BARE_ID));
        match &self.names[field] {
            name if name.any(BACKSTAGE) || name.any(NOISE) || name.is_data() => 0.15,
            name if (name.ends_with(STATE) || name.ends_with(WRAPPER)) && !is_entity() => 0.8,
            name if name.ends_with(PARTY) => 0.3,
            _ => 0.5,
        }
    }

    /// Lowers a field that few rows have, or whose every value is nought.
    pub fn presence(&self, field: FieldId) -> f32 {
        let leaves = &self.survey.fields[field].leaves;
        let is_nought = leaves.iter().take(SAMPLE).all(|leaf| matches!(leaf.node.raw(), "0" | "false"));
        self.survey.fields[field].rows() as f32 / self.survey.rows as f32 * if is_nought { 0.7 } else { 1.0 }
    }
}

fn places(survey: &Survey) -> Vec<Option<usize>> {
    let mut places = vec![None; survey.fields.len()];
    for members in survey.fields.iter().map(|field| &field.children) {
        // Members that only later rows have come last, so the first few are all that show the order.
        let is_alphabetical = members.len() > 5 && members.keys().take(8).is_sorted_by_key(|key| key.to_lowercase());
        for (place, &member) in members.values().enumerate().filter(|_| !is_alphabetical) {
            places[member] = Some(place);
        }
    }
    places
}

/// The look that most of the first values have. Prose wins if a fair share is.
fn common_look(leaves: &[Leaf]) -> Look {
    let mut looks: Vec<_> = leaves.iter().take(SAMPLE).map(|leaf| Look::of(leaf.node)).collect();
    looks.sort_unstable();
    let runs = looks.chunk_by(|a, b| a == b);
    match runs.max_by_key(|run| run.len() * if run[0] == Look::Prose { 3 } else { 1 }).map(|run| run[0]) {
        // Links are left out without being named, so nothing else may hide among them.
        Some(Look::Link) if leaves.iter().any(|leaf| !is_link(&leaf.node.text_within(LONGEST_LINK))) => Look::Term,
        look => look.unwrap_or(Look::Flag),
    }
}

fn time_role(name: &Name) -> (Role, f32) {
    let plain =
        if name.0.iter().all(|word| [TIME, FIRST_TIME, LAST_TIME].iter().any(|set| set.has(word))) { 1.0 } else { 0.8 };
    match name {
        _ if name.any(FIRST_TIME) => (Role::Time, plain),
        _ if name.any(LAST_TIME) => (Role::LaterTime, plain),
        _ if name.all(TIME) => (Role::Time, 1.1),
        _ => (Role::Time, 0.7),
    }
}

/// High for the record's own page on the web.
fn link_strength(name: &Name, leaves: &[Leaf]) -> f32 {
    let by_name = match name {
        _ if name.all(LINK) => 1.6,
        _ if name.all(OWN_PAGE) => 1.0,
        _ if name.any(NOISE) => 0.1,
        _ if name.starts_with(LINK) || name.starts_with(OWN_PAGE) => 0.8,
        _ => 0.3,
    };
    by_name * if is_machine_link(&leaves[0].node.text_within(LONGEST_LINK)) { 0.1 } else { 1.0 }
}
