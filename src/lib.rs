//! The fronts of apilens, a folder each. They share [`app`] and call one `Gateway`; see `docs/architecture.md`.

mod ai;
mod app;
mod cli;
mod help;
#[cfg(test)]
mod manual;
mod mcp;
mod mock;
pub mod options;
mod publish;
#[cfg(test)]
mod reference;
mod reports;
mod setup;
mod shell;
mod source;
mod team;
mod web;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

/// Lets an AI agent use any HTTP API correctly at the smallest context cost.
#[derive(Parser)]
#[command(name = "apilens", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Serve an API to an MCP host over stdio
    Mcp(mcp::Args),
    #[command(flatten)]
    Tools(cli::Command),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Mock(mock::Command),
    #[command(flatten)]
    Source(source::Command),
    /// Serve an API to a team over HTTP: MCP, discovery documents and pages
    Serve(web::Args),
    #[command(flatten)]
    Publish(publish::Command),
    #[command(flatten)]
    Reports(reports::Command),
    #[command(flatten)]
    Ai(ai::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Recursion over a document or a response is bounded by a nesting limit that this leaves room for on every platform.
const STACK_BYTES: usize = 8 << 20;

/// The whole program.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == app::WORKER_ARGUMENT) {
        return apilens_worker::serve();
    }
    let program = || {
        let parsed = Cli::from_arg_matches_mut(&mut help::grouped(Cli::command()).get_matches());
        app::exit_code(run(parsed.unwrap_or_else(|error| error.exit()).command))
    };
    // Only Windows gives the main thread less, and elsewhere a second thread's heap is slower to grow.
    if cfg!(windows) {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(program);
        return thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE);
    }
    program()
}

fn run(command: Command) -> app::Outcome {
    app::let_rotations_finish();
    // One thread answers a lone caller soonest; only the team server has use for more.
    let mut runtime = match command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => {
            app::log_to_terminal();
            tokio::runtime::Builder::new_current_thread()
        }
    };
    let runtime = runtime.thread_stack_size(STACK_BYTES).enable_all().build()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Mcp(args) => args.run().await,
            Command::Tools(command) => command.run().await,
            Command::Setup(command) => command.run().await,
            Command::Mock(command) => command.run().await,
            Command::Source(command) => command.run().await,
            Command::Serve(args) => args.run().await,
            Command::Publish(command) => command.run().await,
            Command::Reports(command) => command.run().await,
            Command::Ai(command) => command.run().await,
            Command::Completions { shell } => {
                let mut script = vec![];
                clap_complete::generate(shell, &mut Cli::command(), "apilens", &mut script);
                app::print_bytes(&script)
            }
        }
    });
    // A read of stdin may still be blocking one of its threads.
    runtime.shutdown_background();
    outcome
}
