//! Stand-ins for the runtime, which frameworks build on.

pub mod files;
pub mod node;
pub mod web;
pub mod worker;
