use super::*;
use crate::support::assert_has;

/// A sandbox in which the model has given the three operations these names.
fn named(index: &'static str, one: &'static str, delete: &'static str) -> (Sandbox, Upstream) {
    let wishes = json!({"ordIdx": index, "ordOne": one, "ordDel": delete});
    let (sandbox, model) = (sandbox_with(shop()), rewriter(move |name| json!({"name": wishes[name]})));
    run(&sandbox, &model, "enrich api.json").ok();
    (sandbox, model)
}

fn listed((sandbox, model): &(Sandbox, Upstream), rest: &str) -> Vec<String> {
    names(run(sandbox, model, &format!("dump-operations --json {rest}")).json())
}

#[test]
fn every_spelling_calls_the_operation() {
    let ((sandbox, model), api) = (named("list_orders", "get_order", "delete_order"), Upstream::answering(json!({})));
    for name in ["get_order", "ordOne"] {
        run(&sandbox, &model, &format!("call api.json {name} id=7 --base-url {}", api.url())).ok();
    }
    assert_eq!(api.received().iter().map(|request| &*request.target).collect::<Vec<_>>(), ["/orders/7"; 2]);
}

#[test]
fn filters_select_what_they_would_without_a_model() {
    let world = named("list_orders", "get_order", "drop_ordIdx");
    assert_eq!(listed(&world, "api.json --deny ordDel"), ["list_orders", "get_order"]);
    assert_eq!(listed(&world, "api.json --allow *Idx"), ["list_orders"]);
    assert_eq!(listed(&world, "api.json --deny *Idx"), ["get_order", "drop_ordIdx"]);
    assert_eq!(listed(&world, "api.json --allow ordOne,drop_ordIdx"), ["get_order"]);
    assert_eq!(listed(&world, "api.json --read-only"), ["list_orders", "get_order"]);
    assert_eq!(listed(&world, "api.json --ai-keep-names"), ["ordIdx", "ordOne", "ordDel"]);
}

#[test]
fn denying_a_rewritten_name_denies_its_operation() {
    let world = named("list_orders", "get_order", "delete_order");
    assert_eq!(listed(&world, "api.json --deny delete_order"), ["list_orders", "get_order"]);
    let refused = run(&world.0, &world.1, "call api.json ordDel id=7 --deny delete_order --mock").failed(1);
    assert_has(&refused, &["not available"]);
}

#[test]
fn no_name_is_taken_from_another() {
    let originals = ["ordIdx", "ordOne", "ordDel"];
    assert_eq!(listed(&named("ordOne", "ORD_IDX", "read_result"), "api.json"), originals);
    assert_eq!(listed(&named("same", "Same", "shop_ordOne"), "api.json"), originals);
    assert_eq!(listed(&named("ordDel", "ordOne", "x"), "api.json --deny ordDel"), ["ordIdx", "ordOne"]);
}

#[test]
fn a_write_is_not_named_like_a_read() {
    assert_eq!(listed(&named("a", "b", "getOrder"), "api.json"), ["a", "b", "ordDel"]);
}

#[test]
fn views_and_several_apis_keep_working() {
    let world = named("list_orders", "seventh", "delete_order");
    let view =
        "[api.a.view.seventh]\nversion = 1\ndescription = 'Order 7'\noperation = 'a_ordOne'\narguments = {id = '7'}";
    world.0.write("apis.toml", format!("[api.a]\nsource = 'api.json'\n[api.b]\nsource = 'api.json'\n{view}"));
    let expected =
        ["a_list_orders", "a_ordOne", "a_delete_order", "b_list_orders", "b_seventh", "b_delete_order", "a_seventh"];
    assert_eq!(listed(&world, "apis.toml"), expected);
    assert_has(&run(&world.0, &world.1, "describe apis.toml b_ordDel").ok(), &["b_delete_order"]);
    assert_has(&run(&world.0, &world.1, "call apis.toml a_seventh --mock --dry-run").ok(), &["/orders/7"]);
}
