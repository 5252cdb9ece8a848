//! Ranks an API's operations for a query.
//!
//! The base is BM25F over stemmed words, with identifiers split and bigrams for scripts that use no spaces. Operations
//! on one resource share most of their words, so the rest of the score tells them apart: how much of the summary and
//! the path the query accounts for, and whether it asks for what the operation does. No rule knows a particular API.

pub mod browser;

mod action;
mod build;
mod exact;
mod flat;
mod kin;
mod language;
mod prose;
mod query;
mod rank;
mod request;
mod route;
mod thesaurus;
mod weights;
mod words;

use apilens_words::verbs::Action;
use serde::{Deserialize, Serialize};

use crate::flat::{Lists, Strings};
use crate::kin::Twin;
use crate::language::Language;

/// What is known about one operation. Any text may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry<'a> {
    /// What the API is called, such as its title. A query that names one of several APIs finds its operations first.
    pub api: &'a str,
    /// Such as `issues_list-for-repo`.
    pub name: &'a str,
    /// The HTTP method.
    pub method: &'a str,
    /// The path template, such as `/repos/{owner}/{repo}/issues`.
    pub path: &'a str,
    /// When this is empty, the description's first sentence stands in.
    pub summary: &'a str,
    /// Plain text, Markdown or HTML.
    pub description: &'a str,
    /// The groups that the document puts the operation in.
    pub tags: &'a [String],
    /// Names of parameters and top-level body properties, and enum values.
    pub keywords: &'a str,
    /// The names of the fields that a request may give values to, so that "set the due date" finds the update that can.
    pub settable: &'a str,
    /// Search words written by a model.
    pub extra: &'a str,
    /// A deprecated operation ranks below its like.
    pub deprecated: bool,
}

/// An operation that matches a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The operation's position among the entries that the index was built from.
    pub entry: usize,
    /// Higher is better. Scores compare only within one search.
    pub score: f32,
}

/// How a document speaks, for a caller whose query found nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vocabulary {
    /// The English name of the language that summaries and descriptions are in, as well as can be told.
    pub language: &'static str,
    /// The things that operations are most often about, as the document spells them.
    pub words: Vec<String>,
}

/// A searchable set of operations. It is a few flat arrays, so a serialised one loads quickly; its form may change
/// with any release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Index {
    /// Sorted. A term's position is its id.
    terms: Strings,
    /// For each term, the entries that have it, in order.
    postings: Lists<Posting>,
    /// For each entry, the terms of its summary, in order.
    titles: Lists<TermId>,
    /// For each entry, the terms of its path's literal segments, in order.
    path_terms: Lists<TermId>,
    /// For each entry that updates, the terms of the fields that it can set.
    settable: Lists<TermId>,
    /// For each API, the terms of its name.
    apis: Lists<TermId>,
    /// The terms of APIs' names that name no resource. Sorted.
    brands: Vec<TermId>,
    twins: Vec<Twin>,
    traits: Vec<Traits>,
    names: Strings,
    /// For each entry, `METHOD /path`.
    routes: Strings,
    language: Language,
    topics: Strings,
}

type TermId = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Posting {
    entry: u32,
    /// BM25's saturated term frequency, in 255ths.
    strength: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Traits {
    action: Action,
    /// How many of the path's last terms name the thing that is acted on.
    resource_terms: u8,
    /// How many path variables lead up to that thing.
    parents: u8,
    /// A position in [`Index::apis`].
    api: u32,
    /// It is deprecated, or has a later version.
    is_outdated: bool,
}

/// The BCP 47 tag of the language that `entries` are written in, as well as can be told.
pub fn language_tag(entries: &[Entry]) -> &'static str {
    Language::of(entries).tag()
}

impl Index {
    /// Indexes `entries`, which hits then refer to by position.
    pub fn build(entries: &[Entry]) -> Self {
        build::index(entries)
    }

    /// Every entry that matches `query`, best first, with ties in the order of the entries. A query that is an
    /// operation's name or its `METHOD /path` finds that operation first. Of a procedure that takes both GET and POST,
    /// only the GET is found otherwise.
    ///
    /// `similarity` is each entry's cosine with the query, when there are embeddings. It is fused by score, and can
    /// also find entries that share no word with the query.
    pub fn search(&self, query: &str, similarity: Option<&[f32]>) -> Vec<Hit> {
        rank::hits(self, query, similarity.unwrap_or_default())
    }

    /// The document's language, and up to `limit` of its most telling words (the index keeps a hundred).
    pub fn vocabulary(&self, limit: usize) -> Vocabulary {
        Vocabulary {
            language: self.language.name(),
            words: self.topics.iter().take(limit).map(str::to_owned).collect(),
        }
    }

    fn term(&self, term: &str) -> Option<TermId> {
        let position = self.terms.first_from(term);
        (position < self.terms.len() && self.terms.get(position) == term).then_some(position as TermId)
    }

    fn postings(&self, term: TermId) -> &[Posting] {
        self.postings.get(term as usize)
    }

    /// The inverse document frequency of something that `count` entries have.
    fn rarity(&self, count: usize) -> f32 {
        (1.0 + ((self.traits.len() - count) as f32 + 0.5) / (count as f32 + 0.5)).ln()
    }
}
