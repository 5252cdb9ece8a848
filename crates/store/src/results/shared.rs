//! Results in Redis, as one string each.

use std::sync::LazyLock;

use redis::Script;

use super::LIFETIME;
use crate::Error;
use crate::remote::{self, Remote};

/// Bodies travel in pieces: the client copies what it sends, and other calls share the connection.
const PIECE: usize = 1 << 20;
/// The first piece saves a round trip by going through a script, which is slow with long strings.
const FIRST_PIECE: usize = 32 << 10;

/// Enters a result in an index by age, evicts what is expired or over the cap, and writes the first piece.
/// The index's members are `SIZE KEY`, so that the total can be kept right after Redis has expired the key.
static BEGIN: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local result, index, total = KEYS[1], KEYS[2], KEYS[3]
         local size, cap, lifetime = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
         local time = redis.call('TIME')
         local now = time[1] + time[2] / 1e6
         if redis.call('EXISTS', index) == 0 then redis.call('DEL', total) end
         local added = redis.call('ZADD', index, now, size .. ' ' .. result)
         local used = redis.call('INCRBY', total, added == 1 and size or 0)
         while true do
           local oldest = redis.call('ZRANGE', index, 0, 0, 'WITHSCORES')
           if not oldest[1] or (used <= cap and tonumber(oldest[2]) > now - lifetime) then break end
           local freed, key = string.match(oldest[1], '(%d+) (.+)')
           redis.call('DEL', key)
           redis.call('ZREM', index, oldest[1])
           used = redis.call('DECRBY', total, freed)
         end
         redis.call('EXPIRE', index, lifetime)
         redis.call('EXPIRE', total, lifetime)
         redis.call('SET', result, ARGV[4] .. ARGV[5], 'EX', lifetime)",
    )
});

pub(crate) async fn put(remote: &Remote, name: &str, head: &[u8], body: &[u8], cap: u64) -> Result<(), Error> {
    let key = remote::key("result", name);
    let (first, rest) = body.split_at(body.len().min(FIRST_PIECE));
    let mut begin = BEGIN.key(&key);
    begin.key(remote::key("results", "index")).key(remote::key("results", "total"));
    begin.arg(head.len() + body.len()).arg(cap).arg(LIFETIME.as_secs()).arg(head).arg(first);
    remote.script::<()>(&begin).await?;

    for (piece, offset) in rest.chunks(PIECE).zip((head.len() + first.len()..).step_by(PIECE)) {
        // Unlike APPEND, SETRANGE does no harm if it is sent twice.
        let mut write = redis::pipe();
        write.exists(&key).setrange(&key, offset as isize, piece).ignore();
        write.expire(&key, LIFETIME.as_secs() as i64).ignore();
        if let (false,) = remote.pipeline(&write).await? {
            remote.command::<()>(redis::cmd("DEL").arg(&key)).await?;
            return Err(remote.error("the result was evicted while it was being written"));
        }
    }
    Ok(())
}

pub(crate) async fn get(remote: &Remote, name: &str) -> Result<Vec<u8>, Error> {
    let key = remote::key("result", name);
    let length: usize = remote.command(redis::cmd("STRLEN").arg(&key)).await?;
    let mut stored = Vec::with_capacity(length);
    for start in (0..length).step_by(PIECE) {
        let piece: Vec<u8> = remote.command(redis::cmd("GETRANGE").arg(&key).arg(start).arg(start + PIECE - 1)).await?;
        stored.extend_from_slice(&piece);
    }
    Ok(stored)
}
