//! `install`, always under a temporary home.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Client, Finished, Sandbox, Upstream, assert_has, assert_lacks, document, snapshot};

const PROJECT_FILES: [(&str, &str); 5] = [
    ("claude-code", ".mcp.json"),
    ("cursor", ".cursor/mcp.json"),
    ("vscode", ".vscode/mcp.json"),
    ("codex", ".codex/config.toml"),
    ("gemini", ".gemini/settings.json"),
];

fn program() -> std::path::PathBuf {
    std::path::absolute(env!("CARGO_BIN_EXE_apilens")).unwrap()
}

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let paths = json!({"/ping": {"get": {"operationId": "ping"}}});
    sandbox.write("shop.json", document("/", paths).to_string());
    sandbox
}

fn install(sandbox: &Sandbox, host: &str, options: &[&str]) -> Finished {
    sandbox.run(&[&["install", "shop.json", "--client", host], options].concat())
}

/// The entry named `shop` in any host's settings.
#[track_caller]
fn entry(settings: &str) -> Value {
    let settings = settings.trim_start_matches('\u{FEFF}');
    if let Ok(document) = settings.parse::<toml_edit::DocumentMut>() {
        let entry = &document["mcp_servers"]["shop"];
        let list = |key| Some(entry.get(key)?.as_array()?.iter().map(|item| item.as_str()).collect::<Vec<_>>());
        return json!({"command": entry["command"].as_str(), "args": list("args"), "env_vars": list("env_vars")});
    }
    let root = jsonc_parser::parse_to_ast(settings, &Default::default(), &Default::default()).unwrap().value.unwrap();
    let root = Value::from(root);
    root.get("servers").unwrap_or(&root["mcpServers"])["shop"].clone()
}

/// Whether `after` is `before` with insertions only.
fn keeps(before: &str, after: &str) -> bool {
    let mut after = after.chars();
    before.chars().all(|kept| after.any(|next| next == kept))
}

#[test]
fn each_host_gets_an_entry_that_starts_a_working_server() {
    let api = Upstream::answering(json!({"pong": true}));
    for (host, file) in PROJECT_FILES {
        let sandbox = project();
        let options = ["--base-url", &api.url(), "--mode", "meta", "--read-only", "-H", "Accept-Language: ja"];
        install(&sandbox, host, &options).ok();
        let written = sandbox.read(file);
        assert_has(&install(&sandbox, host, &options).stderr, &["already"]);
        assert_eq!(sandbox.read(file), written);

        let entry = entry(&written);
        assert_eq!((entry["command"].as_str(), entry["type"].is_string()), (program().to_str(), host == "vscode"));
        let arguments: Vec<_> = entry["args"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        assert_eq!(arguments[1] == "shop.json", !matches!(host, "cursor" | "codex"), "{host}");
        assert!(arguments.contains(&"--read-only"));
        Client::legacy(sandbox.command(&arguments), json!({})).call("ping", json!({})).unwrap();
        assert_eq!(api.last().header("accept-language"), Some("ja"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_users_own_settings_get_absolute_paths() {
    for (host, file) in [
        ("claude-code", ".claude.json"),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json"),
        ("cursor", ".cursor/mcp.json"),
        ("vscode", ".config/Code/User/mcp.json"),
        ("codex", ".codex/config.toml"),
        ("gemini", ".gemini/settings.json"),
    ] {
        let sandbox = Sandbox::new();
        let source = sandbox.write("私の 店/shop.json", "{}");
        let folder = source.parent().unwrap();
        let mut command = sandbox.command(&["install", "shop.json", "--client", host, "--global", "--files", "out"]);
        Finished::from(command.current_dir(folder).output().unwrap()).ok();
        assert_eq!(entry(&sandbox.read(file))["args"], json!(["mcp", source, "--files", folder.join("out")]));
    }
}

#[test]
fn a_shared_file_names_the_program_when_it_is_on_the_path() {
    let sandbox = project();
    let mut command = sandbox.command(&["install", "shop.json", "--client", "claude-code"]);
    Finished::from(command.env("PATH", program().parent().unwrap()).output().unwrap()).ok();
    let expected = "{\n  \"mcpServers\": {\n    \"shop\": {\n      \"command\": \"apilens\",\n      \"args\": [\n        \"mcp\",\n        \"shop.json\"\n      ]\n    }\n  }\n}\n";
    assert_eq!(sandbox.read(".mcp.json"), expected);
}

#[test]
fn secrets_are_referred_to_and_never_written_or_printed() {
    let secrets = "--bearer-token hush-1 --basic-auth me:hush-2 --credential a=hush-3 --oauth-client-secret hush-4 \
                   --ai-api-key hush-5 -H X-Api-Key:hush-6 -H Accept-Language:ja --dry-run --name shop";
    let names = "API_KEY BEARER_TOKEN BASIC_AUTH CREDENTIAL OAUTH_CLIENT_SECRET AI_API_KEY HEADER";
    for (host, header) in [
        ("claude-code", "${APILENS_HEADER}"),
        ("gemini", "${APILENS_HEADER}"),
        ("cursor", "${env:APILENS_HEADER}"),
        ("vscode", "${env:APILENS_HEADER}"),
        ("claude-desktop", ""),
        ("codex", ""),
    ] {
        let sandbox = project();
        let mut command = sandbox.command(&["install", "shop.json", "--client", host]);
        let run = Finished::from(command.args(secrets.split(' ')).env("APILENS_API_KEY", "hush-7").output().unwrap());
        assert_lacks(&format!("{run:?}"), &["hush"]);
        for name in names.split(' ').map(|name| format!("APILENS_{name}")) {
            assert_has(&run.stdout, &[&name]);
            assert_has(&run.stderr, &[&name]);
        }
        assert_has(&run.stdout, &["Accept-Language:ja"]);
        assert_eq!(entry(&run.stdout)["env"]["APILENS_HEADER"].as_str().unwrap_or(""), header);
        let written = sandbox.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(written.filter(|name| name != "state").count(), 1, "a dry run wrote more than caches");
    }
}

#[test]
fn secrets_in_urls_are_referred_to_or_refused() {
    let sandbox = Sandbox::new();
    let (source, base) = ("https://127.0.0.1:1/doc?format=json&api_key=hush", "https://me:hush@127.0.0.1:1/v1");
    let run = |host| sandbox.run(&["install", source, "--client", host, "--name", "shop", "--base-url", base]);
    assert_has(&run("claude-code").stderr, &["APILENS_SOURCE_API_KEY", "APILENS_BASE_URL_USER"]);
    let source = "https://127.0.0.1:1/doc?format=json&api_key=${APILENS_SOURCE_API_KEY}";
    let expected = json!(["mcp", source, "--base-url", "https://${APILENS_BASE_URL_USER}@127.0.0.1:1/v1"]);
    assert_eq!(entry(&sandbox.read(".mcp.json"))["args"], expected);
    assert_lacks(&run("codex").failed(2), &["hush"]);
    assert!(!sandbox.path().join(".codex").exists());
}

#[test]
fn the_variables_of_a_toml_source_are_passed_on() {
    let sandbox = project();
    let source = "[api.a]\nsource = 'shop.json'\nbearer_token = '${A_TOKEN}' # ${REMARK}\ntag = '${TAG:-x},$${NOT}'\nview.v.script = '`${n}`'";
    sandbox.write("shop.toml", source);
    sandbox.run(&["install", "shop.toml", "--client", "codex"]).ok();
    assert_eq!(
        entry(&sandbox.read(".codex/config.toml"))["env_vars"],
        json!(["A_TOKEN", "APILENS_HOME", "APILENS_KEYCHAIN"])
    );
    sandbox.run(&["install", "shop.toml", "--client", "gemini"]).ok();
    assert_eq!(
        entry(&sandbox.read(".gemini/settings.json"))["env"],
        json!({"A_TOKEN": "${A_TOKEN}", "APILENS_KEYCHAIN": "${APILENS_KEYCHAIN}"})
    );
}

#[test]
fn everything_else_in_the_file_stays() {
    let json = [
        "",
        "// nothing yet",
        "{\"a\":1e3,\"mcpServers\":{\"x\":{\"command\":\"x\"}}}",
        "\u{FEFF}{\r\n\t// 日本語\r\n\t\"mcpServers\": {\r\n\t\t\"x\": {}, // why, not\r\n\t},\r\n}\r\n",
    ];
    let toml = [
        "a.x = 1\nb = 2\na.y = 3 # last",
        "\u{FEFF}# 日本語\r\n[mcp_servers.x]\r\ncommand = 'x'\r\n\r\n[other]\r\n",
        "mcp_servers = { x = { command = 'x' } }\n",
        "mcp_servers = {}\n",
    ];
    for ((host, file), texts) in [(PROJECT_FILES[0], json), (PROJECT_FILES[3], toml)] {
        for before in texts {
            let sandbox = project();
            sandbox.write(file, before);
            for options in [&[][..], &["--mock"]] {
                install(&sandbox, host, options).ok();
                let after = sandbox.read(file);
                assert!(keeps(before, &after), "{before}\nbecame\n{after}");
                assert!(!before.contains('\r') || !after.replace("\r\n", "").contains('\n'), "{after:?}");
                assert_eq!(entry(&after)["args"].as_array().unwrap().len(), 2 + options.len());
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_layout_of_json_takes_an_entry(
        gaps in prop::collection::vec(prop::sample::select(vec!["", " ", "\n", "\r\n\t", "/* }, */", "// ,\n"]), 12),
        others in prop::sample::select(vec![&[][..], &["\"x\"", ":", "[]"], &["\"x\"", ":", "1", ","]]),
    ) {
        let tokens = [&["{", "\"mcpServers\"", ":", "{"], others, &["}", "}", ""]].concat();
        let before: String = gaps.iter().zip(tokens).flat_map(|(gap, token)| [*gap, token]).collect();
        let sandbox = project();
        sandbox.write(".mcp.json", &before);
        install(&sandbox, "claude-code", &[]).ok();
        let after = sandbox.read(".mcp.json");
        prop_assert!(keeps(&before, &after));
        prop_assert_eq!(&entry(&after)["args"], &json!(["mcp", "shop.json"]));
        prop_assert!(install(&sandbox, "claude-code", &[]).stderr.contains("already"));
    }
}

#[test]
fn a_repeat_updates_the_entry_and_keeps_what_the_user_added_to_it() {
    let sandbox = project();
    let env = json!({"APILENS_API_KEY": "${APILENS_API_KEY}", "APILENS_BEARER_TOKEN": "${MINE}", "TZ": "UTC"});
    let earlier = json!({"command": "apilens", "args": ["mcp", "shop.json"], "timeout": 5, "env": env});
    sandbox.write(".mcp.json", json!({"mcpServers": {"shop": earlier}}).to_string());
    install(&sandbox, "claude-code", &["--bearer-token", "hush"]).ok();
    let updated = entry(&sandbox.read(".mcp.json"));
    assert_eq!(
        (&updated["timeout"], &updated["env"]),
        (&json!(5), &json!({"APILENS_BEARER_TOKEN": "${MINE}", "TZ": "UTC"}))
    );

    for earlier in [
        "[mcp_servers.shop] # mine\ncommand = 'apilens'\nargs = ['mcp', 'old.json'] # here\nenabled = false\n",
        "[mcp_servers]\nshop.command = 'apilens' # mine\nshop.args = ['mcp', 'old.json'] # here\nshop.enabled = false\n",
        "# mine\nmcp_servers.shop = { command = 'apilens', args = ['mcp', 'old.json'], enabled = false } # here\n",
    ] {
        sandbox.write(".codex/config.toml", earlier);
        install(&sandbox, "codex", &["--name", "shop", "--api-key", "hush"]).ok();
        let updated = sandbox.read(".codex/config.toml");
        assert_has(&updated, &["# mine", "# here", "enabled = false", "shop.json"]);
        assert_eq!(entry(&updated)["env_vars"][0], "APILENS_API_KEY");
    }
}

#[test]
fn a_file_that_cannot_take_the_entry_is_left_alone() {
    let ((claude, json), (codex, toml)) = (PROJECT_FILES[0], PROJECT_FILES[3]);
    for (host, file, content, cause) in [
        (claude, json, r#"{"a": "hush" "b": 2}"#, "line 1"),
        (claude, json, "[]", "top level is not an object"),
        (claude, json, r#"{"mcpServers": []}"#, "mcpServers is not an object"),
        (claude, json, &"[".repeat(100_000), "not valid JSON"),
        (claude, json, r#"{"mcpServers": {"shop": {"command": "npx"}}}"#, "another program's"),
        (claude, json, r#"{"mcpServers": {"shop": {"command": "apilens", "args": ["mcp", "b"]}}}"#, "another SOURCE"),
        (codex, toml, "\nkey = \"hush", "line 2"),
        (codex, toml, "mcp_servers = 1", "cannot take an entry"),
    ] {
        let sandbox = project();
        sandbox.write(file, content);
        let refusal = install(&sandbox, host, &[]).failed(1);
        assert_has(&refusal, &[file, cause]);
        assert_lacks(&refusal, &["hush"]);
        assert_eq!(sandbox.read(file), content);
    }
    assert_has(&install(&Sandbox::new(), claude, &[]).failed(1), &["shop.json"]);
    snapshot!(install(&project(), claude, &["--name", "a b"]), @"
    exit 2
    --- stderr
    error: --name may hold only A-Z, a-z, 0-9, _ and -
    ");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = project();
    let real = sandbox.write("dotfiles/mcp.json", "{}");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("dotfiles/mcp.json", sandbox.path().join(".mcp.json")).unwrap();
    install(&sandbox, "claude-code", &[]).ok();
    assert!(sandbox.path().join(".mcp.json").is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_has(&sandbox.read("dotfiles/mcp.json"), &["shop.json"]);
}

#[test]
fn a_path_does_not_lead_through_the_current_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.json", "{}");
    let project = sandbox.write("project/notes.txt", "").with_file_name("");
    let mut install = sandbox.command(&["install", "../shop.json", "--client", "cursor", "--dry-run"]);
    let entry = crate::support::Finished::from(install.current_dir(project).output().unwrap()).json();
    assert_lacks(entry["mcpServers"]["shop"]["args"][1].as_str().unwrap(), &["project"]);
}

#[test]
fn a_source_that_does_not_load_is_installed_with_a_warning() {
    let sandbox = project();
    assert_lacks(&install(&sandbox, "cursor", &[]).stderr, &["warning"]);
    sandbox.write("shop.json", "{}");
    let run = install(&sandbox, "vscode", &[]);
    assert_has(&run.stderr, &["warning: the server will not start", "not an OpenAPI document"]);
    run.ok();
    assert_has(&sandbox.read(".vscode/mcp.json"), &["shop.json"]);
}

#[test]
fn gemini_has_its_own_home_and_is_told_of_the_variables_that_it_strips() {
    let sandbox = project();
    let home = sandbox.path().join("moved");
    let variables = [
        ("GEMINI_CLI_HOME", home.to_str().unwrap()),
        ("SSL_CERT_FILE", "roots.pem"),
        ("HTTPS_PROXY", "http://me:hush@127.0.0.1:1"),
        ("HTTP_PROXY", "http://127.0.0.1:1"),
        ("AWS_ACCESS_KEY_ID", "hush"),
        ("AWS_SECRET_ACCESS_KEY", "hush"),
    ];
    let options = ["install", "shop.json", "--client", "gemini", "--global", "--aws-sigv4", "eu-west-1:execute-api"];
    sandbox.run_with(&variables, &options).ok();
    let environment = entry(&sandbox.read("moved/.gemini/settings.json"))["env"].take();
    let names: Vec<_> = environment.as_object().unwrap().keys().collect();
    assert_eq!(
        names,
        ["APILENS_KEYCHAIN", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "HTTPS_PROXY", "SSL_CERT_FILE"]
    );
    assert_lacks(&environment.to_string(), &["hush"]);
}

#[test]
fn a_secret_that_gemini_would_expand_again_gets_a_warning() {
    for (host, secret, is_altered) in [
        ("gemini", "me:pa$sword", true),
        ("gemini", r"me:pa\$sword", false),
        ("gemini", "me:1$", false),
        ("cursor", "me:pa$sword", false),
    ] {
        let said = install(&project(), host, &["--basic-auth", secret]).stderr;
        assert_eq!(said.contains("warning: APILENS_BASIC_AUTH holds a $"), is_altered, "{said}");
        assert_lacks(&said, &["sword"]);
    }
}
