use apilens_store::Outcome;

/// Why a gateway could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options or the `.toml` file must be mended.
    #[error("{0}")]
    Usage(String),
    #[error("cannot use {place}: {reason}")]
    Source { place: String, reason: String },
}

impl Error {
    pub(crate) fn source(place: impl ToString, reason: impl ToString) -> Self {
        Self::Source { place: place.to_string(), reason: reason.to_string() }
    }
}

/// Why one call gave no answer, in words that let the next try succeed.
#[derive(Debug)]
pub(crate) struct Fault {
    pub outcome: Outcome,
    pub message: String,
}

impl Fault {
    pub fn arguments(message: impl ToString) -> Self {
        Self { outcome: Outcome::BadArguments, message: message.to_string() }
    }

    pub fn refused(message: impl ToString) -> Self {
        Self { outcome: Outcome::Refused, message: message.to_string() }
    }

    pub fn failed(message: impl ToString) -> Self {
        Self { outcome: Outcome::Failed, message: message.to_string() }
    }
}

/// The names most like `typed`, best first.
pub(crate) fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, limit: usize) -> Vec<&'a str> {
    const LEAST_LIKENESS: f64 = 0.55;
    let fold = |name: &str| name.chars().filter(|c| c.is_alphanumeric()).take(100).collect::<String>().to_lowercase();
    let typed = fold(typed);
    let scored = known.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(&typed, &fold(name)), name));
    let mut close: Vec<_> = scored.filter(|(likeness, _)| *likeness >= LEAST_LIKENESS).collect();
    close.sort_by(|a, b| b.0.total_cmp(&a.0));
    close.into_iter().take(limit).map(|(_, name)| name).collect()
}

/// ` Did you mean …?`, or nothing.
pub(crate) fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(typed, known, 3).as_slice() {
        [] => String::new(),
        names => format!(" Did you mean {}?", names.join(" or ")),
    }
}
