//! Reads JSON Lines, event streams and CSV as JSON, one row at a time so that no copy of the whole is made.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde::de::IgnoredAny;

use super::non_finite;
use crate::body::Media;
use crate::json::{Document, Joined, write_compact, write_string};
use crate::malformed::{Cause, Repair};

/// Each row of CSV repeats the names as JSON. Past this many times the text, that would cost out of all proportion.
const MOST_GROWTH: usize = 64;

/// The field for the cells of a row of CSV that the header has no name for.
const EXTRA_CELLS: &str = "_extra";

/// A body that is known to be a sequence of rows.
#[derive(Debug)]
pub(crate) struct Rows<'a> {
    pub text: &'a str,
    media: Media,
    pub len: usize,
    /// The last row as JSON.
    pub last: Option<Cow<'a, str>>,
    pub repair: Option<Repair>,
}

/// A row as JSON.
struct Row<'a> {
    json: Cow<'a, str>,
    repair: Option<Repair>,
}

impl<'a> Rows<'a> {
    pub fn parse(text: &'a str, media: Media) -> Result<Self, Cause> {
        let mut rows = Self { text, media, len: 0, last: None, repair: None };
        let mut room = text.len().max(1 << 16).saturating_mul(MOST_GROWTH);
        for row in read(text, media) {
            let Row { json, repair } = row?;
            room = room.checked_sub(json.len()).ok_or(Cause::TooWide)?;
            (rows.len, rows.last, rows.repair) = (rows.len + 1, Some(json), rows.repair.or(repair));
        }
        // Without this, any text would pass for a stream of no events.
        let is_idle =
            |line: &str| line.is_empty() || [":", "retry:", "id:"].iter().any(|start| line.starts_with(start));
        let is_other_text = media == Media::EventStream && rows.len == 0 && !text.lines().all(is_idle);
        if is_other_text { Err(Cause::NoEvents) } else { Ok(rows) }
    }

    /// A JSON array of the rows from `offset` on, for as long as `wanted(rows so far, bytes so far)`.
    pub fn json(&self, offset: usize, wanted: impl Fn(usize, usize) -> bool) -> String {
        let mut json = String::new();
        let mut array = Joined::array(&mut json);
        let mut bytes = 0;
        for (count, Row { json: row, .. }) in read(self.text, self.media).flatten().skip(offset).enumerate() {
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

fn read<'a>(text: &'a str, media: Media) -> Box<dyn Iterator<Item = Result<Row<'a>, Cause>> + 'a> {
    match media {
        Media::Csv => Box::new(csv_rows(text).map(Ok)),
        Media::EventStream => Box::new(events(text).map(|event| Ok(Row { json: event.into(), repair: None }))),
        _ => Box::new(json_lines(text)),
    }
}

/// Most streams have a value on each line. Objects and arrays may also be indented, or have nothing between them.
fn json_lines(text: &str) -> impl Iterator<Item = Result<Row<'_>, Cause>> {
    let (mut rest, mut starts_line) = (text, true);
    std::iter::from_fn(move || {
        // RFC 7464's sequences put a record separator before each value.
        let value = rest.trim_start_matches([' ', '\t', '\r', '\n', '\u{1e}']);
        starts_line |= rest[..rest.len() - value.len()].contains('\n');
        let line = || value.lines().next().unwrap_or_default();
        if value.is_empty() {
            return None;
        }
        // Trying the rest of a line after each value would take quadratic time.
        let row = std::mem::take(&mut starts_line).then(|| of_line(line())).flatten();
        let Some((length, row)) = row.map(|row| (line().len(), row)).or_else(|| leading_value(value)) else {
            rest = "";
            return Some(Err(fault_at(text, text.len() - value.len())));
        };
        rest = &value[length..];
        Some(Ok(row))
    })
}

fn of_line(line: &str) -> Option<Row<'_>> {
    let json = line.trim_ascii();
    if Document::parse(json).is_some() {
        return Some(Row { json: json.into(), repair: None });
    }
    let quoted = non_finite::quoted(json).filter(|quoted| Document::parse(&**quoted).is_some())?;
    Some(Row { json: quoted.into(), repair: Some(Repair::NonFiniteNumbers) })
}

/// The object or array that `text` starts with, and its length.
fn leading_value(text: &str) -> Option<(usize, Row<'_>)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    text.starts_with(['{', '[']).then(|| values.next())??.ok()?;
    let json = &text[..values.byte_offset()];
    Document::parse(json).map(|_| (json.len(), Row { json: json.into(), repair: None }))
}

/// What is wrong with the line that holds `offset`.
fn fault_at(text: &str, offset: usize) -> Cause {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    Cause::in_json(line.trim_start_matches('\u{1e}'), text[..start].lines().count())
}

/// Each row as an object of strings, keyed by the first line.
fn csv_rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let header = text.lines().next().unwrap_or_default();
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(|&delimiter| {
        header.split('"').step_by(2).flat_map(str::bytes).filter(|&byte| byte == delimiter).count()
    });
    let mut reader = csv::ReaderBuilder::new()
        .flexible(true)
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
    let (mut record, mut number) = (csv::StringRecord::new(), 0);
    std::iter::from_fn(move || {
        // A flexible reader of text in memory has no way to fail.
        reader.read_record(&mut record).ok().filter(|&has_row| has_row)?;
        number += 1;
        let mut json = String::new();
        let mut object = Joined::object(&mut json);
        names.iter().zip(&record).for_each(|(name, cell)| write_string(object.member(name), cell));
        let extra = || record.iter().skip(names.len());
        let has_extra = extra().any(|cell| !cell.is_empty());
        if has_extra {
            let mut cells = Joined::array(object.member(EXTRA_CELLS));
            extra().for_each(|cell| write_string(cells.item(), cell));
        }
        drop(object);
        let repair = (has_extra || record.len() < names.len()).then_some(Repair::UnevenRows { first: number });
        Some(Row { json: json.into(), repair })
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
