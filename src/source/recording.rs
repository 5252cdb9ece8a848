//! A Postman collection or a HAR file as the source of `extract`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use apilens_http::{Client, Exchange, Method, Request, Signer};
use apilens_load::{Source, read_text};
use apilens_recording::{Conversion, Format};
use apilens_spec::Limits;
use tokio::time::Instant;
use url::Url;

use crate::app::{files, usage};

const PATIENCE: Duration = Duration::from_secs(60);

/// `None` for what is meant as a project, or is not there.
pub async fn convert(source: &Path) -> Result<Option<Conversion>> {
    let source = match source.to_str() {
        Some(text) => Source::new(text).map_err(|cause| usage(format!("SOURCE is not a valid URL: {cause}")))?,
        None => Source::Path(source.into()),
    };
    let text = match &source {
        Source::Path(path) if apilens_extract::is_source(path) || !path.exists() => return Ok(None),
        Source::Path(path) => read_text(path, Limits::default().bytes).map_err(Into::into),
        Source::Url(url) => fetch(url).await,
    };
    let conversion = text.and_then(|text| match Format::of(&text) {
        Some(format) => Ok(apilens_recording::convert(&text, format)?),
        None => bail!("it is not a folder, a TypeScript or JavaScript file, a Postman collection or a HAR file"),
    });
    conversion.map(Some).with_context(|| format!("cannot use {source}"))
}

async fn fetch(url: &Url) -> Result<String> {
    let (client, signer) = (&Client::default(), &Signer::none(url.origin()));
    let (deadline, max_bytes) = (Instant::now() + PATIENCE, Limits::default().bytes);
    let exchange = Exchange { client, signer, confined_to: None, deadline, max_bytes };
    let response = exchange.send(&Request::new(Method::GET, url.clone())).await?;
    ensure!(response.status.is_success(), "the server answered {}", response.status);
    if let Some(cause) = response.interruption {
        bail!("the server answered {}, but {cause}", response.status);
    }
    Ok(String::from_utf8_lossy(&response.body).into())
}

/// Refuses to write over a recording, which cannot be made again from its document.
pub fn check_output(output: &Path, is_document: bool) -> Result<()> {
    let is_recording = read_text(output, Limits::default().bytes).is_ok_and(|text| Format::of(&text).is_some());
    if is_recording || output.is_dir() || !is_document && files::holds_another_kind(output, &["json", "yaml", "yml"]) {
        return Err(usage(format!("{} is not a document; name a file such as openapi.json", output.display())));
    }
    Ok(())
}
