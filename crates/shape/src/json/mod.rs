//! JSON as slices of its text, which keeps every digit and needs almost no memory.

mod scan;
mod write;

use std::borrow::Cow;
use std::ops::Range;

use scan::Span;
pub(crate) use scan::{MAX_DEPTH, string_end};
pub(crate) use write::{Joined, quote, write_compact, write_escaped, write_string};

/// Text that is known to be one JSON value.
#[derive(Debug)]
pub(crate) struct Document<'a> {
    text: Cow<'a, str>,
    large: Vec<Span>,
}

impl<'a> Document<'a> {
    /// Checks `text`, which must have no white space around it.
    pub fn parse(text: impl Into<Cow<'a, str>>) -> Option<Self> {
        let text = text.into();
        Some(Self { large: scan::index(&text)?, text })
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, start: 0, end: self.text.len() }
    }

    fn span(&self, start: usize) -> Option<Span> {
        match self.large.binary_search_by_key(&start, |span| span.start) {
            Ok(index) => Some(self.large[index]),
            Err(_) => scan::span(&self.text, start),
        }
    }

    /// The value that starts at `start`, if one does.
    fn node(&self, start: usize) -> Option<Node<'_>> {
        let end = match self.text.as_bytes().get(start)? {
            b'[' | b'{' => self.span(start)?.end,
            _ => scan::scalar_end(self.text.as_bytes(), start)?,
        };
        Some(Node { document: self, start, end })
    }
}

/// Whether `text` is a JSON number, `true`, `false` or `null`.
pub(crate) fn is_literal(text: &str) -> bool {
    !text.starts_with('"') && scan::scalar_end(text.as_bytes(), 0) == Some(text.len())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// A value within a [`Document`].
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    document: &'a Document<'a>,
    start: usize,
    end: usize,
}

impl<'a> Node<'a> {
    /// The value as it was written.
    pub fn raw(self) -> &'a str {
        &self.document.text[self.start..self.end]
    }

    /// The text of `outer`, which [holds](Self::holds) this value, before and after it.
    pub fn surroundings_in(self, outer: Node) -> (&'a str, &'a str) {
        (&self.document.text[outer.start..self.start], &self.document.text[self.end..outer.end])
    }

    /// Whether both are the same place in one document.
    pub fn is(self, other: Node) -> bool {
        std::ptr::eq(self.raw(), other.raw())
    }

    /// Whether `inner`, of the same document, lies within this value.
    pub fn holds(self, inner: Node) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn kind(self) -> Kind {
        match self.document.text.as_bytes()[self.start] {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Bool,
            b'"' => Kind::String,
            b'[' => Kind::Array,
            b'{' => Kind::Object,
            _ => Kind::Number,
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    /// Whether this is null, or a string, array or object with nothing in it.
    pub fn is_empty(self) -> bool {
        match self.kind() {
            Kind::Null => true,
            Kind::Bool | Kind::Number => false,
            Kind::String => self.end - self.start == 2,
            Kind::Array | Kind::Object => scan::skip_space(self.raw().as_bytes(), 1) + 1 == self.end - self.start,
        }
    }

    /// A string's content, or any other value as it was written.
    pub fn text(self) -> Cow<'a, str> {
        self.text_within(usize::MAX)
    }

    /// The start of [`Self::text`]: all of it, or at least about `bytes` bytes, without decoding the rest.
    pub fn text_within(self, bytes: usize) -> Cow<'a, str> {
        let raw = self.raw();
        if self.kind() != Kind::String {
            return raw[..raw.ceil_char_boundary(bytes)].into();
        }
        let content = &raw[1..raw.len() - 1];
        let start = &content[..content.ceil_char_boundary(bytes)];
        if memchr::memchr(b'\\', start.as_bytes()).is_none() {
            return start.into();
        }
        let (mut text, mut rest) = (String::with_capacity(start.len()), content);
        while text.len() < bytes && !rest.is_empty() {
            let wanted = &rest[..rest.ceil_char_boundary(bytes - text.len())];
            let plain = memchr::memchr(b'\\', wanted.as_bytes()).unwrap_or(wanted.len());
            text.push_str(&wanted[..plain]);
            rest = &rest[plain..];
            if let Some((character, length)) = first_char(rest).filter(|_| plain < wanted.len()) {
                text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
                rest = &rest[length..];
            }
        }
        text.into()
    }

    /// The characters of a string. Half of a surrogate pair reads as U+FFFD.
    pub fn chars(self) -> impl Iterator<Item = char> + 'a {
        decode(self.raw().get(1..self.end - self.start - 1).unwrap_or_default())
    }

    /// The last `count` characters of a string, found without decoding the others.
    pub fn last_chars(self, count: usize) -> String {
        /// A surrogate pair, escaped.
        const LONGEST_CHARACTER: usize = 12;
        let content = &self.raw()[1..self.raw().len() - 1];
        let earliest = content.floor_char_boundary(content.len().saturating_sub((count + 1) * LONGEST_CHARACTER));
        // Only from the start can an escape be told from what follows an escaped backslash.
        let mut at = 0;
        while let Some(escape) = content.as_bytes().get(at..earliest).and_then(|before| memchr::memchr(b'\\', before)) {
            at += escape + first_char(&content[at + escape..]).map_or(1, |(_, length)| length);
        }
        let end: Vec<_> = decode(&content[at.max(earliest)..]).collect();
        end[end.len().saturating_sub(count)..].iter().collect()
    }

    /// Where the value lies in the text of its document.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// Every string, key or value, that starts in `range` of the document. That must start outside any string.
    pub fn strings_in(self, range: Range<usize>) -> impl Iterator<Item = Node<'a>> {
        let (bytes, mut at) = (self.document.text.as_bytes(), range.start);
        std::iter::from_fn(move || {
            let string = self.document.node(at + bytes.get(at..range.end)?.iter().position(|&byte| byte == b'"')?)?;
            at = string.end;
            Some(string)
        })
    }

    /// How many characters a string has.
    pub fn char_count(self) -> usize {
        let (mut rest, mut count) = (self.raw(), self.raw().chars().count());
        while let Some(escape) = memchr::memchr(b'\\', rest.as_bytes()) {
            let length = first_char(&rest[escape..]).map_or(1, |(_, length)| length);
            (rest, count) = (&rest[escape + length..], count + 1 - length);
        }
        count.saturating_sub(2)
    }

    /// How many items or members a container has.
    pub fn len(self) -> usize {
        self.span().map_or(0, |span| span.len)
    }

    /// A container's last value, found without reading the others.
    pub fn last(self) -> Option<Node<'a>> {
        self.document.node(self.span().filter(|span| span.len > 0)?.last)
    }

    /// An array's items. Other values have none.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> {
        self.children(Kind::Array)
    }

    /// An object's keys and values. Other values have none.
    pub fn entries(self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
        let mut children = self.children(Kind::Object);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// [`Self::entries`] with the keys decoded.
    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Node<'a>)> {
        self.entries().map(|(key, value)| (key.text(), value))
    }

    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.members().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    fn span(self) -> Option<Span> {
        self.is_container().then(|| self.document.span(self.start))?
    }

    /// Every key and value directly inside, if this is of the given kind.
    fn children(self, kind: Kind) -> impl Iterator<Item = Node<'a>> {
        let bytes = self.document.text.as_bytes();
        // A bracket, comma or colon comes before each child.
        let mut separator = if self.kind() == kind { self.start } else { self.end };
        std::iter::from_fn(move || {
            if separator + 1 >= self.end {
                return None;
            }
            let child = self.document.node(scan::skip_space(bytes, separator + 1))?;
            separator = scan::skip_space(bytes, child.end);
            Some(child)
        })
    }
}

fn decode(mut content: &str) -> impl Iterator<Item = char> {
    std::iter::from_fn(move || {
        let (character, length) = first_char(content)?;
        content = &content[length..];
        Some(character.unwrap_or(char::REPLACEMENT_CHARACTER))
    })
}

/// The first character of a string's content (`None` for half a surrogate pair), and the bytes that spell it.
fn first_char(content: &str) -> Option<(Option<char>, usize)> {
    let first = content.chars().next()?;
    if first != '\\' {
        return Some((Some(first), first.len_utf8()));
    }
    let escaped = match content.as_bytes().get(1)? {
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => {
            let unit = |at: usize| u16::from_str_radix(content.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
            let character = char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?.ok();
            return Some((character, 6 * character.map_or(1, char::len_utf16)));
        }
        &other => other.into(),
    };
    Some((Some(escaped), 2))
}
