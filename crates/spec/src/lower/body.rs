//! The request body, in the one media type that suits a model best.

use std::sync::Arc;

use indexmap::IndexMap;

use super::operation::{schema, swagger_media_types};
use super::parameter::{Declared, serialization};
use crate::document::Document;
use crate::json::Object;
use crate::schema::{Facts, Link};
use crate::{Body, Location, MediaKind, Schema, Side, Type};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
const BYTES: &str = "application/octet-stream";

pub(super) fn body(document: &Arc<Document>, operation: &Object, declared: &[Declared]) -> Option<Body> {
    let mut offers = request_body(document, operation);
    if offers.is_empty() {
        offers = swagger_body(document, operation, declared);
    }
    offers.extend(swagger_form(document, operation, declared));
    if offers.len() > 1 {
        // Only multipart can carry a file beside other fields, and plain JSON is safer than a variant of it.
        offers.sort_by_cached_key(|body| {
            (!takes_file(body), body.kind, !body.media_type.starts_with(JSON) || body.media_type.contains('+'))
        });
    }
    offers.into_iter().next()
}

fn takes_file(body: &Body) -> bool {
    body.kind == MediaKind::Multipart
        && body.schema.fields(Side::Request).iter().any(|field| field.schema.element().is_binary())
}

fn request_body(document: &Arc<Document>, operation: &Object) -> Vec<Body> {
    let Some(node) = operation.get("requestBody") else { return vec![] };
    let Some((_, request)) = document.follow(node) else {
        return vec![offer(document, JSON, schema(document, None), &Object::default())];
    };
    let offers = request.object("content");
    let offers = offers.iter().map(|(media_type, content)| {
        let content = document.object(content);
        let encodings = content.object("encoding");
        Body {
            encodings: encodings
                .iter()
                .map(|(name, node)| (name.into(), serialization(&node.object(), Location::Query)))
                .collect(),
            ..offer(document, media_type, schema(document, content.get("schema")), &request)
        }
    });
    offers.collect()
}

fn swagger_body(document: &Arc<Document>, operation: &Object, declared: &[Declared]) -> Vec<Body> {
    let Some(parameter) = declared.iter().rfind(|parameter| parameter.is_in("body")) else { return vec![] };
    let mut media_types = swagger_media_types(document, operation, "consumes");
    if media_types.is_empty() {
        media_types.push("*/*".into());
    }
    let schema = schema(document, Some(parameter.schema_node()));
    media_types.iter().map(|media_type| offer(document, media_type, schema.clone(), &parameter.object)).collect()
}

fn swagger_form(document: &Arc<Document>, operation: &Object, declared: &[Declared]) -> Option<Body> {
    let fields: Vec<_> = declared.iter().filter(|parameter| parameter.is_in("formData")).collect();
    fields.first()?;
    let facts = Facts {
        types: vec![Type::Object],
        properties: fields
            .iter()
            .map(|field| (field.name.clone(), Link::At(document.span(field.schema_node()))))
            .collect(),
        required: fields
            .iter()
            .filter(|field| field.object.is_true("required"))
            .map(|field| field.name.clone())
            .collect(),
        ..Facts::default()
    };
    let multipart = Body {
        required: !facts.required.is_empty(),
        encodings: fields
            .iter()
            .map(|field| (field.name.clone(), serialization(&field.object, Location::Query)))
            .collect(),
        ..offer(document, MULTIPART, Schema::new(document, &Link::Made(facts.into())), &Object::default())
    };
    let consumed: Vec<_> =
        swagger_media_types(document, operation, "consumes").iter().map(|one| MediaKind::of(one)).collect();
    if takes_file(&multipart) || consumed.contains(&MediaKind::Multipart) && !consumed.contains(&MediaKind::Form) {
        Some(multipart)
    } else {
        Some(Body { media_type: FORM.into(), kind: MediaKind::Form, ..multipart })
    }
}

/// `holder` is the object that says whether the body is required, and what it is for.
fn offer(document: &Arc<Document>, media_type: &str, mut schema: Schema, holder: &Object) -> Body {
    let media_type = match media_type.trim() {
        "*/*" | "application/*" | "" if schema.is_binary() => BYTES,
        "*/*" | "application/*" | "application/*+json" | "" => JSON,
        "text/*" => "text/plain",
        stated => stated,
    };
    let kind = MediaKind::of(media_type);
    // Such a body is sent as the caller writes it, whatever structure the schema gives it.
    if kind >= MediaKind::Text && !(kind == MediaKind::Text && schema.types == [Type::String]) {
        let format = if kind == MediaKind::Binary || schema.is_binary() { "binary" } else { media_type };
        let facts = Facts {
            types: vec![Type::String],
            format: Some(format.into()),
            description: schema.description.clone(),
            ..Facts::default()
        };
        schema = Schema::new(document, &Link::Made(facts.into()));
    }
    // Some documents give a lone file as the schema, and leave the usual name of its part unsaid.
    if kind == MediaKind::Multipart && schema.types == [Type::String] {
        let part = Link::Made(Facts { format: Some("binary".into()), ..Facts::clone(&schema) }.into());
        let facts = Facts {
            types: vec![Type::Object],
            properties: [("file".into(), part)].into(),
            required: vec!["file".into()],
            ..Facts::default()
        };
        schema = Schema::new(document, &Link::Made(facts.into()));
    }
    Body {
        media_type: media_type.into(),
        kind,
        required: holder.is_true("required"),
        description: holder.prose("description"),
        schema,
        encodings: IndexMap::new(),
    }
}
