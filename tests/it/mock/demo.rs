//! `apilens demo`

use apilens_shape::count_tokens;

use super::call;
use crate::support::{Sandbox, assert_has};

#[test]
fn it_tells_the_story_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let story = sandbox.run(&["demo"]).ok();
    assert_has(
        &story,
        &["> search_operations", "> describe_operation", "> call_read_operation", "> read_result", "in all"],
    );
    assert!(story.lines().count() < 60, "{story}");
    assert_eq!(std::fs::read_dir(sandbox.path()).unwrap().count(), 0);
}

#[test]
fn its_figures_can_be_had_again_from_the_written_sample() {
    let sandbox = Sandbox::new();
    let path = sandbox.run(&["demo", "--write", "試す here"]).ok();
    let steps = sandbox.run(&["demo", "--json"]).json();
    let (step, arguments) = (&steps[3], &steps[3]["arguments"]);
    assert_eq!(step["tokens"], count_tokens(&arguments.to_string()) + count_tokens(step["text"].as_str().unwrap()));

    let raw =
        call(&sandbox, path.trim(), &["orders_list", "status=paid", "limit=100", "--mock-size", "200", "--raw"]).ok();
    assert_eq!(step["plain_tokens"], count_tokens(&arguments["arguments"].to_string()) + count_tokens(&raw));
    let listed: Vec<_> =
        sandbox.mcp(&[path.trim()]).tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect();
    assert_eq!(steps[0]["text"], listed.join(", "));
}

#[test]
fn a_changed_copy_is_not_overwritten() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run(&["demo", "--write", "."]).ok();
    }
    sandbox.write("shop.yaml", "mine");
    assert_has(&sandbox.run(&["demo", "--write", "."]).failed(1), &["shop.yaml exists"]);
    assert_eq!(sandbox.read("shop.yaml"), "mine");
}
