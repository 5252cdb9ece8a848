//! Generates `docs/reference/commands.md` from the command definitions, and fails when it is stale.

use std::collections::HashSet;
use std::fmt::Write;

use clap::{Arg, Args, Command, CommandFactory};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/commands.md");
const INTRODUCTION: &str = "# Commands

<!-- Generated: APILENS_UPDATE=1 cargo test --lib reference -->

Data goes to stdout and messages to stderr. The exit code is 0 on success, 1 when the work failed, and 2 for wrong usage.
";

fn reference() -> String {
    let shared = crate::options::Options::augment_args(Command::new("shared"));
    let shared_ids: HashSet<_> = shared.get_arguments().map(Arg::get_id).collect();
    let mut root = crate::Cli::command().disable_help_subcommand(true);
    root.build();

    let mut text = INTRODUCTION.to_owned();
    let commands = root.get_subcommands().flat_map(|command| match command.has_subcommands() {
        true => command.get_subcommands().collect(),
        false => vec![command],
    });
    for command in commands {
        let usage = command.clone().render_usage().to_string();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let name = command.get_bin_name().unwrap_or_default().trim_start_matches("apilens ");
        let _ = write!(text, "\n## {name}\n\n`{}`\n\n{about}.", usage.trim_start_matches("Usage: "));
        let takes_shared = command.get_arguments().filter(|argument| shared_ids.contains(argument.get_id())).count()
            == shared_ids.len();
        text += if takes_shared { " Takes the [shared options](#shared-options).\n" } else { "\n" };
        text += &table(
            command.get_arguments().filter(|argument| !(takes_shared && shared_ids.contains(argument.get_id()))),
        );
    }

    text += "\n## Shared options\n\nA [`.toml` source](configuration.md) takes the same options, with `_` for `-`.\n";
    let mut shared = shared.clone();
    shared.build();
    for heading in shared.get_arguments().filter_map(Arg::get_help_heading).collect::<indexmap::IndexSet<_>>() {
        let _ = write!(
            text,
            "\n### {heading}\n{}",
            table(shared.get_arguments().filter(|argument| argument.get_help_heading() == Some(heading)))
        );
    }
    text
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |argument: &Arg| {
        let values: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        let defaults: Vec<_> = argument.get_default_values().iter().map(|value| value.to_string_lossy()).collect();
        let notes = [("one of", values.join(", ")), ("default", defaults.join(","))]
            .into_iter()
            .filter(|_| argument.get_num_args().is_some_and(|count| count.min_values() > 0));
        let notes = notes
            .chain(argument.get_env().map(|name| ("variable", name.to_string_lossy().into())))
            .filter(|(_, note)| !note.is_empty());
        let notes: String = notes.map(|(label, note)| format!(" [{label}: {note}]")).collect();
        let help = argument.get_help().map(ToString::to_string).unwrap_or_default() + &notes;
        format!("| `{argument}` | {} |\n", help.trim().replace('|', "\\|").replace('*', "\\*"))
    };
    let rows: String =
        arguments.filter(|argument| argument.get_id() != "help" && !argument.is_hide_set()).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

#[test]
fn the_reference_is_current() {
    if std::env::var_os("APILENS_UPDATE").is_some() {
        std::fs::write(PATH, reference()).unwrap();
    }
    let written = std::fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    assert!(written == reference(), "docs/reference/commands.md is stale; its second line says how to renew it");
}
