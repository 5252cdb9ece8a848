//! Chooses the view that suits a body and a request.

use crate::body::{Body, Content};
use crate::json::{Document, Kind, Node, write_compact};
use crate::media::html;
use crate::media::rows::Rows;
use crate::path::{self, Found};
use crate::rank::worth::FieldsOf;
use crate::records::Records;
use crate::render::frame::{Draft, Frame};
use crate::render::listing::Listing;
use crate::render::record::{Pruned, Pruning};
use crate::render::{columns, record, table, text};
use crate::request::{Error, Request, View};
use crate::selection::{ROOT, Selection, row_index};
use crate::size::Size;
use crate::tokens::{fits, most_bytes};

const RECORD_BUDGET: usize = 1000;
const LIST_BUDGET: usize = 2000;

/// Few values have fewer bytes to a token than this.
const BYTES_PER_TOKEN: usize = 2;

/// Shows `body` within the budget: whole if it fits, and otherwise what a reader most likely needs of it.
///
/// # Errors
///
/// If `request` names a field that the body lacks, or an offset past its end.
pub fn view(body: &Body, request: &Request) -> Result<View, Error> {
    let notes = body.with_own_note(request.notes);
    let request = &Request { notes: &notes, ..*request };
    let root = body.root();
    let records = root.and_then(Records::find);
    let len = match &body.content {
        Content::Rows(rows) => Some(rows.len),
        _ => records.as_ref().map(|records| records.len),
    };
    let budget = request.budget.unwrap_or(if len.is_some() { LIST_BUDGET } else { RECORD_BUDGET });
    let size = Size::new(request, || records.as_ref()?.total(root?));
    let mut frame = Frame::new(request, budget);

    let whole = whole(&frame, body, len, size);
    frame.over_budget = whole.is_none();
    if let Some(text) = whole.filter(|_| request.fields.is_empty() && request.offset == 0) {
        return Ok(frame.view(Draft { text, lossy: false }));
    }
    let draft = match (&body.content, root) {
        (Content::Rows(rows), _) => of_rows(&frame, rows, size),
        (content, Some(root)) => {
            if matches!(content, Content::Xml(_)) {
                frame.conversion = "XML shown as fields (jq gets the XML as a string)";
            }
            of_tree(&frame, root, records, size)
        }
        (Content::Malformed(malformed), _) if !request.fields.is_empty() => Err(malformed.clone().into()),
        _ if !request.fields.is_empty() => Err(Error::NoFields),
        (Content::Html, _) if let Some(markdown) = html::to_markdown(body.text) => {
            frame.conversion = "HTML shown as Markdown, without images (jq gets the HTML as a string)";
            of_text(&frame, &markdown)
        }
        _ => of_text(&frame, body.text),
    };
    Ok(frame.view(draft?))
}

/// The view of the whole body, if that fits.
fn whole(frame: &Frame, body: &Body, len: Option<usize>, size: Size) -> Option<String> {
    let partial = len.filter(|&len| size.total_beyond(len).is_some());
    let mut text = frame.opening(&partial.map(|len| size.extent(0, len, len)).unwrap_or_default(), false, &[]);
    match &body.content {
        Content::Json(document) => return with_json(text, document.root().raw(), frame.budget),
        _ if body.text.len() > most_bytes(frame.budget) => return None,
        _ if body.text.is_empty() => _ = text.pop(),
        _ => text.extend([if text.is_empty() { "" } else { "\n" }, body.text]),
    }
    fits(&text, frame.budget).then_some(text)
}

/// `opening` followed by `json` made compact, if the two fit.
fn with_json(opening: String, json: &str, budget: usize) -> Option<String> {
    // Nearly always the first stretch settles it, which spares copying more of a large body.
    for limit in [budget.saturating_mul(12), most_bytes(budget)] {
        let mut text = opening.clone();
        let is_all = write_compact(&mut text, json, limit);
        if !fits(&text, budget) {
            break;
        } else if is_all {
            return Some(text);
        }
    }
    None
}

fn of_text(frame: &Frame, text: &str) -> Result<Draft, Error> {
    text::view(frame, text.chars(), text.chars().count())
}

/// Converts only the rows that could be shown.
fn of_rows(frame: &Frame, rows: &Rows, size: Size) -> Result<Draft, Error> {
    let Request { fields, offset, .. } = *frame.request;
    let named_row = fields.iter().filter(|field| field.starts_with('$')).filter_map(|field| row_index(field)).min();
    let skipped = named_row.map_or(offset, |(index, _)| index);
    Error::check_offset(skipped, rows.len, "rows")?;
    let window = rows.json(skipped, |count, bytes| count < frame.budget.max(1) && (count < 20 || bytes < 1 << 20));
    match Document::parse(&*window) {
        Some(document) => {
            let records =
                Records { len: rows.len, skipped, ..Records::new(document.root(), String::new(), document.root()) };
            of_tree(frame, document.root(), Some(records), size)
        }
        None => of_text(frame, rows.text),
    }
}

fn of_tree(frame: &Frame, root: Node, records: Option<Records>, size: Size) -> Result<Draft, Error> {
    let Request { fields, offset, .. } = *frame.request;
    if fields.is_empty() {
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
        let text = with_json(frame.opening("", false, &[]), json, frame.budget).filter(|_| offset == 0)?;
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
        return Ok(draft);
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
fn of_value(frame: &Frame, node: Node, path: &str, records: Option<Records>, size: Size) -> Result<Draft, Error> {
    let is_inner = records.is_none() || !path.is_empty();
    let (records, surrounding) = match (node.kind(), records) {
        (_, Some(records)) => (records, FieldsOf::Envelope),
        (Kind::Object, None) if frame.request.offset == 0 => match rows_with_room(frame, node) {
            Some(inner) => (inner.under(path), FieldsOf::Record),
            None => return Ok(record::view(frame, node, path, FieldsOf::Record)),
        },
        (Kind::Object | Kind::Array, None) => {
            (Records::largest(node).ok_or(Error::NothingToOffset)?.under(path), FieldsOf::Envelope)
        }
        (Kind::String, None) => return text::view(frame, node.chars(), node.char_count()),
        (Kind::Number | Kind::Bool | Kind::Null, None) => return of_text(frame, node.raw()),
    };
    Error::check_offset(frame.request.offset, records.len, "rows")?;
    let (step, envelope) = match records.envelope(node) {
        Some((step, object)) => (step, around(frame, Pruning::new(object, surrounding, path, frame.hints()), &records)),
        None => Default::default(),
    };
    let envelope_path = &path::join(if path.is_empty() { ROOT } else { path }, step);
    Ok(table::view(&Listing { frame, records: &records, is_inner, size, envelope, envelope_path }))
}

/// The rows that dominate `record`, if the rest of it is short enough to share the budget with a table of them.
///
/// Such a body may as well be meant as a list, and this view serves either reading.
fn rows_with_room<'a>(frame: &Frame, record: Node<'a>) -> Option<Records<'a>> {
    Records::dominant(record).filter(|inner| {
        let (mut rest, (before, after)) = (String::new(), inner.node.surroundings_in(record));
        [before, after].iter().all(|part| write_compact(&mut rest, part, frame.budget.saturating_mul(BYTES_PER_TOKEN)))
    })
}

/// What to show of the object around `records`.
fn around<'a>(frame: &Frame, pruning: Pruning<'a>, records: &Records<'a>) -> Pruned {
    let unused = (frame.budget / 4 * 3).saturating_sub(records.node.raw().len() / BYTES_PER_TOKEN);
    let (budget, optional) = match pruning.fields_of {
        // An envelope is there for paging; the rest of it should not crowd out the rows.
        FieldsOf::Envelope => (frame.budget / 3, frame.budget / 30),
        _ => (frame.budget / 2, frame.budget / 2),
    };
    let pruning = Pruning { except: Some(records.node), optional: optional.max(unused), ..pruning };
    pruning.fit(budget.max(unused), |pruned| pruned.json.clone()).pruned
}

fn of_columns(frame: &Frame, selection: &Selection, size: Size) -> Result<Draft, Error> {
    let records = selection.records.as_ref().ok_or(Error::NothingToOffset)?;
    Error::check_offset(frame.request.offset, records.len, "rows")?;
    let values = Document::parse(selection.values_json());
    let envelope = values.map(|values| record::asked_values(values.root(), frame.budget / 3)).unwrap_or_default();
    // Values that were asked for are already named by their whole paths.
    let listing = Listing { frame, records, is_inner: false, size, envelope, envelope_path: "" };
    Ok(columns::view(&listing, &selection.columns))
}
