//! The YAML that follows `@openapi` or `@swagger` in a comment.

use std::collections::BTreeSet;

use apilens_spec::Limits;
use serde_json::{Value as Json, json};

use super::fill;
use crate::Gap;
use crate::eval::Evaluator;
use crate::project::is_script;
use crate::routing::{Api, Endpoint, METHODS};

const TAGS: [&str; 2] = ["@openapi", "@swagger"];
/// These read comments from files that the program never imports.
const READERS: [&str; 2] = ["swagger-jsdoc", "next-swagger-doc"];

/// One operation as a comment has it.
pub(super) struct Comment {
    file: String,
    line: usize,
    pub method: &'static str,
    pub path: String,
    pub operation: Json,
}

/// The operations in all comments. Whatever else those define is added to `shared`.
pub(super) fn read<'a>(ev: &Evaluator<'a>, api: &Api<'a>, shared: &mut Json) -> Vec<Comment> {
    let is_tagged = |text: &str| TAGS.iter().any(|tag| text.contains(tag));
    let tagged = ev.modules().into_iter().filter(|module| is_tagged(module.program.source_text));
    let mut files: BTreeSet<_> = tagged.map(|module| module.path.to_path_buf()).collect();
    let package = api.site.and_then(|site| ev.project.package_of(&site.module.path)).unwrap_or_default();
    let is_needed =
        |reader: &&str| ["dependencies", "devDependencies"].iter().any(|list| package[list][reader].is_string());
    let is_yaml = |name: &str| name.ends_with(".yaml") || name.ends_with(".yml");
    if READERS.iter().any(is_needed) {
        files.extend(ev.project.files_within(usize::MAX, |name| is_script(name.as_ref()) || is_yaml(name)));
    }

    let mut comments = Vec::new();
    for path in files {
        let (Ok(text), file) = (ev.project.text(&path), ev.project.relative(&path)) else { continue };
        let blocks = if is_yaml(&file) {
            Vec::from_iter(is_part_of_document(&text).then_some((1, text)))
        } else {
            blocks(&text)
        };
        for (line, yaml) in blocks {
            match apilens_spec::parse(yaml, Limits::default()) {
                Ok(block) => sort(block, shared, &mut |path, method, operation| {
                    comments.push(Comment { file: file.clone(), line, method, path: path.into(), operation });
                }),
                Err(apilens_spec::Error::Empty) => {}
                Err(cause) => gap(ev, &file, line, &format!("this OpenAPI comment is left out: {cause}")),
            }
        }
    }
    comments
}

/// A whole document may be out of date, and is no part of the source.
fn is_part_of_document(yaml: &str) -> bool {
    let has = |keys: &[&str]| yaml.lines().any(|line| keys.iter().any(|key| line.starts_with(key)));
    has(&["components:", "definitions:", "parameters:", "responses:", "paths:", "/"]) && !has(&["openapi:", "swagger:"])
}

/// The line and the YAML of each tag.
fn blocks(source: &str) -> Vec<(usize, String)> {
    let (mut blocks, mut is_open) = (Vec::new(), false);
    for (index, line) in source.lines().enumerate() {
        let (line, is_last) = line
            .split_once("*/")
            .filter(|(_, after)| after.trim().is_empty())
            .map_or((line, false), |(it, _)| (it, true));
        let starred = line.trim_start().strip_prefix("/**").or_else(|| line.trim_start().strip_prefix('*'));
        let content = starred.unwrap_or(line);
        if TAGS.contains(&content.trim()) {
            blocks.push((index + 1, String::new()));
            is_open = true;
        } else if content.strip_prefix(' ').unwrap_or(content).starts_with('@') {
            is_open = false;
        } else if let (true, Some((_, yaml))) = (is_open, blocks.last_mut()) {
            yaml.extend([content, "\n"]);
        }
        is_open &= !is_last;
    }
    blocks
}

fn sort(block: Json, shared: &mut Json, found: &mut dyn FnMut(&str, &'static str, Json)) {
    let Json::Object(block) = block else { return };
    for (key, value) in block {
        match &*key {
            "paths" | "path" => sort(value, shared, found),
            "tags" | "tag" => {
                let mut tags = shared["tags"].as_array().cloned().unwrap_or_default();
                for tag in value.as_array().cloned().unwrap_or_else(|| vec![value]) {
                    if tag["name"].is_string() && tags.iter().all(|known| known["name"] != tag["name"]) {
                        tags.push(tag);
                    }
                }
                shared["tags"] = tags.into();
            }
            path if path.starts_with('/') => {
                for (method, own) in METHODS.into_iter().filter_map(|method| Some((method, value.get(method)?))) {
                    let mut operation = if own.is_object() { own.clone() } else { json!({}) };
                    fill(
                        &mut operation,
                        value.get("parameters").map_or(Json::Null, |all| json!({ "parameters": all })),
                    );
                    found(path, method, operation);
                }
            }
            _ => fill(shared, Json::from_iter([(key, value)])),
        }
    }
}

fn gap(ev: &Evaluator<'_>, file: &str, line: usize, reason: &str) {
    ev.report([Gap { file: file.into(), line, reason: reason.into() }].into());
}

fn segments(path: &str) -> Vec<&str> {
    path.split('?').next().unwrap_or("").split('/').filter(|segment| !segment.is_empty()).collect()
}

fn variable(segment: &str) -> Option<&str> {
    segment.strip_prefix(':').or_else(|| segment.strip_prefix('{')?.strip_suffix('}'))
}

impl Comment {
    pub fn gap(&self, ev: &Evaluator<'_>, reason: &str) {
        gap(ev, &self.file, self.line, reason);
    }

    /// A comment often lacks what its router is mounted under. In another file than its route, it may only lack what
    /// `servers` would hold.
    pub fn endpoint_among<'e, 'a>(
        &self,
        ev: &Evaluator<'a>,
        endpoints: &'e [Endpoint<'a>],
    ) -> Option<&'e Endpoint<'a>> {
        let own = segments(&self.path);
        let is_same = |(a, b): (&&str, &&str)| a.eq_ignore_ascii_case(b) || variable(a).and(variable(b)).is_some();
        let is_base = |segment: &&str| {
            matches!(*segment, "api" | "rest") || segment.strip_prefix('v').is_some_and(|it| it.parse::<f32>().is_ok())
        };
        let ranked = endpoints.iter().filter(|endpoint| endpoint.method == self.method).filter_map(|endpoint| {
            let whole = segments(&endpoint.path);
            let (prefix, rest) = whole.split_at(whole.len().checked_sub(own.len())?);
            rest.iter().zip(&own).all(is_same).then_some(())?;
            let mut sites = std::iter::once(&endpoint.site).chain(&endpoint.functions);
            let is_near = sites.any(|site| ev.project.relative(&site.module.path) == self.file);
            (is_near || prefix.iter().all(is_base)).then_some(((!is_near, prefix.len()), endpoint))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, endpoint)| endpoint)
    }

    /// Gives the path's parameters the names that the route has for them.
    pub fn rename_parameters(&self, operation: &mut Json, endpoint: &Endpoint<'_>) {
        let (own, whole) = (segments(&self.path), segments(&endpoint.path));
        let pairs =
            || own.iter().rev().zip(whole.iter().rev()).filter_map(|(own, real)| variable(own).zip(variable(real)));
        for parameter in operation.get_mut("parameters").and_then(Json::as_array_mut).into_iter().flatten() {
            if let Some((_, real)) = pairs().find(|(own, _)| parameter["in"] == "path" && parameter["name"] == *own) {
                parameter["name"] = real.into();
            }
        }
    }
}
