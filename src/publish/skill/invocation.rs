//! `SOURCE` and its options as this run was given them, fit to be committed: no secrets, and no paths of one machine.

use std::path::{Component, Path};

use anyhow::Result;
use apilens_gateway::{Registry, is_secret_header_line};
use clap::Args as _;
use clap::parser::ValueSource;
use url::Url;

use crate::app::SourceArgs;
use crate::publish::site::redact;
use crate::publish::text::shell_word;

/// The options that decide which operations there are and what they take.
const OF_SELECTION: [&str; 10] = [
    "tag",
    "allow",
    "deny",
    "read-only",
    "views-only",
    "overlay",
    "document-credentials",
    "ca-cert",
    "max-document",
    "max-nesting",
];

pub struct Invocation {
    pub source: String,
    /// Each option's name, and the option as a shell takes it.
    options: Vec<(String, String)>,
}

impl Invocation {
    /// Reads the command line again, since only its words can be repeated. Every option is defined once that way.
    pub fn of_this_run(args: &SourceArgs, registry: &Registry) -> Result<Self> {
        let given =
            super::Args::augment_args(clap::Command::new("skill")).try_get_matches_from(std::env::args_os().skip(1))?;
        let mut options = vec![];
        for option in SourceArgs::augment_args(clap::Command::new("source")).get_arguments() {
            let id = option.get_id().as_str();
            let is_typed = given.value_source(id) == Some(ValueSource::CommandLine);
            let Some(name) = option.get_long().filter(|_| is_typed) else { continue };
            for value in given.get_raw(id).into_iter().flatten().map(|value| value.to_string_lossy()) {
                let is_path = option
                    .get_value_names()
                    .is_some_and(|names| names.iter().any(|kind| kind == "FILE" || kind == "DIR"));
                let value = match name {
                    "header" if !is_secret_header_line(&(&*value).into()) => value.into(),
                    _ if option.is_hide_env_values_set() => continue,
                    _ if is_path => relative(Path::new(&*value)),
                    _ => without_secrets(&value).unwrap_or_else(|| value.into()),
                };
                let words = match option.get_action().takes_values() {
                    true => format!(
                        " --{name}{}{}",
                        if value.starts_with('-') { "=" } else { " " },
                        shell_word(&redact(registry, &value))
                    ),
                    false => format!(" --{name}"),
                };
                options.push((name.into(), words));
            }
        }
        let source = without_secrets(&args.source).unwrap_or_else(|| relative(Path::new(&args.source)));
        Ok(Self { source: redact(registry, &source).into(), options })
    }

    /// `SOURCE` with every option.
    pub fn whole(&self) -> String {
        self.with(|_| true)
    }

    /// `SOURCE` with the options that a search or a describe needs.
    pub fn selection(&self) -> String {
        // Credentials go with the request for a document on the origin of `--base-url`.
        self.with(|name| OF_SELECTION.contains(&name) || name == "base-url" && self.source.contains("://"))
    }

    fn with(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let wanted = self.options.iter().filter(|(name, _)| is_wanted(name));
        shell_word(&self.source) + &wanted.map(|(_, words)| &**words).collect::<String>()
    }
}

/// `None` for what is no web address.
fn without_secrets(text: &str) -> Option<String> {
    let mut url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.set_username("").and_then(|()| url.set_password(None)).ok()?;
    let is_harmless = |pair: &&str| {
        let name = pair.split('=').next().unwrap_or("");
        !is_secret_header_line(&name.into()) && !["sig", "code"].contains(&name)
    };
    let query = url.query().map(|query| query.split('&').filter(is_harmless).collect::<Vec<_>>().join("&"));
    url.set_query(query.as_deref().filter(|query| !query.is_empty()));
    Some(url.into())
}

/// A path from the current folder where it is below that, with `/` on every platform.
pub fn relative(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let steps = path.strip_prefix(here).unwrap_or(path).components().filter(|step| *step != Component::CurDir);
    let path = steps.collect::<std::path::PathBuf>().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if path.is_empty() { ".".into() } else { path }
}
