use apilens_spec::input_schema;
use serde_json::{Value, json};

use crate::{describe, first_operation, reference, with_schemas};

fn arguments(schemas: Value) -> Vec<String> {
    describe(&with_schemas(schemas), None)
        .lines()
        .skip(1)
        .take_while(|line| !line.starts_with("returns"))
        .map(Into::into)
        .collect()
}

#[test]
fn types_keep_their_meaning() {
    let properties = json!({
        "id": {"type": "string", "readOnly": true},
        "items": {"type": "array", "maxItems": 5, "items": {"required": ["sku"], "properties": {"sku": {"type": "string", "description": "Stock code."}}}},
        "when": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
        "size": {"oneOf": [{"const": "s", "description": "Small."}, {"const": "l", "description": "Large."}]},
        "owner": {"oneOf": [{"type": "string"}, {"type": "integer", "description": "Who has it."}]},
        "labels": {"additionalProperties": {"type": "boolean"}, "deprecated": true},
    });
    let expected = [
        "items?: {sku: string}[<=5]",
        "  items.sku  // Stock code.",
        "when?: string(date)|null",
        r#"size?: "s"|"l"  // "s": Small. "l": Large."#,
        "owner?: string|integer  // Who has it.",
        "labels?: {[key]: boolean}  // Deprecated.",
    ];
    assert_eq!(arguments(json!({"A": {"properties": properties}})), expected);
}

#[test]
fn a_parent_that_lists_its_children_gives_each_its_own_fields() {
    let child = |field: &str| json!({"allOf": [reference("A"), {"required": [field], "properties": {field: {"type": "boolean"}}}]});
    let parent = json!({"required": ["kind"], "properties": {"kind": {"type": "string"}}, "oneOf": [reference("Cat"), reference("Dog")]});
    assert_eq!(
        arguments(json!({"A": parent, "Cat": child("purrs"), "Dog": child("barks")})),
        ["kind: string", "purrs?: boolean", "barks?: boolean", "needs purrs or barks"]
    );
}

#[test]
fn descriptions_lose_markup_and_hidden_characters_but_no_words() {
    let description = "<p>Use **`<owner>/<name>`**, see [the guide](https://example.com/a).\u{202e}\u{e0041}\u{7}</p>\n\n<p>Never &quot;all&quot;.</p>";
    let shown = arguments(json!({"A": {"properties": {"repo": {"description": description}}}}));
    assert_eq!(shown, ["repo?: any  // Use **`<owner>/<name>`**, see the guide. Never \"all\"."]);
}

#[test]
fn what_is_abridged_can_be_expanded_to_its_end() {
    let values: Vec<_> = (0..2000).map(|n| format!("zone-{n}")).collect();
    let many: Value =
        (0..900).map(|n| (format!("field{n}"), json!({"type": "string", "description": "Words."}))).collect();
    let document = with_schemas(json!({"A": {"properties": {"zone": {"enum": values}, "wide": {"properties": many}}}}));
    assert!(describe(&document, None).ends_with("… expands with field=NAME"));
    for (first, last) in
        [("zone", "\"zone-1999\""), ("wide", "field899?: string"), ("returns.wide", "field899: string")]
    {
        let mut page = describe(&document, Some(first));
        while let Some((_, next)) = page.rsplit_once("more lines: field=") {
            assert!(page.len() <= 4500);
            page = describe(&document, Some(next));
        }
        assert!(page.ends_with(last), "{page}");
    }
    assert!(describe(&document, Some("wide.nothing")).contains("field0, field1"));
}

#[test]
fn an_enums_advice_stands_beside_its_parameters_description() {
    let parameter = json!({"name": "by", "in": "query", "description": "Order.", "schema": {"enum": ["a"], "description": "Prefer a."}});
    let lone_file = json!({"content": {"multipart/form-data": {"schema": {"type": "string", "format": "binary"}}}});
    let document = json!({"paths": {"/": {"post": {"parameters": [parameter], "requestBody": lone_file}}}});
    assert_eq!(
        describe(&document, None),
        "post  POST /\nby?: \"a\"  // Order. Prefer a.\nfile: file\nfile = {name, text|base64}"
    );
}

#[test]
fn unions_of_lists_of_unions_end() {
    let level = |depth: usize| {
        let list = |most| json!({"type": "array", "maxItems": most, "items": reference(&(depth + 1).to_string())});
        (depth.to_string(), json!({"oneOf": (1..7).map(list).collect::<Vec<_>>()}))
    };
    let root = ("A".to_owned(), json!({"properties": {"a": reference("0")}}));
    let document = with_schemas((0..14).map(level).chain([root]).collect());
    assert!(describe(&document, None).contains("a?"));
    assert!(json!(input_schema(&first_operation(&document))).to_string().len() < 20_000);
}

#[test]
fn a_union_shows_the_tags_that_only_its_mapping_lists() {
    let form = json!({"required": ["kind"], "properties": {"kind": {"type": "string"}}});
    let discriminator = json!({"propertyName": "kind", "mapping": {"b": "B", "c": "C"}});
    let union = json!({"oneOf": [reference("B"), reference("C")], "discriminator": discriminator});
    let signature = describe(&with_schemas(json!({"A": union, "B": form, "C": form})), None);
    assert!(signature.contains(r#"kind: "b"|"c"|string"#), "{signature}");
}

#[test]
fn a_tool_schema_repeats_no_enum_value() {
    let document = with_schemas(json!({"A": {"properties": {"a": {"enum": ["x", "y", "x"]}}}}));
    assert_eq!(input_schema(&first_operation(&document))["properties"]["a"]["enum"], json!(["x", "y"]));
}
