//! How a host starts the server: the user's own command line, with a reference in place of each secret.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use apilens_http::AwsKeys;
use apilens_load::read_text;
use apilens_signin::TokenCommand;
use apilens_words::secrets::is_secret_name;
use indexmap::{IndexMap, IndexSet};
use url::{Position, Url};

use super::{Host, toml};
use crate::app::given::{Given, GivenSource, Kind, is_plain};
use crate::app::{SourceArgs, files, program, usage};
use crate::shell::shell_word;
use crate::team::TOKEN_VARIABLE;
use apilens_http::urls::web_url;

/// Without these, a server would not find the user's logins, keychain, proxy or certificate authorities.
const SURROUNDINGS: [&str; 11] = [
    "APILENS_HOME",
    "APILENS_KEYCHAIN",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];
pub const TOKEN_MEANING: &str = "your token for the server";

pub struct Launch {
    pub command: String,
    /// `mcp`, the source, then the options.
    pub arguments: Vec<String>,
    /// The variables that the user must set, each with what it should hold, in words that hold no secret.
    pub variables: IndexMap<String, String>,
    signs_for_aws: bool,
}

struct Builder {
    host: Host,
    /// What paths may be relative to.
    working_folder: Option<PathBuf>,
    launch: Launch,
}

impl Launch {
    pub fn new(source: &GivenSource, host: Host, is_in_project: bool) -> Result<Self> {
        let working_folder = (is_in_project && host.starts_in_project()).then(std::env::current_dir).transpose()?;
        let command = program::command(is_in_project)?;
        let launch = Self::of(command, vec!["mcp".into()]);
        let mut builder = Builder { host, working_folder, launch };
        builder.add_source(&source.parsed)?;
        source.options.iter().try_for_each(|option| builder.add_option(option))?;
        Ok(builder.launch)
    }

    /// `apilens mcp` as a bridge to a team's server.
    pub fn bridge(address: &str) -> Self {
        Self::of("apilens".into(), vec!["mcp".into(), address.into()])
    }

    fn of(command: String, arguments: Vec<String>) -> Self {
        Self { command, arguments, variables: IndexMap::new(), signs_for_aws: false }
    }

    pub fn with_token(mut self, has_token: bool) -> Self {
        self.variables.extend(has_token.then(|| (TOKEN_VARIABLE.into(), TOKEN_MEANING.into())));
        self
    }

    /// The variables that the entry must name: the user's own, and those set here that the host would withhold.
    pub fn passed_on(&self, host: Host) -> IndexSet<String> {
        let is_read =
            |name: &str| SURROUNDINGS.contains(&name) || self.signs_for_aws && AwsKeys::VARIABLES.contains(&name);
        let set = std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        let withheld = set.filter(|(name, value)| {
            let name = name.to_uppercase();
            is_read(&name) && host.withholds(&name, &value.to_string_lossy())
        });
        let withheld: BTreeSet<_> = withheld.map(|(name, _)| name).collect();
        self.variables.keys().cloned().chain(withheld).collect()
    }
}

impl Builder {
    fn add_source(&mut self, given @ SourceArgs { source, options, .. }: &SourceArgs) -> Result<()> {
        let path = Path::new(source);
        let is_url = web_url(source).is_some();
        if !is_url && files::has_ending(path, &["toml"]) {
            // Not checked as a whole, since its variables need only be set where the host runs.
            let text = read_text(path, options.document_limits().bytes);
            let text = text.map_err(|reason| anyhow!("cannot use {source}: {reason}"))?;
            self.launch.signs_for_aws = text.contains("aws_sigv4");
            for name in toml::variables(&text).with_context(|| format!("cannot use {source}"))? {
                self.refer(&name, format!("as {source} uses it"));
            }
        } else {
            given.settings()?;
            if !is_url {
                fs_err::metadata(path).context("cannot use SOURCE")?;
            }
        }
        let source = if is_url { self.url(source, "SOURCE")? } else { self.path(source)? };
        self.launch.arguments.push(source);
        Ok(())
    }

    fn add_option(&mut self, option: &Given) -> Result<()> {
        let flag = format!("--{}", option.flag);
        self.launch.signs_for_aws |= option.flag == "aws-sigv4";
        let variable = || option.variable.as_deref().with_context(|| format!("{flag} has no variable"));
        let values = match option.kind {
            Kind::Secret => {
                let each = if option.values.len() > 1 { ", one a line" } else { "" };
                self.refer(variable()?, format!("the value of {flag}{each}"));
                return Ok(());
            }
            Kind::Named => {
                let (plain, secret): (Vec<_>, Vec<_>) = option.values.iter().cloned().partition(|line| is_plain(line));
                if !secret.is_empty() {
                    self.refer(variable()?, named_lines(&secret));
                }
                plain
            }
            Kind::Text if option.flag == "bearer-token-command" => {
                option.values.iter().map(|line| self.command_line(line)).collect::<Result<_>>()?
            }
            Kind::Switch | Kind::Text => option.values.clone(),
            Kind::Path => option.values.iter().map(|path| self.path(path)).collect::<Result<_>>()?,
            Kind::Url => option.values.iter().map(|url| self.url(url, &flag)).collect::<Result<_>>()?,
        };
        self.launch.arguments.extend(values.iter().flat_map(|value| option.arguments(value)));
        Ok(())
    }

    fn refer(&mut self, name: &str, meaning: String) {
        self.launch.variables.insert(name.into(), meaning);
    }

    fn path(&self, path: &str) -> Result<String> {
        let mut absolute = std::path::absolute(path)?;
        // With `..` in it, a path would work only as long as the folder that it leaves exists.
        if absolute.components().any(|step| step == Component::ParentDir) {
            absolute = files::resolve(&absolute)?;
        }
        let relative = self.working_folder.as_ref().and_then(|folder| files::argument_below(folder, &absolute));
        relative.map_or_else(|| files::text(absolute), Ok)
    }

    /// `line` with its program's path made to work from wherever the host starts.
    fn command_line(&self, line: &str) -> Result<String> {
        let mut words = TokenCommand::words(line).unwrap_or_default();
        let Some(program) = words.first_mut().filter(|word| Path::new(word).components().count() > 1) else {
            return Ok(line.into());
        };
        // A bare name would be looked for on the PATH.
        *program = Path::new(".").join(self.path(program)?).to_string_lossy().into();
        Ok(words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "))
    }

    /// `text` with a reference in place of its user and password, and of each secret in its query.
    fn url(&mut self, text: &str, option: &str) -> Result<String> {
        let url: Url = text.parse()?;
        let mut has_secret = false;
        let mut hide = |part: &str, meaning: &str| {
            let name = apilens_words::words(&format!("apilens {option} {part}")).join("_");
            let name = apilens_spec::names::portable(&name).to_uppercase();
            self.refer(&name, format!("{meaning}, as in the URL of {option}"));
            has_secret = true;
            self.host.reference(&name).ok_or_else(|| {
                usage(format!(
                    "the URL of {option} holds a secret, and this host cannot fill one in. Pass it as --basic-auth or \
                     --api-key, or put the URL in a .toml source with ${{VARIABLE}} for the secret"
                ))
            })
        };
        let mut hidden = url[..Position::BeforeUsername].to_owned();
        if !url.username().is_empty() || url.password().is_some() {
            hidden += &(hide("user", "USER:PASSWORD")? + "@");
        }
        hidden += &url[Position::BeforeHost..Position::AfterPath];
        for (index, pair) in url.query().into_iter().flat_map(|query| query.split('&')).enumerate() {
            hidden.push(if index == 0 { '?' } else { '&' });
            match pair.split_once('=').filter(|(name, _)| is_secret_name(name)) {
                Some((name, _)) => hidden += &format!("{name}={}", hide(name, &format!("the value of `{name}`"))?),
                None => hidden += pair,
            }
        }
        Ok(if has_secret { hidden } else { text.into() })
    }
}

/// Secret headers or parameters by their names alone.
fn named_lines(lines: &[String]) -> String {
    let name = |line: &String| match line.find([':', '=']).map(|at| line.split_at(at)) {
        Some((name, rest)) if rest.starts_with('=') => format!("'{}=…'", name.trim()),
        named => format!("'{}: …'", named.map_or("Name", |(name, _)| name.trim())),
    };
    lines.iter().map(name).collect::<Vec<_>>().join(" and ") + if lines.len() > 1 { ", one a line" } else { "" }
}
