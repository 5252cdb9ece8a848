//! A managed block in someone else's file. Every byte outside it stays, whatever the file's encoding.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

pub const BOM: &[u8] = b"\xef\xbb\xbf";

fn marks(name: &str) -> [String; 2] {
    ["begin", "end"].map(|side| format!("<!-- apilens:{side} {name} -->"))
}

/// The places of the lines that are exactly `mark`, without their line ends.
fn places(text: &[u8], mark: &str) -> Vec<Range<usize>> {
    let mut start = if text.starts_with(BOM) { BOM.len() } else { 0 };
    let lines = text[start..].split_inclusive(|&byte| byte == b'\n').filter_map(|line| {
        let place = start..start + mark.len();
        start += line.len();
        (line.trim_ascii_end() == mark.as_bytes()).then_some(place)
    });
    lines.collect()
}

pub fn is_in(text: &[u8], name: &str) -> bool {
    !places(text, &marks(name)[0]).is_empty()
}

/// `text` with the skill's block replaced, or added at the end.
pub fn place(text: &[u8], name: &str, words: &str) -> Result<Vec<u8>> {
    ensure!(!text.contains(&0), "it is UTF-16, or no text; save it as UTF-8");
    let [begin, end] = marks(name);
    let line_end = if text.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let block = [&*begin, words, &end].join(line_end);
    Ok(match (&places(text, &begin)[..], &places(text, &end)[..]) {
        ([first], [last]) if first.start < last.start => {
            [&text[..first.start], block.as_bytes(), &text[last.end..]].concat()
        }
        ([], []) => {
            let gap = line_end.repeat(if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with(b"\n")) });
            [text, gap.as_bytes(), block.as_bytes(), line_end.as_bytes()].concat()
        }
        _ => bail!("it must have the line {begin} once, and after it {end} once"),
    })
}
