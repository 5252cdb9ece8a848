//! Chooses the view that suits a body and a request.

mod tree;
mod whole;

use std::borrow::Cow;

use self::tree::{of_text, of_tree, of_value};
use self::whole::{with_json, with_text};
use crate::body::{Body, Content};
use crate::goal::{Goal, LazyHints, Spending};
use crate::handle::Placeholder;
use crate::json::{Document, Node};
use crate::media::rows::Rows;
use crate::path::{self, Found};
use crate::rank::boilerplate;
use crate::records::{Records, holds_objects};
use crate::render::frame::{Draft, Frame};
use crate::request::{Error, Request, View};
use crate::selection::row_index;
use crate::size::Size;
use crate::tokens::{count_tokens, exceeds, fits};
use crate::{lookup, readable};

const RECORD_BUDGET: usize = 1000;
const LIST_BUDGET: usize = 2000;

/// A body that fits is shown as it is, unless another view saves this many tokens and a tenth of them all.
const LEAST_SAVING: usize = 16;

/// Fewer bytes do not hold so many tokens and those of a note, so no other view is made to find out.
const LEAST_SAVED_BYTES: usize = 64;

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
    let suits = match &records {
        Some(records) => {
            whole.is_some()
                && records.len > 0
                && holds_objects(records.node)
                && records.node.raw().len() >= LEAST_SAVED_BYTES
        }
        None => {
            root.raw().len() / MOST_BYTES_WITH_BOILERPLATE <= frame.budget
                && boilerplate::most_bytes(root) >= LEAST_SAVED_BYTES
        }
    };
    if suits {
        let lean = of_value(&frame.with_spending(Spending::Everything), root, "", records.clone(), size)?;
        if whole.as_ref().map_or_else(|| fits(&lean.text, frame.budget), |whole| saves_enough(&lean.text, whole)) {
            return Ok(lean);
        }
    }
    whole.map_or_else(|| of_tree(frame, root, records, size), |text| Ok(Draft { text, lossy: false }))
}

/// Whether `lean` saves [`LEAST_SAVING`] and a tenth of the tokens of `whole`.
fn saves_enough(lean: &str, whole: &str) -> bool {
    lean.len() < whole.len() && {
        let tokens = count_tokens(lean).max(LEAST_SAVING);
        exceeds(whole, tokens + LEAST_SAVING.max((tokens - 1) / 9) - 1)
    }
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
