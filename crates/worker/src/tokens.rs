//! Splits valid JSON into its tokens, from which each engine builds its own values.

/// A part of JSON text that is not white space, a comma or a colon.
#[derive(Clone, Copy)]
pub enum Token<'a> {
    ArrayStart,
    ObjectStart,
    /// A closing bracket of either kind.
    End,
    Null,
    Bool(bool),
    Number(&'a str),
    String(Literal<'a>),
}

/// A string as the text spells it.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub quoted: &'a str,
    has_escape: bool,
}

impl<'a> Literal<'a> {
    /// What stands between the quotes, if that needs no decoding.
    pub fn plain(self) -> Option<&'a str> {
        (!self.has_escape).then(|| &self.quoted[1..self.quoted.len() - 1])
    }
}

/// The tokens of JSON that has been checked.
pub struct Tokens<'a> {
    json: &'a str,
    at: usize,
}

impl<'a> Tokens<'a> {
    /// Fails unless `json` is one JSON value.
    pub fn of(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str::<serde::de::IgnoredAny>(json).map(|_| Self { json, at: 0 })
    }

    #[inline(always)]
    fn string(&mut self, start: usize) -> Option<Token<'a>> {
        let (bytes, mut has_escape) = (self.json.as_bytes(), false);
        loop {
            self.at += memchr::memchr2(b'"', b'\\', &bytes[self.at..])? + 1;
            if bytes[self.at - 1] == b'"' {
                return Some(Token::String(Literal { quoted: &self.json[start..self.at], has_escape }));
            }
            (self.at, has_escape) = (self.at + 1, true);
        }
    }

    fn number(&mut self, start: usize) -> Token<'a> {
        let rest = self.json[self.at..].bytes();
        self.at += rest.take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')).count();
        Token::Number(&self.json[start..self.at])
    }

    fn word(&mut self, start: usize, word: &str, token: Token<'a>) -> Token<'a> {
        self.at = start + word.len();
        token
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let start = self.at;
            self.at += 1;
            return Some(match self.json.as_bytes().get(start)? {
                b'[' => Token::ArrayStart,
                b'{' => Token::ObjectStart,
                b']' | b'}' => Token::End,
                b'"' => self.string(start)?,
                b'n' => self.word(start, "null", Token::Null),
                b't' => self.word(start, "true", Token::Bool(true)),
                b'f' => self.word(start, "false", Token::Bool(false)),
                b'0'..=b'9' | b'-' => self.number(start),
                _ => continue,
            });
        }
    }
}
