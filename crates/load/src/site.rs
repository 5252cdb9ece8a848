//! A site's address as a source: the APIs that its RFC 9727 catalog lists.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use url::Url;

use crate::linkset::{DESCRIPTION, Link, Linkset, NESTED};
use crate::remote::{Purpose, Remote};

const WELL_KNOWN: &str = ".well-known/api-catalog";
const MAX_CATALOGS: usize = 20;
const MAX_CATALOG_BYTES: usize = 16 << 20;
const MAX_APIS: usize = 100;
/// The search only follows a failure, which the user is waiting to hear of.
const PATIENCE: Duration = Duration::from_secs(8);

/// An API that a catalog describes.
pub struct ListedApi {
    pub document: Url,
    pub title: String,
}

/// The APIs of the site at `url`. Empty when it has no catalog.
pub(crate) async fn listed_apis(url: &Url, remote: &Remote<'_>) -> Vec<ListedApi> {
    let mut remote = remote.clone();
    remote.max_bytes = MAX_CATALOG_BYTES;
    let below = format!("{}/{WELL_KNOWN}", url.path().trim_end_matches('/'));
    let places = [Some(url.clone()), url.join(&below).ok(), url.join(&format!("/{WELL_KNOWN}")).ok()];
    let search = async {
        for place in places.into_iter().flatten().collect::<IndexSet<_>>() {
            let apis = described(&remote, place).await;
            if !apis.is_empty() {
                return apis;
            }
        }
        vec![]
    };
    tokio::time::timeout(PATIENCE.min(remote.access.timeout), search).await.unwrap_or_default()
}

/// The APIs in a catalog and in those that it nests.
async fn described(remote: &Remote<'_>, catalog: Url) -> Vec<ListedApi> {
    let mut titles = IndexMap::new();
    let (mut pending, mut seen) = (VecDeque::from([catalog]), HashSet::new());
    while let Some(catalog) = pending.pop_front().filter(|_| seen.len() < MAX_CATALOGS) {
        if !seen.insert(catalog.clone()) {
            continue;
        }
        let Ok(fetched) = remote.get(&catalog, Purpose::Catalog, None).await else { continue };
        // One API's descriptions are the same document in several formats.
        let mut described = HashSet::new();
        for link in Linkset::read(&fetched.text.content, "", Some(&fetched.url)).links {
            let Ok(target) = Url::parse(&link.href) else { continue };
            if link.relation == NESTED {
                pending.push_back(target);
            } else if link.relation == DESCRIPTION && may_be_openapi(&link) && described.insert(link.context) {
                let title = title(&link, &target);
                titles.entry(target).or_insert(title);
            }
        }
    }
    titles.into_iter().take(MAX_APIS).map(|(document, title)| ListedApi { document, title }).collect()
}

fn title(link: &Link, document: &Url) -> String {
    let anchor = link.anchor.as_ref().and_then(|anchor| Url::parse(anchor).ok());
    let anchor = anchor.as_ref().unwrap_or(document);
    let last_step = anchor.path().trim_end_matches('/').rsplit('/').next().filter(|step| !step.is_empty());
    link.title.as_deref().or(last_step).or(anchor.host_str()).unwrap_or("api").into()
}

fn may_be_openapi(link: &Link) -> bool {
    link.media_type.as_ref().is_none_or(|media| {
        media.contains("openapi") || media.contains("yaml") || media.starts_with("application/json")
    })
}
