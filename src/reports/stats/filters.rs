//! Which calls a report is about, and how it says so.

use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use apilens_store::AuditLine;

use crate::app::units::moment;

/// What `--run` takes for the run that called last.
const LATEST: &str = "latest";

#[derive(clap::Args)]
#[group(skip)]
pub struct Filters {
    /// Only the calls of this long ago and since, such as 30m, 12h or 7d
    #[arg(long, value_name = "AGE")]
    since: Option<Age>,
    /// Only the calls of this API
    #[arg(long, value_name = "NAME")]
    pub api: Option<String>,
    /// List the calls of this run, or of the `latest`
    #[arg(long, value_name = "RUN", conflicts_with_all = ["html", "suggest"])]
    pub run: Option<String>,
    /// Only this caller's lines of the audit file
    #[arg(long, value_name = "NAME", requires = "audit")]
    caller: Option<String>,
}

#[derive(Clone)]
struct Age {
    written: String,
    /// The moment that was this long ago.
    start: SystemTime,
}

impl Filters {
    pub fn earliest(&self) -> Option<SystemTime> {
        self.since.as_ref().map(|age| age.start)
    }

    pub fn wants_latest_run(&self) -> bool {
        self.run.as_deref() == Some(LATEST)
    }

    /// Its time aside. The latest run is known only at the end.
    pub fn admits(&self, line: &AuditLine) -> bool {
        let fits = |wanted: &Option<String>, own: &Option<String>| wanted.is_none() || wanted == own;
        fits(&self.api, &line.api)
            && fits(&self.caller, &line.caller)
            && (self.wants_latest_run() || fits(&self.run, &line.run))
    }

    /// Those that were given, as flags: `--since 7d (from 2027-01-02 09:14:02 UTC), --api shop`.
    pub fn named(&self) -> Option<String> {
        let since = self.since.as_ref().map(|age| format!("--since {} (from {} UTC)", age.written, moment(age.start)));
        let others = [("api", &self.api), ("run", &self.run), ("caller", &self.caller)];
        let others = others.into_iter().filter_map(|(flag, value)| Some(format!("--{flag} {}", value.as_ref()?)));
        Some(since.into_iter().chain(others).collect::<Vec<_>>().join(", ")).filter(|named| !named.is_empty())
    }

    /// The same as the end of a sentence, or nothing.
    pub fn clause(&self) -> String {
        self.named().map(|named| format!(", with {named}")).unwrap_or_default()
    }
}

impl FromStr for Age {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 7 * 86_400)];
        let seconds =
            |(unit, seconds): (char, u64)| Some(text.strip_suffix(unit)?.parse::<u64>().ok()?.saturating_mul(seconds));
        let seconds = units.into_iter().find_map(seconds).ok_or("write a whole number and s, m, h, d or w")?;
        let start = SystemTime::now().checked_sub(Duration::from_secs(seconds)).unwrap_or(UNIX_EPOCH).max(UNIX_EPOCH);
        Ok(Self { written: text.into(), start })
    }
}
