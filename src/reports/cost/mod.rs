//! `cost`: what an API takes of a model's context, before any call and with each response.

mod repeats;
mod resident;
mod responses;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::app::{Outcome, SourceArgs, print, print_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The tokens of the model's context window
    #[arg(long, value_name = "TOKENS", default_value = "200000", help_heading = "Output")]
    window: NonZeroUsize,
    /// Rank reads by the size of their response, from the document's examples
    #[arg(long, help_heading = "Output")]
    responses: bool,
    /// Measure this read by sending it: 'OPERATION name=value…', 'OPERATION {JSON}' or 'GET /path?query' (repeatable)
    #[arg(long, value_name = "CALL", requires = "responses", help_heading = "Output")]
    call: Vec<String>,
    /// Measure the reads in this file, a CALL on each line
    #[arg(long, value_name = "FILE", requires = "responses", help_heading = "Output")]
    calls: Option<PathBuf>,
    /// The rows of each ranking
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = "Output")]
    top: usize,
    /// Print JSON, with every tool or response
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Args {
    pub async fn run(mut self) -> Outcome {
        let calls = responses::listed(&self.call, self.calls.as_deref())?;
        // A measurement is not an agent's call, and would distort `stats`.
        self.source.options.no_history = Some(true);
        let gateway = self.source.open().await?;
        if !self.responses {
            let cost = resident::Cost::of(&gateway.registry(), self.window.get(), self.top)?;
            return if self.json { print_json(&cost) } else { print(cost.text(self.top)) };
        }
        let ranking = match calls.is_empty() {
            true => responses::Ranking::of_examples(&gateway.registry()),
            false => responses::Ranking::of_calls(&gateway, calls).await?,
        };
        let printed = if self.json { print_json(&ranking) } else { print(ranking.text(self.top)) };
        printed.and_then(|code| ranking.check().map(|()| code))
    }
}
