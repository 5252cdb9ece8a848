//! Builds the index.

use std::cmp::Reverse;

use apilens_words::verbs::{self, Usage, Verb};
use foldhash::{HashMap, HashSet};

use crate::flat::{Lists, Strings};
use crate::language::Language;
use crate::words::{self, Script};
use crate::{Entry, Index, Posting, TermId, Traits, action, prose};

/// BM25's saturation and length normalisation.
const K1: f32 = 0.9;
const B: f32 = 0.6;

const FIELDS: usize = 7;
/// Title, path, name, tags, description, keywords and a model's search words.
const FIELD_WEIGHTS: [f32; FIELDS] = [3.0, 2.0, 1.0, 1.0, 0.7, 0.2, 1.0];

const TOPICS: usize = 100;

pub fn index(entries: &[Entry]) -> Index {
    let mut lexicon = Lexicon::default();
    let mut fields: [Lists<TermId>; FIELDS] = Default::default();
    let mut traits = Vec::with_capacity(entries.len());
    let mut subjects = Vec::with_capacity(entries.len());
    for (entry, sentences) in entries.iter().zip(prose::telling_sentences(entries)) {
        let (title, description) = match sentences.split_first() {
            Some((first, rest)) if entry.summary.trim().is_empty() => (*first, rest),
            _ => (prose::clip(entry.summary), &sentences[..]),
        };
        let title = prose::without_markup(title);
        let segments: Vec<&str> = literal_segments(entry.path).collect();
        let [titles, paths, names, tags, descriptions, keywords, extras] = &mut fields;
        titles.push(lexicon.read([&title]));
        paths.push(lexicon.read(&segments));
        names.push(lexicon.read([entry.name]));
        tags.push(lexicon.read(entry.tags));
        descriptions.push(lexicon.read(description.iter().map(|sentence| prose::without_markup(sentence))));
        keywords.push(lexicon.read([entry.keywords]));
        extras.push(lexicon.read([entry.extra]));
        traits.push(Traits {
            action: action::of_operation(entry.method, entry.path, entry.name, &title),
            resource_terms: lexicon.read(segments.last()).count().try_into().unwrap_or(u8::MAX),
            deprecated: entry.deprecated,
        });
        subjects.push(if title.trim().is_empty() { entry.name.into() } else { title });
    }

    let (terms, sorted_ids) = lexicon.sort();
    for term in fields.iter_mut().flat_map(Lists::items_mut) {
        *term = sorted_ids[*term as usize];
    }
    let postings = postings(&fields, entries.len(), terms.len());
    let [titles, path_terms, ..] = fields;
    Index {
        topics: topics(subjects.iter().map(AsRef::as_ref)),
        terms,
        postings,
        titles,
        path_terms,
        traits,
        names: entries.iter().map(|entry| entry.name).collect(),
        routes: entries.iter().map(|entry| [entry.method, entry.path].join(" ")).collect(),
        language: Language::of(entries),
    }
}

/// The parts of a path that are neither parameters, versions nor a file type.
fn literal_segments(path: &str) -> impl Iterator<Item = &str> {
    let is_version = |part: &str| part.trim_start_matches(['v', 'V']).starts_with(|first: char| first.is_ascii_digit());
    let outside_braces = path.trim_end_matches(".json").split('{').map(|part| part.rsplit('}').next().unwrap_or(part));
    outside_braces.flat_map(|part| part.split('/')).filter(move |part| part.len() > 1 && !is_version(part))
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
