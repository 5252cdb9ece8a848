//! The OpenAPI document of what is selected.

use std::borrow::Cow;
use std::sync::Arc;

use apilens_gateway::{Api, Entry, Registry};
use apilens_http::urls;
use apilens_spec::{Head, Operation};
use url::Url;

/// One API's selected operations, with secrets hidden.
pub fn openapi(registry: &Registry, api: &Arc<Api>) -> String {
    api.catalog.subset(&selected(registry, api), |operation| server_of(api, operation), |text| redact(registry, text))
}

/// Views are left out, since the API itself does not answer them.
pub fn selected<'a>(registry: &'a Registry, api: &Arc<Api>) -> Vec<&'a Head> {
    let own = registry.entries().filter(|entry| entry.belongs_to(api) && !entry.is_view());
    own.map(Entry::head).collect()
}

/// The server that the gateway itself calls, without the parts of its address where secrets travel.
pub fn server_of(api: &Api, operation: Option<&Operation>) -> Option<Url> {
    // A mock of a document that has no server is given a name that cannot exist.
    let url = api.base_url(operation).ok().filter(|url| url.host_str() != Some("mock.invalid"))?;
    let mut url = urls::bare(&url);
    url.set_path(&api.redactor().message(url.clone().path()));
    Some(url)
}

/// Hides the secrets of every API.
pub fn redact<'a>(registry: &Registry, text: &'a str) -> Cow<'a, str> {
    registry.apis.iter().fold(text.into(), |text, api| match api.redactor().prose(&text) {
        Cow::Borrowed(_) => text,
        Cow::Owned(clean) => clean.into(),
    })
}
