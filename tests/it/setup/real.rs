//! Logins, views and scripts against a real Gitea.

use std::time::Duration;

use apilens_shape::count_tokens;
use serde_json::json;

use super::gitea::{Gitea, USER};
use super::with_person;
use crate::support::{Sandbox, assert_has, assert_lacks};

#[test]
#[ignore = "needs Gitea"]
fn a_login_with_pkce_outlives_its_access_token() {
    let gitea = Gitea::start("[oauth2]\nACCESS_TOKEN_EXPIRATION_TIME = 2\nINVALIDATE_REFRESH_TOKENS = true\n");
    let (sandbox, document) = (Sandbox::new(), gitea.document());
    let mut client = sandbox.mcp(&[&document]);
    assert_has(&client.call("userGetCurrent", json!({})).unwrap_err(), &["401"]);

    let login = sandbox.command(&["login", &document, "--no-browser", "--oauth-client-id", &gitea.add_client()]);
    with_person(login, |url| gitea.approve(&url)).ok();
    assert_has(&client.call("userGetCurrent", json!({})).unwrap(), &[USER]);
    // The second expiry shows that the rotated refresh token was kept.
    for _ in 0..2 {
        std::thread::sleep(Duration::from_secs(3));
        assert_has(&client.call("userGetCurrent", json!({})).unwrap(), &[USER]);
    }
    sandbox.run(&["logout", &document]).ok();
    assert_has(&client.call("userGetCurrent", json!({})).unwrap_err(), &["401"]);
}

#[test]
#[ignore = "needs Gitea"]
fn a_view_counts_open_issues_across_all_pages_in_under_60_tokens() {
    let (gitea, sandbox) = (Gitea::start(""), Sandbox::new());
    gitea.add_repository("shop", 120);
    let source = format!(
        r#"
        [api.gitea]
        source = "{}"
        [api.gitea.view.open_issues]
        version = 1
        description = "How many issues are open in a repository"
        operation = "issueListIssues"
        arguments = {{ state = "open" }}
        jq = "length"
        "#,
        gitea.document()
    );
    sandbox.write("gitea.toml", source);
    let mut client = sandbox.mcp(&["gitea.toml", "--bearer-token", &gitea.token]);
    let answer = client.call("open_issues", json!({"owner": USER, "repo": "shop"})).unwrap();
    println!("{} tokens:\n{answer}", count_tokens(&answer));
    assert_eq!(answer.lines().last(), Some("102"));
    assert!(count_tokens(&answer) < 60);
}

#[test]
#[ignore = "needs Gitea"]
fn one_script_summarises_40_repositories_in_under_800_tokens() {
    let (gitea, sandbox) = (Gitea::start(""), Sandbox::new());
    (0..40).for_each(|number| gitea.add_repository(&format!("service-{number:02}"), number % 4));
    let code = r#"
        const repos = await call("userCurrentListRepos", {}, {pages: 10});
        return Promise.all(repos.map(async ({owner, name}) => {
            const issues = await call("issueListIssues", {owner: owner.login, repo: name, state: "all"});
            const open = issues.filter(issue => issue.state === "open").length;
            return `${name}: ${open} open, ${issues.length - open} closed`;
        }));
    "#;
    let mut client = sandbox.mcp(&[&gitea.document(), "--bearer-token", &gitea.token, "--scripts"]);
    let answer = client.tool("run_script", json!({"code": code})).unwrap();
    println!("{} tokens:\n{answer}", count_tokens(&answer));
    for number in 0..40 {
        let closed = usize::from(number % 4 > 0);
        assert_has(&answer, &[&format!("service-{number:02}: {} open, {closed} closed", number % 4 - closed)]);
    }
    assert_lacks(&answer, &["partial"]);
    assert!(count_tokens(&answer) < 800);
}
