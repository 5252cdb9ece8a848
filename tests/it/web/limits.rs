//! `[caller.NAME]`: callers with limits of their own.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use jsonwebtoken::{Algorithm, Header};
use serde_json::{Value, json};

use super::callers::{issuer, key};
use crate::support::server::{Headers, Server};
use crate::support::{assert_has, shop, snapshot};

const SUPPORT: Headers = &[("Authorization", "Bearer token-of-support")];
const ADMIN: Headers = &[("Authorization", "Bearer token-of-admin")];
const SHOP: &str = "[api.shop]\nsource = 'api.json'\n";
const CALLERS: &str = "
    [caller.support]
    token = 'token-of-support'
    read_only = true
    tag = ['orders']
    [caller.admin]
    token = 'token-of-admin'
";

fn tool_names(server: &Server, headers: Headers) -> String {
    let listed = server.request("tools/list", json!({}), headers).json();
    let names = listed["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_callers_limits_bind_tools_scripts_and_views_and_no_one_else() {
    let (sandbox, upstream) = shop();
    let views = "
        [api.shop.view.drop]\nversion = 1\noperation = 'cancelOrder'
        [api.shop.view.headcount]\nversion = 1\ntags = ['orders']\nscript = 'return (await call(\"listStaff\")).id'
    ";
    sandbox.write("team.toml", format!("{SHOP}{views}{CALLERS}"));
    // A table's limits hold though its token is also given as a flag.
    let server = Server::start(&sandbox, &["team.toml", "--scripts", "--auth-token", "token-of-support"]);
    assert_eq!(tool_names(&server, SUPPORT), "listOrders getOrder headcount read_result run_read_script");

    let script = |name: &str| json!({"code": format!("return await call('{name}', {{id: '7'}})")});
    for (tool, arguments) in [
        ("cancelOrder", json!({"id": "7"})),
        ("drop", json!({"id": "7"})),
        ("listStaff", json!({})),
        ("run_script", script("cancelOrder")),
        ("run_read_script", script("GET /staff")),
    ] {
        assert_has(&server.tool(tool, arguments, SUPPORT).unwrap_err(), &["is not available"]);
    }
    assert!(upstream.received().is_empty());
    assert_has(&server.tool("headcount", json!({}), SUPPORT).unwrap(), &["7"]);
    server.tool("run_script", script("cancelOrder"), ADMIN).unwrap();
    assert_eq!(upstream.last().method, "DELETE");
    assert_eq!(server.request("tools/list", json!({}), &[]).status, 401);
}

#[test]
fn search_and_describe_show_only_what_the_caller_may_call() {
    let (sandbox, _upstream) = shop();
    sandbox.write("team.toml", format!("{SHOP}{CALLERS}"));
    let server = Server::start(&sandbox, &["team.toml", "--mode", "meta"]);
    let finds = |caller| {
        server.tool("search_operations", json!({"query": "cancel an order"}), caller).unwrap().contains("cancelOrder")
    };
    let describes = |caller| server.tool("describe_operation", json!({"operation": "cancelOrder"}), caller).is_ok();
    assert_eq!([finds(ADMIN), describes(ADMIN), finds(SUPPORT), describes(SUPPORT)], [true, true, false, false]);
}

#[test]
fn a_token_that_is_taken_out_of_the_file_stops_working_and_the_server_stays_shut() {
    let (sandbox, _upstream) = shop();
    sandbox.write("team.toml", format!("{SHOP}{CALLERS}"));
    let server = Server::start(&sandbox, &["team.toml"]);
    server.tool("listStaff", json!({}), ADMIN).unwrap();
    sandbox.write("team.toml", SHOP);
    server.logs_until("reloaded");
    for headers in [ADMIN, &[]] {
        assert_eq!(server.request("tools/list", json!({}), headers).status, 401);
    }
}

#[test]
fn a_token_is_revoked_even_when_the_rest_of_the_change_cannot_be_served() {
    let (sandbox, _upstream) = shop();
    sandbox.write("team.toml", format!("{SHOP}{CALLERS}"));
    let server = Server::start(&sandbox, &["team.toml"]);
    let callers = CALLERS.replace("token-of-admin", "${NOT_SET}");
    sandbox.write("team.toml", format!("[api.shop]\nsource = 'gone.json'\n{callers}"));
    server.logs_until("still serving");
    assert_eq!(server.request("tools/list", json!({}), ADMIN).status, 401);
    assert_eq!(
        tool_names(&server, SUPPORT).split(' ').take(3).collect::<Vec<_>>(),
        ["listOrders", "getOrder", "read_result"]
    );
}

#[test]
fn a_jwt_gets_what_any_of_its_scopes_and_roles_allow() {
    let (sandbox, _upstream) = shop();
    let issuer = issuer(Arc::new(AtomicU8::new(1)));
    let callers = "
        [caller.readers]\nscope = 'api://shop/orders.read'\nread_only = true\ndeny = ['listStaff']
        [caller.managers]\nrole = 'Manager'\nallow = ['cancel*', 'listStaff']
    ";
    sandbox.write("team.toml", format!("scripts = false\n{SHOP}{callers}"));
    let server = Server::start(&sandbox, &["team.toml", "--auth-issuer", &issuer.url(), "--auth-audience", "shop"]);
    let bearer = |mut claims: Value| {
        let usual =
            json!({"iss": issuer.url(), "aud": "shop", "sub": 7, "exp": jsonwebtoken::get_current_timestamp() + 600});
        claims.as_object_mut().unwrap().extend(usual.as_object().unwrap().clone());
        format!("Bearer {}", jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, &key(1)).unwrap())
    };
    for (claims, tools) in [
        (json!({"scp": "mail orders.read"}), "listOrders getOrder read_result"),
        (json!({"scope": "api://shop/orders.read"}), "listOrders getOrder read_result"),
        (json!({"realm_access": {"roles": ["Manager"]}}), "cancelOrder listStaff read_result"),
        (json!({"scp": "orders.read", "roles": ["Manager"]}), "listOrders getOrder cancelOrder listStaff read_result"),
    ] {
        assert_eq!(tool_names(&server, &[("Authorization", &bearer(claims.clone()))]), tools, "{claims}");
    }
    for claims in [json!({}), json!({"scope": "orders.read Manager"}), json!({"roles": ["Manager of nothing"]})] {
        let answer = server.request("tools/list", json!({}), &[("Authorization", &bearer(claims.clone()))]);
        assert_eq!(answer.status, 403, "{claims}");
    }
}

#[test]
fn a_table_that_could_admit_more_than_was_meant_is_refused() {
    let (sandbox, _upstream) = shop();
    let refusal = |tables: &str| {
        sandbox.write("team.toml", format!("{SHOP}{tables}"));
        let said = sandbox.run(&["serve", "team.toml", "--listen", "127.0.0.1:0"]).failed(2);
        format!("{}\n", said.lines().last().unwrap())
    };
    let refusals = [
        "[caller.a]\nread_only = true",
        "[caller.a]\ntoken = 'x'\nrole = 'y'",
        "[caller.a]\ntoken = 'x'\nreadonly = true",
        "[caller.a]\ntoken = 'x'\nallow = []",
        "[caller.a]\ntoken = 'x'\n[caller.b]\ntoken = 'x'",
        "[caller.a]\nscope = 'x'",
        "[caller.a]\ntoken = '${NOT_SET}'",
    ];
    snapshot!(refusals.map(refusal).concat(), @r#"
    error: team.toml: [caller.a] needs one of `token`, `scope` and `role`, and it cannot be empty
    error: team.toml: [caller.a] needs one of `token`, `scope` and `role`, and it cannot be empty
    error: team.toml line 5: unknown key `readonly`. Did you mean read_only?
    error: team.toml: [caller.a] has an empty `tag` or `allow`; leave it out to allow all, or write deny = ["*"]
    error: team.toml: [caller.a] and [caller.b] have the same token
    error: [caller.a] names a scope or a role, which needs --auth-issuer
    error: team.toml line 4: the environment variable NOT_SET is not set
    "#);
    // Only a server needs the callers' tokens.
    sandbox.run(&["call", "team.toml", "listStaff"]).ok();
}
