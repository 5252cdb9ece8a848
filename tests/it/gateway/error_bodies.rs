//! Failures that come with a status of success, and the answers that only look like one.

use serde_json::{Value, json};

use super::{outcome, single};
use crate::support::{Sandbox, Sent, Upstream, assert_has, snapshot, transcript};

/// Those of the bodies that are, or are not, taken for an error when `GET /{path}` gives them with status 200.
fn judged(path: &str, bodies: &[Value], as_error: bool) -> Vec<String> {
    let answers = bodies.to_vec();
    let upstream = Upstream::new(move |request| {
        Sent::json(answers[request.query("case").unwrap().parse::<usize>().unwrap()].clone())
    });
    let sandbox = Sandbox::new();
    let operation = json!({"operationId": "it", "parameters": [{"name": "case", "in": "query"}]});
    sandbox.api(&upstream, json!({path: {"get": operation}}));
    let mut client = sandbox.mcp(&["api.json"]);
    let cases = bodies.iter().enumerate();
    let picked = cases.filter(|(case, _)| client.tool("it", json!({"case": case})).is_err() == as_error);
    picked.map(|(_, body)| body.to_string()).collect()
}

#[test]
fn an_error_is_told_in_the_forms_that_apis_give_it() {
    let errors = [
        json!({"ok": false, "error": "missing_scope", "needed": "chat:write", "provided": "identify"}),
        json!({"ok": false, "error_code": 403, "description": "Forbidden: bot was kicked"}),
        json!({"success": false, "errors": [{"code": 7003, "message": "No route"}], "messages": [], "result": null}),
        json!({"success": "false", "message": "Session expired"}),
        json!({"stat": "fail", "code": 100, "message": "Invalid key"}),
        json!({"status": "error", "errorType": "bad_data", "error": "parse error at char 4"}),
        json!({"status": "REQUEST_DENIED", "error_message": "The key is invalid.", "results": []}),
        json!({"status": "OVER_QUERY_LIMIT", "results": []}),
        json!({"status": false, "message": "Invalid key"}),
        json!({"result": "error", "error-type": "unsupported-code"}),
        json!({"Response": "False", "Error": "Incorrect id."}),
        json!({"code": 401, "msg": "Not signed in", "data": null}),
        json!({"errcode": 40013, "errmsg": "invalid appid"}),
        json!({"error": "slow down", "retry_after": 30}),
        json!({"error": {"code": "badtoken", "info": "Invalid token."}, "servedby": "web-3"}),
        json!({"jsonrpc": "2.0", "id": 4, "error": {"code": -32602, "message": "Invalid params"}}),
        json!({"data": {"team": null}, "errors": [{"message": "Not allowed", "path": ["team"]}]}),
        json!({"data": {"rows": vec!["a row"; 9000]}, "errors": [{"message": "Timed out"}]}),
    ];
    assert_eq!(judged("/things", &errors, false), [""; 0]);
    assert_eq!(judged("/errors", &errors[..2], false), [""; 0]);
}

#[test]
fn a_record_of_something_that_failed_is_an_answer() {
    let answers = [
        json!({"id": 81, "status": "error", "error": "Out of memory"}),
        json!({"status": "failed", "error": "Out of memory"}),
        json!({"job": "nightly", "success": false, "error": "Disk full"}),
        json!({"uuid": "5b1c", "success": false, "error": "Disk full"}),
        json!({"deliveryId": "d-1", "ok": false, "error": "Timed out"}),
        json!({"name": "operations/7", "done": true, "error": {"code": 9, "message": "Failed"}}),
        json!({"state": "failure", "sha": "6dcb09b", "total_count": 2}),
        json!({"valid": false, "errors": ["jobs config should contain a script"]}),
        json!({"errors": [{"line": 3, "message": "Unknown owner"}], "warnings": []}),
        json!({"errors": 3}),
        json!({"errors": false, "took": 30, "items": [{"index": {"status": 201}}]}),
        json!({"ok": true, "warning": "superfluous_charset", "error": null}),
        json!({"errcode": 0, "errmsg": "ok"}),
        json!({"code": 200, "msg": "Done"}),
        json!({"status": false}),
        json!({"status": "ZERO_RESULTS", "results": []}),
        json!({"data": {"team": 1}, "errors": []}),
        json!([{"ok": false, "error": "One of many"}]),
    ];
    assert_eq!(judged("/things", &answers, true), [""; 0]);
    let reports = [
        json!({"errors": [{"line": 3, "message": "Unknown owner"}]}),
        json!({"success": false, "errors": ["The postcode has five digits"]}),
    ];
    for path in ["/owners/errors", "/addresses/validate", "/config:lint"] {
        assert_eq!(judged(path, &reports, true), [""; 0], "{path}");
    }
}

#[test]
fn a_field_for_an_error_may_say_that_there_is_none() {
    let answers = [
        json!({"ErrorCode": "None"}),
        json!({"ErrorCode": "NO_ERROR", "ErrorMessage": "All is well"}),
        json!({"errorCode": 0, "errorMessage": "Request processed"}),
        json!({"error_code": "0000", "message": "Sent"}),
        json!({"errorCode": 200, "requestId": "q-1"}),
        json!({"error": "ok"}),
        json!({"error": {"code": 0, "message": ""}}),
        json!({"errors": {"count": 0, "details": []}}),
    ];
    assert_eq!(judged("/things", &answers, true), [""; 0]);
    let errors = [
        json!({"error": {"code": 0, "message": "Database is down"}}),
        json!({"error": null, "errorMessage": "Database is down"}),
        json!({"success": false, "errorCode": "None"}),
        json!({"error": "失敗"}),
    ];
    assert_eq!(judged("/things", &errors, false), [""; 0]);
}

#[test]
fn a_report_on_a_job_or_a_validation_is_an_answer_unless_it_refuses_the_request() {
    let of_jobs = [
        json!({"status": "error", "error": "Out of memory"}),
        json!({"status": "FAILURE", "message": "Step 3 ended with code 1", "errorCode": 500}),
        json!({"success": false, "status": "failed", "error": "Disk full"}),
    ];
    let of_validations = [
        json!({"status": "error", "errors": [{"message": "Unexpected token"}]}),
        json!({"success": false, "error": "The postcode has five digits"}),
        json!({"errorCode": "E12", "errorMessage": "The checksum is wrong"}),
    ];
    let refusals = [
        json!({"status": "error", "message": "Job not found"}),
        json!({"status": "error", "code": 401, "message": "Who is this?"}),
        json!({"status": "REQUEST_DENIED"}),
        json!({"ok": false, "error": "invalid_auth"}),
    ];
    for (path, reports) in [("/jobs/7", &of_jobs), ("/imports/7/status", &of_jobs), ("/validateIban", &of_validations)]
    {
        assert_eq!(judged(path, reports, true), [""; 0], "{path}");
        assert_eq!(judged(path, &refusals, false), [""; 0], "{path}");
    }
    assert_eq!(judged("/codes/verify", &[json!({"success": false, "message": "Wrong code"})], false), [""; 0]);

    let upstream = Upstream::answering(of_jobs[0].clone());
    let schema = json!({"properties": {"status": {"enum": ["queued", "done", "error"]}}});
    let sandbox =
        single(&upstream, "post", json!({"responses": {"200": {"content": {"application/json": {"schema": schema}}}}}));
    assert_has(
        &sandbox.run(&["call", "api.json", "it", "--jq", ".error"]).ok(),
        &["something that failed", "Out of memory"],
    );
}

#[test]
fn no_way_of_shaping_hides_the_error() {
    let upstream = Upstream::answering(json!({"success": false, "message": "The card was declined"}));
    let sandbox = single(&upstream, "post", json!({}));
    let mut client = sandbox.mcp(&["api.json"]);
    let shapings = [json!({"fields": ["receipt"]}), json!({"jq": ".charges | length"})];
    snapshot!(transcript(shapings, |shaping| outcome(client.tool("it", shaping.clone()))), @r#"
    > {"fields":["receipt"]}
    error: 200 OK
    the body reports an error
    {"success":false,"message":"The card was declined"}
    > {"jq":".charges | length"}
    error: 200 OK
    the body reports an error
    {"success":false,"message":"The card was declined"}
    "#);
    let scripts = ["await call('it'); return 'paid'", "return (await request('it')).body.message"];
    snapshot!(transcript(scripts, |code| outcome(client.tool("run_script", json!({"code": code})))), @r#"
    > await call('it'); return 'paid'
    error: These writes had already been sent:
    - it (POST /it): 200 with an error
    the script failed at line 1: it answered 200 OK the body reports an error {"success":false,"message":"The card was declined"}
    > return (await request('it')).body.message
    OK
    writes: it 200 with an error

    The card was declined
    "#);
    for format in ["--json", "--raw", "--format=csv"] {
        let called = sandbox.run(&["call", "api.json", "it", format]);
        assert_has(&called.to_string(), &["exit 1", "declined"]);
    }
}

#[test]
fn a_web_page_is_an_answer_only_where_one_may_be_meant() {
    let page = |body: &str| Sent::bytes("text/html", format!("<!DOCTYPE html><html><body>{body}</body></html>"));
    let upstream = Upstream::new(move |request| match request.path() {
        "/sso/start" => page("Continue with your work account"),
        "/session/new" => page("Who are you?<input name=p type='password'>"),
        "/new" => page("The manual"),
        "/form" => page("Change it: <input type=\"password\">"),
        "/app" => page("Loading"),
        "/piece" => Sent::bytes("text/html", "<p>Hello</p>"),
        "/moved" => page("").status(301).header("Location", "/new"),
        "/either" => page("").status(303).header("Location", "/session/new"),
        _ => page("").status(302).header("Location", "/sso/start"),
    });
    let get = |media_types: &[&str]| {
        let content: Value = media_types.iter().map(|media_type| (*media_type, json!({}))).collect();
        json!({"get": {"responses": {"200": {"content": content}}}})
    };
    let (data, html) = ("application/json", "text/html");
    let paths = json!({
        "/undeclared": get(&[]), "/errors": get(&[data]), "/either": get(&[data, html]), "/app": get(&[data]),
        "/form": get(&[html]), "/moved": get(&[]), "/piece": get(&[data]),
    });
    let sandbox = Sandbox::new();
    sandbox.api(&upstream, paths.clone());
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    let routes = paths.as_object().unwrap().keys().map(|path| format!("GET {path}"));
    snapshot!("web_pages", transcript(routes, |route| outcome(client.call(route, json!({})))));
}
