//! Writes YAML events out as JSON text.
//!
//! No tree is built, and a number keeps the digits that were typed. Scalars follow the JSON schema of YAML 1.2,
//! as OpenAPI asks: `NO`, `on`, `012` and dates are text.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle};
use indexmap::IndexMap;
use serde_json::{Number, Value};

use super::Limits;
use crate::Error;
use crate::json::Json;

/// Aliases may make a document this many times larger, which stops "billion laughs" early.
const MAX_GROWTH: usize = 50;
const ALWAYS_ALLOWED_BYTES: usize = 32 << 20;

pub(super) fn to_json(yaml: &str, limits: Limits) -> Result<String, Error> {
    let max_bytes = (yaml.len() * MAX_GROWTH).min(limits.bytes).max(ALWAYS_ALLOWED_BYTES);
    let options = granit_parser::options! {
        flow_nesting_limit: limits.nesting + 1,
        block_nesting_limit: limits.nesting + 1,
    };
    let mut writer = Writer { json: String::with_capacity(yaml.len()), ..Writer::default() };
    // YAML forbids these, but publishers paste them into descriptions.
    let is_stray = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    let yaml = if yaml.contains(is_stray) { &yaml.replace(is_stray, "") } else { yaml };
    for event in Parser::new_from_str_with_options(yaml, options) {
        let (event, span) = event.map_err(|error| Error::Yaml(error.to_string()))?;
        if matches!(event, Event::DocumentEnd { .. }) && writer.json != "null" {
            break;
        }
        writer.write(event).map_err(|fault| Error::Yaml(format!("{fault} at line {}", span.start.line())))?;
        if writer.open.len() > limits.nesting {
            return Err(Error::TooDeep(limits.nesting));
        }
        if writer.json.len() + writer.bytes_aside > max_bytes {
            return Err(Error::Expansion(max_bytes));
        }
    }
    if writer.json.is_empty() { Err(Error::Empty) } else { Ok(writer.json) }
}

/// Whether `//` or `/*` stands outside quotes. YAML would read such a comment as part of the key or value beside it.
pub(super) fn has_slashed_comment(yaml: &str) -> bool {
    let opens_comment = |word: &str| word.starts_with("//") || word.starts_with("/*");
    Parser::new_from_str(yaml).map_while(Result::ok).any(|(event, _)| match event {
        Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => value.split_whitespace().any(opens_comment),
        _ => false,
    })
}

#[derive(Default)]
struct Writer {
    json: String,
    open: Vec<Collection>,
    anchors: HashMap<usize, String>,
    /// What was written but is not in `json`: the copies of anchors, and merged members that gave way.
    bytes_aside: usize,
}

struct Collection {
    start: usize,
    anchor: usize,
    is_mapping: bool,
    nodes: usize,
    has_merge_key: bool,
}

impl Writer {
    fn write(&mut self, event: Event) -> Result<(), &'static str> {
        match event {
            Event::DocumentStart { .. } => self.json.clear(),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. })
                    && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let is_key = self.begin_node();
                let start = self.json.len();
                match (is_plain && !is_key).then(|| literal(&value)).flatten() {
                    Some(literal) => self.json.push_str(literal),
                    None => self.quote(&value),
                }
                if let Some(mapping) = self.open.last_mut() {
                    mapping.has_merge_key |= is_key && is_plain && value == "<<";
                }
                self.remember(anchor_id, start);
            }
            Event::Alias { anchor_id, .. } => {
                let is_key = self.begin_node();
                let node = self.anchors.get(&anchor_id).ok_or("an alias inside its own anchor")?;
                if is_key && !node.starts_with('"') {
                    self.quote(&node.clone());
                } else {
                    self.json.push_str(node);
                }
            }
            Event::SequenceStart { anchor_id, .. } => self.open(anchor_id, false)?,
            Event::MappingStart { anchor_id, .. } => self.open(anchor_id, true)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(),
            _ => {}
        }
        Ok(())
    }

    /// Writes the separator that comes before a node, and says whether the node is a key.
    fn begin_node(&mut self) -> bool {
        let Some(parent) = self.open.last_mut() else { return false };
        let is_key = parent.is_mapping && parent.nodes.is_multiple_of(2);
        if parent.nodes > 0 {
            self.json.push(if parent.is_mapping && !is_key { ':' } else { ',' });
        }
        parent.nodes += 1;
        is_key
    }

    fn open(&mut self, anchor: usize, is_mapping: bool) -> Result<(), &'static str> {
        if self.begin_node() {
            return Err("a key that is not text (quote a value that starts with `{` or `[`)");
        }
        self.open.push(Collection { start: self.json.len(), anchor, is_mapping, nodes: 0, has_merge_key: false });
        self.json.push(if is_mapping { '{' } else { '[' });
        Ok(())
    }

    fn close(&mut self) {
        let Some(collection) = self.open.pop() else { return };
        self.json.push(if collection.is_mapping { '}' } else { ']' });
        if collection.has_merge_key {
            let mapping = self.json.split_off(collection.start);
            self.write_merged(Json(&mapping));
            self.bytes_aside += (collection.start + mapping.len()).saturating_sub(self.json.len());
        }
        self.remember(collection.anchor, collection.start);
    }

    /// A mapping's own keys win over merged ones, and earlier merged mappings over later ones.
    fn write_merged(&mut self, mapping: Json) {
        let mut members = IndexMap::new();
        for (key, value) in mapping.object().iter() {
            if key != "<<" {
                members.insert(key.to_owned(), value);
                continue;
            }
            for source in if value.is_array() { value.array() } else { vec![value] } {
                for (key, value) in source.object().iter() {
                    members.entry(key.to_owned()).or_insert(value);
                }
            }
        }
        self.json.push('{');
        for (index, (key, value)) in members.iter().enumerate() {
            self.json.push_str(if index == 0 { "" } else { "," });
            self.quote(key);
            self.json.push(':');
            self.json.push_str(value.0);
        }
        self.json.push('}');
    }

    fn remember(&mut self, anchor: usize, start: usize) {
        if anchor != 0 {
            self.bytes_aside += self.json.len() - start;
            self.anchors.insert(anchor, self.json[start..].to_owned());
        }
    }

    fn quote(&mut self, text: &str) {
        self.json.push_str(&Value::from(text).to_string());
    }
}

/// The JSON for a plain scalar that is not text.
fn literal(plain: &str) -> Option<&str> {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Some("null"),
        "true" | "True" | "TRUE" => Some("true"),
        "false" | "False" | "FALSE" => Some("false"),
        // An id such as `123e4567` is no number that anyone means.
        _ if plain.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => {
            plain.parse::<Number>().ok()?.as_f64().map(|_| plain)
        }
        _ => None,
    }
}
