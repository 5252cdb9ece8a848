use apilens_spec::apply_overlay;
use serde_json::{Value, json};

fn applied(mut document: Value, actions: Value) -> Result<Value, String> {
    apply_overlay(&mut document, &json!({"overlay": "1.1.0", "actions": actions}))
        .map(|_| document)
        .map_err(|error| error.to_string())
}

#[test]
fn objects_merge_arrays_grow_and_scalars_are_replaced() {
    let actions = json!([
        {"target": "$", "update": {"info": {"title": "new"}, "tags": ["b"]}},
        {"target": "$.tags", "update": "c"},
        {"target": "$.info.version", "update": "2"},
        {"target": "$['a/b']", "copy": "$.info"},
    ]);
    let info = json!({"title": "new", "version": "2"});
    let expected = json!({"info": info, "tags": ["a", "b", "c"], "a/b": info});
    assert_eq!(
        applied(json!({"info": {"title": "old", "version": "1"}, "tags": ["a"], "a/b": {}}), actions),
        Ok(expected)
    );
}

#[test]
fn removing_many_items_of_one_array_removes_the_right_ones() {
    let numbers: Vec<_> = (0..30).map(|n| json!({"n": n, "odd": n % 2 == 1})).collect();
    let left = applied(json!(numbers), json!([{"target": "$[?@.odd == true]", "remove": true}])).unwrap();
    assert_eq!(left, numbers.into_iter().step_by(2).collect::<Value>());
}

#[test]
fn a_faulty_action_is_named() {
    let fault = applied(json!({}), json!([{"target": "$", "update": {}}, {"target": "$.paths./a", "remove": true}]))
        .unwrap_err();
    assert!(fault.contains("action 2") && fault.contains("JSONPath"), "{fault}");
}

#[test]
#[ignore = "needs the OpenAPI Initiative's compliant sets"]
fn the_official_cases_pass() {
    let cases =
        std::fs::read_dir(std::env::var("APILENS_TEST_OVERLAYS").expect("APILENS_TEST_OVERLAYS names their folder"))
            .unwrap();
    let cases: Vec<_> = cases.map(|case| case.unwrap().path()).filter(|case| case.is_dir()).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let read =
            |name| apilens_spec::parse(std::fs::read_to_string(case.join(name)).unwrap(), Default::default()).unwrap();
        let mut document = read("openapi.yaml");
        apply_overlay(&mut document, &read("overlay.yaml")).unwrap();
        assert_eq!(document, read("output.yaml"), "{}", case.display());
    }
}

#[test]
fn a_target_that_would_never_end_is_refused() {
    let outcome = |target: &str| applied(json!({}), json!([{"target": target, "remove": true}]));
    for target in [format!("$[?{}@.a{}]", "(".repeat(5000), ")".repeat(5000)), format!("${}", "..*".repeat(12))] {
        assert!(outcome(&target).unwrap_err().contains("at most"));
    }
    assert!(outcome(r"$['\'((((((((((......']").is_ok());
}
