//! Lays an operation's parameters and body out as one flat object.

use std::collections::HashMap;

use crate::names::{Names, slug};
use crate::{Body, Location, MediaKind, Parameter, Schema, Side};

/// One key of the object that a caller gives.
#[derive(Clone)]
pub struct Argument {
    /// The bare name, or `query.id` or `body.id` where names clash.
    pub name: String,
    /// `name`, or a plain stand-in where hosts would refuse it as a key.
    pub alias: String,
    pub place: Place,
    /// For a field of an optional body: once any of the body is given.
    pub required: bool,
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

pub(crate) fn lay_out(parameters: &[Parameter], body: Option<&Body>) -> Vec<Argument> {
    let has_fields = |body: &&Body| body.kind <= MediaKind::Multipart && body.schema.is_only_object();
    let fields = body.filter(has_fields).map(|body| body.schema.fields(Side::Request)).unwrap_or_default();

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
        required,
        description: both(description, schema),
        schema: schema.clone(),
    };

    let mut arguments = vec![];
    for (index, parameter) in parameters.iter().enumerate() {
        let Parameter { name, location, required, description, schema, .. } = parameter;
        let keeps_name = *location == Location::Path && (name != "body" || body.is_none());
        let name = if keeps_name { name.clone() } else { spell(location.as_str(), name) };
        arguments.push(argument(name, Place::Parameter(index), *required, description, schema));
    }
    for field in &fields {
        let place = Place::BodyField(field.name.clone());
        arguments.push(argument(spell("body", &field.name), place, field.required, "", &field.schema));
    }
    if let Some(body) = body.filter(|body| fields.is_empty() && !body.schema.is_empty_object()) {
        arguments.push(argument("body".into(), Place::Body, body.required, &body.description, &body.schema));
    }
    assign_aliases(&mut arguments);
    arguments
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
        argument.alias = names.claim(&slug(&argument.name), &argument.name);
    }
}
