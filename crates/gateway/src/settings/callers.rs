//! The `[caller.NAME]` tables: who a team's callers are, and what each may do.

use secrecy::SecretString;

use super::Filter;

/// One kind of caller of a team's server.
#[derive(Clone)]
pub struct CallerGroup {
    pub name: String,
    pub proof: Proof,
    pub read_only: bool,
    /// It narrows what the server's own selection leaves, as flags would.
    pub filter: Filter,
}

/// What shows that a caller belongs to a group.
#[derive(Clone)]
pub enum Proof {
    Token(SecretString),
    /// In a JWT.
    Scope(String),
    /// In a JWT.
    Role(String),
    /// Its table names a variable that is not set, as this says. It admits nobody.
    Unknown(String),
}
