//! Runs jq filters and scripts in a process that can be killed.
//!
//! Both are written by a model, so either may loop, recurse or allocate without end, and neither engine can be
//! stopped reliably from inside. A [`Pool`] therefore hands each job to a child process, whose `main` is [`serve`].
//! The child gets no environment, the engines get no function that reaches a file or the network, and on Linux the
//! kernel holds the child to that (see [`Confinement`]). A script's only way out is a [`Call`], which the pool's owner
//! answers.

mod calls;
mod child;
mod clock;
#[doc(hidden)]
pub mod confine;
mod error;
mod jq;
mod missing;
mod pool;
mod process;
mod protocol;
mod report;
mod script;
mod tokens;
mod watchdog;

use std::time::Duration;

pub use calls::Call;
pub use child::serve;
pub use clock::untimed;
pub use confine::Confinement;
pub use error::Error;
pub use missing::MissingKey;
pub use pool::Pool;
pub use protocol::{Answer, Wants};
pub use report::Report;

/// What one filter or script may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Time spent computing. A script may last twelve times as long when its calls and sleeps are counted in.
    pub time: Duration,
    /// Bytes of resident memory. A filter also gets room for its parsed input.
    pub memory: usize,
    /// How often one script may use `call` and `request`.
    pub calls: usize,
}

impl Limits {
    /// The longest that a job may wait for a worker, and that a script may then last.
    fn elapsed(&self) -> Duration {
        self.time.saturating_mul(12)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(10), memory: 512 << 20, calls: 500 }
    }
}
