//! `search` and `describe`.

use anyhow::ensure;
use apilens_gateway::{Caller, Reply, SearchRequest};

use super::dump::Listed;
use crate::app::{Outcome, SourceArgs, print, print_json};

#[derive(clap::Args)]
pub struct Search {
    #[command(flatten)]
    source: SourceArgs,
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
        let gateway = self.source.open().await?;
        let request = SearchRequest { queries: vec![self.query.join(" ")], tag: None, limit: self.limit };
        if self.json {
            let registry = gateway.registry();
            let hits = gateway.hits(&registry, &request.queries[0], None, self.limit).await?;
            return print_json(&hits.into_iter().map(Listed::new).collect::<Vec<_>>());
        }
        let reply = gateway.search(&Caller::local(), &request).await;
        gateway.close().await;
        print_reply(&reply)
    }
}

#[derive(clap::Args)]
pub struct Describe {
    #[command(flatten)]
    source: SourceArgs,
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
        let gateway = self.source.open().await?;
        if self.json {
            return print_json(&Listed::detailed(gateway.registry().find(&self.operation)?));
        }
        let reply = gateway.describe(&Caller::local(), &self.operation, self.field.as_deref());
        gateway.close().await;
        print_reply(&reply)
    }
}

fn print_reply(reply: &Reply) -> Outcome {
    ensure!(!reply.is_error(), "{}", reply.text);
    print(&reply.text)
}
