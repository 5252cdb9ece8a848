//! The names of apilens' own tools.

pub const SEARCH: &str = "search_operations";
pub const DESCRIBE: &str = "describe_operation";
pub const CALL: &str = "call_operation";
pub const CALL_READ: &str = "call_read_operation";
pub const READ: &str = "read_result";
pub const SCRIPT: &str = "run_script";
pub const READ_SCRIPT: &str = "run_read_script";
/// No operation is given one of these.
pub const ALL: [&str; 7] = [SEARCH, DESCRIBE, CALL, CALL_READ, READ, SCRIPT, READ_SCRIPT];
