//! Descriptions are untrusted Markdown or HTML, written for a web page. These make them safe and cheap to read.

/// Removes control and invisible characters, which can hide instructions from the person but not from the model.
pub fn visible(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
        return text.to_owned();
    }
    text.chars().filter(|&c| !is_hidden(c)).collect()
}

/// Whether a character is a control character or invisible. Line breaks and tabs are neither.
pub fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}'
            | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Visible text on one line.
pub fn one_line(text: &str) -> String {
    visible(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The words of a description on one line, without HTML tags, link targets or bold marks.
pub fn plain(markup: &str) -> String {
    let mut text = String::with_capacity(markup.len());
    let mut rest = markup;
    while let Some(at) = rest.find(['<', '[', '&', '*']) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let (kept, length) = tag(rest).or_else(|| link(rest)).or_else(|| mark(rest)).unwrap_or((&rest[..1], 1));
        text.push_str(kept);
        rest = &rest[length..];
    }
    text.push_str(rest);
    one_line(&text)
}

/// How far the end of a tag or link is looked for, which keeps the work linear.
const LOOKAHEAD: usize = 600;

fn find_near(text: &str, byte: u8) -> Option<usize> {
    memchr::memchr(byte, &text.as_bytes()[..text.len().min(LOOKAHEAD)])
}

/// Only known tags go, because `<owner>/<name>` is a placeholder that the reader needs.
fn tag(text: &str) -> Option<(&str, usize)> {
    const INLINE: &str = "a b i u em strong code span tt sup sub small font replaceable";
    const BLOCK: &str = "p br hr div ul ol li dl dt dd pre table thead tbody tr td th h1 h2 h3 h4 h5 h6 img blockquote \
                         note important fullname details summary";
    let inside = &text.strip_prefix('<')?[..find_near(text, b'>')? - 1];
    let name = inside.trim_start_matches('/').split([' ', '/', '\n']).next()?;
    let among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    (among(INLINE).then_some("")).or_else(|| among(BLOCK).then_some(" ")).map(|kept| (kept, inside.len() + 2))
}

fn link(text: &str) -> Option<(&str, usize)> {
    let label = &text.strip_prefix('[')?[..find_near(text, b']')? - 1];
    let target = text[label.len() + 2..].strip_prefix('(')?;
    let end = find_near(target, b')')?;
    // `[a-z](x|y)` is a pattern, not a link.
    (target.starts_with(['/', '#', '.']) || target[..end].contains("://")).then_some((label, label.len() + end + 4))
}

fn mark(text: &str) -> Option<(&str, usize)> {
    const ENTITIES: [(&str, &str); 7] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&nbsp;", " "),
        ("&#x27;", "'"),
    ];
    if let Some(bold) = text.strip_prefix("**").filter(|rest| rest.starts_with(char::is_alphabetic)) {
        let end = find_near(bold, b'*').filter(|&end| bold[end..].starts_with("**"))?;
        return (!bold[..end].contains(['[', '<'])).then_some((&bold[..end], end + 4));
    }
    ENTITIES.iter().find(|(entity, _)| text.starts_with(entity)).map(|(entity, kept)| (*kept, entity.len()))
}

/// The byte offsets at which sentences end.
fn sentence_ends(line: &str) -> impl Iterator<Item = usize> {
    line.char_indices().filter_map(|(at, c)| {
        let end = at + c.len_utf8();
        let opens_next = line[end..].strip_prefix(' ').is_some_and(|next| !next.starts_with(char::is_lowercase));
        let is_abbreviation = ["e.g.", "i.e.", "vs."].iter().any(|short| line[..end].ends_with(short));
        (matches!(c, '。' | '！' | '？') || (matches!(c, '.' | '!' | '?') && opens_next && !is_abbreviation))
            .then_some(end)
    })
}

/// The sentences of a line.
pub(crate) fn sentences(line: &str) -> impl Iterator<Item = &str> {
    sentence_ends(line).chain([line.len()]).scan(0, |start, end| Some(line[std::mem::replace(start, end)..end].trim()))
}

/// The first sentence of a line, within `max_bytes`.
pub fn first_sentence(line: &str, max_bytes: usize) -> String {
    shorten(&line[..sentence_ends(line).next().unwrap_or(line.len())], max_bytes)
}

/// At most `max_bytes` of a line, ending after a sentence or else a word, and then in `…`.
pub fn shorten(line: &str, max_bytes: usize) -> String {
    if line.len() <= max_bytes {
        return line.to_owned();
    }
    let limit = line.floor_char_boundary(max_bytes);
    match sentence_ends(line).take_while(|&end| end <= limit).last() {
        Some(end) => format!("{} …", &line[..end]),
        None => format!("{}…", &line[..line[..limit].rfind(' ').filter(|&at| at > limit / 2).unwrap_or(limit)]),
    }
}
