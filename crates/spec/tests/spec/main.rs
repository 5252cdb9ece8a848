mod dialects;
mod effects;
mod losses;
mod naming;
mod overlays;
mod paging;
mod properties;
mod signatures;
mod yaml;

use apilens_spec::{Catalog, Limits, Operation, Signature, to_json};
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
        remarks: &[],
        fits,
    };
    signature.render(field).unwrap_or_else(|unknown| unknown.to_string())
}

/// A document whose one operation takes and returns the schema `A`.
fn with_schemas(schemas: Value) -> Value {
    let content = json!({"content": {"application/json": {"schema": reference("A")}}});
    json!({"openapi": "3.1.0", "paths": {"/it": {"post": {"requestBody": content, "responses": {"200": content}}}}, "components": {"schemas": schemas}})
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}
