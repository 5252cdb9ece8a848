//! Clients that connect and then keep the server waiting.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use serde_json::json;

use crate::support::server::Server;
use crate::support::{Sandbox, Sent, Upstream, shop, shop_paths, wait_for};

const HEAD_WITHOUT_BODY: &str = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n\
    Accept: application/json, text/event-stream\r\nContent-Length: 99\r\n\r\n{";
const STALLS: [&str; 4] =
    ["", "GET /healthz HTTP/1.1\r\nHost:", "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /", HEAD_WITHOUT_BODY];

fn stall(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

#[test]
fn stalled_clients_give_way_to_others_and_a_call_in_progress_does_not() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let upstream = Upstream::new(move |_| Sent::json(json!({"released": released.lock().unwrap().recv().is_ok()})));
    let sandbox = Sandbox::new();
    sandbox.api(&upstream, shop_paths());
    let server = Server::start(&sandbox, &["api.json", "--max-connections", "5", "--timeout", "100"]);
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "listStaff"}}).to_string();
    let head = HEAD_WITHOUT_BODY.replace("99\r\n\r\n{", &format!("{}\r\nConnection: close\r\n\r\n", call.len()));
    let mut calling = stall(&server, &(head + &call));
    wait_for("the call", || !upstream.received().is_empty());

    let mut stalled: Vec<_> = STALLS.iter().cycle().take(8).map(|start| stall(&server, start)).collect();
    assert_eq!(server.get("/healthz", &[]).status, 200);
    // Each kind has lost its place by then.
    for stream in &mut stalled[..4] {
        let _ = stream
            .read_to_end(&mut vec![])
            .inspect_err(|error| assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset));
    }
    release.send(()).unwrap();
    let mut answer = String::new();
    calling.read_to_string(&mut answer).unwrap();
    assert!(answer.contains("released"), "{answer}");
}

#[test]
#[ignore = "waits half a minute"]
fn a_slow_head_and_a_slow_body_time_out() {
    let (sandbox, _upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    for mut stream in [STALLS[0], STALLS[1], HEAD_WITHOUT_BODY].map(|start| stall(&server, start)) {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(!answer.contains("200 OK"), "{answer}");
    }
}

#[cfg(unix)]
#[test]
fn stalled_clients_do_not_hold_up_the_shutdown() {
    let (sandbox, _upstream) = shop();
    let mut server = Server::start(&sandbox, &["api.json", "--shutdown-timeout", "5"]);
    let _stalled = STALLS.map(|start| stall(&server, start));
    assert_eq!(server.get("/healthz", &[]).status, 200);
    assert!(std::process::Command::new("kill").arg(server.child.id().to_string()).status().unwrap().success());
    assert!(server.child.wait().unwrap().success());
    assert!(server.logs_to_end().iter().all(|line| !line.contains("stopped with")));
}
