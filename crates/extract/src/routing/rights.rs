//! Names the middleware that can refuse a caller. Documents get published, so an argument is written only when it
//! plainly names a right and cannot be a secret.

use crate::eval::Value;

const RIGHTS: &[&str] =
    &["perm", "role", "scope", "action", "resource", "access", "abilit", "polic", "plan", "feature"];
const SECRETS: &[&str] = &["secret", "token", "key", "pass", "jwt", "auth", "basic", "bearer", "sign"];
const MAX_DEPTH: usize = 3;

/// A guard as the source writes it: `requireAuth`, or `requireRole("admin")`.
pub(super) fn name(middleware: Value<'_>) -> Option<String> {
    match middleware {
        Value::Native(native) => native.name().map(str::to_owned),
        Value::Function(function) => {
            let Some((callee, arguments)) = function.origin else { return function.name.map(str::to_owned) };
            Some(with_rights(callee, arguments).unwrap_or_else(|| function.name.unwrap_or(callee).to_owned()))
        }
        _ => None,
    }
}

/// A call with those of its arguments that name rights, if it has any.
pub fn with_rights(callee: &str, arguments: &[Value<'_>]) -> Option<String> {
    let is_check = ["require", "can", "has", "check", "only", "allow"].iter().any(|verb| callee.starts_with(verb));
    let takes_rights =
        mentions(callee, RIGHTS) || callee.starts_with("authoriz") || is_check && !mentions(callee, SECRETS);
    let written = list(arguments.iter().filter_map(|argument| right(*argument, takes_rights, 0)))?;
    Some(format!("{callee}({written})"))
}

/// The parts of `value` that name rights. `is_expected` says that its place is meant for them.
fn right(value: Value<'_>, is_expected: bool, depth: usize) -> Option<String> {
    match value {
        _ if depth > MAX_DEPTH => None,
        Value::Str(text) if is_expected && text.len() <= 64 => Some(format!("{text:?}")),
        Value::Array(_) => Some(format!(
            "[{}]",
            list(value.exact_items()?.into_iter().filter_map(|item| right(item, is_expected, depth + 1)))?
        )),
        Value::Object(object) if object.class.get().is_none() => {
            let properties = object.properties.borrow();
            let written = properties.iter().filter_map(|(key, property)| {
                let is_list = matches!(property.value, Value::Array(_));
                let is_expected = mentions(key, RIGHTS) && (is_list || !mentions(key, SECRETS))
                    || is_expected && is_list && !mentions(key, SECRETS);
                Some(format!("{key}: {}", right(property.value, true, depth + 1).filter(|_| is_expected)?))
            });
            Some(format!("{{{}}}", list(written)?))
        }
        _ => None,
    }
}

fn list(parts: impl Iterator<Item = String>) -> Option<String> {
    Some(parts.collect::<Vec<_>>().join(", ")).filter(|joined| !joined.is_empty())
}

pub(super) fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}
