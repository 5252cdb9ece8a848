use serde_json::{Value, json};

use super::{json_body, shop, single};
use crate::support::server::{Server, tool_text};
use crate::support::{Client, Redis, Sandbox, Sent, Upstream, assert_has, assert_lacks, free_port, snapshot};

const SERVER: [&str; 6] = ["mcp", "api.json", "--confirm", "--scripts", "--bearer-token", "top-secret-token"];

fn order(sku: &str) -> Value {
    json!({"name": "orders_create", "arguments": {"sku": sku}})
}

/// The call again, with an answer to the question that `asked` holds.
fn answering(mut call: Value, asked: &Value, action: &str) -> Value {
    call["requestState"] = asked["result"]["requestState"].clone();
    call["inputResponses"] = json!({"confirm": {"action": action, "content": {}}});
    call
}

#[test]
fn an_earlier_client_is_asked_during_the_call() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = Client::legacy(sandbox.command(&SERVER), json!({"elicitation": {}}));
    for (action, sent) in [("decline", 0), ("cancel", 0), ("accept", 1)] {
        client.start("tools/call", order("a"));
        let question = client.receive();
        let message = question["params"]["message"].as_str().unwrap();
        snapshot!(message, @r#"
        Send this request?

        POST http://127.0.0.1:[PORT]/orders
        accept: application/json, */*;q=0.5
        content-type: application/json
        authorization: Bearer [apilens:redacted]

        {"sku":"a"}
        "#);
        assert_lacks(message, &["top-secret-token"]);
        client.send(json!({"id": question["id"], "result": {"action": action, "content": {}}}));
        assert_eq!((client.receive()["result"]["isError"] == true, upstream.received().len()), (sent == 0, sent));
    }
}

#[test]
fn a_modern_clients_answer_counts_once_and_for_that_request_only() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = Client::modern(sandbox.command(&SERVER), json!({"elicitation": {"form": {}}}));
    let asked = client.request("tools/call", order("a"));
    assert_eq!(asked["result"]["resultType"], "input_required");
    for (sku, is_sent, total) in [("other", false, 0), ("a", true, 1), ("a", false, 1)] {
        let outcome = client.request("tools/call", answering(order(sku), &asked, "accept"));
        assert_eq!((outcome["result"]["isError"] != true, upstream.received().len()), (is_sent, total), "{outcome}");
    }
}

fn script(code: &str) -> Value {
    json!({"name": "run_script", "arguments": {"code": code}})
}

const TWO_ORDERS: &str = "await call('orders_list'); for (const sku of ['a', 'b']) await call('orders_create', {sku})";

fn modern(sandbox: &Sandbox, arguments: &[&str]) -> impl FnMut(Value) -> Value + use<> {
    let mut client = Client::modern(sandbox.command(arguments), json!({"elicitation": {}}));
    move |call| client.request("tools/call", call)
}

/// The last line of a question, which is the request's body.
fn body_in(question: &Value) -> String {
    question["params"]["message"].as_str().unwrap().lines().last().unwrap().into()
}

/// Accepts every question of a 2026-07-28 call. Gives the bodies that were shown, and the result.
fn approve_in_rounds(mut send: impl FnMut(Value) -> Value, call: &Value) -> (Vec<String>, String) {
    let (mut shown, mut response) = (vec![], send(call.clone()));
    while response["result"]["resultType"] == "input_required" {
        shown.push(body_in(&response["result"]["inputRequests"]["confirm"]));
        response = send(answering(call.clone(), &response, "accept"));
    }
    (shown, tool_text(&response).unwrap())
}

/// The same for an earlier client. `exchange` sends an answer, if there is one, and gives the next message.
fn approve_in_call(mut exchange: impl FnMut(Option<Value>) -> Value) -> (Vec<String>, String) {
    let (mut shown, mut message) = (vec![], exchange(None));
    while message["method"] == "elicitation/create" {
        shown.push(body_in(&message));
        message = exchange(Some(json!({"id": message["id"], "result": {"action": "accept", "content": {}}})));
    }
    (shown, tool_text(&message).unwrap())
}

fn approve_by_handshake([called, answered]: [&Server; 2], call: &Value) -> (Vec<String>, String) {
    let session = called.initialize(json!({"elicitation": {}}), &[]).header("mcp-session-id");
    let headers = [("MCP-Protocol-Version", "2025-11-25"), ("Mcp-Session-Id", &session)];
    let mut stream = called.post(json!({"id": 5, "method": "tools/call", "params": call}), &headers);
    approve_in_call(|answer| {
        answer.into_iter().for_each(|answer| assert_eq!(answered.post(answer, &headers).status, 202));
        stream.event()
    })
}

/// On each transport and generation, the call sends `reads` reads, and just the writes that it shows.
#[track_caller]
fn check_everywhere(sandbox: &Sandbox, upstream: &Upstream, source: &str, call: Value, reads: usize, bodies: &[&str]) {
    let arguments = ["mcp", source, "--confirm", "--scripts", "--mode", "meta"];
    let server = Server::start(sandbox, &arguments[1..]);
    let ways: [&dyn Fn() -> (Vec<String>, String); 4] = [
        &|| approve_in_rounds(modern(sandbox, &arguments), &call),
        &|| approve_in_rounds(|call| server.request("tools/call", call, &[]).json(), &call),
        &|| approve_by_handshake([&server; 2], &call),
        &|| {
            let mut client = Client::legacy(sandbox.command(&arguments), json!({"elicitation": {}}));
            client.start("tools/call", call.clone());
            approve_in_call(|answer| {
                answer.into_iter().for_each(|answer| client.send(answer));
                client.receive()
            })
        },
    ];
    for way in ways {
        let before = upstream.received().len();
        let (mut shown, result) = way();
        let received = upstream.received().split_off(before);
        let mut sent: Vec<_> = received.iter().filter(|one| one.method == "POST").map(|one| one.text()).collect();
        shown.sort();
        sent.sort();
        assert_eq!(json!([shown, sent, received.len()]), json!([bodies, bodies, reads + bodies.len()]), "{result}");
    }
}

#[test]
fn a_script_or_a_view_makes_several_writes_each_shown_and_sent_once() {
    let upstream = Upstream::answering(json!({}));
    let (sandbox, bodies) = (shop(&upstream), [r#"{"sku":"a"}"#, r#"{"sku":"b"}"#]);
    check_everywhere(&sandbox, &upstream, "api.json", script(TWO_ORDERS), 1, &bodies);
    let together = script("await Promise.all(['a', 'b'].map(sku => call('orders_create', {sku})))");
    check_everywhere(&sandbox, &upstream, "api.json", together, 0, &bodies);

    let views = format!(
        "[api.shop]\nsource = 'api.json'\n\
         [api.shop.view.both]\nversion = 1\nsafe = false\nscript = \"{TWO_ORDERS}\"\n\
         [api.shop.view.one]\nversion = 1\noperation = 'orders_create'\nparameters.sku = {{ type = 'string' }}"
    );
    sandbox.write("apis.toml", views);
    let view = json!({"name": "call_operation", "arguments": {"operation": "both"}});
    check_everywhere(&sandbox, &upstream, "apis.toml", view, 1, &bodies);
    let through_views = script("for (const sku of ['a', 'b']) await call('one', {sku})");
    check_everywhere(&sandbox, &upstream, "apis.toml", through_views, 0, &bodies);
}

#[test]
fn each_page_of_a_post_is_shown_and_sent_once() {
    let upstream = Upstream::new(|request| match request.json().get("cursor") {
        None => Sent::json(json!({"items": [{"id": 1}, {"id": 2}], "next_cursor": "c2"})),
        Some(_) => Sent::json(json!({"items": [{"id": 3}], "next_cursor": null})),
    });
    let body = json_body(json!({"type": "object", "properties": {"q": {}, "cursor": {"type": "string"}}}));
    let sandbox = single(&upstream, "post", json!({"requestBody": body}));
    let call =
        json!({"name": "call_operation", "arguments": {"operation": "it", "arguments": {"q": 1}, "pages": "all"}});
    check_everywhere(&sandbox, &upstream, "api.json", call, 0, &[r#"{"q":1,"cursor":"c2"}"#, r#"{"q":1}"#]);
}

#[test]
fn an_answer_resumes_only_its_own_call_and_only_once() {
    let upstream = Upstream::answering(json!({}));
    let (sandbox, call) = (shop(&upstream), script(TWO_ORDERS));
    let server =
        Server::start(&sandbox, &["api.json", "--confirm", "--scripts", "--auth-token", "ann", "--auth-token", "bob"]);
    let send = |call, token| server.request("tools/call", call, &[("Authorization", token)]).json();
    let first = send(call.clone(), "Bearer ann");
    let yes = answering(call.clone(), &first, "accept");
    let strays = [
        (yes.clone(), "Bearer bob"),
        (answering(script("await call('orders_list')"), &first, "accept"), "Bearer ann"),
        (answering(call.clone(), &json!({"result": {"requestState": ""}}), "accept"), "Bearer ann"),
    ];
    for (stray, token) in strays {
        assert_has(&tool_text(&send(stray, token)).unwrap_err(), &["No call waits", "No write of it is on record"]);
    }
    assert_eq!(send(answering(call.clone(), &first, "nonsense"), "Bearer ann"), first);
    assert_eq!(upstream.received().len(), 1);

    let second = send(yes.clone(), "Bearer ann");
    assert_has(
        &tool_text(&send(yes, "Bearer ann")).unwrap_err(),
        &["No call waits", "orders_create (POST /orders): 200"],
    );
    let declined = tool_text(&send(answering(call, &second, "decline"), "Bearer ann")).unwrap_err();
    assert_has(&declined, &["orders_create (POST /orders): 200", "the user declined it"]);
    assert_eq!(upstream.received().len(), 2);
}

#[test]
fn an_answer_for_a_call_that_is_gone_lists_its_writes_and_runs_nothing() {
    let upstream = Upstream::answering(json!({}));
    let (sandbox, call) = (shop(&upstream), script(TWO_ORDERS));
    let mut send = modern(&sandbox, &SERVER);
    let first = send(call.clone());
    let second = send(answering(call.clone(), &first, "accept"));
    drop(send);
    for restarted in [&SERVER[..], &["mcp", "api.json", "--scripts"]] {
        let late = modern(&sandbox, restarted)(answering(call.clone(), &second, "accept"));
        snapshot!(tool_text(&late).unwrap_err(), @"
        No call waits for this answer: it has expired, was used before, or is for another call or an earlier server. The call was not run again. Check what it did before you repeat it. These writes are known to have been sent:
        - orders_create (POST /orders): 200
        ");
    }
    assert_eq!(upstream.received().len(), 2);
}

#[test]
fn only_so_many_calls_wait_and_the_rest_goes_on() {
    let upstream = Upstream::answering(json!({}));
    let (sandbox, call) = (shop(&upstream), script("await call('orders_create', {sku: 'a'})"));
    let mut send = modern(&sandbox, &SERVER);
    let waiting: Vec<_> = (0..6).map(|_| send(call.clone())).collect();
    assert_has(&tool_text(&send(call.clone())).unwrap_err(), &["too many calls are waiting"]);
    assert!(upstream.received().is_empty());
    tool_text(&send(script("return await call('orders_list')"))).unwrap();
    assert_eq!(approve_in_rounds(&mut send, &order("b")).0.len(), 1);

    tool_text(&send(answering(call.clone(), &waiting[0], "accept"))).unwrap();
    assert_eq!(approve_in_rounds(&mut send, &call).0.len(), 1);
}

#[test]
#[ignore = "needs redis-server"]
fn among_replicas_several_writes_need_a_client_that_is_asked_during_the_call() {
    let (upstream, port) = (Upstream::answering(json!({})), free_port());
    let (_redis, sandbox, url) = (Redis::start(port), shop(&upstream), format!("redis://127.0.0.1:{port}"));
    let replicas = [(); 2].map(|()| Server::start(&sandbox, &["api.json", "--confirm", "--scripts", "--redis", &url]));
    let mut turns = replicas.iter().cycle();
    let mut send = |call| turns.next().unwrap().request("tools/call", call, &[]).json();
    let writes = || upstream.received().iter().filter(|request| request.method == "POST").count();

    assert_has(&tool_text(&send(script(TWO_ORDERS))).unwrap_err(), &["could make several writes", "another replica"]);
    assert_eq!(writes(), 0);
    assert_eq!((approve_in_rounds(&mut send, &order("a")).0.len(), writes()), (1, 1));
    assert_eq!((approve_by_handshake(replicas.each_ref(), &script(TWO_ORDERS)).0.len(), writes()), (2, 3));
}

#[test]
fn where_nobody_can_be_asked_writes_are_refused_and_reads_go_on() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    for mut client in
        [Client::legacy(sandbox.command(&SERVER), json!({})), Client::modern(sandbox.command(&SERVER), json!({}))]
    {
        snapshot!(
            client.tool("orders_create", json!({"sku": "a"})).unwrap_err(),
            @"orders_create was not called: writes need the user's confirmation (--confirm), and this client cannot ask for it."
        );
        client.tool("orders_list", json!({})).unwrap();
    }
    sandbox.run(&["call", "api.json", "orders_create", "sku=a", "--confirm"]).failed(1);
    assert!(upstream.received().iter().all(|request| request.method == "GET"));
}
