//! Stops spending a password on refusals that a new session does not cure, such as a missing permission.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::backoff::Pause;

/// For each caller, the last renewal after which the call was refused again.
#[derive(Default)]
pub(crate) struct Renewals(Mutex<HashMap<String, Futile>>);

struct Futile {
    operation: String,
    pause: Pause,
    /// Whether the API seems to refuse everything, and not only that operation.
    holds_for_all: bool,
    /// Whether no call has been accepted since.
    is_latest: bool,
}

impl Renewals {
    pub fn are_paused(&self, caller: &str, operation: &str) -> bool {
        self.all().get(caller).is_some_and(|futile| {
            futile.pause.left(SystemTime::now()).is_some() && (futile.holds_for_all || futile.operation == operation)
        })
    }

    pub fn note_futile(&self, caller: &str, operation: &str) {
        let (mut all, now) = (self.all(), SystemTime::now());
        let earlier = all.remove(caller).filter(|earlier| earlier.is_latest);
        all.retain(|_, futile| futile.pause.left(now).is_some());
        let (holds_for_all, pause) = (earlier.is_some(), Pause::after(earlier.map(|earlier| earlier.pause), now));
        all.insert(caller.into(), Futile { operation: operation.into(), pause, holds_for_all, is_latest: true });
    }

    pub fn note_accepted(&self, caller: &str) {
        if let Some(futile) = self.all().get_mut(caller) {
            (futile.holds_for_all, futile.is_latest) = (false, false);
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Futile>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
