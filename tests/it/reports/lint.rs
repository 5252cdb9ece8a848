use std::fs::File;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::{many_reads, offline, query};
use crate::support::{Finished, Sandbox, assert_has, assert_lacks, snapshot};

const GOOD: &str = "Finds an order. Use when you have its number. Returns the order.";

/// `rule place: message` for each finding, without routes.
fn findings(sandbox: &Sandbox, source: &str) -> Vec<String> {
    let report = sandbox.run(&["lint", source, "--json"]).json();
    let line = |finding: &Value| {
        let [rule, place, message, fix] = ["rule", "place", "message", "fix"].map(|key| finding[key].as_str().unwrap());
        assert!(!fix.is_empty());
        format!("{rule} {}: {message}", place.split(" (").next().unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

fn list_findings(tools: Value) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("tools.json", json!({"tools": tools}).to_string());
    findings(&sandbox, "tools.json")
}

fn tool(name: &str, description: &str, properties: Value) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}})
}

fn faulty() -> Sandbox {
    let text = json!({"type": "string"});
    let returning = |schema| json!({"200": {"description": "", "content": {"application/json": {"schema": schema}}}});
    let list = returning(json!({"type": "array", "items": {"type": "object"}}));
    let described =
        |id, what: &str| json!({"operationId": id, "description": format!("{what}. Use it daily. Returns them.")});
    let mut paths = json!({
        "/a": {"get": {"operationId": "silent"}},
        "/b": {"get": {"operationId": "terse", "summary": "Get a pet"}},
        "/c": {"get": described("pets", "Lists pets")},
        "/d": {"get": described("toys", "Lists toys")},
        "/e": {"get": described("get_owner", "Reads an owner")},
        "/f": {"get": described("fetchOwner", "Gives the keeper")},
        "/g": {"get": described("keeper", "Retrieve the owner")},
    });
    (paths["/c"]["get"]["responses"], paths["/d"]["get"]["responses"]) = (list.clone(), list);
    paths["/c"]["get"]["parameters"] = json!([
        query("q", "Words to look for.", text.clone()),
        query("order", "Either asc or desc.", text.clone()),
        query("size_class", "Either small or large.", json!({"type": "string", "enum": ["small", "large"]})),
        query("breed", "", text),
    ]);
    paths["/d"]["get"]["parameters"] = json!([query("per_page", "", json!({"$ref": "#/nowhere"}))]);
    offline(paths)
}

#[test]
fn each_fault_of_a_document_has_its_rule_and_place() {
    let found = findings(&faulty(), "api.json");
    assert_has(&found[0], &["document ", "`#/nowhere` leads nowhere"]);
    assert_eq!(
        found[1..],
        [
            "missing-description silent: it has no description",
            "confusable-tools fetchOwner: is named like get_owner",
            "confusable-tools keeper: reads like get_owner: \"Reads an owner.\"",
            "unbounded-list pets: no argument limits or pages the list",
            "enum-in-prose pets: `order` takes asc, desc",
            "vague-name pets: argument `q`",
            "undescribed-argument pets: argument `breed`",
            "short-description terse: \"Get a pet\"",
            "no-returns terse: \"Get a pet\"",
            "no-usage terse: \"Get a pet\"",
        ]
    );
}

#[test]
fn rules_can_be_chosen_and_can_fail_a_build() {
    let sandbox = faulty();
    let lint = |more: &[&str]| sandbox.run(&[&["lint", "api.json"], more].concat());
    snapshot!(lint(&["--fail-on", "error"]).failed(1), @"error: 2 findings at or above --fail-on");
    assert_lacks(&lint(&["--fail-on", "error", "--disable", "document,missing-description"]).ok(), &["silent"]);
    lint(&["--fail-on", "warning", "--rule", "no-usage"]).ok();
    lint(&["--fail-on", "note", "--rule", "no-usage"]).failed(1);
    snapshot!(lint(&["--disable", "no-usge"]), @"
    exit 2
    --- stderr
    error: invalid value 'no-usge' for '--disable <RULES>'
      [possible values: vendor-limit, document, too-many-tools, missing-description, confusable-tools, unbounded-list, enum-in-prose, vague-name, undescribed-argument, short-description, no-returns, no-usage]

      tip: a similar value exists: 'no-usage'

    For more information, try '--help'.
    ");
}

#[test]
fn repeats_are_grouped_until_all_are_asked_for() {
    let sandbox = offline(many_reads(200));
    let text = sandbox.run(&["lint", "api.json", "--mode", "direct"]).ok();
    assert!(text.lines().count() < 40, "{text}");
    assert_has(&text, &["203 tools are listed, and OpenAI", "warning too-many-tools", "--rule no-usage shows all 200"]);
    assert_has(&sandbox.run(&["lint", "api.json", "--rule", "no-usage"]).ok(), &["report_199 (GET /reports/199)"]);
    sandbox.run(&["lint", "api.json", "--fail-on", "warning"]).ok();
}

#[test]
fn our_own_tools_pass() {
    let limit = query("limit", "", json!({"type": "integer"}));
    let sandbox =
        offline(json!({"/orders": {"get": {"operationId": "find_order", "description": GOOD, "parameters": [limit]}}}));
    for mode in ["direct", "catalog", "meta"] {
        for more in [&[][..], &["--files", "."]] {
            let tools = sandbox.mcp(&[&["api.json", "--mode", mode], more].concat()).tools();
            assert_eq!(list_findings(tools.into()), [""; 0], "{mode} {more:?}");
        }
    }
}

#[test]
fn allowed_values_are_told_from_other_lists() {
    let cases = [
        ("Can be one of `open`, `closed` or `all`.", Some("open, closed, all")),
        ("Possible values are: red, green, blue", Some("red, green, blue")),
        ("Sort order: asc or desc.", Some("asc, desc")),
        ("The unit (one of kg|lb).", Some("kg, lb")),
        ("The side, 'left' or 'right'. It matters.", Some("left, right")),
        ("Must be daily, weekly, or monthly.", Some("daily, weekly, monthly")),
        ("A colour, for example `red` or `green`.", None),
        ("A language, e.g. `en` or `ja`.", None),
        ("Required when the kind is `token` or `password`.", None),
        ("May be empty or contain a slash.", None),
        ("It can be updated or deleted.", None),
        ("The name or number of the order.", None),
        ("Give either `path` or `mode`.", None),
        ("説明、「a」または「b」。", None),
    ];
    for (description, values) in cases {
        let properties =
            json!({"mode": {"type": "string", "description": description}, "path": {"description": "A file."}});
        let expected = values.map(|values| format!("enum-in-prose find_order: `mode` takes {values}"));
        assert_eq!(list_findings(json!([tool("find_order", GOOD, properties)])), expected.as_slice(), "{description}");
    }
}

#[test]
fn any_prose_is_read_and_only_its_own_words_are_reported() {
    let pieces = [
        "one of ", "be ", " or ", "and ", ", ", "|", ": ", ". ", "`a`", "'b'", "“c”", "dé", "語。", "(", ")", "x", " ",
        "\n",
    ];
    let prose =
        proptest::collection::vec(proptest::sample::select(pieces.to_vec()), 0..14).prop_map(|pieces| pieces.concat());
    let mut runner = TestRunner::deterministic();
    let texts: Vec<_> = (0..2000).map(|_| prose.new_tree(&mut runner).unwrap().current()).collect();
    let tools = texts
        .iter()
        .enumerate()
        .map(|(index, text)| tool(&format!("t{index}"), text, json!({"mode": {"description": text}})));
    let found = list_findings(tools.collect());
    let lists = found.iter().filter_map(|line| line.strip_prefix("enum-in-prose t")?.split_once(": `mode` takes "));
    assert!(lists.clone().count() > 0);
    for (index, values) in lists {
        let text = &texts[index.parse::<usize>().unwrap()];
        assert!(values.split(", ").all(|value| text.contains(value)), "{values} in {text:?}");
    }
}

#[test]
fn a_saved_list_is_held_to_the_vendors_limits() {
    let described =
        |name: &str, properties| tool(name, &format!("Acts as {name}. Use it daily. Returns text."), properties);
    let mut union = described("choose_one", json!({}));
    union["inputSchema"]["oneOf"] = json!([]);
    let tools = json!([
        described("orders.find", json!({})),
        described(
            "3d_print",
            json!({"$filter": {"description": "A test."}, "tags": {"type": "array", "description": "Labels."}})
        ),
        union,
        tool("tell_story", &GOOD.repeat(40), json!({})),
    ]);
    assert_has(
        &list_findings(tools).join("\n"),
        &[
            "vendor-limit orders.find: Anthropic and OpenAI take a name",
            "vendor-limit 3d_print: Gemini",
            "vendor-limit 3d_print: `$filter`",
            "vendor-limit 3d_print: `tags`: OpenAI refuses an array",
            "vendor-limit choose_one: vendors refuse oneOf",
            "vendor-limit tell_story: some hosts cut",
        ],
    );
}

#[test]
fn references_and_other_languages_raise_no_false_finding() {
    let mut sorted =
        tool("find_order", GOOD, json!({"order": {"$ref": "#/$defs/Order", "description": "Either asc or desc."}}));
    sorted["inputSchema"]["$defs"] =
        json!({"Order": {"anyOf": [{"enum": ["asc", "desc"]}, {"$ref": "#/$defs/Order"}]}});
    let japanese = tool("cancel_order", "注文を取り消します。発送の前に使います。", json!({}));
    assert_eq!(list_findings(json!([sorted, japanese])), [""; 0]);
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let (sandbox, tools) = (Sandbox::new(), json!([tool("list_orders", GOOD, json!({}))]));
    let response = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": tools}});
    sandbox.write("bare.json", tools.to_string());
    let saved = sandbox.write("応答 1.JSON", format!("\u{feff}{response:#}").replace('\n', "\r\n"));
    for source in ["bare.json", "応答 1.JSON"] {
        assert_eq!(findings(&sandbox, source), ["unbounded-list list_orders: no argument limits or pages the list"]);
    }
    let piped = sandbox.command(&["lint", "-"]).stdin(File::open(saved).unwrap()).output().unwrap();
    assert_has(&Finished::from(piped).ok(), &["unbounded-list"]);

    sandbox.write("broken.json", r#"{"tools": [{"description": "No name"}]}"#);
    snapshot!(sandbox.run(&["lint", "broken.json"]), @"
    exit 1
    --- stderr
    error: cannot use broken.json: tool 1 of its list: missing field `name`
    ");
    sandbox.write("other.json", "{}");
    snapshot!(sandbox.run(&["lint", "other.json"]), @"
    exit 1
    --- stderr
    error: cannot use other.json: it is not an OpenAPI document: it has no `openapi`, `swagger` or `paths` key
    ");
}
