use super::*;
use crate::support::{assert_has, assert_lacks, snapshot};

/// Checks that the Overlay alone gives what the stored rewrites give, and returns its text.
fn round_trip(sandbox: &Sandbox, file: &str) -> String {
    let model = rewriter(|name| {
        let mut rewrite = usual_rewrite(name);
        rewrite["parameters"] =
            ["id", "it's", "no", "note"].map(|key| (key, format!("New {key} of {name}."))).into_iter().collect();
        rewrite
    });
    run(sandbox, &model, &format!("enrich api.json -o {file}")).ok();
    let applied = sandbox.run(&words(&format!("dump-operations api.json --detail --overlay {file}")));
    assert_eq!(applied.stderr, "");
    assert_eq!(applied.stdout, run(sandbox, &model, "dump-operations api.json --detail").ok());
    assert_has(&applied.stdout, &["new_ordOne", "Better ordOne", "New id of ordOne."]);
    sandbox.read(file)
}

#[test]
fn an_overlay_updates_the_document_s_own_places() {
    let sandbox = sandbox_with(shop());
    let expected = r#"
  - target: "$.paths['/orders/{id}']['get']"
    update:
      summary: "Better ordOne"
      description: "Use it when asked."
  - target: "$.paths['/orders/{id}']['get'].parameters[?@.name=='id' && @.in=='path']"
    update:
      description: "New id of ordOne."
  - target: "$"
    update:
      x-apilens-rewrites:
        "GET /orders/{id}":
          name: "new_ordOne"
          keywords: ["zebra"]
"#;
    assert_has(&round_trip(&sandbox, "out/review.yaml"), &[expected]);
    let with_overlay =
        |line: &str| names(sandbox.run(&words(&format!("{line} --json --overlay out/review.yaml"))).json());
    assert_eq!(with_overlay("search api.json zebra"), ["new_ordOne"]);
    assert_eq!(with_overlay("dump-operations api.json --deny ordDel"), ["new_ordIdx", "new_ordOne"]);
}

#[test]
fn swagger_2_with_referenced_and_shared_parameters() {
    let sandbox = Sandbox::new();
    let query = |name| json!({"name": name, "in": "query", "type": "string"});
    let body =
        json!({"name": "b", "in": "body", "schema": {"type": "object", "properties": {"note": {"type": "string"}}}});
    let swagger = json!({
        "swagger": "2.0", "info": {"title": "Shop", "version": "1"},
        "parameters": {"No": query("no")},
        "paths": {"/o'clock/{id}": {
            "parameters": [{"name": "id", "in": "path", "type": "string"}],
            "get": {"operationId": "ordOne", "parameters": [{"$ref": "#/parameters/No"}, query("it's")]},
            "put": {"parameters": [{"$ref": "#/parameters/No"}, body]},
        }},
    });
    sandbox.write("api.json", swagger.to_string());
    assert_has(&round_trip(&sandbox, "o.yaml"), &["New no of ordOne.", "New it's of ordOne.", "New note of put_"]);
    assert!(round_trip(&sandbox, "O.JSON").starts_with('{'));
}

#[test]
fn paths_in_other_files() {
    let sandbox = sandbox_with(json!({"/orders/{id}": {"$ref": "order.json"}}));
    sandbox.write("order.json", shop()["/orders/{id}"].to_string());
    assert_lacks(&round_trip(&sandbox, "o.yaml"), &["$.paths"]);
}

#[test]
fn what_a_reviewer_wrote_is_neither_replaced_nor_rewritten() {
    let (sandbox, model) = (sandbox_with(shop()), rewriter(usual_rewrite));
    let edited = round_trip(&sandbox, "o.yaml").replace("Better ordOne", "Reviewed");
    sandbox.write("o.yaml", &edited);
    snapshot!(run(&sandbox, &model, "enrich api.json -o o.yaml"), @"
    exit 2
    --- stderr
    error: o.yaml exists and may hold your edits; --force replaces it
    ");
    assert_eq!(sandbox.read("o.yaml"), edited);
    run(&sandbox, &model, "enrich api.json --overlay o.yaml").ok();
    assert_has(&run(&sandbox, &model, "describe api.json ordOne --overlay o.yaml").ok(), &["Reviewed"]);
    assert!(model.received().is_empty());
}
