//! Lays an operation's parameters and body out as one flat object.

use std::collections::HashMap;

use serde_json::Value;

use crate::names::{Names, slug};
use crate::prose::one_line;
use crate::{Body, Field, Location, Parameter, Schema, Side, Type};

/// One key of the object that a caller gives.
#[derive(Clone)]
pub struct Argument {
    /// The bare name, or `query.id` or `body.id` where names clash.
    pub name: String,
    /// `name`, or a plain stand-in where hosts would refuse it as a key.
    pub alias: String,
    pub place: Place,
    /// The field of the body that declares the same thing as this query parameter. Some servers read only the body
    /// once there is one, so any body that is sent must carry the value too. The field may be a list of it.
    pub also_in_body: Option<String>,
    /// For a field of an optional body: once any of the body is given.
    pub required: bool,
    /// The one value that a required parameter can have. It is filled in, so the argument is not `required`.
    pub only_value: Option<Value>,
    pub description: String,
    pub schema: Schema,
}

/// Where in the request an argument goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// An index into [`Operation::parameters`](crate::Operation::parameters).
    Parameter(usize),
    BodyField(String),
    Body,
}

/// What becomes of a query parameter and a field of the body that declare the same thing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Twins {
    Joined,
    Apart,
}

pub(crate) fn lay_out(parameters: &[Parameter], body: Option<&Body>, twins: Twins) -> Vec<Argument> {
    let has_fields = |body: &&Body| body.is_structured() && body.schema.is_only_object();
    let fields = body.filter(has_fields).map(|body| body.schema.fields(Side::Request)).unwrap_or_default();
    let is_whole = fields.is_empty();
    let has_twin = |field: &Field| twins == Twins::Joined && parameters.iter().any(|one| are_twins(one, field));
    let (joined, fields): (Vec<_>, Vec<_>) = fields.into_iter().partition(has_twin);

    let mut uses: HashMap<&str, usize> = HashMap::new();
    let names = parameters.iter().map(|parameter| &*parameter.name).chain(fields.iter().map(|field| &*field.name));
    for name in names.chain(body.filter(|_| fields.iter().all(|field| field.name != "body")).map(|_| "body")) {
        *uses.entry(name).or_default() += 1;
    }
    let spell = |place: &str, name: &str| if uses[name] > 1 { format!("{place}.{name}") } else { name.to_owned() };
    let argument = |name, place, required, description: &str, schema: &Schema| Argument {
        name,
        alias: String::new(),
        place,
        also_in_body: None,
        required,
        only_value: None,
        description: both(description, schema),
        schema: schema.clone(),
    };

    let mut arguments = vec![];
    for (index, parameter) in parameters.iter().enumerate() {
        let Parameter { name, location, required, description, schema, .. } = parameter;
        let keeps_name = *location == Location::Path && (name != "body" || body.is_none());
        let name = if keeps_name { name.clone() } else { spell(location.as_str(), name) };
        let twin = joined.iter().find(|field| are_twins(parameter, field));
        let required = *required || twin.is_some_and(|field| field.required) && body.is_some_and(|body| body.required);
        let only_value = only_value(schema).filter(|_| required);
        let required = required && only_value.is_none();
        arguments.push(Argument {
            only_value,
            also_in_body: twin.map(|field| field.name.clone()),
            ..argument(name, Place::Parameter(index), required, description, schema)
        });
    }
    for field in &fields {
        let place = Place::BodyField(field.name.clone());
        arguments.push(argument(spell("body", &field.name), place, field.required, "", &field.schema));
    }
    if let Some(body) = body.filter(|body| is_whole && !body.schema.is_empty_object()) {
        arguments.push(argument("body".into(), Place::Body, body.required, &body.description, &body.schema));
    }
    assign_aliases(&mut arguments);
    arguments
}

fn only_value(schema: &Schema) -> Option<Value> {
    match schema.values.as_slice() {
        [only] if !schema.values_are_open && !schema.is_union() => Some(only.clone()),
        _ => None,
    }
}

/// A name alone is not enough: a `name` in the query may choose the record that a `name` in the body renames.
fn are_twins(parameter: &Parameter, field: &Field) -> bool {
    if parameter.location != Location::Query || parameter.name != field.name {
        return false;
    }
    let meaning = |description: &str, schema: &Schema| {
        one_line(&if description.is_empty() { schema.meaning() } else { description.to_owned() })
    };
    let is_object = |schema: &Schema| schema.element().is(Type::Object);
    let in_query = meaning(&parameter.description, &parameter.schema);
    !in_query.is_empty()
        && in_query == meaning("", &field.schema)
        && is_object(&parameter.schema) == is_object(&field.schema)
}

/// An enum's own description is where the advice on choosing stands, so it is kept beside the parameter's.
fn both(description: &str, schema: &Schema) -> String {
    let meaning = schema.meaning();
    let has_values = || schema.element().choices().iter().any(|choice| !choice.values.is_empty());
    match description {
        _ if meaning.contains(description) => meaning,
        _ if !description.contains(&meaning) && has_values() => format!("{description} {meaning}"),
        _ => description.to_owned(),
    }
}

impl Argument {
    /// Whether a reader can tell its name from its alias. A digest, or a word that was dropped, hides it.
    pub(crate) fn has_telling_alias(&self) -> bool {
        self.alias == self.name || self.name.is_ascii() && self.alias == in_words(&self.name)
    }
}

/// `StartTime_lt` for `StartTime<`.
fn in_words(name: &str) -> String {
    const OPERATORS: [(&str, &str); 8] = [
        ("<=", " lte "),
        (">=", " gte "),
        ("!=", " ne "),
        ("<>", " ne "),
        ("<", " lt "),
        (">", " gt "),
        ("!", " not "),
        ("~", " like "),
    ];
    // Brackets around a word, as in `filter<name>`, compare nothing.
    let is_bracketed = name.split_once('<').is_some_and(|(_, after)| after.find('>').is_some_and(|at| at > 0));
    let operators = OPERATORS.iter().filter(|_| !is_bracketed);
    slug(&operators.fold(name.to_owned(), |name, (sign, word)| name.replace(sign, word)))
}

fn assign_aliases(arguments: &mut [Argument]) {
    let is_plain = |name: &str| {
        (1..=64).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    };
    let mut names = Names::default();
    let (plain, other): (Vec<_>, Vec<_>) = arguments.iter_mut().partition(|argument| is_plain(&argument.name));
    for argument in plain {
        argument.alias = names.claim(&argument.name, &argument.name);
    }
    for argument in other {
        argument.alias = names.claim(&in_words(&argument.name), &argument.name);
    }
}
