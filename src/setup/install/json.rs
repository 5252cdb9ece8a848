//! Settings in JSON with comments. Text is spliced in, because a syntax tree that is printed again changes the layout.

use anyhow::{Context, Result};
use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value, json};

use super::remote::Remote;
use super::{Entry, Host, Launch, Settings, Target, line_before, line_break};
use crate::team::TOKEN_VARIABLE;

const USUAL_INDENT: &str = "  ";

pub struct Json<'a> {
    pub text: &'a str,
    pub host: Host,
}

impl Json<'_> {
    fn servers(&self) -> &'static str {
        if self.host == Host::Vscode { "servers" } else { "mcpServers" }
    }

    fn entry(&self, name: &str) -> Result<Value> {
        let root = parse(self.text)?.value.map_or(Value::Null, Value::from);
        Ok(root[self.servers()][name].clone())
    }

    /// The entry's variables. References that are no longer needed go, and values that the user wrote stay.
    fn environment(&self, earlier: &Value, launch: &Launch) -> Map<String, Value> {
        let is_reference = |name: &str, value: &Value| {
            value.as_str().zip(self.host.reference(name)).is_some_and(|(value, reference)| value.ends_with(&reference))
        };
        let mut environment = earlier.as_object().cloned().unwrap_or_default();
        let wanted = launch.passed_on(self.host);
        environment.retain(|name, value| {
            wanted.contains(name) || !(name.starts_with("APILENS_") && is_reference(name, value))
        });
        for name in &wanted {
            if environment.get(name).is_none_or(|value| is_reference(name, value)) {
                environment.insert(name.clone(), self.host.reference(name).unwrap_or_default().into());
            }
        }
        environment
    }

    fn launch_fields(&self, earlier: &Value, launch: &Launch) -> Vec<Option<(&'static str, Value)>> {
        let environment = self.environment(&earlier["env"], launch);
        vec![
            (self.host == Host::Vscode).then(|| ("type", json!("stdio"))),
            Some(("command", json!(launch.command))),
            Some(("args", json!(launch.arguments))),
            (!environment.is_empty() || earlier["env"].is_object()).then(|| ("env", environment.into())),
        ]
    }

    /// An `Authorization` header that the user wrote stays.
    fn remote_fields(&self, earlier: &Value, remote: &Remote) -> Vec<Option<(&'static str, Value)>> {
        let mut headers = earlier["headers"].as_object().cloned().unwrap_or_default();
        let lacks_token = remote.has_token && !headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        let token = self.host.reference(TOKEN_VARIABLE).filter(|_| lacks_token);
        headers.extend(token.map(|token| ("Authorization".into(), format!("Bearer {token}").into())));
        // To older versions of Gemini CLI, `url` means the transport that came before.
        let has_own_key = self.host == Host::Gemini && earlier["url"].is_null();
        vec![
            matches!(self.host, Host::ClaudeCode | Host::Vscode).then(|| ("type", json!("http"))),
            Some((if has_own_key { "httpUrl" } else { "url" }, json!(remote.url))),
            (!headers.is_empty()).then(|| ("headers", headers.into())),
        ]
    }
}

impl Settings for Json<'_> {
    fn target(&self, name: &str) -> Result<Option<Target>> {
        let entry = self.entry(name)?;
        if let Some(url) = entry["httpUrl"].as_str().or(entry["url"].as_str()) {
            return Ok(Some(Target::Url(url.into())));
        }
        let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().into_iter().flatten());
        Ok((!entry.is_null()).then(|| Target::Command(words.map(|word| word.as_str().unwrap_or("").into()).collect())))
    }

    fn with_entry(&self, name: &str, entry: &Entry) -> Result<String> {
        let earlier = self.entry(name)?;
        let fields = match entry {
            Entry::Local(launch) => self.launch_fields(&earlier, launch),
            Entry::Remote(remote) => self.remote_fields(&earlier, remote),
        };
        let mut text = self.text.to_owned();
        if parse(&text)?.value.is_none() {
            let line_break = line_break(&text);
            text.extend([
                if line_before(self.text, text.len()).is_empty() { "" } else { line_break },
                "{}",
                line_break,
            ]);
        }
        for (key, value) in fields.into_iter().flatten().filter(|(key, value)| earlier[key] != *value) {
            text = set(&text, &[self.servers(), name, key], value)?;
        }
        Ok(text)
    }
}

/// Takes comments and trailing commas, and none of the parser's other liberties, which no host shares.
fn parse(text: &str) -> Result<ParseResult<'_>> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let collected = CollectOptions { tokens: true, ..CollectOptions::default() };
    jsonc_parser::parse_to_ast(text, &collected, &options).context("it is not valid JSON")
}

/// `text` with `value` at `path`, and any objects that the way there lacks.
fn set(text: &str, path: &[&str], value: Value) -> Result<String> {
    let ParseResult { value: root, tokens, .. } = parse(text)?;
    let mut node = root.as_ref().context("it is empty")?;
    let layout = Layout::of(text, node);
    for (depth, key) in path.iter().enumerate() {
        let place = path[..depth].last().unwrap_or(&"top level");
        let object = node.as_object().with_context(|| format!("its {place} is not an object"))?;
        // Of two equal keys, hosts take the last.
        let Some(property) = object.properties.iter().rfind(|property| property.name.as_str() == *key) else {
            let value = path[depth + 1..].iter().rfold(value, |inner, key| json!({ *key: inner }));
            let before_end = tokens.iter().flatten().rfind(|token| token.range.end < object.range.end);
            let has_trailing_comma = before_end.is_some_and(|token| token.token == Token::Comma);
            return layout.append(object, key, &value, has_trailing_comma);
        };
        node = &property.value;
    }
    let value = layout.render(&value, layout.indent_at(node.start()))?;
    Ok([&text[..node.start()], &value, &text[node.end()..]].concat())
}

/// A text, and the habits that additions to it follow.
struct Layout<'a> {
    text: &'a str,
    step: &'a str,
    line_break: &'a str,
}

impl<'a> Layout<'a> {
    fn of(text: &'a str, root: &Node) -> Self {
        let layout = Self { text, step: USUAL_INDENT, line_break: line_break(text) };
        let first = root.as_object().and_then(|root| root.properties.first());
        let step = first.map(|first| layout.indent_at(first.name.start())).filter(|step| !step.is_empty());
        Self { step: step.unwrap_or(USUAL_INDENT), ..layout }
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        let line = line_before(self.text, offset);
        &line[..line.len() - line.trim_start().len()]
    }

    /// `value` as it is written on a line with this indent.
    fn render(&self, value: &Value, indent: &str) -> Result<String> {
        let mut rendered = vec![];
        let formatter = PrettyFormatter::with_indent(self.step.as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut rendered, formatter))?;
        Ok(String::from_utf8(rendered)?.replace('\n', &format!("{}{indent}", self.line_break)))
    }

    /// Adds a last property, after any comments that follow the one before it.
    fn append(&self, object: &Object, key: &str, value: &Value, has_trailing_comma: bool) -> Result<String> {
        let Self { text, step, line_break } = *self;
        let outer = self.indent_at(object.range.start);
        let indent = format!("{outer}{step}");
        let close = object.range.end - 1;
        let content_end = text[..close].trim_end().len();
        let last_end = object.properties.last().map(|last| last.value.end());
        let comma = if last_end.is_some() && !has_trailing_comma { "," } else { "" };
        let last_end = last_end.unwrap_or(content_end);

        let mut property = format!("{line_break}{indent}{}: {}", json!(key), self.render(value, &indent)?);
        property.extend(has_trailing_comma.then_some(","));
        if !text[content_end..close].contains('\n') {
            property.extend([line_break, outer]);
        }
        Ok([&text[..last_end], comma, &text[last_end..content_end], &property, &text[content_end..]].concat())
    }
}
