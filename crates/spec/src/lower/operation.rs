use std::sync::Arc;

use super::{body, paging, parameter, response, security, server};
use crate::arguments::{Twins, lay_out};
use crate::document::Document;
use crate::json::{Json, Object};
use crate::schema::Link;
use crate::{Head, Operation, Schema};

pub(crate) fn operation(document: &Arc<Document>, head: &Head) -> Operation {
    let operation = document.at(head.span).object();
    let shared = head.shared_parameters.map(|span| document.at(span));
    let declared = parameter::declared(document, shared.into_iter().chain(operation.get("parameters")));
    let mut parameters = parameter::parameters(document, &head.path, &declared);
    parameter::show_version(document, &operation, &mut parameters);
    let mut bodies = body::bodies(document, &operation, &declared).into_iter();
    let body = bodies.next();
    let responses = response::responses(document, &operation);
    Operation {
        description: operation.prose("description"),
        server: (operation.get("servers").and_then(server::first))
            .or_else(|| server::first(document.at(head.shared_servers?))),
        arguments: lay_out(&parameters, body.as_ref(), Twins::Joined),
        parameters,
        body,
        other_bodies: bodies.collect(),
        accept: parameter::accept(document, &declared),
        stream: response::stream(&head.path, &responses),
        responses,
        paging: paging::paging(document, &operation),
        security: security::requirements(document, &operation),
        is_inferred: operation.is_true("x-inferred"),
    }
}

/// The schema at `node`, or one that takes anything.
pub(super) fn schema(document: &Arc<Document>, node: Option<Json>) -> Schema {
    Schema::new(document, &node.map_or_else(Link::any, |node| Link::At(document.span(node))))
}

/// Swagger 2's `consumes` or `produces`, from the operation or else the document.
pub(super) fn swagger_media_types(document: &Document, operation: &Object, key: &str) -> Vec<String> {
    let list = operation.get(key).or_else(|| document.root(key)).map(Json::array).unwrap_or_default();
    list.into_iter().filter_map(Json::text).map(Into::into).collect()
}
