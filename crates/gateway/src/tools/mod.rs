//! The tools as a model sees them: their definitions, and the reading of their arguments.

mod definitions;
mod dispatch;
mod list;
mod search;

pub use list::{Annotations, Tool, ToolList};
pub use search::SearchRequest;

/// The names of apilens' own tools.
pub mod names {
    pub const SEARCH: &str = "search_operations";
    pub const DESCRIBE: &str = "describe_operation";
    pub const CALL: &str = "call_operation";
    pub const CALL_READ: &str = "call_read_operation";
    pub const READ: &str = "read_result";
    pub const SCRIPT: &str = "run_script";
    /// No operation is given one of these.
    pub const ALL: [&str; 6] = [SEARCH, DESCRIBE, CALL, CALL_READ, READ, SCRIPT];
}
