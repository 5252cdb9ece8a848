//! Chooses the view that suits a body and a request.

use std::borrow::Cow;

use crate::body::{Body, Content};
use crate::find::{self, Searched};
use crate::goal::{Goal, LazyHints, Spending};
use crate::handle::Placeholder;
use crate::json::{Document, Kind, Node, write_compact};
use crate::media::rows::Rows;
use crate::path::{self, Found};
use crate::rank::worth::FieldsOf;
use crate::records::{Records, holds_objects};
use crate::render::frame::{Draft, Frame};
use crate::render::listing::Listing;
use crate::render::record::{Pruned, Pruning};
use crate::render::{columns, record, table, text};
use crate::request::{Error, Request, View};
use crate::selection::{ROOT, Selection, row_index};
use crate::size::Size;
use crate::tokens::{count_tokens, fits, most_bytes};
use crate::{lookup, readable};

const RECORD_BUDGET: usize = 1000;
const LIST_BUDGET: usize = 2000;

/// Few values have fewer bytes to a token than this.
const BYTES_PER_TOKEN: usize = 2;

/// A body that fits is shown as it is, unless another view saves this many tokens and a tenth of them all.
const LEAST_SAVING: usize = 16;

/// A record with more bytes than this for each token of the budget is too large even without its boilerplate.
const MOST_BYTES_WITH_BOILERPLATE: usize = 64;

/// Shows what a reader most likely needs of `body`, within the budget.
///
/// # Errors
///
/// If `request` names a field that the body lacks, or an offset past its end.
pub fn view(body: &Body, request: &Request) -> Result<View, Error> {
    let (notes, placeholder) = (body.with_own_note(request.notes), Placeholder::new(request.handle));
    let request = &Request { notes: &notes, handle: &placeholder.text, ..*request };
    let hints = LazyHints::new(request);
    let root = body.root();
    let records = root.and_then(Records::find);
    let is_list = records.is_some() || matches!(body.content, Content::Rows(_));
    let budget = |request: &Request| request.budget.unwrap_or(if is_list { LIST_BUDGET } else { RECORD_BUDGET });
    let size = Size::new(request, || records.as_ref()?.total(root?));
    lookup::with_known_fields(body, request, Some(budget(request)), |request| {
        let mut frame = Frame::new(request, Goal::new(request, &hints), budget(request));
        let draft = match (&body.content, root) {
            (Content::Json(_), Some(root)) => {
                with_readable_values(&mut frame, root, records.clone(), |frame, root, records| {
                    of_json(frame, root, records, size)
                })
            }
            _ => of_other_media(&mut frame, body, records.clone(), size),
        }?;
        Ok(placeholder.replace_in_heading(frame.view(draft)))
    })
}

/// What `show` makes of `root` and its `records`, once their encoded values have been decoded.
fn with_readable_values(
    frame: &mut Frame,
    root: Node,
    records: Option<Records>,
    show: impl for<'a> FnOnce(&mut Frame, Node<'a>, Option<Records<'a>>) -> Result<Draft, Error>,
) -> Result<Draft, Error> {
    let Some(document) = readable::rewrite(root, records.as_ref(), frame.request, frame.goal).and_then(Document::parse)
    else {
        return show(frame, root, records);
    };
    frame.is_decoded = true;
    // Whether a body is a list must not depend on which of its values were decoded.
    let records = records.and_then(|records| match path::follow(document.root(), &records.path) {
        Found::One(node) => Some(Records { node, ..records }),
        _ => None,
    });
    show(frame, document.root(), records)
}

fn of_json(frame: &mut Frame, root: Node, records: Option<Records>, size: Size) -> Result<Draft, Error> {
    let len = records.as_ref().map(|records| records.len);
    let whole = with_json(opening_of_whole(frame, len, size), root.raw(), frame.budget);
    frame.over_budget = whole.is_none();
    if !is_plain(frame.request) {
        return of_tree(frame, root, records, size);
    }
    let most = match &whole {
        Some(whole) => {
            let tokens = count_tokens(whole);
            tokens.saturating_sub(LEAST_SAVING.max(tokens / 10))
        }
        None => frame.budget,
    };
    let suits = match &records {
        _ if most < LEAST_SAVING => false,
        Some(records) => whole.is_some() && records.len > 0 && holds_objects(records.node),
        None => root.kind() == Kind::Object && root.raw().len() / MOST_BYTES_WITH_BOILERPLATE <= frame.budget,
    };
    if suits {
        let lean = of_value(&frame.with_spending(Spending::Everything), root, "", records.clone(), size)?;
        if fits(&lean.text, most) {
            return Ok(lean);
        }
    }
    whole.map_or_else(|| of_tree(frame, root, records, size), |text| Ok(Draft { text, lossy: false }))
}

fn of_other_media(frame: &mut Frame, body: &Body, records: Option<Records>, size: Size) -> Result<Draft, Error> {
    let len = match &body.content {
        Content::Rows(rows) => Some(rows.len),
        _ => records.as_ref().map(|records| records.len),
    };
    let whole = with_text(opening_of_whole(frame, len, size), body.text, frame.budget);
    frame.over_budget = whole.is_none();
    let has_terminal_codes = || matches!(body.content, Content::Text) && body.text.contains('\u{1b}');
    if let Some(text) = whole.filter(|_| is_plain(frame.request) && !has_terminal_codes()) {
        return Ok(Draft { text, lossy: false });
    }
    match (&body.content, body.root()) {
        (Content::Rows(rows), _) => of_rows(frame, rows, size),
        (_, Some(root)) => {
            frame.conversion = "XML shown as fields (jq gets it as a string)";
            with_readable_values(frame, root, records, |frame, root, records| of_tree(frame, root, records, size))
        }
        (Content::Malformed(malformed), _) if !frame.request.fields.is_empty() => Err(malformed.clone().into()),
        _ if !frame.request.fields.is_empty() => Err(Error::NoFields),
        _ => {
            let text = readable::text(body, frame.request);
            frame.is_decoded = matches!(text, Cow::Owned(_));
            of_text(frame, &text)
        }
    }
}

/// Whether the request leaves it to the view what to show.
fn is_plain(request: &Request) -> bool {
    request.fields.is_empty() && request.offset == 0 && request.find.is_none()
}

/// The lines before a body that is shown whole, and has `len` rows if it is a list.
fn opening_of_whole(frame: &Frame, len: Option<usize>, size: Size) -> String {
    let extent = len.filter(|&len| size.total_beyond(len).is_some()).map(|len| size.extent(0, len, len));
    frame.opening(&extent.unwrap_or_default(), false, None, None)
}

/// `opening` followed by `text` after a blank line, if the two fit.
fn with_text(opening: String, text: &str, budget: usize) -> Option<String> {
    let whole = match text {
        _ if text.len() > most_bytes(budget) => return None,
        "" => opening.trim_end_matches('\n').to_owned(),
        _ if opening.is_empty() => text.to_owned(),
        _ => [&opening, "\n", text].concat(),
    };
    fits(&whole, budget).then_some(whole)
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
    match frame.request.find {
        Some(words) => find::view(frame, Searched::Text(text), words),
        None => text::view(frame, text),
    }
}

/// Converts only the rows that could be shown.
fn of_rows(frame: &mut Frame, rows: &Rows, size: Size) -> Result<Draft, Error> {
    let Request { fields, offset, find, .. } = *frame.request;
    let named_row = fields.iter().filter(|field| field.starts_with('$')).filter_map(|field| row_index(field)).min();
    let skipped = if find.is_some() { 0 } else { named_row.map_or(offset, |(index, _)| index) };
    Error::check_offset(skipped, rows.len, "rows")?;
    let could_show = |count: usize, bytes: usize| count < frame.budget.max(1) && (count < 20 || bytes < 1 << 20);
    let Some(window) = Document::parse(rows.json(skipped, |count, bytes| find.is_some() || could_show(count, bytes)))
    else {
        return of_text(frame, rows.text);
    };
    let records = Records { len: rows.len, skipped, ..Records::new(window.root(), String::new(), window.root()) };
    with_readable_values(frame, window.root(), Some(records), |frame, root, records| {
        of_tree(frame, root, records, size)
    })
}

fn of_tree(frame: &Frame, root: Node, records: Option<Records>, size: Size) -> Result<Draft, Error> {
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
