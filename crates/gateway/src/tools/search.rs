//! `search_operations` and `describe_operation`.

use std::fmt::Write;

use apilens_search::Index;

use super::names;
use crate::call::Scope;
use crate::entry::Access;
use crate::error::{Fault, suggestion};
use crate::load::{Cache, hash_of};
use crate::select::has_tag;
use crate::{Caller, Entry, Gateway, Registry, Reply};

const USUAL_LIMIT: usize = 6;
/// With no query the hits are a table of contents, so there are more of them.
const LISTING_LIMIT: usize = 40;
const MAX_ENUM_KEYWORDS: usize = 30;

/// The arguments of `search_operations`.
#[derive(Clone, Debug, Default)]
pub struct SearchRequest {
    /// Empty to list a tag.
    pub query: String,
    /// A tag, or the name of one of several APIs.
    pub tag: Option<String>,
    /// The most hits to give.
    pub limit: Option<usize>,
}

impl Gateway {
    /// The operations that match, best first, and how many more there are.
    pub async fn hits<'r>(
        &self,
        registry: &'r Registry,
        request: &SearchRequest,
    ) -> Result<(Vec<&'r Entry>, usize), String> {
        let entries: Vec<_> = registry.entries().collect();
        let tag = request.tag.as_deref().filter(|tag| !tag.trim().is_empty());
        let is_tagged = |entry: &&Entry| tag.is_none_or(|tag| has_tag(entry, tag) || entry.api.name == tag);
        if let Some(tag) = tag.filter(|_| !entries.iter().any(is_tagged)) {
            let tags: Vec<_> = registry.tags().into_iter().map(|(tag, _)| tag).collect();
            return Err(format!(
                "There is no tag {tag}.{} Tags: {}",
                suggestion(tag, tags.iter().copied()),
                if tags.is_empty() { "none".into() } else { tags.join(", ") }
            ));
        }
        let (mut hits, usual): (Vec<_>, _) = match request.query.trim() {
            "" | "*" => (entries, LISTING_LIMIT),
            query => {
                let similarity = self.similarity(registry, query).await;
                let ranked = self.index(registry).search(query, similarity.as_deref());
                // The index knows the original names.
                let renamed = entries.iter().copied().find(|entry| entry.former_name.is_some() && entry.name == query);
                let others = ranked.iter().filter_map(|hit| entries.get(hit.entry).copied());
                let others = others.filter(|entry| renamed.is_none() || entry.name != query);
                (renamed.into_iter().chain(others).collect(), USUAL_LIMIT)
            }
        };
        hits.retain(is_tagged);
        let left_out = hits.drain(request.limit.unwrap_or(usual).max(1).min(hits.len())..).count();
        Ok((hits, left_out))
    }

    /// `search_operations`
    pub async fn search(&self, caller: &Caller, request: &SearchRequest) -> Reply {
        let scope = self.scope(caller);
        let trace = scope.trace(names::SEARCH);
        let outcome = self.hits(&scope.registry, request).await.map_err(Fault::arguments).map(|(hits, left_out)| {
            let is_listing = matches!(request.query.trim(), "" | "*");
            Reply::ok(if hits.is_empty() {
                self.no_hit(&scope)
            } else {
                lines(&hits, is_listing.then_some(left_out), scope.options().budget_limit())
            })
        });
        scope.finish(trace, outcome, None)
    }

    fn no_hit(&self, scope: &Scope) -> String {
        let vocabulary = self.index(&scope.registry).vocabulary(30);
        format!(
            "No operation matches. The document is in {}; try words such as: {}",
            vocabulary.language,
            vocabulary.words.join(", ")
        )
    }

    /// `describe_operation`
    pub fn describe(&self, caller: &Caller, operation: &str, field: Option<&str>) -> Reply {
        let scope = self.scope(caller);
        let trace = scope.trace(names::DESCRIBE);
        let found = scope.registry.resolve(operation, Access::Callers, None);
        let text = found.and_then(|(entry, _)| entry.describe(field).map_err(Fault::arguments));
        scope.finish(trace, text.map(Reply::ok), None)
    }

    /// Built on first use, and cached.
    fn index<'r>(&self, registry: &'r Registry) -> &'r Index {
        registry.index.get_or_init(|| {
            let settings = registry.entries().map(|entry| {
                let own_words = (entry.is_view() || entry.tuning.is_some()).then(|| indexed_text(entry));
                (entry.original_name(), own_words, &entry.rewrite)
            });
            let documents: Vec<_> = registry.apis.iter().map(|api| api.key).collect();
            let key = Cache::of_this_build(hash_of(&(documents, settings.collect::<Vec<_>>())));
            let cache = Cache::new(&self.environment.home);
            cache.get("index", key).unwrap_or_else(|| {
                let index = build_index(registry);
                cache.put("index", key, &index);
                index
            })
        })
    }
}

/// The summary, the description, and the names and enum values of the arguments.
fn indexed_text(entry: &Entry) -> [String; 3] {
    let operation = entry.read_operation();
    let mut keywords = String::new();
    for argument in &operation.arguments {
        let element = argument.schema.element();
        let values = element.values.iter().take(MAX_ENUM_KEYWORDS).filter_map(|value| value.as_str());
        for word in values.chain([&*argument.name]) {
            let _ = write!(keywords, "{word} ");
        }
    }
    [entry.original_summary().into_owned(), operation.description, keywords]
}

/// A model's words are added to the document's, so that a poor rewrite hides nothing.
fn extra_words(registry: &Registry, entry: &Entry) -> String {
    let api = registry.config.has_several_apis.then_some(&*entry.api.name);
    api.into_iter().chain(entry.rewrite.iter().flat_map(|rewrite| rewrite.search_words())).collect::<Vec<_>>().join(" ")
}

fn build_index(registry: &Registry) -> Index {
    let texts: Vec<_> = registry.entries().map(|entry| (indexed_text(entry), extra_words(registry, entry))).collect();
    let entries = registry.entries().zip(&texts).map(|(entry, ([summary, description, keywords], extra))| {
        let head = entry.head();
        apilens_search::Entry {
            name: entry.original_name(),
            method: &head.method,
            path: &head.path,
            summary,
            description,
            tags: &head.tags,
            keywords,
            extra,
            deprecated: head.deprecated,
        }
    });
    Index::build(&entries.collect::<Vec<_>>())
}

/// A line for each hit that fits the budget. `unlisted` is given for a listing, which should say that it is not all.
fn lines(hits: &[&Entry], unlisted: Option<usize>, budget: usize) -> String {
    const ROOM_FOR_COUNT: usize = 20;
    let mut lines: Vec<_> = hits.iter().map(|entry| entry.line()).collect();
    if unlisted.is_none() {
        lines[0] += &required_arguments(hits[0]);
    }
    let mut spent = ROOM_FOR_COUNT;
    let fitting = lines.iter().take_while(|line| {
        spent += apilens_shape::count_tokens(line) + 1;
        spent <= budget
    });
    let fitting = fitting.count().max(1);
    let left_out = lines.drain(fitting..).count() + unlisted.unwrap_or(0);
    lines.extend((left_out > 0).then(|| format!("… {left_out} more; give a query, or a higher limit")));
    lines.join("\n")
}

fn required_arguments(entry: &Entry) -> String {
    let names: Vec<_> = entry.operation().arguments.iter().filter(|one| one.required).map(|one| &*one.name).collect();
    if names.is_empty() {
        "  (no required arguments)".into()
    } else {
        format!("  (required: {})", apilens_spec::prose::shorten(&names.join(", "), 300))
    }
}
