//! Words that people use for what an API calls something else. `thesaurus.txt` explains its own form.

use crate::words;

/// A word or phrase that may stand for some words of a query.
pub struct Synonym {
    /// The positions of those words.
    pub covers: Vec<usize>,
    /// Its words, joined by `-`.
    pub phrase: &'static str,
    /// Whether it is only another spelling.
    pub identical: bool,
}

/// The thesaurus without its comments.
pub fn lines() -> impl Iterator<Item = &'static str> {
    include_str!("thesaurus.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The synonyms for a query, whose words (stop words included) have these `stems`.
pub fn synonyms(stems: &[String]) -> Vec<Synonym> {
    let mut found = Vec::new();
    for line in lines() {
        let (identical, line) = line.strip_prefix('=').map_or((false, line), |rest| (true, rest));
        let (sources, targets) = line.split_once('>').unwrap_or((line, line));
        for source in sources.split_ascii_whitespace() {
            for covers in (0..stems.len()).filter_map(|start| find(source, stems, start)) {
                let others = targets.split_ascii_whitespace().filter(|target| *target != source);
                found.extend(others.map(|phrase| Synonym { covers: covers.clone(), phrase, identical }));
            }
        }
    }
    found
}

/// The positions of `phrase`'s words, if it begins at `start`.
fn find(phrase: &str, stems: &[String], start: usize) -> Option<Vec<usize>> {
    // A stem keeps its word's first letters, so most of the thesaurus need not be stemmed.
    let stem = stems[start].as_bytes();
    if !phrase.as_bytes().starts_with(&stem[..stem.len().saturating_sub(1).clamp(1, 3)]) {
        return None;
    }
    let mut covers = Vec::new();
    for word in phrase.split('-') {
        let from = covers.last().map_or(start, |last| last + 1);
        // An object can come between a verb and its particle: "turn the alerts off".
        let is_particle = !covers.is_empty() && matches!(word, "off" | "out" | "up" | "down" | "back" | "away");
        let stem = words::stem(word);
        covers.push(from + stems[from..].iter().take(if is_particle { 5 } else { 1 }).position(|own| *own == stem)?);
    }
    Some(covers)
}
