use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::support::{assert_has, assert_lacks, wait_for};

fn inputs(request: &Received) -> Vec<String> {
    serde_json::from_value(request.json()["input"].take()).unwrap()
}

/// A model that knows one synonym. It lists its vectors backwards, as the format allows.
fn vectors(request: &Received, is_mirrored: bool) -> Sent {
    let data = inputs(request).into_iter().enumerate().rev().map(|(index, text)| {
        let removes = text.contains("Remove") || text.contains("消す");
        json!({"index": index, "embedding": if removes != is_mirrored { [0.9, 0.1] } else { [-0.1, 0.9] }})
    });
    Sent::json(json!({"data": data.collect::<Value>()}))
}

fn flags(model: &Upstream) -> String {
    format!("api.json --mode meta --ai-embedding-model e --ai-endpoint {}/v1/", model.url())
}

fn search(sandbox: &Sandbox, model: &Upstream, rest: &str) -> Finished {
    sandbox.run(&words(&format!("search {} {rest}", flags(model))))
}

/// The operations' texts that have been sent.
fn embedded(model: &Upstream) -> Vec<String> {
    model.received().iter().flat_map(inputs).filter(|text| text.ends_with(')')).collect()
}

#[test]
fn the_first_search_finds_by_meaning() {
    let (sandbox, model) = (sandbox_with(shop()), Upstream::new(|request| vectors(request, false)));
    let found = sandbox.mcp(&words(&flags(&model))).tool("search_operations", json!({"query": "注文を消す"})).unwrap();
    assert!(found.starts_with("ordDel"), "{found}");
    assert_eq!(model.last().target, "/v1/embeddings");
}

#[test]
fn only_new_texts_are_embedded_and_nothing_hidden_or_secret_is_sent() {
    let (sandbox, model) = (sandbox_with(shop()), Upstream::new(|request| vectors(request, false)));
    assert_lacks(&search(&sandbox, &model, "消す --deny ordDel").ok(), &["ordDel"]);
    assert_eq!(embedded(&model), ["Order index (orders)", "One order (orders)"]);
    assert_eq!(sandbox.run(&words(&format!("enrich {}", flags(&model)))).ok(), "3 operations embedded\n");
    search(&sandbox, &model, "api-secret-1 --bearer-token api-secret-1").ok();
    assert_eq!(embedded(&model)[2..], ["Remove an order (orders)"]);
    assert_eq!(
        (inputs(&model.last()), model.last().header("authorization")),
        (vec!["[apilens:redacted]".into()], None)
    );
}

#[test]
fn another_model_under_the_same_name_is_noticed() {
    let sandbox = sandbox_with(shop());
    for is_mirrored in [false, true] {
        let model = Upstream::new(move |request| vectors(request, is_mirrored));
        assert!(search(&sandbox, &model, "消す").ok().starts_with("ordDel"));
    }
}

#[test]
fn a_faulty_endpoint_leaves_search_by_words() {
    let answers: [fn() -> Sent; 4] = [
        || Sent::json(json!({})).status(429),
        || Sent::bytes("text/html", "<html>"),
        || Sent::json(json!({"data": [{"embedding": [1.0]}]})),
        || Sent::raw(|_| {}),
    ];
    for answer in answers {
        let (sandbox, model) = (sandbox_with(shop()), Upstream::new(move |_| answer()));
        let finished = search(&sandbox, &model, "index");
        assert_has(&finished.stderr, &["by words alone"]);
        assert_eq!(finished.ok(), sandbox.run(&words("search api.json index")).ok());
    }
}

#[test]
fn a_silent_endpoint_is_waited_for_once() {
    let (sandbox, model) = (sandbox_with(shop()), Upstream::new(|_| silence()));
    let mut command = sandbox.command(&words(&format!("search {} index", flags(&model))));
    let first = Finished::from(command.args(["--ai-timeout", "0.2"]).output().unwrap());
    assert_has(&first.stderr, &["did not answer"]);
    let second = search(&sandbox, &model, "index");
    assert_lacks(&second.stderr, &["did not answer"]);
    assert!(first.ok().starts_with("ordIdx") && second.ok().starts_with("ordIdx"));
}

#[test]
fn a_server_goes_back_to_the_model_when_it_recovers() {
    let is_up = Arc::new(AtomicBool::new(true));
    let model = Upstream::new({
        let is_up = Arc::clone(&is_up);
        move |request| if is_up.load(Ordering::SeqCst) { vectors(request, false) } else { Sent::raw(|_| {}) }
    });
    let sandbox = sandbox_with(shop());
    let mut client = sandbox.mcp(&words(&flags(&model)));
    let mut finds = || client.tool("search_operations", json!({"query": "消す"})).unwrap().starts_with("ordDel");
    assert!(finds());
    is_up.store(false, Ordering::SeqCst);
    assert!(!finds());
    is_up.store(true, Ordering::SeqCst);
    wait_for("the vectors", finds);
}
