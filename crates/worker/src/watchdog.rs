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
    gauge: Arc<Gauge>,
    thread: Thread,
}

impl Watchdog {
    pub fn start(gauge: Gauge) -> io::Result<Self> {
        let limit = Arc::new(AtomicUsize::new(RESTING));
        let gauge = Arc::new(gauge);
        let (shared, sampled) = (Arc::clone(&limit), Arc::clone(&gauge));
        let handle = thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(INTERVAL);
                match shared.load(Ordering::Relaxed) {
                    RESTING => thread::park(),
                    limit if sampled.resident() > limit => process::exit(OUT_OF_MEMORY),
                    _ => {}
                }
            }
        })?;
        Ok(Self { limit, gauge, thread: handle.thread().clone() })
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

    /// The bytes of physical memory that this process holds.
    pub fn resident(&self) -> usize {
        self.gauge.resident()
    }
}

/// Reads the resident size. Its file is opened once, since a confined process cannot open any.
#[cfg(target_os = "linux")]
pub struct Gauge {
    file: Option<std::fs::File>,
    page_size: usize,
}

#[cfg(target_os = "linux")]
impl Gauge {
    pub fn open() -> Self {
        Self { file: std::fs::File::open("/proc/self/statm").ok(), page_size: rustix::param::page_size() }
    }

    /// The descriptor that this needs to read.
    pub fn descriptor(&self) -> Option<i32> {
        self.file.as_ref().map(std::os::fd::AsRawFd::as_raw_fd)
    }

    fn resident(&self) -> usize {
        use std::os::unix::fs::FileExt;

        let mut line = [0; 256];
        let length = self.file.as_ref().and_then(|file| file.read_at(&mut line, 0).ok()).unwrap_or(0);
        let pages = String::from_utf8_lossy(&line[..length]).split(' ').nth(1).and_then(|pages| pages.parse().ok());
        pages.unwrap_or(0) * self.page_size
    }
}

/// Reads the resident size.
#[cfg(not(target_os = "linux"))]
pub struct Gauge;

#[cfg(not(target_os = "linux"))]
impl Gauge {
    pub fn open() -> Self {
        Self
    }

    /// The descriptor that this needs to read.
    pub fn descriptor(&self) -> Option<i32> {
        None
    }

    fn resident(&self) -> usize {
        memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
    }
}
