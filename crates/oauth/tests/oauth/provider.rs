//! A strict provider: it checks PKCE and client secrets, and each refresh token works once.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Form, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::sync::{Notify, RwLock};
use url::Url;

pub const SECRET: &str = "s3cret+/= é";

type Fields = HashMap<String, String>;

#[derive(Default)]
pub struct Script {
    /// The `expires_in` of the tokens to come.
    pub life: Value,
    /// Where the client must put [`SECRET`]: `header` or `body`. Otherwise the client is public.
    pub secret_in: Option<&'static str>,
    pub keeps_refresh_token: bool,
    /// Answers that the token endpoint gives before it behaves again.
    pub canned: VecDeque<(u16, String)>,
    /// The last authorization or device request.
    pub authorization: Fields,
    pub token_requests: Vec<Fields>,
    pub issued: u32,
    refresh_token: Option<String>,
}

pub struct Provider {
    pub url: Url,
    script: Mutex<Script>,
    /// Answers to token requests are held back while this is locked for writing.
    pub brake: RwLock<()>,
    /// Told when a token request has taken effect.
    pub spent: Notify,
}

impl Provider {
    pub async fn start() -> Arc<Provider> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let provider =
            Arc::new(Provider { url, script: Mutex::default(), brake: RwLock::default(), spent: Notify::new() });
        let routes = Router::new()
            .route("/.well-known/oauth-authorization-server", get("<html>a page for every path</html>"))
            .route("/.well-known/openid-configuration", get(metadata))
            .route("/authorize", get(authorize))
            .route("/device", post(device))
            .route("/token", post(token));
        tokio::spawn(axum::serve(listener, routes.with_state(provider.clone())).into_future());
        provider
    }

    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap()
    }

    pub fn at(&self, path: &str) -> Option<Url> {
        self.url.join(path).ok()
    }

    pub fn answer_next(&self, status: u16, body: impl ToString) {
        self.script().canned.push_back((status, body.to_string()));
    }
}

async fn metadata(State(provider): State<Arc<Provider>>) -> Json<Value> {
    Json(json!({
        "issuer": provider.url,
        "authorization_endpoint": provider.at("/authorize"),
        "device_authorization_endpoint": provider.at("/device"),
        "token_endpoint": provider.at("/token"),
        "scopes_supported": ["openid", "offline_access"],
    }))
}

async fn authorize(State(provider): State<Arc<Provider>>, Query(query): Query<Fields>) -> Redirect {
    let back = Url::parse_with_params(&query["redirect_uri"], [("code", "the code"), ("state", &query["state"])]);
    provider.script().authorization = query;
    Redirect::to(back.unwrap().as_str())
}

async fn device(State(provider): State<Arc<Provider>>, Form(form): Form<Fields>) -> Json<Value> {
    provider.script().authorization = form;
    let url = provider.at("/activate");
    Json(json!({
        "device_code": "dc",
        "user_code": "WDJB-MJHT",
        "verification_uri": url,
        "interval": 0,
        "expires_in": 60,
    }))
}

async fn token(State(provider): State<Arc<Provider>>, headers: HeaderMap, Form(form): Form<Fields>) -> Response {
    let response = provider.script().token(&headers, form);
    provider.spent.notify_waiters();
    drop(provider.brake.read().await);
    response
}

impl Script {
    fn token(&mut self, headers: &HeaderMap, form: Fields) -> Response {
        self.token_requests.push(form.clone());
        if let Some((status, body)) = self.canned.pop_front() {
            return (StatusCode::from_u16(status).unwrap(), body).into_response();
        }
        let field = |name: &str| form.get(name).map_or("", String::as_str);
        let header = headers.get("authorization").map(|value| value.to_str().unwrap());
        let known = match self.secret_in {
            Some("header") => {
                header == Some(&format!("Basic {}", BASE64_STANDARD.encode("cli:s3cret%2B%2F%3D+%C3%A9")))
            }
            Some(_) => header.is_none() && (field("client_id"), field("client_secret")) == ("cli", SECRET),
            None => header.is_none() && !field("client_id").is_empty(),
        };
        if !known {
            return (StatusCode::UNAUTHORIZED, Json(json!({"error": "invalid_client"}))).into_response();
        }
        let valid = match field("grant_type") {
            "authorization_code" => {
                let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(field("code_verifier")));
                let asked =
                    ["code_challenge", "code_challenge_method", "redirect_uri"].map(|name| &self.authorization[name]);
                field("code") == "the code" && asked == [&challenge, "S256", field("redirect_uri")]
            }
            "urn:ietf:params:oauth:grant-type:device_code" => field("device_code") == "dc",
            "refresh_token" => self.refresh_token.as_deref() == Some(field("refresh_token")),
            "client_credentials" => self.secret_in.is_some(),
            _ => false,
        };
        if !valid {
            return (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))).into_response();
        }
        self.issued += 1;
        let mut answer = json!({"access_token": format!("access-{}", self.issued), "expires_in": self.life});
        if !(self.keeps_refresh_token && field("grant_type") == "refresh_token") {
            self.refresh_token = Some(format!("refresh-{}", self.issued));
            answer["refresh_token"] = json!(self.refresh_token);
        }
        Json(answer).into_response()
    }
}
