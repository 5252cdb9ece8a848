//! The options as the user wrote them. They are found through their one definition, so a new option needs nothing here.

use std::path::PathBuf;

use apilens_words::secrets::is_secret_name;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, Error, FromArgMatches};
use secrecy::SecretString;
use url::Url;

use super::SourceArgs;
use crate::options::Options;

/// [`SourceArgs`] for a command that writes them into a file.
pub struct GivenSource {
    pub parsed: SourceArgs,
    pub options: Vec<Given>,
}

/// One option that has a value, from a flag or from its variable.
pub struct Given {
    /// Without the dashes.
    pub flag: String,
    /// The variable that can stand for the flag.
    pub variable: Option<String>,
    pub is_from_variable: bool,
    pub kind: Kind,
    pub values: Vec<String>,
}

/// What an option's values are.
#[derive(Clone, Copy)]
pub enum Kind {
    Switch,
    Text,
    Path,
    Url,
    /// `Name: value` or `name=value`, of which some may be secret.
    Named,
    Secret,
}

/// Whether a named value may be written down. Nothing vouches for a line that has no name.
pub fn is_plain(line: &str) -> bool {
    line.split_once([':', '=']).is_some_and(|(name, _)| !is_secret_name(name))
}

impl Given {
    /// The arguments that give this option `value`.
    pub fn arguments(&self, value: &str) -> Vec<String> {
        let flag = format!("--{}", self.flag);
        match self.kind {
            Kind::Switch if value == "true" => vec![flag],
            Kind::Switch => vec![format!("{flag}={value}")],
            _ if value.starts_with('-') => vec![format!("{flag}={value}")],
            _ => vec![flag, value.into()],
        }
    }

    fn new(option: &Arg, matches: &ArgMatches) -> Result<Self, Error> {
        let (id, flag) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
        let is_from_variable = matches.value_source(id) == Some(ValueSource::EnvVariable);
        let kind = if matches.try_get_many::<bool>(id).is_ok() {
            Kind::Switch
        } else if matches!(flag, "header" | "oauth-param") && !is_from_variable {
            Kind::Named
        } else if matches.try_get_many::<SecretString>(id).is_ok() {
            Kind::Secret
        } else if matches.try_get_many::<PathBuf>(id).is_ok() {
            Kind::Path
        } else if matches.try_get_many::<Url>(id).is_ok() {
            Kind::Url
        } else {
            Kind::Text
        };
        let values = matches.get_raw(id).into_iter().flatten().filter(|value| !value.is_empty());
        let values = values.map(|value| value.to_str().map(Into::into)).collect::<Option<_>>();
        Ok(Self {
            flag: flag.into(),
            variable: option.get_env().map(|name| name.to_string_lossy().into()),
            is_from_variable,
            kind,
            values: values.ok_or_else(|| Error::new(ErrorKind::InvalidUtf8))?,
        })
    }
}

impl FromArgMatches for GivenSource {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let definition = Options::augment_args(Command::new("options"));
        let is_given = |option: &&Arg| {
            matches.value_source(option.get_id().as_str()).is_some_and(|source| source != ValueSource::DefaultValue)
        };
        let given = definition.get_arguments().filter(is_given).map(|option| Given::new(option, matches));
        let mut given = given.collect::<Result<Vec<_>, _>>()?;
        given.retain(|option| !option.values.is_empty());
        Ok(Self { parsed: SourceArgs::from_arg_matches(matches)?, options: given })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Args for GivenSource {
    fn augment_args(command: Command) -> Command {
        SourceArgs::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        SourceArgs::augment_args_for_update(command)
    }
}
