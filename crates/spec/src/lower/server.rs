//! Server URLs, as references that may be relative to the document's own URL.

use crate::document::Document;
use crate::json::{Json, Object};
use crate::template::{Piece, pieces};

pub(super) fn of_document(document: &Document) -> Option<String> {
    document.root("servers").and_then(first).or_else(|| of_swagger(document))
}

/// The first entry of a `servers` list, with its variables at their defaults.
pub(crate) fn first(servers: Json) -> Option<String> {
    let server = servers.array().first()?.object();
    let (url, variables) = (server.string("url")?, server.object("variables"));
    let default = |variable: Object| {
        variable.text("default").map(Into::into).or_else(|| variable.strings("enum").into_iter().next())
    };
    let filled = pieces(url.trim()).into_iter().map(|piece| match piece {
        Piece::Literal(text) => text.to_owned(),
        Piece::Variable { name, .. } => default(variables.object(name)).unwrap_or_else(|| format!("{{{name}}}")),
    });
    let url: String = filled.collect();
    // `api.example.com/v1` is meant as a host, though it reads as a relative path.
    let ending = url.split(['/', ':']).next().and_then(|first| first.rsplit_once('.'));
    let is_host = ending
        .is_some_and(|(name, ending)| name.len() > 1 && ending.len() > 1 && ending.chars().all(char::is_alphabetic));
    Some(if is_host { format!("//{url}") } else { url })
}

fn of_swagger(document: &Document) -> Option<String> {
    let text = |key| document.root(key)?.text().filter(|text| !text.is_empty());
    let base_path = text("basePath").map(|path| format!("/{}", path.trim_start_matches('/')));
    let Some(host) = text("host") else { return base_path };
    let schemes = document.root("schemes").map(Json::array).unwrap_or_default();
    let offers = |wanted: &str| schemes.iter().any(|scheme| scheme.text().is_some_and(|scheme| scheme == wanted));
    let prefix = match () {
        () if host.contains("://") => "",
        () if offers("https") => "https://",
        () if offers("http") => "http://",
        () => "//",
    };
    Some(format!("{prefix}{}{}", host.trim_end_matches('/'), base_path.unwrap_or_default()))
}
