//! `Host` and `Origin`, which keep a web page in someone's browser from using this server.

use std::net::SocketAddr;

use apilens_oauth::is_loopback;
use axum::extract::Request;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_REQUEST_HEADERS, HOST, ORIGIN, VARY,
};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::{Host, Url};

use super::{App, auth, refusal};
use crate::publish::site::{Resource, parse_base, parse_public};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The address that callers use, where a proxy stands in front [default: the one that they asked for]
    #[arg(long, value_name = "URL", value_parser = parse_base)]
    public_url: Option<Url>,
    /// Also answer under these host names
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = bare_address)]
    allowed_host: Vec<Url>,
    /// Let the web pages of these origins call this server
    #[arg(long, value_name = "ORIGINS", value_delimiter = ',', value_parser = parse_public)]
    allowed_origin: Vec<Url>,
}

pub struct Hosts {
    args: Args,
    address: SocketAddr,
}

/// The address of the site for one request. It ends in a slash.
#[derive(Clone)]
pub struct Base(pub Url);

impl Hosts {
    pub fn new(args: Args, address: SocketAddr) -> Self {
        Self { args, address }
    }

    /// Whether a proxy brings callers from other machines.
    pub fn is_proxied(&self) -> bool {
        self.args.public_url.iter().chain(&self.args.allowed_host).any(|url| !is_loopback(url))
    }

    /// The site's address, if it does not depend on the request.
    pub fn fixed_base(&self) -> Option<Url> {
        let bound = || bare_address(&self.address.to_string()).ok().filter(|_| !self.address.ip().is_unspecified());
        self.args.public_url.clone().or_else(bound)
    }

    /// DNS rebinding needs a name, so a server on a network may be called by any number.
    fn answers_to(&self, asked: &Url) -> bool {
        let is_number = !matches!(asked.host(), Some(Host::Domain(_)));
        is_loopback(asked)
            || is_number && !self.address.ip().is_loopback()
            || self.args.public_url.iter().chain(&self.args.allowed_host).any(|known| known.host() == asked.host())
    }

    fn admits(&self, origin: &HeaderValue, asked: &Url) -> bool {
        let Some(origin) = origin.to_str().ok().and_then(|origin| parse_public(origin).ok()) else { return false };
        // A proxy may have ended TLS, so our own pages are known by host and port.
        (origin.host(), origin.port()) == (asked.host(), asked.port())
            || self
                .args
                .public_url
                .iter()
                .chain(&self.args.allowed_origin)
                .any(|known| known.origin() == origin.origin())
    }
}

/// Refuses strange hosts and origins, answers for CORS, and gives the request its [`Base`].
pub async fn check(app: &App, mut request: Request, next: Next) -> Response {
    let asked = request.headers().get(HOST).and_then(|host| bare_address(host.to_str().ok()?).ok());
    let Some(asked) = asked.filter(|asked| app.hosts.answers_to(asked)) else {
        return refusal(
            StatusCode::FORBIDDEN,
            "This Host is not allowed. The operator can name it with --public-url or --allowed-host.",
        );
    };
    let cors = match request.headers().get(ORIGIN) {
        _ if is_for_anyone(app, request.uri().path()) => {
            cors(HeaderValue::from_static("*"), "GET", HeaderValue::from_static("Content-Type, If-None-Match"), "ETag")
        }
        None => HeaderMap::new(),
        Some(origin) if app.hosts.admits(origin, &asked) => {
            let wanted = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
            let wanted = wanted.unwrap_or(HeaderValue::from_static("Content-Type"));
            let mut cors = cors(origin.clone(), "GET, POST", wanted, "ETag, Mcp-Session-Id, WWW-Authenticate");
            cors.insert(VARY, HeaderValue::from_static("Origin, Accept"));
            cors
        }
        Some(_) => {
            return refusal(
                StatusCode::FORBIDDEN,
                "This Origin is not allowed. The operator can name it with --allowed-origin.",
            );
        }
    };
    request.extensions_mut().insert(Base(app.hosts.args.public_url.clone().unwrap_or(asked)));
    let mut response = match *request.method() {
        Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        _ => next.run(request).await,
    };
    response.headers_mut().extend(cors);
    response
}

/// Whether the page of any origin may read this.
fn is_for_anyone(app: &App, path: &str) -> bool {
    let path = path.trim_start_matches('/');
    match path {
        "mcp" | "metrics" => false,
        _ if path.starts_with(auth::METADATA) || app.auth.has_public_docs => true,
        _ => matches!(app.site().find(path), Some(Resource::ServerCard | Resource::AiCatalog)),
    }
}

fn cors(origin: HeaderValue, methods: &'static str, headers: HeaderValue, exposed: &'static str) -> HeaderMap {
    HeaderMap::from_iter([
        (ACCESS_CONTROL_ALLOW_ORIGIN, origin),
        (ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static(methods)),
        (ACCESS_CONTROL_ALLOW_HEADERS, headers),
        (ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(exposed)),
    ])
}

/// `host` or `host:port`, as a URL.
fn bare_address(host: &str) -> Result<Url, &'static str> {
    let url = parse_public(&format!("http://{host}")).ok().filter(|url| url.path() == "/");
    url.ok_or("it must be a host name, such as tools.example.com")
}
