//! Puts Ctrl-C off while a refresh token is being replaced, since ending then would lose the login.

use std::sync::{Mutex, MutexGuard, Once, PoisonError, mpsc};

use super::serving::signalled;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static STATE: Mutex<State> = Mutex::new(State { rotations: 0, is_interrupted: false, stops_by_itself: false });

struct State {
    rotations: usize,
    is_interrupted: bool,
    /// Whether a server is waiting for the signal, and saves its logins as it stops.
    stops_by_itself: bool,
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Costs nothing until the first refresh, and until then a signal ends the program as usual.
pub fn let_rotations_finish() {
    apilens_oauth::guard_rotations(|| Box::new(Rotation::begin()));
}

pub(super) fn leave_signals_to_server() {
    state().stops_by_itself = true;
}

struct Rotation;

impl Rotation {
    fn begin() -> Self {
        static WATCHER: Once = Once::new();
        state().rotations += 1;
        WATCHER.call_once(watch_signals);
        Self
    }
}

impl Drop for Rotation {
    fn drop(&mut self) {
        let mut state = state();
        state.rotations -= 1;
        if state.is_interrupted && state.rotations == 0 {
            std::process::exit(INTERRUPTED);
        }
    }
}

/// On a thread of its own, since the main one may be busy when the user has had enough. Returns once it listens.
fn watch_signals() {
    let (listening, is_listening) = mpsc::channel::<()>();
    let watch = async move {
        let mut listening = Some(listening);
        loop {
            // `join!` polls in order, so the handlers are in place before the other thread goes on.
            tokio::join!(signalled(), async { drop(listening.take()) });
            let mut state = state();
            if state.stops_by_itself {
                return;
            } else if state.rotations == 0 || std::mem::replace(&mut state.is_interrupted, true) {
                std::process::exit(INTERRUPTED);
            }
            tracing::info!("Saving the refreshed login first. Press Ctrl-C again to stop now, which may lose it.");
        }
    };
    std::thread::spawn(|| {
        tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| runtime.block_on(watch))
    });
    let _ = is_listening.recv();
}
