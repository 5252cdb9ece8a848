//! Private certificate authorities and proxies.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;

use crate::support::{Finished, Sandbox, Sent, Upstream, assert_has, document};

/// Starts an HTTPS server under the test authority, and writes `api.json` and `authority.pem` for it.
/// Its one answer passes as a record and as a token.
fn private_api(sandbox: &Sandbox) -> String {
    let certificate = CertificateDer::from_pem_slice(include_bytes!("tls/server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_slice(include_bytes!("tls/server-key.pem")).unwrap();
    #[expect(deprecated, reason = "the provider that the product uses")]
    let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream));
            (&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            let body = json!({"via": "tls", "access_token": "from-tls"}).to_string();
            let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = stream.get_mut().write_all((head + &body).as_bytes());
            let _ = std::io::copy(&mut stream, &mut std::io::sink());
        }
    });
    let paths = json!({"/ping": {"get": {"operationId": "ping"}}});
    sandbox.write("api.json", document(&format!("https://{address}"), paths).to_string());
    sandbox.write("authority.pem", include_bytes!("tls/authority.pem"));
    address
}

fn ping(sandbox: &Sandbox, options: &[&str], variables: &[(&str, &str)]) -> Finished {
    sandbox.run_with(variables, &[&["call", "api.json", "ping"], options].concat())
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a verifier that accepts a long-lived certificate")]
fn a_private_authority_is_trusted_only_when_it_is_named() {
    let sandbox = Sandbox::new();
    let address = private_api(&sandbox);
    assert_has(&ping(&sandbox, &[], &[]).failed(1), &["certificate"]);
    assert_has(&ping(&sandbox, &["--ca-cert", "authority.pem"], &[]).ok(), &["tls"]);
    ping(&sandbox, &[], &[("APILENS_CA_CERT", "authority.pem")]).ok();
    #[cfg(target_os = "linux")]
    ping(&sandbox, &[], &[("SSL_CERT_FILE", "authority.pem")]).ok();
    assert_has(&ping(&sandbox, &["--ca-cert", "api.json"], &[]).failed(1), &["holds no PEM certificate"]);

    let login = format!("login --oauth-client-id a --oauth-client-secret b --oauth-token-endpoint https://{address}");
    let login: Vec<_> = login.split(' ').chain(["--oauth-flow", "client-credentials"]).collect();
    assert_has(&sandbox.run(&login).failed(1), &["certificate"]);
    sandbox.run(&[&login[..], &["--ca-cert", "authority.pem"]].concat()).ok();
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a verifier that accepts a long-lived certificate")]
fn an_authority_in_a_table_serves_that_api_alone() {
    let sandbox = Sandbox::new();
    private_api(&sandbox);
    let (with, without) =
        ("[api.with]\nsource = 'api.json'\nca_cert = 'authority.pem'", "[api.without]\nsource = 'api.json'");
    for tables in [[with, without], [without, with]] {
        sandbox.write("apis.toml", tables.join("\n"));
        assert_has(&sandbox.run(&["call", "apis.toml", "with_ping"]).ok(), &["tls"]);
        assert_has(&sandbox.run(&["call", "apis.toml", "without_ping"]).failed(1), &["certificate"]);
    }
}

#[test]
fn plain_requests_go_through_the_proxy_unless_they_are_exempt() {
    let sandbox = Sandbox::new();
    let (api, proxy) = (Upstream::answering(json!({"via": "direct"})), Upstream::answering(json!({"via": "proxy"})));
    sandbox.api(&api, json!({"/ping": {"get": {"operationId": "ping"}}}));
    for variable in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        assert_has(&ping(&sandbox, &[], &[(variable, &proxy.url())]).ok(), &["proxy"]);
        assert_eq!(proxy.last().target, api.url() + "/ping");
    }
    assert_has(&ping(&sandbox, &[], &[("HTTP_PROXY", &proxy.url()), ("NO_PROXY", "127.0.0.1")]).ok(), &["direct"]);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a verifier that accepts a long-lived certificate")]
fn secure_requests_tunnel_through_the_proxy_which_sees_no_credential() {
    let sandbox = Sandbox::new();
    let address = private_api(&sandbox);
    let only_target = address.clone();
    let proxy = Upstream::new(move |_| {
        let mut api = TcpStream::connect(&only_target).unwrap();
        Sent::raw(move |client| {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), api.try_clone().unwrap());
            std::thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
            let _ = std::io::copy(&mut api, client);
        })
    });
    let options = ["--ca-cert", "authority.pem", "--bearer-token", "for-the-api"];
    let proxy_url = proxy.url().replace("//", "//user:word@");
    assert_has(&ping(&sandbox, &options, &[("HTTPS_PROXY", &proxy_url)]).ok(), &["tls"]);
    let seen = proxy.last();
    assert_eq!((&*seen.method, &seen.target, seen.header("authorization")), ("CONNECT", &address, None));
    assert_eq!(seen.header("proxy-authorization"), Some("Basic dXNlcjp3b3Jk"));
}
