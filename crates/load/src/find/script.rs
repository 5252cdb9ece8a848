//! The documents that a script gives to Swagger UI, Redoc, Scalar and their like.

use std::collections::HashMap;

use serde::de::IgnoredAny;

use super::content::is_document;
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::{tokens, unescaped};

const ADDRESS_KEYS: [&str; 5] = ["url", "swaggerUrl", "specUrl", "spec-url", "apiDescriptionUrl"];
const LIST_KEYS: [&str; 3] = ["urls", "swaggerUrls", "sources"];
/// `data` is where a page that Redocly built keeps it.
const DOCUMENT_KEYS: [&str; 4] = ["spec", "swaggerDoc", "content", "data"];
/// Each try may read the rest of the script.
const MAX_OBJECTS_TRIED: usize = 100;
const MAX_ADDRESS_BYTES: usize = 2048;
/// How much of an expression is read for an address.
const MAX_EXPRESSION_TOKENS: usize = 12;

/// A document as a page gives it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Mention {
    /// An address, which may be relative to the page's.
    Address(String),
    /// An address that a function of the page completes. Fastify's takes the page for a folder.
    Completed(String),
    /// The document itself.
    Inline(String),
}

/// What a viewer is given, from what counts most to what counts least.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Mentions {
    /// The address of settings that replace all others. Beside it, springdoc leaves the Petstore's address standing.
    pub settings: Option<String>,
    /// Documents that belong together.
    pub listed: Vec<Mention>,
    /// Each of these may be the one document.
    pub lone: Vec<Mention>,
}

impl Mentions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds those of a script, or of JSON.
    pub fn read(&mut self, script: &str) {
        for json in self.read_level(script) {
            self.read_level(&json);
        }
    }

    /// Gives back the texts that the script hands to `JSON.parse`, as Swashbuckle's does with its settings.
    fn read_level(&mut self, script: &str) -> Vec<String> {
        let (offsets, tokens): (Vec<_>, Vec<_>) = tokens(script).into_iter().unzip();
        let mut variables = HashMap::new();
        // For each open `[`, whether it lists documents.
        let mut arrays = vec![];
        let (mut parsed, mut resume_at, mut objects_tried) = (vec![], 0, 0);
        for (index, &offset) in offsets.iter().enumerate() {
            if offset < resume_at {
                continue;
            }
            let mut inline_object = |distance: usize| {
                objects_tried += 1;
                let start = Some(offsets[index + distance]).filter(|_| objects_tried <= MAX_OBJECTS_TRIED)?;
                let object = leading_json(&script[start..]).filter(|object| is_document(object))?;
                resume_at = start + object.len();
                Some(Mention::Inline(object.into()))
            };
            let mention = match tokens[index..] {
                [Mark('['), ..] => {
                    arrays.push(starts_list(&tokens[..index]));
                    None
                }
                [Mark(']'), ..] => arrays.pop().and(None),
                [Name("JSON"), Mark('.'), Name("parse"), Mark('('), Text(json), ..] => {
                    let json = unescaped(json);
                    if is_document(&json) {
                        Some(Mention::Inline(json))
                    } else {
                        parsed.push(json);
                        None
                    }
                }
                [Name("Redoc"), Mark('.'), Name("init"), Mark('('), Mark('{'), ..] => inline_object(4),
                [Name("Redoc"), Mark('.'), Name("init"), Mark('('), ref value @ ..] => address(value, &variables),
                [Name("const" | "let" | "var"), Name(_), Mark('='), Mark('{'), ..] => inline_object(3),
                [Name("const" | "let" | "var"), Name(name), Mark('='), ref value @ ..] => {
                    if let Some(value) = address(value, &variables) {
                        variables.insert(name, value);
                    }
                    None
                }
                [Name(key) | Text(key), Mark(':'), ref value @ ..] => match (key, value) {
                    ("configUrl", _) => {
                        if let Some(Mention::Address(settings)) = address(value, &variables) {
                            self.settings = Some(settings);
                        }
                        None
                    }
                    _ if ADDRESS_KEYS.contains(&key) => address(value, &variables),
                    (_, [Mark('{'), ..]) if DOCUMENT_KEYS.contains(&key) => inline_object(2),
                    (_, [Text(text), ..]) if DOCUMENT_KEYS.contains(&key) => {
                        Some(unescaped(text)).filter(|text| is_document(text)).map(Mention::Inline)
                    }
                    _ => None,
                },
                [Mark('{' | ','), Name("url"), Mark(',' | '}'), ..] => variables.get("url").cloned(),
                _ => None,
            };
            if arrays.last() == Some(&true) { &mut self.listed } else { &mut self.lone }.extend(mention);
        }
        parsed
    }
}

/// Whether an array that follows these tokens lists documents.
fn starts_list(before: &[Token]) -> bool {
    match before {
        [.., Name(key) | Text(key), Mark(':' | '=')] => LIST_KEYS.contains(key),
        [.., Name("createApiReference"), Mark('('), _, Mark(',')] => true,
        _ => false,
    }
}

fn leading_json(text: &str) -> Option<&str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(&text[..values.byte_offset()])
}

/// The address that an expression stands for, where that can be told.
fn address(expression: &[Token], variables: &HashMap<&str, Mention>) -> Option<Mention> {
    let expression = &expression[..expression.len().min(MAX_EXPRESSION_TOKENS)];
    let after_origin = expression.windows(2).position(|pair| pair == [Name("origin"), Mark('+')]).filter(|end| {
        expression[..*end].iter().all(|token| matches!(token, Name("window" | "document" | "location") | Mark('.')))
    });
    let written = |text: &str| {
        let text = unescaped(text);
        let text = text.split_once("location.origin}").map_or(&*text, |(_, path)| path).trim();
        ((1..=MAX_ADDRESS_BYTES).contains(&text.len()) && !text.contains("${")).then(|| text.to_owned())
    };
    match &expression[after_origin.map_or(0, |end| end + 2)..] {
        [_, Mark('+' | '.'), ..] => None,
        [Text(text), ..] => written(text).map(Mention::Address),
        [Name(_), Mark('('), Text(text), Mark(')'), ..] => written(text).map(Mention::Completed),
        [Name(variable), ..] => variables.get(variable).cloned(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_address_is_read_as_it_was_written_whatever_the_line_before(
            noise in r#"([a-zé'"\\:=\[\]{}(),. ]|url|\\u00|JSON\.parse\(){0,40}"#,
            address in r#"/[a-zé😀'"\\?&/-]{0,20}"#,
        ) {
            let mut mentions = Mentions::default();
            let written = serde_json::Value::from(&*address);
            mentions.read(&format!("{noise};\n;show({{configUrl: {written}}}){noise}"));
            prop_assert_eq!(mentions.settings, Some(address));
        }
    }
}
