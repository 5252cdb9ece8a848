//! An OAuth 2 provider that checks PKCE and rotates refresh tokens, with an API on the same origin.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Browser, with_person};
use crate::support::{Finished, Received, Sandbox, Sent, Upstream, document};

pub const CLIENT_SECRET: &str = "secret-of-the-client";
/// What every secret here starts with.
pub const SECRETS: &[&str] = &["secret-"];

#[derive(Default)]
pub struct State {
    /// The number of the only pair of tokens that is valid.
    pub generation: usize,
    pub refreshes: usize,
    /// Seconds that the next access token lasts, if the provider is to say.
    pub life: Option<f64>,
    pub is_access_revoked: bool,
    pub is_refresh_revoked: bool,
    pub refuses_every_token: bool,
    /// What the last login asked for.
    pub scope: Option<String>,
    challenge: Option<String>,
    is_device_approved: bool,
}

pub struct Provider {
    pub server: Upstream,
    state: Arc<Mutex<State>>,
}

impl Provider {
    /// Also writes `api.json`.
    pub fn new(sandbox: &Sandbox) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::clone(&state);
        let server = Upstream::new(move |request| shared.lock().unwrap().answer(request));
        sandbox.write("api.json", shop(&server.url()).to_string());
        Self { server, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        self.server.url() + path
    }

    pub fn requests_for(&self, path: &str) -> usize {
        self.server.received().iter().filter(|request| request.path() == path).count()
    }
}

/// `apilens login ARGUMENTS` as the client `app`, with a person who agrees.
pub fn log_in(sandbox: &Sandbox, arguments: &[&str]) -> Finished {
    let command = sandbox.command(&[&["login", "--no-browser", "--oauth-client-id", "app"], arguments].concat());
    with_person(command, |url| drop(Browser::default().open(&url)))
}

pub fn shop(server: &str) -> Value {
    let needing = |id: &str, choices: &[&str]| json!({"operationId": id, "security": choices.iter().map(|scope| json!({"oauth": [scope]})).collect::<Value>()});
    let mut shop = document(
        server,
        json!({
            "/orders": {"get": needing("list", &["orders", "orders.read"]), "post": needing("create", &["orders"])},
            "/users": {"get": needing("users", &["users.read"])},
            "/health": {"get": {"operationId": "health", "security": []}},
        }),
    );
    shop["components"] = json!({"securitySchemes": {"oauth": {"type": "oauth2", "flows": {
        "authorizationCode": {"authorizationUrl": "/authorize", "tokenUrl": "/token", "scopes": {}},
        "deviceAuthorization": {"deviceAuthorizationUrl": "/device", "tokenUrl": "/token", "scopes": {}},
        "clientCredentials": {"tokenUrl": "/token", "scopes": {}},
    }}}});
    shop
}

impl State {
    fn answer(&mut self, request: &Received) -> Sent {
        let form: HashMap<_, _> = url::form_urlencoded::parse(&request.body).into_owned().collect();
        match request.path() {
            "/.well-known/openid-configuration" => Sent::json(
                json!({"authorization_endpoint": "/authorize", "token_endpoint": "/token", "scopes_supported": ["api", "admin_mode"]}),
            ),
            "/authorize" => {
                (self.scope, self.challenge) = (request.query("scope"), request.query("code_challenge"));
                let (back, state) = (request.query("redirect_uri").unwrap(), request.query("state").unwrap());
                Sent::json(json!({})).status(302).header("Location", format!("{back}?code=secret-code&state={state}"))
            }
            "/device" => {
                self.scope = form.get("scope").cloned();
                let codes = json!({"device_code": "secret-device", "user_code": "WXYZ", "verification_uri": "/approve", "interval": 0.1});
                Sent::json(codes)
            }
            "/approve" => {
                self.is_device_approved = true;
                Sent::json(json!({}))
            }
            "/token" => match self.judge(request, &form) {
                Ok(()) => self.issue(),
                Err(error) => Sent::json(json!({"error": error})).status(400),
            },
            "/health" => Sent::json(json!({"ok": true})),
            _ if !self.admits(request) => Sent::json(json!({"message": "who are you?"})).status(401),
            "/openapi.json" => Sent::json(shop("/")),
            // Some APIs echo what they were sent.
            _ => Sent::json(json!({"generation": self.generation, "seen": request.header("authorization")})),
        }
    }

    fn judge(&mut self, request: &Received, form: &HashMap<String, String>) -> Result<(), &'static str> {
        let is_valid = match &*form["grant_type"] {
            "authorization_code" => {
                self.challenge.take() == Some(BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"])))
            }
            "refresh_token" => {
                self.refreshes += 1;
                !self.is_refresh_revoked && form["refresh_token"] == format!("secret-refresh-{}", self.generation)
            }
            "client_credentials" => {
                self.scope = form.get("scope").cloned();
                let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("app:{CLIENT_SECRET}")));
                request.header("authorization") == Some(&expected)
            }
            _ if self.is_device_approved => form["device_code"] == "secret-device",
            _ => return Err("authorization_pending"),
        };
        if is_valid { Ok(()) } else { Err("invalid_grant") }
    }

    fn issue(&mut self) -> Sent {
        self.generation += 1;
        (self.is_access_revoked, self.is_refresh_revoked) = (false, false);
        Sent::json(json!({
            "access_token": format!("secret-access-{}", self.generation),
            "refresh_token": format!("secret-refresh-{}", self.generation),
            "expires_in": self.life.take(),
        }))
    }

    fn admits(&self, request: &Received) -> bool {
        let expected = format!("Bearer secret-access-{}", self.generation);
        !self.is_access_revoked && !self.refuses_every_token && request.header("authorization") == Some(&expected)
    }
}
