use apilens_search::{Entry, Index};

use crate::{assert_first, entries, find};

const SHOP: &str = "
    orders_delete DELETE /v1/orders/{id} Delete an order
    orders_update PATCH /v1/orders/{id} Update an order
    orders_create POST /v1/orders Create an order
    orders_get GET /v1/orders/{id} Get an order
    orders_list GET /v1/orders List orders
    orders_recent GET /v1/orders/recent List recent orders
    notes_create POST /v1/orders/{id}/notes Add a note to an order
    notes_list GET /v1/orders/{id}/notes List the notes of an order
    refunds_create POST /v1/orders/{id}/refunds Refund an order
    fields_list GET /v1/custom-fields List custom fields
    customers_list GET /v1/customers List customers
    webhooks_enable POST /v1/webhooks/{id}/enable Enable a webhook
    webhooks_disable POST /v1/webhooks/{id}/disable Disable a webhook
    org_get GET /v1/organization Get the organization
    keys_list GET /v1/keys List PayPal SSHKey fingerprints
";

#[test]
fn the_verb_chooses_among_operations_on_one_resource() {
    assert_first(
        &entries(SHOP),
        &[
            ("orders", "orders_list"),
            ("order", "orders_get"),
            ("show all orders", "orders_list"),
            ("How many orders are there?", "orders_list"),
            ("new order", "orders_create"),
            ("I want to change order 17", "orders_update"),
            ("get rid of an order", "orders_delete"),
            ("order remove", "orders_delete"),
            ("What notes does order 17 have?", "notes_list"),
        ],
    );
}

#[test]
fn other_spellings_and_synonyms_are_understood() {
    assert_first(
        &entries(SHOP),
        &[
            ("org", "org_get"),
            ("organisation", "org_get"),
            ("list clients", "customers_list"),
            ("list custmers", "customers_list"),
            ("customer", "customers_list"),
            ("turn the web hook off", "webhooks_disable"),
            ("give the money back", "refunds_create"),
            ("paypal", "keys_list"),
            ("ssh", "keys_list"),
        ],
    );
}

#[test]
fn quoted_values_do_not_choose_the_operation() {
    assert_first(&entries(SHOP), &[(r#"Add the note "create refund" to order 17"#, "notes_create")]);
}

#[test]
fn operations_without_summaries_are_told_apart_by_name_and_method() {
    let table = "
        chat_delete POST /chat.delete
        chat_list POST /chat.list
        a GET /racks/
        b POST /racks/
        c GET /racks/{id}/
        d PUT /racks/{id}/
    ";
    let cases = [("erase a chat", "chat_delete"), ("which chats", "chat_list"), ("add rack", "b"), ("edit rack", "d")];
    assert_first(&entries(table), &cases);
}

#[test]
fn a_name_or_a_route_comes_first() {
    let entries = entries(SHOP);
    for entry in &entries {
        let route = format!("{} {}", entry.method, entry.path);
        assert_first(&entries, &[(entry.name, entry.name), (&route, entry.name)]);
    }
    assert_first(
        &entries,
        &[
            ("`Orders/Update`", "orders_update"),
            ("delete /v1/orders/17", "orders_delete"),
            ("GET /v1/orders/recent/?page=2", "orders_recent"),
            ("GET /v1/orders/{order_id}", "orders_get"),
        ],
    );
}

#[test]
fn every_field_is_searched_but_not_markup_or_boilerplate() {
    let tags = ["Logistics".to_owned()];
    let mut entries = entries(SHOP);
    entries.iter_mut().for_each(|entry| entry.description = "Requires a bearer token.");
    entries[0].description =
        "Frees the <code>pallet</code>. See [more](https://example.com/guide). Requires a bearer token.";
    entries[1].keywords = "giftWrap express";
    entries[2].extra = "checkout";
    entries[3].tags = &tags;
    for (query, expected) in [("pallets", 0), ("gift wrap", 1), ("checkout", 2), ("logistics", 3)] {
        assert_eq!(find(&entries, query), [entries[expected].name]);
    }
    for query in ["bearer", "code", "guide", "", "the", "zebra"] {
        assert_eq!(find(&entries, query), [""; 0], "{query}");
    }
}

#[test]
fn the_first_sentence_stands_in_for_a_missing_summary() {
    let mut entries = entries("a POST /a\nb POST /b");
    entries[0].description = "<p>Archives a parcel. It can no longer be weighed.</p>";
    entries[1].description = "<p>Weighs a parcel. It must not be archived.</p>";
    assert_first(&entries, &[("archive parcel", "a"), ("weigh parcel", "b")]);
}

#[test]
fn a_summary_counts_by_its_first_sentence() {
    let entries = entries(
        "attach POST /parcels/{id}/labels Create a parcel label
         create POST /parcels Create a parcel. If a deadline is given, only its date is taken into account.",
    );
    assert_first(&entries, &[("create parcel", "create")]);
}

#[test]
fn asking_for_a_list_finds_one_however_long_its_summary() {
    let entries = entries(
        "one GET /depots/{depot}/routes/{id} Get a route
         all GET /depots/{depot}/routes Get all of a depot's opened routes",
    );
    assert_first(&entries, &[("list routes", "all"), ("get route", "one")]);
}

#[test]
fn a_deprecated_operation_comes_after_its_like() {
    let mut entries = entries("old GET /v1/pets List pets\nnow GET /v2/pets List pets");
    entries[0].deprecated = true;
    assert_eq!(find(&entries, "list pets"), ["now", "old"]);
}

#[test]
fn similarity_is_fused_by_score() {
    let index = Index::build(&entries("a GET /cats Cats\nb GET /dogs Dogs\nc GET /fish Fish"));
    let lexical = index.search("cats", None)[0].score;
    let hits = index.search("cats", Some(&[0.25, 0.5, f32::NAN]));
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| (hit.entry, hit.score))), [(0, lexical + 0.5), (1, 1.0)]);
    assert_eq!(index.search("puppy", Some(&[0.1, 0.6]))[0].entry, 1);
}

#[test]
fn the_vocabulary_names_things_and_not_verbs() {
    let vocabulary = Index::build(&entries(SHOP)).vocabulary(2);
    assert_eq!((vocabulary.language, vocabulary.words), ("English", vec!["order".into(), "webhook".into()]));
    assert!(Index::build(&[] as &[Entry]).vocabulary(5).words.is_empty());
}

#[test]
fn a_procedure_is_found_once_by_what_its_name_does() {
    let entries = entries(
        "
        POST_DescribeDisks POST /#Action=DescribeDisks Describes your disks
        GET_DescribeDisks GET /#Action=DescribeDisks Describes your disks
        GET_GetDiskTypes GET /#Action=GetDiskTypes Returns a list of disk types
        GET_DeleteDisk GET /#Action=DeleteDisk Deletes a disk
        ",
    );
    assert_eq!(find(&entries, "list disks"), ["GET_DescribeDisks", "GET_GetDiskTypes", "GET_DeleteDisk"]);
    assert_first(&entries, &[("remove a disk", "GET_DeleteDisk"), ("POST_DescribeDisks", "POST_DescribeDisks")]);
}

#[test]
fn a_search_by_post_follows_its_get_and_a_create_does_not() {
    let twins = entries("by_post POST /search Search tickets\nby_get GET /search Search everything that there is");
    assert_eq!(find(&twins, "search tickets"), ["by_get", "by_post"]);
    assert_first(&entries("list GET /pets Pets\ncreate POST /pets Pets"), &[("add a pet", "create")]);
}

#[test]
fn earlier_versions_and_operations_deprecated_in_words_sink() {
    let versions = entries("first GET /v1/pets List pets\nsoon GET /v3beta/pets List pets\nnow GET /v2/pets List pets");
    assert_first(&versions, &[("list pets", "now")]);
    let mut worded = entries("old GET /a/pets List pets\nnow GET /b/pets List pets");
    worded[0].description = "**Deprecated**: use the other one.";
    assert_first(&worded, &[("list pets", "now")]);
}

#[test]
fn setting_a_field_finds_the_update_that_has_it() {
    let mut entries = entries(
        "
        colours_update PATCH /colours/{id} Update a colour
        colours_create POST /colours Create a colour
        cars_create POST /cars Create a car
        cars_update PATCH /cars/{id} Update a car
        ",
    );
    for car in &mut entries[2..] {
        (car.keywords, car.settable) = ("colour private", "colour private");
    }
    assert_first(&entries, &[("set the colour of a car", "cars_update"), ("make a car private", "cars_update")]);
}

#[test]
fn a_query_that_names_an_api_finds_its_operation() {
    let mut entries =
        entries("a GET /files List files\nb GET /files List files\nc GET /files List all the stored files");
    for (entry, api) in entries.iter_mut().zip(["Acme Mail", "Acme Drive", "FileCloud"]) {
        entry.api = api;
    }
    assert_first(&entries, &[("list files", "a"), ("list Acme Drive files", "b"), ("files in filecloud", "c")]);
}
