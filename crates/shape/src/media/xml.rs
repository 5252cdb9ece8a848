//! Reads XML that holds data as JSON: an attribute is `@name`, text beside attributes is `#text`, and elements that
//! repeat are an array.

use indexmap::IndexMap;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::json::{Joined, MAX_DEPTH, quote, write_string};

/// Larger XML is read as text, since converting takes memory in proportion.
const LARGEST: usize = 16 << 20;

#[derive(Default)]
struct Element {
    name: String,
    /// Each name's values as JSON with commas between, and how many they are.
    members: IndexMap<String, (String, usize)>,
    has_children: bool,
    text: String,
}

impl Element {
    fn open(tag: &BytesStart) -> Option<Self> {
        let mut element = Self { name: tag.name().0.to_owned(), ..Self::default() };
        for attribute in tag.attributes() {
            let attribute = attribute.ok()?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
            element.add(format!("@{}", attribute.key.0), &quote(&value));
        }
        Some(element)
    }

    fn add(&mut self, name: String, json: &str) {
        let (values, count) = self.members.entry(name).or_default();
        values.extend([if *count > 0 { "," } else { "" }, json]);
        *count += 1;
    }

    /// `None` for text mixed with elements, whose order JSON would lose.
    fn json(&self) -> Option<String> {
        let has_text = !self.text.trim().is_empty();
        if self.members.is_empty() {
            return Some(quote(&self.text));
        } else if has_text && self.has_children {
            return None;
        }
        let mut json = String::new();
        let mut object = Joined::object(&mut json);
        for (name, (values, count)) in &self.members {
            let (opening, closing) = if *count > 1 { ("[", "]") } else { ("", "") };
            object.member(name).extend([opening, values, closing]);
        }
        if has_text {
            write_string(object.member("#text"), &self.text);
        }
        drop(object);
        Some(json)
    }
}

/// `None` unless `xml` is well formed and holds data rather than marked-up prose.
pub(crate) fn to_json(xml: &str) -> Option<String> {
    if xml.len() > LARGEST {
        return None;
    }
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut parents) = (Element::default(), Vec::new());
    loop {
        match reader.read_event().ok()? {
            Event::Start(_) if parents.len() == MAX_DEPTH => return None,
            Event::Start(tag) => parents.push(std::mem::replace(&mut current, Element::open(&tag)?)),
            Event::End(_) => {
                let closed = std::mem::replace(&mut current, parents.pop()?);
                let json = closed.json()?;
                current.add(closed.name, &json);
                current.has_children = true;
            }
            Event::Text(text) => current.text.push_str(&text.xml10_content()),
            Event::CData(text) => current.text.push_str(&text.xml10_content()),
            Event::GeneralRef(entity) => match entity.resolve_char_ref().ok()? {
                Some(character) => current.text.push(character),
                None => current.text.push_str(resolve_xml_entity(&entity)?),
            },
            Event::Eof => return current.json().filter(|_| parents.is_empty() && current.has_children),
            _ => {}
        }
    }
}
