//! Reads by the size of their responses. Nothing is sent but the reads that the user lists.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use apilens_gateway::{Attachment, CallRequest, Caller, Entry, Gateway, Output, Registry, Reply, Shaping};
use apilens_shape::{Body, Media, Request, count_tokens};
use apilens_spec::prose::{one_line, shorten};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::app::progress::spinner;
use crate::app::table::{Table, sections};
use crate::app::units::{count, counted};
use crate::app::usage;

const MAX_LIST_BYTES: usize = 16 << 20;

/// The calls of `--call` and `--calls`.
pub fn listed(calls: &[String], file: Option<&Path>) -> Result<Vec<CallRequest>> {
    let mut requests = calls.iter().map(|call| request(call).map_err(usage)).collect::<Result<Vec<_>>>()?;
    let Some(file) = file else { return Ok(requests) };
    let text = apilens_load::read_text(file, MAX_LIST_BYTES)
        .map_err(|reason| anyhow!("cannot read {}: {reason}", file.display()))?;
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if !line.is_empty() && !line.starts_with('#') {
            requests.push(request(line).map_err(|fault| usage(format!("{} line {number}: {fault}", file.display())))?);
        }
    }
    ensure!(!requests.is_empty(), usage(format!("{} lists no call", file.display())));
    Ok(requests)
}

fn request(call: &str) -> Result<CallRequest, String> {
    if call.trim_start().starts_with(['{', '[']) {
        return Err("a call starts with its operation, as in `list_orders {\"status\": \"open\"}`".into());
    }
    let (words, json) = call.split_at(call.find(" {").unwrap_or(call.len()));
    let mut words = words.split_whitespace().peekable();
    let operation = [words.next(), words.next_if(|word| word.starts_with('/'))].into_iter().flatten();
    let operation = operation.collect::<Vec<_>>().join(" ");
    let pairs = words.map(|word| match word.split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), Value::from(value))),
        None => Err(format!("`{word}` is not an argument; write name=value, or all arguments as one JSON object")),
    });
    let mut pairs = pairs.collect::<Result<Vec<_>, _>>()?;
    if !json.is_empty() {
        let object = serde_json::from_str::<Map<_, _>>(json);
        pairs.extend(object.map_err(|error| format!("the arguments of {operation} are not valid JSON: {error}"))?);
    }
    Ok(CallRequest {
        operation,
        arguments: apilens_gateway::gather(pairs),
        shaping: Shaping { output: Output::Raw, ..Shaping::default() },
        reads_only: true,
        ..CallRequest::default()
    })
}

#[derive(Serialize)]
pub struct Ranking {
    from: Origin,
    /// The largest first.
    responses: Vec<Size>,
    /// Reads with no example, or calls that failed.
    unmeasured: Vec<Unmeasured>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Origin {
    Examples,
    Calls,
}

#[derive(Serialize)]
struct Size {
    operation: String,
    bytes: usize,
    /// `None`, like `shown_tokens`, for a body that is not text.
    tokens: Option<usize>,
    /// What is left within the budget when a call names no fields.
    shown_tokens: Option<usize>,
}

#[derive(Serialize)]
struct Unmeasured {
    operation: String,
    reason: String,
}

impl Ranking {
    pub fn of_examples(registry: &Registry) -> Self {
        let _progress = spinner("measuring the examples");
        let sizes = registry.entries().filter(|entry| entry.is_read).map(|entry| match example(entry) {
            Some(Value::String(text)) => Ok(Size::of(entry, text.as_bytes())),
            Some(json) => Ok(Size::of(entry, json.to_string().as_bytes())),
            None => Err(Unmeasured { operation: entry.name.clone(), reason: "it has no example".into() }),
        });
        Self::new(Origin::Examples, sizes)
    }

    /// Sends nothing unless every call is a read.
    pub async fn of_calls(gateway: &Gateway, calls: Vec<CallRequest>) -> Result<Self> {
        let registry = gateway.registry();
        let read = |call: &CallRequest| match registry.find(&call.operation).map_err(usage)? {
            entry if entry.is_read => Ok(entry),
            entry => {
                Err(usage(format!("{} can change data, and only reads are measured; nothing was sent", entry.name)))
            }
        };
        let entries = calls.iter().map(read).collect::<Result<Vec<_>>>()?;
        let (progress, caller, all, mut sizes) = (spinner("calling"), Caller::local(), calls.len(), vec![]);
        for (entry, call) in entries.into_iter().zip(calls) {
            progress.set_message(format!("calling {} ({} of {all})", entry.name, sizes.len() + 1));
            sizes.push(match gateway.call(&caller, call).await {
                Reply { status: None, attachment: Some(Attachment::Raw(body)), .. } => Ok(Size::of(entry, &body)),
                Reply { status, text, .. } => Err(Unmeasured {
                    operation: entry.name.clone(),
                    reason: status.map_or(text, |status| format!("the API answered {status}")),
                }),
            });
        }
        gateway.close().await;
        Ok(Self::new(Origin::Calls, sizes))
    }

    fn new(from: Origin, sizes: impl IntoIterator<Item = Result<Size, Unmeasured>>) -> Self {
        let mut ranking = Self { from, responses: vec![], unmeasured: vec![] };
        for size in sizes {
            match size {
                Ok(size) => ranking.responses.push(size),
                Err(unmeasured) => ranking.unmeasured.push(unmeasured),
            }
        }
        ranking.responses.sort_by_key(|size| Reverse((size.tokens, size.bytes)));
        ranking
    }

    /// Fails when a listed call did.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.from == Origin::Examples || self.unmeasured.is_empty(),
            "{} failed",
            counted(self.unmeasured.len(), "call")
        );
        Ok(())
    }

    pub fn text(&self, top: usize) -> String {
        let table = |most| {
            let tokens = |tokens: Option<usize>| tokens.map_or("-".into(), count);
            let row = |size: &Size| {
                [count(size.bytes), tokens(size.tokens), tokens(size.shown_tokens), size.operation.clone()]
            };
            Table::new(["bytes", "tokens", "tokens shown", "operation"], 3, self.responses.iter().take(most).map(row))
        };
        if self.from == Origin::Calls {
            let failures = self.unmeasured.iter().map(|it| [it.operation.clone(), shorten(&one_line(&it.reason), 200)]);
            return sections([
                table(usize::MAX).titled("The responses of the listed calls"),
                Table::new(["operation", "reason"], 0, failures).titled("Not measured"),
            ]);
        }
        let (measured, reads) = (self.responses.len(), self.responses.len() + self.unmeasured.len());
        sections([
            table(top).titled("The largest example responses"),
            Some(format!(
                "The document has an example for {} of {}. A real list has more records than its example: \
                 measure one with --call.",
                count(measured),
                counted(reads, "read"),
            )),
        ])
    }
}

fn example(entry: &Entry) -> Option<Value> {
    let operation = entry.read_operation();
    let success = operation.success()?;
    let of_schema = || {
        let schema = success.schema.as_ref()?;
        schema.example().or_else(|| Some(vec![schema.items()?.example()?].into()))
    };
    success.example.as_ref().and_then(|example| example.value()).or_else(of_schema)
}

impl Size {
    fn of(entry: &Entry, body: &[u8]) -> Self {
        let text = str::from_utf8(body).ok();
        let shown = |text| {
            // A handle of the usual length, and always the same so that the figure is too.
            let handle = "r_k3v9q2m7x4c1d";
            let request =
                Request { status: "200 OK", handle, budget: entry.api.settings.results.budget, ..Request::default() };
            apilens_shape::view(&Body::parse(text, Media::Json), &request).ok()
        };
        Self {
            operation: entry.name.clone(),
            bytes: body.len(),
            tokens: text.map(count_tokens),
            shown_tokens: text.and_then(shown).map(|view| count_tokens(&view.text)),
        }
    }
}
