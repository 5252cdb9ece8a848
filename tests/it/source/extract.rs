//! The `extract` command. What it finds in source is tested in its own crate.

use super::{BROKEN, orders, write_project};
use crate::support::{Sandbox, assert_has, snapshot};

const WRITE: [&str; 4] = ["extract", "shop", "-o", "docs/api.json"];
const CHECK: [&str; 5] = ["extract", "shop", "-o", "docs/api.json", "--check"];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    write_project(&sandbox, "shop");
    sandbox
}

#[test]
fn the_document_goes_to_stdout_and_the_account_to_stderr() {
    let sandbox = project();
    let unknowable = "orders.get(process.env.ROUTE, (c) => c.text('hi'));";
    sandbox.write("shop/src/orders.ts", orders(&[]) + unknowable);
    let run = sandbox.run(&["extract", "shop"]);
    assert_has(&run.stderr, &["warning: src/orders.ts:11: ", "2 routes in 2 files"]);
    let printed = run.ok();
    assert_has(&printed, &["\"openapi\": \"3.1", "\"/orders\""]);

    assert_eq!(sandbox.run(&WRITE).ok(), "");
    assert_eq!(sandbox.read("docs/api.json"), printed);
    assert_eq!(sandbox.path().join("docs").read_dir().unwrap().count(), 1);
    let report = sandbox.run(&[&CHECK[..], &["--json"]].concat()).json();
    assert_eq!((report["coverage"]["routes"].as_u64(), report["gaps"][0]["line"].as_u64()), (Some(2), Some(11)));
}

#[test]
fn check_lists_what_changed_and_writes_nothing() {
    let sandbox = project();
    assert_has(&sandbox.run(&CHECK).stdout, &["does not exist"]);
    sandbox.run(&CHECK).failed(1);
    sandbox.run(&WRITE).ok();
    let reformatted = format!("\u{FEFF}{}", sandbox.read("docs/api.json").replace('\n', "\r\n "));
    sandbox.write("docs/api.json", &reformatted);
    sandbox.run(&CHECK).ok();
    sandbox.run(&WRITE).ok();

    sandbox.write("shop/src/orders.ts", orders(&["late"]).replace("sku", "item"));
    let stale = sandbox.run(&CHECK);
    assert_has(&stale.stdout, &["added GET /orders/late", "changed POST /orders", "sku"]);
    assert_has(&stale.failed(1), &["out of date"]);
    assert_eq!(sandbox.read("docs/api.json"), reformatted);
}

#[test]
fn a_syntax_error_or_no_routes_never_costs_the_document() {
    let sandbox = project();
    sandbox.run(&WRITE).ok();
    let whole = sandbox.read("docs/api.json");
    sandbox.write("shop/src/orders.ts", BROKEN);
    snapshot!(sandbox.run(&WRITE), @"
    exit 1
    --- stderr
    warning: src/orders.ts:2: syntax error: Unexpected token
    warning: src/index.ts:5: the routes mounted here are left out: it is computed when the program runs
    1 route in 1 file, 0 described; 2 gaps
    request bodies typed: 0 of 0; JSON response envelopes found: 1 of 1; schemas unresolved: 0
    error: docs/api.json was left as it is, because some source cannot be read:
    src/orders.ts:2: syntax error: Unexpected token
    ");
    sandbox.run(&CHECK).failed(1);
    assert_has(&sandbox.run(&["extract", "shop"]).stderr, &["routes may be missing"]);

    sandbox.write("shop/src/orders.ts", "");
    sandbox.write("shop/src/index.ts", "");
    snapshot!(sandbox.run(&WRITE), @"
    exit 1
    --- stderr
    error: no routes found in shop
    tried src/index.ts
    name the file that creates or serves the app, or a folder that holds it; Hono, Express, Fastify, NestJS and Next.js are read
    ");
    assert_eq!(sandbox.read("docs/api.json"), whole);
}

#[test]
fn the_source_is_never_the_output() {
    let sandbox = project();
    for output in ["shop/src/index.ts", "shop/package.json", "shop"] {
        assert_has(&sandbox.run(&["extract", "shop", "-o", output]).failed(2), &["part of the source"]);
    }
    assert_has(&sandbox.run(&["extract", "gone"]).failed(1), &["gone"]);
}

#[test]
fn a_torn_document_is_replaced_and_another_kind_of_file_is_not() {
    let sandbox = Sandbox::new();
    write_project(&sandbox, "app");
    sandbox.write("README.md", "Our own words");
    sandbox.run(&["extract", "app", "-o", "README.md"]).failed(2);
    assert_eq!(sandbox.read("README.md"), "Our own words");
    sandbox.write("openapi.json", "{\n<<<<<<< HEAD\n");
    sandbox.run(&["extract", "app", "-o", "openapi.json"]).ok();
    assert_has(&sandbox.read("openapi.json"), &["/orders"]);
}

#[test]
fn the_source_is_read_and_not_run() {
    let sandbox = Sandbox::new();
    let code = "import { writeFileSync } from 'node:fs'\nimport { Hono } from 'hono'\nwriteFileSync('ran.txt', 'yes')\n\
                export default new Hono().get('/ping', (c) => c.text('pong'))";
    sandbox.write("index.ts", code);
    assert!(sandbox.run(&["extract", "."]).ok().contains("/ping"));
    assert!(!sandbox.path().join("ran.txt").exists());
}

/// Writes one of the extractor's own cases as a project.
fn case(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let source = format!("{}/crates/extract/tests/cases/{name}.ts", env!("CARGO_MANIFEST_DIR"));
    sandbox.write("api/index.ts", std::fs::read_to_string(source).unwrap());
    sandbox
}

#[test]
fn a_call_is_not_refused_for_inputs_that_were_only_inferred() {
    let calls: [(&str, &[&str]); 4] = [
        ("alternative-inputs", &["post_members", r#"body={"ids":["a"]}"#]),
        ("body-or-query", &["post_notes", "title=x"]),
        ("body-read-twice", &["post_send", "ticket=t", "text=x"]),
        ("body-read-twice", &["post_send", "ticket=t", "unlisted=x"]),
    ];
    for (name, call) in calls {
        case(name).run(&[&["call", "--mock", "api"], call].concat()).ok();
    }
    assert_has(&case("required-by-check").run(&["search", "api", "notes"]).ok(), &["get_notes(limit)"]);
}

#[test]
fn a_prefix_can_be_given_wherever_a_project_is_the_source() {
    let sandbox = case("runtime-base-path");
    assert_has(&sandbox.run(&["extract", "api"]).stderr, &["getRuntimeKey", "--prefix"]);
    assert_has(&sandbox.run(&["extract", "api", "--prefix", "/v2"]).ok(), &["\"/v2/admin/stats\""]);
    assert_has(&sandbox.run(&["describe", "api", "get_notes"]).ok(), &["GET /notes"]);
    assert_has(&sandbox.run(&["describe", "--prefix", "/v2", "api", "get_v2_notes"]).ok(), &["GET /v2/notes"]);
}
