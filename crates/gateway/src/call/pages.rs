//! Sends the requests that a walk through a list asks for, and joins the pages.

use apilens_http::{REDACTED, Request, Signer};
use apilens_paging::{Answer, Extent, Obstacle, Step, Walk};
use apilens_shape::{Completeness, Media};
use percent_encoding::percent_decode_str;
use url::Url;

use super::failure::ApiFailure;
use super::received::Received;
use super::send::Sender;
use super::{Call, Content, Coverage};
use crate::Fault;
use crate::bind::Bound;
use crate::note::Note;

/// Follows up to `limit` pages, and leaves their records in `first`. A failure midway keeps what there is.
pub(super) async fn follow(
    sender: &mut Sender<'_>,
    call: &Call<'_>,
    (bound, first_request): (Bound, Request),
    first: &mut Received,
    limit: usize,
    notes: &mut Vec<Note>,
) -> Coverage {
    let entry = call.entry;
    let Some(mut walk) =
        with_answer(first, |answer| Walk::new(entry.pager(), &bound.by_name(entry.operation()), answer, limit))
    else {
        notes.push(if entry.is_read { Note::NotAList } else { Note::SentOnce });
        return Coverage::Whole;
    };
    let (mut contents, mut requests) = (vec![first.content.clone()], 1);
    while let Some(step) = walk.next_step() {
        requests += 1;
        let request = request_for(&step, call, &bound, (&first_request, &first.url), sender.signer());
        let received = async { sender.send(&request?).await }.await;
        match received {
            Err(fault) => walk.fail(fault.to_string()),
            Ok(Received { interruption: Some(cause), .. }) => walk.fail(cause),
            Ok(Received { failure: Some(ApiFailure::InBody), content, .. }) => walk.fail(content.opening()),
            Ok(Received { failure: Some(ApiFailure::WebPage { .. }), .. }) => walk.fail("it is a web page".into()),
            Ok(page) => {
                if with_answer(&page, |answer| walk.take(&step, answer)) {
                    notes.extend(page.notes);
                    contents.push(page.content);
                }
            }
        }
    }
    let extent = walk.extent();
    notes
        .extend((!entry.is_read && requests == 1 && extent.onward != Completeness::Complete).then_some(Note::SentOnce));
    if walk.is_one_page() {
        return Coverage::Rows(extent);
    }
    let bodies: Vec<_> = contents.iter().filter_map(Content::parse).collect();
    notes.extend(bodies.iter().find_map(|body| body.repair()).map(Note::Repaired));
    match walk.join(&bodies) {
        Some(json) => {
            first.content = Content::made(json, Media::Json);
            Coverage::Rows(extent)
        }
        None => Coverage::Rows(Extent {
            onward: Completeness::Partial,
            obstacle: Some(Obstacle::MixedShapes),
            ..Extent::default()
        }),
    }
}

fn with_answer<T>(received: &Received, read: impl FnOnce(Answer) -> T) -> T {
    let body = received.content.parse().filter(|_| !received.content.bytes.is_empty());
    read(Answer { status: received.status, url: &received.url, headers: &received.headers, body: body.as_ref() })
}

/// `first` is the first page's request, and the address that answered it.
fn request_for(
    step: &Step,
    call: &Call,
    bound: &Bound,
    (first, answered_at): (&Request, &Url),
    signer: &Signer,
) -> Result<Request, Fault> {
    let Some(link) = &step.link else {
        let mut changed = bound.clone();
        changed.update(call.entry.operation(), &step.arguments);
        return Ok(call.write(&changed)?.request);
    };
    let is_usable = signer.covers(link) || link.origin() == answered_at.origin();
    let is_usable = is_usable && !percent_decode_str(link.path()).decode_utf8_lossy().contains(REDACTED);
    let mut request =
        signer.redirect(first.clone(), if is_usable { link.clone() } else { at_own_address(link, &first.url) });
    // What the user wrote into the base URL goes with every request, and a link need not repeat it.
    let base = call.entry.api.settings.base_url.as_ref().filter(|_| signer.covers(&request.url));
    for (name, value) in base.into_iter().flat_map(Url::query_pairs) {
        if request.url.query_pairs().all(|(own, _)| own != name) {
            request.url.query_pairs_mut().append_pair(&name, &value);
        }
    }
    Ok(request)
}

/// A server behind a proxy links to an address of its own, where the credentials must not go. Without them it would
/// give fewer rows, so the link's arguments are applied to the address that the API is called at.
fn at_own_address(link: &Url, own: &Url) -> Url {
    let last_step = |url: &'_ Url| url.path().trim_end_matches('/').rsplit('/').next().map(str::to_owned);
    let mut url = own.clone();
    // The proxy may have added or removed a prefix. A path that ends otherwise holds the cursor.
    if last_step(link) != last_step(own) && !percent_decode_str(link.path()).decode_utf8_lossy().contains(REDACTED) {
        url.set_path(link.path());
    }
    url.set_query(link.query());
    url
}
