//! `apilens publish`, `discover` and `skill`.

mod descriptions;
mod discover;
mod fields;
mod files;
mod openapi;
mod properties;
mod skill;

use crate::support::{Finished, Sandbox};

/// Publishes into `site`.
fn publish(sandbox: &Sandbox, arguments: &[&str]) -> Finished {
    sandbox.run(&[&["publish", "-o", "site", "--public-url", "https://docs.test/v1"], arguments].concat())
}

/// Two APIs from `api.json`, of which the first offers only a view.
const WITH_VIEW: &str = r#"
[api.east]
source = "api.json"
views_only = true

[api.east.view.order_count]
version = 1
description = "How many orders there are"
operation = "listOrders"
jq = "length"

[api.west]
source = "api.json"
tag = ["admin"]
"#;
