//! What a login to an API needs to know of its document and its selected operations.

use std::collections::HashMap;
use std::sync::Arc;

use apilens_oauth::{Flow, Settings};
use apilens_signin::SignIn;
use apilens_spec::{OAuthGrant, Operation, SchemeKind, Security};
use apilens_store::Home;
use indexmap::IndexSet;
use url::Url;

use super::{Access, Api, Registry};

/// The scope without which OpenID providers give no refresh token.
const OFFLINE_SCOPE: &str = "offline_access";

/// Comes after the selection, which decides the scopes of a grant that needs no login.
pub(super) fn start_sign_in(registry: &Registry, api: &Arc<Api>, home: &Home) {
    api.sign_in.get_or_init(|| {
        let mut oauth = api.complete(api.settings.login.oauth.clone());
        if matches!(oauth.flow, Some(Flow::ClientCredentials | Flow::Password)) && oauth.scopes.is_empty() {
            oauth.scopes = needed_scopes(registry, api, oauth.flow);
        }
        let settings = apilens_signin::Settings { oauth, ..api.settings.login.clone() };
        SignIn::new(api.credentials.clone(), &settings, home, api.base_url(None).ok().map(|base| base.origin()))
    });
}

impl Api {
    /// OAuth 2 settings, with what they leave unsaid taken from the document.
    pub fn complete(&self, mut settings: Settings) -> Settings {
        let base = self.base_url(None).ok();
        let is_password = settings.flow == Some(Flow::Password);
        // FastAPI's `tokenUrl: "token"` is one of the API's own paths, also below a prefix.
        let as_folder = |base: &Url| base.join(&format!("{}/", base.path().trim_end_matches('/'))).ok();
        let below = base.as_ref().filter(|_| is_password).and_then(as_folder).or(base.clone());
        // A document that was only found must not say where else a user's password goes.
        let is_allowed = |url: &Url| {
            !is_password
                || self.settings.site.is_none()
                || base.as_ref().is_some_and(|base| base.origin() == url.origin())
        };
        let resolve =
            |url: &Option<String>| Url::options().base_url(below.as_ref()).parse(url.as_ref()?).ok().filter(is_allowed);
        settings.api_url.clone_from(&base);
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
        // Without a client or a user there is no OAuth set-up, whatever the document offers.
        if settings.client_id.is_some() || is_password {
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
}

/// The scopes that an API's selected operations, and those behind its views, need.
///
/// Where an operation offers a choice, the one that opens the fewest other operations wins.
pub fn needed_scopes(registry: &Registry, api: &Arc<Api>, flow: Option<Flow>) -> Vec<String> {
    let behind_views =
        api.settings.views.values().filter_map(|view| {
            Some(&registry.resolve(view.operation.as_ref()?, Access::Views, Some(api)).ok()?.0.name)
        });
    let behind_views: Vec<_> = behind_views.collect();
    let (mut selected, mut other_uses) = (vec![], HashMap::<String, usize>::new());
    for entry in registry.all.iter().filter(|entry| entry.belongs_to(api) && !entry.is_view()) {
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

fn flow_of(grant: OAuthGrant) -> Flow {
    match grant {
        OAuthGrant::Code => Flow::Code,
        OAuthGrant::Device => Flow::Device,
        OAuthGrant::ClientCredentials => Flow::ClientCredentials,
        OAuthGrant::Password => Flow::Password,
    }
}
