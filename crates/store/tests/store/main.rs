//! The store through its public API, on real files, real processes and a real Redis.

mod contract;
mod files;
mod history;
#[cfg(target_os = "linux")]
mod keychain;
mod redis;
mod results;
mod support;
mod vault;
