//! The layout of the vocabulary table, shared with the build script that writes it.
//!
//! The entries are the tokens in rank order, each after one byte of length, so an entry's offset orders it as its
//! rank does. The slots are a hash table with linear probing: each is 0, or some bits of the hash above an offset.

/// About twice as many as there are tokens, which keeps the search for a missing one short.
pub const SLOTS: usize = 3 << 17;

pub const OFFSET_BITS: u32 = 21;

/// The first slot to try for these bytes, and the hash bits that their slot holds.
pub fn locate(bytes: &[u8]) -> (usize, u32) {
    let fnv = bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    let hash = (fnv ^ fnv >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let slot = ((hash >> 32) * SLOTS as u64) >> 32;
    (slot as usize, hash as u32 >> OFFSET_BITS)
}
