//! Figures as a reader wants them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use indicatif::{DecimalBytes, HumanCount};

/// `1,234`
pub fn count(number: impl TryInto<u64>) -> String {
    HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// `1 call` or `1,234 calls`
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = count(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// `1.50 MB`
pub fn bytes(number: impl TryInto<u64>) -> String {
    DecimalBytes(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// The share of `part` in `whole`, which is 0 when there is nothing to share.
pub fn share(part: impl TryInto<u64>, whole: impl TryInto<u64>) -> f64 {
    match (part.try_into(), whole.try_into()) {
        (Ok(part), Ok(whole @ 1..)) => part as f64 / whole as f64,
        _ => 0.0,
    }
}

/// `0.3%` or `1,240%`
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".into(),
        ..0.05 => "<0.1%".into(),
        small @ ..9.95 => format!("{small:.1}%"),
        large => format!("{}%", count(large.round() as u64)),
    }
}

/// `0.4 ms`, `120 ms` or `2.5 s`
pub fn duration(duration: Duration) -> String {
    match duration.as_secs_f64() * 1000.0 {
        millis @ ..9.95 => format!("{millis:.1} ms"),
        millis @ ..999.5 => format!("{millis:.0} ms"),
        millis => format!("{:.1} s", millis / 1000.0),
    }
}

/// Whole seconds since 1970.
pub fn unix_seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// `2027-01-02T09:14:02Z`
pub fn timestamp(time: SystemTime) -> String {
    format!("{:.0}", jiff::Timestamp::try_from(time).unwrap_or_default())
}

/// `2027-01-02 09:14:02`, in UTC
pub fn moment(time: SystemTime) -> String {
    timestamp(time).replace('T', " ").replace('Z', "")
}

/// The first few of many names: `a, b, c and 9 more`.
pub fn some_of(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = names.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > most { format!("{shown} and {} more", count(names.len() - most)) } else { shown }
}
