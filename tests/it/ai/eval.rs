use super::*;
use crate::support::{assert_has, assert_lacks, snapshot};

const TASKS: &str = "
tasks:
  - id: look
    prompt: Show one order, number 7
    calls: [{operation: ordOne, arguments: {id: 7}}]
    answer: [1250.5, Paid]
  - id: drop
    held_out: true
    prompt: Scrap the zebra
    calls: [{operation: ordDel, arguments: {id: '8'}}]
";

fn sandbox() -> Sandbox {
    let sandbox = sandbox_with(shop());
    sandbox.write("tasks.yaml", TASKS);
    sandbox
}

/// A model that uses these tools, one a turn, and then answers.
fn agent(calls: Value, answer: &'static str) -> Upstream {
    Upstream::new(move |request| match calls.get(request.json()["messages"].as_array().unwrap().len() / 2 - 1) {
        Some(call) => {
            let arguments = call[1].as_str().map_or_else(|| call[1].to_string(), Into::into);
            let call = json!({"type": "function", "function": {"name": call[0], "arguments": arguments}});
            message(json!({"role": "assistant", "content": null, "tool_calls": [call]}))
        }
        None => saying(answer),
    })
}

fn faults(rest: &str, calls: Value, answer: &'static str) -> Value {
    let report = run(&sandbox(), &agent(calls, answer), &format!("eval api.json tasks.yaml --json {rest}")).json();
    report["runs"][0]["tasks"][0]["faults"].clone()
}

#[test]
fn the_sample_s_expected_calls_give_its_answers() {
    let sample = |name| format!("{}/sample/{name}", env!("CARGO_MANIFEST_DIR"));
    let report = Sandbox::new().run(&["eval", &sample("shop.yaml"), &sample("tasks.yaml"), "--check", "--json"]).json();
    let totals = &report["runs"][0]["totals"];
    assert_eq!((&totals["main"]["success"], &totals["held_out"]["success"]), (&json!(14), &json!(6)));
}

#[test]
fn a_check_fails_on_an_answer_that_the_calls_do_not_give() {
    let finished = sandbox().run(&words("eval api.json tasks.yaml --check"));
    assert_has(&finished.stdout, &["the answer lacks 1250.5"]);
    finished.failed(1);
}

#[test]
fn a_run_is_counted_and_kept() {
    let calls = json!([["nonsense", {}], ["ordOne", "{broken"], ["ordOne", {"id": "7"}]]);
    let (sandbox, model) = (sandbox(), agent(calls, "It is PAID: $1,250.50."));
    let report = run(&sandbox, &model, "eval api.json tasks.yaml --json --transcripts out").json();
    let run = &report["runs"][0];
    let main =
        ["tasks", "success", "calls", "errors", "input_tokens", "output_tokens"].map(|key| &run["totals"]["main"][key]);
    assert_eq!(json!(main), json!([1, 1, 3, 2, 400, 28]));
    assert_eq!(run["totals"]["held_out"]["success"], 0);

    let transcript = sandbox.read(&format!("{}/look.json", run["transcripts"].as_str().unwrap()));
    assert_has(&transcript, &["There is no tool nonsense", "must be a JSON object", "200 OK", "It is PAID"]);
    let request = model.last().json();
    assert_eq!(request["tools"][1]["function"]["name"], "ordOne");
    assert_eq!(request["messages"][2]["tool_calls"][0]["id"], request["messages"][3]["tool_call_id"]);
}

#[test]
fn answers_must_hold_their_parts_whole() {
    for answer in ["unpaid, 11250.5", "prepaid ord_1250.5", "paid_in 1250.55", "-1250.5"] {
        let found = faults("--only look", json!([["ordOne", {"id": 7}]]), answer);
        assert_eq!(found, json!(["the answer lacks 1250.5", "the answer lacks \"Paid\""]), "{answer}");
    }
    assert_eq!(faults("--only look", json!([["ordOne", {"id": 7}]]), "合計は1250.5円、paidです"), json!([]));
}

#[test]
fn calls_count_in_any_spelling_and_other_writes_fail_the_task() {
    let by_route = json!([["call_operation", {"operation": "DELETE /orders/8"}]]);
    assert_eq!(faults("--only drop --mode meta", by_route, ""), json!([]));
    let as_text = json!([["call_operation", {"operation": "ordDel", "arguments": "{\"id\": 8}"}]]);
    assert_eq!(faults("--only drop --mode meta", as_text, ""), json!([]));
    let twice = json!([["ordDel", {"id": "8"}], ["ordDel", {"id": "8"}]]);
    assert_eq!(faults("--only drop", twice.clone(), ""), json!(["unexpected write by ordDel"]));
    assert_eq!(faults("--only drop --max-turns 1", twice, ""), json!(["no answer within 1 turns"]));
    let wrong = faults("--only drop", json!([["ordDel", {"id": "9"}]]), "");
    assert_eq!(wrong, json!(["no call of ordDel {\"id\":\"8\"}", "unexpected write by ordDel"]));
}

#[test]
fn a_script_counts_for_what_it_really_called() {
    let by_script = |task: &str, tool: &str, code: &str| {
        faults(&format!("--only {task} --mode meta --scripts"), json!([[tool, {"code": code}]]), "Paid 1250.5")
    };
    assert_eq!(by_script("look", "run_read_script", "return await call('ord' + 'One', {id: 3 + 4})"), json!([]));
    assert_eq!(by_script("drop", "run_script", "await call('DELETE /orders/8'); throw 'afterwards'"), json!([]));
    let lacking = json!(["no call of ordDel {\"id\":\"8\"}"]);
    assert_eq!(by_script("drop", "run_script", "if (false) await call('ordDel', {id: 8})"), lacking);
    assert_eq!(by_script("drop", "run_read_script", "await call('ordDel', {id: 8}).catch(() => {})"), lacking);
    let both = "for (const id of [8, 9]) await call('ordDel', {id})";
    assert_eq!(by_script("drop", "run_script", both), json!(["unexpected write by ordDel"]));
}

/// As OpenAI refuses a field.
fn refusing(param: &str, message: &str) -> Sent {
    Sent::json(json!({"error": {"message": message, "type": "invalid_request_error", "param": param}})).status(400)
}

#[test]
fn extra_fields_are_sent_as_given_and_never_dropped() {
    let model = Upstream::new(|request| match request.json() {
        body if body["reasoning_effort"] != "none" => refusing("reasoning_effort", "Not supported with tools."),
        body if body["temperature"] == 0.5 => refusing("temperature", "Only the default is supported."),
        _ => saying("Done"),
    });
    let eval =
        |fields: &str| run(&sandbox(), &model, &format!("eval api.json tasks.yaml --only drop --agent-field {fields}"));
    assert_has(&eval("seed=7").stdout, &["Not supported with tools."]);
    assert_has(&eval("reasoning_effort=none --agent-field temperature=0.5").stdout, &["Only the default"]);
    assert_eq!(model.received().len(), 2);
    eval("reasoning_effort=none --agent-field seed=7 --agent-field temperature=null").ok();
    assert_eq!((&model.last().json()["seed"], model.last().json().get("temperature")), (&json!(7), None));
    assert_has(&eval("seed").failed(2), &["NAME=VALUE"]);
    assert_has(&eval("stream=true").failed(2), &["eval decides `stream` itself"]);
}

#[test]
fn only_the_refinement_that_is_refused_is_dropped() {
    type Refusal = fn() -> Sent;
    let cases: [(&str, &str, Refusal); 4] = [
        ("temperature", "response_format", || refusing("temperature", "Unsupported value.")),
        ("temperature", "response_format", || Sent::json(json!({})).status(400)),
        ("response_format", "temperature", || refusing("response_format", "Invalid parameter.")),
        ("response_format", "temperature", || Sent::bytes("text/plain", "no response_format here").status(422)),
    ];
    for (refused, kept, refusal) in cases {
        let model = Upstream::new(move |request| match request.json().get(refused) {
            Some(_) => refusal(),
            None => saying(rewrites(request, usual_rewrite)),
        });
        run(&sandbox(), &model, "enrich api.json --ai-batch-size 1").ok();
        assert_eq!(model.received().len(), 4);
        assert!(model.received().iter().all(|request| request.json().get(kept).is_some()), "{kept}");
    }
}

#[test]
fn a_reply_that_is_cut_off_or_refused_is_not_a_wrong_answer() {
    let call = json!([{"id": "1", "type": "function", "function": {"name": "ordDel", "arguments": "{\"id\": 8}"}}]);
    let replies = [
        (json!({"finish_reason": "length", "message": {"content": "It is"}}), "cut off"),
        (json!({"finish_reason": "length", "message": {"tool_calls": call}}), "cut off"),
        (json!({"finish_reason": "content_filter", "message": {"content": null}}), "refused"),
        (json!({"finish_reason": "stop", "message": {"content": null, "refusal": "I cannot."}}), "refused"),
    ];
    for (choice, fault) in replies {
        let model = Upstream::answering(json!({"choices": [choice]}));
        let report = run(&sandbox(), &model, "eval api.json tasks.yaml --only look --json").json();
        let task = &report["runs"][0]["tasks"][0];
        assert_has(&task["faults"][0].to_string(), &[fault]);
        assert_lacks(&task.to_string(), &["the answer lacks"]);
        assert_eq!((&task["success"], &task["calls"]), (&json!(0), &json!(0)));
    }
}

#[test]
fn enrich_outlasts_a_429_on_its_first_embedding() {
    let is_first = std::sync::atomic::AtomicBool::new(true);
    let model = Upstream::new(move |request| match is_first.swap(false, std::sync::atomic::Ordering::SeqCst) {
        true => Sent::json(json!({})).status(429).header("Retry-After", "0"),
        false => {
            let texts = request.json()["input"].as_array().unwrap().len();
            Sent::json(json!({"data": vec![json!({"embedding": [0.6, 0.8]}); texts]}))
        }
    });
    let line = format!("enrich api.json --ai-embedding-model e --ai-endpoint {}", model.url());
    assert_eq!(sandbox().run(&words(&line)).ok(), "3 operations embedded\n");
}

#[test]
fn lists_match_in_any_order_and_a_call_may_have_choices() {
    let sandbox = sandbox_with(json!({"/notes": {"post": {"operationId": "add", "requestBody": {"content": {
        "application/json": {"schema": {"type": "object", "properties": {"text": {}, "items": {}}}},
    }}}}}));
    let choice = "{operation: add, arguments: {text: '*late*', items: [{n: 1}, {n: 2.0}]}}";
    let calls = format!("[{{operation: add, arguments: {{text: other}}, or: [{choice}]}}]");
    sandbox.write("tasks.yaml", format!("tasks: [{{id: 1, prompt: Note it, calls: {calls}}}]"));
    for (text, second, success) in [("It is LATE.", 1, 1), ("On time", 1, 0), ("late", 2, 0)] {
        let model = agent(json!([["add", {"text": text, "items": [{"n": 2, "more": true}, {"n": second}]}]]), "Done");
        let report = run(&sandbox, &model, "eval api.json tasks.yaml --json").json();
        assert_eq!(report["runs"][0]["tasks"][0]["success"], success, "{report}");
    }
}

#[test]
fn a_model_that_was_not_shown_the_tools_is_pointed_out() {
    assert_has(&faults("--only drop", json!([]), "Done")[0].to_string(), &["too few tokens to have seen the tools"]);
}

#[test]
fn the_real_api_is_called_only_when_asked_for() {
    let (sandbox, api) = (Sandbox::new(), Upstream::answering(json!({"echo": "api-secret-1"})));
    sandbox.api(&api, shop());
    sandbox.write("tasks.yaml", TASKS);
    let model = agent(json!([["ordDel", {"id": "8"}]]), "Done");
    let line = "eval api.json tasks.yaml --only drop --bearer-token api-secret-1";
    run(&sandbox, &model, line).ok();
    snapshot!(run(&sandbox, &model, &format!("{line} --base-url {}", api.url())), @"
    exit 2
    --- stderr
    error: tasks can change data: add --live to send their calls to --base-url, or --mock
    ");
    assert!(api.received().is_empty());
    run(&sandbox, &model, &format!("{line} --live")).ok();
    assert_eq!(api.last().target, "/orders/8");
    assert_lacks(&model.last().text(), &["api-secret-1"]);
}

#[test]
fn two_configurations_are_compared() {
    let (sandbox, model) = (sandbox(), agent(json!([["ordDel", {"id": "8"}]]), "Done"));
    let line = format!("eval api.json tasks.yaml --agent-model m --ai-endpoint {} --mode direct", model.url());
    let report = sandbox.run(&words(&format!("{line} --against --mode meta"))).ok();
    assert_has(&report, &["A: m, direct mode", "B: m, meta mode", "1 held-out tasks", "Right only in A: drop"]);
    snapshot!(sandbox.run(&words(&format!("{line} --against --mood meta"))), @"
    exit 2
    --- stderr
    error: after --against: unexpected argument '--mood' found
    ");
}

#[test]
fn with_no_model_search_is_scored() {
    let sandbox = sandbox();
    sandbox.write("better.json", sandbox.read("api.json").replace("Remove an order", "Scrap a zebra"));
    let report = sandbox.run(&words("eval api.json tasks.yaml --against better.json --json")).json();
    let firsts = [0, 1].map(|run| ["main", "held_out"].map(|group| &report["runs"][run]["totals"][group]["first"]));
    assert_eq!(json!(firsts), json!([[1, 0], [1, 1]]));
}

#[test]
fn a_failing_endpoint_fails_the_run() {
    let finished = run(&sandbox(), &Upstream::new(|_| Sent::json(json!({})).status(401)), "eval api.json tasks.yaml");
    assert_has(&finished.stdout, &["401"]);
    finished.failed(1);
}

#[test]
fn faults_in_the_file_are_named() {
    let sandbox = sandbox();
    let slips = [
        ("held_out", "heldout"),
        ("arguments: {id: 7}", "argument: {id: 7}"),
        ("Scrap the zebra", ""),
        ("tasks:", "task:"),
        ("tasks:", "version: 2\ntasks:"),
        ("ordOne", "ordOn"),
        ("{id: 7}", "{ID: 7}"),
        ("id: drop", "id: LOOK"),
        ("id: drop", "id: ../drop"),
        ("Paid", "{a: b}"),
        (TASKS, "- 1"),
        (TASKS, ""),
    ];
    let faults = slips.map(|(from, to)| {
        sandbox.write("tasks.yaml", TASKS.replace(from, to));
        sandbox.run(&words("eval api.json tasks.yaml")).failed(2)
    });
    snapshot!(faults.concat(), @"
    error: tasks.yaml: task drop: unknown field `heldout`, expected one of `id`, `prompt`, `query`, `held_out`, `calls`, `answer`
    error: tasks.yaml: task look: unknown field `argument`, expected one of `operation`, `arguments`, `pages`, `jq`, `or`
    error: tasks.yaml: task drop: missing field `prompt`
    error: tasks.yaml: unknown field `task`, expected `version` or `tasks`
    error: tasks.yaml: this release reads version 1, not 2
    error: task look: There is no operation ordOn. Did you mean ordOne? Find one with search_operations.
    error: task look: ordOne has no argument ID, only: id
    error: tasks.yaml: task LOOK: its `id` is used twice
    error: tasks.yaml: task ../drop: `id` may hold only letters, digits, - and _
    error: tasks.yaml: task look: `answer` must be a text, a number or a list of them
    error: tasks.yaml: invalid length 1, expected a table with `tasks`
    error: tasks.yaml: it is empty
    ");
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let sandbox = sandbox();
    sandbox.write("課題 1.YML", format!("\u{feff}{}", TASKS.replace('\n', "\r\n")));
    assert_eq!(
        sandbox.run(&["eval", "api.json", "課題 1.YML"]).ok(),
        sandbox.run(&words("eval api.json tasks.yaml")).ok()
    );
}
