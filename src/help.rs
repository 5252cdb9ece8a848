//! The top-level help, which lists the commands in groups. clap itself can list them only under one heading.

use std::fmt::Write;

use clap::Command;

pub const GROUPS: [(&str, &[&str]); 7] = [
    ("Start here", &["demo", "install", "login", "logout"]),
    ("Use an API", &["search", "describe", "call", "read", "run"]),
    ("Serve it to agents", &["mcp", "serve", "mock", "skill", "publish", "discover"]),
    ("Get a document for an API that has none", &["extract", "hook"]),
    ("See what agents are given", &["dump-operations", "dump-tools", "cost", "lint"]),
    ("Measure and improve", &["stats", "enrich", "eval"]),
    ("Shell", &["completions"]),
];

/// `command` with a help text that shows [`GROUPS`].
pub fn grouped(command: Command) -> Command {
    let styles = command.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:<17}{literal:#}{about}");
        }
    }
    let _ = write!(
        template,
        "\n{heading}Options:{heading:#}\n{{options}}\n\n\
         `apilens COMMAND -h` shows a command's usual options, and `apilens COMMAND --help` shows all of them."
    );
    command.help_template(template)
}

#[test]
fn each_command_is_in_one_group() {
    let command = <crate::Cli as clap::CommandFactory>::command();
    let mut commands: Vec<_> =
        command.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name).collect();
    let mut grouped: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
    commands.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(grouped, commands);
}
