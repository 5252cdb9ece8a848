//! An app's address, its documentation page or an index as `SOURCE`.

mod apps;
mod credentials;
mod indexes;
mod viewers;

use serde_json::{Value, json};

use crate::support::{Received, Sandbox, Sent, Upstream};

/// A document with no server, as frameworks write it, and one operation that is named after its path.
fn described(name: &str) -> Value {
    let paths = json!({format!("/{name}"): {"get": {"operationId": name}}});
    json!({"openapi": "3.0.3", "info": {"title": "Yard", "version": "1"}, "paths": paths})
}

/// Paths and what is there. Text that starts with `<` is a page.
type Files = Vec<(String, String)>;

fn files(files: &[(&str, &dyn ToString)]) -> Files {
    files.iter().map(|(path, content)| (path.to_string(), content.to_string())).collect()
}

fn answer(files: &Files, request: &Received) -> Sent {
    match files.iter().find(|(path, _)| path == request.path()) {
        Some((_, content)) if content.starts_with('<') => Sent::bytes("text/html", content.clone()),
        Some((_, content)) => Sent::bytes("application/json", content.clone()),
        None => Sent::json(json!({"detail": "Not Found"})).status(404),
    }
}

fn site(served: &[(&str, &dyn ToString)]) -> Upstream {
    let served = files(served);
    Upstream::new(move |request| answer(&served, request))
}

fn swagger_ui(settings: &str) -> String {
    format!("<div id='swagger-ui'></div><script>SwaggerUIBundle({{{settings}}})</script>")
}

/// The names of the operations that an address leads to.
#[track_caller]
fn names(sandbox: &Sandbox, address: &str, options: &[&str]) -> Vec<String> {
    let listed = sandbox.run(&[&["dump-operations", address, "--json"], options].concat()).json();
    listed.as_array().unwrap().iter().map(|operation| operation["name"].as_str().unwrap().into()).collect()
}
