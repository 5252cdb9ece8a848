//! Turns an operation of Swagger 2 or OpenAPI 3.0, as people write it, into OpenAPI 3.1 with no references.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json, json};

use crate::exchange::JSON;

const MAX_DEPTH: usize = 16;
const MAX_NODES: usize = 20_000;
const PROSE: [&str; 6] = ["summary", "description", "operationId", "tags", "deprecated", "security"];
/// What a parameter of Swagger 2 has beside the keywords of its schema.
const OF_PARAMETER: [&str; 6] = ["name", "in", "description", "required", "collectionFormat", "allowEmptyValue"];
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

pub(super) struct Upgrade<'j> {
    shared: &'j Json,
    /// The references that are being written. One that leads to itself ends there.
    open: Vec<String>,
    nodes_left: usize,
    pub unresolved: BTreeSet<String>,
}

impl<'j> Upgrade<'j> {
    pub fn new(shared: &'j Json) -> Self {
        Self { shared, open: Vec::new(), nodes_left: MAX_NODES, unresolved: BTreeSet::new() }
    }

    pub fn operation(&mut self, written: &Json) -> Json {
        let mut operation: Json = PROSE.into_iter().filter_map(|key| Some((key, written.get(key)?.clone()))).collect();
        if let Some(tag) = written["tags"].as_str() {
            operation["tags"] = json!([tag]);
        }
        let (mut parameters, mut form) = (Vec::new(), json!({ "type": "object" }));
        for parameter in written["parameters"].as_array().into_iter().flatten() {
            let parameter = self.followed(parameter);
            let Some(name) = parameter["name"].as_str() else { continue };
            let own =
                parameter.as_object().into_iter().flatten().filter(|(key, _)| !OF_PARAMETER.contains(&key.as_str()));
            let mut schema =
                parameter.get("schema").cloned().unwrap_or_else(|| own.map(|(key, it)| (key, it.clone())).collect());
            let mut kept: Json =
                OF_PARAMETER[..4].iter().filter_map(|key| Some((*key, parameter.get(key)?.clone()))).collect();
            match parameter["in"].as_str() {
                Some("body") if parameter["schema"].is_object() => {
                    kept["content"] = self.content(&json!({ JSON: { "schema": schema } }));
                    operation["requestBody"] = kept;
                }
                // Authors also list the fields of a JSON body one by one.
                Some(place @ ("formData" | "body")) => {
                    super::fill(&mut schema, kept.as_object_mut().map_or(Json::Null, field_of));
                    form["properties"][name] = schema;
                    form["x-in"] = place.into();
                }
                _ => {
                    kept["schema"] = Some(self.schema(&schema, 0)).filter(|it| *it != json!({})).into();
                    parameters.push(kept);
                }
            }
        }
        if let Some(place) = form.as_object_mut().and_then(|form| form.shift_remove("x-in")) {
            let has_file = form["properties"].as_object().into_iter().flatten().any(|(_, it)| it["type"] == "file");
            let usual = match () {
                () if place == "body" => JSON,
                () if has_file => "multipart/form-data",
                () => "application/x-www-form-urlencoded",
            };
            let media_type = written["consumes"][0].as_str().unwrap_or(usual);
            operation["requestBody"] = json!({ "content": self.content(&json!({ media_type: { "schema": form } })) });
        }
        operation["parameters"] = parameters.into();
        if let Some(body) = written.get("requestBody") {
            operation["requestBody"] = self.message(body);
        }
        for (status, response) in written["responses"].as_object().into_iter().flatten() {
            if status == "default" || status.len() == 3 && status.starts_with(['1', '2', '3', '4', '5']) {
                operation["responses"][status] = self.message(response);
            }
        }
        operation
    }

    /// A request body or a response. Content that says nothing is left to inference.
    fn message(&mut self, written: &Json) -> Json {
        let written = self.followed(written);
        let is_sound = |key: &&str| {
            written[key].is_string() && *key == "description" || written[key].is_boolean() && *key == "required"
        };
        let mut message: Json =
            ["description", "required"].into_iter().filter(is_sound).map(|key| (key, written[key].clone())).collect();
        let content =
            written.get("content").cloned().unwrap_or_else(|| json!({ JSON: { "schema": written["schema"] } }));
        let content = self.content(&content);
        if content != json!({}) {
            message["content"] = content;
        }
        message
    }

    fn content(&mut self, written: &Json) -> Json {
        let media_types = written.as_object().into_iter().flatten().filter(|(media_type, _)| media_type.contains('/'));
        let schemas = media_types.map(|(media_type, media)| (media_type, self.schema(&media["schema"], 0)));
        schemas
            .filter(|(_, schema)| *schema != json!({}))
            .map(|(it, schema)| (it, json!({ "schema": schema })))
            .collect()
    }

    fn target(&mut self, reference: &str) -> Option<&'j Json> {
        let target = reference.strip_prefix('#').and_then(|pointer| self.shared.pointer(pointer));
        self.unresolved.extend(target.is_none().then(|| reference.to_owned()));
        target
    }

    fn followed(&mut self, written: &Json) -> Json {
        written["$ref"].as_str().map_or(Some(written), |reference| self.target(reference)).cloned().unwrap_or_default()
    }

    fn schema(&mut self, written: &Json, depth: usize) -> Json {
        let Some(members) = written.as_object().filter(|_| depth < MAX_DEPTH && self.nodes_left > 0) else {
            return json!({});
        };
        self.nodes_left -= 1;
        let mut schema = json!({});
        if let Some(reference) = written["$ref"].as_str().filter(|it| self.open.iter().all(|open| open != it)) {
            self.open.push(reference.into());
            schema = self.target(reference).map_or(schema, |target| self.schema(target, depth));
            self.open.pop();
        }
        for (keyword, value) in members {
            let mut inner = |written| self.schema(written, depth + 1);
            schema[keyword] = match (keyword.as_str(), value) {
                ("$ref" | "nullable" | "required" | "example" | "discriminator" | "xml", _) | (_, Json::Null) => {
                    continue;
                }
                ("properties", Json::Object(fields)) => fields.iter().map(|(name, it)| (name, inner(it))).collect(),
                ("allOf" | "anyOf" | "oneOf", Json::Array(parts)) => parts.iter().map(inner).collect(),
                ("items" | "not", _) | ("additionalProperties", Json::Object(_)) => inner(value),
                ("type", Json::String(name)) if name == "file" => "string".into(),
                ("type", Json::String(name)) if TYPES.contains(&&*name.to_lowercase()) => name.to_lowercase().into(),
                ("type", Json::String(_)) | ("exclusiveMinimum" | "exclusiveMaximum", Json::Bool(false)) => continue,
                ("exclusiveMinimum", Json::Bool(_)) if let Some(limit) = written.get("minimum") => limit.clone(),
                ("exclusiveMaximum", Json::Bool(_)) if let Some(limit) = written.get("maximum") => limit.clone(),
                _ if !value.is_object() || matches!(keyword.as_str(), "default" | "const") => value.clone(),
                _ => continue,
            };
        }
        if written["type"] == "file" {
            schema["format"] = "binary".into();
        }
        if written["nullable"] == true && schema["type"].is_string() {
            schema["type"] = json!([schema["type"], "null"]);
        }
        if let Some(example) = written.get("example") {
            schema["examples"] = json!([example]);
        }
        // Authors also say so on the field itself.
        let flagged = written["properties"].as_object().into_iter().flatten().filter(|(_, it)| it["required"] == true);
        let listed = written["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
        let required: indexmap::IndexSet<_> = listed.chain(flagged.map(|(name, _)| name.as_str())).collect();
        if !required.is_empty() {
            schema["required"] = required.into_iter().collect();
        }
        schema
    }
}

/// What a parameter says of itself as a field of a body.
fn field_of(parameter: &mut Map<String, Json>) -> Json {
    ["description", "required"].into_iter().filter_map(|key| Some((key, parameter.shift_remove(key)?))).collect()
}
