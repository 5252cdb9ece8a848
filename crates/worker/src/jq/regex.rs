//! Regular expressions as jq has them. jaq's know only ASCII, lack look-around, and skip groups that did not match.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use fancy_regex::{Captures, Match, Regex, RegexBuilder};
use jaq_core::{Error, ValR};
use jaq_json::Val;

use super::pattern::translate;
use super::value::Value;

const KEPT_COMPILED: usize = 32;

/// A pattern, its flags, and whether it is for texts that end in a newline.
type Key = (String, String, bool);

thread_local! {
    /// A filter uses the same few patterns on every record, and compiling costs the most.
    static COMPILED: RefCell<HashMap<Key, Rc<Regex>>> = RefCell::default();
}

/// The array of what `match` gives.
pub fn matches(input: &Value, pattern: &Value, flags: &Value) -> ValR<Value> {
    let (text, flags) = (input.expect_text()?, flags.expect_text()?);
    let regex = compile(&pattern.expect_text()?, &flags, &text)?;
    let mut cursor = Cursor { text: &text, byte: 0, character: 0 };
    let mut found = Vec::new();
    for groups in search(&regex, &text, &flags) {
        let groups = groups.map_err(Error::str)?;
        let captures = regex.capture_names().enumerate().skip(1).map(|(number, name)| {
            let [offset, length, string] = cursor.describe(groups.get(number));
            object([offset, length, string, ("name", name.map_or(Val::Null, |name| name.to_owned().into()))])
        });
        let captures = captures.collect();
        let [offset, length, string] = cursor.describe(groups.get(0));
        found.push(object([offset, length, string, ("captures", captures)]));
    }
    Ok(Value(found.into_iter().collect()))
}

/// The texts before, between and after the matches.
pub fn between(input: &Value, pattern: &Value, flags: &Value) -> ValR<Value> {
    let (text, flags) = (input.expect_text()?, flags.expect_text()?);
    let mut parts = Vec::new();
    let mut from = 0;
    let regex = compile(&pattern.expect_text()?, &flags, &text)?;
    for groups in search(&regex, &text, &flags) {
        let Some(found) = groups.map_err(Error::str)?.get(0) else { continue };
        parts.push(text.get(from..found.start()).unwrap_or_default());
        from = found.end();
    }
    parts.push(&text[from..]);
    Ok(parts.into_iter().map(|part| Value::from(part.to_owned())).collect())
}

/// The matches that `flags` ask for. Unlike the library's own iterator, it finds an empty match right after another.
fn search<'t>(
    regex: &Regex,
    text: &'t str,
    flags: &str,
) -> impl Iterator<Item = fancy_regex::Result<Captures<'t, str>>> {
    let mut from = Some(0);
    std::iter::from_fn(move || {
        let groups = regex.captures_from_pos(text, from.take()?).transpose()?;
        if let Some(found) = groups.as_ref().ok().and_then(|groups| groups.get(0)).filter(|_| flags.contains('g')) {
            let step =
                if found.range().is_empty() { text[found.end()..].chars().next().map(char::len_utf8) } else { Some(0) };
            from = step.map(|step| found.end() + step);
        }
        Some(groups)
    })
}

fn compile(pattern: &str, flags: &str, text: &str) -> ValR<Rc<Regex>, Value> {
    let final_newline = text.ends_with('\n');
    let key = (pattern.to_owned(), flags.to_owned(), final_newline);
    if let Some(regex) = COMPILED.with_borrow(|compiled| compiled.get(&key).cloned()) {
        return Ok(regex);
    }
    if let Some(flag) = flags.chars().find(|flag| !"gimnpsx".contains(*flag)) {
        return Err(Error::str(format_args!("{flag} is not a regex flag; use g, i, n, p or x")));
    }
    let regex = RegexBuilder::new(&translate(pattern, flags.contains('x'), final_newline))
        .oniguruma_mode(true)
        .case_insensitive(flags.contains('i'))
        .ignore_whitespace(flags.contains('x'))
        .dot_matches_new_line(flags.contains(['m', 'p']))
        .find_not_empty(flags.contains('n'))
        .build();
    let regex = Rc::new(regex.map_err(|error| Error::str(format_args!("invalid regex: {error}")))?);
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() == KEPT_COMPILED {
            compiled.clear();
        }
        compiled.insert(key, Rc::clone(&regex));
    });
    Ok(regex)
}

fn object(members: [(&'static str, Val); 4]) -> Val {
    Val::obj(members.into_iter().map(|(name, member)| (Val::utf8_str(name), member)).collect())
}

/// Turns byte offsets into the character offsets that jq gives, counting only from the previous one.
struct Cursor<'a> {
    text: &'a str,
    byte: usize,
    character: usize,
}

impl Cursor<'_> {
    fn describe(&mut self, found: Option<Match<'_>>) -> [(&'static str, Val); 3] {
        let Some(found) = found else {
            return [("offset", (-1isize).into()), ("length", 0usize.into()), ("string", Val::Null)];
        };
        let byte = found.start();
        let distance = self.text[byte.min(self.byte)..byte.max(self.byte)].chars().count();
        self.character = if byte < self.byte { self.character - distance } else { self.character + distance };
        self.byte = byte;
        let (length, string) = (found.as_str().chars().count(), found.as_str().to_owned());
        [("offset", self.character.into()), ("length", length.into()), ("string", string.into())]
    }
}
