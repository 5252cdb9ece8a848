//! An argument in as few tokens as still let a model write it: `state?: open|closed = open`.

use apilens_words::{Name, Vocabulary};
use indexmap::IndexSet;

use super::hint::hint;
use super::needs::first_few;
use crate::{Field, Schema, Side, Type};

const MOST_VALUES: usize = 10;
/// A name that ends in one of these says that it is a number.
const NUMBERS: Vocabulary = Vocabulary::new("id number count limit size page offset index");

/// How much is said of an argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    Name,
    /// With its type and its hint.
    Typed,
    /// With the first few fields of an object.
    Glimpsed,
    /// With the names of most fields of an object.
    Listed,
    /// With their types too.
    Opened,
}

impl Extent {
    fn most_fields(self) -> usize {
        match self {
            Self::Name | Self::Typed => 0,
            Self::Glimpsed => 4,
            Self::Listed | Self::Opened => 24,
        }
    }
}

/// `others` are the names beside it, and fields with a word of `asked` are shown before the rest.
pub(super) fn brief(field: &Field, description: &str, others: &[&str], asked: &Name, extent: Extent) -> String {
    let mut text = format!("{}{}", field.name, if field.required { "" } else { "?" });
    if extent == Extent::Name {
        return text;
    }
    let kind = kind(&field.schema, asked, extent);
    let goes_without_saying = match &*kind {
        "string" | "any" => true,
        "int" => Name::new(&field.name).ends_with(NUMBERS),
        _ => false,
    };
    if !goes_without_saying {
        text += &format!(": {kind}");
    }
    // A default that chooses or filters changes the answer for a caller who does not know of it.
    let default = field.schema.default.as_ref().filter(|default| field.schema.values.len() > 1 || **default == true);
    text.extend(default.filter(|_| !field.required).map(|default| format!(" = {}", bare(default))));
    text.extend(hint(&field.name, description, &field.schema, others).map(|hint| format!(" ({hint})")));
    text
}

fn kind(schema: &Schema, asked: &Name, extent: Extent) -> String {
    let forms = schema.choices();
    let values: IndexSet<_> =
        forms.iter().flat_map(|form| &form.values).filter(|value| *value != "").map(bare).collect();
    let mut kinds: IndexSet<_> =
        (!values.is_empty()).then(|| first_few(values, MOST_VALUES, "|")).into_iter().collect();
    for form in forms.iter().filter(|form| form.values.is_empty()) {
        kinds.extend(form.types.iter().filter_map(|kind| of_type(schema, form, *kind, asked, extent)));
    }
    if kinds.is_empty() { "any".into() } else { Vec::from_iter(kinds).join("|") }
}

/// `form` is one member of `schema`, or `schema` itself.
fn of_type(schema: &Schema, form: &Schema, wanted: Type, asked: &Name, extent: Extent) -> Option<String> {
    Some(match (wanted, form.format.as_deref()) {
        (Type::Null, _) => return None,
        (Type::String, Some("binary")) => "file".into(),
        (Type::String, Some("byte")) => "base64".into(),
        (_, Some(format)) if format.contains("time") || format.contains('/') || format == "date" => format.into(),
        (Type::String, _) => "string".into(),
        (Type::Integer, _) => "int".into(),
        (Type::Number, _) => "number".into(),
        (Type::Boolean, _) => "bool".into(),
        (Type::Array, _) => {
            // Lists of lists are left unopened, which also ends those that hold themselves.
            let items = form.items().filter(|items| items.choices().iter().all(|item| !item.is(Type::Array)));
            match items.map_or_else(|| "any".into(), |items| kind(&items, asked, extent)) {
                items if items.contains('|') && !items.starts_with('{') => format!("({items})[]"),
                items => format!("{items}[]"),
            }
        }
        (Type::Object, _) => object(&schema.fields(Side::Request), asked, extent),
    })
}

fn object(fields: &[Field], asked: &Name, extent: Extent) -> String {
    if fields.is_empty() {
        return "object".into();
    }
    let mut ordered: Vec<_> = fields.iter().filter(|field| field.required || !field.schema.deprecated).collect();
    ordered.sort_by_cached_key(|field| (!field.required, !is_asked(&field.name, asked), field.name != "name"));
    let within = if extent == Extent::Opened { Extent::Typed } else { Extent::Name };
    let members = ordered.into_iter().map(|field| brief(field, &field.schema.meaning(), &[], asked, within));
    format!("{{{}}}", first_few(members, extent.most_fields(), ", "))
}

/// Whether a query has at least half of the words of this name.
pub(super) fn is_asked(name: &str, asked: &Name) -> bool {
    let name = Name::new(name);
    let mentioned = name.words().iter().filter(|word| word.len() > 2 && asked.mentions(word)).count();
    mentioned > 0 && 2 * mentioned >= name.words().len()
}

/// A word without its quotes, and any other value as JSON.
fn bare(value: &serde_json::Value) -> String {
    let is_word = |text: &&str| !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || ",|()".contains(c));
    value.as_str().filter(is_word).map_or_else(|| value.to_string(), String::from)
}
