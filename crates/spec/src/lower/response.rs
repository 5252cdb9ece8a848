use std::sync::Arc;

use super::operation::{schema, swagger_media_types};
use crate::document::Document;
use crate::json::{Json, Object};
use crate::schema::{Facts, Link};
use crate::{Example, MediaKind, Response, Schema, Stream, Type, is_json_stream};

pub(super) fn responses(document: &Arc<Document>, operation: &Object) -> Vec<Response> {
    let produces = swagger_media_types(document, operation, "produces");
    let table = operation.object("responses");
    let responses = table.iter().filter(|(status, _)| !status.starts_with("x-"));
    responses.map(|(status, node)| response(document, status, &document.object(node), &produces)).collect()
}

pub(super) fn stream(path: &str, responses: &[Response]) -> Stream {
    let successes = responses.iter().filter(|response| response.status.starts_with('2'));
    let offered: Vec<_> = successes.flat_map(|response| &response.media_types).collect();
    // `application/json;stream=watch` is what a request gets with `watch=true`, or under a path with `watch` in it.
    match offered.iter().find_map(|media_type| media_type.split_once("stream=")) {
        Some((_, name)) if path.split('/').any(|segment| segment == name) => Stream::Always,
        Some((_, name)) => Stream::When(name.into()),
        None if !offered.is_empty() && offered.iter().all(|media_type| is_json_stream(media_type)) => Stream::Always,
        None => Stream::Unstated,
    }
}

fn response(document: &Arc<Document>, status: &str, response: &Object, produces: &[String]) -> Response {
    let content = response.object("content");
    let mut media_types: Vec<String> = content.iter().map(|(media_type, _)| media_type.into()).collect();
    if media_types.is_empty() && status != "204" {
        media_types = produces.to_vec();
    }
    media_types.sort_by_key(|media_type| (MediaKind::of(media_type), media_type != "application/json"));

    // Swagger 2 has on the response what OpenAPI 3 has on the media type.
    let preferred =
        media_types.first().and_then(|media_type| content.get(media_type)).map(|node| document.object(node));
    let example = match &preferred {
        Some(media) => example(document, media),
        None => response
            .object("examples")
            .iter()
            .min_by_key(|(media_type, _)| MediaKind::of(media_type))
            .map(|(_, node)| node),
    };
    let media = preferred.as_ref().unwrap_or(response);
    let stream = media.get("itemSchema").map(|item| {
        let list = Facts { types: vec![Type::Array], items: Some(Link::At(document.span(item))), ..Facts::default() };
        Schema::new(document, &Link::Made(list.into()))
    });
    Response {
        status: crate::prose::one_line(status),
        description: response.prose("description"),
        media_types,
        schema: media.get("schema").map(|node| schema(document, Some(node))).or(stream),
        example: example.map(|node| Example {
            document: Arc::clone(document),
            span: document.span(document.follow(node).map_or(node, |(target, _)| target)),
        }),
        headers: response.object("headers").iter().map(|(name, _)| name.into()).collect(),
    }
}

fn example<'a>(document: &'a Document, media: &Object<'a>) -> Option<Json<'a>> {
    media.get("example").or_else(|| {
        let examples = media.object("examples");
        examples
            .iter()
            .map(|(_, node)| document.object(node))
            .find_map(|one| one.get("dataValue").or_else(|| one.get("value")))
    })
}
