//! Gathers calls and writes them in batches, away from the calls themselves.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;

use super::{Call, Log};

/// How long calls gather before they are written, and so the most that a killed process loses.
const LINGER: Duration = Duration::from_millis(100);
/// The most calls in one write, which other writers wait for.
const BATCH: usize = 4096;
/// The most calls that wait while writing fails. Beyond it the oldest are dropped.
const BACKLOG: usize = 16 * BATCH;

pub(crate) struct Recorder {
    pub log: Log,
    queue: Mutex<Queue>,
    writer: tokio::sync::Mutex<Writer>,
}

#[derive(Default)]
struct Queue {
    calls: VecDeque<Call>,
    scheduled: bool,
}

#[derive(Default)]
struct Writer {
    /// The batch whose write failed, to be tried again first. While there is one, failures are not logged again.
    failed: Option<Arc<[Call]>>,
}

impl Recorder {
    pub(crate) fn new(log: Log) -> Recorder {
        Recorder { log, queue: Mutex::default(), writer: tokio::sync::Mutex::default() }
    }

    pub(crate) fn record(self: &Arc<Self>, call: Call, cap: u64) {
        let mut queue = self.queue();
        if queue.calls.len() == BACKLOG {
            queue.calls.pop_front();
        }
        queue.calls.push_back(call);
        if !queue.scheduled
            && let Ok(runtime) = Handle::try_current()
        {
            queue.scheduled = true;
            let recorder = self.clone();
            runtime.spawn(async move {
                tokio::time::sleep(LINGER).await;
                recorder.flush(cap).await;
            });
        }
    }

    /// Writes the calls that have been recorded so far. Those that cannot be written wait for the next flush.
    pub(crate) async fn flush(&self, cap: u64) {
        let mut writer = self.writer.lock().await;
        let waiting = {
            let mut queue = self.queue();
            queue.scheduled = false;
            queue.calls.len()
        };
        if let Some(batch) = writer.failed.take()
            && self.log.append(batch.clone(), cap).await.is_err()
        {
            writer.failed = Some(batch);
            return;
        }
        for start in (0..waiting).step_by(BATCH) {
            let batch: Arc<[Call]> = self.queue().calls.drain(..BATCH.min(waiting - start)).collect();
            if let Err(error) = self.log.append(batch.clone(), cap).await {
                tracing::warn!("calls are not being recorded: {error}");
                writer.failed = Some(batch);
                return;
            }
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
