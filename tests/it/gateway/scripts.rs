use serde_json::json;

use super::{paged_orders, shop};
use crate::support::{Sent, Upstream, assert_has, assert_lacks, snapshot, transcript};

fn run(upstream: &Upstream, flags: &[&str], code: &str) -> Result<String, String> {
    shop(upstream).mcp(&[&["api.json"], flags].concat()).tool("run_script", json!({"code": code}))
}

#[test]
fn only_the_return_value_reaches_the_model() {
    let upstream = paged_orders(25);
    let code = "const all = await call('orders_list', {}, {pages: 9});\n\
                const each = await Promise.all(all.slice(0, 3).map(() => call('orders_list', {page: 3, limit: 10})));\n\
                return {orders: all.length, fetched: each.length};";
    assert_eq!(run(&upstream, &[], code).unwrap(), "OK\n{\"orders\":25,\"fetched\":3}");

    let sandbox = shop(&upstream);
    sandbox.write("count.js", format!("\u{feff}{}", code.replace('\n', "\r\n")));
    assert_eq!(
        sandbox.run(&["run", "api.json", "count.js", "--json"]).json()["data"],
        json!({"orders": 25, "fetched": 3})
    );
}

#[test]
fn a_script_that_saw_part_of_a_list_is_said_to_have() {
    let upstream = paged_orders(25);
    snapshot!(run(&upstream, &[], "return (await call('orders_list')).length").unwrap(), @r#"
    OK
    partial: orders_list; see {pages:"all"}
    10
    "#);
    let by_hand =
        "let n = 0; for (const page of [1, 2, 3]) n += (await call('orders_list', {page, limit: 10})).length; return n";
    assert_eq!(run(&upstream, &[], by_hand).unwrap(), "OK\n25");
}

#[test]
fn calls_pass_the_same_guards_and_show_no_secret() {
    let upstream = Upstream::new(|request| Sent::json(json!({"seen": request.header("authorization")})));
    let flags = ["--deny", "orders_delete", "--bearer-token", "script-secret"];
    snapshot!(
        run(&upstream, &flags, "await call('DELETE /orders/1')").unwrap_err(),
        @"the script failed at line 1: DELETE /orders/1 is not available: this server's selection leaves it out."
    );
    snapshot!(run(&upstream, &flags, "await call('orders_list', {pge: 1})").unwrap_err(), @"
    the script failed at line 1: orders_list was not called:
    - pge is not an argument. Did you mean page?
    - Its arguments: state, page, limit
    ");
    assert_lacks(
        &run(&upstream, &flags, "return [...(await call('orders_list')).seen].join('')").unwrap(),
        &["script-secret"],
    );
    assert_eq!(upstream.received().len(), 1);
}

#[test]
fn a_failure_gives_its_line_and_the_writes_that_were_done() {
    let upstream = Upstream::new(|request| {
        Sent::json(json!({"why": "locked"})).status(if request.method == "POST" { 201 } else { 409 })
    });
    let fault = run(&upstream, &[], "await call('orders_create', {sku: 'a'});\nawait call('orders_get', {id: 1});")
        .unwrap_err();
    snapshot!(fault, @r#"
    These writes had already been sent:
    - orders_create (POST /orders): 201
    the script failed at line 2: orders_get answered 409 Conflict {"why":"locked"}
    "#);
}

#[test]
fn runaways_end_and_the_server_goes_on() {
    let upstream = paged_orders(1);
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--script-timeout", "2", "--script-calls", "5"]);
    let mut run = |code: &str| client.tool("run_script", json!({"code": code})).unwrap_err();
    let runaways = [
        "for (;;) {}",
        "const f = () => f() + 1; f()",
        "await new Promise(() => {})",
        "for (;;) await call('orders_list')",
    ];
    snapshot!(transcript(runaways, |code| run(code)), @"
    > for (;;) {}
    stopped at the time limit of 2s; look for an endless loop, or work on less data
    > const f = () => f() + 1; f()
    the script failed at line 1: RangeError: Maximum call stack size exceeded
    > await new Promise(() => {})
    the script awaits a promise that can never settle; only call, request and sleep give it something to wait for
    > for (;;) await call('orders_list')
    stopped because a script may make at most 5 calls; ask for larger pages, or split the work
    ");
    // The machine's speed decides whether memory or time runs out first.
    assert_has(&run("const all = []; for (;;) all.push(new Uint8Array(1 << 26).fill(1))"), &["limit"]);
    snapshot!(client.tool("orders_list", json!({"jq": "last(repeat(1))"})).unwrap_err(), @"
    200 OK · result [HANDLE] (try again with read_result)
    stopped at the time limit of 2s; look for an endless loop, or work on less data
    ");
    assert_eq!(client.tool("run_script", json!({"code": "return 1"})).unwrap(), "OK\n1");
}

#[test]
fn a_script_has_no_way_out_but_its_calls() {
    let upstream = Upstream::answering(json!({}));
    let code = "const globals = ['fetch', 'XMLHttpRequest', 'WebSocket', 'require', 'process', 'std', 'os'];\n\
                const modules = await Promise.allSettled(['std', 'os', 'fs', './api.json'].map(name => import(name)));\n\
                return [...globals.filter(name => globalThis[name]), ...modules.filter(module => module.value)];";
    assert_eq!(run(&upstream, &[], code).unwrap(), "OK\n[]");
}
