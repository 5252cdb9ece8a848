//! One API that is being served.

use std::sync::{Arc, OnceLock};

use apilens_ai::StoredRewrites;
use apilens_http::{Client, Credentials, Redactor, urls};
use apilens_load::Loaded;
use apilens_signin::{SignIn, Supply};
use apilens_spec::{Catalog, Operation};
use apilens_store::Home;
use url::Url;

use crate::settings::ApiSettings;
use crate::{Error, ServerUrlError};

/// One API's document and settings, and the credentials that go to it.
pub struct Api {
    /// Its name in the `.toml` source, or else one made from its title.
    pub name: String,
    /// Its document, with overlays applied.
    pub catalog: Arc<Catalog>,
    pub settings: ApiSettings,
    /// Where the document came from.
    pub(crate) loaded: Loaded,
    pub(crate) client: Arc<Client>,
    pub(crate) credentials: Credentials,
    pub(crate) supply: Supply,
    /// Set once the operations are known, and before anything is served.
    pub(crate) sign_in: OnceLock<SignIn>,
}

impl Api {
    pub(super) fn new(
        settings: ApiSettings,
        client: Arc<Client>,
        loaded: Loaded,
        home: &Home,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let catalog = Arc::clone(&loaded.catalog);
        let outline = catalog.outline();
        let from_title =
            || Some(apilens_spec::names::slug(&outline.info.title.to_lowercase())).filter(|name| !name.is_empty());
        let name = settings.name.clone().or_else(from_title).unwrap_or_else(|| "api".into());
        let credentials = Credentials::new(&settings.credentials, &outline.schemes)
            .map_err(|error| Error::Usage(error.to_string()))?;
        warnings.extend(loaded.warnings.iter().map(|warning| credentials.redactor.message(warning).into()));
        let supply = Supply::new(&credentials, &settings.login);
        let mut api = Self { name, catalog, settings, loaded, client, credentials, supply, sign_in: OnceLock::new() };
        if let Ok(origin) = api.login_origin() {
            api.supply.count_login(&api.settings.login, home, origin);
        }
        if let Err(ServerUrlError::Untrusted(server)) = api.login_origin()
            && api.settings.credentials.take_credentials() | api.settings.login.take_credentials()
        {
            warnings.push(format!("no credentials go to {server}, which only a document that was found names; name it with --base-url to send them"));
        }
        Ok(api)
    }

    /// Whether the user, and not only a catalog, has named this origin.
    pub(crate) fn is_trusted(&self, origin: &url::Origin) -> bool {
        self.settings.base_url.is_some() || self.settings.site.as_ref().is_none_or(|site| site == origin)
    }

    pub(crate) fn sign_in(&self) -> &SignIn {
        self.sign_in.get_or_init(|| SignIn::fixed(self.credentials.clone()))
    }

    /// The title for a reader.
    pub fn title(&self) -> &str {
        Some(&*self.catalog.outline().info.title).filter(|title| !title.is_empty()).unwrap_or(&self.name)
    }

    /// Where an operation's path, or any path, is appended.
    pub fn base_url(&self, operation: Option<&Operation>) -> Result<Url, ServerUrlError> {
        if let Some(base) = &self.settings.base_url {
            return Ok(base.clone());
        }
        let server =
            operation.and_then(|operation| operation.server.as_deref()).or(self.catalog.outline().server.as_deref());
        let server = server.unwrap_or("/");
        let url = match (&self.loaded.url, server.strip_prefix("//")) {
            _ if server.contains('{') => None,
            (Some(document), _) => document.join(server).ok(),
            (None, Some(host)) => format!("https://{host}").parse().ok(),
            (None, None) => server.parse().ok(),
        };
        let url = url.filter(urls::is_web);
        let stand_in = || Url::parse("http://mock.invalid").ok().filter(|_| self.settings.mock.is_some());
        url.or_else(stand_in).ok_or_else(|| ServerUrlError::Missing(server.into()))
    }

    /// The one origin that a login to this API is for.
    pub fn login_origin(&self) -> Result<url::Origin, ServerUrlError> {
        let origin = self.base_url(None)?.origin();
        if !self.is_trusted(&origin) {
            return Err(ServerUrlError::Untrusted(origin.ascii_serialization()));
        }
        Ok(origin)
    }

    /// What hides this API's secrets.
    pub fn redactor(&self) -> &Redactor {
        &self.credentials.redactor
    }

    /// A hash of everything that the catalog was made from.
    pub fn key(&self) -> u128 {
        self.loaded.key
    }

    /// `None` when no chat model is named for it.
    pub(super) fn stored_rewrites(&self, home: &Home) -> Option<StoredRewrites> {
        let ai = &self.settings.ai;
        Some(StoredRewrites::new(&ai.folder.clone().unwrap_or_else(|| home.data()), ai.chat_model.as_ref()?))
    }
}
