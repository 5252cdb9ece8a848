use crate::support::{Sandbox, snapshot};

fn help(command: &[&str]) -> String {
    Sandbox::new().run(&[command, &["--help"]].concat()).ok()
}

#[test]
fn the_top_level_lists_the_commands() {
    snapshot!("help", help(&[]));
}

#[test]
fn short_help_shows_only_the_usual_options() {
    snapshot!("help_short", Sandbox::new().run(&["call", "-h"]).ok());
}

#[test]
fn mcp_shows_the_options_that_commands_share() {
    snapshot!("help_mcp", help(&["mcp"]));
}

#[test]
fn call_adds_its_own_options() {
    let (call, mcp) = (help(&["call"]), help(&["mcp"]));
    let shared: Vec<_> = mcp.split("\n\n").map(str::trim_end).collect();
    let own: Vec<_> = call.split("\n\n").filter(|paragraph| !shared.contains(&paragraph.trim_end())).collect();
    snapshot!("help_call", own.join("\n\n"));
}
