//! An operation's responses.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::Writer;
use super::render::Side;
use crate::eval::schema::{Kind, Schema};
use crate::exchange::{JSON, Reply, status};
use crate::routing::Endpoint;

/// Neighbouring routes share their middleware, so few are needed at a time.
const MAX_KEPT_ERRORS: usize = 256;

impl<'a> Writer<'_, 'a> {
    pub(super) fn responses(&mut self, endpoint: &Endpoint<'a>, declared: &Json) -> Json {
        let stated =
            declared["responses"].as_object().into_iter().flatten().filter(|(_, response)| response.is_object());
        let mut responses: BTreeMap<_, _> =
            stated.map(|(key, response)| (key.clone(), declared_response(key, response))).collect();
        let states_success = responses.keys().any(|key| key.starts_with(['2', '3']));

        let mut by_status: BTreeMap<String, Vec<&Reply<'a>>> = BTreeMap::new();
        for reply in &endpoint.replies {
            if reply.status.is_none() && !states_success {
                self.ev.gap(
                    reply.site,
                    "this status is computed when the program runs, so the response is given as `default`",
                );
            }
            if reply.status.is_some() || !states_success {
                by_status
                    .entry(reply.status.map_or("default".to_owned(), |it| it.to_string()))
                    .or_default()
                    .push(reply);
            }
        }
        for (key, replies) in by_status {
            let response = responses.entry(key).or_insert_with_key(|key| json!({ "description": phrase(key) }));
            if response.get("content").is_none()
                && let Some(content) = self.shared_content(&replies)
            {
                response["content"] = content;
            }
        }
        let has_success = responses.keys().any(|key| key.starts_with(['1', '2', '3', 'd']));
        if responses.is_empty() || !has_success && !endpoint.has_all_replies {
            self.ev
                .gap(endpoint.site, "no successful response was found: it is made by code that could not be followed");
            responses.insert("default".to_owned(), json!({ "description": phrase("default") }));
        }
        self.count_envelope(endpoint, &responses);
        responses.into_iter().collect()
    }

    /// Most errors come from middleware, whose replies are the same for route after route.
    fn shared_content(&mut self, replies: &[&Reply<'a>]) -> Option<Json> {
        if replies[0].status < Some(400) {
            return self.content(replies);
        }
        let contents = replies.iter().filter_map(|reply| reply.content);
        let key: Vec<_> =
            contents.map(|(media_type, schema)| (media_type, std::ptr::from_ref(schema).addr())).collect();
        if let Some(known) = self.error_contents.get(&key) {
            return known.clone();
        }
        let content = self.content(replies);
        if self.error_contents.len() == MAX_KEPT_ERRORS {
            self.error_contents.clear();
        }
        self.error_contents.insert(key, content.clone());
        content
    }

    fn content(&mut self, replies: &[&Reply<'a>]) -> Option<Json> {
        let ev = self.ev;
        let mut by_media_type: IndexMap<&str, Vec<&'a Schema<'a>>> = IndexMap::new();
        for (media_type, schema) in replies.iter().filter_map(|reply| reply.content) {
            let schemas = by_media_type.entry(media_type).or_default();
            if !schemas.iter().any(|known| std::ptr::eq(*known, schema)) {
                schemas.push(schema);
            }
        }
        let mut content = None;
        for (media_type, schemas) in by_media_type {
            // One unknown body must not hide the others, nor they it.
            let (unknown, known): (Vec<_>, Vec<_>) =
                schemas.into_iter().partition(|it| matches!(ev.resolved(it).kind, Kind::Any));
            let schema = match (known.is_empty(), unknown.is_empty()) {
                (true, _) => Schema::ANY,
                (false, true) => ev.merged(known),
                (false, false) => ev.alloc(Schema::of(Kind::Union {
                    options: ev.slice(&[ev.merged(known), Schema::ANY]),
                    discriminator: None,
                })),
            };
            let mut schema = self.renderer.render(schema, Side::Output, replies[0].site);
            if replies[0].status >= Some(400) {
                schema = self.shared_error(schema);
            }
            content.get_or_insert(json!({}))[media_type] =
                if schema == json!({}) { schema } else { Json::from_iter([("schema", schema)]) };
        }
        content
    }

    /// Middleware gives hundreds of routes the same errors, so one of some size is written once. It is named by its
    /// content, which no other route can change.
    fn shared_error(&mut self, schema: Json) -> Json {
        if schema["properties"].as_object().is_none_or(|fields| fields.len() < 3) && schema["anyOf"].is_null() {
            return schema;
        }
        let name = format!("Error_{:08x}", xxhash_rust::xxh3::xxh3_64(schema.to_string().as_bytes()) as u32);
        if *self.renderer.components.entry(name.clone()).or_insert_with(|| schema.clone()) != schema {
            return schema;
        }
        json!({ "$ref": format!("#/components/schemas/{name}") })
    }

    fn count_envelope(&mut self, endpoint: &Endpoint<'a>, responses: &BTreeMap<String, Json>) {
        let mut bodies = responses
            .iter()
            .filter(|(key, _)| key.starts_with('2'))
            .filter_map(|(_, it)| it["content"].get(JSON))
            .peekable();
        if bodies.peek().is_none() {
            return;
        }
        self.coverage.json_responses += 1;
        if bodies.any(|body| {
            body.get("schema").is_some_and(|schema| *schema != json!({}) && *schema != json!({ "type": "object" }))
        }) {
            self.coverage.envelopes += 1;
        } else {
            let reply = endpoint.replies.iter().find(|reply| reply.status.is_some_and(|status| status < 300));
            self.ev.gap(
                reply.map_or(endpoint.site, |it| it.site),
                "the shape of this response is left out: the source does not state it",
            );
        }
    }
}

/// A declared response with only what a Response Object may hold.
fn declared_response(key: &str, declared: &Json) -> Json {
    let mut response = json!({ "description": declared["description"].as_str().unwrap_or(phrase(key)) });
    if declared["content"].is_object() {
        response["content"] = declared["content"].clone();
    }
    // `@hono/zod-openapi` also takes the headers as one object schema.
    match (declared["headers"]["properties"].as_object(), &declared["headers"]) {
        (Some(fields), _) => {
            response["headers"] = fields.iter().map(|(name, it)| (name, json!({ "schema": it }))).collect()
        }
        (None, Json::Object(headers)) if headers.values().all(|it| it["schema"].is_object()) => {
            response["headers"] = headers.clone().into()
        }
        _ => {}
    }
    response
}

fn phrase(key: &str) -> &'static str {
    key.parse().ok().and_then(status::phrase).unwrap_or("Response")
}
