//! `apilens mock`

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::json;

use super::{call, returning, with_paths};
use crate::support::{SAMPLE, Sandbox, assert_has};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(sandbox: &Sandbox, source: &str) -> Self {
        let mut command = sandbox.command(&["mock", source, "--port", "0"]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: url.strip_prefix("http://").unwrap().into() }
    }

    /// The whole response to a request such as `GET /path`.
    fn ask(&self, route: &str) -> String {
        self.ask_as(&self.address, route)
    }

    fn ask_as(&self, host: &str, route: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).unwrap(), String::new());
        write!(stream, "{route} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn it_gives_the_answers_of_the_flag_with_and_without_the_base_path() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, SAMPLE);
    let create = ["orders_create", "customer_id=cus_1002", r#"items=[{"product_id":"pro_1002"}]"#, "--raw"];
    for arguments in [&["orders_list", "--pages", "9", "--raw"][..], &create] {
        for base in ["", "/v1"] {
            let url = format!("http://{}{base}", server.address);
            let served = sandbox.run(&[&["call", SAMPLE, "--base-url", &url], arguments].concat()).ok();
            assert_eq!(served, call(&sandbox, SAMPLE, arguments).ok());
        }
    }
}

#[test]
fn it_refuses_what_the_document_lacks() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, SAMPLE);
    assert_has(&server.ask("GET /v2/orders"), &["404 Not Found", "the document has no GET /v2/orders"]);
    assert_has(&server.ask("DELETE /v1/orders"), &["405 Method Not Allowed", "allow: GET, POST"]);
    assert_has(&server.ask("HEAD /orders/"), &["200 OK", "content-type: application/json"]);
    assert_has(&server.ask_as("shop.example", "GET /orders"), &["403 Forbidden"]);
    let port = server.address.rsplit(':').next().unwrap();
    assert_has(&sandbox.run(&["mock", SAMPLE, "--port", port]).failed(1), &["cannot listen", "--port"]);
}

#[test]
fn it_takes_the_closest_operation_and_follows_a_changed_document() {
    let saying = |word: &str| json!({"get": returning(word, json!({"example": word}))});
    let sandbox = with_paths(json!({
        "/users/{id}": saying("someone"), "/users/me": saying("myself"),
        "/#Action=Start": saying("started"), "/#Action=Stop": saying("stopped"),
    }));
    let mut server = Server::start(&sandbox, "api.json");
    for (route, word) in [("GET /users/7", "someone"), ("GET /users/me", "myself"), ("GET /?Action=Stop", "stopped")] {
        assert_has(&server.ask(route), &[word]);
    }
    sandbox.write("api.json", sandbox.read("api.json").replace("myself", "changed since"));
    let mut messages = BufReader::new(server.process.stderr.as_mut().unwrap()).lines();
    assert!(messages.any(|line| line.unwrap().starts_with("reloaded")));
    assert_has(&server.ask("GET /users/me"), &["changed since"]);
}
