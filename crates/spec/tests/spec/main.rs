mod dialects;
mod effects;
mod losses;
mod naming;
mod overlays;
mod paging;
mod properties;
mod signatures;
mod synopses;
mod yaml;

use apilens_spec::{Catalog, Limits, Operation, Signature, Synopsis, to_json};
use serde_json::{Value, json};

fn catalog(document: &Value) -> Catalog {
    Catalog::new(to_json(document.to_string(), Limits::default()).unwrap(), vec![], Limits::default()).unwrap()
}

fn first_operation(document: &Value) -> Operation {
    let catalog = catalog(document);
    catalog.operation(&catalog.outline().heads[0])
}

/// Describes the first operation, with three bytes standing for a token.
fn describe(document: &Value, field: Option<&str>) -> String {
    let catalog = catalog(document);
    let head = &catalog.outline().heads[0];
    let operation = &catalog.operation(head);
    let fits = |text: &str, tokens| text.len() <= 3 * tokens;
    let signature = Signature {
        name: &head.name,
        head,
        summary: &head.summary,
        operation,
        whole_description: false,
        schemes: &catalog.outline().schemes,
        remarks: &[],
        fits,
    };
    signature.render(field).unwrap_or_else(|unknown| unknown.to_string())
}

/// The first operation as a search's best hit, with three bytes standing for a token.
fn synopsis(document: &Value, query: &str, max_tokens: usize) -> String {
    let catalog = catalog(document);
    let head = &catalog.outline().heads[0];
    let operation = &catalog.operation(head);
    let is_paged = operation.arguments.iter().any(|argument| argument.name == "page");
    let synopsis = Synopsis {
        name: &head.name,
        head,
        summary: &head.summary,
        operation,
        is_read: head.is_read,
        query,
        page_arguments: if is_paged { &["page"] } else { &[] },
        common_parameters: &catalog.outline().common_parameters,
        fits: |text, tokens| text.len() <= 3 * tokens,
    };
    synopsis.render(max_tokens)
}

/// A document whose one operation takes and returns the schema `A`.
fn with_schemas(schemas: Value) -> Value {
    let content = json!({"content": {"application/json": {"schema": reference("A")}}});
    json!({"openapi": "3.1.0", "paths": {"/it": {"post": {"requestBody": content, "responses": {"200": content}}}}, "components": {"schemas": schemas}})
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}
