//! A small API with markup in its descriptions.

use serde_json::{Value, json};

use super::{Sandbox, Sent, Upstream};

pub const MARKUP: &str = "<script>window.hit = 1</script> <video src=x onerror=\"window.hit = 1\">";

/// Writes `api.json`, a shop whose list of orders is too long for one result.
pub fn shop() -> (Sandbox, Upstream) {
    let upstream = Upstream::new(|request| match request.path() {
        "/orders" => Sent::json((0..400).map(|id| json!({"id": id, "note": format!("order number {id}")})).collect()),
        _ => Sent::json(json!({"id": 7})),
    });
    let sandbox = Sandbox::new();
    sandbox.api(&upstream, shop_paths());
    (sandbox, upstream)
}

pub fn shop_paths() -> Value {
    let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}, "description": MARKUP});
    json!({
        "/orders": {"get": {"operationId": "listOrders", "summary": "List orders", "tags": ["orders"]}},
        "/orders/{id}": {
            "parameters": [id],
            "get": {"operationId": "getOrder", "summary": "Get an order", "tags": ["orders"], "description": format!("Mind {MARKUP}")},
            "delete": {"operationId": "cancelOrder", "summary": "Cancel an order", "tags": ["orders"]},
        },
        "/staff": {"get": {"operationId": "listStaff", "summary": "List the staff", "tags": ["admin"]}},
    })
}
