//! How flags, an API's table and the top of the file are settled, and settled again while a server runs.

use serde_json::json;

use super::{orders, shop};
use crate::support::{Sandbox, Upstream, assert_has, assert_lacks, snapshot};

/// Writes `apis.toml`, with these keys at the top and in the tables of `a` and `b`.
fn configure(sandbox: &Sandbox, top: &str, a: &str, b: &str) {
    sandbox.write("apis.toml", format!("{top}\n[api.a]\nsource = 'api.json'\n{a}\n[api.b]\nsource = 'api.json'\n{b}"));
}

#[test]
fn a_tables_false_wins_over_the_top_and_a_flag_over_both() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    for switch in ["mock", "read_only", "confirm"] {
        configure(&sandbox, &format!("{switch} = true"), "", &format!("{switch} = false"));
        let is_sent = |arguments: &[&str]| {
            let before = upstream.received().len();
            sandbox.run(&[&["call", "apis.toml"], arguments].concat());
            upstream.received().len() > before
        };
        let flag = format!("--{}", switch.replace('_', "-"));
        let sent = [is_sent(&["a_purgeOrders"]), is_sent(&["b_purgeOrders"]), is_sent(&["b_purgeOrders", &flag])];
        assert_eq!(sent, [false, true, false], "{switch}");
    }
}

#[test]
fn a_key_for_the_whole_server_is_used_or_named() {
    let sandbox = shop(&Upstream::answering(json!({})));
    let overview = |flags: &[&str]| sandbox.run(&[&["mcp", "apis.toml"], flags].concat()).stderr;
    configure(&sandbox, "mode = 'direct'", "", "mode = 'meta'");
    assert_has(&overview(&[]), &["in meta mode"]);
    assert_has(&overview(&["--mode", "catalog"]), &["in catalog mode"]);
    configure(&sandbox, "", "mode = 'catalog'", "mode = 'meta'");
    snapshot!(overview(&[]), @"
    warning: mode in [api.b] is not used: it holds for the whole server, and [api.a] has set it
    Shop, Shop: 10 of 10 operations selected, 6 writes among them, in catalog mode
    ");
}

#[test]
fn safe_takes_operations_for_reads_by_pattern() {
    let sandbox = shop(&Upstream::answering(json!({})));
    configure(&sandbox, "read_only = true", "safe = ['*create']", "");
    let listed = sandbox.run(&["dump-operations", "apis.toml"]).ok();
    assert_has(&listed, &["a_orders_create"]);
    assert_lacks(&listed, &["b_orders_create", "delete"]);
}

#[test]
fn a_paging_rule_that_names_no_argument_is_an_error() {
    let sandbox = shop(&Upstream::answering(json!({})));
    let rule = "operation.orders_list.paging = { style = 'page', argument = 'pag' }";
    sandbox.write("apis.toml", format!("[api.shop]\nsource = 'api.json'\n{rule}"));
    snapshot!(sandbox.run(&["dump-operations", "apis.toml"]), @"
    exit 2
    --- stderr
    error: [api.shop.operation.orders_list]: its paging rule names `pag`, which is no argument that can choose a page. Did you mean page?
    ");
}

#[test]
fn a_view_that_cannot_tell_whether_it_saw_everything_answers_with_a_note() {
    let upstream = Upstream::answering(orders(0..3));
    let sandbox = shop(&upstream);
    let view = "view.count = { version = 1, operation = 'orders_list', pages = 1, jq = 'length' }";
    sandbox.write("apis.toml", format!("[api.shop]\nsource = 'api.json'\n{view}"));
    snapshot!(sandbox.run(&["call", "apis.toml", "count"]).ok(), @"
    200 OK
    may be partial: from 3 rows
    3
    ");
}

/// A named pipe stands for a source that keeps its reader's thread for as long as the test likes.
#[test]
#[cfg(unix)]
fn calls_are_answered_while_a_slow_source_is_loaded() {
    use std::io::Write;

    let upstream = Upstream::answering(json!({"id": 1}));
    let sandbox = shop(&upstream);
    let slow = sandbox.path().join("slow.json");
    assert!(std::process::Command::new("mkfifo").arg(&slow).status().unwrap().success());
    sandbox.write("apis.toml", "[api.shop]\nsource = 'api.json'");
    let mut client = sandbox.mcp(&["apis.toml"]);

    sandbox.write("apis.toml", "[api.shop]\nsource = 'slow.json'");
    // Opening returns once the server has begun to read.
    let mut pipe = std::fs::File::options().write(true).open(&slow).unwrap();
    assert_eq!(client.tool("orders_get", json!({"id": 1})).unwrap(), "200 OK\n{\"id\":1}");

    let renamed = sandbox.read("api.json").replace("orders/get", "orders/show");
    std::fs::rename(sandbox.write("next.json", &renamed), &slow).unwrap();
    pipe.write_all(renamed.as_bytes()).unwrap();
    drop(pipe);
    assert_eq!(client.receive()["method"], "notifications/tools/list_changed");
    client.tool("orders_show", json!({"id": 1})).unwrap();
}
