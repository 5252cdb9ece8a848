//! A tool as the rules see it, whether it came from an operation or from a saved list.

use std::collections::HashSet;

use apilens_gateway::Entry;
use apilens_spec::prose::{one_line, plain};
use apilens_spec::{Schema, Side, Type};
use apilens_words::verbs::{self, Action};
use apilens_words::words;
use serde_json::Value;

use super::saved::{Definition, properties};
use super::wording::{is_among, mentions};

/// An object with more fields than this is a record, whatever lists it holds.
const ENVELOPE_FIELDS: usize = 4;
const ENVELOPE_WORDS: &str = "count total next cursor page more items results data records value";
/// References and unions are followed this far in a saved schema, which may be recursive.
const MAX_FORMS: usize = 32;

pub struct Linted {
    pub name: String,
    /// The name, and the route that leads to it in the document.
    pub place: String,
    /// What a search or a list shows of it.
    pub summary: String,
    /// All its prose, on one line.
    pub description: String,
    /// Whether something besides the prose says what comes back.
    pub declares_result: bool,
    /// Whether it reads a list that may have any length.
    pub reads_list: bool,
    pub arguments: Vec<Argument>,
    /// The fields of its arguments, named `argument.field`.
    pub fields: Vec<Argument>,
}

pub struct Argument {
    pub name: String,
    pub description: String,
    /// Whether it is text or a number, or a list of those, with no enum.
    pub is_open: bool,
    /// Whether a description, an enum, a format, its own fields or the tool's prose say what it holds.
    pub is_explained: bool,
}

impl Linted {
    pub fn of_entry(entry: &Entry) -> Self {
        let (operation, summary) = (entry.read_operation(), entry.summary());
        let (opening, details) = (summary.trim_end_matches(['.', '…', ' ']), plain(&operation.description));
        let description = match details.to_lowercase().contains(&opening.to_lowercase()) {
            true => details,
            false if details.is_empty() => summary.to_string(),
            false => format!("{opening}. {}", capitalised(&details)),
        };
        let (mut arguments, mut fields) = (vec![], vec![]);
        for one in &operation.arguments {
            let mut argument = Argument::of_schema(one.name.clone(), &one.description, &one.schema);
            argument.is_explained |= mentions(&description, &argument.name);
            arguments.push(argument);
            fields.extend(one.schema.element().fields(Side::Request).iter().map(|field| {
                Argument::of_schema(format!("{}.{}", one.name, field.name), &field.schema.meaning(), &field.schema)
            }));
        }
        let success = operation.success();
        let schema = success.and_then(|success| success.schema.as_ref());
        Self {
            name: entry.name.clone(),
            place: if entry.is_view() {
                entry.name.clone()
            } else {
                format!("{} ({})", entry.name, entry.head().route())
            },
            summary: summary.into(),
            description,
            // A write that names its status has said enough; a read is called for what it returns.
            declares_result: success.is_some_and(|success| {
                let has_no_body = !entry.is_read || success.status == "204" || success.status.starts_with('3');
                schema.is_some() || success.example.is_some() || has_no_body
            }),
            reads_list: entry.is_read && !entry.is_view() && schema.map_or_else(|| names_a_list(&entry.name), is_list),
            arguments,
            fields,
        }
    }

    /// A model sees a whole list at once, so an argument that one tool explains is explained for all.
    pub fn of_list(list: &[Definition]) -> Vec<Self> {
        let mut tools: Vec<_> = list.iter().map(Self::of_definition).collect();
        let explained = tools.iter().flat_map(|tool| &tool.arguments).filter(|argument| argument.is_explained);
        let explained: HashSet<_> = explained.map(|argument| argument.name.clone()).collect();
        for argument in tools.iter_mut().flat_map(|tool| &mut tool.arguments) {
            argument.is_explained = explained.contains(&argument.name);
        }
        tools
    }

    fn of_definition(tool: &Definition) -> Self {
        let (text, root) = (tool.description.as_deref().unwrap_or("").trim(), &tool.input_schema);
        let lines = text.lines().map(plain).filter(|line| !line.is_empty());
        // A line ends a thought unless the next one carries on with it.
        let description = lines.reduce(|earlier, line| {
            let is_open = earlier.ends_with(char::is_alphanumeric) && line.starts_with(char::is_uppercase);
            earlier + if is_open { ". " } else { " " } + &line
        });
        let description = description.unwrap_or_default();
        let (mut arguments, mut fields) = (vec![], vec![]);
        for (name, schema) in tool.properties() {
            let mut argument = Argument::of_json(name.clone(), schema, root);
            argument.is_explained |= mentions(&description, name);
            arguments.push(argument);
            let inner = forms(schema, root).into_iter().flat_map(properties);
            fields.extend(inner.map(|(field, schema)| Argument::of_json(format!("{name}.{field}"), schema, root)));
        }
        let is_write = tool.annotations["readOnlyHint"] == false;
        Self {
            name: tool.name.clone(),
            place: tool.name.clone(),
            summary: text.lines().map(one_line).find(|line| line.contains(' ')).unwrap_or_default(),
            description,
            declares_result: tool.output_schema.is_object(),
            reads_list: !is_write && (names_a_list(&tool.name) || tool.output_schema["type"] == "array"),
            arguments,
            fields,
        }
    }
}

impl Argument {
    fn of_schema(name: String, description: &str, schema: &Schema) -> Self {
        let forms = schema.element().choices();
        let has_values = forms.iter().any(|form| !form.values.is_empty());
        let is_plain = |form: &Schema| form.is(Type::String) || form.is(Type::Integer) || form.types.is_empty();
        let speaks = |form: &Schema| form.has_properties() || form.is(Type::String) && form.format.is_some();
        let description = plain(description);
        Self {
            name,
            is_open: !has_values && forms.iter().any(is_plain),
            is_explained: !description.is_empty() || has_values || forms.iter().any(speaks),
            description,
        }
    }

    fn of_json(name: String, schema: &Value, root: &Value) -> Self {
        let forms = forms(schema, root);
        let has = |keywords: &[&str]| forms.iter().any(|form| keywords.iter().any(|key| form.get(key).is_some()));
        let description = plain(forms.iter().find_map(|form| form["description"].as_str()).unwrap_or(""));
        Self {
            name,
            is_open: !has(&["enum", "const", "properties"]) && forms.iter().all(|form| form["type"] != "boolean"),
            is_explained: !description.is_empty() || has(&["enum", "const", "properties", "format"]),
            description,
        }
    }
}

/// A saved schema, with those that it refers to, joins or lists.
fn forms<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let (mut forms, mut next) = (vec![schema], 0);
    while let Some(&form) = forms.get(next).filter(|_| next < MAX_FORMS) {
        forms.extend(form["$ref"].as_str().and_then(|reference| root.pointer(reference.strip_prefix('#')?)));
        forms.extend(["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| form[key].as_array()).flatten());
        forms.extend(form.get("items"));
        next += 1;
    }
    forms
}

/// An array with no stated end, or a small envelope around one.
fn is_list(schema: &Schema) -> bool {
    let is_endless = |schema: &Schema| schema.is(Type::Array) && schema.max_items.is_none();
    let fields = schema.fields(Side::Response);
    let is_envelope = fields.len() == 1
        || fields.len() <= ENVELOPE_FIELDS
            && fields.iter().all(|field| field.name != "id")
            && fields.iter().flat_map(|field| words(&field.name)).any(|word| is_among(ENVELOPE_WORDS, &word));
    is_endless(schema)
        || is_envelope
            && fields.iter().any(|field| is_endless(&field.schema) && field.schema.element().is(Type::Object))
}

/// `list_orders` and `ordersSearch` do; `get_mailing_list` and `find_user` do not.
fn names_a_list(name: &str) -> bool {
    let words = words(name);
    let Some(at) = words.iter().position(|word| verbs::is_plain(word)) else { return false };
    match Action::of(&words[at]) {
        Some(Action::List) => !is_among("find lookup", &words[at]) || words[at..].contains(&"all".into()),
        Some(Action::Get) => words[at..].contains(&"all".into()),
        _ => false,
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
