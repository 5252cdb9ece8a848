use serde_json::json;

use super::{assert_hides, convert, entry, har, operation, routes, with};

#[test]
fn a_value_is_dropped_whatever_its_name() {
    let headers = json!([{"name": "X-Flavour", "value": "quince"}, {"name": "Authorization", "value": "medlar"}]);
    let data = json!({"mimeType": "application/json", "text": r#"{"thing": "damson", "status": "sloe"}"#});
    let call = entry(
        "POST https://ada:loquat@shop.example.com/x?thing=rowan&object=rowan.pdf&a%40b.example&ZX81KQ77=",
        json!(["yuzu"]),
    );
    let conversion = har([with(with(call, "request.headers", headers), "request.postData", data)]);
    assert_hides(
        &conversion,
        &["quince", "medlar", "damson", "sloe", "ada", "loquat", "rowan", "b.example", "ZX81", "yuzu"],
    );
}

#[test]
fn a_word_in_a_path_is_known_by_its_place_or_from_elsewhere() {
    let token = json!([{"name": "Authorization", "value": "Bearer e30.eyJzdWIiOiJpbmlnbyJ9.x"}]);
    let conversion = har([
        entry("GET /api/users/james/avatar", json!({})),
        entry("GET /api/zelda/garden-plans/issues", json!({"thing": "Zelda", "label": "Garden Plans"})),
        with(entry("GET /feed/inigo", json!({})), "request.headers", token),
        entry("GET /wall/@morag", json!({"contact": "morag@example.org"})),
        entry("GET /wiki/%E5%B1%B1%E7%94%B0", json!({})),
        entry("GET /reset/kQzXwPvRtLmN", json!({})),
        entry("GET /hooks/my-secret-token", json!({"secret": "my-secret-token"})),
    ]);
    assert_hides(&conversion, &["james", "zelda", "garden", "inigo", "morag", "山田", "%E5", "kQz", "my-secret"]);
    assert_eq!(routes(&conversion)[..2], ["GET /api/users/{user_id}/avatar", "GET /api/{id}/{id2}/issues"]);
}

#[test]
fn keys_that_are_data_become_a_map() {
    let answer = json!({
        "roles": {"ada@example.org": "owner"},
        "orders": {"1042": {"total": 1}, "cus_Nf3k9Qw2": {"total": 2}},
        "scores": {"zelda": 3, "inigo": 5},
        "people": {"morag": {"nick": "morag"}, "count": 1},
        "seen": {"Ada Byron": true, "total": 1},
        "hosts": {"10.1.2.3": 1, "+44 20 7946 0000": "x"},
        "address": {"city": "x", "line1": "y", "postcode": "z"},
    });
    let data = json!({"mimeType": "application/json", "text": r#"{"flavour": "a", "shares": {"quentin": "read"}}"#});
    let conversion = har([with(entry("PUT /x?votes[zelda]=1&who=zelda", answer), "request.postData", data)]);
    assert_hides(&conversion, &["ada@", "1042", "Nf3k", "zelda", "inigo", "morag", "Byron", "10.1", "7946", "quentin"]);
    let fields = &operation(&conversion)["responses"]["200"]["content"]["application/json"]["schema"]["properties"];
    assert_eq!(fields["scores"], json!({"type": "object", "additionalProperties": {"type": "integer"}}));
    assert_eq!(fields["orders"]["additionalProperties"]["properties"], json!({"total": {"type": "integer"}}));
    assert_eq!(
        Vec::from_iter(fields["address"]["properties"].as_object().unwrap().keys()),
        ["city", "line1", "postcode"]
    );
    assert!(operation(&conversion)["requestBody"].to_string().contains("flavour"));
}

#[test]
fn what_an_author_pasted_into_a_collection_is_hidden() {
    let description = "Sign in as ada@example.org, password: swordfish. Ask Zelda Quill on +1 (415) 555-0134.\n\
        Use tangerine, or `Bearer abc.def`, or sk_live_51Hx9Qw, or https://a.example/users/inigo/x?sig=plum.\n\
        Send {\"thing\": \"two quinces\"} with my-own-key.\n```\ncurl -u me:medlar\n```\nThe token is required.";
    let body = json!({"mode": "graphql", "graphql": {"query": "{ user(nick: \"rowan\", pin: 4711) { id } } # damson"}});
    let example = json!({"name": "Zelda's", "body": r#"{"name": "Zelda Quill", "email": "z@example.org"}"#});
    let request = json!({"method": "POST", "url": "{{bot}}/{{team}}/x", "description": description, "body": body});
    let conversion = convert(&json!({
        "info": {"name": "Shop"},
        "auth": {"type": "basic", "basic": [{"key": "password", "value": "my-own-key"}]},
        "variable": [
            {"key": "bot", "value": "https://a.example/bot4815162342:AAHdqTcv"},
            {"key": "team", "value": "tangerine"},
            {"key": "private", "value": "https://loquat.example", "type": "secret"},
        ],
        "item": [
            {"name": "Invite Zelda", "request": request, "response": [example]},
            {"name": "Get morag", "request": "{{private}}/users/morag"},
        ],
    }));
    let values = "ada@ swordfish zelda quill 555 tangerine abc.def 51Hx inigo plum quinces my-own medlar rowan 4711 \
                  damson 4815 AAHd loquat morag";
    assert_hides(&conversion, &Vec::from_iter(values.split(' ')));
    let kept = operation(&conversion)["description"].as_str().unwrap();
    assert!(kept.starts_with("Sign in as …, password: …. Ask") && kept.ends_with("The token is required."), "{kept}");
}

#[test]
fn an_error_does_not_quote_the_recording() {
    for text in [r#"{"log": {"entries": "hunter2"}}"#, r#"{"log": "hunter2"}"#, r#"{"item": [hunter2]}"#] {
        let error = apilens_recording::convert(text, apilens_recording::Format::of(text).unwrap()).unwrap_err();
        assert!(!error.to_string().contains("hunter2"), "{error}");
    }
}
