//! History in Redis: rows packed end to end into numbered strings, so that a million are read in a few hundred replies.

use std::sync::LazyLock;

use redis::Script;

use super::{Call, Row};
use crate::Error;
use crate::remote::{self, Remote};

/// A segment is closed once it has this many bytes, or an eighth of the cap if that is less.
const SEGMENT_BYTES: u64 = 512 << 10;

/// Appends to the last segment and drops the first ones while over the cap. A hash holds `first`, `last` and `bytes`.
static APPEND: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local index, prefix, rows, segment, cap = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
         local function add(field, amount) return redis.call('HINCRBY', index, field, amount) end
         local first, last = add('first', 0), add('last', 0)
         if redis.call('APPEND', prefix .. last, rows) >= segment then add('last', 1) end
         local bytes = add('bytes', #rows)
         while bytes > cap and first < last do
           bytes = add('bytes', 0 - redis.call('STRLEN', prefix .. first))
           redis.call('DEL', prefix .. first)
           first = add('first', 1)
         end",
    )
});

fn key(name: &str) -> String {
    remote::key("history", name)
}

pub(super) async fn append(remote: &Remote, calls: &[Call], cap: u64) -> Result<(), Error> {
    let rows = calls.iter().try_fold(Vec::new(), |rows, call| postcard::to_extend(&Row::new(call), rows));
    let rows = rows.map_err(|error| remote.error(error))?;
    remote.script(APPEND.key(key("index")).arg(key("")).arg(rows).arg(SEGMENT_BYTES.min(cap / 8)).arg(cap)).await
}

pub(super) async fn scan(remote: &Remote, run: Option<&str>, mut visit: impl FnMut(&Row<'_>)) -> Result<(), Error> {
    let (first, last): (Option<u64>, Option<u64>) =
        remote.command(redis::cmd("HMGET").arg(key("index")).arg("first").arg("last")).await?;
    for number in (first.unwrap_or(0)..=last.unwrap_or(0)).rev() {
        let segment: Vec<u8> = remote.command(redis::cmd("GET").arg(key(&number.to_string()))).await?;
        let (mut rest, mut rows) = (&segment[..], Vec::new());
        while !rest.is_empty() {
            let row: Row<'_>;
            (row, rest) = postcard::take_from_bytes(rest).map_err(|_| remote.error("the history is damaged"))?;
            rows.push(row);
        }
        rows.iter().rev().filter(|row| run.is_none_or(|run| run == row.run)).for_each(&mut visit);
    }
    Ok(())
}
