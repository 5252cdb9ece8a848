//! From flags, variables and the `.toml` file to the gateway's settings.
//!
//! Each option is defined once, in [`Options`], for the command line and the file alike. The layers are read as they
//! were written, and are checked and settled here, so that nothing further in asks which layer said what.

mod callers;
mod connection;
mod file;
mod layers;
mod login_command;
mod raw;
mod settle;
mod shorthand;
mod sign_in;
mod unexpanded;

pub use raw::{ModeName, Options, also_usual};
pub use settle::{Audience, settings, settings_without_source};
pub use unexpanded::unexpanded_variable;
