//! A schema as a TypeScript-like type.

use std::fmt::Write;

use indexmap::IndexSet;

use super::MAX_LEVELS;
use crate::{Bound, Extra, Field, Schema, Side, Type};

/// Limits beyond these are those of a machine type or a column, and tell a caller nothing.
const TELLING_NUMBER: f64 = 1e9;
const TELLING_LENGTH: u64 = 1000;
const MAX_PATTERN_BYTES: usize = 80;
const MAX_DEFAULT_BYTES: usize = 60;
/// Past this, objects are not opened: no signature could hold them.
const MAX_FIELDS: usize = 1500;
/// The most schemas that one type may take in. Unions of lists of unions would multiply without it.
const MAX_VISITS: usize = 3000;

/// A type with objects opened one level, for an error message.
pub fn type_text(schema: &Schema) -> String {
    Types::new(Side::Request, 60).text(schema, 1)
}

pub(super) struct Types {
    side: Side,
    max_values: usize,
    ancestors: Vec<Schema>,
    fields_written: usize,
    visits: usize,
    /// Whether anything was left for `field` to expand.
    pub abridged: bool,
}

impl Types {
    pub fn new(side: Side, max_values: usize) -> Self {
        Self { side, max_values, ancestors: vec![], fields_written: 0, visits: 0, abridged: false }
    }

    /// `name?: type = default`
    pub fn member(&mut self, field: &Field, depth: usize) -> String {
        let optional = if field.required || self.side == Side::Response { "" } else { "?" };
        let mut text = format!("{}{optional}: {}", field.name, self.text(&field.schema, depth));
        let default = field.schema.default.as_ref().filter(|_| self.side == Side::Request).map(ToString::to_string);
        if let Some(default) =
            default.filter(|text| text.len() <= MAX_DEFAULT_BYTES && !["\"\"", "[]", "{}"].contains(&&**text))
        {
            let _ = write!(text, " = {default}");
        }
        text
    }

    /// `depth` is how many levels of objects are opened.
    pub fn text(&mut self, schema: &Schema, depth: usize) -> String {
        self.alternatives(schema, depth).join("|")
    }

    fn alternatives(&mut self, schema: &Schema, depth: usize) -> Vec<String> {
        self.visits = if self.ancestors.is_empty() { 0 } else { self.visits + 1 };
        if self.visits > MAX_VISITS
            || self.ancestors.len() > MAX_LEVELS
            || self.ancestors.iter().any(|ancestor| ancestor.is_same(schema))
        {
            return vec!["{…}".into()];
        }
        self.ancestors.push(schema.clone());
        // Members that only add to shared properties read better as one object.
        let choices = if schema.has_properties() { vec![schema.clone()] } else { schema.choices() };
        let mut values = IndexSet::new();
        let mut others = IndexSet::new();
        for choice in &choices {
            values.extend(choice.values.iter().map(ToString::to_string));
            if choice.values.is_empty() || choice.values_are_open {
                others.extend(choice.types.iter().map(|kind| self.of_type(choice, *kind, depth)));
                others.extend(choice.types.is_empty().then(|| "any".to_owned()));
            }
        }
        self.ancestors.pop();

        let hidden = values.len().saturating_sub(self.max_values);
        let mut alternatives: Vec<_> = values.into_iter().collect();
        if hidden > 1 {
            self.abridged = true;
            alternatives.truncate(self.max_values);
            alternatives.push(format!("…{hidden} more"));
        }
        if (schema.nullable || choices.iter().any(|choice| choice.nullable)) && !others.contains("any") {
            others.insert("null".into());
        }
        alternatives.extend(others);
        alternatives
    }

    fn of_type(&mut self, schema: &Schema, kind: Type, depth: usize) -> String {
        match kind {
            Type::String => string(schema),
            Type::Integer | Type::Number => number(schema, kind),
            Type::Boolean | Type::Null => kind.as_str().into(),
            Type::Array => {
                let items = schema.items().map_or_else(|| vec!["any".into()], |items| self.alternatives(&items, depth));
                let count = range(
                    schema.min_items.filter(|&min| min > 1),
                    schema.max_items.filter(|&max| max <= TELLING_LENGTH),
                );
                match items.as_slice() {
                    [only] if only.starts_with('{') || !only.contains(' ') => format!("{only}[{count}]"),
                    _ => format!("({})[{count}]", items.join("|")),
                }
            }
            Type::Object => self.object(schema, depth),
        }
    }

    fn object(&mut self, schema: &Schema, depth: usize) -> String {
        let extra = if let Extra::Allowed(values) = schema.extra() { Some(values) } else { None };
        if !schema.has_properties() && !schema.is_union() {
            let values = extra.map(|values| self.text(&values, depth.saturating_sub(1))).filter(|text| text != "any");
            return values.map_or_else(|| "object".into(), |values| format!("{{[key]: {values}}}"));
        }
        if depth == 0 || self.fields_written > MAX_FIELDS {
            self.abridged = true;
            return "{…}".into();
        }
        let fields = schema.fields(self.side);
        self.fields_written += fields.len();
        let mut members: Vec<_> = fields.iter().map(|field| self.member(field, depth - 1)).collect();
        members.extend(extra.map(|values| format!("[key]: {}", self.text(&values, 0))));
        format!("{{{}}}", members.join(", "))
    }
}

fn string(schema: &Schema) -> String {
    let mut text = match schema.format.as_deref() {
        Some("binary") => return "file".into(),
        Some("byte") => "string(base64)".into(),
        Some(format) if format != "string" => format!("string({format})"),
        _ => "string".to_owned(),
    };
    let length =
        range(schema.min_length.filter(|&min| min > 1), schema.max_length.filter(|&max| max <= TELLING_LENGTH));
    if !length.is_empty() {
        let _ = write!(text, " {length} chars");
    }
    if let Some(pattern) =
        schema.pattern.as_ref().filter(|pattern| pattern.len() <= MAX_PATTERN_BYTES && schema.format.is_none())
    {
        let _ = write!(text, " /{}/", pattern.replace('\n', "\\n"));
    }
    text
}

fn number(schema: &Schema, kind: Type) -> String {
    let telling = |bound: &&Bound| bound.value.as_f64().is_some_and(|value| value.abs() < TELLING_NUMBER);
    let side = |bound: &Bound, sign| format!(" {sign}{}{}", if bound.exclusive { "" } else { "=" }, bound.value);
    let limits = match (schema.minimum.as_ref().filter(telling), schema.maximum.as_ref().filter(telling)) {
        (Some(min), Some(max)) if !min.exclusive && !max.exclusive => format!(" {}..{}", min.value, max.value),
        (min, max) => min.map(|min| side(min, '>')).into_iter().chain(max.map(|max| side(max, '<'))).collect(),
    };
    let format = schema.format.as_ref().filter(|format| format.contains("time"));
    format!("{}{}{limits}", kind.as_str(), format.map(|format| format!("({format})")).unwrap_or_default())
}

fn range(min: Option<u64>, max: Option<u64>) -> String {
    match (min, max) {
        (None, None) => String::new(),
        (Some(min), None) => format!(">={min}"),
        (None, Some(max)) => format!("<={max}"),
        (Some(min), Some(max)) if min == max => min.to_string(),
        (Some(min), Some(max)) => format!("{min}..{max}"),
    }
}
