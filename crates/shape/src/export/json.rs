//! The result as one JSON object.

use indexmap::IndexMap;
use serde_json::json;

use super::Source;
use crate::goal::{Goal, LazyHints};
use crate::json::{Document, Joined, Kind, Node, write_compact, write_string};
use crate::mark::{LOST_MEMBERS, Mark, clip};
use crate::rank::worth::FieldsOf;
use crate::records::{Records, Row};
use crate::render::omitted::Omitted;
use crate::render::record::Pruning;
use crate::request::View;
use crate::tokens::fits;

pub(super) fn export(source: &Source) -> View {
    let is_whole = source.request.budget.is_none() && source.selection.is_none() && source.request.offset == 0;
    let (text, truncated) = match &source.records {
        // Written once, straight into the answer, since the body may be very large.
        _ if is_whole => {
            let raw = source.root.raw();
            (compose_with(source, raw.len(), |data| _ = write_compact(data, raw, usize::MAX), None, &[]), false)
        }
        Some(records) => of_rows(source, records).unwrap_or_else(|| of_nothing(source)),
        None => of_record(source),
    };
    View { text, truncated, over_budget: truncated, remarks: Vec::new() }
}

fn of_rows(source: &Source, records: &Records) -> Option<(String, bool)> {
    let offset = source.request.offset;
    let (mut before, mut after) = (String::new(), String::new());
    if source.selection.is_none() {
        let (opening, closing) = records.node.surroundings_in(source.root);
        write_compact(&mut before, opening, usize::MAX);
        write_compact(&mut after, closing, usize::MAX);
    }
    let is_map = source.selection.is_none() && records.node.kind() == Kind::Object;
    let (opening, closing) = if is_map { ("{", "}") } else { ("[", "]") };
    let envelope = source.selection.as_ref().filter(|selection| !selection.values.is_empty());
    let envelope = envelope.map(|selection| selection.values_json());

    let rows = records.rows(offset).map(|row| row_json(source, row));
    let (text, shown) = source.fill(rows, |shown, rows| {
        let ranges = [(0, offset), (offset + shown, records.len)].into_iter().filter(|(start, end)| start < end);
        let omitted: Vec<_> = ranges.map(|(start, end)| format!("rows {}-{end}", start + 1)).collect();
        // Rows that the budget took are marked. Chosen fields are no copy of the body to begin with.
        let mark = match records.len - offset - shown {
            left if left == 0 || source.selection.is_some() => String::new(),
            left if is_map => format!("\"{LOST_MEMBERS}\":{left}"),
            left => format!("\"{}\"", Mark(left)),
        };
        let rows = if mark.is_empty() { rows.strip_suffix(',').unwrap_or_default() } else { rows };
        let data = [&before, opening, rows, &mark, closing, &after];
        compose(source, &data, envelope.as_deref(), &omitted)
    })?;
    Some((text, shown < records.len))
}

/// A row and the comma after it.
fn row_json(source: &Source, row: Row) -> String {
    let mut json = String::new();
    if let Some(selection) = &source.selection {
        let mut object = Joined::object(&mut json);
        selection.columns.iter().for_each(|column| column.of(row).write(object.member(column.name)));
    } else {
        if let Some(key) = row.key {
            json.extend([key.raw(), ":"]);
        }
        write_compact(&mut json, row.value.raw(), usize::MAX);
    }
    json + ","
}

fn of_record(source: &Source) -> (String, bool) {
    let mut data = String::new();
    match &source.selection {
        Some(selection) => data = selection.values_json(),
        None => _ = write_compact(&mut data, source.root.raw(), usize::MAX),
    }
    let whole = compose(source, &[&data], None, &[]);
    if fits(&whole, source.budget()) {
        return (whole, false);
    }
    let object = Document::parse(data).filter(|data| data.root().kind() == Kind::Object);
    object.and_then(|object| of_some_values(source, object.root())).unwrap_or_else(|| of_nothing(source))
}

fn of_some_values(source: &Source, object: Node) -> Option<(String, bool)> {
    let fields_of = if source.selection.is_some() { FieldsOf::Asked } else { FieldsOf::Record };
    let hints = LazyHints::new(source.request);
    let pruning =
        Pruning { whole_values: true, ..Pruning::new(object, fields_of, "", Goal::new(source.request, &hints)) };
    let fitted = pruning.fit(source.budget(), |pruned| {
        compose(source, &[&pruned.json], None, &pruned.omitted.list(Omitted::reserve(source.budget())))
    });
    fits(&fitted.text, source.budget()).then_some((fitted.text, true))
}

fn of_nothing(source: &Source) -> (String, bool) {
    (clip(&compose(source, &["null"], None, &["data".to_owned()]), source.budget()).into_owned(), true)
}

fn compose(source: &Source, data: &[&str], envelope: Option<&str>, omitted: &[String]) -> String {
    let length = data.iter().map(|part| part.len()).sum();
    compose_with(source, length, |text| text.extend(data.iter().copied()), envelope, omitted)
}

fn compose_with(
    source: &Source,
    length: usize,
    write_data: impl FnOnce(&mut String),
    envelope: Option<&str>,
    omitted: &[String],
) -> String {
    let request = source.request;
    let mut text = String::with_capacity(length + 256);
    let mut object = Joined::object(&mut text);
    write_string(object.member("status"), &clip(request.status, (source.budget() / 8).max(12)));
    write_data(object.member("data"));
    if let Some(envelope) = envelope {
        object.member("envelope").push_str(envelope);
    }
    object.member("truncated").push_str(if omitted.is_empty() { "false" } else { "true" });
    object.member("total").push_str(&json!(source.size.total).to_string());
    object.member("complete").push_str(&json!(source.complete).to_string());
    write_strings(object.member("_omitted"), omitted.iter());
    match object.member("result") {
        out if omitted.is_empty() || request.handle.is_empty() => out.push_str("null"),
        out => write_string(out, request.handle),
    }
    let note_budget = source.budget() / 4 / request.notes.len().max(1);
    write_strings(object.member("notes"), request.notes.iter().map(|note| clip(note, note_budget)));
    object.member("headers").push_str(&headers(source));
    drop(object);
    text
}

/// Headers as the JSON export gives them, with the values of a repeated one joined by commas.
pub fn joined_headers(pairs: &[(String, String)]) -> IndexMap<&str, String> {
    let mut headers = IndexMap::<&str, String>::new();
    for (name, value) in pairs {
        headers.entry(name).and_modify(|values| values.extend([", ", value])).or_insert_with(|| value.clone());
    }
    headers
}

/// An object, or null if it would crowd out the data.
fn headers(source: &Source) -> String {
    let headers = joined_headers(source.request.headers);
    Some(json!(headers).to_string()).filter(|json| fits(json, source.budget() / 4)).unwrap_or_else(|| "null".into())
}

fn write_strings(out: &mut String, strings: impl Iterator<Item = impl AsRef<str>>) {
    let mut array = Joined::array(out);
    strings.for_each(|string| write_string(array.item(), string.as_ref()));
}
