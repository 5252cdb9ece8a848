//! Output for scripts, in which no value is ever shortened.

mod csv;
mod json;

pub use json::joined_headers;

use crate::body::{Body, Content};
use crate::handle::Placeholder;
use crate::json::{Document, Node, quote};
use crate::lookup;
use crate::records::Records;
use crate::request::{Error, Request, View};
use crate::selection::Selection;
use crate::size::Size;
use crate::tokens::{fits, most_bytes};

/// A format for scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `{status, data, truncated, total, complete, _omitted, result, notes, headers}`, and `envelope` if fields of
    /// one were asked for.
    Json,
    /// A header and a line for each record. What it cannot say is in [`View::remarks`].
    Csv,
}

/// What there is to export.
struct Source<'s> {
    request: &'s Request<'s>,
    root: Node<'s>,
    /// The rows, unless there is one record or only the envelope's fields were asked for.
    records: Option<Records<'s>>,
    selection: Option<Selection<'s, 's>>,
    size: Size,
    /// Whether the body holds the whole collection, if that is known.
    complete: Option<bool>,
}

/// Writes `body` for a script. Without a budget nothing is left out; with one, only whole rows or values are.
///
/// # Errors
///
/// If `request` names a field that the body lacks, or an offset past its end.
pub fn export(body: &Body, request: &Request, format: Format) -> Result<View, Error> {
    if request.find.is_some() {
        return Err(Error::FindInExport);
    }
    let (notes, placeholder) = (body.with_own_note(request.notes), Placeholder::new(request.handle));
    // CSV names the handle only in its remarks, which no budget counts.
    let handle = if format == Format::Json { &placeholder.text } else { request.handle };
    let request = &Request { notes: &notes, handle, ..*request };
    let view = lookup::with_known_fields(body, request, None, |request| write(body, request, format))?;
    Ok(if format == Format::Json { placeholder.replace_in_json(view) } else { view })
}

fn write(body: &Body, request: &Request, format: Format) -> Result<View, Error> {
    let wants_fields = format == Format::Csv || !request.fields.is_empty();
    let converted;
    let root = match body.root().filter(|_| wants_fields || matches!(body.content, Content::Json(_))) {
        Some(root) => root,
        None => {
            let json = match body.json() {
                Err(malformed) if wants_fields => return Err(malformed.into()),
                json => json.ok(),
            };
            converted = json.and_then(Document::parse).or_else(|| Document::parse(quote(body.text)));
            converted.as_ref().ok_or(Error::NoFields)?.root()
        }
    };
    let mut records = Records::find(root);
    let size = Size::new(request, || records.as_ref()?.total(root));
    let complete = size.is_complete(records.as_ref().map(|records| records.len));
    let mut selection = None;
    if !request.fields.is_empty() {
        records = selection.insert(Selection::new(root, records.as_ref(), request.fields)?).records.clone();
    }
    match &records {
        Some(records) => Error::check_offset(request.offset, records.len, "rows")?,
        None if request.offset > 0 => return Err(Error::NothingToOffset),
        None => {}
    }
    let source = Source { request, root, records, selection, size, complete };
    Ok(match format {
        Format::Json => json::export(&source),
        Format::Csv => csv::export(&source),
    })
}

impl Source<'_> {
    fn budget(&self) -> usize {
        self.request.budget.unwrap_or(usize::MAX)
    }

    /// The text that `compose` makes of as many of `rows` as fit, and their number. `None` if it fits with none.
    fn fill(
        &self,
        rows: impl Iterator<Item = String>,
        compose: impl Fn(usize, &str) -> String,
    ) -> Option<(String, usize)> {
        let (mut text, mut ends) = (String::new(), vec![0]);
        for row in rows {
            text.push_str(&row);
            if text.len() > most_bytes(self.budget()) {
                break;
            }
            ends.push(text.len());
        }
        let attempt =
            |count: usize| Some(compose(count, &text[..ends[count]])).filter(|text| fits(text, self.budget()));
        let counts: Vec<_> = (0..ends.len()).collect();
        let all = ends.len() - 1;
        attempt(all).map(|text| (text, all)).or_else(|| {
            let count = counts.partition_point(|&count| attempt(count).is_some()).checked_sub(1)?;
            Some((attempt(count)?, count))
        })
    }
}
