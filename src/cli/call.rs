//! `call` and `run`.

use std::path::PathBuf;

use anyhow::anyhow;
use apilens_gateway::{CallRequest, Output, Pages, Shaping};
use serde_json::{Map, Value};

use super::route;
use crate::app::given::GivenSource;
use crate::app::{Outcome, usage};
use crate::team::wire::Command;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Show these dot paths of each record
    #[arg(long, value_name = "PATHS", value_delimiter = ',')]
    fields: Vec<String>,
    /// Filter the whole body with jq
    #[arg(long, value_name = "FILTER", allow_hyphen_values = true)]
    jq: Option<String>,
    /// For scripts; nothing is cut unless --budget is given
    #[arg(long)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print the API's own bytes, or jq's output as `jq -r` does
    #[arg(long, conflicts_with_all = ["format", "json", "fields"])]
    raw: bool,
    /// Write the body to a new file under --files
    #[arg(long, value_name = "PATH", conflicts_with_all = ["format", "json", "fields", "raw"])]
    save: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

impl OutputArgs {
    pub fn shaping(&self, budget: Option<usize>) -> Shaping {
        let output = match self.format {
            _ if self.raw => Output::Raw,
            _ if self.json => Output::Json,
            Some(Format::Json) => Output::Json,
            Some(Format::Csv) => Output::Csv,
            Some(Format::Text) | None => Output::View,
        };
        let fields =
            self.fields.iter().map(|path| path.trim()).filter(|path| !path.is_empty()).map(Into::into).collect();
        Shaping { fields, jq: self.jq.clone(), budget, save: self.save.clone(), output, ..Shaping::default() }
    }
}

#[derive(clap::Args)]
pub struct Call {
    #[command(flatten)]
    source: GivenSource,
    /// Its name, its operationId, or 'METHOD /path'
    operation: String,
    /// name=value, read as the argument's type; name:=JSON; or one JSON object. A repeated name makes a list
    arguments: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    /// Follow up to this many pages, or all, and join their records
    #[arg(long, value_name = "N")]
    pages: Option<Pages>,
    /// Print the request with its secrets hidden, and do not send it
    #[arg(long)]
    dry_run: bool,
}

impl Call {
    pub async fn run(self) -> Outcome {
        let (arguments, untyped) = arguments(&self.arguments)?;
        let shaping = self.output.shaping(self.source.parsed.options.budget);
        let request = CallRequest {
            operation: self.operation,
            arguments,
            untyped,
            shaping,
            pages: self.pages,
            reads_only: false,
            dry_run: self.dry_run,
        };
        route::run(&self.source, Command::Call(request)).await
    }
}

/// The arguments, and the names of those that were given as bare text.
fn arguments(words: &[String]) -> anyhow::Result<(Map<String, Value>, Vec<String>)> {
    let (mut pairs, mut untyped) = (vec![], vec![]);
    for word in words {
        let invalid = |error| usage(format!("`{word}` does not hold valid JSON: {error}"));
        match word.split_once('=') {
            _ if word.trim_start().starts_with('{') => {
                pairs.extend(serde_json::from_str::<Map<_, _>>(word).map_err(invalid)?)
            }
            Some((name, value)) => pairs.push(match name.strip_suffix(':') {
                Some(name) => (name.into(), serde_json::from_str(value).map_err(invalid)?),
                None => {
                    untyped.push(name.into());
                    (name.into(), value.into())
                }
            }),
            None => return Err(usage(format!("`{word}` is not an argument; write name=value"))),
        }
    }
    Ok((apilens_gateway::gather(pairs), untyped))
}

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    source: GivenSource,
    /// The body of an async JavaScript function that can `await call(operation, arguments)`; - for stdin
    file: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

impl Run {
    pub async fn run(self) -> Outcome {
        let code = match self.file.to_str() {
            Some("-") => std::io::read_to_string(std::io::stdin())?,
            _ => apilens_load::read_text(&self.file, self.source.parsed.options.document_limits().bytes)
                .map_err(|reason| anyhow!("cannot read {}: {reason}", self.file.display()))?,
        };
        let shaping = self.output.shaping(self.source.parsed.options.budget);
        route::run(&self.source, Command::Run { code, shaping }).await
    }
}
