//! Asks the chat model for the rewrites that are missing.

use std::collections::HashSet;
use std::io;

use apilens_spec::{Catalog, Head};

use crate::prompt::{self, Question};
use crate::{Endpoint, EndpointError, Rewrite, StoredRewrites};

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

/// Why the work on an API stopped early.
#[derive(Debug, thiserror::Error)]
pub enum RewriteError {
    #[error("{0}{advice}", advice = if .0.is_timeout() || .0.is_about_request() { "; a smaller --ai-batch-size may help" } else { "" })]
    Endpoint(#[from] EndpointError),
    #[error(transparent)]
    Storage(#[from] io::Error),
    #[error("{0} wrote nothing usable for {MAX_USELESS_BATCHES} batches in a row")]
    Useless(String),
}

/// An operation that lacks a rewrite.
pub struct Wanted<'a> {
    pub head: &'a Head,
    /// Whether to ask even though the model has been asked before, and wrote nothing usable.
    pub asks_again: bool,
}

/// The work on one API.
pub struct Rewriter<'a> {
    pub catalog: &'a Catalog,
    pub title: &'a str,
    pub endpoint: Endpoint,
    pub stored: StoredRewrites,
    pub batch_size: usize,
    /// The operations that the model has been paid for, which are not asked about again.
    pub asked: &'a mut HashSet<u128>,
    pub progress: &'a mut Progress,
}

impl Rewriter<'_> {
    /// Stores a rewrite for each of the operations.
    pub async fn run(mut self, wanted: &[Wanted<'_>], report: &mut impl FnMut(&Progress)) -> Result<(), RewriteError> {
        let mut useless_batches = 0;
        for batch in wanted.chunks(self.batch_size) {
            let _turn = self.stored.take_turn(self.title).await?;
            let questions = self.still_open(batch);
            if !questions.is_empty() {
                useless_batches = if self.settle(questions).await? { 0 } else { useless_batches + 1 };
            }
            report(self.progress);
            if useless_batches == MAX_USELESS_BATCHES {
                return Err(RewriteError::Useless(self.endpoint.model().into()));
            }
        }
        Ok(())
    }

    /// Leaves out what another process has rewritten in the meantime.
    fn still_open<'w>(&mut self, batch: &[Wanted<'w>]) -> Vec<(u128, Question<'w>)> {
        let mut questions = vec![];
        for Wanted { head, asks_again } in batch {
            let question = Question { head, operation: self.catalog.operation(head) };
            let key = StoredRewrites::key(head, &question.operation);
            match self.stored.get(key) {
                _ if self.asked.contains(&key) => {}
                Some(rewrite) if !rewrite.is_empty() => {
                    self.asked.insert(key);
                    self.progress.rewritten += 1;
                }
                Some(_) if !asks_again => self.progress.unusable += 1,
                _ => questions.push((key, question)),
            }
        }
        questions
    }

    /// Asks again about what an answer left out, as long as each answer brings something. Says whether any did.
    async fn settle(&mut self, mut open: Vec<(u128, Question<'_>)>) -> Result<bool, RewriteError> {
        let mut is_useful = false;
        while !open.is_empty() {
            let rewrites = self.ask(&open).await?;
            self.asked.extend(open.iter().map(|(key, _)| *key));
            if rewrites.iter().all(Option::is_none) {
                break;
            }
            is_useful = true;
            for ((key, question), rewrite) in std::mem::take(&mut open).into_iter().zip(rewrites) {
                match rewrite {
                    Some(rewrite) => {
                        self.stored.put(key, question.head, &rewrite)?;
                        self.progress.rewritten += 1;
                    }
                    None => open.push((key, question)),
                }
            }
        }
        self.progress.unusable += open.len();
        // The model works but not on these, so an empty rewrite keeps every later start from paying for them again.
        for (key, question) in open.iter().filter(|(key, _)| is_useful && self.stored.get(*key).is_none()) {
            self.stored.put(*key, question.head, &Rewrite::default())?;
        }
        Ok(is_useful)
    }

    async fn ask(&self, open: &[(u128, Question<'_>)]) -> Result<Vec<Option<Rewrite>>, EndpointError> {
        let questions: Vec<_> = open.iter().map(|(_, question)| question).collect();
        let mut completion = self.endpoint.chat(prompt::request(self.title, &questions)).await?;
        self.endpoint.redact(&mut completion.message);
        let answers = prompt::answers(&completion.text(), &questions);
        Ok(questions.iter().map(|question| question.rewrite(&answers)).collect())
    }
}
