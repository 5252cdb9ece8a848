//! Counts o200k_base tokens from static tables.

mod layout;
mod pieces;
mod recent;

use pieces::pieces;

static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/slots.bin"));
static ENTRIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/entries.bin"));

/// Bytes in the longest token.
const LONGEST_TOKEN: usize = 128;

/// Merging takes quadratic time, so a longer piece is counted in parts of this many bytes.
const LONGEST_PART: usize = 2048;

/// Added where two parts meet, so that counting in parts errs upward.
const SEAM_TOKENS: usize = 2;

/// The rank of bytes that are no token.
const UNRANKED: u32 = u32::MAX;

/// The number of o200k_base tokens in `text`.
///
/// Exact, except that an unbroken run of letters, punctuation or spaces is counted a little high once it passes 2 KB.
pub fn count_tokens(text: &str) -> usize {
    costs(text).map(|(_, tokens)| tokens).sum()
}

/// Whether `text` has at most `budget` tokens. The work is bounded by the budget, not by the text.
pub fn fits(text: &str, budget: usize) -> bool {
    if text.len() / 6 > budget {
        return !exceeds(text, budget);
    }
    counts_within(text, budget)
}

/// The opposite of [`fits`], and quicker where the answer is likely to be yes.
pub(crate) fn exceeds(text: &str, budget: usize) -> bool {
    // Every piece is at least a token, and pieces are far quicker to count.
    text.len() > most_bytes(budget) || pieces(text).nth(budget).is_some() || !counts_within(text, budget)
}

/// Counts only until the answer is sure, as it is once the rest would fit at a token for each byte.
fn counts_within(text: &str, mut budget: usize) -> bool {
    let (mut costs, mut bytes_left) = (costs(text), text.len());
    while bytes_left > budget
        && let Some((bytes, tokens)) = costs.next()
    {
        let Some(spare) = budget.checked_sub(tokens) else { return false };
        (budget, bytes_left) = (spare, bytes_left - bytes);
    }
    true
}

/// No text longer than this can fit in `budget` tokens.
pub(crate) fn most_bytes(budget: usize) -> usize {
    budget.saturating_mul(LONGEST_TOKEN)
}

/// A start of `text` that fits in `budget` tokens and comes close to filling them.
pub(crate) fn head(text: &str, budget: usize) -> &str {
    let text = &text[..text.floor_char_boundary(most_bytes(budget))];
    let whole = text.floor_char_boundary(bytes_within(text, budget));
    // The piece that overflowed may be a long one, so search it for the place to cut.
    let next = pieces(&text[whole..]).next().map_or(0, str::len);
    if next <= LONGEST_TOKEN / 4 {
        return &text[..whole];
    }
    let spare = budget.saturating_sub(count_tokens(&text[..whole]));
    let (mut low, mut high) = (whole, whole + next.min(LONGEST_PART));
    while low + 1 < high {
        let middle = low.midpoint(high);
        if fits(&text[whole..text.floor_char_boundary(middle)], spare) {
            low = middle;
        } else {
            high = middle;
        }
    }
    &text[..text.floor_char_boundary(low)]
}

/// An end of `text` of about `budget` tokens. It starts a line if that costs little of it.
pub(crate) fn tail(text: &str, budget: usize) -> &str {
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(budget.saturating_mul(8)))..];
    let mut spent = 0;
    let costs: Vec<_> = costs(text).collect();
    let affordable = costs.iter().rev().take_while(|(_, tokens)| {
        spent += tokens;
        spent <= budget
    });
    let end = &text[text.ceil_char_boundary(text.len() - affordable.map(|(bytes, _)| bytes).sum::<usize>())..];
    end.find('\n').filter(|&at| at < end.len() / 4).map_or(end, |at| &end[at..])
}

/// The length of the leading pieces of `text` that fit in `budget` tokens.
fn bytes_within(text: &str, budget: usize) -> usize {
    let mut spent = 0;
    let affordable = costs(text).take_while(|(_, tokens)| {
        spent += tokens;
        spent <= budget
    });
    affordable.map(|(bytes, _)| bytes).sum()
}

/// The bytes and the tokens of each piece.
fn costs(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut merger = Merger::default();
    let parts = pieces(text).flat_map(|piece| piece.as_bytes().chunks(LONGEST_PART).enumerate());
    // The parts of a run of one character are all alike, and are the slowest to merge.
    let mut last = (&[][..], 0);
    parts.map(move |(index, part)| {
        if index == 0 || part != last.0 {
            last = (part, merger.count(part));
        }
        (part.len(), last.1 + if index > 0 { SEAM_TOKENS } else { 0 })
    })
}

/// Byte-pair merging, with buffers that are kept from one piece to the next.
#[derive(Default)]
struct Merger {
    /// Where each token starts, and then where the last one ends.
    bounds: Vec<u16>,
    /// The rank of each token joined with the next.
    ranks: Vec<u32>,
}

impl Merger {
    fn count(&mut self, piece: &[u8]) -> usize {
        if piece.len() == 1 { 1 } else { recent::remembered(piece, || self.merge(piece)) }
    }

    fn merge(&mut self, piece: &[u8]) -> usize {
        if rank(piece) != UNRANKED {
            return 1;
        }
        let Self { bounds, ranks } = self;
        bounds.clear();
        bounds.extend(0..=piece.len() as u16);
        ranks.clear();
        ranks.extend(piece.windows(2).map(rank));
        while let Some(best) = ranks.iter().copied().min().filter(|&best| best != UNRANKED) {
            let merged = ranks.iter().take_while(|&&rank| rank != best).count();
            bounds.remove(merged + 1);
            ranks.remove(merged);
            for pair in merged.saturating_sub(1)..ranks.len().min(merged + 1) {
                ranks[pair] = rank(&piece[bounds[pair].into()..bounds[pair + 2].into()]);
            }
        }
        bounds.len() - 1
    }
}

/// A number that orders tokens as their ranks do.
fn rank(bytes: &[u8]) -> u32 {
    let (mut index, tag) = layout::locate(bytes);
    loop {
        let slot = u32::from_le_bytes(SLOTS.as_chunks().0[index]);
        if slot == 0 {
            return UNRANKED;
        }
        if slot >> layout::OFFSET_BITS == tag {
            let offset = slot & ((1 << layout::OFFSET_BITS) - 1);
            let entry = &ENTRIES[offset as usize..];
            if entry[1..=entry[0].into()] == *bytes {
                return offset;
            }
        }
        index = (index + 1) % layout::SLOTS;
    }
}
