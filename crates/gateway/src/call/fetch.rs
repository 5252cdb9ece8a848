//! Gets an operation's whole answer, over as many pages as were asked for.

use apilens_http::Request;
use apilens_paging::Extent;
use apilens_shape::Completeness;

use super::failure::ApiFailure;
use super::fetched::Reach;
use super::pages::follow;
use super::prepare::Prepared;
use super::received::Received;
use super::send::Sender;
use super::{Call, Context, Coverage, Fetched, headers};
use crate::catalog::Entry;
use crate::note::Note;
use crate::{Fault, Pages};

pub(super) async fn fetch<'e>(context: &Context<'_>, call: &Call<'e>) -> Result<Fetched<'e>, Fault> {
    let entry = call.entry;
    let Prepared { bound, request, notes: on_arguments } = call.prepare(&context.registry)?;
    let mut sender = Sender::open(context, call, &request).await?;
    let mut first = sender.send(&request).await?;

    let mut notes = on_origin(context, entry);
    notes.extend(on_arguments);
    notes.extend((first.failure.is_some() && !bound.mended.is_empty()).then(|| Note::Mended(bound.mended.clone())));
    notes.extend(on_headers(context, entry, &request, &first));
    notes.append(&mut first.notes);
    let limit = call.pages.map_or(1, Pages::limit);
    let reach = match first.interruption {
        Some(_) if entry.is_read => {
            Reach::Known(Coverage::Rows(Extent { onward: Completeness::Partial, ..Extent::default() }))
        }
        _ if limit > 1 && first.failure.is_none() => {
            notes.retain(|note| !headers::is_of_one_page(note));
            Reach::Known(follow(&mut sender, call, (bound, request), &mut first, limit, &mut notes).await)
        }
        _ => Reach::OnePage { pager: entry.pager(), sent: bound.by_name(entry.operation()), url: first.url },
    };
    let Received { status, headers, content, failure, .. } = first;
    Ok(Fetched {
        status: Some(status),
        headers,
        content,
        failure,
        received: sender.received,
        notes,
        holds_secrets: entry.holds_secrets(),
        reach,
    })
}

/// Who answered, where that could be mistaken.
fn on_origin(context: &Context, entry: &Entry) -> Vec<Note> {
    let mocked = entry.api.settings.mock.map(|_| Note::Mocked);
    let api = (!entry.is_read && context.registry.has_several_apis()).then(|| Note::Api(entry.api.name.clone()));
    mocked.into_iter().chain(api).collect()
}

/// What the status and the headers say that the body does not.
fn on_headers(context: &Context, entry: &Entry, request: &Request, received: &Received) -> Vec<Note> {
    let mut notes = headers::notes(&context.registry, entry, &request.method, received);
    let is_web_page = matches!(received.failure, Some(ApiFailure::WebPage { .. }));
    let is_unknown = is_web_page || matches!(received.status.as_u16(), 301 | 302 | 502 | 504);
    notes.extend((!entry.is_read && is_unknown).then_some(Note::OutcomeUnknown));
    notes
}
