//! The arguments of an operation that are really its credentials, which a model has not got and must not see.

use std::sync::OnceLock;

use apilens_http::{CredentialError, Credentials, Signer};
use apilens_oauth::Session;
use apilens_spec::{Catalog, Head, Location, MediaKind, Operation, Parameter, Place, SchemeKind, Security, prose};
use apilens_store::Home;
use apilens_words::secrets::is_secret_name;
use apilens_words::{Vocabulary, folded, words};
use secrecy::ExposeSecret;
use url::Origin;

use crate::Settings;

const TOKEN_NAMES: Vocabulary = Vocabulary::new(
    "token accesstoken authtoken oauthtoken bearertoken apitoken authorization xauthtoken xaccesstoken",
);
/// A description with one of these, and otherwise only [`FILLERS`], says that the argument is the caller's credential.
const SIGNING_IN: Vocabulary =
    Vocabulary::new("authentication authorization auth authenticate authenticated access bearer oauth oauth2 api jwt");
const FILLERS: Vocabulary = Vocabulary::new(
    "a an the your valid current user users s token key for of to with used use required request requests this call 2 0",
);
/// An operation on tokens or keys takes one as its subject, which may be another than the caller's.
const ABOUT_CREDENTIALS: Vocabulary = Vocabulary::new("token tokeninfo key apikey revoke introspect verify validate");

/// What the user's credentials can fill in for one API.
pub struct Supply {
    credentials: Credentials,
    has_token: bool,
    has_session: bool,
    csrf_header: Option<String>,
    /// Is asked, once, whether it has a stored login.
    oauth: Option<Session>,
    is_logged_in: OnceLock<bool>,
}

/// An argument that takes the token or the key.
#[derive(Clone)]
pub struct Blank {
    /// `None` in the body.
    location: Option<Location>,
    name: String,
    /// Whether the API may need it, although the credential goes with the request anyway.
    is_needed: bool,
}

impl Supply {
    /// Does no I/O.
    pub fn new(credentials: &Credentials, settings: &Settings) -> Self {
        let login = settings.operation.as_ref();
        Self {
            has_token: credentials.bearer().is_some()
                || settings.token.is_some()
                || login.is_some_and(|login| login.token.is_some() && login.prefix.is_none())
                || settings.oauth.client_id.is_some()
                || settings.oauth.user.is_some(),
            has_session: login.is_some(),
            csrf_header: login.and_then(|login| Some(login.csrf.as_ref()?.header.clone())),
            credentials: credentials.clone(),
            oauth: None,
            is_logged_in: OnceLock::new(),
        }
    }

    /// Lets a login that is stored for `origin` count as a token.
    pub fn count_login(&mut self, settings: &Settings, home: &Home, origin: Origin) {
        self.oauth = Some(settings.stored_login(home, origin));
    }

    /// Takes the credentials out of the arguments that a caller is asked for.
    pub fn withdraw(&self, operation: &mut Operation, head: &Head, catalog: &Catalog) {
        let blanks = self.blanks(operation, head, catalog);
        let is_blank =
            |location, name: &str| blanks.iter().any(|blank| blank.location == location && blank.name == name);
        let Operation { arguments, parameters, body, other_bodies, .. } = operation;
        arguments.retain(|argument| match &argument.place {
            Place::Parameter(index) => {
                let Parameter { location, name, .. } = &parameters[*index];
                !self.sends(*location, name) && !is_blank(Some(*location), name)
            }
            Place::BodyField(name) => !is_blank(None, name),
            _ => true,
        });
        let Some(blank) = blanks.iter().find(|blank| blank.location.is_none()) else { return };
        for body in body.iter_mut().chain(other_bodies) {
            body.required |= body.schema.required.contains(&blank.name);
            body.schema = body.schema.without_need_for(&blank.name);
        }
    }

    /// Whether signing in sets this parameter in any case.
    fn sends(&self, location: Location, name: &str) -> bool {
        let is_header = |own: &String| location == Location::Header && own.eq_ignore_ascii_case(name);
        let is_declared_key = |kind: &SchemeKind| matches!(kind, SchemeKind::ApiKey { location: at, name: own } if *at == location && (own == name || is_header(own)));
        let is_of_session = || {
            location == Location::Cookie && is_secret_name(name)
                || self.credentials.schemes().iter().any(|scheme| is_declared_key(&scheme.kind))
        };
        self.credentials.supplies(location, name)
            || self.csrf_header.as_ref().is_some_and(is_header)
            || self.has_session && is_of_session()
    }

    /// The arguments that must be given the token or the key.
    pub fn blanks(&self, operation: &Operation, head: &Head, catalog: &Catalog) -> Vec<Blank> {
        let Security::AnyOf(alternatives) = &operation.security else { return vec![] };
        let takes_bearer = catalog.outline().schemes.iter().any(|scheme| {
            matches!(scheme.kind, SchemeKind::Bearer | SchemeKind::OAuth { .. })
                && alternatives.iter().flatten().any(|required| required.scheme == scheme.name)
        });
        let can_fill = |name: &str| {
            let name = folded(name);
            name.ends_with("apikey") && self.credentials.key_without_place().is_some()
                || TOKEN_NAMES.has(&name) && (takes_bearer || alternatives.is_empty()) && self.has_token()
        };
        let is_subject = |name: &str| {
            words(&head.path).iter().any(|word| ABOUT_CREDENTIALS.has_any_form(word)) && !is_usual(name, catalog)
        };

        let is_credential = |Parameter { name, location, description, .. }: &Parameter| {
            let is_described = match location {
                _ if !description.is_empty() => names_credential(description),
                Location::Header => true,
                _ => folded(name) != "token",
            };
            catalog.outline().common_parameters.contains(name)
                || is_described && (*location == Location::Header || !is_subject(name))
        };
        let parameters = operation.parameters.iter().filter(|it| {
            matches!(it.location, Location::Header | Location::Query)
                && can_fill(&it.name)
                && !self.sends(it.location, &it.name)
                && is_credential(it)
        });
        let parameters = parameters.map(|it| Blank {
            location: Some(it.location),
            name: it.name.clone(),
            is_needed: it.required || !takes_bearer,
        });
        let body = operation.body.as_ref().filter(|body| body.kind <= MediaKind::Multipart).map(|body| &body.schema);
        let field = body.and_then(|schema| {
            // A field of a record is data unless the document says otherwise, however common its name.
            let is_described = |name: &str| schema.property(name).is_some_and(|it| names_credential(&it.description));
            schema.property_names().find(|name| can_fill(name) && is_described(name) && !is_subject(name))
        });
        parameters.chain(field.map(|name| Blank { location: None, name: name.into(), is_needed: true })).collect()
    }

    fn has_token(&self) -> bool {
        self.has_token || *self.is_logged_in.get_or_init(|| self.oauth.as_ref().is_some_and(Session::uses_stored_login))
    }
}

/// Whether most operations take an argument of this name, wherever they put it. A sample of them tells.
fn is_usual(name: &str, catalog: &Catalog) -> bool {
    const SAMPLE: usize = 12;
    let heads = &catalog.outline().heads;
    let sample = heads.iter().step_by((heads.len() / SAMPLE).max(1)).take(SAMPLE);
    let takes_it = |head: &&Head| catalog.operation(head).arguments.iter().any(|argument| argument.name == name);
    sample.filter(takes_it).count() > SAMPLE / 2
}

fn names_credential(description: &str) -> bool {
    let words = words(&prose::first_sentence(&prose::one_line(description), 200).to_lowercase());
    words.iter().any(|word| SIGNING_IN.has(word)) && words.iter().all(|word| SIGNING_IN.has(word) || FILLERS.has(word))
}

impl Blank {
    pub(crate) fn fill(&self, signer: &mut Signer, credentials: &Credentials) -> Result<(), CredentialError> {
        let key = credentials.key_without_place().filter(|_| folded(&self.name).ends_with("apikey"));
        match (key.or(credentials.bearer()).filter(|_| self.is_needed || key.is_some()), self.location) {
            (Some(secret), Some(location)) => signer.put_parameter(location, &self.name, secret.expose_secret())?,
            (Some(secret), None) => signer.put_field(&self.name, secret),
            (None, _) => {}
        }
        Ok(())
    }
}
