//! Text that matches a regular expression.

use std::cell::RefCell;
use std::collections::HashMap;

use regex_lite::Regex;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const MAX_LENGTH: usize = 10_000;
const MAX_NESTING: usize = 32;
const MAX_REMEMBERED: usize = 256;

/// Whether `text` matches. A pattern that does not compile allows anything, as it does for arguments.
pub(super) fn allows(pattern: &str, text: &str) -> bool {
    thread_local! {
        /// Every record of a list asks for the same few.
        static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default();
    }
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > MAX_REMEMBERED {
            compiled.clear();
        }
        let regex = compiled.entry(pattern.into()).or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref().is_none_or(|regex| regex.is_match(text))
    })
}

/// A few likely matches of different lengths, some of them at least `least` long if the pattern can be.
pub(super) fn matches(pattern: &str, seed: u64, least: usize) -> impl Iterator<Item = String> {
    let nearly_least = (0..=least).rev().take(48);
    let repeats = [6].into_iter().chain(nearly_least).chain([least / 2, least / 3, least / 4, 3, 2, 1, 1, 0, 12]);
    repeats.zip(0..).map(move |(repeats, attempt)| {
        Writer { rest: pattern, seed: xxh3_64_with_seed(&[attempt], seed), repeats }.alternatives(0)
    })
}

/// Reads a pattern from left to right and writes what it allows. Lookarounds are passed over.
struct Writer<'a> {
    rest: &'a str,
    seed: u64,
    /// How often to repeat where the pattern leaves that open.
    repeats: usize,
}

impl<'a> Writer<'a> {
    fn roll(&mut self, count: usize) -> usize {
        self.seed = xxh3_64_with_seed(b"", self.seed);
        (self.seed % count.max(1) as u64) as usize
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.ceil_char_boundary(bytes));
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_through(&mut self, ends: &[char]) -> &'a str {
        self.take(self.rest.find(ends).map_or(self.rest.len(), |at| at + 1))
    }

    /// Up to the end of the enclosing group.
    fn alternatives(&mut self, depth: usize) -> String {
        let (mut options, mut text) = (vec![], String::new());
        while !self.rest.is_empty() && !self.eat(")") && depth < MAX_NESTING {
            if self.eat("|") {
                options.push(std::mem::take(&mut text));
            } else if self.eat("(") {
                let group = self.group(depth);
                let room = MAX_LENGTH.saturating_sub(text.len()) / group.len().max(1);
                text += &group.repeat(self.count().min(room));
            } else {
                let choices = characters(self.atom());
                for _ in 0..self.count().min(MAX_LENGTH.saturating_sub(text.len())) {
                    text.extend(choices.get(self.roll(choices.len())));
                }
            }
        }
        options.push(text);
        options.swap_remove(self.roll(options.len()))
    }

    fn group(&mut self, depth: usize) -> String {
        let is_lookaround = ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.eat(start));
        // A name or flags; flags may be all that the group holds.
        if !is_lookaround && self.eat("?") && self.take_through(&[':', '>', ')']).ends_with(')') {
            return String::new();
        }
        Some(self.alternatives(depth + 1)).filter(|_| !is_lookaround).unwrap_or_default()
    }

    /// A character, an escape or a class.
    fn atom(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        match bytes {
            [b'\\', b'p' | b'P' | b'x' | b'u', b'{', ..] => self.take_through(&['}']),
            [b'\\', b'u', ..] => self.take(6),
            [b'\\', b'x', ..] => self.take(4),
            [b'\\', ..] => self.take(2),
            [b'[', ..] => {
                let mut end = 1;
                while end < bytes.len() && (bytes[end] != b']' || end == 1) {
                    end += if bytes[end] == b'\\' { 2 } else { 1 };
                }
                self.take(end + 1)
            }
            _ => self.take(1),
        }
    }

    /// How often the quantifier that follows, if any, repeats.
    fn count(&mut self) -> usize {
        let (least, most) = match self.rest.as_bytes() {
            [b'{', b'0'..=b'9', ..] => {
                let bounds = self.take_through(&['}']).trim_matches(['{', '}']);
                let (least, most) = bounds.split_once(',').unwrap_or((bounds, bounds));
                (least.trim().parse().unwrap_or(1), most.trim().parse().unwrap_or(usize::MAX))
            }
            _ if self.eat("*") => (0, usize::MAX),
            _ if self.eat("+") => (1, usize::MAX),
            _ if self.eat("?") => (0, 1),
            _ => return 1,
        };
        self.eat("?");
        self.repeats.min(most).max(least)
    }
}

/// The plainest characters that an atom matches; none for an anchor.
fn characters(atom: &str) -> Vec<char> {
    if atom.chars().count() == 1 && !".^$".contains(atom) {
        return atom.chars().collect();
    }
    let whole = format!("^(?:{atom})$");
    let matching = |set: &str| set.chars().filter(|c| allows(&whole, c.encode_utf8(&mut [0; 4]))).collect::<Vec<_>>();
    let marks = r##"!"#$%&'()*+,/:;<=>?@[\]^`{|}~"##;
    let sets = ["abcdefghijklmnopqrstuvwxyz", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "-_.", marks, atom, " \n\r\t"];
    sets.into_iter().map(matching).find(|choices| !choices.is_empty()).unwrap_or_default()
}
