use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::support::server::{Headers, Server};
use crate::support::{Sent, Upstream, assert_has, assert_lacks, handle, shop, snapshot};

const ANN: Headers = &[("Authorization", "Bearer token-of-ann")];
const BOB: Headers = &[("Authorization", "Bearer token-of-bob")];
const TOKENS: [&str; 5] = ["api.json", "--auth-token", "token-of-ann", "--auth-token", "token-of-bob"];

#[test]
fn a_network_needs_authentication() {
    let (sandbox, _upstream) = shop();
    snapshot!(sandbox.run(&["serve", "api.json", "--listen", "0.0.0.0:0"]), @"
    exit 2
    --- stderr
    error: anyone who reaches 0.0.0.0:0 could call the API with this server's credentials; pass --auth-token or --auth-issuer, or listen on 127.0.0.1
    ");
    snapshot!(sandbox.run(&["serve", "api.json", "--listen", "127.0.0.1:0", "--auth-token", " "]), @"
    exit 2
    --- stderr
    error: --auth-token or APILENS_AUTH_TOKEN is empty
    ");
}

#[test]
fn pages_are_behind_the_token_unless_made_public() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &TOKENS);
    for path in ["/", "/?q=order", "/operations/getOrder.md", "/llms.txt", "/openapi.json", "/operations.json"] {
        assert_eq!(server.get(path, &[]).status, 401, "{path}");
        assert_eq!(server.get(path, ANN).header("cache-control"), "private, no-cache", "{path}");
    }
    assert_eq!(server.get("/operations/unknown", &[]).status, 401);
    assert_has(&server.get("/", &[]).header("www-authenticate"), &["Bearer", "Basic"]);
    let browser = format!("Basic {}", BASE64_STANDARD.encode("anyone:token-of-bob"));
    assert_eq!(server.get("/", &[("Authorization", &browser)]).status, 200);
    assert_eq!(server.request("tools/list", json!({}), &[("Authorization", "Bearer token-of")]).status, 401);
    assert_lacks(&server.get("/.well-known/api-catalog", &[]).json().to_string(), &[&upstream.url()]);
    assert_eq!(server.get("/mcp/server-card", &[]).json()["remotes"][0]["headers"][0]["name"], "Authorization");

    let server = Server::start(&sandbox, &[&TOKENS[..], &["--public-docs"]].concat());
    assert_eq!(server.get("/openapi.json", &[]).status, 200);
    assert_eq!(server.request("tools/list", json!({}), &[]).status, 401);
}

#[test]
fn results_and_rate_limits_are_per_caller() {
    let (sandbox, _upstream) = shop();
    let server = Server::start(&sandbox, &[&TOKENS[..], &["--rate-limit", "1", "--timeout", "20"]].concat());
    let result = json!({"result": handle(&server.tool("listOrders", json!({}), ANN).unwrap()), "offset": 399});
    assert_has(&server.tool("read_result", result.clone(), ANN).unwrap(), &["order number 399"]);
    server.tool("read_result", result, BOB).unwrap_err();
    assert_has(&server.tool("listStaff", json!({}), ANN).unwrap_err(), &["--rate-limit"]);
    server.tool("listStaff", json!({}), BOB).unwrap();
}

#[test]
fn only_a_credential_meant_for_the_api_goes_to_it() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &TOKENS);
    server.tool("listStaff", json!({}), ANN).unwrap();
    assert_lacks(&format!("{:?}", upstream.last()), &["token-of-ann"]);
    server.tool("listStaff", json!({}), &[ANN[0], ("X-Upstream-Authorization", "Bearer her-own")]).unwrap();
    assert_eq!(upstream.last().header("authorization"), Some("Bearer her-own"));

    let table = |name: &str| format!("[api.{name}]\nsource = 'api.json'\nbearer_token = 'operator-{name}'\n");
    sandbox.write("two.toml", table("east_shop") + &table("west"));
    let server = Server::start(&sandbox, &["two.toml"]);
    let own = [("X-Upstream-Authorization-East-Shop", "her-own")];
    for (tool, sent) in [("east_shop_listStaff", "Bearer her-own"), ("west_listStaff", "Bearer operator-west")] {
        server.tool(tool, json!({}), &own).unwrap();
        assert_eq!(upstream.last().header("authorization"), Some(sent));
    }
    for header in [("X-Upstream-Authorization", "whose"), ("X-Upstream-Authorization-West", "")] {
        assert_eq!(server.request("tools/list", json!({}), &[header]).status, 400, "{header:?}");
    }
}

/// A P-256 key in PKCS #8 whose secret is one byte repeated.
pub fn key(seed: u8) -> EncodingKey {
    let start = BASE64_STANDARD.decode("MEECAQAwEwYHKoZIzj0CAQYIKoZIzj0DAQcEJzAlAgEBBCA=").unwrap();
    EncodingKey::from_ec_der(&[&start[..], &[seed; 32]].concat())
}

/// An OpenID provider that publishes the key with the present seed.
pub fn issuer(seed: Arc<AtomicU8>) -> Upstream {
    Upstream::new(move |request| {
        let (own, seed) = (format!("http://{}", request.header("host").unwrap()), seed.load(Ordering::SeqCst));
        let mut public = Jwk::from_encoding_key(&key(seed), Algorithm::ES256).unwrap();
        public.common.key_id = Some(seed.to_string());
        match request.path() {
            "/.well-known/openid-configuration" => {
                Sent::json(json!({"issuer": own, "jwks_uri": format!("{own}/keys")}))
            }
            "/keys" => Sent::json(json!({"keys": [{"kty": "unheard-of"}, public]})),
            _ => Sent::json(json!({})).status(404),
        }
    })
}

#[test]
fn a_jwt_must_be_from_the_issuer_and_for_this_server() {
    let (sandbox, _upstream) = shop();
    let seed = Arc::new(AtomicU8::new(1));
    let issuer = issuer(Arc::clone(&seed));
    let server = Server::start(&sandbox, &["api.json", "--auth-issuer", &issuer.url(), "--auth-scope", "shop"]);
    let now = jsonwebtoken::get_current_timestamp();
    let bearer = |key_id: u8, signer: u8, changes: Value| {
        let mut claims = json!({"iss": issuer.url(), "aud": server.url("/mcp"), "sub": "ann", "exp": now + 600, "scope": "mail shop"});
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let header = Header { kid: Some(key_id.to_string()), ..Header::new(Algorithm::ES256) };
        format!("Bearer {}", jsonwebtoken::encode(&header, &claims, &key(signer)).unwrap())
    };
    let list = |token: &str| server.request("tools/list", json!({}), &[("Authorization", token)]);

    let metadata = "/.well-known/oauth-protected-resource/mcp";
    let challenge = server.request("tools/list", json!({}), &[]).header("www-authenticate");
    assert_has(&challenge, &[&format!("Bearer resource_metadata=\"{}\"", server.url(metadata))]);
    let metadata = server.get(metadata, &[]).json();
    assert_eq!(metadata["resource"], server.url("/mcp"));
    assert_eq!(metadata["authorization_servers"], json!([issuer.url()]));

    for (changes, status) in [
        (json!({}), 200),
        (json!({"aud": ["other", server.url("/mcp")], "scope": null, "scp": ["shop"]}), 200),
        (json!({"sub": 42, "exp": now as f64 + 600.25, "nbf": now as f64 - 0.5}), 200),
        (json!({"scope": null, "roles": ["shop"]}), 200),
        (json!({"exp": now as f64 - 60.5}), 401),
        (json!({"exp": "never"}), 401),
        (json!({"sub": {"id": 1}}), 401),
        (json!({"aud": "https://other.test/mcp"}), 401),
        (json!({"aud": null}), 401),
        (json!({"iss": "https://other.test"}), 401),
        (json!({"exp": now - 60}), 401),
        (json!({"exp": null}), 401),
        (json!({"nbf": now + 300}), 401),
        (json!({"scope": "shopping"}), 403),
    ] {
        assert_eq!(list(&bearer(1, 1, changes.clone())).status, status, "{changes}");
    }
    assert_eq!(list(&bearer(1, 2, json!({}))).status, 401);

    let first = bearer(1, 1, json!({}));
    let result =
        json!({"result": handle(&server.tool("listOrders", json!({}), &[("Authorization", &first)]).unwrap())});
    seed.store(2, Ordering::SeqCst);
    server.tool("read_result", result.clone(), &[("Authorization", &bearer(2, 2, json!({})))]).unwrap();
    server.tool("read_result", result, &[("Authorization", &bearer(2, 2, json!({"sub": "bob"})))]).unwrap_err();
    assert_eq!(list(&first).status, 401);
}
