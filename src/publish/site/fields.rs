//! An operation's arguments and responses as a tree.
//!
//! Schemas may hold themselves, and some reach most of their document, so a page holds only so many rows. A field
//! that is not opened there links to a page that opens it.

use std::collections::{HashSet, VecDeque};

use apilens_gateway::Registry;
use apilens_spec::prose::shorten;
use apilens_spec::{Bound, Extra, Operation, Place, Schema, Side, Type};
use indexmap::IndexSet;

use super::openapi::redact;

/// Rows below the first level.
const ROWS_ON_PAGE: usize = 120;
const LEVELS_ON_PAGE: usize = 5;
/// A longer list of allowed values is opened like an object.
const VALUES_IN_ROW: usize = 24;
/// Ends lists that hold themselves.
const LISTS_IN_LISTS: usize = 4;

/// One row, with secrets hidden.
pub struct Field {
    pub name: String,
    pub role: Role,
    /// Such as `array of string (date)`.
    pub kind: String,
    pub is_required: bool,
    pub is_deprecated: bool,
    /// As the document has it.
    pub description: String,
    /// Its default and its limits, each under a label.
    pub facts: Vec<(&'static str, String)>,
    pub values: Values,
    /// What opening it shows, such as "Fields".
    pub holds: &'static str,
    pub inside: Inside,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// With where it travels.
    Argument(&'static str),
    Response,
    Property,
    /// A row whose name is ours, such as a member of an either-or group.
    Unnamed,
}

#[derive(Default)]
pub struct Values {
    pub listed: Vec<String>,
    /// Whether others are allowed too.
    pub are_open: bool,
}

pub enum Inside {
    Nothing,
    Closed(Shape),
    Open(Members),
    /// With the address of a page that opens it.
    Elsewhere(String),
}

pub enum Members {
    Fields(Vec<Field>),
    OneOf(Vec<Field>),
    Values(Values),
}

/// What can be opened: an object, a union or a long list of values.
#[derive(Clone)]
pub struct Shape {
    schema: Schema,
    side: Side,
}

/// Gives the address of the page that opens a shape, to which these names lead from an operation.
pub type Onward<'a> = &'a mut dyn FnMut(&Shape, &[String]) -> String;

/// The first level of an operation's page.
pub struct Roots {
    pub arguments: Vec<Field>,
    pub responses: Vec<Field>,
}

/// Reads rows from the schemas of one registry.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a Registry);

impl Shape {
    /// It holds for as long as the shape is kept.
    pub fn id(&self) -> (u64, bool) {
        (self.schema.contents_id(), self.side == Side::Request)
    }
}

impl Field {
    /// What names it in an address.
    fn step(&self) -> String {
        if self.role == Role::Response { format!("Response {}", self.name) } else { self.name.clone() }
    }
}

impl Members {
    fn fields_mut(&mut self) -> &mut [Field] {
        match self {
            Self::Fields(fields) | Self::OneOf(fields) => fields,
            Self::Values(_) => &mut [],
        }
    }

    fn rows(&self) -> usize {
        match self {
            Self::Fields(fields) | Self::OneOf(fields) => fields.len(),
            Self::Values(values) => values.listed.len() / 4,
        }
    }

    /// Opens none of them.
    pub fn link_all(&mut self, onward: Onward) {
        for field in self.fields_mut() {
            if let Inside::Closed(shape) = &field.inside {
                field.inside = Inside::Elsewhere(onward(shape, &[field.step()]));
            }
        }
    }
}

impl Reader<'_> {
    /// An operation's rows, opened as far as a page has room.
    pub fn operation(self, operation: &Operation, is_view: bool, onward: Onward) -> Roots {
        let mut roots = self.roots(operation, is_view);
        let is_success = |field: &&mut Field| operation.success().is_some_and(|success| success.status == field.name);
        let (success, failures): (Vec<_>, Vec<_>) = roots.responses.iter_mut().partition(is_success);
        self.open(success.into_iter().chain(&mut roots.arguments).chain(failures), &[], onward);
        roots
    }

    /// What these names lead to from an operation, opened likewise.
    pub fn at(self, operation: &Operation, steps: &[String], onward: Onward) -> Option<Members> {
        let Roots { arguments, responses } = self.roots(operation, false);
        let mut members = Members::Fields(arguments.into_iter().chain(responses).collect());
        for step in steps {
            let field = members.fields_mut().iter().find(|field| field.step() == *step)?;
            let Inside::Closed(shape) = &field.inside else { return None };
            members = self.members(&shape.clone());
        }
        self.open(members.fields_mut().iter_mut(), steps, onward);
        Some(members)
    }

    /// Opens level by level, and each shape only where it is first met.
    fn open<'f>(self, fields: impl Iterator<Item = &'f mut Field>, above: &[String], onward: Onward) {
        let mut waiting: VecDeque<_> = fields.map(|field| (field, above.to_vec())).collect();
        let (mut room, mut met, mut kept) = (ROWS_ON_PAGE, HashSet::new(), vec![]);
        while let Some((field, mut steps)) = waiting.pop_front() {
            let Inside::Closed(shape) = &field.inside else { continue };
            steps.push(field.step());
            let may_fit = shape.schema.property_names().count() <= room && room > 0;
            let is_wanted = may_fit && steps.len() - above.len() <= LEVELS_ON_PAGE && met.insert(shape.id());
            kept.push(shape.clone());
            field.inside = match is_wanted.then(|| self.members(shape)).filter(|members| members.rows() <= room) {
                Some(members) => Inside::Open(members),
                None => Inside::Elsewhere(onward(shape, &steps)),
            };
            if let Inside::Open(members) = &mut field.inside {
                room -= members.rows();
                waiting.extend(members.fields_mut().iter_mut().map(|member| (member, steps.clone())));
            }
        }
    }

    fn roots(self, operation: &Operation, is_view: bool) -> Roots {
        let arguments = operation.arguments.iter().map(|argument| {
            let place = match argument.place {
                _ if is_view => "",
                Place::Parameter(index) => operation.parameters[index].location.as_str(),
                Place::BodyField(_) | Place::Body => "body",
            };
            Field {
                is_required: argument.required,
                description: self.clean(&argument.description),
                ..self.field(&argument.name, Role::Argument(place), &argument.schema, Side::Request)
            }
        });
        // The arguments hold the fields of all the body's forms, and do not say which go together.
        let is_spread = operation.arguments.iter().any(|argument| matches!(argument.place, Place::BodyField(_)));
        let forms = operation.body.iter().filter(|body| is_spread && body.schema.is_union()).map(|body| Field {
            kind: "either-or".into(),
            description: "The body's fields go together in one of these ways.".into(),
            ..self.field("Forms of the body", Role::Unnamed, &body.schema, Side::Request)
        });
        let responses = operation.responses.iter().map(|response| {
            let schema = response.schema.clone().unwrap_or_else(Schema::any);
            let mut field = self.field(&response.status, Role::Response, &schema, Side::Response);
            field.description = self.clean(&response.description);
            if response.schema.is_none() {
                field.kind = self.clean(&response.media_types.join(" or "));
            }
            field
        });
        Roots { arguments: arguments.chain(forms).collect(), responses: responses.collect() }
    }

    /// The next level, with every row closed.
    pub fn members(self, Shape { schema, side }: &Shape) -> Members {
        if !is_structured(schema) {
            return Members::Values(self.values(schema));
        }
        if schema.is_union() {
            let choices = schema.choices();
            let options = choices.iter().zip(option_names(&choices));
            return Members::OneOf(options.map(|(one, name)| self.field(&name, Role::Unnamed, one, *side)).collect());
        }
        let named = schema.fields(*side).into_iter().map(|property| Field {
            is_required: property.required,
            ..self.field(&property.name, Role::Property, &property.schema, *side)
        });
        let others = map_values(schema).map(|values| self.field("Any key", Role::Unnamed, &values, *side));
        Members::Fields(named.chain(others).collect())
    }

    fn field(self, name: &str, role: Role, schema: &Schema, side: Side) -> Field {
        let element = element(schema);
        let (holds, values) = match is_structured(&element) {
            true => (if element.is_union() { "Alternatives" } else { "Fields" }, None),
            false => ("Values", Some(self.values(&element))),
        };
        let values = values.filter(|values| values.listed.len() <= VALUES_IN_ROW);
        Field {
            name: self.clean(name),
            role,
            kind: self.clean(&kind(schema, 0)),
            is_required: false,
            is_deprecated: schema.deprecated,
            description: self.clean(&schema.meaning()),
            facts: facts(schema).map(|(label, fact)| (label, self.clean(&fact))).collect(),
            holds,
            inside: if values.is_some() { Inside::Nothing } else { Inside::Closed(Shape { schema: element, side }) },
            values: values.unwrap_or_default(),
        }
    }

    fn values(self, schema: &Schema) -> Values {
        let choices: Vec<_> = schema.choices().iter().map(element).collect();
        let listed: IndexSet<_> = choices.iter().flat_map(|choice| &choice.values).collect();
        Values {
            listed: listed.into_iter().map(|value| self.clean(&value.to_string())).collect(),
            are_open: choices.iter().any(|choice| choice.values_are_open || choice.values.is_empty()),
        }
    }

    fn clean(self, text: &str) -> String {
        redact(self.0, text).into_owned()
    }
}

/// What a list holds, or else the schema itself. Unlike [`Schema::element`], it stops at a union.
fn element(schema: &Schema) -> Schema {
    let within = std::iter::successors(Some(schema.clone()), |list| list.items().filter(|_| !list.is_union()));
    within.take(LISTS_IN_LISTS + 1).last().unwrap_or_else(|| schema.clone())
}

/// The schema of an object's unnamed properties, if it says anything.
fn map_values(schema: &Schema) -> Option<Schema> {
    let Extra::Allowed(values) = schema.extra() else { return None };
    (!values.types.is_empty() || values.is_union()).then_some(values)
}

/// Whether it has fields, or is a choice among things that may have some.
fn is_structured(schema: &Schema) -> bool {
    let holds_more = |schema: &Schema| schema.has_properties() || schema.is_union() || map_values(schema).is_some();
    if schema.is_union() {
        schema.choices().iter().map(element).any(|one| holds_more(&one))
    } else {
        holds_more(schema)
    }
}

/// Each member's title or fixed field, by whichever tells them all apart, or else its number.
fn option_names(choices: &[Schema]) -> Vec<String> {
    type Naming<'a> = &'a dyn Fn(&Schema) -> Option<String>;
    let fixed_field = |choice: &Schema| {
        choice.property_names().find_map(|name| match &choice.property(name)?.values[..] {
            [only] => Some(format!("{name} = {only}")),
            _ => None,
        })
    };
    let required =
        |choice: &Schema| (!choice.required.is_empty()).then(|| format!("With {}", choice.required.join(", ")));
    let ways: [Naming; 3] = [&|choice| choice.title.clone(), &fixed_field, &required];
    let named_by = |way: Naming| {
        let name = |choice| way(choice).or_else(|| (!choice.has_properties()).then(|| kind(choice, 0)));
        let names: IndexSet<_> = choices.iter().filter_map(name).map(|name| shorten(&name, 80)).collect();
        (names.len() == choices.len()).then(|| names.into_iter().collect())
    };
    let numbered = || (1..=choices.len()).map(|number| format!("Option {number}")).collect();
    ways.into_iter().find_map(named_by).unwrap_or_else(numbered)
}

/// The type in words.
fn kind(schema: &Schema, depth: usize) -> String {
    let choices = if depth == 0 || depth == 1 && schema.is_union() { schema.choices() } else { vec![schema.clone()] };
    let of_type = |choice: &Schema, own: Type| match (own, &choice.format, choice.items()) {
        (Type::String, ..) if choice.is_binary() => "file".into(),
        (Type::Array, _, Some(items)) if depth < LISTS_IN_LISTS => match kind(&items, depth + 1) {
            several if several.contains(" or ") => format!("array of ({several})"),
            one => format!("array of {one}"),
        },
        (Type::String | Type::Integer | Type::Number, Some(format), _) => format!("{} ({format})", own.as_str()),
        _ => own.as_str().to_owned(),
    };
    let mut kinds = IndexSet::new();
    for choice in &choices {
        kinds.extend(choice.types.iter().map(|own| of_type(choice, *own)));
        kinds.extend(choice.types.is_empty().then(|| if choice.values.is_empty() { "any" } else { "enum" }.into()));
    }
    kinds.extend((schema.nullable || choices.iter().any(|choice| choice.nullable)).then(|| "null".into()));
    Vec::from_iter(kinds).join(" or ")
}

fn facts(schema: &Schema) -> impl Iterator<Item = (&'static str, String)> {
    let bound = |bound: &Option<Bound>, exclusive, inclusive| {
        bound.as_ref().map(|bound| (if bound.exclusive { exclusive } else { inclusive }, bound.value.to_string()))
    };
    let count = |label, count: Option<u64>| count.filter(|count| *count > 0).map(|count| (label, count.to_string()));
    let facts = [
        schema.default.as_ref().map(|default| ("Default", default.to_string())),
        bound(&schema.minimum, "Above", "Minimum"),
        bound(&schema.maximum, "Below", "Maximum"),
        count("Min length", schema.min_length),
        count("Max length", schema.max_length),
        count("Min items", schema.min_items),
        count("Max items", schema.max_items),
        schema.pattern.clone().map(|pattern| ("Pattern", pattern)),
    ];
    facts.into_iter().flatten()
}
