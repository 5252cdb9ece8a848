//! Client certificates, servers that sign their own, and handshakes that fail.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::{hive, look};
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks};

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/sign_in/tls");
const CERTIFIED: [&str; 6] =
    ["--ca-cert", "self-signed.pem", "--client-cert", "client.pem", "--client-key", "client-key.pem"];

#[derive(PartialEq)]
enum Clients {
    Any,
    Certified,
}

/// Starts an HTTPS server that asks for a certificate and says whether it got one. Writes `api.json` and the PEM files.
fn https(sandbox: &Sandbox, name: &str, clients: Clients) -> String {
    let files = Path::new(FILES);
    for file in files.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), sandbox.path().join(file.file_name())).unwrap();
    }
    let certificate = |name: &str| CertificateDer::from_pem_file(files.join(format!("{name}.pem"))).unwrap();
    #[expect(deprecated, reason = "the provider that the product uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut issuers = RootCertStore::empty();
    issuers.add(certificate("self-signed")).unwrap();
    let verifier = WebPkiClientVerifier::builder_with_provider(issuers.into(), Arc::clone(&provider));
    let verifier = if clients == Clients::Any { verifier.allow_unauthenticated() } else { verifier };
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let key = PrivateKeyDer::from_pem_file(files.join("server-key.pem")).unwrap();
    let config = config.with_client_cert_verifier(verifier.build().unwrap());
    let config = Arc::new(config.with_single_cert(vec![certificate(name)], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream));
            (&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            let who = if stream.get_ref().conn.peer_certificates().is_some() { "certified" } else { "anonymous" };
            let body = json!({"client": who}).to_string();
            let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = stream.get_mut().write_all((head + &body).as_bytes());
            // Closing with bytes unread would reset the connection before the client has read the alert.
            let _ = std::io::copy(&mut stream.get_mut().sock, &mut std::io::sink());
        }
    });
    hive(sandbox, &url, Value::Null);
    url
}

#[test]
fn a_server_that_demands_a_certificate_gets_it() {
    let sandbox = Sandbox::new();
    https(&sandbox, "self-signed", Clients::Certified);
    assert_has(&look(&sandbox, &CERTIFIED).ok(), &["certified"]);
    assert_has(&look(&sandbox, &CERTIFIED[..2]).failed(1), &["client certificate", "--client-cert"]);

    // One file, as an editor on Windows saves it, and named from another folder.
    let both = format!("\u{feff}{}{}", sandbox.read("client-key.pem"), sandbox.read("client.pem"));
    sandbox.write("set/both.pem", both.replace('\n', "\r\n"));
    let table = "[api.shop]\nsource = '../api.json'\nca_cert = '../self-signed.pem'\nclient_cert = 'both.pem'";
    sandbox.write("set/apis.toml", table);
    assert_has(&sandbox.run(&["call", "set/apis.toml", "look"]).ok(), &["certified"]);
}

#[test]
fn faulty_certificate_files_are_named() {
    let sandbox = Sandbox::new();
    https(&sandbox, "self-signed", Clients::Certified);
    let cases: [(&[&str], i32, &str); 5] = [
        (&["--client-cert", "client.pem"], 1, "client.pem holds no unencrypted PEM private key"),
        (&["--client-cert", "api.json"], 1, "api.json holds no PEM certificate"),
        (&["--client-cert", "client.pem", "--client-key", "server-key.pem"], 1, "does not belong to the certificate"),
        (&["--client-cert", "gone.pem"], 1, "gone.pem"),
        (&["--client-key", "client-key.pem"], 2, "--client-key needs --client-cert"),
    ];
    for (options, code, cause) in cases {
        assert_has(&look(&sandbox, options).failed(code), &[cause]);
    }
}

#[test]
fn another_origin_is_not_shown_the_client_certificate() {
    let sandbox = Sandbox::new();
    let elsewhere = https(&sandbox, "self-signed", Clients::Any);
    assert_has(&look(&sandbox, &CERTIFIED).ok(), &["certified"]);
    let api = Upstream::new(move |_| Sent::json(json!({})).status(307).header("Location", format!("{elsewhere}/hive")));
    hive(&sandbox, &api.url(), Value::Null);
    assert_has(&look(&sandbox, &CERTIFIED).ok(), &["anonymous"]);
}

#[test]
fn a_servers_own_certificate_is_trusted_for_its_host_and_its_time() {
    let sandbox = Sandbox::new();
    let cases = [
        ("self-signed", Ok("anonymous")),
        ("common-name", Ok("anonymous")),
        ("expired", Err("certificate has expired")),
        ("other-host", Err("certificate is not for 127.0.0.1")),
    ];
    for (name, expected) in cases {
        https(&sandbox, name, Clients::Any);
        let finished = look(&sandbox, &["--ca-cert", &format!("{name}.pem")]);
        match expected {
            Ok(answer) => assert_has(&finished.ok(), &[answer]),
            Err(cause) => assert_has(&finished.failed(1), &[cause]),
        }
    }
}

#[test]
fn an_unknown_certificate_is_accepted_only_under_insecure_and_with_a_warning() {
    let sandbox = Sandbox::new();
    https(&sandbox, "self-signed", Clients::Any);
    let refusal = look(&sandbox, &["--ca-cert", "common-name.pem"]).failed(1);
    assert_lacks(&refusal, &["UnknownIssuer", "CaUsedAsEndEntity"]);
    assert_has(
        &refusal,
        &[if cfg!(target_os = "linux") { "is self-signed, or from an authority" } else { "certificate" }],
    );
    let accepted = look(&sandbox, &["--insecure"]);
    assert_has(&accepted.stderr, &["warning: --insecure"]);
    assert_has(&accepted.ok(), &["anonymous"]);
}
