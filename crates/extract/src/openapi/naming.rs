//! Names that depend on one route alone, so that adding another never changes them.

/// `get_projects_by_id` for `GET /api/projects/{id}`.
pub fn operation_id(method: &str, path: &str) -> String {
    let segments = path.strip_prefix("/api/").unwrap_or(path).replace('{', "by_");
    let words = segments.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let id = std::iter::once(method).chain(words).collect::<Vec<_>>().join("_");
    if id == method { format!("{method}_root") } else { id }
}

/// For a route whose `id` is taken, as that of `/a/b` is by `/a-b`. A count would shift when a third is added.
pub fn set_apart(id: &str, method: &str, path: &str) -> String {
    format!("{id}_{:04x}", xxhash_rust::xxh3::xxh3_64(format!("{method} {path}").as_bytes()) as u16)
}

/// The first segment that names a resource.
pub fn tag(path: &str) -> Option<&str> {
    let is_version =
        |segment: &str| segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    path.split('/').find(|segment| !matches!(*segment, "" | "api") && !segment.starts_with('{') && !is_version(segment))
}
