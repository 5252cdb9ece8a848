//! Scores entries against a query.

use crate::query::{Query, Want};
use crate::{Hit, Index, Posting, TermId, exact};

// What each sign adds to the text score, which is 1 for the best entry.
const TITLE_COVERED: f32 = 0.2;
const PATH_COVERED: f32 = 0.2;
const RESOURCE_NAMED: f32 = 0.1;
const SAME_ORDER: f32 = 0.05;
const ACTION_FITS: f32 = 0.25;
const DEPRECATED: f32 = -0.1;
const COSINE: f32 = 2.0;
/// More than all the rest can add up to.
const NAMED_OUTRIGHT: f32 = 10.0;

pub fn hits(index: &Index, text: &str, similarity: &[f32]) -> Vec<Hit> {
    let query = Query::read(index, text);
    let mut scores = text_scores(index, &query);
    let best = scores.iter().copied().fold(0.0, f32::max);
    let signs = Signs::new(index, &query);
    for (entry, score) in scores.iter_mut().enumerate().filter(|(_, score)| **score > 0.0) {
        *score = (*score / best + signs.score(entry)).max(f32::MIN_POSITIVE);
    }
    let mut hits: Vec<Option<f32>> = scores.into_iter().map(|score| (score > 0.0).then_some(score)).collect();
    for (hit, cosine) in hits.iter_mut().zip(similarity).filter(|(_, cosine)| cosine.is_finite()) {
        if hit.is_some() || *cosine > 0.0 {
            *hit.get_or_insert(0.0) += COSINE * cosine.clamp(-1.0, 1.0);
        }
    }
    for (entry, closeness) in exact::named(index, text) {
        *hits[entry].get_or_insert(0.0) += NAMED_OUTRIGHT * closeness;
    }
    let mut hits: Vec<Hit> = (0..).zip(hits).filter_map(|(entry, score)| Some(Hit { entry, score: score? })).collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

/// BM25F, where each term of the query scores its best alternative.
fn text_scores(index: &Index, query: &Query) -> Vec<f32> {
    let mut scores = vec![0.0; index.traits.len()];
    let mut best = vec![0.0f32; index.traits.len()];
    for Want { weight, typed, alternatives } in &query.wants {
        // A rare synonym must not outweigh the common word that was typed.
        let ceiling = typed.map_or(f32::MAX, |term| index.rarity(index.postings(term).len()));
        for alternative in alternatives {
            let postings = shared_postings(index, &alternative.terms);
            let worth = alternative.worth * index.rarity(postings.len()).min(ceiling);
            for Posting { entry, strength } in postings {
                best[entry as usize] = best[entry as usize].max(worth * f32::from(strength));
            }
        }
        scores.iter_mut().zip(&mut best).for_each(|(score, best)| *score += weight * std::mem::take(best));
    }
    scores
}

/// The entries that have all of `terms`, each as strongly as it has the weakest.
fn shared_postings(index: &Index, terms: &[TermId]) -> Vec<Posting> {
    let Some((first, others)) = terms.split_first() else { return Vec::new() };
    let narrow = |posting: Posting, term: &TermId| {
        let postings = index.postings(*term);
        let other = postings[postings.binary_search_by_key(&posting.entry, |other| other.entry).ok()?];
        Some(Posting { strength: posting.strength.min(other.strength), ..posting })
    };
    index.postings(*first).iter().filter_map(|posting| others.iter().try_fold(*posting, narrow)).collect()
}

/// The signs that tell apart operations which share their words.
struct Signs<'a> {
    index: &'a Index,
    query: &'a Query,
    /// For each term, how surely the query asks for it, and at which of its words.
    asked: Vec<(f32, usize)>,
}

impl<'a> Signs<'a> {
    fn new(index: &'a Index, query: &'a Query) -> Self {
        let mut asked = vec![(0.0, 0); index.terms.len()];
        for (position, want) in query.wants.iter().enumerate() {
            for alternative in &want.alternatives {
                for term in &alternative.terms {
                    let surety = alternative.worth * want.weight.sqrt();
                    if surety > asked[*term as usize].0 {
                        asked[*term as usize] = (surety, position);
                    }
                }
            }
        }
        Self { index, query, asked }
    }

    fn score(&self, entry: usize) -> f32 {
        let traits = self.index.traits[entry];
        let (title, path) = (self.index.titles.get(entry), self.index.path_terms.get(entry));
        let resource = &path[path.len() - usize::from(traits.resource_terms)..];
        TITLE_COVERED * self.covered(if title.is_empty() { path } else { title })
            + PATH_COVERED * self.covered(path)
            + RESOURCE_NAMED * self.covered(resource)
            + SAME_ORDER * self.same_order(title).max(self.same_order(path))
            + ACTION_FITS * self.query.action.map_or(0.0, |action| action.fit(traits.action))
            + DEPRECATED * f32::from(traits.deprecated)
    }

    /// The share of `terms` that the query asks for.
    fn covered(&self, terms: &[TermId]) -> f32 {
        terms.iter().map(|term| self.asked[*term as usize].0).sum::<f32>() / terms.len().max(1) as f32
    }

    /// How surely two neighbours among `terms` are neighbours in the query too.
    fn same_order(&self, terms: &[TermId]) -> f32 {
        let pair = |pair: &[TermId]| {
            let [(first, at), (second, next)] = [pair[0], pair[1]].map(|term| self.asked[term as usize]);
            if next == at + 1 { first * second } else { 0.0 }
        };
        terms.windows(2).map(pair).fold(0.0, f32::max)
    }
}
