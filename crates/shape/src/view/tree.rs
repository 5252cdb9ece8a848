//! Chooses among a table, a record and a text for a JSON value, or for the fields of it that were asked for.

use super::whole::with_json;
use crate::find::{self, Searched};
use crate::goal::Spending;
use crate::json::{Document, Kind, Node};
use crate::path::{self, Found};
use crate::rank::worth::FieldsOf;
use crate::records::Records;
use crate::render::frame::{Draft, Frame};
use crate::render::listing::Listing;
use crate::render::record::{Pruned, Pruning};
use crate::render::{columns, record, table, text};
use crate::request::{Error, Request};
use crate::selection::{ROOT, Selection};
use crate::size::Size;
use crate::tokens::most_bytes;

/// Few values have fewer bytes to a token than this.
const BYTES_PER_TOKEN: usize = 2;

pub(super) fn of_text(frame: &Frame, text: &str) -> Result<Draft, Error> {
    match frame.request.find {
        Some(words) => find::view(frame, Searched::Text(text), words),
        None => text::view(frame, text),
    }
}

pub(super) fn of_tree(frame: &Frame, root: Node, records: Option<Records>, size: Size) -> Result<Draft, Error> {
    let Request { fields, offset, find, .. } = *frame.request;
    if let Some(words) = find {
        // A misspelt field would otherwise pass for one that lacks the words.
        Selection::new(root, records.as_ref(), fields)?;
        return find::view(frame, Searched::Values(root), words);
    } else if fields.is_empty() {
        return of_value(frame, root, "", records, size);
    }
    let selection = Selection::new(root, records.as_ref(), fields);
    selection.and_then(|selection| of_selection(frame, root, &selection, size)).or_else(|error| {
        // Whoever gives an offset into a record, or saw its rows as a table, takes it for a list.
        let is_named = |inner: &Records| fields.iter().any(|field| path::after(field, &inner.path).is_some());
        let inner = match records {
            Some(_) => None,
            None if offset > 0 => Records::largest(root).filter(|inner| inner.len > 0),
            None => Records::dominant(root).or_else(|| Records::largest(root).filter(is_named)),
        };
        let selection = inner.and_then(|inner| Selection::new(root, Some(&inner), fields).ok());
        of_columns(frame, &selection.filter(|selection| selection.records.is_some()).ok_or(error)?, size)
    })
}

fn of_selection(frame: &Frame, root: Node, selection: &Selection, size: Size) -> Result<Draft, Error> {
    let Request { fields, offset, .. } = *frame.request;
    if selection.records.is_some() {
        return of_columns(frame, selection, size);
    }
    let whole = |json: &str| {
        let text = with_json(frame.opening("", false, None, None), json, frame.budget).filter(|_| offset == 0)?;
        Some(Draft { text, lossy: false })
    };
    if let [(path, Found::One(node))] = selection.values[..] {
        // Even made compact, a value this long cannot fit, so it is not copied to find out.
        let may_fit = node.raw().len() / 8 <= most_bytes(frame.budget);
        return match may_fit.then(|| whole(&selection.values_json())).flatten() {
            Some(draft) => Ok(draft),
            None => {
                of_value(frame, node, path, Records::find(node).map(|inner| inner.under(path)), size.without_total())
            }
        };
    }
    let json = selection.values_json();
    if let Some(draft) = whole(&json) {
        let values = Document::parse(&*json).filter(|_| json.len() > frame.goal.longest_prose);
        let lean = values
            .map(|values| record::view(&frame.with_spending(Spending::Everything), values.root(), "", FieldsOf::Asked));
        return Ok(lean.filter(|lean| lean.text.len() < draft.text.len() / 2).unwrap_or(draft));
    }
    let single_values =
        selection.values.iter().map(|(_, found)| if let Found::One(node) = found { node.raw().len() } else { 0 });
    let is_mostly_rows = offset > 0 || single_values.sum::<usize>() < frame.budget;
    match (Selection::by_rows(root, fields).filter(|rows| is_mostly_rows && rows.records.is_some()), offset) {
        (Some(selection), _) => of_columns(frame, &selection, size.without_total()),
        (None, 0) => match Document::parse(&*json) {
            Some(values) => Ok(record::view(frame, values.root(), "", FieldsOf::Asked)),
            None => of_text(frame, &json),
        },
        (None, _) => Err(Error::NothingToOffset),
    }
}

/// The automatic view of `node`, which lies at `path`.
pub(super) fn of_value(
    frame: &Frame,
    node: Node,
    path: &str,
    records: Option<Records>,
    size: Size,
) -> Result<Draft, Error> {
    let is_inner = records.is_none() || !path.is_empty();
    let (records, surrounding) = match (node.kind(), records) {
        (_, Some(records)) => (records, FieldsOf::Envelope),
        (Kind::Object, None) if frame.request.offset == 0 => match dominant_rows(frame, node) {
            Some(inner) => (inner.under(path), FieldsOf::Record),
            None => return Ok(record::view(frame, node, path, FieldsOf::Record)),
        },
        (Kind::Object | Kind::Array, None) => {
            (Records::largest(node).ok_or(Error::NothingToOffset)?.under(path), FieldsOf::Envelope)
        }
        (Kind::String, None) => return text::view(frame, &node.text()),
        (Kind::Number | Kind::Bool | Kind::Null, None) => return of_text(frame, node.raw()),
    };
    Error::check_offset(frame.request.offset, records.len, "rows")?;
    let (step, envelope) = match records.envelope(node) {
        Some((step, object)) => (step, around(frame, Pruning::new(object, surrounding, path, frame.goal), &records)),
        None => Default::default(),
    };
    let envelope_path = &path::join(if path.is_empty() { ROOT } else { path }, step);
    Ok(table::view(&Listing { frame, records: &records, is_inner, size, envelope, envelope_path }))
}

/// The rows that are the substance of `record`, unless all of it is to be shown.
///
/// Such a body may as well be meant as a list, and a table beside the record's own fields serves either reading.
fn dominant_rows<'a>(frame: &Frame, record: Node<'a>) -> Option<Records<'a>> {
    (frame.goal.spending != Spending::Everything).then(|| Records::dominant(record)).flatten()
}

/// What to show of the object around `records`.
fn around<'a>(frame: &Frame, pruning: Pruning<'a>, records: &Records<'a>) -> Pruned {
    let unused = (frame.budget / 4 * 3).saturating_sub(records.node.raw().len() / BYTES_PER_TOKEN);
    let (budget, optional) = match pruning.fields_of {
        // An envelope is there for paging; the rest of it should not crowd out the rows.
        FieldsOf::Envelope => (frame.budget / 3, frame.budget / 30),
        _ => (frame.budget / 2, frame.budget / 3),
    };
    let pruning = Pruning { except: Some(records.node), optional: optional.max(unused), ..pruning };
    pruning.fit(budget.max(unused), |pruned| pruned.json.clone()).pruned
}

fn of_columns(frame: &Frame, selection: &Selection, size: Size) -> Result<Draft, Error> {
    let records = selection.records.as_ref().ok_or(Error::NothingToOffset)?;
    Error::check_offset(frame.request.offset, records.len, "rows")?;
    let values = Document::parse(selection.values_json());
    let envelope =
        values.map(|values| record::asked_values(values.root(), frame.goal, frame.budget / 3)).unwrap_or_default();
    // Values that were asked for are already named by their whole paths.
    let listing = Listing { frame, records, is_inner: false, size, envelope, envelope_path: "" };
    Ok(columns::view(&listing, &selection.columns))
}
