use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{assert_hides, convert, entry, har, routes, with};

/// Text that is dense in what the readers look for.
const SYNTAX: &str = r#"([{}/:?&=#@."'<>()\\*, \n-]|\{\{|\}\}|%[0-9A-F]{2}|[a-z0-9é山]{1,4}|users|v1|```){0,24}"#;

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_a_document_whose_variables_are_declared(url in SYNTAX, text in SYNTAX, value in SYNTAX) {
        let examples = json!([{"body": text, "header": text}]);
        let item = |body| json!({"name": text, "response": examples, "request": {
            "method": "POST", "url": format!("{{{{v}}}}/{url}"), "description": text, "body": body,
        }});
        let graphql = json!({"mode": "graphql", "graphql": {"query": format!("{{{text}}}")}});
        let items = [item(json!({"mode": "raw", "raw": text})), item(graphql)];
        let collection = convert(&json!({"variable": [{"key": "v", "value": value}], "item": items}));
        let recording = har([entry(&format!("POST /{url}"), json!({&text: value}))]);
        for conversion in [collection, recording] {
            for (path, item) in conversion.document["paths"].as_object().unwrap() {
                let declared = item["post"]["parameters"].as_array().into_iter().flatten().filter(|one| one["in"] == "path");
                prop_assert_eq!(path.matches('{').count(), declared.count(), "{}", path);
            }
        }
    }

    #[test]
    fn a_random_token_is_hidden_wherever_it_stands(token in "[A-Za-z0-9]{24}|[0-9a-f]{16}|[0-9]{6}") {
        let data = json!({"mimeType": "application/json", "text": json!({&token: 1, "id": "x"}).to_string()});
        let call = with(entry(&format!("POST /x/{token}?{token}=1"), json!({&token: 1, "id": "x"})), "request.postData", data);
        let conversion = har([call]);
        assert_hides(&conversion, &[&token]);
        prop_assert_eq!(routes(&conversion), ["POST /x/{x_id}"]);
        let item = json!({"name": token, "request": {"url": "a.example", "description": format!("Try {token}.")}});
        assert_hides(&convert(&json!({"item": [item]})), &[&token]);
    }
}
