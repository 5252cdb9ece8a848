//! Rates each field by how likely a reader is to want it.
//!
//! A field's name and values suggest a role, and a strength in that role. Nesting weakens it. The strongest field of
//! each role is then raised and the others lowered in turn, because a reader wants a name, a state and a date before
//! a second of any.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::lexicon::*;
use super::survey::{FieldId, Leaf, ROW, Survey};
use super::values::{LONGEST_LINK, Look, is_link, is_machine_link};
use crate::path;
use crate::records::PAGING;
use crate::request::Hints;
use crate::selection::KEY_COLUMN;
use crate::words::Name;

/// How many of a field's values are looked at.
const SAMPLE: usize = 20;

/// The worth of what must be shown if it can be.
pub(crate) const VITAL: f32 = 100.0;

/// What the surveyed rows are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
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

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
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

impl Role {
    /// The worth of the role's best field, and the share of it that each further one keeps.
    fn weights(self) -> (f32, f32) {
        match self {
            Self::Id => (0.95, 0.6),
            Self::Title => (1.0, 0.7),
            Self::State => (0.85, 0.7),
            Self::Time => (0.8, 0.65),
            Self::LaterTime => (0.5, 0.7),
            Self::Text => (0.7, 0.4),
            Self::Party => (0.65, 0.6),
            Self::Amount => (0.7, 0.85),
            Self::Kind => (0.5, 0.85),
            Self::Place => (0.4, 0.8),
            Self::Link => (0.5, 0.4),
            Self::Other => (0.22, 0.99),
        }
    }
}

struct Candidate {
    field: FieldId,
    look: Look,
    role: Role,
    strength: f32,
}

/// A rating for each field of `survey`, whose rows lie at `base` in the body.
pub(crate) fn rate(survey: &Survey, subject: Subject, base: &str, hints: &Hints) -> Vec<Rating> {
    let judge = Judge {
        survey,
        names: survey.fields.iter().map(|field| Name::new(&field.key)).collect(),
        sizes: survey.roll_up(|field| usize::from(!survey.fields[field].leaves.is_empty()), |a, b| a + b),
        collection: Name::new(base.rsplit('.').next().unwrap_or_default()),
        base,
        hints,
    };
    let fields = (0..survey.fields.len()).filter(|&field| !survey.fields[field].leaves.is_empty());
    let mut candidates: Vec<_> = fields.map(|field| judge.candidate(field)).collect();
    candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let mut ratings = vec![Rating::default(); survey.fields.len()];
    let most_links = if subject == Subject::Rows { 1 } else { 3 };
    let mut seen = HashSet::new();
    let mut rivals = [0; Role::Other as usize + 1];
    for Candidate { field, look, role, strength } in candidates {
        let (best, decay) = role.weights();
        let repeats_another = fingerprint(&survey.fields[field].leaves, look).is_some_and(|print| !seen.insert(print));
        let rank = &mut rivals[role as usize];
        let worth = match role {
            Role::Link if repeats_another || strength < 0.25 || *rank >= most_links => 0.0,
            Role::Link if subject != Subject::Rows => 2.0 * best * strength.min(1.0) * decay.powi(*rank),
            Role::Link => best * strength,
            _ if repeats_another => 0.02 * best * strength,
            Role::Other => best * strength * decay.powi(*rank),
            _ if *rank == 0 => best * strength.sqrt(),
            // However many rivals it has, a field with a role is worth as much as one without.
            _ => strength * (best * decay.powi(*rank)).max(0.2),
        };
        *rank += i32::from(!repeats_another);
        let worth = worth * judge.presence(field).sqrt();
        ratings[field] = Rating {
            worth: judge.in_context(field, subject, worth),
            is_link: role == Role::Link,
            names_record: matches!(role, Role::Id | Role::Title) && worth > 0.45 && !judge.is_in_array(field),
        };
    }
    if ratings.iter().all(|rating| rating.worth == 0.0) && subject != Subject::Envelope {
        // Links are all that there is.
        ratings.iter_mut().filter(|rating| rating.is_link).for_each(|rating| rating.worth = 0.1);
    }
    ratings
}

/// Equal for fields that say the same in every row, unless that could well be chance.
fn fingerprint(leaves: &[Leaf], look: Look) -> Option<u64> {
    let values: Vec<_> = leaves.iter().take(SAMPLE).map(|leaf| (leaf.row, leaf.node.text_within(120))).collect();
    let distinctive = values.iter().any(|(_, text)| text.len() >= 12 || *text != values[0].1);
    (distinctive && look != Look::Flag).then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(values))
}

struct Judge<'s> {
    survey: &'s Survey<'s>,
    names: Vec<Name>,
    /// How many fields with values lie within each field.
    sizes: Vec<usize>,
    /// What the rows are called.
    collection: Name,
    base: &'s str,
    hints: &'s Hints,
}

impl Judge<'_> {
    fn candidate(&self, field: FieldId) -> Candidate {
        let leaves = &self.survey.fields[field].leaves;
        let look = common_look(leaves);
        let named = self.named_by(field, look);
        let (mut role, mut strength) = self.role(named, look, leaves);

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
                _ => (Role::Other, strength),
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
        // Designers tend to put what matters first.
        let place = field as f32 / self.survey.fields.len() as f32;
        Candidate { field, look, role, strength: strength * self.presence(field).sqrt() * (1.0 - 0.1 * place) }
    }

    /// The field whose name says what `field` holds: `title` for `title.rendered`.
    fn named_by(&self, field: FieldId, look: Look) -> FieldId {
        let parent = self.survey.fields[field].parent;
        let name = &self.names[field];
        let is_held_link =
            look == Look::Link && (name.all(HREF) || self.names[parent].ends_with(LINK) && !name.any(NOISE));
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
            Look::Compound => (Role::Other, 0.6),
            Look::Number => (Role::Other, 0.8),
            Look::Term | Look::Phrase => (Role::Other, 1.0),
        }
    }

    /// Tells a record's own identifier from a reference to something else.
    fn id_role(&self, field: FieldId, name: &Name, look: Look) -> (Role, f32) {
        let leaves = &self.survey.fields[field].leaves;
        let values: HashSet<_> = leaves.iter().take(SAMPLE).map(|leaf| leaf.node.raw()).collect();
        let is_unique = values.len() == leaves.len().min(SAMPLE);
        let siblings = &self.survey.fields[self.survey.fields[field].parent].children;
        let is_first = siblings.first().is_some_and(|(_, &first)| first == field);
        let strength = match look {
            _ if name.ends_with(ID) => 1.0,
            Look::Opaque => 0.5,
            _ => 0.7,
        };
        match name.0.len() {
            1 if is_unique || name.ends_with(ID) => (Role::Id, strength),
            _ if is_unique && is_first => (Role::Id, 0.9 * strength),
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
    fn is_wrapper(&self, field: FieldId) -> bool {
        let parent = self.survey.fields[field].parent;
        let beside = self.sizes[parent] - self.sizes[field];
        let name = &self.names[field];
        let is_most = beside <= 4 && self.sizes[field] > 2 * beside && !name.any(PARTY);
        is_most || (name.all(WRAPPER) && !self.survey.fields[field].repeats)
    }

    fn is_in_array(&self, field: FieldId) -> bool {
        self.survey.ancestors(field).any(|ancestor| self.survey.fields[ancestor].repeats)
    }

    fn is_noise(&self, field: FieldId) -> bool {
        let name = &self.names[field];
        let siblings = self.survey.fields[self.survey.fields[field].parent].children.values();
        // A height with no width beside it is not a picture's.
        let is_pixels = name.any(HEIGHT) && siblings.take(100).any(|&sibling| self.names[sibling].any(WIDTH));
        name.any(NOISE) || is_pixels || name.is_data()
    }

    /// The share of their strength that fields keep inside this one.
    fn transparency(&self, field: FieldId) -> f32 {
        match &self.names[field] {
            name if name.any(BACKSTAGE) || name.any(NOISE) || name.is_data() => 0.15,
            name if name.ends_with(STATE) || name.ends_with(WRAPPER) => 0.8,
            name if name.ends_with(PARTY) => 0.3,
            _ => 0.5,
        }
    }

    /// Lowers a field that few rows have, or whose every value is nought.
    fn presence(&self, field: FieldId) -> f32 {
        let leaves = &self.survey.fields[field].leaves;
        let rows = leaves.chunk_by(|a, b| a.row == b.row).count();
        let is_nought = leaves.iter().take(SAMPLE).all(|leaf| matches!(leaf.node.raw(), "0" | "false"));
        rows as f32 / self.survey.rows as f32 * if is_nought { 0.7 } else { 1.0 }
    }

    /// Puts first what was asked for, and what tells how a list goes on.
    fn in_context(&self, field: FieldId, subject: Subject, worth: f32) -> f32 {
        let says = |vocabulary| {
            [field].into_iter().chain(self.survey.ancestors(field)).any(|id| self.names[id].any(vocabulary))
        };

        match subject {
            Subject::Asked if self.survey.fields[field].depth <= 1 => VITAL,
            Subject::Asked => worth.max(0.01),
            Subject::Envelope if says(BACKWARD) => 0.1 * worth,
            Subject::Envelope if says(PAGING) => VITAL,
            Subject::Envelope if self.names[field].any(EXTENT) && !self.is_in_array(field) => worth.max(1.0),
            Subject::Envelope if says(FAULT) => worth.max(0.5),
            Subject::Record if self.names[field].any(ONWARD) => worth.max(0.5),
            // A record has room for its own fields before those of its parts.
            Subject::Record if self.survey.ancestors(field).all(|id| self.is_wrapper(id)) => 1.5 * worth,
            _ => worth,
        }
    }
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
    let link = leaves[0].node.text_within(LONGEST_LINK);
    // Among rows, such a link mostly repeats the identifier.
    let ends_in_number = leaves.len() > 1 && link.rsplit('/').next().is_some_and(|last| last.parse::<u64>().is_ok());
    by_name
        * if is_machine_link(&link) {
            0.1
        } else if ends_in_number {
            0.5
        } else {
            1.0
        }
}
