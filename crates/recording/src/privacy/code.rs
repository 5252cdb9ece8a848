//! GraphQL and XML without their values. A caller needs their form, and no schema can give it.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::RecordedValues;

const MAX_OUTLINE_BYTES: usize = 4000;

/// The request on one line, without comments, and with `…` for each string and for each number but a small one.
pub(crate) fn graphql_outline(query: &str, values: &RecordedValues) -> String {
    let (mut outline, mut rest) = (String::new(), query.trim());
    while let Some(first) = rest.chars().next().filter(|_| outline.len() < MAX_OUTLINE_BYTES) {
        let until = |is_end: fn(char) -> bool| rest.find(is_end).unwrap_or(rest.len());
        let (length, shown) = match first {
            '"' => (string_length(rest), "\"…\"".into()),
            '#' => (until(|c| c == '\n'), String::new()),
            _ if first.is_whitespace() => {
                (until(|c| !c.is_whitespace()), if outline.ends_with(' ') { "" } else { " " }.into())
            }
            _ if first.is_alphanumeric() || first == '_' => {
                let word = &rest[..until(|c| !c.is_alphanumeric() && c != '_')];
                let is_shown = word.parse::<u8>().is_ok_and(|size| size <= 100) || values.admits_name(word);
                (word.len(), if is_shown { word } else { "…" }.into())
            }
            _ => (first.len_utf8(), first.to_string()),
        };
        outline.push_str(&shown);
        rest = &rest[length..];
    }
    format!("{}{}", outline.trim(), if rest.is_empty() { "" } else { " …" })
}

fn string_length(text: &str) -> usize {
    let quote = if text.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let mut at = quote.len();
    while at < text.len() && !text.as_bytes()[at..].starts_with(quote.as_bytes()) {
        at += if text.as_bytes()[at] == b'\\' { 2 } else { 1 };
    }
    (at + quote.len()).min(text.len())
}

/// The elements, with `…` for their text and for the values of attributes other than namespaces.
pub(crate) fn xml_outline(xml: &str, values: &RecordedValues) -> Option<String> {
    let name = |name: &str| if values.admits_name(name) { name.to_owned() } else { "…".into() };
    let opening = |element: &BytesStart| {
        let attributes = element.attributes().flatten().map(|attribute| {
            let key: &str = attribute.key.as_ref();
            let value = if key.starts_with("xmlns") { values.scrub_word(&attribute.value) } else { "…".into() };
            format!(" {}=\"{value}\"", name(key))
        });
        name(element.name().as_ref()) + &attributes.collect::<String>()
    };
    let (mut reader, mut outline) = (Reader::from_str(xml), String::new());
    while outline.len() < MAX_OUTLINE_BYTES {
        match reader.read_event().ok()? {
            Event::Start(element) => outline.push_str(&format!("<{}>", opening(&element))),
            Event::Empty(element) => outline.push_str(&format!("<{}/>", opening(&element))),
            Event::End(element) => outline.push_str(&format!("</{}>", name(element.name().as_ref()))),
            Event::Text(text) if text.trim().is_empty() => {}
            Event::Text(_) | Event::CData(_) if !outline.ends_with('…') => outline.push('…'),
            Event::Eof => break,
            _ => {}
        }
    }
    Some(outline).filter(|outline| outline.starts_with('<'))
}
