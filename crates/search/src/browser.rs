//! The same search in a browser, for a site that is only files.
//!
//! The index, the word lists and the weights go to the browser as data. Only the steps from a query to its scores are
//! written again, in modules that are named after those here. A test holds both to the same scores.

use std::collections::BTreeMap;

use apilens_words::verbs::{self, Action, Usage, Verb};
use serde::Serialize;

use crate::kin::Twin;
use crate::{Index, Posting, TermId, Traits, action, kin, query, rank, request, thesaurus, words};

/// JavaScript modules, by their file names in one folder. `rank.js` exports `hits(index, query)`.
pub const MODULES: [(&str, &str); 6] = [
    ("exact.js", include_str!("browser/exact.js")),
    ("query.js", include_str!("browser/query.js")),
    ("rank.js", include_str!("browser/rank.js")),
    ("request.js", include_str!("browser/request.js")),
    ("stemmer.js", include_str!("browser/stemmer.js")),
    ("words.js", include_str!("browser/words.js")),
];

const ACTIONS: [Action; 6] =
    [Action::Get, Action::List, Action::Create, Action::Update, Action::Delete, Action::Perform];

/// What the modules take, as JSON. `browser/index.d.ts` declares the same.
#[derive(Serialize)]
pub struct Exported<'a> {
    terms: Vec<&'a str>,
    /// For each term, pairs of how far an entry is from the one before, and its strength.
    postings: Vec<Vec<u32>>,
    entries: Vec<Entry<'a>>,
    apis: Vec<&'a [TermId]>,
    brands: &'a [TermId],
    twins: &'a [Twin],
    lexicon: Lexicon,
    weights: BTreeMap<&'static str, f32>,
    /// A wish, what an operation does, and how well that serves the wish.
    fit: Vec<(Action, Action, f32)>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    route: &'a str,
    title: &'a [TermId],
    path: &'a [TermId],
    settable: &'a [TermId],
    #[serde(flatten)]
    traits: Traits,
}

#[derive(Serialize)]
struct Lexicon {
    lists: BTreeMap<&'static str, Vec<&'static str>>,
    actions: BTreeMap<&'static str, Action>,
    thesaurus: Vec<&'static str>,
}

impl<'a> From<&'a Index> for Exported<'a> {
    fn from(index: &'a Index) -> Self {
        let entry = |(position, &traits)| Entry {
            name: index.names.get(position),
            route: index.routes.get(position),
            title: index.titles.get(position),
            path: index.path_terms.get(position),
            settable: index.settable.get(position),
            traits,
        };
        Self {
            terms: index.terms.iter().collect(),
            postings: index.postings.iter().map(as_steps).collect(),
            entries: index.traits.iter().enumerate().map(entry).collect(),
            apis: index.apis.iter().collect(),
            brands: &index.brands,
            twins: &index.twins,
            lexicon: lexicon(index),
            weights: [query::WEIGHTS, rank::WEIGHTS, kin::WEIGHTS].concat().into_iter().collect(),
            fit: ACTIONS
                .into_iter()
                .flat_map(|wish| ACTIONS.map(|done| (wish, done, action::fit(wish, done))))
                .collect(),
        }
    }
}

fn as_steps(postings: &[Posting]) -> Vec<u32> {
    let mut last = 0;
    let pair =
        |posting: &Posting| [posting.entry - std::mem::replace(&mut last, posting.entry), posting.strength.into()];
    postings.iter().flat_map(pair).collect()
}

fn lexicon(index: &Index) -> Lexicon {
    let vocabularies = [
        ("determiners", request::DETERMINERS),
        ("fillers", request::FILLERS),
        ("keptApart", words::KEPT_APART),
        ("prepositions", words::PREPOSITIONS),
        ("questions", request::QUESTIONS),
        ("states", request::STATES),
        ("stopWords", words::STOP_WORDS),
        ("times", request::TIMES),
    ];
    let mut lists = BTreeMap::from(vocabularies.map(|(name, list)| (name, list.words().collect())));
    let only_verbs = verbs::all().filter(|word| Verb::of(word).is_some_and(|verb| verb.usage == Usage::Verb));
    lists.extend([("onlyVerbs", only_verbs.collect()), ("plainVerbs", verbs::plain().collect())]);
    let leads_to_a_term = |line: &&str| {
        let targets = line.rsplit('>').next().unwrap_or(line).split([' ', '-', '=']).filter(|word| !word.is_empty());
        targets.flat_map(words::terms).any(|term| index.term(&term).is_some())
    };
    Lexicon {
        lists,
        actions: verbs::all().filter_map(|word| Some((word, Action::of(word)?))).collect(),
        thesaurus: thesaurus::lines().filter(leads_to_a_term).collect(),
    }
}
