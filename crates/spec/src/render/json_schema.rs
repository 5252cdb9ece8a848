//! An operation's arguments as JSON Schema that hosts and model vendors accept: an object at the root,
//! plain keys, no `$ref`, and a bounded size.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::MAX_LEVELS;
use super::media::{OtherShape, choices};
use crate::prose::{plain, shorten, visible};
use crate::{Argument, Extra, Location, Operation, Place, Schema, Side, Type};

/// One host strips a larger schema of all its descriptions, so we give up detail ourselves.
const MAX_BYTES: usize = 4600;
const HOPELESS_NODES: usize = 400;
const MOST_MEDIA_TYPES: usize = 12;
/// Where no object is opened, lists are followed this far: to the items of a list of lists.
const LIST_LEVELS: usize = 2;

/// Levels of objects opened, bytes of an argument's description, bytes of a nested one, and enum values.
const DETAILS: [(usize, usize, usize, usize); 6] =
    [(4, 2000, 400, 100), (2, 2000, 100, 100), (1, 2000, 0, 60), (0, 400, 0, 40), (0, 120, 0, 20), (0, 0, 0, 12)];

/// The richest schema that fits. It names every argument, but for those outside the path that have one possible value.
pub fn input_schema(operation: &Operation) -> Map<String, Value> {
    let is_in_path = |one: &Argument| matches!(one.place, Place::Parameter(at) if operation.parameters[at].location == Location::Path);
    let mut properties = Map::new();
    for (depth, note_bytes, nested_note_bytes, max_values) in DETAILS {
        let levels = if depth == 0 { LIST_LEVELS } else { MAX_LEVELS };
        let mut writer = Writer { levels, nested_note_bytes, max_values, ancestors: vec![], nodes: 0 };
        properties = (operation.arguments.iter().filter(|one| one.only_value.is_none() || is_in_path(one)))
            .map(|one| (one.alias.clone(), writer.described(&one.schema, &one.description, note_bytes, depth)))
            .collect();
        if writer.nodes <= HOPELESS_NODES && serde_json::to_vec(&properties).is_ok_and(|json| json.len() <= MAX_BYTES) {
            break;
        }
    }
    operation.arguments.iter().filter(|one| !one.has_telling_alias()).for_each(|one| name_alias(&mut properties, one));
    add_other_shapes(&mut properties, operation);
    for (name, offers) in choices(operation) {
        let offers: Vec<_> = offers.iter().take(MOST_MEDIA_TYPES).map(|offer| visible(offer)).collect();
        properties.insert(name, json!({"type": "string", "enum": offers}));
    }
    let body_is_required = operation.body.as_ref().is_some_and(|body| body.required);
    let required = operation.arguments.iter().filter(|one| {
        (one.required || one.only_value.is_some() && is_in_path(one))
            && (body_is_required || !matches!(one.place, Place::BodyField(_)))
    });
    object(properties, required.map(|argument| argument.alias.clone()).collect())
}

/// Says what an alias stands for, even where no other description had room.
fn name_alias(properties: &mut Map<String, Value>, argument: &Argument) {
    if let Some(schema) = properties.get_mut(&argument.alias) {
        let meaning = schema["description"].as_str().unwrap_or("");
        schema["description"] =
            format!("Sent as {}. {meaning}", shorten(&visible(&argument.name), 200)).trim_end().into();
    }
}

/// A host that checks arguments would otherwise refuse a JSON Patch, or text, as the `body`.
fn add_other_shapes(properties: &mut Map<String, Value>, operation: &Operation) {
    let is_taken = operation.arguments.iter().any(|one| one.alias == "body" && one.place != Place::Body);
    let others = OtherShape::of(operation).into_iter().filter(|_| !is_taken).map(|shape| match shape {
        OtherShape::JsonPatch => json!({"type": "array", "items": {"type": "object"}, "description": "JSON Patch"}),
        OtherShape::Text => json!({"type": "string", "description": "The whole body as text"}),
    });
    let mut forms: Vec<_> = properties.get("body").cloned().into_iter().chain(others).collect();
    let body = if forms.len() > 1 { Some(json!({"anyOf": forms})) } else { forms.pop() };
    properties.extend(body.map(|body| ("body".into(), body)));
}

fn object(properties: Map<String, Value>, required: Vec<String>) -> Map<String, Value> {
    let mut schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

struct Writer {
    levels: usize,
    nested_note_bytes: usize,
    max_values: usize,
    ancestors: Vec<Schema>,
    nodes: usize,
}

impl Writer {
    fn described(&mut self, schema: &Schema, description: &str, note_bytes: usize, depth: usize) -> Value {
        let mut json = self.schema(schema, depth);
        if let Some(default) = schema.default.as_ref().filter(|default| is_scalar(default)) {
            json.insert("default".into(), default.clone());
        }
        if note_bytes > 0 {
            // A pattern goes into the text because one that a vendor cannot compile fails the whole request.
            let pattern = schema
                .pattern
                .as_ref()
                .filter(|pattern| pattern.len() <= 100)
                .map(|pattern| format!(" Pattern: {}", visible(pattern)));
            let note = shorten(&plain(description), note_bytes) + &pattern.unwrap_or_default();
            json.extend((!note.is_empty()).then(|| ("description".into(), note.trim().into())));
        }
        json.into()
    }

    fn schema(&mut self, schema: &Schema, depth: usize) -> Map<String, Value> {
        self.nodes += 1;
        // Once the schema cannot fit, each argument keeps only its own type and that of its items.
        let levels = if self.nodes > HOPELESS_NODES { 1 } else { self.levels };
        if self.ancestors.len() > levels {
            return Map::new();
        }
        let is_recursive = self.ancestors.iter().any(|ancestor| ancestor.is_same(schema));
        if is_recursive && !schema.is(Type::Object) {
            return Map::new();
        }
        let depth = if is_recursive || self.nodes > HOPELESS_NODES { 0 } else { depth };
        self.ancestors.push(schema.clone());
        let choices = if schema.has_properties() { vec![schema.clone()] } else { schema.choices() };
        let forms: IndexSet<_> =
            choices.iter().map(|choice| self.single(choice, schema.nullable || choice.nullable, depth)).collect();
        self.ancestors.pop();
        match <[_; 1]>::try_from(Vec::from_iter(forms)) {
            Ok([only]) => only,
            Err(several) => Map::from_iter([("anyOf".into(), several.into())]),
        }
    }

    fn single(&mut self, schema: &Schema, nullable: bool, depth: usize) -> Map<String, Value> {
        if schema.is_binary() {
            let text = json!({"type": "string"});
            let by_path = json!({"type": "object", "properties": {"file": {"type": "string", "description": "Path"}}, "required": ["file"]});
            let inline = json!({"type": "object", "properties": {"name": text, "text": text, "base64": text}, "required": ["name"]});
            return Map::from_iter([("anyOf".into(), json!([by_path, inline, text]))]);
        }
        let mut json = if schema.is(Type::Object) { self.object(schema, depth) } else { Map::new() };
        let mut types: Vec<_> = schema.types.iter().map(|kind| kind.as_str()).collect();
        types.extend((nullable && !types.is_empty() && !schema.is(Type::Null)).then_some("null"));
        match types.as_slice() {
            [] => None,
            [only] => json.insert("type".into(), (*only).into()),
            several => json.insert("type".into(), several.into()),
        };
        if schema.is(Type::Array) {
            json.insert(
                "items".into(),
                schema.items().map(|items| self.schema(&items, depth)).unwrap_or_default().into(),
            );
        }
        if (1..=self.max_values).contains(&schema.values.len()) && schema.values.iter().all(is_scalar) {
            // Hosts refuse an enum that repeats a value.
            let values: IndexSet<_> = schema.values.iter().cloned().chain(nullable.then_some(Value::Null)).collect();
            json.insert(if schema.values_are_open { "examples" } else { "enum" }.into(), Value::from_iter(values));
        }
        for (bound, inclusive, exclusive) in
            [(&schema.minimum, "minimum", "exclusiveMinimum"), (&schema.maximum, "maximum", "exclusiveMaximum")]
        {
            if let Some(bound) =
                bound.as_ref().filter(|bound| bound.value.as_f64().is_some_and(|value| value.abs() < 1e9))
            {
                json.insert(if bound.exclusive { exclusive } else { inclusive }.into(), bound.value.clone().into());
            }
        }
        let counts = [
            ("minLength", schema.min_length),
            ("maxLength", schema.max_length),
            ("minItems", schema.min_items),
            ("maxItems", schema.max_items),
        ];
        json.extend(
            counts.into_iter().filter_map(|(key, count)| {
                Some((key.into(), count.filter(|count| (1..=1000).contains(count))?.into()))
            }),
        );
        json.extend(
            schema
                .format
                .as_ref()
                .filter(|_| schema.is(Type::String))
                .map(|format| ("format".into(), visible(format).into())),
        );
        json
    }

    fn object(&mut self, schema: &Schema, depth: usize) -> Map<String, Value> {
        let Some(depth) = depth.checked_sub(1) else { return Map::new() };
        let fields = schema.fields(Side::Request);
        let properties = fields.iter().map(|field| {
            (field.name.clone(), self.described(&field.schema, &field.schema.meaning(), self.nested_note_bytes, depth))
        });
        let required = fields.iter().filter(|field| field.required).map(|field| field.name.clone()).collect();
        let mut json = if fields.is_empty() { Map::new() } else { object(properties.collect(), required) };
        if let Extra::Allowed(values) = schema.extra() {
            json.insert("additionalProperties".into(), self.schema(&values, depth).into());
        }
        json
    }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}
