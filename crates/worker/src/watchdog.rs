//! Ends the worker when it holds too much memory.
//!
//! It samples the resident size, which covers both engines under any allocator and on every platform. A limit on
//! address space would not: macOS ignores it, and allocators reserve far more than they use.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;
use std::{io, process};

use crate::protocol::OUT_OF_MEMORY;

/// A process can touch only a few megabytes of new memory in this time.
const INTERVAL: Duration = Duration::from_millis(2);
const RESTING: usize = usize::MAX;

/// A thread that watches this process's memory while it is told to.
pub struct Watchdog {
    limit: Arc<AtomicUsize>,
    thread: Thread,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let limit = Arc::new(AtomicUsize::new(RESTING));
        let shared = Arc::clone(&limit);
        let handle = thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(INTERVAL);
                match shared.load(Ordering::Relaxed) {
                    RESTING => thread::park(),
                    limit if resident() > limit => process::exit(OUT_OF_MEMORY),
                    _ => {}
                }
            }
        })?;
        Ok(Self { limit, thread: handle.thread().clone() })
    }

    /// Enforces `limit` from now on.
    pub fn watch(&self, limit: usize) {
        self.limit.store(limit, Ordering::Relaxed);
        self.thread.unpark();
    }

    /// Stops sampling, so that an idle worker costs nothing.
    pub fn rest(&self) {
        self.limit.store(RESTING, Ordering::Relaxed);
    }
}

/// The bytes of physical memory that this process holds.
pub fn resident() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}
