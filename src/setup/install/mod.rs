//! `install`: writes one entry into a host's settings, and leaves every other byte as it is.

mod advice;
mod host;
mod json;
mod launch;
mod remote;
mod toml;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use crate::app::given::GivenSource;
use crate::app::{Outcome, files, print, program, usage};
use crate::team::{Greeted, greet};
use apilens_http::urls::web_url;
use host::Host;
use launch::Launch;
use remote::Remote;
pub use remote::connections;

/// Names that say nothing about which API a file describes.
const GENERIC_NAMES: [&str; 12] =
    ["openapi", "swagger", "api", "apis", "apilens", "spec", "docs", "index", "main", "app", "src", "www"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: GivenSource,
    /// The host to register the server in
    #[arg(long, value_name = "HOST")]
    client: Host,
    /// Use the user's settings, not those of the project in this folder
    #[arg(long)]
    global: bool,
    /// The server's name in the host [default: from SOURCE]
    #[arg(long)]
    name: Option<String>,
    /// Print the entry, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// What a host is told of a server.
enum Entry {
    Local(Launch),
    Remote(Remote),
}

/// Where an entry that is there already leads.
enum Target {
    /// The program and its arguments.
    Command(Vec<String>),
    Url(String),
}

/// The text of a host's settings, in one of the formats that hosts use.
trait Settings {
    /// That of the entry with this name, if there is one.
    fn target(&self, name: &str) -> Result<Option<Target>>;
    /// The text with the entry added or brought up to date. What the user added to the entry stays.
    fn with_entry(&self, name: &str, entry: &Entry) -> Result<String>;
}

fn edit(host: Host, text: &str) -> Box<dyn Settings + '_> {
    match host {
        Host::Codex => Box::new(toml::Toml(text)),
        host => Box::new(json::Json { text, host }),
    }
}

impl Args {
    pub async fn run(self) -> Outcome {
        let host = self.client;
        let project_file = host.project_file().filter(|_| !self.global);
        let file = project_file.map_or_else(|| host.user_file(), |file| Ok(PathBuf::from(file)))?;
        let name = self.name()?;
        let server = match greet(&self.source.parsed).await? {
            Greeted::Team(server) => Some(server),
            Greeted::Other | Greeted::Silent(_) => None,
        };
        let entry = match &server {
            Some(server) => remote::entry(server, &self.source, host, project_file.is_some())?,
            None => Entry::Local(Launch::new(&self.source, host, project_file.is_some())?),
        };

        let refusal = || format!("{} was left as it is", file.display());
        let before = String::from_utf8(files::read(&file)?.unwrap_or_default()).with_context(refusal)?;
        let after = self.edited(&before, &name, &entry).with_context(refusal)?;
        if matches!(entry, Entry::Local(_)) && !self.dry_run {
            program::keep()?;
        }
        if after == before {
            tracing::info!("{name} is in {} already.", file.display());
        } else if self.dry_run {
            tracing::info!("Would register {name} in {}.", file.display());
        } else {
            files::replace(&file, after.as_bytes())?;
            tracing::info!("Registered {name} in {}. {}", file.display(), host.next_step(project_file.is_some()));
        }
        advice::explain_variables(&entry, host, &self.source);
        if server.is_none() {
            advice::check_source(&self.source.parsed).await;
        }
        // The entry alone, since the rest of the file may hold other servers' secrets.
        if self.dry_run { print(self.edited("", &name, &entry)?) } else { Ok(ExitCode::SUCCESS) }
    }

    fn edited(&self, content: &str, name: &str, entry: &Entry) -> Result<String> {
        let text = content.trim_start_matches('\u{FEFF}');
        let settings = edit(self.client, text);
        if let Some(earlier) = settings.target(name)? {
            self.may_replace(name, &earlier, entry)?;
        }
        let byte_order_mark = &content[..content.len() - text.len()];
        Ok(format!("{byte_order_mark}{}", settings.with_entry(name, entry)?))
    }

    fn may_replace(&self, name: &str, earlier: &Target, entry: &Entry) -> Result<()> {
        let is_ours = |program: &str| {
            program.to_lowercase().contains("apilens") || matches!(entry, Entry::Local(it) if it.command == program)
        };
        let source = match earlier {
            Target::Command(line) => match line.as_slice() {
                [program, mcp, source, ..] if is_ours(program) && mcp == "mcp" => Some(source),
                _ => None,
            },
            // Its headers may hold a token, which must not follow the entry to another address.
            Target::Url(url) if matches!(entry, Entry::Remote(remote) if remote.url == *url) => return Ok(()),
            Target::Url(_) => bail!("its entry {name} is another server's; choose another --name"),
        };
        match (source, entry) {
            (None, _) => bail!("its entry {name} is another program's; choose another --name"),
            (Some(_), Entry::Remote(_)) => {
                bail!("its entry {name} starts apilens on this machine; remove it, or choose another --name")
            }
            (Some(_), Entry::Local(launch)) if self.name.is_some() || source == launch.arguments.get(1) => Ok(()),
            _ => {
                bail!("its entry {name} serves another SOURCE; choose another --name, or replace it with --name {name}")
            }
        }
    }

    fn name(&self) -> Result<String> {
        let Some(name) = &self.name else { return Ok(name_for(&self.source.parsed.source)) };
        if name.is_empty() || apilens_spec::names::portable(name) != *name {
            return Err(usage("--name may hold only A-Z, a-z, 0-9, _ and -"));
        }
        Ok(name.clone())
    }
}

/// The most telling part of a URL's host, or else of the file's name or its folders' names.
fn name_for(source: &str) -> String {
    let parts: Vec<String> = match web_url(source) {
        Some(url) => url.domain().unwrap_or("").split('.').map(Into::into).collect(),
        None => {
            let path = files::resolve(Path::new(source)).unwrap_or_default().with_extension("");
            path.iter().rev().take(3).map(|name| name.to_string_lossy().into()).collect()
        }
    };
    // Gemini CLI cannot take `_` in a server's name.
    let mut names = parts.iter().map(|part| apilens_spec::names::slug(&part.to_lowercase()).replace('_', "-"));
    let name = names.find(|name| !name.is_empty() && !GENERIC_NAMES.contains(&name.as_str()));
    name.unwrap_or_else(|| "api".into())
}

/// The line break that a text uses.
fn line_break(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// What stands on the line of `offset`, before it.
fn line_before(text: &str, offset: usize) -> &str {
    text[..offset].rsplit('\n').next().unwrap_or("")
}
