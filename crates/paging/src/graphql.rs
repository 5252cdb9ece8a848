//! What the text of a GraphQL request shows of its pages.

use crate::controls::Arguments;

/// Whether an argument's value is a GraphQL document.
pub(crate) fn is_document(name: &str, text: &str) -> bool {
    name == "query" && text.contains('{')
}

/// The GraphQL document that a call holds.
pub(crate) fn document(arguments: &Arguments) -> Option<&str> {
    let query =
        arguments.get("query").or_else(|| arguments.get("body.query")).or_else(|| arguments.get("body")?.get("query"));
    query?.as_str().filter(|text| is_document("query", text))
}

pub(crate) fn is_mutation(document: &str) -> bool {
    document.split(|c: char| !c.is_alphanumeric()).any(|word| word == "mutation")
}

/// Each argument's name, and the text from its value on.
fn arguments(document: &str) -> impl Iterator<Item = (&str, &str)> {
    document.match_indices(':').filter_map(|(colon, _)| {
        Some((document[..colon].trim_end().rsplit(ends_name).next()?, document[colon + 1..].trim_start()))
    })
}

/// `("after", "cursor")` for `orders(after: $cursor)`.
pub(crate) fn variables(document: &str) -> impl Iterator<Item = (&str, &str)> {
    arguments(document).filter_map(|(name, value)| Some((name, value.strip_prefix('$')?.split(ends_name).next()?)))
}

/// The name of the outermost size that is written as a number, as in `orders(last: 10)`.
pub(crate) fn written_size(document: &str) -> Option<&str> {
    let is_size = |(name, value): &(&str, &str)| {
        matches!(*name, "first" | "last" | "limit") && value.starts_with(|c: char| c.is_ascii_digit())
    };
    arguments(document).find(is_size).map(|(name, _)| name)
}

fn ends_name(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}
