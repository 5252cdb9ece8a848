//! The request body in each media type that is offered, the one that suits a model best first.

use std::sync::Arc;

use indexmap::IndexMap;

use super::XmlSchema;
use super::operation::{schema, swagger_media_types};
use super::parameter::{Declared, serialization};
use crate::document::Document;
use crate::json::{Json, Object};
use crate::schema::{Facts, Link};
use crate::{Body, Location, MediaKind, Schema, Side, Type, subtype};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
const BYTES: &str = "application/octet-stream";

pub(super) fn bodies(document: &Arc<Document>, operation: &Object, declared: &[Declared]) -> Vec<Body> {
    let mut offers = request_body(document, operation);
    if offers.is_empty() {
        offers = swagger_body(document, operation, declared);
    }
    offers.extend(swagger_forms(document, operation, declared));
    if offers.len() > 1 {
        // Only multipart can carry a file beside other fields.
        offers.sort_by_cached_key(|body| (!takes_file(body), body.kind, oddness(body), !body.is_structured()));
    }
    offers
}

/// Plain JSON is safer than a variant of it. Of the patches, only a merge patch means what its fields seem to say.
fn oddness(body: &Body) -> u8 {
    match &*subtype(&body.media_type) {
        "json" if body.media_type.starts_with(JSON) => 0,
        "merge-patch+json" => 1,
        "json-patch+json" => 3,
        _ => 2,
    }
}

fn takes_file(body: &Body) -> bool {
    body.kind == MediaKind::Multipart
        && body.schema.fields(Side::Request).iter().any(|field| field.schema.element().is_binary())
}

fn request_body(document: &Arc<Document>, operation: &Object) -> Vec<Body> {
    let Some(node) = operation.get("requestBody") else { return vec![] };
    let Some((_, request)) = document.follow(node) else {
        return vec![offer(document, JSON, None, &Object::default())];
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
            ..offer(document, media_type, content.get("schema"), &request)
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
    let schema = Some(parameter.schema_node());
    media_types.iter().map(|media_type| offer(document, media_type, schema, &parameter.object)).collect()
}

fn swagger_forms(document: &Arc<Document>, operation: &Object, declared: &[Declared]) -> Vec<Body> {
    let fields: Vec<_> = declared.iter().filter(|parameter| parameter.is_in("formData")).collect();
    if fields.is_empty() {
        return vec![];
    }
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
        schema: Schema::new(document, &Link::Made(facts.into())),
        ..offer(document, MULTIPART, None, &Object::default())
    };
    let consumed: Vec<_> =
        swagger_media_types(document, operation, "consumes").iter().map(|one| MediaKind::of(one)).collect();
    let form = Body { media_type: FORM.into(), kind: MediaKind::Form, ..multipart.clone() };
    match (consumed.contains(&MediaKind::Form), consumed.contains(&MediaKind::Multipart)) {
        _ if takes_file(&multipart) => vec![multipart],
        (false, true) => vec![multipart],
        (true, true) => vec![form, multipart],
        (_, false) => vec![form],
    }
}

/// `holder` is the object that says whether the body is required, and what it is for.
fn offer(document: &Arc<Document>, stated: &str, node: Option<Json>, holder: &Object) -> Body {
    let mut schema = schema(document, node);
    let media_type = match stated.trim() {
        "*/*" | "application/*" | "" if schema.is_binary() => BYTES,
        "*/*" | "application/*" | "application/*+json" | "" => JSON,
        "application/*+xml" => "application/xml",
        "text/*" => "text/plain",
        stated => stated,
    };
    let kind = MediaKind::of(media_type);
    // Some documents give a lone file as the schema, and leave the usual name of its part unsaid.
    if kind == MediaKind::Multipart && schema.types == [Type::String] {
        let part = Link::Made(Facts { format: Some("binary".into()), ..Facts::clone(&schema) }.into());
        schema = schema.made(Facts {
            types: vec![Type::Object],
            properties: [("file".into(), part)].into(),
            required: vec!["file".into()],
            ..Facts::default()
        });
    }
    let body = Body {
        media_type: media_type.into(),
        kind,
        required: holder.is_true("required"),
        description: holder.prose("description"),
        xml: None,
        schema,
        encodings: IndexMap::new(),
        is_range: stated.trim().ends_with('*'),
    };
    let xml = node.filter(|_| body.is_xml()).and_then(|node| XmlSchema::new(document, node, &body.schema));
    Body { xml, ..body }.fitted_to_its_type()
}
