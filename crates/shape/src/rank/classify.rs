//! Reads a field's name and values for the role that it plays, and its strength in that role. Nesting weakens it.

use apilens_words::Name;

use super::lexicon::*;
use super::links;
use super::sample::{SAMPLE, Sample};
use super::survey::{Field, FieldId, Leaf, ROW, Survey};
use super::values::{Form, LONGEST_LINK, is_link, is_serial};
use super::weights::factor;
use super::weights::strength::*;
use crate::path;
use crate::request::Hints;
use crate::selection::KEY_COLUMN;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Id,
    Title,
    State,
    Time,
    /// When it changed or ended.
    LaterTime,
    Text,
    Person,
    Amount,
    Kind,
    Place,
    Link,
    Other,
}

pub(super) struct Candidate {
    pub field: FieldId,
    pub form: Form,
    pub role: Role,
    /// About 1 for a field of the record itself whose name is plain.
    pub strength: f32,
    /// The part of that strength which comes from where it stands and how briefly it is named.
    pub prominence: f32,
}

pub(super) struct Classifier<'s> {
    pub survey: &'s Survey<'s>,
    pub names: Vec<Name>,
    pub samples: Vec<Sample<'s>>,
    /// Each field's place among its siblings, unless they are in alphabetical order, which says nothing.
    places: Vec<Option<usize>>,
    /// How many fields with values lie within each field.
    pub sizes: Vec<usize>,
    /// The answers of [`Self::has_id`] and [`Self::is_wrapper`], which are asked many times.
    identified: Vec<bool>,
    wrappers: Vec<bool>,
    /// What the rows are called.
    collection: Name,
    base: &'s str,
    hints: &'s Hints,
}

impl<'s> Classifier<'s> {
    /// A reading of the fields of `survey`, whose rows lie at `base` in the body.
    pub fn new(survey: &'s Survey<'s>, base: &'s str, hints: &'s Hints) -> Self {
        let names: Vec<_> = survey.fields.iter().map(|field| Name::new(&field.key)).collect();
        let has_id = |field: &Field| field.children.values().take(100).any(|&member| names[member].all(BARE_ID));
        let mut classifier = Self {
            survey,
            identified: survey.fields.iter().map(has_id).collect(),
            wrappers: Vec::new(),
            names,
            samples: survey.fields.iter().map(|field| Sample::new(&field.leaves)).collect(),
            places: places(survey),
            sizes: survey.roll_up(|field| usize::from(!survey.fields[field].leaves.is_empty()), |a, b| a + b),
            collection: Name::of_last_step(base),
            base,
            hints,
        };
        classifier.wrappers = (0..survey.fields.len()).map(|field| classifier.wraps(field)).collect();
        classifier
    }

    pub fn candidate(&self, field: FieldId) -> Candidate {
        let leaves = &self.survey.fields[field].leaves;
        let form = common_form(leaves);
        let named = self.named_by(field, form);
        let (mut role, mut strength) = self.role(named, form, leaves);
        if matches!(role, Role::State | Role::Kind) && form != Form::Compound && !self.samples[field].is_terse() {
            strength *= factor::WORDY_CATEGORY;
        }

        let mut ancestors = self.survey.ancestors(named).filter(|&ancestor| !self.is_wrapper(ancestor)).peekable();
        if let Some(&parent) = ancestors.peek() {
            let inherited = self.inherited_role(parent, named, role, form);
            if inherited.is_some() {
                ancestors.next();
            }
            (role, strength) = match (inherited, role) {
                (Some((role, share)), _) => (role, share * strength.max(INDIRECT)),
                (None, Role::Id) => (Role::Other, strength),
                (None, _) => (role, strength),
            };
        }
        strength *= ancestors.map(|ancestor| self.share_inside(ancestor)).product::<f32>();
        if self.is_in_array(field) {
            (role, strength) = match role {
                Role::Title | Role::Person | Role::Kind | Role::Amount | Role::Link => {
                    (role, factor::NAME_IN_ARRAY * strength)
                }
                _ => (Role::Other, factor::DETAIL_IN_ARRAY * strength),
            };
        }
        if role != Role::Link && self.is_noise(named) {
            strength *= factor::NOISE;
        }
        if !(self.hints.required.is_empty() && self.hints.categories.is_empty()) {
            let path = path::join(self.base, &self.survey.path(field));
            if role == Role::Other && self.hints.categories.contains(&path) {
                (role, strength) = (Role::Kind, strength);
            }
            if self.hints.required.contains(&path) {
                strength *= factor::REQUIRED;
            }
        }
        let prominence = self.prominence(named);
        Candidate { field, form, role, strength: strength * self.presence(field).sqrt() * prominence, prominence }
    }

    /// Designers tend to put what matters first, and to give it a short name.
    fn prominence(&self, field: FieldId) -> f32 {
        let by_place = |field: FieldId| {
            self.places[field].map_or(factor::UNKNOWN_PLACE, |place| {
                (1.0 - factor::LOST_PER_PLACE * place as f32).max(factor::LAST_PLACE)
            })
        };
        let words = self.names[field].words().iter().filter(|word| !TIME.has_any_form(word)).count();
        by_place(self.part_around(field).unwrap_or(field)) * if words > 2 { factor::LONG_NAME } else { 1.0 }
    }

    /// The field whose name says what `field` holds: `title` for `title.rendered`.
    fn named_by(&self, field: FieldId, form: Form) -> FieldId {
        let parent = self.survey.fields[field].parent;
        let name = &self.names[field];
        // Among `links`, a member is named for the site or the relation; only the record's own page passes upward.
        let is_own_page = !name.any(NOISE) && (name.all(OWN_PAGE) || self.survey.fields[field].children.is_empty());
        let is_held_link = form == Form::Link && (name.all(HREF) || self.names[parent].ends_with(LINK) && is_own_page);
        let is_held = name.all(HOLDER) || name.words().is_empty() || is_held_link;
        if parent != ROW && is_held && self.sizes[parent] <= 3 && !self.names[parent].all(WRAPPER) {
            self.named_by(parent, form)
        } else {
            field
        }
    }

    fn role(&self, field: FieldId, form: Form, leaves: &[Leaf]) -> (Role, f32) {
        if field == ROW || self.survey.fields[field].key == KEY_COLUMN {
            return (Role::Id, ROW_KEY);
        }
        let is_qualifier = |word: &str| QUALIFIER.has_any_form(word) || word.bytes().all(|byte| byte.is_ascii_digit());
        // In `order_id` among orders, the first word adds nothing.
        let name = self.names[field].trimmed(|word| self.collection.mentions(word), is_qualifier);
        let plain = if name.words().len() == 1 { PLAIN } else { QUALIFIED };
        let is_text = matches!(form, Form::Term | Form::Phrase | Form::Prose);
        let head = |vocabulary| name.ends_with(vocabulary);
        match form {
            Form::Link if head(ID) && name.words().len() == 1 => (Role::Id, INDIRECT),
            Form::Link => (Role::Link, links::strength(&name, leaves)),
            Form::Term if head(LINK) && leaves.iter().all(|leaf| leaf.node.raw().starts_with("\"/")) => {
                (Role::Link, INDIRECT * links::strength(&name, leaves))
            }
            // Such as the picture that is a profile's `header`, which is a mere path where none was set.
            Form::Term if head(TITLE) && are_often_links(leaves) => (Role::Other, SLIGHT),
            Form::Blob => (Role::Other, UNREADABLE),
            Form::Flag if head(CONDITION) => (Role::State, STATE_FLAG * plain),
            Form::Flag => (Role::Other, SLIGHT),
            _ if name.words().len() > 1 && name.starts_with(FLAG_PREFIX) => (Role::Other, SLIGHT),
            Form::Time => time_role(&name),
            Form::Number if (head(TIME) || name.starts_with(DATE)) && leaves[0].node.raw().len() >= 4 => {
                time_role(&name)
            }
            Form::Compound if head(ID) || head(CODE) => (Role::Other, SLIGHT),
            // Within an address, a state is a place.
            _ if head(STATE) && self.names[self.survey.fields[field].parent].ends_with(ADDRESS) => {
                (Role::Place, FAIR * plain)
            }
            _ if head(STATE) || (head(CODE) && name.any(STATE)) => (Role::State, plain),
            _ if head(ID) || head(CODE) || name.starts_with(BARE_ID) => self.id_role(field, &name, form),
            _ if form == Form::Number && (head(AMOUNT) || name.all(AMOUNT)) => (Role::Amount, plain),
            Form::Number if name.any(AMOUNT) || name.any(COUNT) => (Role::Amount, INDIRECT),
            Form::Opaque if head(TITLE) => (Role::Id, QUALIFIED * plain),
            _ if head(TITLE) && name.any(PERSON) => (Role::Person, LIKELY),
            _ if head(TITLE) && name.any(PLACE) => (Role::Place, LIKELY),
            _ if head(TITLE) && name.words().iter().rev().skip(1).all(|word| OWN.has_any_form(word)) => {
                (Role::Title, PLAIN)
            }
            _ if head(TITLE) => (Role::Title, INDIRECT),
            _ if head(TEXT) && is_text => (Role::Text, plain),
            _ if head(PERSON) => (Role::Person, if form == Form::Opaque { QUALIFIED } else { LIKELY } * plain),
            _ if head(KIND) => (Role::Kind, plain),
            _ if head(TOWN) => (Role::Place, BEST_PLACE * plain),
            _ if head(PLACE) => (Role::Place, plain),
            _ if head(AMOUNT) => (Role::Amount, FAIR * plain),
            Form::Prose => (Role::Text, BY_VALUE),
            Form::Opaque => (Role::Other, SLIGHT),
            Form::Compound => (Role::Other, SLIGHT),
            Form::Number if is_serial(leaves[0].node) => (Role::Other, BY_VALUE),
            Form::Number => (Role::Other, FAIR),
            Form::Term | Form::Phrase => (Role::Other, PLAIN),
        }
    }

    /// Tells a record's own identifier from a reference to something else.
    fn id_role(&self, field: FieldId, name: &Name, form: Form) -> (Role, f32) {
        let is_unique = self.samples[field].is_unique();
        let strength = match form {
            _ if name.ends_with(ID) => PLAIN,
            Form::Opaque => BY_VALUE,
            _ => QUALIFIED,
        };
        match name.words().len() {
            1 if is_unique || name.ends_with(ID) => (Role::Id, strength),
            _ if is_unique && self.survey.is_first(field) => (Role::Id, LIKELY * strength),
            _ if is_unique && self.survey.rows > 1 => (Role::Id, BY_VALUE * strength),
            _ if name.any(PERSON) => (Role::Person, PERSON_ID),
            _ if name.any(KIND) || name.any(PLACE) => (Role::Kind, QUALIFIED),
            _ if form == Form::Opaque => (Role::Other, INDIRECT),
            _ if form == Form::Term && name.ends_with(CODE) => (Role::Kind, LIKELY),
            _ => (Role::Other, PLAIN),
        }
    }

    /// The role that a field takes from its parent, as `status.name` and `author.login` do, and how fully.
    fn inherited_role(&self, parent: FieldId, field: FieldId, role: Role, form: Form) -> Option<(Role, f32)> {
        let name = &self.names[parent];
        let names_parent = matches!(role, Role::Title | Role::Person) && !self.names[field].any(NOISE);
        let plain = if name.words().len() == 1 { factor::NAMED_BY_PARENT } else { QUALIFIED };
        let inherited = match role {
            _ if names_parent && name.ends_with(PERSON) => Role::Person,
            Role::Title | Role::State if name.ends_with(STATE) => Role::State,
            Role::Title if name.ends_with(KIND) => Role::Kind,
            Role::Title if name.ends_with(TITLE) => Role::Title,
            Role::Title | Role::Place if name.ends_with(PLACE) => Role::Place,
            Role::Amount if name.ends_with(AMOUNT) || name.ends_with(COUNT) => Role::Amount,
            Role::Time if name.ends_with(TIME) || name.ends_with(FIRST_TIME) => Role::Time,
            Role::Id if name.all(ID) => Role::Id,
            Role::Text | Role::Other if name.ends_with(TEXT) && matches!(form, Form::Phrase | Form::Prose) => {
                Role::Text
            }
            _ => return None,
        };
        (!name.any(INCIDENTAL)).then_some((inherited, plain))
    }

    /// Whether the field's members are in effect the record's.
    pub fn is_wrapper(&self, field: FieldId) -> bool {
        self.wrappers[field]
    }

    /// A field is a wrapper by its name, or because it is most of the record.
    fn wraps(&self, field: FieldId) -> bool {
        let parent = self.survey.fields[field].parent;
        let beside = self.sizes[parent] - self.sizes[field];
        let name = &self.names[field];
        let is_most = beside <= 4 && self.sizes[field] > 2 * beside && !name.any(PERSON);
        // Whatever it is called, one of many members that has its own identifier is another record.
        let is_embedded = || self.survey.fields[parent].children.len() > 20 && self.has_id(field);
        is_most || (name.all(WRAPPER) && !self.survey.fields[field].repeats && !is_embedded())
    }

    /// The outermost object around the field that is a part of the record and no mere wrapper. Its own fields have none.
    pub fn part_around(&self, field: FieldId) -> Option<FieldId> {
        self.survey.ancestors(field).filter(|&ancestor| !self.is_wrapper(ancestor)).last()
    }

    /// Whether the field is an object with an identifier of its own.
    pub fn has_id(&self, field: FieldId) -> bool {
        self.identified[field]
    }

    pub fn is_in_array(&self, field: FieldId) -> bool {
        self.survey.ancestors(field).any(|ancestor| self.survey.fields[ancestor].repeats)
    }

    fn is_noise(&self, field: FieldId) -> bool {
        let name = &self.names[field];
        let siblings = self.survey.fields[self.survey.fields[field].parent].children.values();
        // A height with no width beside it is not a picture's.
        let is_pixels = name.any(HEIGHT) && siblings.take(100).any(|&sibling| self.names[sibling].any(WIDTH));
        name.any(NOISE) || is_node_id(name) || is_pixels || (name.is_data() && self.survey.fields[field].depth > 1)
    }

    /// The share of their strength that fields keep inside this one.
    fn share_inside(&self, field: FieldId) -> f32 {
        // With an identifier and so much else, it is a thing in its own right, whatever it is called.
        let is_entity = || self.sizes[field] > 15 && self.has_id(field);
        match &self.names[field] {
            name if name.any(INCIDENTAL) || name.any(NOISE) || name.is_data() => factor::INSIDE_INCIDENTAL,
            name if (name.ends_with(STATE) || name.ends_with(WRAPPER)) && !is_entity() => factor::INSIDE_OWN_PART,
            name if name.ends_with(PERSON) => factor::INSIDE_PERSON,
            _ => factor::INSIDE_OTHER,
        }
    }

    /// Lowers a field that few rows have, or whose every value is zero.
    pub fn presence(&self, field: FieldId) -> f32 {
        let leaves = &self.survey.fields[field].leaves;
        let is_zero = leaves.iter().take(SAMPLE).all(|leaf| matches!(leaf.node.raw(), "0" | "false"));
        self.survey.fields[field].rows() as f32 / self.survey.rows as f32
            * if is_zero { factor::ALWAYS_ZERO } else { 1.0 }
    }
}

/// GraphQL's second identifier, which a REST API gives beside the one that its own calls take.
pub(super) fn is_node_id(name: &Name) -> bool {
    name.starts_with(NODE) && name.ends_with(BARE_ID)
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

/// The form that most of the first values have. Prose wins if a fair share is.
fn common_form(leaves: &[Leaf]) -> Form {
    let filled = || leaves.iter().filter(|leaf| !leaf.node.is_empty());
    let mut forms: Vec<_> = filled().take(SAMPLE).map(|leaf| Form::of(leaf.node)).collect();
    forms.sort_unstable();
    let runs = forms.chunk_by(|a, b| a == b);
    match runs.max_by_key(|run| run.len() * if run[0] == Form::Prose { 3 } else { 1 }).map(|run| run[0]) {
        // Links are left out without being named, so nothing else may hide among them.
        Some(Form::Link) if filled().any(|leaf| !is_link(&leaf.node.text_within(LONGEST_LINK))) => Form::Term,
        form => form.unwrap_or(Form::Flag),
    }
}

fn are_often_links(leaves: &[Leaf]) -> bool {
    let sample = &leaves[..leaves.len().min(SAMPLE)];
    sample.iter().filter(|leaf| is_link(&leaf.node.text_within(LONGEST_LINK))).count() * 3 > sample.len()
}

fn time_role(name: &Name) -> (Role, f32) {
    let plain =
        if name.words().iter().all(|word| [TIME, FIRST_TIME, LAST_TIME].iter().any(|set| set.has_any_form(word))) {
            PLAIN
        } else {
            FAIR
        };
    match name {
        _ if name.any(FIRST_TIME) => (Role::Time, plain),
        _ if name.any(LAST_TIME) => (Role::LaterTime, plain),
        _ if name.all(TIME) => (Role::Time, ONLY_TIME),
        _ => (Role::Time, QUALIFIED),
    }
}
