//! Who is calling. A caller's token ends here: nothing after this module sees it.

use std::sync::Arc;

use anyhow::Result;
use apilens_gateway::settings::{CallerGroup, Proof};
use apilens_gateway::{Caller, Gateway};
use axum::Extension;
use axum::extract::State;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use indexmap::IndexSet;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use subtle::ConstantTimeEq;
use url::Url;

use super::claims::Claims;
use super::hosts::{Base, Hosts};
use super::issuer::{Grant, Issuer};
use super::{App, refusal};
use crate::app::usage;
use crate::options::unexpanded_variable;
use crate::publish::site::{digest, parse_public};
use crate::team::wire::Admission;

/// Where RFC 9728 puts what a client must know to get a token.
pub const METADATA: &str = ".well-known/oauth-protected-resource";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Admit callers who send this bearer token; each token is one caller (repeatable; one a line in the variable)
    #[arg(long, value_name = "TOKEN", env = "APILENS_AUTH_TOKEN", hide_env_values = true, value_delimiter = '\n')]
    auth_token: Vec<SecretString>,
    /// Admit callers with a JWT from this OAuth issuer; each subject is one caller
    #[arg(long, value_name = "URL", value_parser = parse_public)]
    auth_issuer: Option<Url>,
    /// The audience that a JWT must name [default: the address of /mcp]
    #[arg(long, value_name = "AUDIENCE", requires = "auth_issuer")]
    auth_audience: Option<String>,
    /// Scopes that a JWT must all have
    #[arg(long, value_name = "SCOPES", value_delimiter = ',', requires = "auth_issuer")]
    auth_scope: Vec<String>,
    /// Let anyone read the pages, llms.txt and the OpenAPI documents
    #[arg(long)]
    public_docs: bool,
}

impl Args {
    pub fn is_on(&self) -> bool {
        !self.auth_token.is_empty() || self.auth_issuer.is_some()
    }
}

pub struct Auth {
    /// Its settings hold the `[caller]` tables, which may change while the server runs.
    gateway: Arc<Gateway>,
    /// Taking the last table out must not open the server to everyone.
    began_with_callers: bool,
    /// Each token is known only by its digest, which is its caller's id.
    tokens: Vec<Identity>,
    issuer: Option<Issuer>,
    scopes: Vec<String>,
    fixed_base: Option<Url>,
    pub has_public_docs: bool,
}

#[derive(Clone)]
pub struct Identity {
    /// The same on every replica.
    pub id: Arc<str>,
    /// For logs and the history. It says nothing of a token.
    pub label: Arc<str>,
    /// The `[caller]` tables that it matches.
    pub groups: Arc<[String]>,
}

impl Identity {
    fn new(id: impl Into<Arc<str>>, label: impl Into<Arc<str>>, groups: Vec<String>) -> Self {
        Self { id: id.into(), label: label.into(), groups: groups.into() }
    }

    /// The gateway's caller, before a request adds anything to it.
    pub fn caller(&self) -> Caller {
        let Self { id, label, groups } = self.clone();
        Caller { groups, ..Caller::new(id, Arc::clone(&label), label) }
    }
}

pub enum Rejection {
    NoToken,
    BadToken(&'static str),
    TooLittleScope(&'static str),
}

impl Auth {
    pub async fn new(args: Args, hosts: &Hosts, gateway: &Arc<Gateway>) -> Result<Self> {
        let tokens = args.auth_token.iter().map(|token| token.expose_secret().trim()).filter(|token| !token.is_empty());
        if let Some(name) = tokens.clone().find_map(unexpanded_variable) {
            return Err(usage(format!(
                "--auth-token is still ${{{name}}}, which anyone could guess; set that variable"
            )));
        }
        let tokens: Vec<_> = (tokens.zip(1..))
            .map(|(token, number)| Identity::new(digest(token), format!("token-{number}"), vec![]))
            .collect();
        if tokens.is_empty() && !args.auth_token.is_empty() {
            return Err(usage("--auth-token or APILENS_AUTH_TOKEN is empty"));
        }
        let (registry, fixed_base) = (gateway.registry(), hosts.fixed_base());
        let callers = &registry.settings.callers;
        if let Some(Proof::Unknown(reason)) =
            callers.iter().map(|group| &group.proof).find(|proof| matches!(proof, Proof::Unknown(_)))
        {
            return Err(usage(reason.clone()));
        }
        if let Some(group) = callers.iter().find(|group| is_for_jwts(group) && args.auth_issuer.is_none()) {
            return Err(usage(format!("[caller.{}] names a scope or a role, which needs --auth-issuer", group.name)));
        }
        let issuer = match &args.auth_issuer {
            None => None,
            Some(issuer) => {
                let audience = args.auth_audience.or_else(|| Some(format!("{}mcp", fixed_base.as_ref()?)));
                let audience =
                    audience.ok_or_else(|| usage("--auth-issuer needs --public-url, to know a token's audience"))?;
                Some(Issuer::discover(issuer, audience, &registry.client).await?)
            }
        };
        let scopes = args.auth_scope.iter().flat_map(|scopes| scopes.split_whitespace()).map(Into::into).collect();
        Ok(Self {
            gateway: Arc::clone(gateway),
            began_with_callers: !callers.is_empty(),
            tokens,
            issuer,
            scopes,
            fixed_base,
            has_public_docs: args.public_docs,
        })
    }

    pub fn is_on(&self) -> bool {
        let has_callers = || self.began_with_callers || !self.gateway.registry().settings.callers.is_empty();
        !self.tokens.is_empty() || self.issuer.is_some() || has_callers()
    }

    /// What a client must bring.
    pub fn admission(&self) -> Admission {
        let has_token = |group: &CallerGroup| matches!(group.proof, Proof::Token(_));
        let has_tokens = !self.tokens.is_empty() || self.gateway.registry().settings.callers.iter().any(has_token);
        match self.issuer {
            _ if !self.is_on() => Admission::Anyone,
            Some(_) if !has_tokens => Admission::SignIn,
            _ => Admission::Token,
        }
    }

    pub async fn identify(&self, headers: &HeaderMap) -> Result<Identity, Rejection> {
        if !self.is_on() {
            return Ok(Identity::new("anonymous", "anonymous", vec![]));
        }
        let token = presented(headers).ok_or(Rejection::NoToken)?;
        let (id, registry) = (digest(&token), self.gateway.registry());
        let is_it = |known: &str| bool::from(known.as_bytes().ct_eq(id.as_bytes()));
        let has_it =
            |group: &&CallerGroup| matches!(&group.proof, Proof::Token(its) if is_it(&digest(its.expose_secret())));
        // First, so that a table's limits hold even where its token is also an `--auth-token`.
        if let Some(group) = registry.settings.callers.iter().find(has_it) {
            return Ok(Identity::new(id, &*group.name, vec![group.name.clone()]));
        }
        if let Some(known) = self.tokens.iter().find(|known| is_it(&known.id)) {
            return Ok(known.clone());
        }
        let issuer = self.issuer.as_ref().ok_or(Rejection::BadToken("the token is unknown"))?;
        let Grant { subject, claims } = issuer.verify(&token).await.map_err(Rejection::BadToken)?;
        if !self.scopes.iter().all(|scope| claims.has_scope(scope)) {
            return Err(Rejection::TooLittleScope("the token lacks a scope"));
        }
        Ok(Identity::new(format!("subject {subject}"), subject, groups_of(&claims, &registry.settings.callers)?))
    }

    /// The answer of RFC 6750, with the way to a token.
    pub fn challenge(&self, rejection: Rejection, base: &Url) -> Response {
        let (status, error, reason) = match rejection {
            Rejection::NoToken => (StatusCode::UNAUTHORIZED, None, "send `Authorization: Bearer TOKEN`"),
            Rejection::BadToken(reason) => (StatusCode::UNAUTHORIZED, Some("invalid_token"), reason),
            Rejection::TooLittleScope(reason) => (StatusCode::FORBIDDEN, Some("insufficient_scope"), reason),
        };
        let parameters = [
            self.issuer.as_ref().map(|_| format!("resource_metadata=\"{base}{METADATA}/mcp\"")),
            self.issuer.is_none().then(|| "realm=\"apilens\"".into()),
            error.map(|error| format!("error=\"{error}\", error_description=\"{reason}\"")),
            (!self.scopes.is_empty()).then(|| format!("scope=\"{}\"", self.scopes.join(" "))),
        ];
        let challenge = format!("Bearer {}", parameters.into_iter().flatten().collect::<Vec<_>>().join(", "));
        ([(WWW_AUTHENTICATE, challenge)], refusal(status, format!("Not admitted: {reason}."))).into_response()
    }
}

fn is_for_jwts(group: &CallerGroup) -> bool {
    !matches!(group.proof, Proof::Token(_))
}

/// The groups that a JWT belongs to. Once any group is for JWTs, one that belongs to none has no rights.
fn groups_of(claims: &Claims, callers: &[CallerGroup]) -> Result<Vec<String>, Rejection> {
    let is_met = |group: &&CallerGroup| match &group.proof {
        Proof::Token(_) | Proof::Unknown(_) => false,
        Proof::Scope(scope) => claims.has_scope(scope),
        Proof::Role(role) => claims.has_role(role),
    };
    let names: Vec<_> = callers.iter().filter(is_met).map(|group| group.name.clone()).collect();
    match names.is_empty() && callers.iter().any(is_for_jwts) {
        true => Err(Rejection::TooLittleScope("the token has no scope or role that this server admits")),
        false => Ok(names),
    }
}

/// A bearer token, or the password of Basic authentication, which is all that a browser can ask a person for.
fn presented(headers: &HeaderMap) -> Option<String> {
    let (scheme, value) = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("basic") {
        let pair = String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?;
        return Some(pair.split_once(':')?.1.into());
    }
    scheme.eq_ignore_ascii_case("bearer").then(|| value.trim().into())
}

pub async fn metadata(State(app): State<Arc<App>>, Extension(Base(base)): Extension<Base>) -> Response {
    let Some(issuer) = &app.auth.issuer else {
        return refusal(StatusCode::NOT_FOUND, "This server takes no OAuth tokens.");
    };
    let mut metadata = json!({
        "resource": format!("{}mcp", app.auth.fixed_base.as_ref().unwrap_or(&base)),
        "authorization_servers": [issuer.name()],
        "bearer_methods_supported": ["header"],
    });
    let registry = app.gateway.registry();
    let of_groups = registry.settings.callers.iter().filter_map(|group| match &group.proof {
        Proof::Scope(scope) => Some(scope),
        _ => None,
    });
    let scopes: IndexSet<_> = app.auth.scopes.iter().chain(of_groups).collect();
    if !scopes.is_empty() {
        metadata["scopes_supported"] = json!(scopes);
    }
    axum::Json(metadata).into_response()
}
