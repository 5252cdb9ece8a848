//! One API that is being served, and what a login to it needs to know.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use apilens_oauth::{Flow, Logins, Session, Settings};
use apilens_spec::{Catalog, OAuthGrant, Operation, SchemeKind, Security};
use apilens_store::Home;
use indexmap::IndexSet;
use url::Url;

use crate::config::{ApiConfig, Source};
use crate::entry::Access;
use crate::load::{Copying, Loaded, Stamp};
use crate::wire::Credentials;
use crate::{Config, Error, Options, Registry};

/// The scope without which OpenID providers give no refresh token.
const OFFLINE_SCOPE: &str = "offline_access";

/// One API's document and options, and the credentials that go to it.
pub struct Api {
    /// Its name in the `.toml` source, or else one made from its title.
    pub name: String,
    /// Its document, with overlays applied.
    pub catalog: Arc<Catalog>,
    /// The options that hold for it, from the command line and the `.toml` source.
    pub options: Options,
    /// A hash of everything that the catalog was made from.
    pub key: u128,
    pub(crate) credentials: Credentials,
    /// The OAuth 2 login, and the one origin that it is for.
    pub(crate) login: OnceLock<(url::Origin, Session)>,
    /// The site whose catalog named this API.
    site: Option<url::Origin>,
    pub(crate) document_url: Option<Url>,
    pub(crate) files: Vec<Stamp>,
    pub(crate) is_partial: bool,
    _copying: Option<Copying>,
}

impl Api {
    pub(crate) fn new(config: &ApiConfig, mut loaded: Loaded, warnings: &mut Vec<String>) -> Result<Self, Error> {
        warnings.append(&mut loaded.warnings);
        let outline = loaded.catalog.outline();
        let from_title =
            || Some(apilens_spec::names::slug(&outline.info.title.to_lowercase())).filter(|name| !name.is_empty());
        let mut api = Self {
            name: config.name.clone().or_else(from_title).unwrap_or_else(|| "api".into()),
            credentials: Credentials::new(&config.options, &outline.schemes).map_err(Error::Usage)?,
            catalog: loaded.catalog,
            _copying: loaded.copying,
            options: config.options.clone(),
            key: loaded.key,
            login: OnceLock::new(),
            site: config.site.clone(),
            document_url: loaded.url,
            files: loaded.files,
            is_partial: loaded.is_partial,
        };
        if let Ok(base) = api.base_url(None)
            && !api.is_trusted(&base.origin())
            && api.options.take_credentials()
        {
            let server = base.origin().ascii_serialization();
            warnings.push(format!("no credentials go to {server}, which only the site's catalog named; name it with --base-url to send them"));
        }
        Ok(api)
    }

    /// Comes after the selection, which decides the scopes of client credentials.
    pub(crate) fn start_login(self: &Arc<Self>, registry: &Registry, home: &Home) {
        let Ok(origin) = self.base_url(None).map(|base| base.origin()) else { return };
        let mut settings = self.complete(oauth_settings(&self.options));
        if settings.flow == Some(Flow::ClientCredentials) && settings.scopes.is_empty() {
            settings.scopes = registry.needed_scopes(self, settings.flow);
        }
        let logins = Logins::new(home, self.options.token_dir.as_deref());
        self.login.get_or_init(|| (origin.clone(), Session::new(logins, settings, origin)));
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

    /// The one origin that a login to this API is for.
    pub fn login_origin(&self) -> Result<url::Origin, String> {
        let origin = self.base_url(None)?.origin();
        if !self.is_trusted(&origin) {
            let server = origin.ascii_serialization();
            return Err(format!("only the site's catalog named {server}; name it with --base-url to log in to it"));
        }
        Ok(origin)
    }

    /// OAuth 2 settings, with what they leave unsaid taken from the document.
    pub fn complete(&self, mut settings: Settings) -> Settings {
        let base = self.base_url(None).ok();
        let resolve = |url: &Option<String>| Url::options().base_url(base.as_ref()).parse(url.as_ref()?).ok();
        let schemes = self.catalog.outline().schemes.iter().filter_map(|scheme| match &scheme.kind {
            SchemeKind::OAuth { flows, metadata_url } => Some((flows, metadata_url)),
            _ => None,
        });
        settings.metadata_url = schemes.clone().find_map(|(_, url)| resolve(url));

        // An endpoint that the user named says more about the flow than the document does.
        settings.flow = (settings.flow)
            .or(settings.authorization_endpoint.is_some().then_some(Flow::Code))
            .or(settings.device_endpoint.is_some().then_some(Flow::Device));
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

    /// The sets of scopes, any one of which admits a token from `flow` to the operation.
    fn scope_choices(&self, operation: &Operation, flow: Option<Flow>) -> Vec<Vec<String>> {
        let Security::AnyOf(alternatives) = &operation.security else { return vec![] };
        let has_flow = |kind: &SchemeKind| match kind {
            SchemeKind::OAuth { flows, .. } => flows.iter().any(|offer| Some(flow_of(offer.grant)) == flow),
            _ => false,
        };
        let schemes = &self.catalog.outline().schemes;
        let is_offered = schemes.iter().any(|scheme| has_flow(&scheme.kind));
        let usable = schemes.iter().filter(|scheme| {
            if is_offered { has_flow(&scheme.kind) } else { matches!(scheme.kind, SchemeKind::OAuth { .. }) }
        });
        let choices = alternatives.iter().filter_map(|together| {
            let mut ours = together.iter().filter(|one| usable.clone().any(|it| it.name == one.scheme)).peekable();
            ours.peek()?;
            Some(ours.flat_map(|one| one.scopes.clone()).collect())
        });
        choices.collect()
    }

    fn offers_scope(&self, wanted: &str) -> bool {
        self.catalog.outline().schemes.iter().any(|scheme| match &scheme.kind {
            SchemeKind::OAuth { flows, .. } => flows.iter().flat_map(|flow| &flow.scopes).any(|scope| scope == wanted),
            _ => false,
        })
    }

    /// Hides this API's secrets in text that is about to be shown or written.
    pub fn redact<'a>(&self, text: &'a str) -> std::borrow::Cow<'a, str> {
        self.credentials.redactor.text(text)
    }
}

impl Registry {
    /// The scopes that an API's selected operations, and those behind its views, need.
    ///
    /// Where an operation offers a choice, the one that opens the fewest other operations wins.
    pub fn needed_scopes(&self, api: &Arc<Api>, flow: Option<Flow>) -> Vec<String> {
        let behind_views =
            api.options.view.values().filter_map(|view| {
                Some(&self.resolve(view.operation.as_ref()?, Access::Views, Some(api)).ok()?.0.name)
            });
        let behind_views: Vec<_> = behind_views.collect();
        let (mut selected, mut other_uses) = (vec![], HashMap::<String, usize>::new());
        for entry in self.all.iter().filter(|entry| Arc::ptr_eq(&entry.api, api) && !entry.is_view()) {
            let choices = api.scope_choices(&entry.read_operation(), flow);
            if entry.access == Access::Callers || behind_views.contains(&&entry.name) {
                selected.push(choices);
            } else {
                choices.into_iter().flatten().for_each(|scope| *other_uses.entry(scope).or_default() += 1);
            }
        }
        // Scopes that cannot be avoided come first, since they may settle later choices.
        selected.sort_by_key(Vec::len);
        let mut needed = IndexSet::new();
        for choices in selected {
            let cost = |scopes: &Vec<String>| -> usize {
                let new = scopes.iter().filter(|scope| !needed.contains(*scope));
                new.map(|scope| 1 + other_uses.get(scope).unwrap_or(&0)).sum()
            };
            let cheapest = choices.into_iter().min_by_key(cost);
            needed.extend(cheapest.unwrap_or_default());
        }
        if !needed.is_empty() && flow != Some(Flow::ClientCredentials) && api.offers_scope(OFFLINE_SCOPE) {
            needed.insert(OFFLINE_SCOPE.into());
        }
        needed.into_iter().collect()
    }
}

impl Config {
    /// Each API's name, document URL and options, which are known even when its document cannot be had.
    pub fn listed_apis(&self) -> impl Iterator<Item = (Option<&str>, Option<&Url>, &Options)> {
        self.apis.iter().map(|api| match &api.source {
            Source::Url(url) => (api.name.as_deref(), Some(url), &api.options),
            Source::Path(_) => (api.name.as_deref(), None, &api.options),
        })
    }
}

fn flow_of(grant: OAuthGrant) -> Flow {
    match grant {
        OAuthGrant::Code => Flow::Code,
        OAuthGrant::Device => Flow::Device,
        OAuthGrant::ClientCredentials => Flow::ClientCredentials,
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
