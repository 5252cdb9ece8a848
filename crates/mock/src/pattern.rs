//! Text that matches a regular expression.

use std::cell::RefCell;
use std::collections::HashMap;

use regex_lite::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const MAX_STEPS: usize = 20_000;
const MAX_REMEMBERED: usize = 256;

/// Whether `text` matches. A pattern that does not compile allows anything, as it does for arguments.
pub(crate) fn allows(pattern: &str, text: &str) -> bool {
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
pub(crate) fn matches(pattern: &str, seed: u64, least: usize) -> impl Iterator<Item = String> {
    let nearly_least = (0..=least).rev().take(48);
    let repeats = [6].into_iter().chain(nearly_least).chain([least / 2, least / 3, least / 4, 3, 2, 1, 1, 0, 12]);
    let pattern = regex_syntax::parse(pattern).ok();
    repeats.zip(0..).map_while(move |(repeats, attempt)| {
        let mut writer = Writer { text: String::new(), seed: xxh3_64_with_seed(&[attempt], seed), repeats, steps: 0 };
        writer.write(pattern.as_ref()?);
        Some(writer.text)
    })
}

struct Writer {
    text: String,
    seed: u64,
    /// How often to repeat where the pattern leaves that open.
    repeats: usize,
    steps: usize,
}

impl Writer {
    fn roll(&mut self, count: usize) -> usize {
        self.seed = xxh3_64_with_seed(b"", self.seed);
        (self.seed % count.max(1) as u64) as usize
    }

    fn write(&mut self, part: &Hir) {
        self.steps += 1;
        match part.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text += &String::from_utf8_lossy(&literal.0),
            HirKind::Class(class) => {
                let choices = plainest(class);
                let choice = self.roll(choices.len());
                self.text.extend(choices.get(choice));
            }
            HirKind::Repetition(repetition) => {
                let count = self.repeats.min(repetition.max.map_or(usize::MAX, |most| most as usize));
                for _ in 0..count.max(repetition.min as usize) {
                    if self.steps > MAX_STEPS {
                        break;
                    }
                    self.write(&repetition.sub);
                }
            }
            HirKind::Capture(group) => self.write(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write(part)),
            HirKind::Alternation(options) => {
                let choice = self.roll(options.len());
                self.write(&options[choice]);
            }
        }
    }
}

/// The most ordinary characters of a class.
fn plainest(class: &Class) -> Vec<char> {
    let Class::Unicode(class) = class else { return vec![] };
    let holds = |c: &char| {
        class
            .ranges()
            .get(class.ranges().partition_point(|range| range.end() < *c))
            .is_some_and(|range| range.start() <= *c)
    };
    let kinds: [fn(&char) -> bool; 4] =
        [char::is_ascii_lowercase, char::is_ascii_alphanumeric, |c| "-_. ".contains(*c), |_| true];
    let ascii = kinds
        .into_iter()
        .map(|kind| (' '..='~').filter(kind).filter(holds).collect::<Vec<_>>())
        .find(|some| !some.is_empty());
    ascii.unwrap_or_else(|| class.ranges().iter().take(1).map(|range| range.start()).collect())
}
