//! The names in a response that a caller needs for `fields`, `jq` and scripts.

use apilens_words::{Name, Vocabulary};

use super::types::Types;
use crate::{Field, MediaKind, Response, Schema, Side, Type};

/// The names in a tool's description, which stays in the model's context.
const RESIDENT_NAMES: usize = 14;
/// An object with no label of its own and at most this many fields is an envelope: what it holds is the record.
const ENVELOPE_FIELDS: usize = 10;
const ENVELOPE_LEVELS: usize = 3;
/// A list is what an envelope holds, unless an object beside it has this many times its fields.
const LIST_WEIGHT: usize = 4;

const IDENTITIES: Vocabulary = Vocabulary::new("id number key uuid uid gid sid sha code");
const LABELS: Vocabulary =
    Vocabulary::new("name login username nick nickname handle title heading subject label slug summary");
const STATES: Vocabulary = Vocabulary::new("status state stage phase type kind");
const SUBSTANCE: Vocabulary = Vocabulary::new(
    "description body text message content value amount total price currency email path size count created updated \
     closed due start end date time owner author user",
);
const LINKS: Vocabulary = Vocabulary::new("url uri href link self");
/// What makes a link one for people or for a download, which may be the answer.
const WANTED_LINKS: Vocabulary = Vocabulary::new("html web browser download join share hosted next");

/// `returns 200 {id name …}[]`
pub fn returns(response: &Response) -> String {
    Returns { most_names: RESIDENT_NAMES, asked: &Name::default(), opens_records: false }.line(response)
}

/// How much of a response is named.
#[derive(Clone, Copy)]
pub(super) struct Returns<'a> {
    pub most_names: usize,
    /// Fields that have one of these words come first.
    pub asked: &'a Name,
    /// Whether a record within a record shows the fields that identify it.
    pub opens_records: bool,
}

/// From the most wanted to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Identity,
    Label,
    State,
    Asked,
    Substance,
    /// By the number of words in its name, since a longer name is a more special thing.
    Other(usize),
    /// A link for machines, or a deprecated field.
    Unwanted,
}

impl Returns<'_> {
    pub fn line(self, response: &Response) -> String {
        format!("returns {} {}", response.status, self.content(response)).trim_end().to_owned()
    }

    /// The media type, unless it is JSON, and the shape.
    pub fn content(self, response: &Response) -> String {
        let is_telling = |media: &&String| MediaKind::of(media) != MediaKind::Json && *media != "*/*";
        let schema = response.schema.as_ref().filter(|schema| !schema.is_binary());
        let shape = schema.map(|schema| self.shape(schema, ENVELOPE_LEVELS)).filter(|shape| shape != "any");
        let media = response.media_types.first().filter(is_telling).cloned();
        media.into_iter().chain(shape).collect::<Vec<_>>().join(" ")
    }

    fn shape(self, schema: &Schema, levels: usize) -> String {
        let fields = schema.element().fields(Side::Response);
        if fields.is_empty() {
            return Types::new(Side::Response, 8).text(schema, 0);
        }
        let shown = self.chosen(&fields);
        let is_envelope = levels > 0
            && fields.len() <= ENVELOPE_FIELDS
            && (fields.len() <= 2 || shown.iter().all(|field| rank(field) != Rank::Label));
        let held = if is_envelope { held_records(&shown) } else { vec![] };
        let share = self.most_names.saturating_sub(shown.len()) / held.len().max(1);
        let member = |field: &&Field| {
            let within = match held.contains(&&*field.name) && share > 1 {
                true => Self { most_names: share, ..self }.shape(&field.schema, levels - 1),
                false => self.glimpse(&field.schema),
            };
            format!("{}{within}", quoted(&field.name))
        };
        let mut members: Vec<_> = shown.iter().map(member).collect();
        members.extend((fields.len() > shown.len()).then(|| "…".to_owned()));
        format!("{{{}}}{}", members.join(" "), brackets(schema))
    }

    /// The fields that are worth naming, in the document's order.
    fn chosen(self, fields: &[Field]) -> Vec<&Field> {
        let is_asked = |field: &Field| Name::new(&field.name).words().iter().all(|word| self.asked.mentions(word));
        let rank = |field| if is_asked(field) { rank(field).min(Rank::Asked) } else { rank(field) };
        let mut ranked: Vec<_> = fields.iter().map(rank).zip(0..).collect();
        // A lone link is no clutter, and a response of links alone is about them.
        let unwanted = ranked.iter().filter(|(rank, _)| *rank == Rank::Unwanted).count();
        if unwanted > 1 && unwanted < ranked.len() {
            ranked.retain(|(rank, _)| *rank != Rank::Unwanted);
        }
        ranked.sort_unstable();
        ranked.truncate(self.most_names);
        ranked.sort_unstable_by_key(|(_, position)| *position);
        ranked.into_iter().map(|(_, position): (_, usize)| &fields[position]).collect()
    }

    /// What follows the name of a field within a record: `{login …}[]`, `{…}`, `[]` or nothing.
    fn glimpse(self, schema: &Schema) -> String {
        let element = schema.element();
        // A field that is an id unless it is expanded is an id.
        let is_record = self.opens_records && element.choices().iter().all(|choice| choice.has_properties());
        let fields = if is_record { element.fields(Side::Response) } else { vec![] };
        let inside = match label(&fields) {
            _ if fields.is_empty() => return brackets(schema).into(),
            _ if fields.len() <= 3 => fields.iter().map(|field| quoted(&field.name)).collect::<Vec<_>>().join(" "),
            Some(label) => format!("{} …", quoted(&label.name)),
            None => "…".into(),
        };
        format!("{{{inside}}}{}", brackets(schema))
    }
}

/// The names of the fields that an envelope is there for: its largest list of records, or else all its objects.
fn held_records<'f>(fields: &[&'f Field]) -> Vec<&'f str> {
    let size = |field: &Field| field.schema.element().fields(Side::Response).len();
    let records: Vec<_> = fields.iter().map(|field| (*field, size(field))).filter(|(_, size)| *size > 0).collect();
    let largest =
        records.iter().max_by_key(|(field, size)| size * if is_list(&field.schema) { LIST_WEIGHT } else { 1 });
    match largest {
        Some((field, _)) if is_list(&field.schema) => vec![&field.name],
        _ => records.iter().map(|(field, _)| &*field.name).collect(),
    }
}

/// The field by which a person knows a record.
fn label(fields: &[Field]) -> Option<&Field> {
    let position = |field: &Field| {
        let name = Name::new(&field.name);
        let last = name.words().last()?;
        let order = LABELS.words().chain(IDENTITIES.words()).position(|word| word == last)?;
        // Where there is a login, the name beside it is optional and not unique.
        Some((name.words().len(), last != "login", order))
    };
    fields.iter().filter_map(|field| Some((position(field)?, field))).min_by_key(|(at, _)| *at).map(|(_, field)| field)
}

fn rank(field: &Field) -> Rank {
    let name = Name::new(&field.name);
    let length = name.words().len();
    match () {
        () if field.schema.deprecated => Rank::Unwanted,
        () if name.ends_with(LINKS) && name.words().iter().any(|word| WANTED_LINKS.has(word)) => Rank::Substance,
        () if name.ends_with(LINKS) => Rank::Unwanted,
        () if name.all(IDENTITIES) => Rank::Identity,
        () if name.all(LABELS) && !is_list(&field.schema) && !field.schema.is(Type::Object) => Rank::Label,
        () if name.all(STATES) => Rank::State,
        () if length <= 2 && (name.starts_with(SUBSTANCE) || name.ends_with(LABELS)) => Rank::Substance,
        () => Rank::Other(length),
    }
}

fn is_list(schema: &Schema) -> bool {
    schema.choices().iter().any(|choice| choice.is(Type::Array))
}

fn brackets(schema: &Schema) -> &'static str {
    if is_list(schema) { "[]" } else { "" }
}

/// Spaces part the names, so one that holds a space is quoted.
fn quoted(name: &str) -> String {
    if name.is_empty() || name.contains(char::is_whitespace) { format!("{name:?}") } else { name.to_owned() }
}
