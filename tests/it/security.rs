//! Keeps `docs/reference/security.md` honest: each of its statements names tests that could refute it.

use std::collections::HashSet;
use std::path::Path;

use regex_lite::Regex;

use crate::support::{assert_has, everything_in};

const PAGE: &str = include_str!("../../docs/reference/security.md");

/// The names of the functions in all the workspace's tests.
fn test_functions() -> HashSet<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = root.join("crates").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let folders = crates.chain([root.into()]).map(|package| package.join("tests")).filter(|folder| folder.exists());
    let code: String = folders.map(|folder| everything_in(&folder)).collect();
    Regex::new(r"fn (\w+)\(").unwrap().captures_iter(&code).map(|found| found[1].into()).collect()
}

#[test]
fn each_statement_is_one_sentence_and_names_tests_that_exist() {
    let known = test_functions();
    let below_introduction = PAGE.lines().skip_while(|line| !line.starts_with("## "));
    let statements: Vec<_> = below_introduction.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(!statements.is_empty());
    for statement in statements {
        let parts = statement.strip_suffix(" -->").and_then(|rest| rest.split_once(". <!-- "));
        let (sentence, tests) = parts.unwrap_or_else(|| panic!("no test is named for: {statement}"));
        assert!(!sentence.contains(". "), "each sentence needs tests of its own: {sentence}");
        tests.split(' ').for_each(|test| assert!(known.contains(test), "there is no test {test}, for: {sentence}"));
    }
}

#[test]
fn the_stated_sizes_are_the_defaults() {
    let limits = apilens_store::Limits::default();
    let (results, history) = (limits.result_bytes >> 30, limits.history_bytes >> 20);
    assert_has(PAGE, &[&format!("at most {results} GB, and the history {history} MB")]);
}
