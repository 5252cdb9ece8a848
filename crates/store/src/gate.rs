//! Rate limits, single-use tokens and the key that signs them: in this process's memory, or in Redis.
//!
//! The key lives and dies with the record of used tokens, so losing that record never lets a token be used again.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use redis::Script;

use crate::Error;
use crate::names::{self, digest};
use crate::remote::{self, Remote};

const MINUTE: Duration = Duration::from_secs(60);
/// Stands in for longer spans, which clocks and Redis cannot all add.
const FOREVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// The answer to a request for a slot under a rate limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    /// A slot is reserved this far ahead. Zero is now.
    After(Duration),
    /// The next slot is this far ahead, which is beyond the caller's patience. Nothing is reserved.
    Refused(Duration),
}

impl Admission {
    fn new(wait: Duration, patience: Duration) -> Admission {
        if wait <= patience { Admission::After(wait) } else { Admission::Refused(wait) }
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    /// When each key's allowance will be whole again: the theoretical arrival time of GCRA.
    rested: Mutex<Deadlines>,
    claimed: Mutex<Deadlines>,
    signing_key: OnceLock<[u8; 32]>,
}

impl Memory {
    pub(crate) fn admit(&self, key: &str, per_minute: u32, patience: Duration) -> Admission {
        let mut deadlines = self.rested.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let rested = deadlines.get(key, now).unwrap_or(now) + MINUTE / per_minute;
        let admission = Admission::new(rested.saturating_duration_since(now + MINUTE), patience);
        if matches!(admission, Admission::After(_)) {
            deadlines.set(key, rested, now);
        }
        admission
    }

    pub(crate) fn claim(&self, token: &str, ttl: Duration) -> bool {
        let mut deadlines = self.claimed.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let first = deadlines.get(token, now).is_none();
        if first {
            deadlines.set(token, now + ttl.min(FOREVER), now);
        }
        first
    }

    pub(crate) fn signing_key(&self) -> [u8; 32] {
        *self.signing_key.get_or_init(names::random_bytes)
    }
}

/// A map that forgets keys whose time has passed, so that it grows with the live keys only.
#[derive(Default)]
struct Deadlines {
    map: HashMap<Box<str>, Instant>,
    sweep_at: usize,
}

impl Deadlines {
    fn get(&self, key: &str, now: Instant) -> Option<Instant> {
        self.map.get(key).copied().filter(|deadline| *deadline > now)
    }

    fn set(&mut self, key: &str, deadline: Instant, now: Instant) {
        if let Some(known) = self.map.get_mut(key) {
            *known = deadline;
            return;
        }
        if self.map.len() >= self.sweep_at {
            self.map.retain(|_, deadline| *deadline > now);
            self.sweep_at = (self.map.len() * 2).max(64);
            self.map.shrink_to(self.sweep_at);
        }
        self.map.insert(key.into(), deadline);
    }
}

/// [`Memory::admit`] in microseconds, on Redis's clock since those of replicas differ. Returns the wait.
static ADMIT: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local interval, minute, patience = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
         local time = redis.call('TIME')
         local now = time[1] * 1e6 + time[2]
         local rested = math.max(tonumber(redis.call('GET', KEYS[1])) or now, now) + interval
         local wait = math.max(rested - now - minute, 0)
         if wait <= patience then
           redis.call('SET', KEYS[1], rested, 'PX', math.floor((rested - now) / 1000) + 1)
         end
         return wait",
    )
});

pub(crate) async fn admit(remote: &Remote, key: &str, per_minute: u32, patience: Duration) -> Result<Admission, Error> {
    let micros = [MINUTE / per_minute, MINUTE, patience.min(FOREVER)].map(|span| span.as_micros() as u64);
    let wait = remote.script(ADMIT.key(remote::key("rate", &digest(key))).arg(&micros)).await?;
    Ok(Admission::new(Duration::from_micros(wait), patience))
}

pub(crate) async fn claim(remote: &Remote, token: &str, ttl: Duration) -> Result<bool, Error> {
    let key = remote::key("claim", &digest(token));
    let millis = ttl.min(FOREVER).as_millis() as u64 + 1;
    remote.command(redis::cmd("SET").arg(key).arg(1).arg("NX").arg("PX").arg(millis)).await
}

static SIGNING_KEY: LazyLock<Script> =
    LazyLock::new(|| Script::new("redis.call('SET', KEYS[1], ARGV[1], 'NX') return redis.call('GET', KEYS[1])"));

pub(crate) async fn signing_key(remote: &Remote) -> Result<[u8; 32], Error> {
    let offer = names::random_bytes::<32>();
    let key: Vec<u8> = remote.script(SIGNING_KEY.key(remote::key("key", "signing")).arg(&offer[..])).await?;
    key.try_into().map_err(|_| remote.error("the signing key has the wrong length"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_follows_the_live_keys() {
        let (mut deadlines, start) = (Deadlines::default(), Instant::now());
        for second in 0..100_000 {
            let now = start + Duration::from_secs(second);
            deadlines.set(&second.to_string(), now + MINUTE, now);
            assert!(deadlines.map.len() <= 2 * 60);
            assert!(deadlines.get(&second.saturating_sub(59).to_string(), now).is_some());
        }
    }
}
