//! `SOURCE` and its options as this run was given them, fit to be committed: no secrets, and no paths of one machine.

use std::path::{MAIN_SEPARATOR, Path};

use apilens_gateway::Registry;

use crate::app::files;
use crate::app::given::{Given, GivenSource, Kind, is_plain};
use crate::publish::site::redact;
use crate::shell::shell_word;
use apilens_http::urls::{web_url, without_secrets};

/// The options that decide which operations there are and what they take.
const OF_SELECTION: [&str; 18] = [
    "tag",
    "allow",
    "deny",
    "read-only",
    "views-only",
    "overlay",
    "prefix",
    "document-credentials",
    "ca-cert",
    "insecure",
    "client-cert",
    "client-key",
    "bearer-token-file",
    "bearer-token-command",
    "allow-commands",
    "aws-sigv4",
    "max-document",
    "max-nesting",
];

pub struct Invocation {
    pub source: String,
    /// The options' words as a shell takes them, each with its option's name.
    options: Vec<(String, String)>,
}

impl Invocation {
    /// Variables are left out, since they belong to one machine.
    pub fn new(given: &GivenSource, registry: &Registry) -> Self {
        let mut options = vec![];
        for option in given.options.iter().filter(|option| !option.is_from_variable) {
            let values = option.values.iter().filter_map(|value| committable(option, value));
            let arguments = values.flat_map(|value| option.arguments(&redact(registry, &value)));
            options.extend(arguments.map(|argument| (option.flag.clone(), shell_word(&argument))));
        }
        Self { source: redact(registry, &place(&given.parsed.source)).into(), options }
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
        shell_word(&self.source) + &wanted.map(|(_, word)| format!(" {word}")).collect::<String>()
    }
}

/// `None` for a value that is a secret as a whole.
fn committable(option: &Given, value: &str) -> Option<String> {
    match option.kind {
        Kind::Secret => None,
        Kind::Named => is_plain(value).then(|| value.into()),
        Kind::Path | Kind::Url => Some(place(value)),
        Kind::Switch | Kind::Text => Some(value.into()),
    }
}

/// A web address without its secrets, or else a path.
fn place(text: &str) -> String {
    web_url(text).map_or_else(|| relative(Path::new(text)), |url| without_secrets(&url).into())
}

/// A path from the current folder where it is below that, with `/` on every platform.
pub fn relative(path: &Path) -> String {
    let below = std::env::current_dir().ok().and_then(|here| files::argument_below(&here, path));
    below.unwrap_or_else(|| path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}
