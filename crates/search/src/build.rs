//! Builds the index.

use std::cmp::Reverse;

use apilens_words::verbs::{self, Action, Usage, Verb};
use foldhash::{HashMap, HashSet};

use crate::flat::{Lists, Strings};
use crate::language::Language;
use crate::words::{self, Script};
use crate::{Entry, Index, Posting, TermId, Traits, action, kin, prose, route};

/// BM25's saturation and length normalisation. Both are low: that a word is there at all says most.
const K1: f32 = 0.4;
const B: f32 = 0.45;

const FIELDS: usize = 7;
/// Title, path, name, tags, description, keywords and a model's search words.
const FIELD_WEIGHTS: [f32; FIELDS] = [3.0, 2.0, 1.0, 1.0, 1.1, 0.2, 1.0];

/// A term that leads this share of an API's paths tells none of them apart.
const COMMON_PREFIX_SHARE: f32 = 0.7;
const TOPICS: usize = 100;

pub fn index(entries: &[Entry]) -> Index {
    let mut lexicon = Lexicon::default();
    let mut fields: [Lists<TermId>; FIELDS] = Default::default();
    let mut traits = Vec::with_capacity(entries.len());
    let mut subjects = Vec::with_capacity(entries.len());
    let (mut settable, mut apis, mut api_positions) = (Lists::default(), Lists::default(), HashMap::default());
    let superseded = kin::superseded(entries);
    for ((entry, sentences), is_superseded) in entries.iter().zip(prose::telling_sentences(entries)).zip(superseded) {
        let (title, description) = sentences.split_first().unwrap_or((&"", &[]));
        let title = prose::without_markup(title);
        let segments = route::segments(entry.path);
        let [titles, paths, names, tags, descriptions, keywords, extras] = &mut fields;
        titles.push(lexicon.read([&title]));
        paths.push(lexicon.read(&segments));
        names.push(lexicon.read([entry.name]));
        tags.push(lexicon.read(entry.tags));
        descriptions.push(lexicon.read(description.iter().map(|sentence| prose::without_markup(sentence))));
        keywords.push(lexicon.read([entry.keywords]));
        extras.push(lexicon.read([entry.extra]));
        let action = action::of_operation(entry.method, entry.path, entry.name, &title);
        settable.push(lexicon.read((action == Action::Update).then_some(entry.settable)));
        let next_api = api_positions.len() as u32;
        let api = *api_positions.entry(entry.api).or_insert_with(|| {
            apis.push(lexicon.read([entry.api]));
            next_api
        });
        traits.push(Traits {
            action,
            resource_terms: lexicon.read(segments.last()).count().try_into().unwrap_or(u8::MAX),
            parents: route::parents(entry.path).try_into().unwrap_or(u8::MAX),
            api,
            is_outdated: is_superseded || kin::is_deprecated(entry),
        });
        subjects.push(if title.trim().is_empty() { entry.name.into() } else { title });
    }

    let (terms, sorted_ids) = lexicon.sort();
    for term in fields.iter_mut().chain([&mut settable, &mut apis]).flat_map(Lists::items_mut) {
        *term = sorted_ids[*term as usize];
    }
    let postings = postings(&fields, entries.len(), terms.len());
    let [titles, paths, ..] = fields;
    Index {
        topics: topics(subjects.iter().map(AsRef::as_ref)),
        terms,
        postings,
        titles,
        path_terms: telling_path_terms(&paths, &traits),
        settable,
        brands: brands(&apis, &paths),
        apis,
        twins: kin::twins(entries, traits.iter().map(|traits| traits.action)),
        traits,
        names: entries.iter().map(|entry| entry.name).collect(),
        routes: entries.iter().map(|entry| [entry.method, entry.path].join(" ")).collect(),
        language: Language::of(entries),
    }
}

/// Each path's terms, less those of a prefix such as `/rest/api` that most of its API's paths have.
fn telling_path_terms(paths: &Lists<TermId>, traits: &[Traits]) -> Lists<TermId> {
    let leading = |entry: usize| {
        let path = paths.get(entry);
        path.split_at(path.len() - usize::from(traits[entry].resource_terms))
    };
    let mut sizes: HashMap<u32, usize> = HashMap::default();
    let mut uses: HashMap<(u32, TermId), usize> = HashMap::default();
    for (entry, Traits { api, .. }) in traits.iter().enumerate() {
        *sizes.entry(*api).or_default() += 1;
        leading(entry).0.iter().for_each(|term| *uses.entry((*api, *term)).or_default() += 1);
    }
    let mut telling = Lists::default();
    for (entry, Traits { api, .. }) in traits.iter().enumerate() {
        let (prefix, resource) = leading(entry);
        let is_telling = |term: &&TermId| (uses[&(*api, **term)] as f32) < COMMON_PREFIX_SHARE * sizes[api] as f32;
        telling.push(prefix.iter().filter(is_telling).chain(resource).copied());
    }
    telling
}

/// The terms of APIs' names, but for those that operations act on, as `payments` is in a "Payments API".
fn brands(apis: &Lists<TermId>, paths: &Lists<TermId>) -> Vec<TermId> {
    let resources: HashSet<_> = (0..paths.len()).filter_map(|entry| paths.get(entry).last()).collect();
    let mut brands: Vec<_> = apis.items().iter().filter(|term| !resources.contains(term)).copied().collect();
    brands.sort_unstable();
    brands
}

/// Numbers the terms, and remembers each word's, since stemming is the costliest step.
#[derive(Default)]
struct Lexicon {
    ids: HashMap<String, TermId>,
    words: HashMap<Box<str>, usize>,
    terms_of_words: Lists<TermId>,
    read: Vec<TermId>,
}

impl Lexicon {
    /// The terms of `texts`, in order.
    fn read(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> impl Iterator<Item = TermId> {
        for text in texts {
            for word in words::split(&words::fold(text.as_ref())) {
                let known = self.words.get(word).copied().unwrap_or_else(|| self.learn(word));
                self.read.extend(self.terms_of_words.get(known));
            }
        }
        self.read.drain(..)
    }

    fn learn(&mut self, word: &str) -> usize {
        self.terms_of_words.push(words::terms(word).into_iter().map(|term| {
            let next = self.ids.len() as TermId;
            *self.ids.entry(term).or_insert(next)
        }));
        self.words.insert(word.into(), self.words.len());
        self.words.len() - 1
    }

    /// The terms in order, and where each id has gone.
    fn sort(self) -> (Strings, Vec<TermId>) {
        let mut terms: Vec<_> = self.ids.into_iter().collect();
        terms.sort_unstable();
        let mut sorted_ids = vec![0; terms.len()];
        for (position, (_, id)) in terms.iter().enumerate() {
            sorted_ids[*id as usize] = position as TermId;
        }
        (terms.into_iter().map(|(term, _)| term).collect(), sorted_ids)
    }
}

/// Weighs each term in each entry by BM25F, which adds up the fields before it saturates.
fn postings(fields: &[Lists<TermId>; FIELDS], entries: usize, terms: usize) -> Lists<Posting> {
    let average_lengths = fields.each_ref().map(|field| {
        let filled = (0..entries).filter(|entry| !field.get(*entry).is_empty()).count();
        field.items().len().max(1) as f32 / filled.max(1) as f32
    });
    let mut by_term = vec![Vec::new(); terms];
    let mut frequencies = vec![0.0; terms];
    for entry in 0..entries {
        for ((field, weight), average) in fields.iter().zip(FIELD_WEIGHTS).zip(average_lengths) {
            let terms = field.get(entry);
            let share = weight / (1.0 - B + B * terms.len() as f32 / average);
            terms.iter().for_each(|term| frequencies[*term as usize] += share);
        }
        for term in fields.iter().flat_map(|field| field.get(entry)) {
            let frequency: f32 = std::mem::take(&mut frequencies[*term as usize]);
            if frequency > 0.0 {
                let strength = ((255.0 * frequency / (K1 + frequency)) as u8).max(1);
                by_term[*term as usize].push(Posting { entry: entry as u32, strength });
            }
        }
    }
    let mut postings = Lists::default();
    by_term.into_iter().for_each(|list| postings.push(list));
    postings
}

/// The most frequent nouns of `subjects`, each in its most frequent form.
fn topics<'a>(subjects: impl Iterator<Item = &'a str>) -> Strings {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for word in subjects.flat_map(written_words) {
        *counts.entry(word).or_default() += 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().map(|(word, count)| (Reverse(count), word)).collect();
    ranked.sort_unstable();
    let mut stems = HashSet::default();
    let lowercase = ranked.into_iter().map(|(_, word)| word.to_lowercase());
    lowercase.filter(|word| is_telling(word) && stems.insert(words::stem(word))).take(TOPICS).collect()
}

/// The words of a sentence stay as they are written, such as `PayPal`. Only a lone identifier comes apart.
fn written_words(subject: &str) -> Vec<&str> {
    if subject.is_ascii() && subject.trim().contains(' ') {
        subject.split(|character: char| !character.is_ascii_alphanumeric()).collect()
    } else {
        words::split(subject).collect()
    }
}

fn is_telling(word: &str) -> bool {
    let long_enough = match Script::of_word(word) {
        Script::Spaced => word.chars().count() > 2 && word.starts_with(char::is_alphabetic),
        Script::Hiragana => false,
        _ => word.chars().count() > 1,
    };
    let is_verb = verbs::is_plain(word.trim_end_matches('s'))
        || Verb::of_any_person(word).is_some_and(|verb| verb.usage == Usage::Verb);
    long_enough && !is_verb && !words::is_stop_word(word) && word != "all"
}
