//! Reads the `.toml` file that lists APIs.

use std::path::Path;

use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};

use super::Options;
use crate::Error;
use crate::error::suggestion;
use crate::load::read_text;

const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: usize = 16 << 20;

/// The file's options, and for each API that had to be left out its name and the reason.
pub(super) fn read(path: &Path) -> Result<(Options, Vec<(String, String)>), Error> {
    let text = read_text(path, MAX_BYTES).map_err(|reason| Error::source(path.display(), reason))?;
    // The parser's own display would quote the line, which may hold a secret.
    let at = |offset: Option<usize>, message: &str| {
        let line = offset
            .map(|offset| format!(" line {}", 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()));
        format!("{}{}: {message}", path.display(), line.unwrap_or_default())
    };
    let invalid =
        |error: toml::de::Error| Error::Usage(at(error.span().map(|span| span.start), &brief(error.message())));

    let mut table = DeTable::parse(&text).map_err(invalid)?;
    let mut left_out = vec![];
    for (key, value) in table.get_mut().iter_mut() {
        match value.get_mut() {
            DeValue::Table(apis) if key.get_ref() == "api" => {
                for (name, mut api) in std::mem::take(apis) {
                    match expand(&mut api) {
                        Ok(()) => drop(apis.insert(name, api)),
                        Err((offset, fault)) => left_out.push((name.get_ref().to_string(), at(Some(offset), &fault))),
                    }
                }
            }
            _ => expand(value).map_err(|(offset, fault)| Error::Usage(at(Some(offset), &fault)))?,
        }
    }
    let mut options = Options::deserialize(Deserializer::from(table)).map_err(invalid)?;
    check_layout(&options, !left_out.is_empty()).map_err(|fault| Error::Usage(at(None, &fault)))?;

    let folder = path.parent().unwrap_or(Path::new(""));
    options.api.values_mut().for_each(|api| anchor_paths(api, folder));
    anchor_paths(&mut options, folder);
    Ok((options, left_out))
}

/// Serde lists all fifty keys after an unknown one, where the nearest is more use, and quotes a value of the wrong
/// type, which may be a secret.
fn brief(message: &str) -> String {
    if let Some((unknown, known)) = message.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`')) {
        return format!("unknown key `{unknown}`.{}", suggestion(unknown, known.split('`').skip(1).step_by(2)));
    }
    match message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid type")) {
        Some((_, "f64")) => "the value must be a number".into(),
        Some((_, "u16" | "u32" | "u64" | "usize")) => "the value must be a whole number".into(),
        Some((_, expected)) => format!("the value must be {expected}"),
        None => message.split_once(": \"").map_or(message, |(reason, _value)| reason).to_owned(),
    }
}

/// Replaces `${VAR}` and `${VAR:-default}` in every text but scripts, where `${…}` is JavaScript's own.
fn expand(value: &mut toml::Spanned<DeValue>) -> Result<(), (usize, String)> {
    let offset = value.span().start;
    match value.get_mut() {
        DeValue::String(text) if text.contains("${") => *text = expanded(text).map_err(|fault| (offset, fault))?.into(),
        DeValue::Array(items) => items.iter_mut().try_for_each(expand)?,
        DeValue::Table(table) => {
            table.iter_mut().filter(|(key, _)| key.get_ref() != "script").try_for_each(|(_, value)| expand(value))?
        }
        _ => {}
    }
    Ok(())
}

fn expanded(mut text: &str) -> Result<String, String> {
    let mut result = String::new();
    while let Some((before, after)) = text.split_once("${") {
        result.push_str(before);
        if before.ends_with('$') {
            result.push('{');
            text = after;
            continue;
        }
        let (inside, rest) = after.split_once('}').ok_or("`${` has no `}`; write `$${` for the two characters")?;
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default.to_owned())));
        let value = std::env::var(name).ok().filter(|value| !value.is_empty()).or(default);
        result.push_str(&value.ok_or_else(|| format!("the environment variable {name} is not set"))?);
        text = rest;
    }
    Ok(result + text)
}

fn check_layout(file: &Options, some_left_out: bool) -> Result<(), String> {
    if let Some(version) = file.version.filter(|version| *version != FORMAT_VERSION) {
        return Err(format!("this apilens reads version {FORMAT_VERSION} of the file, not {version}"));
    }
    if file.source.is_some() || !file.operation.is_empty() || !file.view.is_empty() {
        return Err("`source`, `operation` and `view` belong in an [api.NAME] table".into());
    }
    if file.api.is_empty() && !some_left_out {
        return Err("it has no [api.NAME] table".into());
    }
    for (name, api) in &file.api {
        if name.is_empty() || apilens_spec::names::portable(name) != *name {
            return Err(format!("the API name `{name}` may hold only A-Z, a-z, 0-9, _ and -"));
        }
        if api.source.is_none() || !api.api.is_empty() || api.version.is_some() {
            return Err(format!("[api.{name}] needs a `source`, and takes neither `api` nor `version`"));
        }
    }
    Ok(())
}

/// Paths in the file are relative to the file, wherever a host starts the server.
fn anchor_paths(options: &mut Options, folder: &Path) {
    let Options { ca_cert, token_dir, files, ai_cache, overlay, source, .. } = options;
    for path in [ca_cert, token_dir, files, ai_cache].into_iter().flatten().chain(overlay) {
        *path = folder.join(&path);
    }
    if let Some(source) = source.as_mut().filter(|source| !super::is_url(source)) {
        *source = folder.join(&source).to_string_lossy().into_owned();
    }
}
