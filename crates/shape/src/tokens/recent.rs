//! The counts of short pieces that were seen lately. Keys and words repeat, and the vocabulary is too large to stay
//! in the processor's cache.

use std::cell::Cell;

const PLACE_BITS: u32 = 10;

/// The bytes of a piece, then one for its length and one for its count.
type Entry = u128;
const LONGEST_PIECE: usize = size_of::<Entry>() - 2;

thread_local! {
    static ENTRIES: [Cell<Entry>; 1 << PLACE_BITS] = const { [const { Cell::new(0) }; 1 << PLACE_BITS] };
}

/// The tokens of `piece`, which `count` is asked for unless they are known.
pub(super) fn remembered(piece: &[u8], count: impl FnOnce() -> usize) -> usize {
    if piece.len() > LONGEST_PIECE {
        return count();
    }
    let key = piece.iter().fold(0, |key: Entry, &byte| key << 8 | Entry::from(byte)) << 8 | piece.len() as Entry;
    let place = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - PLACE_BITS);
    ENTRIES.with(|entries| {
        let entry = &entries[place as usize];
        if entry.get() >> 8 != key {
            entry.set(key << 8 | count() as Entry);
        }
        usize::from(entry.get() as u8)
    })
}
