//! Finds operations by the words of a query, and by its meaning where an embedding model is named.

use std::fmt::Write;
use std::sync::Arc;

use apilens_ai::{Corpus, Semantic};
use apilens_load::{Cache, hash_of};
use apilens_search::Index;
use apilens_spec::Operation;
use apilens_store::Home;
use apilens_words::{suggestion, words};

use super::select::has_tag;
use super::{Api, Entry, Registry};
use crate::Fault;

const MAX_ENUM_KEYWORDS: usize = 30;
/// So many share the schemas that they have read. More would be a little quicker, and take more memory.
const OPERATIONS_READ_TOGETHER: usize = 2000;
/// The share of the best score from which a hit is a contender.
const CONTENDING_SHARE: f32 = 0.75;

/// The selected operations that match, best first.
pub(crate) struct Hits<'r> {
    pub entries: Vec<&'r Entry>,
    /// How many of the first score so near the best that any of them may be the one that was meant.
    pub contenders: usize,
}

/// With no query, all that have the tag, in the documents' order.
pub(crate) async fn search<'r>(
    registry: &'r Registry,
    home: &Home,
    query: Option<&str>,
    tag: Option<&str>,
) -> Result<Hits<'r>, Fault> {
    let entries: Vec<_> = registry.entries().collect();
    let is_tagged = |entry: &&Entry| tag.is_none_or(|tag| has_tag(entry, tag) || entry.api.name == tag);
    if let Some(tag) = tag.filter(|_| !entries.iter().any(is_tagged)) {
        let tags: Vec<_> = registry.tags().into_iter().map(|(tag, _)| tag).collect();
        let known = if tags.is_empty() { "none".into() } else { tags.join(", ") };
        return Err(Fault::NoTag { tag: tag.into(), hint: suggestion(tag, tags), known });
    }
    let Some(query) = query else {
        return Ok(Hits { entries: entries.into_iter().filter(is_tagged).collect(), contenders: usize::MAX });
    };
    let similarity = match semantic(registry, home) {
        Some(semantic) => semantic.similarity(query).await,
        None => None,
    };
    let ranked = index(registry, home).search(query, similarity.as_deref());
    // The index knows the original names.
    let renamed = entries.iter().copied().find(|entry| entry.former_name.is_some() && entry.name == query);
    let others = ranked.iter().filter_map(|hit| Some((entries.get(hit.entry).copied()?, hit.score)));
    let others = others.filter(|(entry, _)| renamed.is_none() || entry.name != query);
    let scored: Vec<_> = renamed
        .map(|entry| (entry, f32::MAX))
        .into_iter()
        .chain(others)
        .filter(|(entry, _)| is_tagged(entry))
        .collect();
    let contenders = match scored.first() {
        Some((best, _)) if best.name == query => 1,
        Some((_, best)) => scored.iter().take_while(|(_, score)| *score >= best * CONTENDING_SHARE).count(),
        None => 0,
    };
    Ok(Hits { entries: scored.into_iter().map(|(entry, _)| entry).collect(), contenders })
}

/// The language of the documents, and some of their commonest words.
pub(crate) fn vocabulary(registry: &Registry, home: &Home, count: usize) -> (String, String) {
    let vocabulary = index(registry, home).vocabulary(count);
    (vocabulary.language.to_string(), vocabulary.words.join(", "))
}

/// Built on first use, and cached.
fn index<'r>(registry: &'r Registry, home: &Home) -> &'r Index {
    registry.index.get_or_init(|| {
        let settings = registry.entries().map(|entry| {
            let own_words =
                (entry.is_view() || entry.tuning.is_some()).then(|| indexed_text(entry, entry.read_operation()));
            (entry.original_name(), own_words, &entry.rewrite)
        });
        let documents: Vec<_> = registry.apis.iter().map(|api| (api.key(), api_words(registry, api))).collect();
        let key = Cache::of_this_build(hash_of(&(documents, settings.collect::<Vec<_>>())));
        let cache = Cache::new(home);
        cache.get("index", key).unwrap_or_else(|| {
            let index = registry.build_index(|text| text);
            cache.put("index", key, &index);
            index
        })
    })
}

/// What the index holds of an operation beyond its head.
#[derive(serde::Serialize)]
struct IndexedText {
    summary: String,
    description: String,
    /// The names and enum values of the arguments.
    keywords: String,
    settable: String,
    /// A model's words are added to the document's, so that a poor rewrite hides nothing.
    extra: String,
}

fn indexed_text(entry: &Entry, operation: Operation) -> IndexedText {
    let mut keywords = String::new();
    for argument in &operation.arguments {
        let element = argument.schema.element();
        let values = element.values.iter().take(MAX_ENUM_KEYWORDS).filter_map(|value| value.as_str());
        for word in values.chain([&*argument.name]) {
            let _ = write!(keywords, "{word} ");
        }
    }
    IndexedText {
        summary: entry.original_summary().into_owned(),
        settable: operation.settable_names(),
        description: operation.description,
        keywords,
        extra: entry.rewrite.iter().flat_map(|rewrite| rewrite.search_words()).collect::<Vec<_>>().join(" "),
    }
}

/// Each entry with its operation, read so that the documents do not stay in memory.
fn read_in_passing<'r>(entries: &[&'r Entry]) -> impl Iterator<Item = (&'r Entry, Operation)> {
    let by_catalog = entries.chunk_by(|one, other| Arc::ptr_eq(&one.catalog, &other.catalog));
    by_catalog.flat_map(|entries| entries.chunks(OPERATIONS_READ_TOGETHER)).flat_map(|entries| {
        let read = entries[0].catalog.passing_reader();
        entries.iter().map(move |&entry| (entry, entry.for_callers(read(entry.head()))))
    })
}

/// The words by which a query may name an API.
fn api_words(registry: &Registry, api: &Api) -> String {
    if registry.has_several_apis() { format!("{} {}", api.name, api.title()) } else { api.title().into() }
}

impl Registry {
    /// A new index of [`Self::entries`]. Each text passes through `clean`, so that one to be published can lack secrets.
    pub fn build_index(&self, clean: impl Fn(String) -> String) -> Index {
        let entries: Vec<_> = self.entries().collect();
        let texts = read_in_passing(&entries).map(|(entry, operation)| {
            let IndexedText { summary, description, keywords, settable, extra } = indexed_text(entry, operation);
            let (api, head) = (api_words(self, &entry.api), entry.head());
            let tags: Vec<_> = head.tags.iter().cloned().map(&clean).collect();
            ([api, head.path.clone(), summary, description, keywords, settable, extra].map(&clean), tags)
        });
        let texts: Vec<_> = texts.collect();
        let entries = self.entries().zip(&texts).map(|(entry, (texts, tags))| {
            let [api, path, summary, description, keywords, settable, extra] = texts;
            apilens_search::Entry {
                api,
                name: entry.original_name(),
                method: &entry.head().method,
                path,
                summary,
                description,
                tags,
                keywords,
                settable,
                extra,
                deprecated: entry.head().deprecated,
            }
        });
        Index::build(&entries.collect::<Vec<_>>())
    }
}

/// `None` when no embedding model is named.
pub(crate) fn semantic<'r>(registry: &'r Registry, home: &Home) -> Option<&'r Semantic> {
    let model = registry.settings.embedding_model.as_ref()?;
    Some(registry.semantic.get_or_init(|| {
        let root = registry.settings.ai.folder.clone().unwrap_or_else(|| home.cache());
        let titles: Vec<_> = registry.apis.iter().map(|api| api.title()).collect();
        let corpus = Corpus {
            texts: registry.entries().map(embedded_text).collect(),
            file: root.join("vectors").join(format!("{:032x}.v1", hash_of(&(model, titles)))),
            spare_room: 2 * registry.all.len(),
        };
        Semantic::new(registry.endpoint(model), corpus)
    }))
}

/// `summary (path words)`. Whole descriptions blur what tells operations apart.
fn embedded_text(entry: &Entry) -> String {
    let (original, shown) = (entry.original_summary(), entry.summary());
    let mut text = if original.is_empty() { words(entry.original_name()).join(" ") } else { original.to_string() };
    if shown != original {
        text = format!("{}. {shown}", text.trim_end_matches('.'));
    }
    let literal = entry.head().path.split('/').filter(|segment| !segment.starts_with('{'));
    format!("{text} ({})", literal.flat_map(words).collect::<Vec<_>>().join(" "))
}
