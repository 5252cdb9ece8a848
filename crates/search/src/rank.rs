//! Scores entries against a query.

use apilens_words::verbs::Action;

use crate::query::{Query, Want};
use crate::request::Role;
use crate::weights::weights;
use crate::{Hit, Index, Posting, TermId, action, exact, kin};

weights! {
    // What each sign adds to the text score, which is 1 for the best entry.
    TITLE_COVERED = 0.55;
    PATH_COVERED = 0.25;
    /// The path ends in the last word of the query's object: "delete a branch" is not about the branch's protection.
    OBJECT_NAMED = 0.12;
    ACTION_FITS = 0.65;
    FIELD_SET = 0.35;
    API_NAMED = 0.6;
    /// For path words that the query does not mention: a short request means the plain operation, not a special case.
    UNASKED_PATH = -0.14;
    /// For each record that has to be named on the way.
    PARENT = -0.015;
    OUTDATED = -0.25;
    COSINE = 2.0;
    /// More than all the rest can add up to.
    NAMED_OUTRIGHT = 10.0;

    /// An API's main resources are its commonest words, and a rare word is often in the query by chance. So matching
    /// more of the query counts for far more than matching its rarest word, and rarity is raised to this low power.
    RARITY_POWER = 0.25;
    /// How surely "archive a project" or "add a label to a node" is done by setting a field.
    MAY_SET = 0.45;
}

pub fn hits(index: &Index, text: &str, similarity: &[f32]) -> Vec<Hit> {
    let query = Query::read(index, text);
    let scores = text_scores(index, &query);
    let best = scores.iter().copied().fold(0.0, f32::max);
    let asked = asked_terms(index, &query);
    let lexical =
        |(entry, score): (usize, f32)| (score > 0.0).then(|| score / best + signs(index, &query, &asked, entry));
    let mut hits: Vec<Option<f32>> = scores.into_iter().enumerate().map(lexical).collect();
    for (hit, cosine) in hits.iter_mut().zip(similarity).filter(|(_, cosine)| cosine.is_finite()) {
        if hit.is_some() || *cosine > 0.0 {
            *hit.get_or_insert(0.0) += COSINE * cosine.clamp(-1.0, 1.0);
        }
    }
    kin::fold(&index.twins, &mut hits);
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
    for Want { weight, typed, alternatives, .. } in &query.wants {
        // A rare synonym must not outweigh the common word that was typed.
        let ceiling = typed.map_or(f32::MAX, |term| index.rarity(index.postings(term).len()));
        for alternative in alternatives {
            let postings = shared_postings(index, &alternative.terms);
            let worth = alternative.worth * index.rarity(postings.len()).min(ceiling).powf(RARITY_POWER);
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

/// For each term of the index, how surely the query asks for it.
fn asked_terms(index: &Index, query: &Query) -> Vec<f32> {
    let mut asked = vec![0.0f32; index.terms.len()];
    for want in &query.wants {
        for alternative in &want.alternatives {
            for term in &alternative.terms {
                asked[*term as usize] = asked[*term as usize].max(alternative.worth * want.weight.sqrt());
            }
        }
    }
    asked
}

/// The signs that tell apart operations which share their words.
fn signs(index: &Index, query: &Query, asked: &[f32], entry: usize) -> f32 {
    let covered =
        |terms: &[TermId]| terms.iter().map(|term| asked[*term as usize]).sum::<f32>() / terms.len().max(1) as f32;
    let traits = index.traits[entry];
    let (title, path) = (index.titles.get(entry), index.path_terms.get(entry));
    let last = |count: usize| &path[path.len().saturating_sub(count)..];
    let object = query.object().rfind(|want| want.role == Role::Subject);
    TITLE_COVERED * covered(if title.is_empty() { path } else { title })
        + PATH_COVERED * covered(path)
        + OBJECT_NAMED * object.map_or(0.0, |object| object.met_by(last(1)))
        + ACTION_FITS * query.action_surety * action::fit(query.action, traits.action)
        + FIELD_SET * sets_field(index, query, entry) * covered(last(traits.resource_terms.into()))
        + API_NAMED * f32::from(query.apis.contains(&traits.api))
        + UNASKED_PATH * (path.len() as f32 * (1.0 - covered(path))).ln_1p()
        + PARENT * f32::from(traits.parents)
        + OUTDATED * f32::from(traits.is_outdated)
}

/// How surely the query asks to change a field that this entry can set, other than one that its path names.
fn sets_field(index: &Index, query: &Query, entry: usize) -> f32 {
    let surety = match query.action {
        Action::Update => 1.0,
        Action::Perform | Action::Create => MAY_SET,
        _ => return 0.0,
    };
    let (path, settable) = (index.path_terms.get(entry), index.settable.get(entry));
    let fields = query.object().filter(|want| want.met_by(path) < 1.0);
    surety * fields.map(|want| want.met_by(settable)).fold(0.0, f32::max)
}
