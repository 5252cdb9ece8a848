//! From an index or a page to the documents that it names.

use apilens_http::urls;
use futures_util::StreamExt;
use futures_util::stream::iter;
use indexmap::IndexSet;
use url::Url;

use super::content::Content;
use super::page::Page;
use super::paths::with_path;
use super::script::{Mention, Mentions};
use crate::LoadError;
use crate::local::Text;
use crate::remote::{Fetched, Purpose, Remote};

/// As many requests as a browser has open to one server.
pub(super) const AT_ONCE: usize = 6;
const MAX_LISTED: usize = 1000;
/// Of the lone documents and of the scripts that one page names.
const MAX_TRIED: usize = 8;

/// The documents of one API.
pub(crate) struct Documents {
    pub all: Vec<Fetched>,
    /// The page or index that names them.
    pub named_by: Option<Url>,
    /// Why others that it names are missing.
    pub missing: Vec<LoadError>,
}

/// `None` when the answer is no document and names none. `query` is that of the address that the user gave.
pub(super) async fn follow(
    remote: &Remote<'_>,
    mut answer: Fetched,
    query: Option<&str>,
) -> Option<Result<Documents, LoadError>> {
    let follower = Follower { remote, source: answer.url.clone(), base: answer.url.clone() };
    let mut outcome = match Content::of(&answer.text.content) {
        Content::Document => return Some(Ok(Documents { all: vec![answer], named_by: None, missing: vec![] })),
        Content::Index(addresses) => follower.all(addresses.into_iter().map(Mention::Address).collect()).await,
        Content::Page => {
            let Page { base, mut mentions, scripts } = Page::read(&answer.text.content, &answer.url)?;
            if let Some(asked) = query.and_then(asked_for) {
                mentions = asked;
            }
            for script in scripts.iter().take(MAX_TRIED) {
                if mentions.is_empty()
                    && let Ok(script) = remote.get(script, Purpose::Found, None).await
                {
                    mentions.read(&script.text.content);
                }
            }
            Follower { base, ..follower }.choose(mentions).await
        }
        Content::Other => None,
    };
    // What a kept copy names may be out of date too.
    if let Some(first) = outcome.iter_mut().flatten().find_map(|documents| documents.all.first_mut()) {
        first.stale_because = first.stale_because.take().or(answer.stale_because.take());
    }
    outcome
}

/// A viewer may be told in its address what to show.
fn asked_for(query: &str) -> Option<Mentions> {
    url::form_urlencoded::parse(query.as_bytes()).find_map(|(name, value)| match &*name {
        "url" => Some(Mentions { lone: vec![Mention::Address(value.into())], ..Mentions::default() }),
        "configUrl" => Some(Mentions { settings: Some(value.into()), ..Mentions::default() }),
        _ => None,
    })
}

struct Follower<'a> {
    remote: &'a Remote<'a>,
    /// The page or index.
    source: Url,
    base: Url,
}

impl Follower<'_> {
    async fn choose(&self, mut mentions: Mentions) -> Option<Result<Documents, LoadError>> {
        if let Some(address) = mentions.settings.as_ref().and_then(|address| self.resolve(address)) {
            let mut settings = Mentions::default();
            match self.remote.get(&address, Purpose::Found, None).await {
                Ok(fetched) => settings.read(&fetched.text.content),
                Err(cause) => return Some(Err(self.remote.failure_at(&address, cause))),
            }
            mentions = if settings.listed.is_empty() && settings.lone.is_empty() { mentions } else { settings };
        }
        if !mentions.listed.is_empty() {
            return self.all(mentions.listed).await;
        }
        mentions.lone.sort_by_key(|mention| !matches!(mention, Mention::Inline(_)));
        let mut failure = None;
        for mention in mentions.lone.into_iter().take(MAX_TRIED) {
            match self.all(vec![mention]).await {
                Some(Ok(documents)) => return Some(Ok(documents)),
                failed => failure = failure.or(failed),
            }
        }
        failure
    }

    /// Fails only when none of them can be had.
    async fn all(&self, mentions: Vec<Mention>) -> Option<Result<Documents, LoadError>> {
        if mentions.len() > MAX_LISTED {
            return Some(Err(LoadError::TooManyDocuments(MAX_LISTED)));
        }
        let fetches: Vec<_> = mentions.into_iter().map(|mention| self.document(mention)).collect();
        let mut outcomes = iter(fetches).buffered(AT_ONCE);
        let (mut all, mut missing, mut bytes) = (vec![], vec![], 0);
        while let Some(outcome) = outcomes.next().await {
            match outcome {
                Some(Ok(document)) => {
                    bytes += document.text.content.len();
                    all.push(document);
                }
                Some(Err(failure)) => missing.push(failure),
                None => {}
            }
            if bytes > self.remote.max_bytes {
                return Some(Err(LoadError::TooManyFiles));
            }
        }
        if all.is_empty() {
            return missing.into_iter().next().map(Err);
        }
        Some(Ok(Documents { all, named_by: Some(self.source.clone()), missing }))
    }

    /// `None` when no web address is meant.
    async fn document(&self, mention: Mention) -> Option<Result<Fetched, LoadError>> {
        let addresses: IndexSet<_> = match mention {
            Mention::Inline(content) => {
                let text = Text { content, damaged_line: None };
                return Some(Ok(Fetched { text, url: self.source.clone(), stale_because: None }));
            }
            Mention::Address(address) => self.resolve(&address).into_iter().collect(),
            Mention::Completed(address) => {
                let folder = with_path(&self.base, &format!("{}/", self.base.path().trim_end_matches('/')));
                folder.join(&address).ok().filter(urls::is_web).into_iter().chain(self.resolve(&address)).collect()
            }
        };
        let mut failure = None;
        for address in addresses {
            let cause = match self.remote.get(&address, Purpose::Found, None).await {
                Ok(fetched) if matches!(Content::of(&fetched.text.content), Content::Document) => {
                    return Some(Ok(fetched));
                }
                Ok(_) => LoadError::NoDocument,
                Err(cause) => cause,
            };
            failure = failure.or(Some(Err(self.remote.failure_at(&address, cause))));
        }
        failure
    }

    fn resolve(&self, address: &str) -> Option<Url> {
        self.base.join(address).ok().filter(urls::is_web)
    }
}
