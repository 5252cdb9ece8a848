use serde_json::json;

use super::WITH_VIEW;
use crate::support::{Finished, Sandbox, Upstream, assert_has, assert_lacks, document, shop, shop_paths, snapshot};

const SKILL: &str = ".agents/skills/shop-api/SKILL.md";

#[test]
fn the_skill_repeats_the_options_but_no_secret() {
    let (sandbox, upstream) = shop();
    let source = sandbox.write("my api.json", sandbox.read("api.json"));
    let base = upstream.url().replace("//", "//ann:secret-one@");
    let options = [
        "--tag",
        "orders",
        "--read-only",
        "--bearer-token",
        "secret-two",
        "-H",
        "X-Token: secret-three",
        "-H",
        "X-Team: a",
        "--base-url",
        &base,
    ];
    sandbox.run(&[&["skill", source.to_str().unwrap()], &options[..]].concat()).ok();
    let skill = sandbox.read(SKILL);
    assert_eq!(skill, sandbox.read(".claude/skills/shop-api/SKILL.md"));
    assert_has(
        &skill,
        &["Never read", "search 'my api.json' --tag orders --read-only 'what", "--header 'X-Team: a'", "`getOrder`"],
    );
    assert_lacks(&skill, &["secret-", "cancelOrder", sandbox.path().to_str().unwrap()]);
    assert!(apilens_shape::count_tokens(&skill) < 1000);

    let without_secrets = ["--base-url", &upstream.url(), "-H", "X-Team: a", "--read-only", "--tag", "orders"];
    sandbox.run(&[&["skill", "./my api.json", "--check"], &without_secrets[..]].concat()).ok();
}

#[test]
fn pointers_leave_the_rest_of_a_file_alone() {
    let (sandbox, _upstream) = shop();
    let own = b"\xef\xbb\xbf# Runbook\r\n\r\nCaf\xe9";
    let runbook = sandbox.write("docs/手順 1.md", own);
    sandbox.write("AGENTS.md", "# Rules\n");
    sandbox.run(&["skill", "api.json", "--pointer", "docs/手順 1.md"]).ok();
    let first = std::fs::read(&runbook).unwrap();
    assert_has(
        str::from_utf8(first.strip_prefix(own).unwrap()).unwrap(),
        &["\r\n\r\n<!-- apilens:begin shop-api -->\r\n", SKILL],
    );
    assert!(sandbox.read("CLAUDE.md").starts_with("@AGENTS.md\n"));

    let whole = sandbox.read("AGENTS.md") + "More rules\n";
    sandbox.write("AGENTS.md", whole.replace("Before", "After"));
    assert_has(&sandbox.run(&["skill", "api.json"]).ok(), &["written  AGENTS.md", "current  docs/手順 1.md"]);
    assert_eq!((sandbox.read("AGENTS.md"), std::fs::read(&runbook).unwrap()), (whole.clone(), first));

    let torn = whole.replace("<!-- apilens:end shop-api -->", "");
    sandbox.write("AGENTS.md", &torn);
    snapshot!(sandbox.run(&["skill", "api.json"]), @"
    exit 1
    --- stderr
    error: AGENTS.md was left as it is: it must have the line <!-- apilens:begin shop-api --> once, and after it <!-- apilens:end shop-api --> once
    ");
    assert_eq!(sandbox.read("AGENTS.md"), torn);
}

#[cfg(unix)]
#[test]
fn a_link_from_claude_md_stays_a_link() {
    let (sandbox, _upstream) = shop();
    sandbox.write("AGENTS.md", "# Rules\n");
    std::os::unix::fs::symlink("AGENTS.md", sandbox.path().join("CLAUDE.md")).unwrap();
    sandbox.run(&["skill", "api.json"]).ok();
    assert!(sandbox.path().join("CLAUDE.md").is_symlink());
    assert_eq!(sandbox.read("AGENTS.md").matches("apilens:begin").count(), 1);
}

#[test]
fn check_fails_when_the_skill_is_stale_or_nothing_points_to_it() {
    let (sandbox, upstream) = shop();
    let check = || sandbox.run(&["skill", "api.json", "--check"]);
    check().failed(1);
    assert!(!sandbox.path().join("AGENTS.md").exists());
    sandbox.run(&["skill", "api.json"]).ok();
    sandbox.write(SKILL, sandbox.read(SKILL).replace('\n', "\r\n"));
    std::fs::remove_file(sandbox.path().join("CLAUDE.md")).unwrap();
    check().ok();

    let mut paths = shop_paths();
    paths["/staff"]["get"]["parameters"] = json!([{"name": "team", "in": "query"}]);
    sandbox.api(&upstream, paths);
    snapshot!(check(), @"
    exit 1
    --- stdout
    stale    .agents/skills/shop-api/SKILL.md
    stale    .claude/skills/shop-api/SKILL.md
    current  AGENTS.md
    absent   CLAUDE.md
    --- stderr
    error: the skill or a pointer is stale; with the options that it was made with, run: apilens skill api.json --name shop-api
    ");
    sandbox.api(&upstream, shop_paths());
    sandbox.write("AGENTS.md", "# Rules\n");
    snapshot!(check(), @"
    exit 1
    --- stdout
    current  .agents/skills/shop-api/SKILL.md
    current  .claude/skills/shop-api/SKILL.md
    stale    AGENTS.md
    missing  CLAUDE.md
    --- stderr
    error: nothing points to the skill; with the options that it was made with, run: apilens skill api.json --name shop-api
    ");
}

#[test]
fn another_skill_of_the_same_name_is_kept() {
    let (sandbox, _upstream) = shop();
    sandbox.run(&["skill", "api.json"]).ok();
    sandbox.run(&["skill", "api.json", "--pointer", "./api.json"]).failed(2);
    sandbox.write("other.json", sandbox.read("api.json"));
    snapshot!(sandbox.run(&["skill", "other.json"]), @"
    exit 1
    --- stderr
    error: .agents/skills/shop-api/SKILL.md is the skill for api.json; pass --name shop-api to replace it, or another name
    ");
    sandbox.write(SKILL, "my own words");
    snapshot!(sandbox.run(&["skill", "api.json"]), @"
    exit 1
    --- stderr
    error: .agents/skills/shop-api/SKILL.md was not written by apilens; choose another --name
    ");
    assert_eq!(sandbox.read(SKILL), "my own words");
}

#[test]
fn views_are_named_and_other_sources_get_a_json_copy() {
    let (sandbox, _upstream) = shop();
    sandbox.write("apis.toml", WITH_VIEW);
    sandbox.run(&["skill", "apis.toml"]).ok();
    let copy = ".agents/skills/apis/references/apis/west/openapi.json";
    assert_has(&sandbox.read(".agents/skills/apis/SKILL.md"), &["`east_order_count`: How many orders", copy]);
    assert_has(&sandbox.read(copy), &["listStaff"]);
}

#[test]
#[ignore = "needs sh, jq and curl"]
fn the_recipes_work_without_apilens() {
    let (sandbox, _upstream) = shop();
    sandbox.run(&["skill", "api.json"]).ok();
    let skill = sandbox.read(SKILL);
    let script = skill.split("```sh\n").nth(2).unwrap().split("```").next().unwrap();
    let script = script
        .replace("WORD", "cancel")
        .replace("'/PATH'", "'/orders/{id}'")
        .replace("/PATH", "/orders/7")
        .replace("REF", "paths/~1staff");
    let output = std::process::Command::new("sh").args(["-ec", &script]).current_dir(sandbox.path()).output().unwrap();
    let said = Finished::from(output).ok();
    assert_has(
        &said,
        &["delete /orders/{id} cancelOrder Cancel an order\n", "\"in\":\"path\"", "listStaff", "{\"id\":7}"],
    );
}

#[test]
fn a_document_cannot_make_a_host_import_a_file_or_run_a_command() {
    let sandbox = Sandbox::new();
    let paths = json!({"/a": {"get": {"summary": "Run !`date` or `a !`date` `, ann@shop.test"}}});
    let mut api = document("http://127.0.0.1:9", paths);
    api["info"]["title"] = "Shop @.env".into();
    sandbox.write("api.json", api.to_string());
    sandbox.run(&["skill", "api.json", "--name", "shop-api"]).ok();
    assert_has(&sandbox.read("CLAUDE.md"), &["Shop \\@.env"]);
    assert_has(&sandbox.read(SKILL), &["Run ! `date`", "ann@shop.test"]);
    assert_lacks(&sandbox.read(SKILL), &["!`"]);
}

#[test]
fn no_secret_in_the_address_reaches_the_skill_or_its_name() {
    let mut api = document("http://127.0.0.1:9", shop_paths());
    api["info"]["title"] = "店".into();
    let (sandbox, host) = (Sandbox::new(), Upstream::answering(api));
    let source = host.url().replace("//", "//ann:hunter1@") + "?v=2&pwd=hunter2&SIG=hunter3";
    let files = sandbox.run(&["skill", &source, "--json"]).json();
    let skill = sandbox.read(files[0]["path"].as_str().unwrap());
    assert_has(&skill, &["/?v=2'"]);
    assert_lacks(&format!("{files}{skill}{}", sandbox.read("AGENTS.md")), &["hunter"]);
}

#[test]
fn a_path_never_looks_like_an_option() {
    let (sandbox, _upstream) = shop();
    sandbox.write("-api.json", sandbox.read("api.json"));
    sandbox.run(&["skill", "./-api.json"]).ok();
    assert_has(&sandbox.read(SKILL), &["apilens search ./-api.json"]);
}

#[test]
fn a_name_stays_text_and_a_data_file_gets_no_pointer() {
    let (sandbox, _upstream) = shop();
    sandbox.write("package.json", "{}");
    sandbox.run(&["skill", "api.json", "--pointer", "package.json"]).failed(2);
    assert_eq!(sandbox.read("package.json"), "{}");
    sandbox.run(&["skill", "api.json", "--name", "2027"]).ok();
    assert_has(&sandbox.read(".claude/skills/2027/SKILL.md"), &["name: \"2027\"\n"]);
}
