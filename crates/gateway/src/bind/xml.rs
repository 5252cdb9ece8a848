//! Writes the nodes of an XML body, so that whatever a caller gives stays text.

use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesCData, BytesDecl, BytesStart, BytesText, Event};

use apilens_spec::{XmlName, XmlNode};

/// Why a value has no spelling in XML.
#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    #[error("an XML document has exactly one outermost element")]
    NoSingleRoot,
    #[error("{0:?} cannot be the name of an XML element or attribute")]
    Name(String),
    #[error("the attribute {0} is given twice")]
    Repeated(String),
    #[error("XML cannot hold the character {0:?}")]
    Character(char),
    #[error(transparent)]
    Write(#[from] std::io::Error),
}

pub(super) fn write(nodes: &[XmlNode]) -> Result<Vec<u8>, XmlError> {
    let [root @ XmlNode::Element(..)] = nodes else { return Err(XmlError::NoSingleRoot) };
    let mut writer = Writer::new(vec![]);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_node(&mut writer, root)?;
    Ok(writer.into_inner())
}

fn write_node(writer: &mut Writer<Vec<u8>>, node: &XmlNode) -> Result<(), XmlError> {
    match node {
        XmlNode::Element(name, children) => {
            let tag = start_tag(name, children)?;
            writer.write_event(Event::Start(tag.borrow()))?;
            children.iter().try_for_each(|child| write_node(writer, child))?;
            writer.write_event(Event::End(tag.to_end()))?;
        }
        XmlNode::Attribute(..) => {}
        XmlNode::Text(text) => writer.write_event(Event::Text(BytesText::new(checked(text)?)))?,
        XmlNode::CData(text) => {
            BytesCData::escaped(checked(text)?).try_for_each(|section| writer.write_event(Event::CData(section)))?;
        }
    }
    Ok(())
}

/// With the element's attributes, and the namespaces that it and they are in.
fn start_tag(name: &XmlName, children: &[XmlNode]) -> Result<BytesStart<'static>, XmlError> {
    let declaration = |prefix: Option<&str>| prefix.map_or("xmlns".into(), |prefix| format!("xmlns:{prefix}"));
    let mut attributes = IndexMap::<String, &str>::new();
    attributes.extend(name.namespace.as_deref().map(|namespace| (declaration(name.prefix.as_deref()), namespace)));
    for (position, child) in children.iter().enumerate() {
        let XmlNode::Attribute(XmlName { local, prefix, namespace }, value) = child else { continue };
        // Without a prefix an attribute is in no namespace at all.
        let prefix = prefix.clone().or_else(|| namespace.as_ref().map(|_| format!("ns{position}")));
        attributes.extend(namespace.as_deref().map(|namespace| (declaration(prefix.as_deref()), namespace)));
        if attributes.insert(qualified(prefix.as_deref(), local), value).is_some_and(|earlier| earlier != value) {
            return Err(XmlError::Repeated(local.clone()));
        }
    }
    let mut tag = BytesStart::new(checked_name(&qualified(name.prefix.as_deref(), &name.local))?.to_owned());
    for (name, value) in &attributes {
        tag.push_attribute((checked_name(name)?, checked(value)?));
    }
    Ok(tag)
}

fn qualified(prefix: Option<&str>, local: &str) -> String {
    prefix.map_or_else(|| local.into(), |prefix| format!("{prefix}:{local}"))
}

fn checked_name(name: &str) -> Result<&str, XmlError> {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    if name.splitn(2, ':').all(is_name) { Ok(name) } else { Err(XmlError::Name(name.into())) }
}

/// XML 1.0 has no escape for most control characters.
fn checked(text: &str) -> Result<&str, XmlError> {
    let is_illegal =
        |c: &char| matches!(c, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
    text.chars().find(is_illegal).map_or(Ok(text), |illegal| Err(XmlError::Character(illegal)))
}
