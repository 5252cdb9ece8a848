use serde_json::{Value, json};

use crate::{describe, reference, synopsis, with_schemas};

fn query(name: &str, schema: Value, description: &str) -> Value {
    json!({"name": name, "in": "query", "schema": schema, "description": description})
}

fn texts(names: impl IntoIterator<Item = impl Into<String>>) -> Value {
    json!({"properties": Value::from_iter(names.into_iter().map(|name| (name.into(), json!({"type": "string"}))))})
}

fn reading(parameters: &[Value], schema: Value) -> Value {
    let responses = json!({"200": {"content": {"application/json": {"schema": schema}}}});
    let get =
        json!({"operationId": "list", "summary": "List orders.", "parameters": parameters, "responses": responses});
    json!({"paths": {"/{shop}": {"get": get}}})
}

#[test]
fn a_hit_has_the_arguments_and_the_names_of_the_records() {
    let parameters = [
        query("state", json!({"enum": ["open", "paid"], "default": "open"}), "The state."),
        query("since", json!({"type": "string", "format": "date-time"}), "In RFC 3339."),
        query("old", json!({"type": "string"}), "Deprecated: use state."),
        query("page", json!({"type": "integer"}), ""),
    ];
    let mut order = texts(["id", "title", "self_url", "events_url", "html_url"]);
    order["properties"]["buyer"] = texts(["id", "city", "name", "phone"]);
    let envelope = json!({"properties": {"total": {"type": "integer"}, "data": {"items": order}}});
    assert_eq!(
        synopsis(&reading(&parameters, envelope), "", 200),
        "list(shop, state?: open|paid = open, since?: date-time) paged  List orders\n  \
         → {total data{id title html_url buyer{name …} …}[]}"
    );
}

#[test]
fn only_how_a_value_is_written_is_kept_of_its_description() {
    for (kind, description, expected) in [
        ("string", "The thing to look for, which may be anything.", "x?"),
        ("string", "A comma-separated list of names or IDs.", "x? (comma-separated, id or name)"),
        ("string", "It must be Base64 encoded.", "x? (base64)"),
        ("string", "The order. Either `asc` or `desc`.", "x? (asc|desc)"),
        ("string", "For example `team:ops`.", "x? (like team:ops)"),
        ("string", "For example `ops`.", "x?"),
        ("string", "Required if the mode is `a` or `b`.", "x?"),
        ("string", "Mutually exclusive with `y`.", "x? (or y)"),
        ("string", "The range from `x` to `y` covers only one month.", "x?"),
        ("integer", "How long to wait, in seconds.", "x?: int (seconds)"),
        ("integer", "Milliseconds since the epoch.", "x?: int (Unix milliseconds)"),
        ("integer", "The ID of the goal.", "x?: int (id)"),
    ] {
        let parameters = [query("x", json!({"type": kind}), description), query("y", json!({}), "")];
        let hit = synopsis(&reading(&parameters, json!({})), "", 200);
        assert_eq!(hit, format!("list(shop, {expected}, y?)  List orders"));
    }
}

#[test]
fn what_the_query_names_is_the_last_to_give_way() {
    let names = || (0..80).map(|n| format!("option_{n}")).chain(["gift_wrap_kind".into()]);
    let parameters: Vec<_> = names().map(|name| query(&name, json!({"type": "boolean"}), "")).collect();
    let document = reading(&parameters, texts(names().chain(["name".into()])));
    assert_eq!(
        synopsis(&document, "which kind of gift wrap", 50),
        "list(shop, gift_wrap_kind?: bool, option_0?, option_1?, +78 more)  List orders\n  \
         → {option_0 option_1 option_2 option_3 gift_wrap_kind name …}"
    );
}

#[test]
fn boilerplate_that_most_operations_share_is_only_counted() {
    let shared = ["pretty", "alt", "trace", "quota", "key", "user"].map(|name| query(name, json!({}), ""));
    let path = |n| {
        (
            format!("/{n}"),
            json!({"parameters": shared, "get": {"parameters": [query(&format!("q{n}"), json!({}), "")]}}),
        )
    };
    assert_eq!(synopsis(&json!({"paths": Value::from_iter((0..12).map(path))}), "", 200), "get_0(q0?, +6 more)");
}

#[test]
fn a_search_by_post_shows_its_response_and_that_it_counts_as_a_write() {
    let mut document = with_schemas(json!({"A": texts(["a", "b", "c", "d"])}));
    assert_eq!(synopsis(&document, "", 200), "post_it(a?, b?, c?, d?)\n  → {a b c …}");
    document["paths"]["/it"]["post"]["summary"] = "Searches".into();
    assert_eq!(synopsis(&document, "", 200), "post_it(a?, b?, c?, d?) write  Searches\n  → {a b c d}");
}

#[test]
fn either_or_arguments_and_the_credential_are_shown() {
    let forms = json!([{"required": ["email"]}, {"required": ["phone", "country"]}]);
    let mut document = with_schemas(
        json!({"A": {"allOf": [reference("B")], "oneOf": forms}, "B": texts(["email", "phone", "country"])}),
    );
    document["components"]["securitySchemes"] =
        json!({"key": {"type": "apiKey", "in": "header", "name": "X-Key"}, "login": {"type": "oauth2"}});
    document["security"] = json!([{"key": []}, {"login": ["people:write"]}]);
    assert!(
        synopsis(&document, "", 200).starts_with("post_it(email?, phone?, country?) needs email or phone+country\n")
    );
    assert!(describe(&document, None).ends_with(
        "needs email or phone+country\nreturns 200 {email phone country}\nauth: header X-Key or oauth (people:write)"
    ));
}

#[test]
fn describe_names_a_wide_records_main_fields() {
    let names =
        (0..100).map(|n| format!("allow_thing_{n}")).chain(["id", "title", "due_date", "color"].map(String::from));
    let signature = describe(&reading(&[], texts(names)), None);
    assert!(signature.ends_with(" id title due_date color …}"), "{signature}");
}
