//! `call`, `read` and `run`.

use std::path::PathBuf;

use anyhow::{anyhow, bail};
use apilens_gateway::{
    Attachment, CallRequest, Gateway, Output, Pages, ReadRequest, Reply, ScriptRequest, ScriptRights, Shaping,
};
use serde_json::{Map, Value};

use super::ask::caller;
use crate::app::{Outcome, SourceArgs, local_environment, print_bytes, usage};
use crate::options::{Options, settings_without_source};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
struct OutputArgs {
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
    fn shaping(self, budget: Option<usize>) -> Shaping {
        let output = match self.format {
            _ if self.raw => Output::Raw,
            _ if self.json => Output::Json,
            Some(Format::Json) => Output::Json,
            Some(Format::Csv) => Output::Csv,
            Some(Format::Text) | None => Output::View,
        };
        let fields =
            self.fields.iter().map(|path| path.trim()).filter(|path| !path.is_empty()).map(Into::into).collect();
        Shaping { fields, jq: self.jq, find: None, offset: 0, budget, save: self.save, output }
    }
}

#[derive(clap::Args)]
pub struct Call {
    #[command(flatten)]
    source: SourceArgs,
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
        let gateway = self.source.open().await?;
        let shaping = self.output.shaping(self.source.options.budget);
        let request = CallRequest {
            operation: self.operation,
            arguments,
            untyped,
            shaping,
            pages: self.pages,
            reads_only: false,
            dry_run: self.dry_run,
        };
        let reply = gateway.call(&caller(), request).await;
        finish(&gateway, reply).await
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
pub struct Read {
    /// The handle that a result named, such as r_k3v9q2m7x4c1d
    result: String,
    #[command(flatten)]
    output: OutputArgs,
    /// Rows of a list, or characters of a text, to skip
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with_all = ["raw", "save"])]
    offset: usize,
    /// Show the places in long text that hold these words
    #[arg(long, value_name = "WORDS", conflicts_with_all = ["raw", "save"])]
    find: Option<String>,
    /// Tokens that the answer may take
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// The largest budget [default: 8000]
    #[arg(long, value_name = "TOKENS")]
    max_budget: Option<usize>,
    /// The folder that --save writes to
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
}

impl Read {
    pub async fn run(self) -> Outcome {
        let mut options = Options::default();
        (options.budget, options.max_budget, options.files) = (self.budget, self.max_budget, self.files);
        let settings = settings_without_source(&options)?;
        let environment = local_environment(&settings.server)?;
        let gateway = Gateway::without_apis(settings, environment);
        let shaping = Shaping { offset: self.offset, find: self.find, ..self.output.shaping(self.budget) };
        let reply = gateway.read(&caller(), ReadRequest { result: self.result, shaping }).await;
        finish(&gateway, reply).await
    }
}

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    source: SourceArgs,
    /// The body of an async JavaScript function that can `await call(operation, arguments)`; - for stdin
    file: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

impl Run {
    pub async fn run(self) -> Outcome {
        let code = match self.file.to_str() {
            Some("-") => std::io::read_to_string(std::io::stdin())?,
            _ => apilens_load::read_text(&self.file, self.source.options.document_limits().bytes)
                .map_err(|reason| anyhow!("cannot read {}: {reason}", self.file.display()))?,
        };
        let gateway = self.source.open().await?;
        let shaping = self.output.shaping(self.source.options.budget);
        let reply =
            gateway.run_script(&caller(), ScriptRequest { code, rights: ScriptRights::Unlimited, shaping }).await;
        finish(&gateway, reply).await
    }
}

/// What the API answered is data, even when it is an error.
async fn finish(gateway: &Gateway, reply: Reply) -> Outcome {
    let printed = match &reply.attachment {
        Some(Attachment::Raw(bytes)) => print_bytes(bytes),
        _ if reply.is_error() && reply.status.is_none() => Err(anyhow!("{}", reply.text)),
        // An export may be as large as the response, so it is not copied.
        _ if reply.text.ends_with('\n') => print_bytes(reply.text.as_bytes()),
        _ => print_bytes(reply.text.as_bytes()).and_then(|_| print_bytes(b"\n")),
    };
    reply.remarks.iter().for_each(|remark| tracing::info!("{remark}"));
    gateway.close().await;
    match reply.status.as_ref().filter(|_| reply.is_error()) {
        Some(status) => bail!("the API answered {status}"),
        None => printed,
    }
}
