//! The JavaScript modules give the scores that the crate gives.

use std::path::PathBuf;
use std::process::Command;

use apilens_search::browser::{Exported, MODULES};
use apilens_search::{Entry, Index};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::entries;

const THESAURUS: &str = include_str!("../../src/thesaurus.txt");

const OPERATIONS: &str = "
    listRepos GET /orgs/{org}/repos List an organization's repositories
    getRepo GET /repos/{owner}/{repo} Get a repository
    updateRepo PATCH /repos/{owner}/{repo} Update a repository's settings
    deleteRepo DELETE /repos/{owner}/{repo} Delete a repository
    createSSHKey POST /user/keys Add an SSH key for OAuth logins
    getArchive GET /repos/{owner}/{repo}/{ref}.zip
    mergePull PUT /pulls/{id}/merge Merge a pull request
    createComment POST /issues/{id}/comments Comment on an issue
    listComments GET /issues/{id}/comments List the comments of an issue
    searchIssues GET /search Search issues
    searchIssuesPost POST /search Search issues with a long query
    describeVms GET /#Action=DescribeVms Describe VMs
    describeVmsPost POST /#Action=DescribeVms Describe VMs
    oldWebhooks GET /v1/webhooks List webhooks
    newWebhooks GET /v2/webhooks List webhooks
    disableAlerts POST /alerts/disable Disable the email alerts of a customer
    invoiceList GET /invoices 請求書一覧の取得
    invoiceDelete DELETE /invoices/{id} 請求書の削除
    userUpdate PUT /users/{id} ユーザー情報の更新
    inquiry POST /inquiries お問い合わせを送信する
    orderList GET /orders 주문 목록 조회
    street GET /streets Straße und Größe abrufen
    client GET /clients ค้นหาลูกค้า получить список клиентов
";

/// Between them, these reach every rule of reading a query.
const PHRASES: &str = "i would like to|how do i|we need to|how to|can you|please|get rid|tear down|set up|make|give me|\
    who am|how many|which|what|is|list|search|get|show|create|add|update|delete|remove|merge|archive|comment|quickly|bulk|\
    turn|off|a|the|my|all|every|on|to|of|for|called|'big|one',|#12|v2|a.b|ann@example.com|today|private|visible|details|\
    repo|repos|repositories|repositry|reposiotry|org|organisation|settings|description|ssh keys|SSHKey|OAuthIDs|pull request|\
    PRs|issue|comments|commenting|web hooks|pullrequest|vms|alerts|e-mail|customer|forge|acme billing|constructor|pizza|\
    請求書|請求書を消す|一覧|取得|ﾕｰｻﾞｰ|変更|お問い合わせ|見|주문|삭제|STRASSE|größe|ลูกค้า|клиентов|клеинтов|getRepo|`get_repo`|\
    createsshkey|GET|post|/search|/repos/a/b|/repos/a/b/main.zip?x=1|/repos/{owner}/{repo}";

#[track_caller]
fn assert_same_scores(entries: &[Entry], queries: &[String]) {
    let index = Index::build(entries);
    let folder = tempfile::tempdir().unwrap();
    let data = [serde_json::to_string(&Exported::from(&index)).unwrap(), serde_json::to_string(queries).unwrap()];
    let own = [("package.json", r#"{"type": "module"}"#), ("main.mjs", include_str!("browser.mjs"))];
    for (name, text) in MODULES.into_iter().chain(own).chain([("index.json", &*data[0]), ("queries.json", &data[1])]) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let tools = PathBuf::from(std::env::var_os("APILENS_WEB_TOOLS").expect("source .ci/install first"));
    let run = Command::new(tools.join("node/bin/node")).arg("main.mjs").current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let answers: Vec<Vec<(usize, f32)>> = serde_json::from_slice(&run.stdout).unwrap();

    assert_eq!(answers.len(), queries.len());
    let mut answered = 0;
    for (query, theirs) in queries.iter().zip(answers) {
        let ours = index.search(query, None);
        let is_found = |entry, score: f32| theirs.iter().any(|hit| hit.0 == entry && (hit.1 - score).abs() < 1e-4);
        let agree = ours.len() == theirs.len() && ours.iter().all(|hit| is_found(hit.entry, hit.score));
        assert!(agree && theirs.is_sorted_by(|a, b| a.1 >= b.1), "{query:?}\n{ours:?}\n{theirs:?}");
        answered += usize::from(!ours.is_empty());
    }
    assert!(answered > queries.len() / 2, "only {answered} queries found anything");
}

#[test]
#[ignore = "needs Node"]
fn a_browser_scores_any_query_as_the_crate_does() {
    let mut entries = entries(OPERATIONS);
    for (position, entry) in entries.iter_mut().enumerate() {
        (entry.api, entry.settable) = (if position < 13 { "Forge" } else { "Acme Billing" }, "description private");
    }
    let phrases: Vec<_> = PHRASES.split('|').collect();
    let query = vec(select(phrases.clone()), 0..7).prop_map(|phrases| phrases.join(" "));
    let mut runner = TestRunner::deterministic();
    let made_up = (0..4000).map(|_| query.new_tree(&mut runner).unwrap().current());
    let queries: Vec<_> = made_up.chain(phrases.iter().map(|&one| one.into())).chain([phrases.join(" ")]).collect();
    assert_same_scores(&entries, &queries);
}

#[test]
#[ignore = "needs Node"]
fn a_browser_stems_and_finds_synonyms_as_the_crate_does() {
    const ENDINGS: &str = "s es ies ed ied eed ing ingly edly ly y e er izer ation ization ational tional ator alism \
        ality ally fulness ful ously iveness ivity bility ably ology ologist lessly ently ency ancy icate ative ical \
        alize ness ement ment ible ion ll";
    const IRREGULAR: &str =
        "skies dying news early outing evening proceed added egged pasted generous universal sayyid";
    let phrases = THESAURUS.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let phrases: Vec<_> = phrases.chain(IRREGULAR.split(' ')).map(|phrase| phrase.replace('-', " ")).collect();
    let endings = ENDINGS.split(' ').cycle();
    let inflected = phrases.iter().zip(endings).map(|(phrase, ending)| format!("{phrase}{ending}"));
    let words: Vec<_> = inflected.chain(phrases.iter().cloned()).collect();
    let summaries: Vec<_> = words.chunks(8).map(|words| words.join(" ")).collect();
    let entries: Vec<_> = summaries.iter().map(|summary| Entry { summary, ..Entry::default() }).collect();
    assert_same_scores(&entries, &words);
}
