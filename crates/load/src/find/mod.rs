//! From any address that a user has in hand to its API.
//!
//! The address is read as a document, else as a page or index that names documents, else as a site with a catalog, and
//! last as an app that has its document at one of the usual paths.

mod content;
mod follow;
mod page;
mod paths;
mod probe;
mod script;
mod tokens;

use apilens_http::{Signer, StatusCode};
use futures_util::future::join_all;
use url::{Origin, Url};

pub(crate) use follow::Documents;
pub use paths::names_a_file;

use crate::loader::Loader;
use crate::remote::{Fetched, Purpose, Remote};
use crate::site::{ListedApi, listed_apis};
use crate::{Access, DocumentSettings, LoadError, Loaded, Source};
use content::Content;
use follow::follow;
use probe::Prober;

/// What a source turned out to be.
pub enum Opened {
    /// The document itself.
    Document(Loaded),
    /// A page, an index or an app that led to the document.
    Found {
        loaded: Loaded,
        /// The origin that the user named.
        site: Origin,
    },
    /// A site whose catalog lists APIs.
    Site(Vec<(ListedApi, Result<Loaded, LoadError>)>),
}

/// Reads, extracts, fetches or finds a document. Much of this blocks, so a running server gives it a thread of its own.
pub async fn open(settings: &DocumentSettings, access: &Access<'_>) -> Result<Opened, LoadError> {
    let remote = Remote::new(access, settings.limits.bytes);
    match &settings.source {
        Source::Path(path) => Loader::new(settings, &remote).file(path).await.map(Opened::Document),
        Source::Url(address) => {
            let remote = if paths::is_plainly_an_app(address) { remote.with_app(address) } else { remote };
            // The search holds much while it waits, which no other start should pay for.
            Box::pin(Search { settings, remote: &remote, address }.run()).await
        }
    }
}

struct Search<'a> {
    settings: &'a DocumentSettings,
    remote: &'a Remote<'a>,
    address: &'a Url,
}

impl Search<'_> {
    async fn run(&self) -> Result<Opened, LoadError> {
        let Self { remote, address, .. } = *self;
        let mut prober = Prober::new(remote, address);
        let purpose = if prober.last_place().is_some() { Purpose::KnownApp } else { Purpose::Named };
        let failure = match remote.get(address, purpose, None).await {
            Ok(answer) => match self.read(answer).await {
                Ok(outcome) => return outcome,
                Err(failure) => failure,
            },
            Err(failure) => failure,
        };
        // An app's root may fail in any way. Elsewhere, a server that fails may be failing to give the very document.
        let may_probe = !names_a_file(address) && (address.path() == "/" || failure.is_absence());
        let found = match prober.again().await {
            Some(documents) => Some(documents),
            None => match listed_apis(address, remote).await {
                listed if !listed.is_empty() => return Ok(self.site(listed).await),
                _ if may_probe => prober.everywhere().await,
                _ => None,
            },
        };
        match (found, failure) {
            (Some(documents), failure) => self.found(documents, Some(failure)).await,
            (None, failure) if may_probe && !remote.is_silent(address) => Err(self.nothing_found(failure)),
            (None, failure) => Err(failure),
        }
    }

    /// What the address's own answer leads to. The outer error says why the search must go on.
    async fn read(&self, answer: Fetched) -> Result<Result<Opened, LoadError>, LoadError> {
        let (address, is_moved) = (self.address, answer.url.path() != self.address.path());
        let dead_end = match Content::of(&answer.text.content) {
            Content::Document => return Ok(self.loader().fetched(answer).await.map(Opened::Document)),
            // The reader takes more than says what it is.
            Content::Other => return Ok(Ok(Opened::Document(self.loader().fetched(answer).await?))),
            Content::Page if is_moved && names_a_file(address) => LoadError::SentToPage,
            Content::Page => LoadError::PlainPage,
            Content::Index(_) => LoadError::NoDocument,
        };
        // A page that shows an API is the app's, however long its address.
        let remote = self.remote.with_app(address);
        match follow(&remote, answer, address.query()).await.ok_or(dead_end)? {
            Ok(documents) => Ok(Search { remote: &remote, ..*self }.found(documents, None).await),
            // A page that was never set up names a document that is not there, or the Petstore.
            Err(LoadError::Named { place, is_elsewhere, cause }) if is_elsewhere || cause.is_missing() => {
                Err(LoadError::Named { place, is_elsewhere, cause })
            }
            Err(failure) => Ok(Err(failure)),
        }
    }

    fn loader(&self) -> Loader<'_> {
        Loader::new(self.settings, self.remote)
    }

    /// `passed_over` says why the address itself led to none.
    async fn found(&self, documents: Documents, passed_over: Option<LoadError>) -> Result<Opened, LoadError> {
        let (first, count) = (documents.all[0].url.clone(), documents.all.len());
        let report = match &documents.named_by {
            Some(index) if count > 1 => format!("Found the {count} documents that {index} lists."),
            Some(page) if *page == first => format!("Found the document within {page}."),
            _ => format!("Found the document at {first}."),
        };
        // The app may have moved the request from HTTP to HTTPS.
        let reached = documents.named_by.as_ref().unwrap_or(&first);
        let site = if Signer::none(self.address.origin()).covers(reached) { reached } else { self.address }.origin();
        let mut loaded = self.loader().found(documents).await?;
        let named = passed_over.filter(|failure| matches!(failure, LoadError::Named { .. }));
        loaded.warnings.extend(named.map(|failure| format!("this is not the document of the page: {failure}")));
        loaded.found = Some(self.remote.hidden(&report));
        Ok(Opened::Found { loaded, site })
    }

    async fn site(&self, listed: Vec<ListedApi>) -> Opened {
        let load = async |api: ListedApi| {
            let fetched = self.remote.get(&api.document, Purpose::Named, None).await;
            (api, async { self.loader().fetched(fetched?).await }.await)
        };
        Opened::Site(join_all(listed.into_iter().map(load)).await)
    }

    fn nothing_found(&self, failure: LoadError) -> LoadError {
        match self.remote.refusal(self.address) {
            Some(status) if self.remote.is_app(self.address) => LoadError::Closed(status),
            Some(status) => LoadError::Unauthorized(status),
            None => LoadError::NotFound(failure.into()),
        }
    }
}

impl LoadError {
    /// Whether the server has said that there is no document at this place.
    fn is_missing(&self) -> bool {
        matches!(self, Self::NoDocument | Self::Status(StatusCode::NOT_FOUND))
    }

    /// Whether the server works, and gave no document.
    fn is_absence(&self) -> bool {
        match self {
            Self::Status(status) => status.is_client_error() && *status != StatusCode::TOO_MANY_REQUESTS,
            Self::Unreachable(_) | Self::SignIn(_) => false,
            _ => true,
        }
    }
}
