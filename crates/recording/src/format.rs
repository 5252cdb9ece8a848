//! Which kind of recording a text is.

use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

/// A kind of file that holds recorded values, and so must not be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Har,
    /// Version 2.0 or 2.1.
    Postman,
    OldPostman,
    PostmanEnvironment,
}

impl Format {
    /// Reads no further than the first key that decides, so that a large OpenAPI document costs nothing here and a
    /// recording that is cut short is still known as one.
    pub fn of(text: &str) -> Option<Self> {
        let mut format = None;
        // Stopping early is an error to the parser.
        let _ = serde_json::Deserializer::from_str(without_mark(text)).deserialize_map(FirstKeys(&mut format));
        format
    }
}

pub(crate) fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

struct FirstKeys<'a>(&'a mut Option<Format>);

impl<'de> Visitor<'de> for FirstKeys<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut has_order = false;
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "openapi" | "swagger" | "paths" | "components" | "definitions" => break,
                "log" => *self.0 = Some(Format::Har),
                "item" | "collection" | "variable" => *self.0 = Some(Format::Postman),
                "order" | "folders_order" => has_order = true,
                "requests" if has_order => *self.0 = Some(Format::OldPostman),
                "_postman_variable_scope" => *self.0 = Some(Format::PostmanEnvironment),
                _ => {}
            }
            if self.0.is_some() {
                break;
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
