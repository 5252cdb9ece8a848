//! What a path says of its operation.

use apilens_words::verbs;

use crate::words;

/// The procedure that a path such as `/#Action=DeleteUser` or `/#X-Amz-Target=Logs_2014.PutEvents` names.
pub fn procedure(path: &str) -> Option<&str> {
    let (place, value) = path.split_once('=')?;
    let name = value.split('&').next()?.rsplit('.').next()?;
    let is_at_root = place.trim_start_matches('/').starts_with(['#', '?']);
    (is_at_root && name.starts_with(char::is_alphabetic)).then_some(name)
}

/// The parts of a path that name things: neither variables, versions, a file type nor a procedure's plain verb.
pub fn segments(path: &str) -> Vec<&str> {
    if let Some(name) = procedure(path) {
        let verb = words::split(name).next().filter(|verb| verbs::is_plain(&verb.to_ascii_lowercase()));
        return vec![verb.and_then(|verb| name.strip_prefix(verb)).unwrap_or(name)];
    }
    let outside_braces = path.trim_end_matches(".json").split('{').map(|part| part.rsplit('}').next().unwrap_or(part));
    outside_braces.flat_map(|part| part.split('/')).filter(|part| part.len() > 1 && version(part).is_none()).collect()
}

/// The number of a segment such as `v2` or `v2beta1`, and whether it is stable.
pub fn version(segment: &str) -> Option<(u32, bool)> {
    let number = segment.trim_start_matches(['v', 'V']);
    let digits = number.bytes().take_while(u8::is_ascii_digit).count();
    let is_stable = !number.contains("alpha") && !number.contains("beta");
    Some((number[..digits].parse().ok()?, is_stable))
}

/// How many records a caller must name on the way to the one that is acted on.
pub fn parents(path: &str) -> usize {
    path.matches('{').count() - usize::from(ends_in_variable(path) && path.contains('{'))
}

pub fn ends_in_variable(path: &str) -> bool {
    trimmed(path).ends_with('}')
}

pub fn is_collection(path: &str) -> bool {
    let last = trimmed(path);
    last.ends_with('s') && words::split(last).last().is_some_and(|word| words::is_plural(&word.to_ascii_lowercase()))
}

fn trimmed(path: &str) -> &str {
    path.trim_end_matches('/').trim_end_matches(".json")
}
