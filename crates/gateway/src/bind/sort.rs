//! Sorts a caller's flat object into parameters and a body.

use apilens_spec::{Argument, Body, Extra, Location, Operation, Parameter, Place, Schema, Type, scalar};
use apilens_words::{nearest, suggestion};
use serde_json::{Map, Value};

use super::check::{Checker, missing};
use super::mend::{differences, read_untyped, unpack, unpack_untyped};
use super::upload::Upload;
use super::{Bound, Files, Given, Problem};

const MAX_NAMES_LISTED: usize = 60;

pub(super) fn sort_and_check(
    operation: &Operation,
    given: Given,
    validates: bool,
    files: Files,
) -> Result<Bound, Vec<Problem>> {
    let mut sorter = Sorter {
        operation,
        body_objects: body_objects(operation, given.values),
        validates,
        parameters: vec![],
        fields: Map::new(),
        whole_body: None,
        undeclared: vec![],
        unknown: false,
        problems: vec![],
    };
    let has_nested_body = given.values.get("body").is_some_and(|body| sorter.is_whole_body(body));
    for (name, value) in given.values {
        let read = given.untyped.contains(name).then(|| sorter.read(name, value, has_nested_body)).flatten();
        sorter.place(name, read.as_ref().unwrap_or(value), has_nested_body);
    }
    sorter.check(Checker::new(validates, files))
}

/// The objects that the body may be, given its discriminating field.
fn body_objects(operation: &Operation, arguments: &Map<String, Value>) -> Vec<Schema> {
    let Some(body) = operation.body.as_ref().filter(|body| body.is_structured()) else { return vec![] };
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
    parameters: Vec<(&'a Argument, Value)>,
    fields: Map<String, Value>,
    whole_body: Option<Value>,
    undeclared: Vec<(String, Value)>,
    unknown: bool,
    problems: Vec<Problem>,
}

impl<'a> Sorter<'a> {
    fn field(&self, name: &str) -> Option<&'a Argument> {
        self.operation.arguments.iter().find(|argument| {
            matches!(&argument.place, Place::BodyField(field) if field == name)
                || argument.also_in_body.as_deref() == Some(name)
        })
    }

    /// Whether a value under `body` is the request body, and not a field of it that has that name.
    fn is_whole_body(&self, value: &Value) -> bool {
        let Some(field) = self.field("body") else { return self.operation.body.is_some() };
        let takes_object =
            field.schema.choices().iter().any(|choice| choice.types.is_empty() || choice.is(Type::Object));
        value.is_object() && !takes_object && Upload::of(value).is_none_or(|upload| self.field(upload.key()).is_some())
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

    /// Bare text as the type of the argument that it is given for.
    fn read(&self, name: &str, text: &Value, has_nested_body: bool) -> Option<Value> {
        let body =
            self.operation.body.as_ref().filter(|_| name == "body" && has_nested_body).map(|body| body.schema.clone());
        let argument = self.argument(name, has_nested_body);
        let is_json = |argument: &Argument| matches!(argument.place, Place::Parameter(index) if self.operation.parameters[index].serialization.is_json());
        let is_whole_value = body.is_some() || argument.is_some_and(is_json);
        let schema = body
            .or_else(|| Some(argument?.schema.clone()))
            .or_else(|| self.body_objects.iter().find_map(|object| object.property(name)))?;
        Some(unpack_untyped(text, &schema).filter(|_| is_whole_value).unwrap_or_else(|| read_untyped(text, &schema)))
    }

    fn place(&mut self, name: &str, value: &Value, has_nested_body: bool) {
        if name == "body" && has_nested_body {
            return self.place_body(value);
        }
        match self.argument(name, has_nested_body).map(|argument| (argument, &argument.place)) {
            Some((argument, Place::Parameter(_))) => self.set_parameter(argument, value),
            Some((_, Place::BodyField(field))) => self.set_field(field, value),
            Some((_, Place::Body)) => self.place_body(value),
            None if self.body_takes(name, true) => self.set_field(name, value),
            None if !self.validates => self.undeclared.push((name.into(), value.clone())),
            None => self.refuse(name),
        }
    }

    fn place_body(&mut self, value: &Value) {
        let is_field =
            |argument: &Argument| matches!(argument.place, Place::BodyField(_)) || argument.also_in_body.is_some();
        let has_fields = self.operation.arguments.iter().any(is_field);
        let unpacked = value.as_str().filter(|_| has_fields && self.validates).and_then(unpack);
        match unpacked.as_ref().unwrap_or(value) {
            Value::Object(fields) if has_fields => {
                for (name, value) in fields {
                    match self.field(name) {
                        Some(twin) if twin.also_in_body.is_some() => self.set_parameter(twin, value),
                        None if !self.body_takes(name, false) => self.refuse(&format!("body.{name}")),
                        _ => self.set_field(name, value),
                    }
                }
            }
            Value::Null if !self.operation.body.as_ref().is_some_and(|body| body.required && body.schema.nullable) => {}
            whole => self.whole_body = Some(whole.clone()),
        }
    }

    fn set_parameter(&mut self, argument: &'a Argument, value: &Value) {
        let value = match argument.also_in_body {
            _ if value.is_null() => return,
            Some(_) => as_list_or_item(value, argument.schema.is(Type::Array)),
            None => value.clone(),
        };
        match self.parameters.iter().find(|(given, _)| given.name == argument.name) {
            Some((_, earlier)) if *earlier != value => self.problems.push(Problem::Twice(argument.name.clone())),
            Some(_) => {}
            None => self.parameters.push((argument, value)),
        }
    }

    fn set_field(&mut self, name: &str, value: &Value) {
        if self.fields.insert(name.into(), value.clone()).is_some_and(|earlier| earlier != *value) {
            self.problems.push(Problem::Twice(name.into()));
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
        self.problems.push(Problem::Unknown { name: name.into(), hint });
        self.unknown = true;
    }

    fn check(mut self, mut checker: Checker) -> Result<Bound, Vec<Problem>> {
        let mut bound = Bound { undeclared: std::mem::take(&mut self.undeclared), ..Bound::default() };
        for argument in &self.operation.arguments {
            let Place::Parameter(index) = argument.place else { continue };
            let parameter = &self.operation.parameters[index];
            match self.parameters.iter().find(|(given, _)| given.name == argument.name) {
                Some((_, given)) => {
                    let unpacked = unpack_untyped(given, &argument.schema)
                        .filter(|_| self.validates && parameter.serialization.is_json());
                    let value = checker.value(
                        &argument.name,
                        &argument.schema,
                        &argument.description,
                        unpacked.as_ref().unwrap_or(given),
                    );
                    // In a URL, `5` and `"5"` are the same.
                    if scalar(given) != scalar(&value) {
                        differences(&argument.name, given, &value, &mut bound.mended);
                    }
                    bound.parameters.push((index, value));
                }
                None if let Some(only) = &argument.only_value => bound.parameters.push((index, only.clone())),
                None if argument.required && (self.validates || parameter.location == Location::Path) => {
                    checker.problems.push(missing(&argument.name, &argument.schema, &argument.description));
                }
                None => {}
            }
        }
        if let Some((body, given)) =
            self.operation.body.as_ref().and_then(|body| Some((body, self.whole(body, &mut checker)?)))
        {
            let path = if self.has_fields() { "" } else { "body" };
            let unpacked = unpack_untyped(&given, &body.schema).filter(|_| self.validates);
            let given = self.with_twins(given, &bound);
            checker.enter_body(body);
            let value = checker.value(path, &body.schema, &body.description, unpacked.as_ref().unwrap_or(&given));
            differences(path, &given, &value, &mut bound.mended);
            bound.body = Some(value);
        }

        self.problems.append(&mut checker.problems);
        if self.unknown {
            let mut names: Vec<_> = self.operation.arguments.iter().map(|argument| argument.name.clone()).collect();
            if names.len() > MAX_NAMES_LISTED {
                names.splice(MAX_NAMES_LISTED.., [format!("… (see {})", crate::names::DESCRIBE)]);
            }
            self.problems.push(Problem::OnlyThese(names));
        }
        bound.dropped_nulls = checker.dropped_nulls;
        if self.problems.is_empty() { Ok(bound) } else { Err(self.problems) }
    }

    fn has_fields(&self) -> bool {
        self.operation.arguments.iter().all(|argument| argument.place != Place::Body)
    }

    /// The body as it was given, from its fields and from `body`. `None` when none is to be sent.
    fn whole(&mut self, body: &Body, checker: &mut Checker) -> Option<Value> {
        let fields = std::mem::take(&mut self.fields);
        match self.whole_body.take() {
            None if !fields.is_empty() || body.required && (self.has_fields() || body.schema.is(Type::Object)) => {
                Some(fields.into())
            }
            None => {
                checker.problems.extend(
                    (body.required && self.validates).then(|| missing("body", &body.schema, &body.description)),
                );
                None
            }
            Some(Value::Object(whole)) => Some(whole.into_iter().chain(fields).collect()),
            Some(whole) => {
                self.problems.extend(fields.keys().cloned().map(Problem::BesideBody));
                Some(whole)
            }
        }
    }

    /// Adds what the query and the body both declare. A server that gets a body may read it from there alone.
    fn with_twins(&self, mut body: Value, bound: &Bound) -> Value {
        let twins =
            self.operation.arguments.iter().filter_map(|one| Some((one.also_in_body.as_ref()?, bound.get(one)?)));
        for (field, value) in twins {
            let is_list = self
                .body_objects
                .iter()
                .filter_map(|object| object.property(field))
                .any(|schema| schema.is(Type::Array));
            body.as_object_mut().map(|fields| fields.insert(field.clone(), as_list_or_item(value, is_list)));
        }
        body
    }
}

/// A list of one and its item say the same.
fn as_list_or_item(value: &Value, is_list: bool) -> Value {
    match value {
        Value::Array(items) if !is_list && items.len() == 1 => items[0].clone(),
        _ if is_list && !value.is_array() => vec![value.clone()].into(),
        _ => value.clone(),
    }
}
