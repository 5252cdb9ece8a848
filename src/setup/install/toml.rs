//! Codex's settings. Text is spliced in, because a document that is printed again loses its line breaks and key order.

use anyhow::{Context, Result, anyhow};
use indexmap::IndexSet;
use regex_lite::Regex;
use toml_edit::visit::{self, Visit};
use toml_edit::{Array, Document, Formatted, Item, Key, Value};

use super::remote::Remote;
use super::{Entry, Host, Launch, Settings, Target, line_before, line_break};
use crate::team::TOKEN_VARIABLE;

const SERVERS: &str = "mcp_servers";

pub struct Toml<'a>(pub &'a str);

impl Settings for Toml<'_> {
    fn target(&self, name: &str) -> Result<Option<Target>> {
        let document = parse(self.0)?;
        Ok(entry(&document, name).map(|entry| match texts(entry.get("url")).pop() {
            Some(url) => Target::Url(url),
            None => Target::Command([texts(entry.get("command")), texts(entry.get("args"))].concat()),
        }))
    }

    fn with_entry(&self, name: &str, wanted: &Entry) -> Result<String> {
        let document = parse(self.0)?;
        let earlier = |key| entry(&document, name).and_then(|entry| entry.get(key));
        let fields = match wanted {
            Entry::Local(launch) => launch_fields(launch, earlier("env_vars")),
            Entry::Remote(Remote { url, has_token }) => {
                let token = has_token.then(|| ("bearer_token_env_var", TOKEN_VARIABLE.into()));
                [("url", Value::from(url))].into_iter().chain(token).collect()
            }
        };
        let mut text = self.0.to_owned();
        if entry(&document, name).is_none() {
            text = add_entry(&document, name, &fields);
        } else {
            for (key, value) in fields {
                if texts(earlier(key)) != texts(Some(&Item::Value(value.clone()))) {
                    text = set(&text, name, key, &value).context("its entry cannot be changed in place")?;
                }
            }
        }
        parse(&text).with_context(|| format!("its {SERVERS} cannot take an entry"))?;
        Ok(text)
    }
}

fn launch_fields(launch: &Launch, earlier_variables: Option<&Item>) -> Vec<(&'static str, Value)> {
    let mut variables = earlier_variables.and_then(Item::as_array).cloned().unwrap_or_default();
    let named = texts(earlier_variables);
    variables.extend(launch.passed_on(Host::Codex).into_iter().filter(|name| !named.contains(name)));
    variables.decor_mut().clear();
    variables.fmt();

    let mut fields = vec![("command", Value::from(&launch.command)), ("args", Value::from_iter(&launch.arguments))];
    fields.extend((!Array::is_empty(&variables)).then(|| ("env_vars", variables.into())));
    fields
}

/// The parser's own message would quote the line, which may hold a secret.
fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let line =
            1 + text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count();
        anyhow!("it is not valid TOML: line {line}: {}", error.message())
    })
}

fn entry<'a>(document: &'a Document<&str>, name: &str) -> Option<&'a Item> {
    document.get(SERVERS)?.get(name)
}

/// A text, or the texts of a list.
fn texts(item: Option<&Item>) -> Vec<String> {
    let values = item.and_then(Item::as_array).into_iter().flatten().chain(item.and_then(Item::as_value));
    values.filter_map(Value::as_str).map(Into::into).collect()
}

fn add_entry(document: &Document<&str>, name: &str, fields: &[(&str, Value)]) -> String {
    let (text, name) = (document.raw(), Key::new(name));
    let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    let inline = document.get(SERVERS).and_then(Item::as_inline_table);
    if let Some((servers, span)) = inline.and_then(|servers| Some((servers, servers.span()?))) {
        let (before, after) = text.split_at(span.start + 1);
        let comma = if servers.is_empty() { " " } else { "," };
        return format!("{before} {name} = {{ {} }}{comma}{after}", fields.join(", "));
    }
    let end = line_break(text);
    let gap = end.repeat(usize::from(!text.is_empty()) + usize::from(!line_before(text, text.len()).is_empty()));
    format!("{text}{gap}[{SERVERS}.{name}]{end}{}{end}", fields.join(end))
}

/// Sets a key of an existing entry. A new key goes before `args` or `url`, written in the same way.
fn set(text: &str, name: &str, key: &str, value: &Value) -> Option<String> {
    let document = parse(text).ok()?;
    let entry = entry(&document, name)?;
    if let Some(span) = entry.get(key).and_then(Item::span) {
        return Some(format!("{}{value}{}", &text[..span.start], &text[span.end..]));
    }
    let keys = entry.as_table_like()?;
    let start = keys.key("args").or_else(|| keys.key("url"))?.span()?.start;
    let next =
        if entry.is_inline_table() { ", ".into() } else { [line_break(text), line_before(text, start)].concat() };
    Some(format!("{}{key} = {value}{next}{}", &text[..start], &text[start..]))
}

/// The variables that a `.toml` source uses. One that has a default counts only if it is set here.
pub fn variables(source: &str) -> Result<IndexSet<String>> {
    struct Uses(Regex, IndexSet<String>);

    impl<'a> Visit<'a> for Uses {
        fn visit_table_like_kv(&mut self, key: &'a str, node: &'a Item) {
            // In a script, `${…}` is JavaScript's own.
            if key != "script" {
                visit::visit_table_like_kv(self, key, node);
            }
        }

        fn visit_string(&mut self, text: &'a Formatted<String>) {
            for found in self.0.captures_iter(text.value()) {
                if found[1].is_empty() && (&found[3] == "}" || std::env::var_os(&found[2]).is_some()) {
                    self.1.insert(found[2].into());
                }
            }
        }
    }

    let mut uses = Uses(Regex::new(r"(\$?)\$\{(\w+)(\}|:-)")?, IndexSet::new());
    uses.visit_table(parse(source.trim_start_matches('\u{FEFF}'))?.as_table());
    Ok(uses.1)
}
