//! Asks the chat model for the rewrites that are missing.

use std::collections::HashSet;
use std::sync::Arc;

use super::prompt::{self, Question};
use super::shelf::{self, Shelf};
use super::{Endpoint, EndpointError, Rewrite};
use crate::{Api, Entry, Gateway, Registry};

const USUAL_BATCH_SIZE: usize = 10;
/// A model that fails this many batches in a row is not up to the work.
const MAX_USELESS_BATCHES: usize = 3;

/// How far rewriting has come, in operations.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Progress {
    /// Those that had a rewrite before.
    pub cached: usize,
    /// Those that had none.
    pub missing: usize,
    /// Of the missing, those that have one now.
    pub rewritten: usize,
    /// Of the missing, those for which the model wrote nothing usable.
    pub unusable: usize,
    /// Why the work on an API stopped early.
    pub faults: Vec<String>,
}

impl Gateway {
    /// Stores a rewrite for each selected operation that lacks one. They are served once the source is opened again.
    pub async fn rewrite(&self, report: impl FnMut(&Progress)) -> Progress {
        let is_wanted = |entry: &Entry| entry.rewrite.as_deref().is_none_or(Rewrite::is_empty);
        self.rewrite_where(&self.registry(), is_wanted, &mut HashSet::new(), report).await
    }

    /// `asked` gathers the operations that the model has been paid for, and those are not asked about again.
    pub(super) async fn rewrite_where(
        &self,
        registry: &Registry,
        is_wanted: impl Fn(&Entry) -> bool,
        asked: &mut HashSet<u128>,
        mut report: impl FnMut(&Progress),
    ) -> Progress {
        let eligible = registry.entries().filter(|entry| entry.api.options.ai_model.is_some() && !entry.is_view());
        let missing: Vec<_> = eligible.clone().filter(|entry| is_wanted(entry)).collect();
        let mut progress =
            Progress { cached: eligible.count() - missing.len(), missing: missing.len(), ..Progress::default() };
        for entries in missing.chunk_by(is_same_api) {
            report(&progress);
            let api = &*entries[0].api;
            let (Some(model), Some(shelf)) = (&api.options.ai_model, Shelf::of(api, &self.environment.home)) else {
                continue;
            };
            let outcome = match Endpoint::new(model, &api.options, registry, &self.http) {
                Ok(endpoint) => {
                    Job { api, endpoint, shelf, asked, progress: &mut progress }.run(entries, &mut report).await
                }
                Err(error) => Err(error.to_string()),
            };
            progress.faults.extend(outcome.err());
        }
        progress
    }
}

fn is_same_api(a: &&Entry, b: &&Entry) -> bool {
    Arc::ptr_eq(&a.api, &b.api)
}

/// The work on one API.
struct Job<'a> {
    api: &'a Api,
    endpoint: Endpoint,
    shelf: Shelf,
    asked: &'a mut HashSet<u128>,
    progress: &'a mut Progress,
}

impl Job<'_> {
    async fn run(mut self, entries: &[&Entry], report: &mut impl FnMut(&Progress)) -> Result<(), String> {
        let mut useless_batches = 0;
        for batch in entries.chunks(self.api.options.ai_batch_size.unwrap_or(USUAL_BATCH_SIZE)) {
            let _turn = self.shelf.take_turn(self.api).await.map_err(|error| error.to_string())?;
            let questions = self.still_open(batch);
            if !questions.is_empty() {
                useless_batches = if self.settle(questions).await? { 0 } else { useless_batches + 1 };
            }
            report(self.progress);
            if useless_batches == MAX_USELESS_BATCHES {
                let model = self.endpoint.model();
                return Err(format!("{model} wrote nothing usable for {MAX_USELESS_BATCHES} batches in a row"));
            }
        }
        Ok(())
    }

    /// Leaves out what another process has rewritten in the meantime.
    fn still_open<'e>(&mut self, batch: &[&'e Entry]) -> Vec<(u128, Question<'e>)> {
        let mut questions = vec![];
        for entry in batch {
            let question = Question { head: entry.head(), operation: entry.catalog.operation(entry.head()) };
            let key = shelf::key(question.head, &question.operation);
            match self.shelf.get(key) {
                _ if self.asked.contains(&key) => {}
                Some(rewrite) if !rewrite.is_empty() => {
                    self.asked.insert(key);
                    self.progress.rewritten += 1;
                }
                Some(_) if entry.rewrite.is_none() => self.progress.unusable += 1,
                _ => questions.push((key, question)),
            }
        }
        questions
    }

    /// Asks again about what an answer left out, as long as each answer brings something. Says whether any did.
    async fn settle(&mut self, mut open: Vec<(u128, Question<'_>)>) -> Result<bool, String> {
        let mut is_useful = false;
        while !open.is_empty() {
            let rewrites =
                self.ask(&open).await.map_err(|error| match error.is_timeout() || error.is_about_request() {
                    true => format!("{error}; a smaller --ai-batch-size may help"),
                    false => error.to_string(),
                })?;
            self.asked.extend(open.iter().map(|(key, _)| *key));
            if rewrites.iter().all(Option::is_none) {
                break;
            }
            is_useful = true;
            for ((key, question), rewrite) in std::mem::take(&mut open).into_iter().zip(rewrites) {
                match rewrite {
                    Some(rewrite) => {
                        self.shelf.put(key, question.head, &rewrite).map_err(|error| error.to_string())?;
                        self.progress.rewritten += 1;
                    }
                    None => open.push((key, question)),
                }
            }
        }
        self.progress.unusable += open.len();
        // The model works but not on these, so an empty rewrite keeps every later start from paying for them again.
        for (key, question) in open.iter().filter(|(key, _)| is_useful && self.shelf.get(*key).is_none()) {
            self.shelf.put(*key, question.head, &Rewrite::default()).map_err(|error| error.to_string())?;
        }
        Ok(is_useful)
    }

    async fn ask(&self, open: &[(u128, Question<'_>)]) -> Result<Vec<Option<Rewrite>>, EndpointError> {
        let questions: Vec<_> = open.iter().map(|(_, question)| question).collect();
        let mut completion = self.endpoint.chat(prompt::request(self.api.title(), &questions)).await?;
        self.endpoint.redact(&mut completion.message);
        let answers = prompt::answers(&completion.text(), &questions);
        Ok(questions.iter().map(|question| question.rewrite(&answers)).collect())
    }
}
