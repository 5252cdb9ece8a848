//! `search` and `describe`.

use super::route;
use crate::app::Outcome;
use crate::app::given::GivenSource;
use crate::team::wire::Command;

#[derive(clap::Args)]
pub struct Search {
    #[command(flatten)]
    source: GivenSource,
    /// What you want to do; leave it out to list the operations of a --tag
    query: Vec<String>,
    /// The most hits to show
    #[arg(long, value_name = "N", help_heading = "Output")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Search {
    pub async fn run(self) -> Outcome {
        let Self { source, query, limit, json } = self;
        route::run(&source, Command::Search { query: query.join(" "), tag: None, limit, json }).await
    }
}

#[derive(clap::Args)]
pub struct Describe {
    #[command(flatten)]
    source: GivenSource,
    /// Its name, its operationId, or 'METHOD /path'
    operation: String,
    /// Expand one argument or response field: a dot path, `returns` or `docs`
    #[arg(long, value_name = "PATH", help_heading = "Output")]
    field: Option<String>,
    /// Print JSON, with the arguments as JSON Schema
    #[arg(long, conflicts_with = "field", help_heading = "Output")]
    json: bool,
}

impl Describe {
    pub async fn run(self) -> Outcome {
        let Self { source, operation, field, json } = self;
        route::run(&source, Command::Describe { operation, field, json }).await
    }
}
