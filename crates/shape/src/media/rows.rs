//! Reads JSON Lines, event streams and CSV as JSON, one row at a time so that no copy of the whole is made.

use std::borrow::Cow;

use indexmap::IndexSet;

use crate::body::Media;
use crate::json::{Document, Joined, write_compact, write_string};

/// Each row of CSV repeats the names as JSON. Past this many times the text, that would cost out of all proportion.
const MOST_GROWTH: usize = 64;

/// A body that is known to be a sequence of rows.
#[derive(Debug)]
pub(crate) struct Rows<'a> {
    pub text: &'a str,
    media: Media,
    pub len: usize,
    /// The last row as JSON.
    pub last: Option<Cow<'a, str>>,
}

impl<'a> Rows<'a> {
    pub fn parse(text: &'a str, media: Media) -> Option<Self> {
        let mut rows = Self { text, media, len: 0, last: None };
        let mut room = text.len().max(1 << 16).saturating_mul(MOST_GROWTH);
        for row in read(text, media) {
            let row = row?;
            room = room.checked_sub(row.len())?;
            (rows.len, rows.last) = (rows.len + 1, Some(row));
        }
        // Without this, any text would pass for a stream of no events.
        (rows.len > 0 || media == Media::Csv).then_some(rows)
    }

    /// A JSON array of the rows from `offset` on, for as long as `wanted(rows so far, bytes so far)`.
    pub fn json(&self, offset: usize, wanted: impl Fn(usize, usize) -> bool) -> String {
        let mut json = String::new();
        let mut array = Joined::array(&mut json);
        let mut bytes = 0;
        for (count, row) in read(self.text, self.media).flatten().skip(offset).enumerate() {
            if !wanted(count, bytes) {
                break;
            }
            bytes += row.len();
            array.item().push_str(&row);
        }
        drop(array);
        json
    }
}

/// Each row as JSON, or `None` for one that is malformed.
fn read<'a>(text: &'a str, media: Media) -> Box<dyn Iterator<Item = Option<Cow<'a, str>>> + 'a> {
    match media {
        Media::Csv => Box::new(csv_rows(text).map(|row| row.map(Cow::Owned))),
        Media::EventStream => Box::new(events(text).map(|event| Some(event.into()))),
        _ => Box::new(json_lines(text).map(|line| line.map(Cow::Borrowed))),
    }
}

fn json_lines(text: &str) -> impl Iterator<Item = Option<&str>> {
    // RFC 7464's sequences put a record separator before each value.
    let lines = text.lines().map(|line| line.trim_start_matches('\u{1e}').trim_ascii());
    lines.filter(|line| !line.is_empty()).map(|line| Document::parse(line).map(|_| line))
}

/// Each row as an object of strings, keyed by the first line.
fn csv_rows(text: &str) -> impl Iterator<Item = Option<String>> {
    let header = text.lines().next().unwrap_or_default();
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(|&delimiter| {
        header.split('"').step_by(2).flat_map(str::bytes).filter(|&byte| byte == delimiter).count()
    });
    let mut reader = csv::ReaderBuilder::new()
        .trim(csv::Trim::Headers)
        .delimiter(delimiter.unwrap_or(b','))
        .from_reader(text.as_bytes());
    let mut names = IndexSet::new();
    for name in reader.headers().into_iter().flatten() {
        // A repeated name would hide a column.
        let mut unique = name.to_owned();
        while names.contains(&unique) {
            unique = format!("{unique}_{}", names.len() + 1);
        }
        names.insert(unique);
    }
    let mut record = csv::StringRecord::new();
    std::iter::from_fn(move || match reader.read_record(&mut record) {
        Ok(false) => None,
        Ok(true) => {
            let mut json = String::new();
            let mut object = Joined::object(&mut json);
            names.iter().zip(&record).for_each(|(name, cell)| write_string(object.member(name), cell));
            drop(object);
            Some(Some(json))
        }
        Err(_) => Some(None),
    })
}

/// Each event as `{event, id, data}`, with data that is JSON kept as JSON.
fn events(text: &str) -> impl Iterator<Item = String> {
    let mut lines = text.lines().flat_map(|line| line.split('\r')).peekable();
    std::iter::from_fn(move || {
        while lines.peek().is_some() {
            let (mut event, mut id, mut data) = (None, None, Vec::new());
            for line in lines.by_ref().take_while(|line| !line.is_empty()) {
                let (field, value) = line.split_once(':').unwrap_or((line, ""));
                let value = value.strip_prefix(' ').unwrap_or(value);
                match field {
                    "event" => event = Some(value),
                    "id" => id = Some(value),
                    "data" => data.push(value),
                    _ => {}
                }
            }
            if event.is_some() || !data.is_empty() {
                return Some(event_json(event, id, &data.join("\n")));
            }
        }
        None
    })
}

fn event_json(event: Option<&str>, id: Option<&str>, data: &str) -> String {
    let mut json = String::new();
    let mut object = Joined::object(&mut json);
    for (key, value) in [("event", event), ("id", id)] {
        if let Some(value) = value {
            write_string(object.member(key), value);
        }
    }
    match Document::parse(data.trim_ascii()) {
        Some(_) => _ = write_compact(object.member("data"), data, usize::MAX),
        None => write_string(object.member("data"), data),
    }
    drop(object);
    json
}
