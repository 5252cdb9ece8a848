//! Schemas for strict modes, in which every object is closed and every value has a type.
//!
//! A call that fits the strict schema must mean to the gateway what the model meant. The gateway reads `null` for an
//! optional argument as not given, and JSON text as an object; where neither would hold, the tool is not made strict.

use std::fmt;

use apilens_gateway::Tool;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use crate::app::units::{counted, some_of};

type Schema = Map<String, Value>;

/// Anthropic's limits hold for all strict tools of a request together.
const ANTHROPIC_TOOLS: usize = 20;
const ANTHROPIC_OPTIONALS: usize = 24;
const ANTHROPIC_UNIONS: usize = 16;
/// OpenAI's hold for each schema.
const OPENAI_PROPERTIES: usize = 5000;
const OPENAI_LEVELS: usize = 10;
const OPENAI_ENUM_VALUES: usize = 1000;
const OPENAI_CHARACTERS: usize = 120_000;

const COMMON_FORMATS: [&str; 9] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    Anthropic,
    Openai,
}

impl Vendor {
    /// Whether strict mode knows a constraint. One that it does not is said in the description.
    fn enforces(self, keyword: &str, value: &Value) -> bool {
        match (self, keyword) {
            (_, "format") if COMMON_FORMATS.iter().any(|format| value == format) => true,
            (Self::Anthropic, "format") => value == "uri",
            (Self::Anthropic, "minItems") => value == 1,
            (Self::Openai, "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum") => true,
            (Self::Openai, "minItems" | "maxItems") => true,
            _ => false,
        }
    }

    fn takes_literal(self, text: &str) -> bool {
        self == Self::Anthropic || !text.contains(|c: char| c == '"' || c.is_control())
    }
}

/// Why a tool cannot be strict.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Obstacle {
    AnyValue,
    TextOrObject,
    MeaningfulNull,
    OddKey,
    TooLarge,
    RequestIsFull,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnyValue => f.write_str("an argument takes a value of any type"),
            Self::TextOrObject => f.write_str("an argument takes either text or a free-form object"),
            Self::MeaningfulNull => f.write_str("the null that stands for an unused argument could clear a field"),
            Self::OddKey => f.write_str("a key holds a quote or a control character"),
            Self::TooLarge => f.write_str("the schema is past OpenAI's limits on size and depth"),
            Self::RequestIsFull => write!(
                f,
                "Anthropic takes {ANTHROPIC_TOOLS} strict tools in a request, with {ANTHROPIC_OPTIONALS} optional and \
                 {ANTHROPIC_UNIONS} union arguments among them"
            ),
        }
    }
}

/// Each tool's strict schema, if it can have one.
pub fn schemas(tools: &[Tool], vendor: Vendor) -> Vec<Option<Schema>> {
    let mut schemas = vec![None; tools.len()];
    let mut left: IndexMap<Obstacle, Vec<&str>> = IndexMap::new();
    let mut request = Request::default();
    // Where there is not room for all, writes gain most from it.
    let (reads, writes): (Vec<_>, Vec<_>) =
        tools.iter().zip(&mut schemas).partition(|(tool, _)| tool.annotations.read_only_hint);
    for (tool, place) in writes.into_iter().chain(reads) {
        let mut writer = Writer { vendor, tool, size: Size::default() };
        let closed = writer.object(&tool.input_schema, 1);
        match closed.and_then(|schema| request.admit(vendor, &writer.size).map(|()| schema)) {
            Ok(schema) => *place = Some(schema),
            Err(obstacle) => left.entry(obstacle).or_default().push(&tool.name),
        }
    }
    for (obstacle, names) in left {
        tracing::warn!("{} left not strict, since {obstacle}: {}", counted(names.len(), "tool"), some_of(&names, 5));
    }
    schemas
}

/// What the vendors count in a schema.
#[derive(Default)]
struct Size {
    properties: usize,
    levels: usize,
    enum_values: usize,
    characters: usize,
    optionals: usize,
    unions: usize,
}

/// What the strict tools so far have used.
#[derive(Default)]
struct Request {
    tools: usize,
    optionals: usize,
    unions: usize,
}

impl Request {
    fn admit(&mut self, vendor: Vendor, size: &Size) -> Result<(), Obstacle> {
        if vendor == Vendor::Openai {
            let fits = size.properties <= OPENAI_PROPERTIES
                && size.levels <= OPENAI_LEVELS
                && size.enum_values <= OPENAI_ENUM_VALUES
                && size.characters <= OPENAI_CHARACTERS;
            return fits.then_some(()).ok_or(Obstacle::TooLarge);
        }
        let (tools, optionals, unions) = (self.tools + 1, self.optionals + size.optionals, self.unions + size.unions);
        if tools > ANTHROPIC_TOOLS || optionals > ANTHROPIC_OPTIONALS || unions > ANTHROPIC_UNIONS {
            return Err(Obstacle::RequestIsFull);
        }
        *self = Self { tools, optionals, unions };
        Ok(())
    }
}

/// One of the types that a value may have, with the schema that says more of it.
#[derive(Clone, Copy)]
struct Form<'a> {
    kind: &'a str,
    schema: &'a Value,
}

impl<'a> Form<'a> {
    fn all(schema: &'a Value) -> Result<Vec<Self>, Obstacle> {
        match (&schema["anyOf"], &schema["type"]) {
            (Value::Array(choices), _) => Ok(choices.iter().map(Self::all).collect::<Result<Vec<_>, _>>()?.concat()),
            (_, Value::String(kind)) => Ok(vec![Self { kind, schema }]),
            (_, Value::Array(kinds)) => {
                Ok(kinds.iter().filter_map(Value::as_str).map(|kind| Self { kind, schema }).collect())
            }
            _ => Err(Obstacle::AnyValue),
        }
    }

    /// Whether it is an object whose keys cannot all be listed.
    fn is_free_form(&self) -> bool {
        self.kind == "object"
            && (self.schema["properties"].is_null() || self.schema["additionalProperties"].is_object())
    }

    fn is_any_text(&self) -> bool {
        self.kind == "string" && self.schema["enum"].is_null()
    }

    fn holds(&self, value: &Value) -> bool {
        match self.kind {
            "string" => value.is_string(),
            "integer" => value.is_i64() || value.is_u64(),
            "number" => value.is_number(),
            "boolean" => value.is_boolean(),
            _ => false,
        }
    }

    /// The keywords that bear on this type, `enum` aside.
    fn keywords(&self) -> &'static [&'static str] {
        match self.kind {
            "string" => &["format", "minLength", "maxLength", "examples"],
            "integer" | "number" => &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "examples"],
            "array" => &["minItems", "maxItems"],
            _ => &[],
        }
    }
}

struct Writer<'a> {
    vendor: Vendor,
    tool: &'a Tool,
    size: Size,
}

impl Writer<'_> {
    fn object(&mut self, schema: &Schema, level: usize) -> Result<Schema, Obstacle> {
        let stated = schema.get("required").and_then(Value::as_array);
        let (mut properties, mut required) = (Map::new(), vec![]);
        for (key, property) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
            if !self.vendor.takes_literal(key) {
                return Err(Obstacle::OddKey);
            }
            let is_optional = !stated.is_some_and(|names| names.iter().any(|name| name == key));
            // OpenAI requires every property, so that `null` has to stand for one that is not given.
            let takes_null = is_optional && self.vendor == Vendor::Openai;
            properties.insert(key.clone(), self.value(property, takes_null, level)?.into());
            required.extend((!is_optional || takes_null).then(|| Value::from(&**key)));
            self.size.optionals += usize::from(is_optional);
            self.size.properties += 1;
            self.size.characters += key.len();
        }
        self.size.levels = self.size.levels.max(level);
        Ok(Map::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
            ("required".into(), required.into()),
            ("additionalProperties".into(), false.into()),
        ]))
    }

    fn value(&mut self, schema: &Value, null_is_absence: bool, level: usize) -> Result<Schema, Obstacle> {
        let (nulls, forms): (Vec<_>, Vec<_>) = Form::all(schema)?.into_iter().partition(|form| form.kind == "null");
        if forms.iter().any(Form::is_free_form) && forms.iter().any(Form::is_any_text) {
            return Err(Obstacle::TextOrObject);
        }
        if null_is_absence && !self.tool.annotations.read_only_hint && (!nulls.is_empty() || self.tool.sends_nulls()) {
            return Err(Obstacle::MeaningfulNull);
        }
        let (mut choices, mut notes) = (vec![], vec![]);
        for form in forms {
            let choice = self.form(form, level, &mut notes)?;
            choices.extend((!choices.contains(&choice)).then_some(choice));
        }
        let mut strict = self.union(choices, null_is_absence || !nulls.is_empty());

        notes.extend(schema.get("default").filter(|value| !value.is_null()).map(|value| format!("default {value}")));
        notes.dedup();
        let notes = (!notes.is_empty()).then(|| format!("({})", notes.join(", ")));
        let description: Vec<_> = schema["description"].as_str().into_iter().chain(notes.as_deref()).collect();
        strict.extend((!description.is_empty()).then(|| ("description".into(), description.join(" ").into())));
        Ok(strict)
    }

    fn union(&mut self, mut choices: Vec<Schema>, takes_null: bool) -> Schema {
        self.size.unions += usize::from(choices.len() + usize::from(takes_null) > 1);
        match choices.as_mut_slice() {
            [] => Map::from_iter([("type".into(), "null".into())]),
            [only] if !takes_null => std::mem::take(only),
            // The shorter spelling, for all but the two kinds of value with which vendors have refused it.
            [only] if only["type"] != "object" && !only.contains_key("enum") => {
                only["type"] = json!([only["type"], "null"]);
                std::mem::take(only)
            }
            _ => {
                let choices = choices.into_iter().map(Value::from).chain(takes_null.then(|| json!({"type": "null"})));
                Map::from_iter([("anyOf".into(), choices.collect())])
            }
        }
    }

    /// Adds to `notes` what the strict form cannot say.
    fn form(&mut self, form: Form, level: usize, notes: &mut Vec<String>) -> Result<Schema, Obstacle> {
        let mut strict = Map::from_iter([("type".into(), form.kind.into())]);
        match (form.kind, form.schema) {
            _ if form.is_free_form() => {
                let keys = form.schema["properties"].as_object().map(|known| known.keys().collect::<Vec<_>>());
                let keys = keys.map(|keys| format!(", with keys such as {}", some_of(&keys, 20)));
                notes.push(format!("a JSON object written as text{}", keys.unwrap_or_default()));
                strict["type"] = "string".into();
            }
            ("object", Value::Object(schema)) => return self.object(schema, level + 1),
            ("array", schema) => {
                drop(strict.insert("items".into(), self.value(&schema["items"], false, level + 1)?.into()))
            }
            _ => {}
        }
        if let Value::Array(all) = &form.schema["enum"] {
            let values: Vec<_> = all.iter().filter(|value| form.holds(value)).cloned().collect();
            if !values.is_empty() && values.iter().filter_map(Value::as_str).all(|text| self.vendor.takes_literal(text))
            {
                self.size.enum_values += values.len();
                self.size.characters += values.iter().filter_map(Value::as_str).map(str::len).sum::<usize>();
                strict.insert("enum".into(), values.into());
            } else {
                notes.push(format!("one of {}", form.schema["enum"]));
            }
        }
        for (keyword, value) in form.keywords().iter().filter_map(|&keyword| Some((keyword, form.schema.get(keyword)?)))
        {
            match self.vendor.enforces(keyword, value) {
                true => drop(strict.insert(keyword.into(), value.clone())),
                false => notes.push(format!("{keyword} {value}")),
            }
        }
        Ok(strict)
    }
}
