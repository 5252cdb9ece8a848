//! Sorts a caller's flat object into parameters and a body.

use apilens_spec::{Argument, Body, Extra, Location, MediaKind, Operation, Parameter, Place, Schema, Type};
use serde_json::{Map, Value};

use super::check::{Checker, missing};
use super::mend::{unpack, unpack_untyped};
use super::{Bound, Files};
use crate::Options;
use crate::error::{nearest, suggestion};

const MAX_NAMES_LISTED: usize = 60;

pub(super) fn sort_and_check(
    operation: &Operation,
    arguments: &Map<String, Value>,
    options: &Options,
) -> (Bound, Vec<String>) {
    let mut sorter = Sorter {
        operation,
        body_objects: body_objects(operation, arguments),
        validates: !options.no_validate,
        parameters: vec![],
        fields: Map::new(),
        whole_body: None,
        undeclared: vec![],
        unknown: false,
        faults: vec![],
    };
    let has_nested_body = arguments.get("body").is_some_and(|body| sorter.is_whole_body(body));
    for (name, value) in arguments {
        sorter.place(name, value, has_nested_body);
    }
    sorter.check(Checker::new(!options.no_validate, Files::new(options)))
}

/// The objects that the body may be, given its discriminating field.
fn body_objects(operation: &Operation, arguments: &Map<String, Value>) -> Vec<Schema> {
    let Some(body) = operation.body.as_ref().filter(|body| body.kind <= MediaKind::Multipart) else { return vec![] };
    let subtype = body.schema.subtype(|name| {
        let argument = operation.arguments.iter().find(|one| one.place == Place::BodyField(name.into()));
        let flat = argument.and_then(|one| arguments.get(&one.name).or_else(|| arguments.get(&one.alias)));
        flat.or_else(|| arguments.get("body")?.get(name))
    });
    let choices = subtype.as_ref().unwrap_or(&body.schema).choices();
    choices.into_iter().filter(|one| one.types.is_empty() || one.is(Type::Object)).collect()
}

struct Sorter<'a> {
    operation: &'a Operation,
    body_objects: Vec<Schema>,
    validates: bool,
    parameters: Vec<(&'a Argument, &'a Value)>,
    fields: Map<String, Value>,
    whole_body: Option<Value>,
    undeclared: Vec<(String, Value)>,
    unknown: bool,
    faults: Vec<String>,
}

impl<'a> Sorter<'a> {
    fn field(&self, name: &str) -> Option<&'a Argument> {
        self.operation
            .arguments
            .iter()
            .find(|argument| matches!(&argument.place, Place::BodyField(field) if field == name))
    }

    /// Whether a value under `body` is the request body, and not a field of it that has that name.
    fn is_whole_body(&self, value: &Value) -> bool {
        let Some(field) = self.field("body") else { return self.operation.body.is_some() };
        let takes_object =
            field.schema.choices().iter().any(|choice| choice.types.is_empty() || choice.is(Type::Object));
        value.is_object() && !takes_object && value.get("file").is_none_or(|_| self.field("file").is_some())
    }

    /// A name as describe shows it, its alias, or `query.id` also where nothing clashes.
    fn argument(&self, name: &str, has_nested_body: bool) -> Option<&'a Argument> {
        let arguments = &self.operation.arguments;
        let parameter = |argument: &Argument| match argument.place {
            Place::Parameter(index) => self.operation.parameters.get(index),
            _ => None,
        };
        let qualified = || match name.split_once('.')? {
            ("body", field) => self.field(field),
            (place, bare) => arguments
                .iter()
                .find(|one| parameter(one).is_some_and(|it| it.name == bare && it.location.as_str() == place)),
        };
        // With the body's fields apart under `body`, a bare name can only mean the parameter.
        let bare = || {
            let mut named =
                arguments.iter().filter(|one| has_nested_body && parameter(one).is_some_and(|it| it.name == name));
            named.next().filter(|_| named.next().is_none())
        };
        let header = || {
            let is_it = |it: &Parameter| it.location == Location::Header && it.name.eq_ignore_ascii_case(name);
            arguments.iter().find(|one| !one.name.starts_with("header.") && parameter(one).is_some_and(is_it))
        };
        (arguments.iter().find(|one| one.name == name).or_else(|| arguments.iter().find(|one| one.alias == name)))
            .or_else(qualified)
            .or_else(bare)
            .or_else(header)
    }

    fn place(&mut self, name: &str, value: &'a Value, has_nested_body: bool) {
        if name == "body" && has_nested_body {
            return self.place_body(value);
        }
        match self.argument(name, has_nested_body).map(|argument| (argument, &argument.place)) {
            Some((_, Place::Parameter(_))) if value.is_null() => {}
            Some((argument, Place::Parameter(_))) => {
                match self.parameters.iter().find(|(given, _)| given.name == argument.name) {
                    Some((_, earlier)) if *earlier != value => {
                        self.faults.push(format!("{} is given twice, with different values", argument.name))
                    }
                    Some(_) => {}
                    None => self.parameters.push((argument, value)),
                }
            }
            Some((_, Place::BodyField(field))) => self.set_field(field, value),
            Some((_, Place::Body)) => self.place_body(value),
            None if self.body_takes(name, true) => self.set_field(name, value),
            None if !self.validates => self.undeclared.push((name.into(), value.clone())),
            None => self.refuse(name),
        }
    }

    fn place_body(&mut self, value: &Value) {
        let has_fields = self.operation.arguments.iter().any(|argument| matches!(argument.place, Place::BodyField(_)));
        let unpacked = value.as_str().filter(|_| has_fields).and_then(unpack);
        match unpacked.as_ref().unwrap_or(value) {
            Value::Object(fields) if has_fields => {
                for (name, value) in fields {
                    if self.field(name).is_some() || self.body_takes(name, false) {
                        self.set_field(name, value);
                    } else {
                        self.refuse(&format!("body.{name}"));
                    }
                }
            }
            Value::Null if !self.operation.body.as_ref().is_some_and(|body| body.required && body.schema.nullable) => {}
            whole => self.whole_body = Some(whole.clone()),
        }
    }

    fn set_field(&mut self, name: &str, value: &Value) {
        if self.fields.insert(name.into(), value.clone()).is_some_and(|earlier| earlier != *value) {
            self.faults.push(format!("{name} is given twice, with different values"));
        }
    }

    /// Whether the body takes a field that describe does not list.
    fn body_takes(&self, name: &str, at_top: bool) -> bool {
        let objects = &self.body_objects;
        let names = || {
            self.operation.arguments.iter().filter(|one| matches!(one.place, Place::Parameter(_))).map(|one| &*one.name)
        };
        let is_clashing = at_top && self.operation.parameters.iter().any(|parameter| parameter.name == name);
        // A misspelt filter must not slip into an open body.
        let is_slip = at_top && self.validates && !nearest(name, names(), 1).is_empty();
        let is_declared = objects
            .iter()
            .any(|one| one.property(name).is_some() || one.required.iter().any(|required| required == name));
        let is_open = objects.iter().any(|one| match one.extra() {
            Extra::Allowed(_) => true,
            Extra::Unstated => !one.has_properties() || !self.validates,
            Extra::Refused => !self.validates,
        });
        !is_clashing && (is_declared || is_open && !is_slip)
    }

    fn refuse(&mut self, name: &str) {
        let names = || self.operation.arguments.iter().map(|argument| &*argument.name);
        let qualified: Vec<_> =
            names().filter(|known| known.split_once('.').is_some_and(|(_, bare)| bare == name)).collect();
        let hint = match qualified.as_slice() {
            [] => suggestion(name.strip_prefix("body.").unwrap_or(name), names()),
            _ => format!(" Say which is meant: {}.", qualified.join(" or ")),
        };
        self.faults.push(format!("{name} is not an argument.{hint}"));
        self.unknown = true;
    }

    fn check(mut self, mut checker: Checker) -> (Bound, Vec<String>) {
        let mut bound = Bound { undeclared: std::mem::take(&mut self.undeclared), ..Bound::default() };
        for argument in &self.operation.arguments {
            let Place::Parameter(index) = argument.place else { continue };
            match self.parameters.iter().find(|(given, _)| given.name == argument.name) {
                Some((_, value)) => {
                    let is_json = self.operation.parameters[index].serialization.is_json();
                    let unpacked = unpack_untyped(value, &argument.schema).filter(|_| is_json);
                    let value = unpacked.as_ref().unwrap_or(value);
                    let value = checker.value(&argument.name, &argument.schema, &argument.description, value);
                    bound.parameters.push((index, value));
                }
                None if argument.required
                    && (self.validates || self.operation.parameters[index].location == Location::Path) =>
                {
                    checker.faults.push(missing(&argument.name, &argument.schema, &argument.description));
                }
                None => {}
            }
        }
        bound.body = self.operation.body.as_ref().and_then(|body| self.check_body(body, &mut checker));

        self.faults.append(&mut checker.faults);
        if self.unknown {
            let mut names: Vec<_> = self.operation.arguments.iter().map(|argument| &*argument.name).collect();
            if names.len() > MAX_NAMES_LISTED {
                names.splice(MAX_NAMES_LISTED.., ["… (see describe_operation)"]);
            }
            self.faults.push(if names.is_empty() {
                "It takes no arguments.".into()
            } else {
                format!("Its arguments: {}", names.join(", "))
            });
        }
        if !checker.dropped_nulls.is_empty() {
            bound.notes.push(format!(
                "not sent, since the document allows no null there: {}",
                checker.dropped_nulls.join(", ")
            ));
        }
        (bound, self.faults)
    }

    fn check_body(&mut self, body: &Body, checker: &mut Checker) -> Option<Value> {
        let fields = std::mem::take(&mut self.fields);
        let has_fields = self.operation.arguments.iter().all(|argument| argument.place != Place::Body);
        let value = match self.whole_body.take() {
            None if !fields.is_empty() || body.required && has_fields => fields.into(),
            None if body.required && body.schema.is(Type::Object) => fields.into(),
            None => {
                checker.faults.extend(
                    (body.required && self.validates).then(|| missing("body", &body.schema, &body.description)),
                );
                return None;
            }
            Some(Value::Object(whole)) => whole.into_iter().chain(fields).collect(),
            Some(whole) => {
                self.faults.extend(
                    fields.keys().map(|name| format!("{name} cannot go beside a `body` that is not an object")),
                );
                unpack_untyped(&whole, &body.schema).unwrap_or(whole)
            }
        };
        checker.enter_body(body);
        Some(checker.value(if has_fields { "" } else { "body" }, &body.schema, &body.description, &value))
    }
}
