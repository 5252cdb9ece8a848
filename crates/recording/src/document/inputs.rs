//! The parameters and the body of an operation. Little but the path is known to be required.

use apilens_words::{Vocabulary, folded};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::{Samples, put};
use crate::call::{self, Body, Content, Field, Inputs};
use crate::credentials::{Place, Scheme};
use crate::privacy::words::{is_common, is_mostly_common};
use crate::privacy::{RecordedValues, graphql_outline, xml_outline};
use crate::schema::{Shape, Side};

const MAX_VALUES_SHOWN: usize = 8;
/// Headers that a browser, a proxy or a tracer adds, or that the document states in another way.
const AUTOMATIC_HEADERS: Vocabulary = Vocabulary::new(
    "accept accept-charset accept-encoding accept-language authorization baggage cache-control connection \
     content-length content-type cookie date dnt expect host if-modified-since if-none-match keep-alive newrelic origin \
     postman-token pragma priority purpose referer sentry-trace te traceparent tracestate transfer-encoding \
     upgrade-insecure-requests user-agent via x-client-data x-real-ip",
);
const AUTOMATIC_OPENINGS: [&str; 7] = [":", "sec-", "proxy-", "x-forwarded-", "x-datadog-", "x-b3-", "x-newrelic-"];

/// All that was seen of one parameter, or of one field of a form.
#[derive(Default)]
struct Input {
    name: String,
    description: String,
    shape: Shape,
    shown: IndexSet<String>,
    is_sent: bool,
}

impl Input {
    /// The value that says which version of the API is meant, or that a script is calling. Callers need not give it.
    fn constant(&self) -> Option<&String> {
        let name = folded(&self.name);
        let is_version = name.ends_with("apiversion") || name.ends_with("version") && self.name.contains('-');
        self.shown.first().filter(|_| self.is_sent && self.shown.len() == 1 && (is_version || name == "xrequestedwith"))
    }

    fn description(&self) -> String {
        let shown: Vec<_> = self.shown.iter().take(MAX_VALUES_SHOWN).map(|value| format!("`{value}`")).collect();
        let recorded = if shown.is_empty() { String::new() } else { format!("Recorded as {}.", shown.join(" or ")) };
        format!("{} {recorded}", self.description).trim().into()
    }
}

/// Gathers the fields of each request by name.
fn gather<'a>(requests: impl Iterator<Item = &'a [Field]>, place: Place, values: &RecordedValues) -> Vec<Input> {
    let mut inputs: IndexMap<String, Input> = IndexMap::new();
    for fields in requests {
        let mut by_name: IndexMap<String, Vec<&Field>> = IndexMap::new();
        for field in fields.iter().filter(|field| is_named(field, values)) {
            let key = if place == Place::Header { field.name.to_ascii_lowercase() } else { field.name.clone() };
            by_name.entry(key).or_default().push(field);
        }
        for (key, given) in by_name {
            let input = inputs.entry(key).or_insert_with(|| Input { name: given[0].name.clone(), ..Input::default() });
            input.shape.add_texts(&given);
            input.is_sent |= given.iter().any(|field| !field.is_disabled);
            for Field { name, value, description, .. } in given {
                if input.description.is_empty() {
                    input.description = values.scrub(description);
                }
                input.shown.extend(values.admits_value(name, value).then(|| value.clone()));
            }
        }
    }
    inputs.into_values().collect()
}

/// A value may stand alone in a query, or be the key in `scores[ada]`.
fn is_named(Field { name, value, description, .. }: &Field, values: &RecordedValues) -> bool {
    let is_bare = value.is_empty() && description.is_empty() && !is_mostly_common(name);
    let keys = name.split(['[', ']']).skip(usize::from(!is_bare));
    let mut keys = keys.filter(|key| key.contains(char::is_alphabetic) && !is_common(key));
    values.admits_name(name) && !keys.any(|key| values.has(key))
}

/// Those of the requests that worked, where any did.
fn requests<'a>(samples: &'a Samples) -> impl Iterator<Item = &'a Inputs> {
    let is_refused =
        |call: &call::Call| call.name.is_empty() && call.answers.iter().any(|one| matches!(one.status, 400 | 422));
    let has_good_one = samples.iter().any(|(call, _)| !is_refused(call));
    samples.iter().filter(move |(call, _)| !(has_good_one && is_refused(call))).flat_map(|(call, _)| &call.inputs)
}

pub(super) fn parameters(samples: &Samples, schemes: &[&Scheme], fixed: &str, values: &RecordedValues) -> Vec<Value> {
    let mut parameters = in_path(samples, values);
    let query = gather(requests(samples).map(|inputs| &inputs.query[..]), Place::Query, values);
    let headers = gather(requests(samples).map(|inputs| &inputs.headers[..]), Place::Header, values);
    let query = query.into_iter().filter(|input| input.name != fixed).map(|input| (Place::Query, input));
    let headers = headers.into_iter().filter(|input| !is_automatic(&input.name)).map(|input| (Place::Header, input));
    for (place, input) in query.chain(headers) {
        if !schemes.iter().any(|scheme| scheme.is_at(place, &input.name)) {
            let mut parameter = json!({"name": input.name, "in": place.as_str()});
            match input.constant() {
                Some(value) => {
                    put(&mut parameter, "description", input.description.clone());
                    parameter["required"] = true.into();
                    parameter["schema"] = json!({"type": "string", "enum": [value]});
                }
                None => {
                    put(&mut parameter, "description", input.description());
                    parameter["schema"] = input.shape.to_text_schema();
                }
            }
            parameters.push(parameter);
        }
    }
    parameters
}

fn is_automatic(header: &str) -> bool {
    let header = header.to_ascii_lowercase();
    AUTOMATIC_HEADERS.has(&header) || AUTOMATIC_OPENINGS.iter().any(|opening| header.starts_with(opening))
}

fn in_path(samples: &Samples, values: &RecordedValues) -> Vec<Value> {
    let parameter = |(index, (name, _)): (usize, &(String, String))| {
        let stated = samples.iter().flat_map(|(call, _)| &call.address.variables).filter(|field| field.name == *name);
        let found = samples.iter().map(|(_, template)| Field::new(name, &template.variables[index].1));
        let given: Vec<_> = stated.cloned().chain(found).collect();
        let mut shape = Shape::default();
        given.iter().for_each(|field| shape.add_texts(&[field]));

        let mut parameter = json!({"name": name, "in": "path", "required": true});
        let description = given.iter().find(|field| !field.description.is_empty());
        put(&mut parameter, "description", description.map(|field| values.scrub(&field.description)));
        parameter["schema"] = shape.to_text_schema();
        parameter
    };
    samples[0].1.variables.iter().enumerate().map(parameter).collect()
}

pub(super) fn body(samples: &Samples, values: &RecordedValues, gap: &mut dyn FnMut(&str)) -> Option<Value> {
    let mut by_type: IndexMap<&str, Vec<&Body>> = IndexMap::new();
    for body in requests(samples).filter_map(|inputs| inputs.body.as_ref()) {
        by_type.entry(&body.media_type).or_default().push(body);
    }
    let mut request = json!({});
    for (media_type, bodies) in by_type {
        let schema = body_schema(&bodies, Side::Request, values);
        if schema == json!({}) {
            gap("its body was not recorded, or is not valid JSON");
        }
        request["content"][media_type]["schema"] = schema;
    }
    request.get("content")?;
    let is_always_sent = samples.iter().all(|(call, _)| call.inputs.first().is_some_and(|one| one.body.is_some()));
    put(&mut request, "required", is_always_sent.then_some(true));
    Some(request)
}

/// The schema of bodies that have one media type.
pub(super) fn body_schema(bodies: &[&Body], side: Side, values: &RecordedValues) -> Value {
    let (mut shape, mut forms) = (Shape::default(), vec![]);
    for body in bodies {
        match &body.content {
            Content::Json(value) => shape.add_json(value, side, values),
            Content::Form(fields) => forms.push(&fields[..]),
            Content::Text(_) | Content::Unread => {}
        }
    }
    let outline = bodies.iter().filter(|_| side == Side::Request).find_map(|body| outline(body, values));
    let recorded = outline.map(|outline| format!("Recorded as `{outline}`"));
    match bodies[0] {
        Body { media_type, .. } if call::is_json(media_type) => {
            let mut schema = shape.to_schema();
            schema.pointer_mut("/properties/query").into_iter().for_each(|it| put(it, "description", recorded.clone()));
            schema
        }
        Body { content: Content::Form(_), .. } => {
            let mut schema = json!({"type": "object"});
            for input in gather(forms.into_iter(), Place::Query, values) {
                let mut field = input.shape.to_text_schema();
                put(&mut field, "description", input.description());
                schema["properties"][input.name] = field;
            }
            schema
        }
        Body { content: Content::Text(_), .. } => {
            let mut schema = json!({"type": "string"});
            put(&mut schema, "description", recorded);
            schema
        }
        _ => json!({"type": "string", "format": "binary"}),
    }
}

/// The form of a GraphQL or XML request.
pub(super) fn outline(body: &Body, values: &RecordedValues) -> Option<String> {
    match &body.content {
        Content::Text(text) => xml_outline(text, values),
        _ => body.graphql().map(|query| graphql_outline(query, values)),
    }
}
