//! OpenAPI that is written in comments: swagger-jsdoc's `@openapi` and `@swagger`, and swagger-autogen's `#swagger.`.

mod autogen;
mod dialect;
mod jsdoc;

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::fill;
use super::render::{Renderer, Side};
use crate::eval::Evaluator;
use crate::routing::{Api, Endpoint};
use dialect::Upgrade;

pub(super) struct Annotations {
    /// What references are looked up in. They are written in place, so that no name can clash with an inferred one.
    shared: Json,
    /// By the method and path of the endpoint.
    operations: FxHashMap<(&'static str, String), Json>,
}

impl Annotations {
    pub fn read<'a>(ev: &Evaluator<'a>, api: &Api<'a>) -> Self {
        let (mut shared, mut operations) = (json!({}), FxHashMap::default());
        let comments = jsdoc::read(ev, api, &mut shared);
        if !comments.is_empty() {
            let mut renderer = Renderer::new(ev);
            for &(part, site) in &api.declared {
                fill(&mut shared, renderer.constant(part, Side::Input, site).unwrap_or_default());
            }
        }
        for comment in comments {
            let Some(endpoint) = comment.endpoint_among(ev, &api.endpoints) else {
                let route = format!("{} {}", comment.method.to_uppercase(), comment.path);
                comment.gap(ev, &format!("this comment describes {route}, and no such route was found"));
                continue;
            };
            let mut upgrade = Upgrade::new(&shared);
            let mut operation = upgrade.operation(&comment.operation);
            comment.rename_parameters(&mut operation, endpoint);
            upgrade.unresolved.iter().for_each(|reference| comment.gap(ev, &unresolved(reference)));
            operations.entry((endpoint.method, endpoint.path.clone())).or_insert(operation);
        }
        Self { shared, operations }
    }

    /// The parts of an OpenAPI 3.1 document, other than `paths`, that the comments give.
    pub fn document(&self) -> Json {
        let mut schemes = json!({});
        for table in [&self.shared["components"]["securitySchemes"], &self.shared["securityDefinitions"]] {
            fill(&mut schemes, table.clone());
        }
        let mut document = json!({ "components": { "securitySchemes": schemes } });
        if self.shared["tags"].is_array() {
            document["tags"] = self.shared["tags"].clone();
        }
        document
    }

    /// The parts of an OpenAPI 3.1 operation that the comments give for `endpoint`.
    pub fn operation<'a>(&self, ev: &Evaluator<'a>, endpoint: &Endpoint<'a>) -> Json {
        let mut operation =
            self.operations.get(&(endpoint.method, endpoint.path.clone())).cloned().unwrap_or(json!({}));
        for function in endpoint.functions.iter().rev().filter(|function| function.source().contains(autogen::MARK)) {
            let mut upgrade = Upgrade::new(&self.shared);
            fill(&mut operation, upgrade.operation(&autogen::read(ev, *function, &endpoint.path)));
            upgrade.unresolved.iter().for_each(|reference| ev.gap(*function, unresolved(reference)));
        }
        operation
    }
}

fn unresolved(reference: &str) -> String {
    format!("\"{reference}\" is left out: no comment or option defines it")
}
