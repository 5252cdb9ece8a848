//! What the fronts share: opening a gateway, the conventions of the terminal, and care for the user's files and secrets.

pub mod files;
pub mod given;
mod interrupt;
mod open;
pub mod program;
pub mod progress;
mod serving;
pub mod table;
mod terminal;
pub mod units;
pub mod yaml;

pub use interrupt::let_rotations_finish;
pub use open::{SourceArgs, WORKER_ARGUMENT, local_environment};
pub use serving::{check_at_start, stop_signal, warn_at_start};
pub use terminal::{Outcome, exit_code, log_to_terminal, print, print_bytes, print_json, spelling, usage};
