use serde_json::{Value, json};

use crate::support::{Finished, Sandbox, Sent, Upstream, assert_has, document, shop_paths};

const LINKSET: &str = "application/linkset+json; profile=\"https://www.rfc-editor.org/info/rfc9727\"";

fn check(catalog: &Value, options: &[&str]) -> Finished {
    let sandbox = Sandbox::new();
    sandbox.write("目録 1.JSON", format!("\u{feff}{catalog:#}").replace('\n', "\r\n"));
    sandbox.run(&[&["discover", "目録 1.JSON", "--no-links"], options].concat())
}

#[test]
fn links_with_rel_are_refused_and_shown_in_a_form_that_passes() {
    let (anchor, href) = ("https://api.test/", "https://api.test/openapi.json");
    let right = json!({"anchor": anchor, "service-desc": [{"href": href}]});
    for context in [
        json!({"anchor": anchor, "links": [{"rel": "service-desc", "href": href}]}),
        json!({"anchor": anchor, "links": {"service-desc": href}}),
        json!({"anchor": anchor, "rel": "service-desc", "href": href}),
    ] {
        let checked = check(&json!({"linkset": [context]}), &[]);
        assert_eq!(checked.code, Some(1));
        assert_has(&checked.stdout, &["each relation must be a key", &format!("{right:#}")]);
    }
    let at_root = check(&json!({"links": [{"rel": "item", "href": anchor}]}), &["--json"]);
    let mended = serde_json::from_str::<Value>(&at_root.stdout).unwrap()["errors"][0]["right_form"].take();
    assert_has(&check(&mended, &[]).ok(), &["1 API, 0 errors"]);
    assert_has(&check(&json!({"linkset": [right]}), &[]).ok(), &[href, "1 API, 0 errors, 0 warnings"]);
}

#[test]
fn each_rule_of_the_format_is_checked() {
    let href = "https://api.test/a";
    let with = |more: Value| {
        let mut context = json!({"anchor": "https://api.test/", "service-doc": [{"href": href}]});
        context.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"linkset": [context]})
    };
    for (catalog, code, said) in [
        (json!([]), 1, "root must be"),
        (json!({"linkset": []}), 1, "finds no API"),
        (json!({"linkset": [1]}), 1, "must be an object"),
        (json!({"linkset": with(json!({}))["linkset"], "version": 1}), 1, "only member"),
        (with(json!({"anchor": 1})), 1, "\"anchor\" must be a string"),
        (with(json!({"service_desc": [{"href": href}]})), 1, "did you mean \"service-desc\""),
        (with(json!({"api-catalog": href})), 1, "array of objects"),
        (with(json!({"status": [{"url": [href]}]})), 1, "\"href\" must be given"),
        (with(json!({"status": [{"href": href, "type": ["a/b"]}]})), 1, "\"type\" must be a string"),
        (with(json!({"status": [{"href": href, "hreflang": "en"}]})), 1, "array of strings"),
        (with(json!({"status": [{"href": href, "title*": ["x"]}]})), 1, "\"title*\" must be"),
        (
            with(json!({"https://rel.test/x": [{"href": href, "title*": [{"value": "x"}], "v": ["1"]}]})),
            0,
            "0 warnings",
        ),
        (with(json!({"status": [{"href": "/up"}]})), 0, "is relative"),
        (with(json!({"status": [{"href": "http://api.test/"}]})), 0, "plain HTTP"),
        (with(json!({"status": [{"href": href}, {"href": href}]})), 0, "twice"),
        (json!({"linkset": [{"item": [{"href": href}]}]}), 0, "no \"anchor\""),
    ] {
        let checked = check(&catalog, &[]);
        assert_eq!(checked.code, Some(code), "{catalog} {checked:#?}");
        assert_has(&checked.stdout, &[said]);
    }
}

#[test]
fn a_site_is_checked_with_its_links_and_nested_catalogs() {
    let site = Upstream::new(|request| {
        let to = |path: &str| json!([{"href": format!("http://{}{path}", request.header("host").unwrap())}]);
        let api = |name: &str, path| json!({"anchor": format!("https://{name}.test/"), "service-desc": to(path)});
        let catalog = |contexts: Value| Sent::bytes(LINKSET, json!({"linkset": contexts}).to_string());
        match request.path() {
            "/.well-known/api-catalog" => Sent::json(json!({})).status(302).header("Location", "/first"),
            "/first" => catalog(
                json!([api("shop", "/shop.json"), {"anchor": "https://all.test/", "api-catalog": to("/second")}]),
            ),
            "/second" => catalog(
                json!([api("gone", "/gone"), api("app", "/app"), api("private", "/private"), {"anchor": "https://all.test/", "api-catalog": to("/second")}]),
            ),
            "/shop.json" => Sent::json(document("https://shop.test", shop_paths())),
            "/app" => Sent::bytes("text/html", "<!doctype html>"),
            "/private" => Sent::json(json!({})).status(401),
            "/plain/.well-known/api-catalog" => Sent::json(json!({"linkset": [api("shop", "/shop.json")]})),
            _ => Sent::json(json!({})).status(404),
        }
    });
    let sandbox = Sandbox::new();
    let checked = sandbox.run(&["discover", &site.url()]);
    assert_eq!(checked.code, Some(1));
    assert_has(
        &checked.stdout,
        &[
            "https://shop.test/  Shop  4 operations",
            "HEAD must answer",
            "/gone answered 404",
            "/app is no description",
            "/private could not be checked",
            "4 APIs, 3 errors, 1 warning",
        ],
    );
    assert_has(&sandbox.run(&["discover", &format!("{}/plain", site.url())]).stdout, &["Content-Type must be"]);
    assert_has(
        &sandbox.run(&["discover", &format!("{}/none.json", site.url())]).stdout,
        &["there is no catalog", "404"],
    );
    assert_has(&sandbox.run(&["discover", "absent.json"]).failed(1), &["cannot read absent.json"]);
}
