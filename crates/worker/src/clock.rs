//! A script's elapsed time, without the time that it has waited for a person.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, timeout};

/// Keeps a clock that has stopped just short of its limit from being read without rest.
const SHORTEST_WAIT: Duration = Duration::from_millis(10);

tokio::task_local! {
    /// Shared by a script and the scripts that it calls.
    static PAUSES: Pauses;
}

/// Awaits `work` without counting the time against the scripts whose call this is, if there are any.
pub async fn untimed<T>(work: impl Future<Output = T>) -> T {
    let _pause = PAUSES.try_with(Pauses::begin);
    work.await
}

pub struct Clock {
    started: Instant,
    pauses: Pauses,
    paused_before: Duration,
}

impl Clock {
    pub fn start() -> Self {
        let pauses = PAUSES.try_with(Pauses::clone).unwrap_or_default();
        Self { paused_before: pauses.total(), started: Instant::now(), pauses }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed().saturating_sub(self.pauses.total().saturating_sub(self.paused_before))
    }

    /// Gives `None` once the clock shows `limit`.
    pub async fn limit<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(PAUSES.scope(self.pauses.clone(), work));
        loop {
            let left = limit.checked_sub(self.elapsed())?;
            if let Ok(output) = timeout(left.max(SHORTEST_WAIT), &mut work).await {
                return Some(output);
            }
        }
    }
}

/// Pauses that overlap count once.
#[derive(Clone, Default)]
struct Pauses(Arc<Mutex<Tally>>);

#[derive(Default)]
struct Tally {
    open: usize,
    since: Option<Instant>,
    ended: Duration,
}

struct Pause(Pauses);

impl Pauses {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&self) -> Pause {
        let mut tally = self.tally();
        tally.open += 1;
        tally.since.get_or_insert_with(Instant::now);
        Pause(self.clone())
    }

    fn total(&self) -> Duration {
        let tally = self.tally();
        tally.ended + tally.since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        let mut tally = self.0.tally();
        tally.open -= 1;
        if tally.open == 0
            && let Some(since) = tally.since.take()
        {
            tally.ended += since.elapsed();
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[tokio::test(start_paused = true)]
    async fn a_pause_stops_the_clocks_of_a_script_and_of_its_caller() {
        for (work, outcome) in [(MINUTE / 2, Some(())), (MINUTE * 2, None)] {
            let inner = async {
                let pauses = async { tokio::join!(untimed(sleep(MINUTE * 9)), untimed(sleep(MINUTE * 5))) };
                Clock::start().limit(MINUTE, pauses).await.unwrap();
                sleep(work).await;
            };
            assert_eq!(Clock::start().limit(MINUTE, inner).await, outcome);
        }
    }
}
