//! What every front shares: opening a gateway, and the conventions of the terminal.

mod open;
mod terminal;

pub use open::{SourceArgs, WORKER_ARGUMENT, local_environment};
pub use terminal::{Outcome, exit_code, log_to_terminal, print, print_bytes, print_json, usage};
