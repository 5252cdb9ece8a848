//! One API that is being served.

use std::sync::Arc;

use apilens_oauth::{Flow, Logins, Session, Settings};
use apilens_spec::{Catalog, OAuthGrant, Operation, SchemeKind};
use apilens_store::Home;
use url::Url;

use crate::config::ApiConfig;
use crate::load::{Loaded, Stamp};
use crate::wire::Credentials;
use crate::{Error, Options};

pub struct Api {
    /// Its name in the `.toml` source, or else one made from its title.
    pub name: String,
    pub catalog: Arc<Catalog>,
    pub options: Options,
    /// A hash of everything that the catalog was made from.
    pub key: u128,
    pub(crate) credentials: Credentials,
    /// The OAuth 2 login, and the one origin that it is for.
    pub(crate) login: Option<(url::Origin, Session)>,
    /// The site whose catalog named this API.
    site: Option<url::Origin>,
    pub(crate) document_url: Option<Url>,
    pub(crate) files: Vec<Stamp>,
    pub(crate) is_partial: bool,
}

impl Api {
    pub(crate) fn new(
        config: &ApiConfig,
        mut loaded: Loaded,
        home: &Home,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        warnings.append(&mut loaded.warnings);
        let outline = loaded.catalog.outline();
        let from_title =
            || Some(apilens_spec::names::slug(&outline.info.title.to_lowercase())).filter(|name| !name.is_empty());
        let mut api = Self {
            name: config.name.clone().or_else(from_title).unwrap_or_else(|| "api".into()),
            credentials: Credentials::new(&config.options, &outline.schemes).map_err(Error::Usage)?,
            catalog: loaded.catalog.into(),
            options: config.options.clone(),
            key: loaded.key,
            login: None,
            site: config.site.clone(),
            document_url: loaded.url,
            files: loaded.files,
            is_partial: loaded.is_partial,
        };
        if let Ok(base) = api.base_url(None) {
            if !api.is_trusted(&base.origin()) && api.options.take_credentials() {
                let server = base.origin().ascii_serialization();
                warnings.push(format!("no credentials go to {server}, which only the site's catalog named; name it with --base-url to send them"));
            }
            let logins = Logins::new(home, api.options.token_dir.as_deref());
            api.login = Some((base.origin(), Session::new(logins, api.oauth_settings(), base.origin())));
        }
        Ok(api)
    }

    /// Whether the user, and not only a catalog, has named this origin.
    pub(crate) fn is_trusted(&self, origin: &url::Origin) -> bool {
        self.options.base_url.is_some() || self.site.as_ref().is_none_or(|site| site == origin)
    }

    /// The title for a reader.
    pub fn title(&self) -> &str {
        Some(&*self.catalog.outline().info.title).filter(|title| !title.is_empty()).unwrap_or(&self.name)
    }

    /// Where an operation's path, or any path, is appended.
    pub fn base_url(&self, operation: Option<&Operation>) -> Result<Url, String> {
        if let Some(base) = &self.options.base_url {
            return Ok(base.clone());
        }
        let server =
            operation.and_then(|operation| operation.server.as_deref()).or(self.catalog.outline().server.as_deref());
        let server = server.unwrap_or("/");
        let url = match (&self.document_url, server.strip_prefix("//")) {
            _ if server.contains('{') => None,
            (Some(document), _) => document.join(server).ok(),
            (None, Some(host)) => format!("https://{host}").parse().ok(),
            (None, None) => server.parse().ok(),
        };
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let stand_in = || Url::parse("http://mock.invalid").ok().filter(|_| self.options.mock);
        url.or_else(stand_in)
            .ok_or_else(|| format!("the document gives no full server URL (`{server}`); the user must pass --base-url"))
    }

    /// The OAuth 2 options, completed from the document.
    pub fn oauth_settings(&self) -> Settings {
        let mut settings = oauth_settings(&self.options);
        let base = self.base_url(None).ok();
        let resolve = |url: &Option<String>| Url::options().base_url(base.as_ref()).parse(url.as_ref()?).ok();
        let schemes = self.catalog.outline().schemes.iter().filter_map(|scheme| match &scheme.kind {
            SchemeKind::OAuth { flows, metadata_url } => Some((flows, metadata_url)),
            _ => None,
        });
        settings.metadata_url = schemes.clone().find_map(|(_, url)| resolve(url));

        let flow_of = |grant| match grant {
            OAuthGrant::Code => Flow::Code,
            OAuthGrant::Device => Flow::Device,
            OAuthGrant::ClientCredentials => Flow::ClientCredentials,
        };
        let offered = || schemes.clone().flat_map(|(flows, _)| flows);
        let usable = offered().filter(|offer| settings.flow.is_none_or(|flow| flow == flow_of(offer.grant)));
        let Some(offer) = usable.min_by_key(|offer| offer.grant as u8).or_else(|| offered().next()) else {
            return settings;
        };
        // Without a client there is no OAuth set-up, whatever the document offers.
        if settings.client_id.is_some() {
            let flow = *settings.flow.get_or_insert(flow_of(offer.grant));
            let start = resolve(&offer.authorization_url).filter(|_| flow == flow_of(offer.grant));
            let endpoint =
                if flow == Flow::Device { &mut settings.device_endpoint } else { &mut settings.authorization_endpoint };
            *endpoint = endpoint.take().or(start);
            settings.token_endpoint = settings.token_endpoint.or_else(|| resolve(&offer.token_url));
        }
        settings
    }

    /// Hides this API's secrets in text that is about to be shown or written.
    pub fn redact<'a>(&self, text: &'a str) -> std::borrow::Cow<'a, str> {
        self.credentials.redactor.text(text)
    }
}

/// The OAuth 2 options alone.
pub fn oauth_settings(options: &Options) -> Settings {
    Settings {
        flow: options.oauth_flow,
        authorization_endpoint: options.oauth_authorization_endpoint.clone(),
        token_endpoint: options.oauth_token_endpoint.clone(),
        device_endpoint: options.oauth_device_endpoint.clone(),
        metadata_url: None,
        client_id: options.oauth_client_id.clone(),
        client_secret: options.oauth_client_secret.clone(),
        scopes: options.oauth_scope.iter().flat_map(|scopes| scopes.split_whitespace()).map(Into::into).collect(),
        redirect_port: options.oauth_redirect_port,
    }
}
