//! Each way of logging in, what a login is bound to, and logging out.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::provider::{CLIENT_SECRET, Provider, SECRETS, log_in, shop};
use super::{Browser, parameter, with_person};
use crate::support::{Sandbox, Upstream, assert_has, assert_lacks, snapshot};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn the_code_flow_signs_calls_in_and_shows_no_secret() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    let login = log_in(&sandbox, &["api.json", "--oauth-client-secret", CLIENT_SECRET]);
    assert_has(&login.stderr, &["code_challenge_method=S256", &format!("Logged in to {}.", provider.url(""))]);
    assert_lacks(&format!("{login:?}"), SECRETS);

    for options in [&[][..], &["--raw"], &["--dry-run"]] {
        let call = sandbox.run(&[&["call", "api.json", "list"], options].concat());
        assert_lacks(&format!("{call:?}"), SECRETS);
        assert_has(&call.ok(), &["[apilens:redacted]"]);
    }
    sandbox.run(&["call", "api.json", "health"]).ok();
    assert_eq!(provider.server.last().header("authorization"), None);

    for file in files_under(&sandbox.path().join("state")) {
        assert_lacks(&String::from_utf8_lossy(&std::fs::read(&file).unwrap()), SECRETS);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0, "{file:?}");
    }
}

#[test]
fn a_refused_login_says_why() {
    let sandbox = Sandbox::new();
    let _provider = Provider::new(&sandbox);
    let login = sandbox.command(&["login", "api.json", "--no-browser", "--oauth-client-id", "app"]);
    let refused = with_person(login, |url| {
        let (back, state) = (parameter(&url, "redirect_uri").unwrap(), parameter(&url, "state").unwrap());
        Browser::default().open(&format!("{back}?error=access_denied&state={state}").parse().unwrap());
    });
    assert_has(&refused.failed(1), &["access_denied"]);
}

#[test]
fn the_device_flow_shows_a_code() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    let endpoint = provider.url("/device");
    for choice in [["--oauth-flow", "device"], ["--oauth-device-endpoint", &endpoint]] {
        let login = log_in(&sandbox, &[&["api.json"], &choice[..]].concat());
        assert_has(&login.stderr, &["enter WXYZ", "Logged in"]);
        assert_lacks(&login.stderr, SECRETS);
        sandbox.run(&["call", "api.json", "list"]).ok();
    }
}

#[test]
fn client_credentials_need_no_login_but_can_be_kept_as_one() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    let flow = ["--oauth-flow", "client-credentials", "--oauth-client-secret", CLIENT_SECRET];
    sandbox.run(&[&["call", "api.json", "list", "--oauth-client-id", "app"], &flow[..]].concat()).ok();
    assert_eq!(provider.state().scope.as_deref(), Some("orders users.read"));
    sandbox.run(&["call", "api.json", "list"]).failed(1);
    log_in(&sandbox, &[&["api.json"], &flow[..]].concat()).ok();
    sandbox.run(&["call", "api.json", "list"]).ok();
}

#[test]
fn scopes_are_those_that_the_selection_needs() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    let view = "[api.shop]\nsource = 'api.json'\nviews_only = true\n[api.shop.view.people]\nversion = 1\ndescription = 'People'\noperation = 'users'";
    sandbox.write("views.toml", view);
    let mut offline = shop(&provider.url(""));
    offline["components"]["securitySchemes"]["oauth"]["flows"]["authorizationCode"]["scopes"] =
        json!({"offline_access": ""});
    sandbox.write("offline.json", offline.to_string());
    for (arguments, scope) in [
        (&["api.json"][..], "orders users.read"),
        (&["api.json", "--read-only"], "users.read orders.read"),
        (&["api.json", "--allow", "create"], "orders"),
        (&["api.json", "--oauth-scope", "a,b"], "a b"),
        (&["views.toml"], "users.read"),
        (&["offline.json", "--allow", "users"], "users.read offline_access"),
    ] {
        log_in(&sandbox, arguments).ok();
        assert_eq!(provider.state().scope.as_deref(), Some(scope), "{arguments:?}");
    }
}

#[test]
fn the_scopes_that_a_provider_lists_are_not_asked_for() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    sandbox.api(&provider.server, json!({"/orders": {"get": {}}}));
    for (flags, scope) in [(&["--oauth-scope", "api"][..], Some("api")), (&["--read-only"], None), (&[], None)] {
        log_in(&sandbox, &[&["api.json"], flags].concat()).ok();
        assert_eq!(provider.state().scope.as_deref(), scope, "{flags:?}");
    }
}

#[test]
fn a_variable_that_the_host_did_not_expand_gives_way_to_the_login() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    log_in(&sandbox, &["api.json"]).ok();
    for variable in [
        ("APILENS_BEARER_TOKEN", "${env:SHOP_TOKEN}"),
        ("APILENS_BEARER_TOKEN", "${SHOP_TOKEN:-}"),
        ("APILENS_HEADER", "Authorization: Bearer ${SHOP_TOKEN}"),
        ("APILENS_BASIC_AUTH", "ann:${SHOP_TOKEN}"),
    ] {
        let called = sandbox.run_with(&[variable], &["call", "api.json", "list"]);
        assert_has(&called.stderr, &["SHOP_TOKEN", "counts as not set"]);
        assert_eq!(provider.server.last().header("authorization"), Some("Bearer secret-access-1"), "{variable:?}");
    }
    sandbox.run_with(&[("APILENS_BEARER_TOKEN", "k$9{x}${")], &["call", "api.json", "list"]).failed(1);
    assert_eq!(provider.server.last().header("authorization"), Some("Bearer k$9{x}${"));
}

#[test]
fn a_login_goes_to_one_origin_only() {
    let sandbox = Sandbox::new();
    let (_provider, other) = (Provider::new(&sandbox), Upstream::answering(json!({})));
    log_in(&sandbox, &["api.json"]).ok();
    sandbox.run(&["call", "api.json", "list", "--base-url", &other.url()]).ok();
    assert_eq!(other.last().header("authorization"), None);
}

#[test]
fn a_login_from_flags_alone_is_bound_by_its_first_use() {
    let sandbox = Sandbox::new();
    let (provider, other) = (Provider::new(&sandbox), Upstream::answering(json!({})));
    let (authorize, token) = (provider.url("/authorize"), provider.url("/token"));
    log_in(&sandbox, &["--oauth-authorization-endpoint", &authorize, "--oauth-token-endpoint", &token]).ok();

    let call = ["call", "api.json", "list", "--oauth-client-id", "app"];
    sandbox.run(&call).ok();
    snapshot!(sandbox.run(&[&call[..], &["--base-url", &other.url()]].concat()), @"
    exit 1
    --- stderr
    error: Not called: a login is needed: there is none for http://127.0.0.1:[PORT]. Ask the user to run: apilens login [SANDBOX]/api.json --base-url http://127.0.0.1:[PORT]/ --oauth-client-id app
    ");
    assert!(other.received().is_empty());

    assert_has(&sandbox.run(&["logout", "--oauth-client-id", "app"]).stderr, &["Forgot 1 login"]);
    sandbox.run(&call).failed(1);
}

#[test]
fn a_document_behind_the_login_can_be_logged_in_to() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    let source = provider.url("/openapi.json");
    snapshot!(sandbox.run(&["call", &source, "list"]), @"
    exit 1
    --- stderr
    error: cannot use http://127.0.0.1:[PORT]/openapi.json: the server answered 401 Unauthorized. Credentials go with this request only if SOURCE is the app's own address, on the origin of --base-url or of a login, or with --document-credentials
    ");
    log_in(&sandbox, &[&source]).ok();
    sandbox.run(&["call", &source, "list"]).ok();

    assert_has(&sandbox.run(&["logout", &source]).stderr, &["Forgot 1 login"]);
    assert_has(&sandbox.run(&["logout", &source]).stderr, &["no login"]);

    let elsewhere = Provider::new(&sandbox);
    let login = log_in(&sandbox, &[&source, "--oauth-token-endpoint", &elsewhere.url("/token")]);
    assert_has(&login.stderr, &[&format!("Logged in to {}.", provider.url(""))]);
    log_in(&sandbox, &["api.json"]).ok();
    let logout = sandbox.run(&["logout", &source, "--base-url", &elsewhere.url("")]);
    assert_has(&logout.stderr, &["Forgot 2 logins"]);
}

#[test]
fn a_host_that_only_fails_to_give_the_document_gets_no_login() {
    let sandbox = Sandbox::new();
    let (provider, pages) = (Provider::new(&sandbox), Upstream::answering(json!({"message": "moved"})));
    let arguments = [&pages.url(), "--oauth-token-endpoint", &provider.url("/token")];
    assert_has(&log_in(&sandbox, &arguments).failed(1), &["--base-url"]);
    log_in(&sandbox, &[&arguments[..], &["--base-url", &provider.url("")]].concat()).ok();
    sandbox.run(&["call", "api.json", "list"]).ok();
}

/// Runs the command that an answer asks the user to run.
fn follow(sandbox: &Sandbox, answer: &str) {
    let command = answer.split_once("run: apilens ").unwrap_or_else(|| panic!("no advice in {answer}")).1;
    let words = command.lines().next().unwrap().split(' ').map(|word| word.trim_matches('\''));
    let login = sandbox.command(&words.chain(["--no-browser"]).collect::<Vec<_>>());
    with_person(login, |url| drop(Browser::default().open(&url))).ok();
}

#[test]
fn the_advice_works_as_printed_with_several_apis() {
    let sandbox = Sandbox::new();
    let (first, second) = (Provider::new(&sandbox), Provider::new(&sandbox));
    let table = |name: &str, provider: &Provider| {
        format!("[api.{name}]\nsource = 'api.json'\nbase_url = '{}'\noauth_client_id = 'app'\n", provider.url(""))
    };
    sandbox.write("apis.toml", table("a", &first) + &table("b", &second) + "[api.c]\nsource = 'gone.json'");
    snapshot!(sandbox.run(&["login", "apis.toml"]), @"
    exit 2
    --- stderr
    error: SOURCE has several APIs; choose one with --api: a, b, c
    ");
    assert_has(&sandbox.run(&["login", "apis.toml", "--api", "d"]).failed(2), &["no API d"]);
    assert_has(&sandbox.run(&["login", "apis.toml", "--api", "c"]).failed(1), &["gone.json"]);

    let mut client = sandbox.mcp(&["apis.toml", "--mode", "meta"]);
    follow(&sandbox, &client.call("b_list", json!({})).unwrap_err());
    client.call("b_list", json!({})).unwrap();
    follow(&sandbox, &client.call("a_list", json!({})).unwrap_err());

    sandbox.run(&["logout", "apis.toml", "--api", "a"]).ok();
    client.call("a_list", json!({})).unwrap_err();
    client.call("b_list", json!({})).unwrap();
    assert_has(&sandbox.run(&["logout", "apis.toml"]).failed(1), &["Forgot 1 login", "gone.json"]);
    client.call("b_list", json!({})).unwrap_err();
}

#[test]
fn the_advice_works_for_a_server_that_was_given_no_client() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    log_in(&sandbox, &["api.json"]).ok();
    provider.state().is_access_revoked = true;
    provider.state().is_refresh_revoked = true;
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    follow(&sandbox, &client.call("list", json!({})).unwrap_err());
    client.call("list", json!({})).unwrap();
}

#[test]
fn the_advice_repeats_the_flow_and_the_selection() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    let mut client = sandbox.mcp(&["api.json", "--oauth-client-id", "app", "--oauth-flow", "device", "--read-only"]);
    follow(&sandbox, &client.tool("list", json!({})).unwrap_err());
    client.tool("list", json!({})).unwrap();
    assert_eq!(provider.requests_for("/device"), 1);
    assert_eq!(provider.state().scope.as_deref(), Some("users.read orders.read"));
}

#[cfg(target_os = "linux")]
#[test]
fn only_login_opens_a_browser() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    let opener = sandbox.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" >> \"$HOME/opened\"\n");
    std::fs::set_permissions(&opener, PermissionsExt::from_mode(0o755)).unwrap();
    let opened = sandbox.write("opened", "");
    let command = |name| {
        let mut command = sandbox.command(&[name, "api.json", "--oauth-client-id", "app"]);
        command.env("PATH", opener.parent().unwrap());
        command
    };

    let refusal = crate::support::Client::legacy(command("mcp"), json!({})).tool("list", json!({})).unwrap_err();
    snapshot!(
        refusal,
        @"Not called: a login is needed: there is none for http://127.0.0.1:[PORT]. Ask the user to run: apilens login [SANDBOX]/api.json --oauth-client-id app"
    );
    assert!(provider.server.received().is_empty());

    let login = with_person(command("login"), |url| {
        crate::support::wait_for("the browser", || opened.metadata().unwrap().len() > 0);
        assert_eq!(sandbox.read("opened"), format!("{url}\n"));
        Browser::default().open(&url);
    });
    login.ok();
}

#[test]
fn missing_settings_name_their_options() {
    let sandbox = Sandbox::new();
    snapshot!(sandbox.run(&["login"]), @"
    exit 2
    --- stderr
    error: no OAuth client id is known; pass --oauth-client-id
    ");
    snapshot!(log_in(&sandbox, &[]), @"
    exit 2
    --- stderr
    error: no OAuth token endpoint is known; pass --oauth-token-endpoint
    ");
    assert_has(&log_in(&sandbox, &["gone.json"]).failed(1), &["gone.json"]);
    snapshot!(sandbox.run(&["logout"]), @"
    exit 2
    --- stderr
    error: say which login to forget, with SOURCE, --base-url or --oauth-client-id
    ");
}
