use apilens_spec::Argument;
use serde_json::{Value, json};

use crate::{catalog, first_operation};

fn names(operations: &[(&str, &str)]) -> Vec<String> {
    let paths: Value = operations.iter().map(|(path, id)| (*path, json!({"get": {"operationId": id}}))).collect();
    catalog(&json!({"paths": paths})).outline().heads.iter().map(|head| head.name.clone()).collect()
}

#[test]
fn names_come_from_the_id_or_else_the_route() {
    let given = [
        ("/a", "issues/list-for-repo"),
        ("/b/{id}.json", ""),
        ("/c", "一覧"),
        ("/d", "list"),
        ("/e", "list"),
        ("/f", "a.b"),
        ("/g", "a_b"),
    ];
    assert_eq!(
        names(&given),
        ["issues_list-for-repo", "get_b_id_json", "get_c", "list", "list_get_e", "a_b_get_f", "a_b"]
    );
}

#[test]
fn a_long_name_does_not_depend_on_its_neighbours() {
    let (first, second) = (format!("{}1", "x".repeat(80)), format!("{}2", "x".repeat(80)));
    let both = names(&[("/1", &first), ("/2", &second)]);
    assert_eq!((both[0].len(), &both[1]), (64, &names(&[("/2", &second)])[0]));
    assert_ne!(both[0], both[1]);
}

#[test]
fn keys_that_hosts_refuse_get_distinct_aliases() {
    let parameters: Vec<_> =
        ["$filter", "filter", "page[limit]", "名前"].iter().map(|name| json!({"name": name, "in": "query"})).collect();
    let aliases: Vec<_> = first_operation(&json!({"paths": {"/": {"get": {"parameters": parameters}}}}))
        .arguments
        .into_iter()
        .map(|one| one.alias)
        .collect();
    assert!(aliases[0].starts_with("filter_") && aliases[3].is_ascii());
    assert_eq!(aliases[1..3], ["filter", "page_limit"]);
}

#[test]
fn what_query_and_body_both_declare_is_one_argument() {
    let query =
        |name, meaning| json!({"name": name, "in": "query", "description": meaning, "schema": {"type": "string"}});
    let parameters = [query("dryRun", "Stores nothing."), query("name", "The old name."), query("id", "")];
    let properties = json!({
        "dryRun": {"type": "array", "items": {"type": "string"}, "description": "Stores nothing."},
        "name": {"type": "string", "description": "The new name."},
        "id": {"type": "string"},
    });
    let body = json!({"content": {"application/json": {"schema": {"properties": properties}}}});
    let operation = first_operation(&json!({"paths": {"/": {"put": {"parameters": parameters, "requestBody": body}}}}));
    let names = |arguments: &[Argument]| Vec::from_iter(arguments.iter().map(|one| &*one.name)).join(" ");
    assert_eq!(names(&operation.arguments), "dryRun query.name query.id body.name body.id");
    assert_eq!(operation.arguments[0].also_in_body.as_deref(), Some("dryRun"));
    assert_eq!(
        names(&operation.declared_arguments()),
        "query.dryRun query.name query.id body.dryRun body.name body.id"
    );
}
