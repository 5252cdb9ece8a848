//! From `SOURCE` and flags to the list of APIs that are served, each with its own options.

mod file;
mod options;
mod tables;

use std::path::{Path, PathBuf};

use url::Url;

pub use options::{Mode, Options};
pub(crate) use tables::{PagingRule, PagingStyle, Tuning, ViewDefinition};

use crate::Error;
use crate::select::Filter;

/// What to serve.
#[derive(Clone)]
pub struct Config {
    /// `SOURCE` as it was given.
    pub source: String,
    /// The options that hold for the server as a whole.
    pub options: Options,
    pub(crate) flags: Options,
    pub(crate) apis: Vec<ApiConfig>,
    /// Whether names start with their API's. It does not depend on which APIs load.
    pub has_several_apis: bool,
    pub(crate) warnings: Vec<String>,
    pub(crate) file: Option<PathBuf>,
}

#[derive(Clone)]
pub(crate) struct ApiConfig {
    pub name: Option<String>,
    pub source: Source,
    pub options: Options,
    /// The selections of the file's top level and of the API's table. An operation must pass each.
    pub file_filters: Vec<Filter>,
    /// The site whose catalog named the source.
    pub site: Option<url::Origin>,
}

#[derive(Clone)]
pub(crate) enum Source {
    Path(PathBuf),
    Url(Url),
}

impl Config {
    /// Flags win over an API's table in a `.toml` source, and that over the file's top level.
    pub fn new(source: &str, mut flags: Options) -> Result<Self, Error> {
        flags.add_headers_from_environment();
        let mut config = Self { source: source.into(), ..Self::empty(flags.clone()) };
        if !is_url(source) && Path::new(source).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
            config.read_file(Path::new(source))?;
        } else {
            config.apis.push(ApiConfig {
                name: None,
                source: Source::new(source)?,
                options: flags,
                file_filters: vec![],
                site: None,
            });
        }
        config.apis.iter().try_for_each(|api| api.options.check()).map_err(Error::Usage)?;
        Ok(config)
    }

    pub(crate) fn empty(flags: Options) -> Self {
        Self {
            source: String::new(),
            options: flags.clone(),
            flags,
            apis: vec![],
            has_several_apis: false,
            warnings: vec![],
            file: None,
        }
    }

    fn read_file(&mut self, path: &Path) -> Result<(), Error> {
        let (mut top, left_out) = file::read(path)?;
        let tables = std::mem::take(&mut top.api);
        self.file = Some(path.into());
        self.has_several_apis = tables.len() + left_out.len() > 1;
        if let (true, Some((_, reason))) = (tables.is_empty(), left_out.first()) {
            return Err(Error::Usage(reason.clone()));
        }
        self.warnings.extend(left_out.iter().map(|(name, reason)| format!("API {name} is not served: {reason}")));

        let mut flags = self.flags.clone();
        if self.has_several_apis {
            if top.take_credentials() {
                return Err(Error::Usage(format!(
                    "{}: with several APIs, a credential belongs in its API's table",
                    path.display()
                )));
            }
            if flags.take_credentials() {
                self.warnings.push("credentials from flags and APILENS_ variables are not used with several APIs; put each in its API's table".into());
            }
        }
        self.options = flags.clone().or(&top);
        for (name, table) in tables {
            // What holds for the whole server may be said in any table.
            let Options { mode, threshold, scripts, ca_cert, script_timeout, script_calls, .. } = table.clone();
            let server_wide =
                Options { mode, threshold, scripts, ca_cert, script_timeout, script_calls, ..Options::default() };
            let said_here = if self.has_several_apis { &server_wide } else { &table };
            self.options = std::mem::take(&mut self.options).or(said_here);
            let source = match Source::new(table.source.as_deref().unwrap_or("")) {
                Err(error) if self.has_several_apis => {
                    self.warnings.push(format!("API {name} is not served: {error}"));
                    continue;
                }
                source => source?,
            };
            self.apis.push(ApiConfig {
                name: Some(name),
                source,
                site: None,
                file_filters: vec![Filter::new(&top), Filter::new(&table)],
                options: flags.clone().or(&table).or(&top),
            });
        }
        Ok(())
    }
}

impl Source {
    fn new(source: &str) -> Result<Self, Error> {
        if is_url(source) {
            source
                .parse()
                .map(Self::Url)
                .map_err(|error| Error::Usage(format!("the source is not a valid URL: {error}")))
        } else {
            Ok(Self::Path(source.into()))
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Url(url) => crate::wire::without_secrets(url).fmt(f),
        }
    }
}

fn is_url(source: &str) -> bool {
    source
        .split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)))
}
