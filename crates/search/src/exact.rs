//! Recognises a query that names one operation outright.

use crate::Index;

/// How surely `query` names each entry that it names: more for a closer match, and always at least 1.
pub fn named(index: &Index, query: &str) -> Vec<(usize, f32)> {
    let query = query.trim().trim_matches(['`', '"', '\'']);
    let closeness = |entry: usize| match query.split_once(char::is_whitespace) {
        Some((method, path)) => route_closeness(index.routes.get(entry), Some(method), path.trim_start()),
        None if query.starts_with('/') => route_closeness(index.routes.get(entry), None, query),
        None => name_closeness(index.names.get(entry), query),
    };
    (0..index.names.len()).filter_map(|entry| Some((entry, closeness(entry)?))).collect()
}

/// A name is its `operationId` with punctuation turned into `_`, so either spelling matches.
fn name_closeness(name: &str, query: &str) -> Option<f32> {
    let loose = |character: char| if character.is_alphanumeric() { character.to_ascii_lowercase() } else { '_' };
    let alike = !query.is_empty() && name.chars().map(loose).eq(query.chars().map(loose));
    alike.then_some(if name == query { 2.0 } else { 1.0 })
}

/// A path also matches with its values filled in, and then the template with the most literal segments is closest.
fn route_closeness(route: &str, method: Option<&str>, path: &str) -> Option<f32> {
    let (own_method, template) = route.split_once(' ')?;
    if !path.starts_with('/') || method.is_some_and(|method| !method.eq_ignore_ascii_case(own_method)) {
        return None;
    }
    let mut closeness = if template == path { 2.0 } else { 1.0 };
    let mut given = segments(path);
    for expected in segments(template) {
        let segment = given.next()?;
        if segment.eq_ignore_ascii_case(expected) {
            closeness += 1.0;
        } else if !segment.starts_with(expected.split_once('{')?.0) || !segment.ends_with(expected.rsplit_once('}')?.1)
        {
            return None;
        }
    }
    given.next().is_none().then_some(closeness)
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('?').next().unwrap_or_default().split('/').filter(|segment| !segment.is_empty())
}
