//! A documentation page, and the documents that it names.

use std::cell::{Cell, RefCell};

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{BufferQueue, StartTag, Tag, Token, TokenSink, TokenSinkResult, Tokenizer};
use url::Url;

use super::content::is_document;
use super::script::{Mention, Mentions};

/// On a page with none of these words, a `url` in a script is something else.
const VIEWERS: [&str; 6] = ["swagger", "redoc", "scalar", "api-reference", "rapi-doc", "elements-api"];
/// Parts of the names of the viewers' own code, which is large and names no document.
const LIBRARIES: [&str; 6] = ["bundle", "standalone", ".min.js", "/scalar.js", "/swagger-ui.js", "/api-reference"];

pub(super) struct Page {
    /// What its addresses are relative to.
    pub base: Url,
    pub mentions: Mentions,
    /// The scripts on its origin that may hold the viewer's settings.
    pub scripts: Vec<Url>,
}

impl Page {
    /// `None` for a page that shows no API.
    pub fn read(html: &str, url: &Url) -> Option<Self> {
        let elements = Some(elements(html)).filter(|elements| elements.iter().any(Element::is_of_viewer))?;
        let mut page = Self { base: url.clone(), mentions: Mentions::default(), scripts: vec![] };
        elements.iter().for_each(|element| page.add(element));
        page.scripts.retain(|script| script.origin() == url.origin());
        Some(page)
    }

    fn add(&mut self, element: &Element) {
        let target = |attribute| self.base.join(element.attribute(attribute)?).ok();
        match &*element.tag.name {
            "base" => self.base = target("href").unwrap_or_else(|| self.base.clone()),
            "script" if element.is_data() && is_document(&element.text) => {
                self.mentions.lone.push(Mention::Inline(element.text.trim().into()));
            }
            "script" => {
                self.scripts.extend(target("src").filter(|src| !LIBRARIES.iter().any(|it| src.path().contains(it))));
                self.mentions.read(&element.text);
            }
            _ => {}
        }
        let is_viewer = element.is_of_viewer();
        for attribute in &element.tag.attrs {
            let address = || Mention::Address(attribute.value.trim().into());
            match &*attribute.name.local {
                _ if attribute.value.trim().is_empty() => {}
                "spec-url" | "data-spec-url" | "apidescriptionurl" => self.mentions.lone.push(address()),
                "data-url" | "data-source" if is_viewer => self.mentions.lone.push(address()),
                "data-configuration" if is_viewer => self.mentions.read(&attribute.value),
                _ => {}
            }
        }
    }
}

struct Element {
    tag: Tag,
    /// That of a script.
    text: String,
}

impl Element {
    fn attribute(&self, name: &str) -> Option<&str> {
        self.tag.attrs.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
    }

    /// A mere link to the documentation, as in an app's footer, does not count.
    fn is_of_viewer(&self) -> bool {
        let places = [Some(&*self.tag.name), self.attribute("id"), self.attribute("src"), Some(&*self.text)];
        places
            .into_iter()
            .flatten()
            .map(str::to_lowercase)
            .any(|text| VIEWERS.iter().any(|viewer| text.contains(viewer)))
    }

    fn is_data(&self) -> bool {
        self.attribute("type").is_some_and(|media| media.contains("json") || media.contains("yaml"))
    }
}

/// In the order of their start tags. No tree is built, so nesting costs nothing.
fn elements(html: &str) -> Vec<Element> {
    let (tokenizer, input) = (Tokenizer::new(Collector::default(), Default::default()), BufferQueue::default());
    input.push_back(html.into());
    // It pauses only when the collector asks for that.
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.elements.take()
}

#[derive(Default)]
struct Collector {
    elements: RefCell<Vec<Element>>,
    is_in_script: Cell<bool>,
}

impl TokenSink for Collector {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut elements = self.elements.borrow_mut();
        match (token, elements.last_mut()) {
            (Token::CharacterTokens(text), Some(script)) if self.is_in_script.get() => script.text.push_str(&text),
            (Token::TagToken(tag), _) => {
                self.is_in_script.set(tag.kind == StartTag && &*tag.name == "script");
                elements.extend((tag.kind == StartTag).then(|| Element { tag, text: String::new() }));
                if self.is_in_script.get() {
                    return TokenSinkResult::RawData(RawKind::ScriptData);
                }
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}
