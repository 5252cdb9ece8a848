use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks, document, snapshot};

const YAML: &str = "openapi: 3.0.3\ninfo: {title: 天気, version: 1.10}\npaths:\n  /tenki:\n    get:\n      summary: 天気予報を取得する\n      description: |\n        明日の\n        予報。\n  /kaze:\n    get:\n      summary: 風速の一覧\n";

#[test]
fn a_document_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let describe = |name: &str, bytes: Vec<u8>| {
        sandbox.write(name, bytes);
        sandbox.run(&["dump-operations", name, "--detail"]).ok()
    };
    let clean = describe("api.yaml", YAML.into());
    assert_eq!(describe("私の 仕様/API #1.YML", format!("\u{feff}{}", YAML.replace('\n', "\r\n")).into()), clean);
    assert_eq!(
        describe("wide.yaml", format!("\u{feff}{YAML}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        clean
    );
    assert!(sandbox.run(&["search", "api.yaml", "明日の天気"]).ok().starts_with("get_tenki"));
    snapshot!(sandbox.run(&["search", "api.yaml", "weather"]), @"
    exit 0
    --- stdout
    No operation matches. The document is in Japanese; try words such as: 天気予報, 風速
    ");
}

#[test]
fn what_is_no_document_is_named_for_what_it_is() {
    let sandbox = Sandbox::new();
    let deep = format!("{{\"openapi\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let laughs: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    let contents = [
        "<!DOCTYPE html><title>Swagger UI</title>",
        r#"{"info": {"_postman_id": "1"}, "item": []}"#,
        r#"{"name": "my-package"}"#,
        "{\"openapi\": \"3.0.0\",\n \"paths\": {",
        "openapi: 3.0.0\npaths: {}",
        "  ",
        &deep,
        &format!("a0: &a0 lol\n{laughs}"),
        &" ".repeat(2 << 20),
    ];
    let faults = contents.map(|content| {
        sandbox.write("it.json", content);
        sandbox.run(&["dump-tools", "it.json", "--max-document", "1"]).failed(1)
    });
    snapshot!(faults.concat(), @"
    error: cannot use it.json: it is an HTML page, not an OpenAPI document; name the JSON or YAML file that the page shows
    error: cannot use it.json: it is not a Postman collection with a request that has a URL
    error: cannot use it.json: it is not an OpenAPI document: it has no `openapi`, `swagger` or `paths` key
    error: cannot use it.json: it is not valid JSON: EOF while parsing an object at line 2 column 11
    error: cannot use it.json: it describes no operation under `paths`
    error: cannot use it.json: it is empty
    error: cannot use it.json: it nests deeper than 256 levels; raise --max-nesting if that is intended
    error: cannot use it.json: its YAML aliases expand it past 32 MB
    error: cannot use it.json: it is larger than 1 MB; see --max-document
    ");
}

#[test]
fn a_url_gives_the_server_and_is_kept_for_when_it_is_down() {
    static IS_DOWN: AtomicBool = AtomicBool::new(false);
    let host = Upstream::new(|request| match request.path() {
        "/docs/swagger.json" if IS_DOWN.load(Ordering::SeqCst) => Sent::json(json!({})).status(503),
        "/docs/swagger.json" => Sent::json(
            json!({"swagger": "2.0", "schemes": ["https"], "basePath": "/v1", "paths": {"/it": {"$ref": "it.json"}}}),
        ),
        "/docs/it.json" => Sent::json(json!({"get": {"operationId": "it"}})),
        _ => Sent::json(json!({"fine": true})),
    });
    let (sandbox, url) = (Sandbox::new(), host.url() + "/docs/swagger.json");
    sandbox.run(&["call", &url, "it"]).ok();
    assert_eq!(host.last().target, "/v1/it");
    IS_DOWN.store(true, Ordering::SeqCst);
    let call = sandbox.run(&["call", &url, "it"]);
    snapshot!(call, @r#"
    exit 0
    --- stdout
    200 OK
    {"fine":true}
    --- stderr
    warning: using the copy of http://127.0.0.1:[PORT]/docs/swagger.json that was kept earlier: the server answered 503 Service Unavailable
    "#);
}

#[test]
fn references_stay_within_reach_and_their_changes_are_seen() {
    let elsewhere = Upstream::answering(json!({"name": "remote", "in": "query"}));
    let sandbox = Sandbox::new();
    sandbox.write("outside.json", json!({"name": "outside", "in": "query"}).to_string());
    let targets = ["parts/near.yaml", "../outside.json", &elsewhere.url(), "#/components/parameters/Gone"];
    let parameters: Vec<_> = targets.iter().map(|target| json!({"$ref": target})).collect();
    sandbox.write("project/api.json", document("/", json!({"/it": {"get": {"parameters": parameters}}})).to_string());
    for name in ["first", "second"] {
        sandbox.write("project/parts/near.yaml", format!("{{name: {name}, in: query}}"));
        let listed = sandbox.run(&["dump-operations", "project/api.json", "--detail"]);
        assert_has(
            &listed.stderr,
            &["outside the document's repository", "outside the document's origin", "GET /it: the reference"],
        );
        assert_has(&listed.stdout, &[name]);
        assert_lacks(&listed.stdout, &["outside", "remote"]);
    }
    assert!(elsewhere.received().is_empty());
}

#[test]
fn an_overlay_mends_the_document() {
    let sandbox = Sandbox::new();
    sandbox.write("api.yaml", YAML);
    let actions = "- {target: \"$.paths['/kaze']\", remove: true}\n- {target: $.paths.*.get, update: {operationId: forecast}}\n- {target: $.none, remove: true}";
    sandbox.write("mend.yaml", format!("overlay: 1.0.0\nactions:\n{actions}"));
    let listed = sandbox.run(&["dump-operations", "api.yaml", "--overlay", "mend.yaml"]);
    snapshot!(listed, @r#"
    exit 0
    --- stdout
    forecast  GET /tenki  天気予報を取得する
    --- stderr
    warning: overlay action 3: "$.none" matches nothing
    "#);
}

#[test]
fn a_running_server_announces_a_changed_document() {
    let sandbox = Sandbox::new();
    sandbox.write("api.yaml", YAML);
    let mut client = sandbox.mcp(&["api.yaml"]);
    assert_eq!(client.tools().len(), 5);
    sandbox.write("api.yaml", format!("{YAML}  /ame: {{get: {{}}}}\n"));
    assert_eq!(client.receive()["method"], "notifications/tools/list_changed");
    assert_eq!(client.tools()[2]["name"], "get_ame");
}

#[test]
fn a_large_document_outlives_damage_to_its_source_or_to_its_cached_copy() {
    let sandbox = Sandbox::new();
    let operation = |n| json!({"get": {"description": "Words. ".repeat(100), "parameters": [{"$ref": "#/components/parameters/P"}, {"name": format!("own{n}"), "in": "query"}]}});
    let mut api = document("/", (0..600).map(|n| (format!("/r{n}"), operation(n))).collect());
    api["components"] = json!({"parameters": {"P": {"name": "共有", "in": "query", "schema": {"enum": ["a"]}}}});
    let source = sandbox.write("api.json", api.to_string());
    let cold = sandbox.run(&["describe", "api.json", "get_r599"]).ok();
    let mut cached =
        std::fs::read_dir(sandbox.path().join("state/cache/documents")).unwrap().map(|file| file.unwrap().path());
    let copy = cached.find(|path| path.extension().is_some_and(|ending| ending == "json")).unwrap();
    for damaged in [copy, source] {
        let mut client = sandbox.mcp(&["api.json"]);
        std::fs::write(&damaged, api.to_string().replace('{', "[")).unwrap();
        assert_eq!(client.tool("describe_operation", json!({"operation": "get_r599"})).unwrap() + "\n", cold);
        std::fs::write(&damaged, api.to_string()).unwrap();
    }
}

#[test]
fn a_large_yaml_document_reads_the_same_whatever_became_of_its_cached_copy() {
    let sandbox = Sandbox::new();
    let path = |n| {
        format!(
            "  /r{n}: {{get: {{description: {}, parameters: [{{name: own{n}, in: query}}]}}}}\n",
            "Words. ".repeat(100)
        )
    };
    sandbox.write("api.yaml", YAML.to_owned() + &(0..600).map(path).collect::<String>());
    let describe = || sandbox.run(&["describe", "api.yaml", "get_r599"]).ok();
    let cold = describe();
    assert_has(&cold, &["own599"]);
    assert!(sandbox.run(&["search", "api.yaml", "own599"]).ok().starts_with("get_r599"));
    assert_eq!(describe(), cold);

    let state = sandbox.path().join("state");
    let mut cached = std::fs::read_dir(state.join("cache/documents")).unwrap().map(|file| file.unwrap().path());
    let copy = cached.find(|path| path.extension().is_some_and(|ending| ending == "json")).unwrap();
    std::fs::write(&copy, std::fs::read_to_string(&copy).unwrap().replace("own599", "bad599")).unwrap();
    assert_eq!(describe(), cold);
    std::fs::remove_file(&copy).unwrap();
    assert_eq!(describe(), cold);
    std::fs::remove_dir_all(&state).unwrap();
    sandbox.write("state", "a file where the folder should be");
    assert_eq!(describe(), cold);
}

#[test]
fn references_lead_through_other_references_and_to_a_schemas_own_parts() {
    let sandbox = Sandbox::new();
    let schema = json!({"$defs": {"Own": {"type": "boolean"}}, "properties": {
        "far": {"$ref": "#/components/schemas/Far"}, "own": {"$ref": "#/$defs/Own"}, "round": {"$ref": "#/x-round/a"}}});
    let paths = json!({"/it": {"post": {"operationId": "make /it ", "requestBody": super::json_body(schema)}}});
    let document =
        json!({"paths": paths, "components": {"schemas": {"$ref": "all.yaml"}}, "x-round": {"$ref": "#/x-round/a"}});
    sandbox.write("api.json", document.to_string());
    sandbox.write("all.yaml", "Far: {type: integer}");
    let signature = sandbox.run(&["describe", "api.json", "make /it"]).ok();
    snapshot!(signature, @"
    make__it  POST /it
    far?: integer
    own?: boolean
    round?: any
    ");
}
