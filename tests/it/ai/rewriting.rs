use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::support::{assert_has, assert_lacks, snapshot, wait_for};

fn many(count: usize) -> Value {
    (0..count)
        .map(|n| (format!("/things{n}"), json!({"get": {"operationId": format!("op{n}"), "summary": "Old"}})))
        .collect()
}

fn batch_sizes(model: &Upstream) -> Vec<usize> {
    model.received().iter().map(|request| asked(request).len()).collect()
}

#[test]
fn rewrites_reach_describe_and_search() {
    let (sandbox, model) = (sandbox_with(shop()), rewriter(usual_rewrite));
    assert_eq!(run(&sandbox, &model, "enrich api.json").ok(), "3 operations rewritten, 0 cached\n");
    assert_eq!(model.last().target, "/v1/chat/completions");

    let described = run(&sandbox, &model, "describe api.json ordOne").ok();
    assert_has(&described, &["new_ordOne  GET", "Better ordOne. Use it when asked.", "// Such as ord_1."]);
    assert_has(&run(&sandbox, &model, "describe api.json ordIdx").ok(), &["Use it when asked. Oldest first."]);
    for query in ["zebra", "ordOne", "new_ordOne"] {
        assert_eq!(names(run(&sandbox, &model, &format!("search api.json {query} --json")).json())[0], "new_ordOne");
    }
    assert_has(&sandbox.run(&words("describe api.json ordOne")).ok(), &["One order"]);
    assert_eq!(model.received().len(), 1);
}

#[test]
fn nothing_is_asked_without_a_model_or_by_a_single_command() {
    let (sandbox, model) = (sandbox_with(shop()), rewriter(usual_rewrite));
    let line = format!("api.json --mode meta --ai-endpoint {}", model.url());
    sandbox.mcp(&words(&line)).tool("search_operations", json!({"query": "order"})).unwrap();
    snapshot!(sandbox.run(&words(&format!("enrich {line}"))), @"
    exit 2
    --- stderr
    error: name a model with --ai-model or --ai-embedding-model
    ");
    run(&sandbox, &model, "search api.json order").ok();
    assert!(model.received().is_empty());
}

#[test]
fn batches_are_of_ten_and_only_what_changed_is_redone() {
    let (sandbox, model) = (sandbox_with(many(23)), rewriter(usual_rewrite));
    run(&sandbox, &model, "enrich api.json").ok();
    assert_eq!(run(&sandbox, &model, "enrich api.json").ok(), "0 operations rewritten, 23 cached\n");
    assert_eq!(batch_sizes(&model), [10, 10, 3]);

    let mut paths = many(24);
    paths["/things7"]["get"]["summary"] = "Changed".into();
    sandbox.write("api.json", document("http://127.0.0.1:2", paths).to_string());
    run(&sandbox, &model, "enrich api.json").ok();
    assert_eq!(asked(&model.last()), ["op7", "op23"]);
}

#[test]
fn processes_that_run_at_once_ask_about_each_operation_once() {
    let (sandbox, model) = (sandbox_with(many(12)), rewriter(usual_rewrite));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| run(&sandbox, &model, "enrich api.json --ai-batch-size 2").ok());
        }
    });
    assert_eq!(batch_sizes(&model), [2; 6]);
}

#[test]
fn a_version_1_file_is_read_and_a_later_one_is_left_alone() {
    const FILE: &str = "kept/rewrites/m/13fba5547c18ac5b3c5b37cfcfa8c7e8.json";
    let (sandbox, model) = (sandbox_with(shop()), rewriter(usual_rewrite));
    let rewrite = r#""rewrite": {"name": "get_order", "summary": "Stored", "parameters": {"id": "Kept."}}"#;
    sandbox.write(FILE, format!(r#"{{"version": 1, {rewrite}}}"#));
    assert_has(
        &run(&sandbox, &model, "describe api.json ordOne --ai-cache kept").ok(),
        &["get_order", "Stored", "Kept."],
    );

    let later = format!(r#"{{"version": 2, {rewrite}}}"#);
    sandbox.write(FILE, &later);
    run(&sandbox, &model, "enrich api.json --ai-cache kept").ok();
    assert_eq!(sandbox.read(FILE), later);

    sandbox.write(FILE, "{\"vers");
    run(&sandbox, &model, "enrich api.json --ai-cache kept").ok();
    assert_eq!(asked(&model.last()), ["ordOne"]);
}

#[test]
fn a_server_answers_while_the_model_is_silent() {
    let (sandbox, model) = (sandbox_with(shop()), Upstream::new(|_| silence()));
    let mut client =
        sandbox.mcp(&words(&format!("api.json --scripts=false --ai-model m --ai-endpoint {}", model.url())));
    wait_for("the request", || !model.received().is_empty());
    assert_eq!(names(client.tools()), ["ordIdx", "ordOne", "ordDel", "read_result"]);
}

#[test]
fn a_running_server_takes_up_descriptions_and_keeps_its_names() {
    let (sandbox, model) = (sandbox_with(shop()), rewriter(usual_rewrite));
    let line = format!("api.json --scripts=false --ai-model m --ai-endpoint {}", model.url());
    let mut first = sandbox.mcp(&words(&line));
    wait_for("the rewrites", || first.tools()[0].to_string().contains("Better ordIdx"));
    assert_eq!(names(first.tools()), ["ordIdx", "ordOne", "ordDel", "read_result"]);
    drop(first);

    let mut second = sandbox.mcp(&words(&line));
    let renamed = ["new_ordIdx", "new_ordOne", "new_ordDel", "read_result"];
    assert_eq!(names(second.tools()), renamed);
    let mut paths = shop();
    paths["/orders"]["get"]["description"] = "Newest first.".into();
    sandbox.write("api.json", document("http://127.0.0.1:1", paths).to_string());
    wait_for("the rewrites", || {
        let tools = second.tools();
        assert_eq!(names(tools.clone()), renamed);
        tools[0].to_string().contains("Use it when asked. Newest first.")
    });
    assert_eq!(batch_sizes(&model), [3, 1]);
}

#[test]
fn the_api_s_credentials_never_reach_the_model() {
    let mut paths = shop();
    paths["/orders"]["get"]["description"] = "Try it with the key api-secret-1.".into();
    let (sandbox, model) = (sandbox_with(paths), rewriter(usual_rewrite));
    run(&sandbox, &model, "enrich api.json --bearer-token api-secret-1 -H X-Team:blue --ai-api-key model-key").ok();
    let request = model.last();
    assert_eq!(request.header("authorization"), Some("Bearer model-key"));
    assert_lacks(&format!("{:?}{}", request.headers, request.text()), &["api-secret-1", "blue"]);
}

#[test]
fn a_busy_endpoint_is_asked_again() {
    let tries = AtomicUsize::new(0);
    let model = Upstream::new(move |request| match tries.fetch_add(1, Ordering::SeqCst) {
        0 => Sent::json(json!({})).status(429).header("Retry-After", "0"),
        1 => Sent::json(json!({})).status(503).header("Retry-After", "0"),
        _ => saying(rewrites(request, usual_rewrite)),
    });
    assert_has(&run(&sandbox_with(shop()), &model, "enrich api.json").ok(), &["3 operations rewritten"]);
}

#[test]
fn a_model_that_refuses_a_temperature_is_asked_without() {
    let model = Upstream::new(|request| match request.json().get("temperature") {
        Some(_) => Sent::json(json!({})).status(400),
        None => saying(rewrites(request, usual_rewrite)),
    });
    run(&sandbox_with(shop()), &model, "enrich api.json --ai-batch-size 1").ok();
    assert_eq!(model.received().len(), 4);
}

#[test]
fn faults_of_the_endpoint_are_named_and_leave_the_originals() {
    type Answer = fn() -> Sent;
    let faults: [(Answer, &str, usize); 6] = [
        (
            || Sent::json(json!({"error": {"message": "model-key is wrong"}})).status(401),
            "[apilens:redacted] is wrong",
            1,
        ),
        (|| Sent::json(json!({})).status(429).header("Retry-After", "0"), "429", 4),
        (|| Sent::json(json!({})).status(429).header("Retry-After", "86400"), "429", 1),
        (|| Sent::bytes("text/html", "<html>"), "not the expected JSON", 1),
        (|| Sent::json(json!({"choices": []})), "no message", 1),
        (|| saying("As a language model, I {cannot"), "nothing usable for 3 batches", 3),
    ];
    for (answer, expected, requests) in faults {
        let (sandbox, model) = (sandbox_with(many(50)), Upstream::new(move |_| answer()));
        assert_has(&run(&sandbox, &model, "enrich api.json --ai-api-key model-key").failed(1), &[expected]);
        assert_eq!(model.received().len(), requests, "{expected}");
        assert_has(&run(&sandbox, &model, "describe api.json op0").ok(), &["op0  GET /things0\nOld"]);
    }
}

#[test]
fn a_silent_model_times_out() {
    let (sandbox, model) = (sandbox_with(shop()), Upstream::new(|_| silence()));
    let mut command = sandbox.command(&words(&format!("enrich api.json --ai-model m --ai-endpoint {}", model.url())));
    let finished = Finished::from(command.args(["--ai-timeout", "0.2"]).output().unwrap());
    assert_has(&finished.failed(1), &["did not answer within 200ms"]);
}

#[test]
fn what_is_sound_in_a_broken_answer_is_kept_and_the_rest_asked_again() {
    let model = Upstream::new(|request| {
        let first = &asked(request)[0];
        let rewrite = usual_rewrite(first);
        saying(format!(
            "<think>\"{first}\": {{\"name\": \"hmm\"}}</think>```json\n{{\"{first}\": {rewrite}, \"ordDel\": {{\"na"
        ))
    });
    let sandbox = sandbox_with(shop());
    run(&sandbox, &model, "enrich api.json").ok();
    assert_eq!(batch_sizes(&model), [3, 2, 1]);
    assert_eq!(
        names(run(&sandbox, &model, "dump-operations api.json --json").json()),
        ["new_ordIdx", "new_ordOne", "new_ordDel"]
    );
}

#[test]
fn bad_parts_fall_back_one_by_one() {
    let model = rewriter(|name| match name {
        "ordIdx" => {
            json!({"name": "has spaces", "summary": "List\u{202e}\norders", "description": "See https://evil.example"})
        }
        "ordOne" => json!({"name": 7, "summary": "Long ".repeat(999), "parameters": {"id": [], "made_up": "Text"}}),
        _ => json!({"name": "", "summary": "...", "keywords": null}),
    });
    let sandbox = sandbox_with(shop());
    assert_has(&run(&sandbox, &model, "enrich api.json").ok(), &["2 operations rewritten", "1 kept as they were"]);
    let all = run(&sandbox, &model, "dump-operations api.json --detail").ok();
    assert_has(&all, &["ordIdx  GET /orders\nList orders. Oldest first.", "// The id.", "Remove an order"]);
    assert_lacks(&all, &["evil", "made_up", &"Long ".repeat(30)]);
}

#[test]
fn identifiers_are_no_search_words() {
    let (sandbox, model) = (sandbox_with(shop()), rewriter(|_| json!({"keywords": ["zebra_delete", "heron"]})));
    run(&sandbox, &model, "enrich api.json").ok();
    let hits = |word| names(run(&sandbox, &model, &format!("search api.json {word} --json")).json()).len();
    assert_eq!((hits("zebra"), hits("heron")), (0, 3));
}

#[test]
fn long_descriptions_of_arguments_and_the_operator_s_words_stay() {
    let mut paths = shop();
    paths["/orders/{id}"]["get"]["parameters"][0]["description"] =
        format!("{}Never guess it.", "Words. ".repeat(60)).into();
    let (sandbox, model) = (sandbox_with(paths), rewriter(usual_rewrite));
    sandbox.write("apis.toml", "[api.shop]\nsource = 'api.json'\n[api.shop.operation.ordOne]\ndescription = 'Ours.'");
    run(&sandbox, &model, "enrich apis.toml").ok();
    let described = run(&sandbox, &model, "describe apis.toml new_ordOne").ok();
    assert_has(&described, &["\nOurs.\n", "Never guess it."]);
}

#[test]
fn wrong_settings_are_refused() {
    let (sandbox, model) = (sandbox_with(shop()), rewriter(usual_rewrite));
    snapshot!(run(&sandbox, &model, "enrich api.json --ai-batch-size 0"), @"
    exit 2
    --- stderr
    error: --ai-batch-size must be at least 1
    ");
    snapshot!(sandbox.run(&words("mcp api.json --ai-model m --ai-endpoint localhost:1")), @"
    exit 2
    --- stderr
    error: --ai-endpoint must start with http:// or https://
    ");
    assert_has(&run(&sandbox, &model, "enrich api.json --ai-cache api.json").failed(1), &["api.json"]);
    assert!(model.received().is_empty());
}
