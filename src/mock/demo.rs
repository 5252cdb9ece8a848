//! `apilens demo`: one task on the sample shop through the real tools, with the cost of each step.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use apilens_gateway::settings::Mode;
use apilens_gateway::{Attachment, CallRequest, Caller, Gateway, Output, Shaping, ToolList, names};
use apilens_shape::count_tokens;
use apilens_store::{Home, Store};
use serde::Serialize;
use serde_json::{Value, json};

use crate::app::{Outcome, SourceArgs, print, print_json};
use crate::options::Options;

const SAMPLE: &str = include_str!("../../sample/shop.yaml");
const SAMPLE_NAME: &str = "shop.yaml";
const ORDERS: usize = 200;
const WIDTH: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Write the sample API's document into this folder instead, to try the other commands on
    #[arg(long, value_name = "DIR", conflicts_with_all = ["full", "json"])]
    write: Option<PathBuf>,
    /// Show all that the model is shown
    #[arg(long)]
    full: bool,
    /// Print the steps and their costs as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Step {
    tool: &'static str,
    arguments: Value,
    /// What the model is shown.
    text: String,
    /// Of the arguments and the text.
    tokens: usize,
    /// What a server with a tool for each operation, passing bodies on as they are, spends in this step's place.
    plain_tokens: usize,
    plain_way: String,
}

impl Args {
    pub async fn run(self) -> Outcome {
        if let Some(folder) = &self.write {
            let path = write_sample(folder)?;
            tracing::info!("try: apilens call \"{}\" orders_list status=paid --mock", path.display());
            return print(path.to_string_lossy());
        }
        // The sample, the cache and the stored result all go when this folder does.
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut options = Options::default();
        (options.mock, options.mock_size, options.no_history) = (Some(true), Some(ORDERS), Some(true));
        let source = SourceArgs::new(write_sample(folder.path())?.to_string_lossy(), options);
        let home = Home::at(folder.path());
        let gateway = source.open_with(home.clone(), Store::local(home)).await?;
        let steps = take_steps(&gateway).await;
        gateway.close().await;
        if self.json { print_json(&steps?) } else { print(story(&steps?, self.full)) }
    }
}

/// A copy that the user has changed is left alone.
fn write_sample(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(SAMPLE_NAME);
    fs_err::create_dir_all(folder)?;
    match fs_err::File::create_new(&path) {
        Ok(mut file) => file.write_all(SAMPLE.as_bytes())?,
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        Err(_) => ensure!(fs_err::read(&path)? == SAMPLE.as_bytes(), "{} exists and is not the sample", path.display()),
    }
    Ok(path)
}

async fn take_steps(gateway: &Gateway) -> Result<Vec<Step>> {
    let (registry, caller) = (gateway.registry(), Caller::local());
    let tools = gateway.tools();
    let connect = Step {
        tool: "tools/list",
        arguments: Value::Null,
        text: tools.tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>().join(", "),
        tokens: tools.tokens(),
        plain_tokens: ToolList::in_mode(&registry, Mode::Direct).tokens(),
        plain_way: format!("all {} operations as tools", registry.entries().count()),
    };
    let step = async |tool, arguments: Value| {
        let reply = gateway.use_tool(&caller, tool, serde_json::from_value(arguments.clone())?).await;
        let reply = reply.with_context(|| format!("there is no tool {tool}"))?;
        ensure!(!reply.is_error(), "{}", reply.text);
        let tokens = count_tokens(&arguments.to_string()) + count_tokens(&reply.text);
        Ok(Step { tool, arguments, text: reply.text, tokens, plain_tokens: 0, plain_way: "not needed".into() })
    };
    let search = step(names::SEARCH, json!({"query": "list paid orders", "limit": 3})).await?;
    let operation = search.text.split(['(', ' ']).next().context("the search found nothing")?.to_owned();
    let describe = step(names::DESCRIBE, json!({"operation": operation})).await?;

    let arguments = json!({"status": "paid", "limit": 100});
    let call = Step {
        plain_tokens: count_tokens(&arguments.to_string()) + raw_tokens(gateway, &operation, &arguments).await?,
        plain_way: "the raw JSON".into(),
        ..step(names::CALL_READ, json!({"operation": operation, "arguments": arguments})).await?
    };
    let result = call.text.split_whitespace().find(|word| word.starts_with("r_")).context("no result was stored")?;
    let rest = json!({"result": result, "offset": 20, "fields": ["id", "total", "customer.name"]});
    let read = step(names::READ, rest).await?;
    Ok(vec![connect, search, describe, call, read])
}

async fn raw_tokens(gateway: &Gateway, operation: &str, arguments: &Value) -> Result<usize> {
    let request = CallRequest {
        operation: operation.into(),
        arguments: serde_json::from_value(arguments.clone())?,
        shaping: Shaping { output: Output::Raw, ..Shaping::default() },
        ..CallRequest::default()
    };
    let reply = gateway.call(&Caller::local(), request).await;
    let Some(Attachment::Raw(body)) = reply.attachment else { bail!("{}", reply.text) };
    Ok(count_tokens(&String::from_utf8_lossy(&body)))
}

fn story(steps: &[Step], is_full: bool) -> String {
    let mut lines =
        vec!["An agent is asked \"Which paid orders are waiting to be shipped?\" of a sample shop's API.".into()];
    for step in steps {
        let arguments = if step.arguments.is_null() { String::new() } else { format!(" {}", step.arguments) };
        lines.push(format!("\n> {}{arguments}", step.tool));
        let shown = if is_full { step.text.lines().map(Into::into).collect() } else { excerpt(&step.text) };
        lines.extend(shown.iter().map(|line| format!("  {line}")));
    }
    let row = |name: &str, own: &dyn ToString, plain: &dyn ToString, note: &str| {
        format!("{name:<20} {:>7} {:>7}  {note}", own.to_string(), plain.to_string()).trim_end().to_owned()
    };
    lines.extend([String::new(), row("Tokens (o200k_base)", &"apilens", &"plain", "")]);
    lines.extend(steps.iter().map(|step| row(step.tool, &step.tokens, &step.plain_tokens, &step.plain_way)));
    let (own, plain) = steps.iter().fold((0, 0), |(own, plain), step| (own + step.tokens, plain + step.plain_tokens));
    lines.push(row("in all", &own, &plain, &format!("{:.1} times as many", plain as f64 / own as f64)));
    lines.push(format!(
        "\nTry it yourself: apilens demo --write . and then apilens call {SAMPLE_NAME} orders_list --mock"
    ));
    lines.join("\n")
}

/// The first lines and the last, cut to the width of a terminal.
fn excerpt(text: &str) -> Vec<String> {
    const FIRST_LINES: usize = 6;
    let cut = |line: &str| apilens_spec::prose::shorten(&line.replace('\t', "  "), WIDTH - 2).to_string();
    let mut lines: Vec<_> = text.lines().map(cut).collect();
    if lines.len() > FIRST_LINES + 2 {
        let hidden = FIRST_LINES..lines.len() - 1;
        lines.splice(hidden.clone(), [format!("({} more lines; --full shows them)", hidden.len())]);
    }
    lines
}
