//! Lets the program put off its end while a refresh token is being replaced.
//!
//! Between the provider's answer and the disk, the only good refresh token is in this process's memory.

use std::sync::OnceLock;

type Guard = Box<dyn Send>;

static MAKE_GUARD: OnceLock<fn() -> Guard> = OnceLock::new();

/// Has `make` called before each refresh of a stored login. What it returns is dropped once the login is saved.
pub fn guard_rotations(make: fn() -> Guard) {
    MAKE_GUARD.get_or_init(|| make);
}

pub(crate) fn guard() -> Option<Guard> {
    MAKE_GUARD.get().map(|make| make())
}
