//! Operations that do what another one does: twins by another method, and earlier versions.

use apilens_words::verbs::Action;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::weights::weights;
use crate::{Entry, route};

weights! {
    /// How far a twin that stays listed is kept below its GET.
    BEHIND = 0.05;
}

/// A POST that does what the GET on its path does. The GET is preferred, since only it can count as a read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Twin {
    post: u32,
    get: u32,
    /// Both are one procedure, so the POST adds nothing. A search by POST may take more than its GET.
    is_same: bool,
}

pub fn twins(entries: &[Entry], actions: impl Iterator<Item = Action>) -> Vec<Twin> {
    let with_method = |method: &str, entry: &Entry| entry.method.eq_ignore_ascii_case(method);
    let gets = (0..).zip(entries).filter(|(_, entry)| with_method("GET", entry));
    let gets: HashMap<_, u32> = gets.map(|(position, entry)| ((entry.api, entry.path), position)).collect();
    let posts = (0..).zip(entries).zip(actions).filter(|((_, entry), _)| with_method("POST", entry));
    let twin = |((post, entry), action): ((u32, &Entry), Action)| {
        let is_same = route::procedure(entry.path).is_some();
        let get = *gets.get(&(entry.api, entry.path)).filter(|_| is_same || action.is_read())?;
        Some(Twin { post, get, is_same })
    };
    posts.filter_map(twin).collect()
}

/// Gives each GET the better score of its pair, and puts its twin behind it or leaves it out.
pub fn fold(twins: &[Twin], scores: &mut [Option<f32>]) {
    for &Twin { post, get, is_same } in twins {
        let Some(own) = scores[post as usize] else { continue };
        let best = scores[get as usize].map_or(own, |other| other.max(own));
        scores[get as usize] = Some(best);
        scores[post as usize] = (!is_same).then_some(own.min(best - BEHIND));
    }
}

/// For each entry, whether a later version has the same method and path.
pub fn superseded(entries: &[Entry]) -> Vec<bool> {
    let version = |entry: &Entry| entry.path.split('/').filter(|part| part.starts_with('v')).find_map(route::version);
    let key = |entry: &Entry| {
        let segments = route::segments(entry.path).join("/");
        (entry.api.to_owned(), entry.method.to_owned(), segments, route::ends_in_variable(entry.path))
    };
    let versioned: Vec<_> = entries.iter().map(|entry| version(entry).map(|version| (key(entry), version))).collect();
    // A preview does not take the place of a stable version.
    let order = |(number, is_stable): (u32, bool)| (is_stable, number);
    let mut latest = HashMap::default();
    for (key, version) in versioned.iter().flatten() {
        let known = latest.entry(key).or_insert(order(*version));
        *known = order(*version).max(*known);
    }
    versioned.iter().map(|own| own.as_ref().is_some_and(|(key, version)| order(*version) < latest[key])).collect()
}

/// Whether the document says so, by its flag or in words.
pub fn is_deprecated(entry: &Entry) -> bool {
    let opens_with_it = |sentence: &str| {
        let sentence = sentence.trim_start_matches(|c: char| !c.is_alphabetic());
        sentence.get(.."deprecated".len()).is_some_and(|start| start.eq_ignore_ascii_case("deprecated"))
    };
    let description = crate::prose::clip(entry.description);
    entry.deprecated
        || entry.summary.split(['(', '[']).chain(description.split(". ").take(2)).any(opens_with_it)
        || description.contains(" is deprecated")
            && ["endpoint", "operation", "method", "API"]
                .iter()
                .any(|it| description.contains(&format!("{it} is deprecated")))
}
