//! `search_operations` and `describe_operation`.

use apilens_spec::is_named_as_read;
use apilens_spec::prose::shorten;
use apilens_store::Home;

use crate::call::Context;
use crate::catalog::{self, Entry, Hits, Registry};
use crate::{Fault, Reply, SearchRequest, names};

/// Unless the caller names a limit, only hits that score near the best are shown, and at most this many.
const USUAL_LIMIT: usize = 3;
const RUNNER_UP_BYTES: usize = 70;
const RUNNER_UP_ARGUMENTS: usize = 2;
/// With no query the hits are a table of contents, so there are more of them.
const LISTING_LIMIT: usize = 40;
/// How many of the document's words a query that matches nothing is offered.
const WORDS_OFFERED: usize = 30;

fn is_listing(query: &str) -> bool {
    matches!(query.trim(), "" | "*")
}

/// The operations that match, best first, and how many more there are.
pub(crate) async fn hits<'r>(
    registry: &'r Registry,
    home: &Home,
    query: &str,
    tag: Option<&str>,
    limit: Option<usize>,
) -> Result<(Vec<&'r Entry>, usize), Fault> {
    let tag = tag.filter(|tag| !tag.trim().is_empty());
    let Hits { entries: mut hits, contenders } =
        catalog::search(registry, home, Some(query.trim()).filter(|query| !is_listing(query)), tag).await?;
    let limit = limit.unwrap_or(if is_listing(query) { LISTING_LIMIT } else { contenders.min(USUAL_LIMIT) });
    let left_out = hits.drain(limit.max(1).min(hits.len())..).count();
    Ok((hits, left_out))
}

/// `search_operations`
pub(crate) async fn search(context: &Context<'_>, request: &SearchRequest) -> Reply {
    let trace = context.trace(names::SEARCH);
    let listing = [String::new()];
    let queries = if request.queries.is_empty() { &listing[..] } else { &request.queries };
    let answers = async {
        let mut answers = vec![];
        for query in queries {
            answers.push(
                answer(context, query, request, context.registry.settings.results.max_budget / queries.len()).await?,
            );
        }
        Ok(Reply::ok(answers.join("\n")))
    };
    context.finish(trace, answers.await, None)
}

async fn answer(context: &Context<'_>, query: &str, request: &SearchRequest, budget: usize) -> Result<String, Fault> {
    let (registry, home) = (&context.registry, &context.environment.home);
    let (hits, left_out) = hits(registry, home, query, request.tag.as_deref(), request.limit).await?;
    if hits.is_empty() {
        let (language, words) = catalog::vocabulary(registry, home, WORDS_OFFERED);
        return Ok(format!("No operation matches. The document is in {language}; try words such as: {words}"));
    }
    Ok(match is_listing(query) {
        true => fitted(hits.iter().map(|entry| entry.line()).collect(), left_out, budget),
        false => fitted(ranked_lines(&hits, query), 0, budget),
    })
}

/// `describe_operation`
pub(crate) fn describe(context: &Context, operation: &str, field: Option<&str>) -> Reply {
    let trace = context.trace(names::DESCRIBE);
    let text = context.registry.find(operation).and_then(|entry| Ok(entry.describe(field)?));
    context.finish(trace, text.map(Reply::ok), None)
}

/// The best hit ready to call, and the others by name.
fn ranked_lines(hits: &[&Entry], query: &str) -> Vec<String> {
    let Some((best, others)) = hits.split_first() else { return vec![] };
    [best.synopsis(query)].into_iter().chain(others.iter().map(|entry| runner_up(entry, best))).collect()
}

/// With the required arguments that the best hit does not show, so that a plain call of it needs no describe.
fn runner_up(entry: &Entry, best: &Entry) -> String {
    let is_new = |name: &&str| best.operation().arguments.iter().all(|argument| argument.name != *name);
    let required = entry.operation().arguments.iter().filter(|argument| argument.required);
    let new: Vec<_> = required.map(|argument| &*argument.name).filter(is_new).collect();
    let needs = match new.len() {
        1..=RUNNER_UP_ARGUMENTS => format!("(+{})", shorten(&new.join(", "), RUNNER_UP_BYTES)),
        _ => String::new(),
    };
    let deprecated = if entry.head().deprecated { " (deprecated)" } else { "" };
    let summary = entry.summary();
    let write = if !entry.is_read && is_named_as_read(&entry.name, &summary) { " write" } else { "" };
    format!("  or {}{needs}{write}  {}{deprecated}", entry.name, shorten(&summary, RUNNER_UP_BYTES))
        .trim_end()
        .to_owned()
}

/// The lines that fit the budget, and how many operations are not shown.
fn fitted(mut lines: Vec<String>, unlisted: usize, budget: usize) -> String {
    const ROOM_FOR_COUNT: usize = 20;
    let mut spent = ROOM_FOR_COUNT;
    let fitting = lines.iter().take_while(|line| {
        spent += apilens_shape::count_tokens(line) + 1;
        spent <= budget
    });
    let fitting = fitting.count().max(1);
    let left_out = lines.drain(fitting..).count() + unlisted;
    lines.extend((left_out > 0).then(|| format!("… {left_out} more; give a query, or a higher limit")));
    lines.join("\n")
}
