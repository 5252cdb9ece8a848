//! Data goes to stdout and messages to stderr. The exit code is 0 on success, 1 when the work failed
//! and 2 for wrong usage.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

/// How a command ends. `Ok(FAILURE)` is for one that has already said why.
pub type Outcome = anyhow::Result<ExitCode>;

/// An error that exits with 2.
pub fn usage(message: impl Display) -> anyhow::Error {
    apilens_gateway::Error::Usage(message.to_string()).into()
}

/// Shows an error, and gives the code that stands for it.
pub fn exit_code(outcome: Outcome) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error:#}");
        let is_usage = matches!(error.downcast_ref(), Some(apilens_gateway::Error::Usage(_)));
        ExitCode::from(if is_usage { 2 } else { 1 })
    })
}

/// A choice as the command line spells it.
pub fn spelling(choice: &impl clap::ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// Prints text and a line break.
pub fn print(text: impl AsRef<str>) -> Outcome {
    let text = text.as_ref();
    print_bytes(text.as_bytes())?;
    print_bytes(if text.ends_with('\n') { b"" } else { b"\n" })
}

/// Prints indented JSON.
pub fn print_json(value: &impl serde::Serialize) -> Outcome {
    print(serde_json::to_string_pretty(value)?)
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn print_bytes(bytes: &[u8]) -> Outcome {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Shows our own `tracing` events from `info` up as plain lines. Those of libraries could quote a secret.
pub fn log_to_terminal() {
    let ours = tracing_subscriber::filter::Targets::new().with_target("apilens", Level::INFO);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().event_format(Plain).with_writer(io::stderr))
        .with(ours)
        .init();
}

struct Plain;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N> for Plain {
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => write!(writer, "error: ")?,
            Level::WARN => write!(writer, "warning: ")?,
            _ => {}
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
