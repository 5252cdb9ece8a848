//! Looks for a document at the usual paths.

use std::collections::HashSet;

use futures_util::StreamExt;
use futures_util::stream::iter;
use url::Url;

use super::follow::{AT_ONCE, Documents, follow};
use super::paths::{GUARDED, USUAL, folders};
use crate::remote::{Fetched, Purpose, Remote};
use crate::{Cache, LoadError, hash_of};

/// The kind of cache entry that holds the folder and the path at which an address had its document.
const FOUND: &str = "found";

pub(super) struct Prober<'a> {
    remote: &'a Remote<'a>,
    address: &'a Url,
    cache: Cache,
    /// The answers that led nowhere. Many apps give one page at every path.
    seen: HashSet<u128>,
}

impl<'a> Prober<'a> {
    pub fn new(remote: &'a Remote<'a>, address: &'a Url) -> Self {
        Self { remote, address, cache: Cache::new(remote.access.home), seen: HashSet::new() }
    }

    pub fn last_place(&self) -> Option<(Url, String)> {
        self.cache.get(FOUND, hash_of(self.address))
    }

    /// Looks only where the document was the last time.
    pub async fn again(&mut self) -> Option<Documents> {
        let (folder, path) = self.last_place()?;
        Some(self.in_folder(&folder, &[&path]).await?.0)
    }

    pub async fn everywhere(&mut self) -> Option<Documents> {
        for folder in folders(self.address) {
            if let Some((documents, path)) = self.in_folder(&folder, &USUAL).await {
                self.cache.put(FOUND, hash_of(self.address), &(folder, path));
                return Some(documents);
            }
        }
        None
    }

    /// Asks at every path without credentials, and only then with them at those that were closed.
    async fn in_folder<'p>(&mut self, folder: &Url, paths: &[&'p str]) -> Option<(Documents, &'p str)> {
        let remote = self.remote;
        let places = paths.iter().filter_map(|path| Some((*path, folder.join(path).ok()?)));
        let ask =
            |(path, url): (&'p str, Url)| async move { (remote.get(&url, Purpose::Probe, None).await, path, url) };
        let mut answers = iter(places.map(ask).collect::<Vec<_>>()).buffered(AT_ONCE);
        let mut closed = vec![];
        while let Some((answer, path, url)) = answers.next().await {
            match answer {
                Ok(answer) => {
                    // It may have been sent on to a sign-in page.
                    let is_moved = answer.url.path().trim_end_matches('/') != url.path().trim_end_matches('/');
                    closed.extend(is_moved.then_some((path, url)));
                    if let Some(documents) = self.follow(answer).await {
                        return Some((documents, path));
                    }
                }
                Err(LoadError::Unauthorized(_)) => closed.push((path, url)),
                Err(_) => {}
            }
        }
        if !closed.is_empty() && !remote.may_sign(folder) {
            let _ = remote.get(&folder.join(GUARDED).ok()?, Purpose::Probe, None).await;
        }
        for (path, url) in closed {
            if remote.may_sign(&url)
                && let Ok(answer) = remote.get(&url, Purpose::Found, None).await
                && let Some(documents) = self.follow(answer).await
            {
                return Some((documents, path));
            }
        }
        None
    }

    async fn follow(&mut self, answer: Fetched) -> Option<Documents> {
        // The same page in another folder names other documents.
        let is_new = self.seen.insert(hash_of(&(&answer.text.content, answer.url.join(".").ok())));
        follow(self.remote, is_new.then_some(answer)?, None).await?.ok()
    }
}
