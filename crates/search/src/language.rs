//! Tells which language a document is written in.

use serde::{Deserialize, Serialize};

use crate::Entry;
use crate::words::{self, Script};

/// Each language and its tag, with frequent words that the others lack. The first is assumed when nothing tells.
const LANGUAGES: [(&str, &str, &[&str]); 16] = [
    ("English", "en", &["the", "of", "and", "for", "to", "get", "list", "with", "returns", "create", "delete", "by"]),
    ("German", "de", &["der", "die", "und", "eine", "einen", "eines", "für", "von", "mit", "alle", "wird", "abrufen"]),
    (
        "French",
        "fr",
        &["le", "les", "une", "du", "et", "pour", "dans", "est", "permet", "créer", "supprimer", "récupérer"],
    ),
    ("Spanish", "es", &["el", "los", "las", "y", "obtener", "obtiene", "devuelve", "crear", "eliminar", "listar"]),
    ("Portuguese", "pt", &["um", "uma", "os", "dos", "não", "em", "ao", "obter", "retorna", "criar", "excluir"]),
    ("Italian", "it", &["il", "di", "della", "dei", "gli", "che", "restituisce", "elenco", "ottieni"]),
    ("Dutch", "nl", &["het", "een", "van", "voor", "worden", "opvragen", "ophalen"]),
    ("Japanese", "ja", &[]),
    ("Chinese", "zh", &[]),
    ("Korean", "ko", &[]),
    ("Thai", "th", &[]),
    ("Russian", "ru", &[]),
    ("Greek", "el", &[]),
    ("Hebrew", "he", &[]),
    ("Arabic", "ar", &[]),
    ("Hindi", "hi", &[]),
];

/// How many entries, spread over the document, are read.
const SAMPLE: usize = 40;

/// A position in [`LANGUAGES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Language(usize);

impl Language {
    pub fn of(entries: &[Entry]) -> Self {
        let sample = entries.iter().step_by(entries.len().div_ceil(SAMPLE).max(1));
        let texts = sample.flat_map(|entry| [entry.summary, entry.description]);
        let mut votes = [0usize; LANGUAGES.len()];
        let mut kana = false;
        for word in texts.flat_map(|text| words::split(text).take(20)) {
            let (word, script) = (word.to_lowercase(), by_script(word));
            kana |= script == Some("Japanese");
            for (count, (name, _, frequent)) in votes.iter_mut().zip(LANGUAGES) {
                *count += usize::from(script == Some(name) || frequent.contains(&word.as_str()));
            }
        }
        let winner = Self((0..votes.len()).rev().max_by_key(|language| votes[*language]).unwrap_or(0));
        // Japanese headings can be mostly ideographs, but Chinese has no kana.
        let japanese = LANGUAGES.iter().position(|(name, ..)| *name == "Japanese");
        japanese.filter(|_| kana && winner.name() == "Chinese").map_or(winner, Self)
    }

    pub fn name(self) -> &'static str {
        LANGUAGES[self.0].0
    }

    pub fn tag(self) -> &'static str {
        LANGUAGES[self.0].1
    }
}

fn by_script(word: &str) -> Option<&'static str> {
    Some(match (Script::of_word(word), word.chars().next()?) {
        (Script::Hiragana | Script::Katakana, _) => "Japanese",
        (Script::Han, _) => "Chinese",
        (Script::Hangul, _) => "Korean",
        (_, '\u{e01}'..='\u{e7f}') => "Thai",
        (_, '\u{370}'..='\u{3ff}') => "Greek",
        (_, '\u{400}'..='\u{4ff}') => "Russian",
        (_, '\u{590}'..='\u{5ff}') => "Hebrew",
        (_, '\u{600}'..='\u{6ff}') => "Arabic",
        (_, '\u{900}'..='\u{97f}') => "Hindi",
        _ => return None,
    })
}
