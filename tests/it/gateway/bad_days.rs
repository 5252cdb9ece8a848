use std::io::Write;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::{orders, shop};
use crate::support::{Finished, Sandbox, Sent, Upstream, assert_has, handle, snapshot, transcript};

fn hang() -> Sent {
    Sent::raw(|_| std::thread::sleep(Duration::from_secs(60)))
}

/// A body with no length that goes on until the reader leaves.
fn endless(media_type: &'static str, piece: impl Fn(usize) -> Vec<u8> + Send + 'static, pause: Duration) -> Sent {
    Sent::raw(move |stream| {
        let _ = write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n");
        for number in 0..100_000 {
            if stream.write_all(&piece(number)).is_err() {
                return;
            }
            std::thread::sleep(pause);
        }
    })
}

#[test]
fn a_write_that_times_out_has_an_unknown_outcome_and_goes_once() {
    let upstream = Upstream::new(|_| hang());
    let fault = shop(&upstream).run(&["call", "api.json", "orders_create", "sku=a", "--timeout", "1"]);
    snapshot!(fault, @"
    exit 1
    --- stderr
    error: orders_create: no answer in time; see --timeout. Its outcome is unknown: check whether it took effect before you repeat it.
    ");
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn a_dripping_body_ends_at_the_deadline() {
    let upstream = Upstream::new(|_| endless("application/json", |_| b" ".into(), Duration::from_millis(20)));
    assert_has(&shop(&upstream).run(&["call", "api.json", "orders_list", "--timeout", "1"]).failed(1), &["in time"]);
}

#[test]
fn an_event_stream_that_never_ends_gives_what_came() {
    let event = |number| format!("data: {{\"tick\":{number}}}\n\n").into();
    let upstream = Upstream::new(move |_| endless("text/event-stream", event, Duration::from_millis(50)));
    assert_has(
        &shop(&upstream).run(&["call", "api.json", "orders_list", "--timeout", "2"]).ok(),
        &["tick", "incomplete"],
    );
}

#[test]
fn endless_and_compressed_bodies_stop_at_the_limit() {
    let mut bomb = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    bomb.write_all(&vec![b' '; 3 << 20]).unwrap();
    let bomb = bomb.finish().unwrap();
    let upstream = Upstream::new(move |request| match request.path() {
        "/orders" => endless("application/json", |_| vec![b' '; 1 << 16], Duration::ZERO),
        _ => Sent::bytes("application/json", bomb.clone()).header("Content-Encoding", "gzip"),
    });
    let faults = transcript(["orders_list", "GET /orders/1"], |operation| {
        shop(&upstream).run(&["call", "api.json", operation, "--max-response", "1"])
    });
    snapshot!(faults, @"
    > orders_list
    exit 1
    --- stderr
    error: orders_list failed: the server answered 200 OK, but its body is larger than 1 MB; see --max-response
    > GET /orders/1
    exit 1
    --- stderr
    error: orders_get failed: the server answered 200 OK, but its body is larger than 1 MB; see --max-response
    ");
}

#[test]
fn only_reads_are_retried() {
    let count = AtomicUsize::new(0);
    let upstream = Upstream::new(move |_| match count.fetch_add(1, Ordering::SeqCst) % 3 {
        0 => Sent::json(json!({})).status(429).header("Retry-After", "0"),
        1 => Sent::raw(|_| ()),
        _ => Sent::json(json!({"fine": true})),
    });
    let sandbox = shop(&upstream);
    assert_has(&sandbox.run(&["call", "api.json", "orders_list"]).ok(), &["fine"]);
    snapshot!(sandbox.run(&["call", "api.json", "orders_create", "sku=a"]), @"
    exit 1
    --- stdout
    429 Too Many Requests
    Retry-After: 0
    {}
    --- stderr
    error: the API answered 429 Too Many Requests
    ");
    snapshot!(sandbox.run(&["call", "api.json", "orders_create", "sku=a"]), @"
    exit 1
    --- stderr
    error: orders_create: the connection broke: connection closed before message completed. Its outcome is unknown: check whether it took effect before you repeat it.
    ");
    assert_eq!(upstream.received().len(), 5);
}

#[test]
fn a_wait_past_the_deadline_is_reported_and_not_made() {
    let upstream = Upstream::new(|_| Sent::json(json!({})).status(429).header("Retry-After", "3600"));
    snapshot!(shop(&upstream).run(&["call", "api.json", "orders_list"]), @"
    exit 1
    --- stdout
    429 Too Many Requests
    Retry-After: 3600
    {}
    --- stderr
    error: the API answered 429 Too Many Requests
    ");
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn redirect_loops_end_and_a_moved_write_is_not_turned_into_a_read() {
    let upstream = Upstream::new(|_| Sent::json(json!({})).status(301).header("Location", "/orders"));
    let sandbox = shop(&upstream);
    snapshot!(sandbox.run(&["call", "api.json", "orders_create", "sku=a"]), @"
    exit 1
    --- stdout
    301 Moved Permanently
    Location: /orders · the outcome is unknown: check whether it took effect before you repeat it
    {}
    --- stderr
    error: the API answered 301 Moved Permanently
    ");
    assert_eq!(upstream.received().len(), 1);
    snapshot!(sandbox.run(&["call", "api.json", "orders_list"]), @"
    exit 1
    --- stderr
    error: orders_list failed: the server answered 301 Moved Permanently, but it redirects more than 10 times
    ");
}

#[test]
fn a_write_whose_body_breaks_off_still_succeeded() {
    let upstream = Upstream::new(|_| {
        Sent::raw(|stream| drop(stream.write_all(b"HTTP/1.1 201 Created\r\nContent-Length: 99\r\n\r\n{")))
    });
    snapshot!(shop(&upstream).run(&["call", "api.json", "orders_create", "sku=a"]), @"
    exit 0
    --- stdout
    201 Created
    incomplete: its body broke off: end of file before message length reached
    ");
}

#[test]
fn the_rate_limit_refuses_what_cannot_wait() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--rate-limit", "2", "--timeout", "5"]);
    let outcomes: Vec<_> = (0..3).map(|_| client.tool("orders_list", json!({}))).collect();
    assert_has(outcomes[2].as_ref().unwrap_err(), &["--rate-limit"]);
    assert_eq!(upstream.received().len(), 2);
}

#[test]
fn a_slow_call_holds_up_no_other_and_can_be_cancelled() {
    let (closed, was_closed) = std::sync::mpsc::channel();
    let upstream = Upstream::new(move |request| match (request.path(), closed.clone()) {
        ("/orders", closed) => {
            Sent::raw(move |stream| closed.send(std::io::Read::read(stream, &mut [0]).unwrap_or(0)).unwrap())
        }
        _ => Sent::json(json!({"id": 1})),
    });
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--timeout", "600"]);
    let slow = client.start("tools/call", json!({"name": "orders_list"}));
    while upstream.received().is_empty() {
        std::thread::sleep(Duration::from_millis(5));
    }
    snapshot!(client.tool("orders_get", json!({"id": "1"})).unwrap(), @r#"
    200 OK
    {"id":1}
    "#);
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": slow}}));
    assert_eq!(was_closed.recv_timeout(Duration::from_secs(60)), Ok(0));
}

#[test]
fn the_server_ends_when_its_client_goes_away() {
    let upstream = Upstream::answering(json!({}));
    assert_eq!(shop(&upstream).run(&["mcp", "api.json"]).ok(), "");
}

/// An MCP server that has been piped a handshake and one call, with no line break after it, and then the end of input.
fn piped(sandbox: &Sandbox, flags: &[&str], tool: Value) -> Child {
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}, "clientInfo": {"name": "test", "version": "1"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": tool}),
    ];
    let mut command = sandbox.command(&[&["mcp", "api.json"], flags].concat());
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = messages.map(|message| message.to_string()).join("\n{ not JSON\n");
    server.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    server
}

fn recorded_calls(sandbox: &Sandbox) -> u64 {
    let store = apilens_store::Store::local(apilens_store::Home::at(&sandbox.path().join("state")));
    tokio::runtime::Runtime::new().unwrap().block_on(store.report(Default::default())).unwrap().total.calls
}

#[test]
fn a_piped_call_is_answered_however_long_it_takes() {
    let upstream = Upstream::new(|_| {
        // Longer than rmcp waits by itself.
        std::thread::sleep(Duration::from_secs(6));
        Sent::json(json!({"late": true}))
    });
    let sandbox = shop(&upstream);
    let output = piped(&sandbox, &[], json!({"name": "orders_list"})).wait_with_output().unwrap();
    assert_has(&Finished::from(output).ok(), &["200 OK", "late"]);
}

#[test]
fn a_piped_write_that_nobody_can_confirm_is_refused() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let server = piped(&sandbox, &["--confirm"], json!({"name": "orders_create", "arguments": {"sku": "a"}}));
    assert_has(&Finished::from(server.wait_with_output().unwrap()).ok(), &["confirmation could not be had"]);
    assert!(upstream.received().is_empty());
}

#[cfg(unix)]
#[test]
fn a_call_that_its_client_abandons_is_cancelled_and_recorded() {
    let (closed, was_closed) = std::sync::mpsc::channel();
    let upstream = Upstream::new(move |_| {
        let closed = closed.clone();
        Sent::raw(move |stream| closed.send(std::io::Read::read(stream, &mut [0]).unwrap_or(0)).unwrap())
    });
    let sandbox = shop(&upstream);
    let mut server = piped(&sandbox, &["--timeout", "600"], json!({"name": "orders_list"}));
    while upstream.received().is_empty() {
        std::thread::sleep(Duration::from_millis(5));
    }
    drop(server.stdout.take());
    assert_eq!(was_closed.recv_timeout(Duration::from_secs(60)), Ok(0));
    assert!(server.wait().unwrap().success());
    assert_eq!(recorded_calls(&sandbox), 1);
}

#[test]
fn a_home_that_cannot_be_written_still_gives_answers() {
    let upstream = Upstream::answering(orders(0..500));
    let sandbox = shop(&upstream);
    sandbox.write("state", "a file where the folder should be");
    assert_has(&sandbox.run(&["call", "api.json", "orders_list"]).ok(), &["Order number 0", "cannot show the rest"]);
    let written = sandbox.run(&["call", "api.json", "orders_create", "sku=a"]).ok();
    assert_has(&written, &["cannot show the rest", "do not repeat"]);
}

#[test]
fn a_corrupt_cache_is_rebuilt() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let search = || sandbox.run(&["search", "api.json", "place an order"]).ok();
    let first = search();
    let files: Vec<_> = std::fs::read_dir(sandbox.path().join("state/cache/documents"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert_eq!(files.len(), 2);
    for file in files {
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[40] ^= 1;
        std::fs::write(file, bytes).unwrap();
    }
    assert_eq!(search(), first);
}

#[test]
fn sixteen_processes_share_one_home() {
    let upstream = Upstream::answering(orders(0..500));
    let sandbox = shop(&upstream);
    std::thread::scope(|threads| {
        for _ in 0..16 {
            threads.spawn(|| {
                let result = handle(&sandbox.run(&["call", "api.json", "orders_list"]).ok());
                assert_has(&sandbox.run(&["read", &result, "--offset", "499"]).ok(), &["Order number 499"]);
            });
        }
    });
    assert_eq!(recorded_calls(&sandbox), 32);
}

#[test]
fn a_kill_in_mid_write_loses_no_earlier_result_or_history() {
    let upstream = Upstream::answering(orders(0..20_000));
    let sandbox = shop(&upstream);
    let result = handle(&sandbox.run(&["call", "api.json", "orders_list"]).ok());
    for answers_awaited in 1..6 {
        // Dropping the client kills its server, which is storing the other calls by then.
        let mut client = sandbox.mcp(&["api.json"]);
        (0..8).for_each(|_| _ = client.start("tools/call", json!({"name": "orders_list"})));
        (0..answers_awaited).for_each(|_| drop(client.receive()));
    }
    assert_has(&sandbox.run(&["read", &result, "--offset", "19999"]).ok(), &["Order number 19999"]);
    assert_has(&sandbox.run(&["stats"]).ok(), &["orders_list", "read_result"]);
}
