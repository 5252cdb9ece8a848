//! A site's address as `SOURCE`: the APIs that its RFC 9727 catalog lists.

use std::collections::{HashSet, VecDeque};

use apilens_spec::names::{Names, slug};
use serde_json::Value;
use url::Url;

use super::remote::Remote;
use crate::config::{ApiConfig, Source};

const WELL_KNOWN: &str = ".well-known/api-catalog";
const MAX_CATALOGS: usize = 20;
const MAX_APIS: usize = 100;

/// The APIs of the site at `url`, each set up like the one that named the site. Empty when it has no catalog.
pub(super) async fn apis(remote: &Remote<'_>, url: &Url) -> Vec<ApiConfig> {
    let below = format!("{}/{WELL_KNOWN}", url.path().trim_end_matches('/'));
    let places = [Some(url.clone()), url.join(&below).ok(), url.join(&format!("/{WELL_KNOWN}")).ok()];
    let mut documents = vec![];
    for place in places.into_iter().flatten().collect::<indexmap::IndexSet<_>>() {
        documents = described(remote, place).await;
        if !documents.is_empty() {
            break;
        }
    }
    let (mut names, is_alone) = (Names::default(), documents.len() == 1);
    let api = |(document, title): (Url, String)| {
        let name = [remote.api.name.as_deref().unwrap_or(""), &title].join(" ").to_lowercase();
        let name = if is_alone { remote.api.name.clone() } else { Some(names.claim(&slug(&name), document.as_str())) };
        ApiConfig { name, source: Source::Url(document), site: Some(url.origin()), ..remote.api.clone() }
    };
    documents.into_iter().map(api).collect()
}

/// The OpenAPI document of each API in a catalog and in those that it nests, with a name for it.
async fn described(remote: &Remote<'_>, catalog: Url) -> Vec<(Url, String)> {
    let mut documents = indexmap::IndexMap::new();
    let (mut pending, mut seen) = (VecDeque::from([catalog]), HashSet::new());
    while let Some(catalog) = pending.pop_front().filter(|_| seen.len() < MAX_CATALOGS) {
        if !seen.insert(catalog.clone()) {
            continue;
        }
        let Ok(page) = remote.get(&catalog, None).await else { continue };
        let linkset: Value = serde_json::from_str(&page.text).unwrap_or_default();
        let target = |link: &Value| page.url.join(link["href"].as_str()?).ok();
        for context in linkset["linkset"].as_array().into_iter().flatten() {
            let links = |relation| context[relation].as_array().into_iter().flatten();
            pending.extend(links("api-catalog").filter_map(target));
            // One API's descriptions are the same document in several formats.
            if let Some((link, document)) =
                links("service-desc").filter(|link| may_be_openapi(link)).find_map(|link| Some((link, target(link)?)))
            {
                let anchor = context["anchor"]
                    .as_str()
                    .and_then(|anchor| page.url.join(anchor).ok())
                    .unwrap_or_else(|| document.clone());
                let last_step = anchor.path().trim_end_matches('/').rsplit('/').next().filter(|step| !step.is_empty());
                let name = link["title"].as_str().or(last_step).or(anchor.host_str()).unwrap_or("api");
                documents.entry(document).or_insert_with(|| name.to_owned());
            }
        }
    }
    documents.into_iter().take(MAX_APIS).collect()
}

fn may_be_openapi(link: &Value) -> bool {
    link["type"].as_str().is_none_or(|media| {
        media.contains("openapi") || media.contains("yaml") || media.starts_with("application/json")
    })
}
