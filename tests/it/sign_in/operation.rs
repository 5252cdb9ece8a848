//! The login operation of a `.toml` file.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{SECRET, admitting, refused, requests_for, secured};
use crate::support::server::Server;
use crate::support::{Client, Received, Sandbox, Sent, Upstream, assert_has, assert_lacks};

const COOKIES: &str = "csrf = { cookie = 'csrftoken', header = 'X-CSRFToken' }";

/// Sessions are numbered from 1, and those up to `lapsed` are refused.
#[derive(Default)]
struct Sessions {
    made: usize,
    lapsed: usize,
}

impl Sessions {
    fn answer(&mut self, request: &Received) -> Sent {
        if request.path() == "/session" {
            if request.body.is_empty() || request.json()["password"] != SECRET {
                return refused();
            }
            self.made += 1;
            let answer = Sent::json(json!({"data": [{"token": format!("token-7731-{}", self.made)}]}));
            let answer = answer.header("Set-Cookie", format!("sid=sid-7731-{}; Path=/; HttpOnly", self.made));
            return answer.header("Set-Cookie", "csrftoken=csrf%3D7731; Path=/");
        }
        let cookies = request.header("cookie").unwrap_or_default();
        let session = (self.lapsed + 1..=self.made).find(|number| cookies.contains(&format!("sid=sid-7731-{number}")));
        match session.filter(|_| request.header("x-csrftoken") == Some("csrf=7731") && request.path() != "/vault") {
            Some(number) => Sent::json(json!({"session": number, "echo": cookies, "next": "fresh-7731"}))
                .header("Set-Cookie", "affinity=fresh-7731"),
            None => refused().status(403),
        }
    }
}

fn yard(sandbox: &Sandbox, password: &str, login: &str) -> (Upstream, Arc<Mutex<Sessions>>) {
    let sessions = Arc::new(Mutex::new(Sessions::default()));
    let shared = Arc::clone(&sessions);
    let api = Upstream::new(move |request| shared.lock().unwrap().answer(request));
    describe(sandbox, &api, Value::Null);
    configure(sandbox, "session_create", password, login);
    (api, sessions)
}

fn describe(sandbox: &Sandbox, api: &Upstream, scheme: Value) {
    let fields =
        json!({"type": "object", "properties": {"username": {"type": "string"}, "password": {"type": "string"}}});
    let csrf = json!({"name": "X-CSRFToken", "in": "header", "required": true});
    let paths = json!({
        "/session": {"post": {"operationId": "session_create", "requestBody": {"content": {"application/json": {"schema": fields}}}}},
        "/hive": {"get": {"operationId": "look"}, "post": {"operationId": "feed", "parameters": [csrf]}},
        "/vault": {"get": {"operationId": "vault"}},
    });
    sandbox.write("api.json", secured(&api.url(), paths, scheme).to_string());
}

fn configure(sandbox: &Sandbox, operation: &str, password: &str, login: &str) {
    let arguments = format!("arguments = {{ username = 'ann', password = '{password}' }}");
    let table = format!("[api.yard.login]\noperation = '{operation}'\n{arguments}\n{login}");
    sandbox.write("apis.toml", format!("mode = 'meta'\n[api.yard]\nsource = 'api.json'\n{table}"));
}

fn call(client: &mut Client, operation: &str) -> Result<String, String> {
    client.call(operation, json!({}))
}

#[test]
fn a_session_lasts_until_it_is_refused_and_its_cookies_are_hidden() {
    let sandbox = Sandbox::new();
    let (api, sessions) = yard(&sandbox, SECRET, COOKIES);
    let mut client = sandbox.mcp(&["apis.toml"]);
    assert!(api.received().is_empty(), "it logged in before a call needed that");
    for logins in [1, 2] {
        for operation in ["feed", "look"] {
            assert_lacks(&call(&mut client, operation).unwrap(), &["7731", SECRET]);
        }
        assert_has(api.last().header("cookie").unwrap(), &["affinity=fresh-7731"]);
        assert_eq!(requests_for(&api, "POST", "/session"), logins);
        sessions.lock().unwrap().lapsed = logins;
    }
}

#[test]
fn the_login_operation_is_no_tool() {
    let sandbox = Sandbox::new();
    let (api, _) = yard(&sandbox, SECRET, COOKIES);
    let mut client = sandbox.mcp(&["apis.toml"]);
    for name in ["session_create", "POST /session"] {
        assert_has(&call(&mut client, name).unwrap_err(), &["not available"]);
    }
    client.tool("run_script", json!({"code": "return await call('session_create', {})"})).unwrap_err();
    assert_lacks(&sandbox.run(&["dump-operations", "apis.toml"]).ok(), &["session"]);
    assert!(api.received().is_empty());
    sandbox.run(&["call", "apis.toml", "look", "--read-only"]).ok();
}

#[test]
fn each_caller_has_a_session_of_their_own() {
    let sandbox = Sandbox::new();
    let (api, _) = yard(&sandbox, SECRET, COOKIES);
    let callers = "\n[caller.ann]\ntoken = 'token-of-ann-0123456789'\n[caller.bob]\ntoken = 'token-of-bob-0123456789'";
    sandbox.write("apis.toml", sandbox.read("apis.toml") + callers);
    let server = Server::start(&sandbox, &["apis.toml"]);
    for (name, session) in [("ann", 1), ("bob", 2), ("ann", 1), ("bob", 2)] {
        let token = format!("Bearer token-of-{name}-0123456789");
        server.tool("call_operation", json!({"operation": "look"}), &[("Authorization", &token)]).unwrap();
        assert_has(api.last().header("cookie").unwrap(), &[&format!("sid-7731-{session}")]);
    }
}

#[test]
fn a_refused_login_is_tried_once_however_many_calls_wait() {
    let sandbox = Sandbox::new();
    let (api, _) = yard(&sandbox, "mistyped-7731", COOKIES);
    let mut client = sandbox.mcp(&["apis.toml"]);
    let code = "await Promise.allSettled([1, 2, 3, 4].map(() => call('look', {}))); return await call('look', {})";
    assert_has(&client.tool("run_script", json!({"code": code})).unwrap_err(), &["so that the account is not locked"]);
    sandbox.run(&["call", "apis.toml", "look"]).failed(1);
    assert_eq!(api.received().len(), 1);
    configure(&sandbox, "session_create", SECRET, COOKIES);
    sandbox.run(&["call", "apis.toml", "look"]).ok();
}

#[test]
fn a_forbidden_operation_costs_one_renewal_and_keeps_no_other_from_its_own() {
    let sandbox = Sandbox::new();
    let (api, sessions) = yard(&sandbox, SECRET, COOKIES);
    let mut client = sandbox.mcp(&["apis.toml"]);
    for _ in 0..3 {
        call(&mut client, "look").unwrap();
        call(&mut client, "vault").unwrap_err();
    }
    assert_eq!(requests_for(&api, "POST", "/session"), 2);
    sessions.lock().unwrap().lapsed = 2;
    call(&mut client, "look").unwrap();

    sessions.lock().unwrap().lapsed = 100;
    for operation in ["look", "feed", "look", "vault", "feed"] {
        call(&mut client, operation).unwrap_err();
    }
    assert_eq!(requests_for(&api, "POST", "/session"), 5);
}

#[test]
fn a_token_goes_where_the_document_or_the_prefix_says() {
    let sandbox = Sandbox::new();
    let (api, _) = yard(&sandbox, SECRET, "");
    let key = json!({"type": "apiKey", "in": "header", "name": "X-Auth"});
    let cases = [
        (Value::Null, "", "authorization", "Bearer token-7731-"),
        (key.clone(), "", "x-auth", "token-7731-"),
        (key, "prefix = 'JWT'", "authorization", "JWT token-7731-"),
    ];
    for (scheme, prefix, header, start) in cases {
        describe(&sandbox, &api, scheme);
        configure(&sandbox, "POST /session", SECRET, &format!("token = 'data.0.token'\n{prefix}"));
        assert_lacks(&sandbox.run(&["call", "apis.toml", "look", "-v"]).to_string(), &["7731", SECRET]);
        assert!(api.last().header(header).unwrap().starts_with(start), "{:?}", api.last());
        assert_eq!(api.last().header("cookie"), None);
    }
    configure(&sandbox, "session_create", SECRET, "token = 'access'");
    assert_has(&sandbox.run(&["call", "apis.toml", "look"]).failed(1), &["200 OK with no token at `access`"]);
}

#[test]
fn a_login_route_also_opens_the_document() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| match (request.path(), admitting(request, "Bearer granted-7731")) {
        ("/enter", _) => Sent::bytes("text/plain", "granted-7731\n"),
        ("/openapi.json", Sent::Whole { status: 200, .. }) => {
            Sent::json(secured("/", json!({"/hive": {"get": {"operationId": "look"}}}), Value::Null))
        }
        (_, answer) => answer,
    });
    configure(&sandbox, "POST /enter", SECRET, "token = '.'");
    sandbox.write("apis.toml", sandbox.read("apis.toml").replace("api.json", &api.url()));
    assert_has(&sandbox.run(&["call", "apis.toml", "look"]).ok(), &["buzzing"]);
}

#[test]
fn a_write_that_is_done_is_not_repeated_when_its_result_is_forbidden() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| match request.path() {
        "/session" => Sent::json(json!({})).header("Set-Cookie", "sid=sid-7731"),
        "/hive" => Sent::json(json!({})).status(303).header("Location", "/vault"),
        _ => refused().status(403),
    });
    describe(&sandbox, &api, Value::Null);
    configure(&sandbox, "session_create", SECRET, COOKIES);
    sandbox.run(&["call", "apis.toml", "feed"]);
    assert_eq!(requests_for(&api, "POST", "/hive"), 1);
}

#[test]
fn a_form_that_is_shown_again_is_no_session() {
    let sandbox = Sandbox::new();
    let form = "<html>Try again: <input TYPE='password'></html>";
    let api = Upstream::new(move |_| Sent::bytes("text/html", form).header("Set-Cookie", "sid=sid-7731"));
    describe(&sandbox, &api, Value::Null);
    configure(&sandbox, "session_create", SECRET, "");
    assert_has(&sandbox.run(&["call", "apis.toml", "look"]).failed(1), &["set no session cookie"]);
    assert_eq!(api.received().len(), 1);
}

#[test]
fn a_visitors_cookie_beside_a_refusal_is_no_session() {
    let refusals: [fn() -> Sent; 2] = [
        || Sent::json(json!({})).status(302).header("Location", "/session?error"),
        || Sent::json(json!({"success": false})),
    ];
    for refusal in refusals {
        let sandbox = Sandbox::new();
        let api = Upstream::new(move |request| match &*request.method {
            "POST" => refusal().header("Set-Cookie", "sid=visitor-7731"),
            _ => Sent::bytes("text/html", "<input type=password>"),
        });
        describe(&sandbox, &api, Value::Null);
        configure(&sandbox, "session_create", SECRET, "");
        (0..3).for_each(|_| drop(sandbox.run(&["call", "apis.toml", "look"]).failed(1)));
        assert_eq!(requests_for(&api, "POST", "/session"), 1);
    }
}

#[test]
fn a_write_that_is_led_to_the_login_fails_and_the_next_call_logs_in() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| match request.path() {
        "/session" => Sent::json(json!({})).header("Set-Cookie", "sid=sid-7731"),
        _ => Sent::json(json!({})).status(302).header("Location", "/session?next=/hive"),
    });
    describe(&sandbox, &api, Value::Null);
    configure(&sandbox, "session_create", SECRET, COOKIES);
    let mut client = sandbox.mcp(&["apis.toml"]);
    for count in [1, 2] {
        assert_has(&call(&mut client, "feed").unwrap_err(), &["led to its login"]);
        assert_eq!([requests_for(&api, "POST", "/session"), requests_for(&api, "POST", "/hive")], [count; 2]);
    }
}

#[test]
fn a_logins_password_follows_no_redirect_to_another_origin() {
    let sandbox = Sandbox::new();
    let other = Upstream::answering(json!({}));
    let target = other.url();
    let api = Upstream::new(move |_| Sent::json(json!({})).status(307).header("Location", &*target));
    describe(&sandbox, &api, Value::Null);
    configure(&sandbox, "session_create", SECRET, "");
    sandbox.run(&["call", "apis.toml", "look"]).failed(1);
    configure(&sandbox, &format!("POST {}/session", other.url()), SECRET, "");
    assert_has(&sandbox.run(&["call", "apis.toml", "look"]).failed(2), &["on its origin"]);
    assert!(other.received().is_empty());
}

#[test]
fn a_faulty_login_table_is_an_error_at_start() {
    let sandbox = Sandbox::new();
    yard(&sandbox, SECRET, "");
    let cases = [
        ("session_creat", "", "session_create"),
        ("session_create", "tokn = 'a'", "unknown key `tokn`"),
        ("look", "", "[api.yard.login]"),
        ("session_create", "csrf = { cookie = 'a', header = 'b c' }", "cannot be the name of a header"),
    ];
    for (operation, login, cause) in cases {
        configure(&sandbox, operation, SECRET, login);
        let error = sandbox.run(&["dump-operations", "apis.toml"]).failed(2);
        assert_has(&error, &[cause]);
        assert_lacks(&error, &[SECRET]);
    }
}
