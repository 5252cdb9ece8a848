//! The `[caller.NAME]` tables of the `.toml` file.

use apilens_gateway::settings::{CallerGroup, Filter, Proof};
use indexmap::IndexMap;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::shorthand::list;

/// `[caller.NAME]`, as it was written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CallerTable {
    token: Option<SecretString>,
    scope: Option<String>,
    role: Option<String>,
    read_only: bool,
    #[serde(deserialize_with = "given_list")]
    tag: Option<Vec<String>>,
    #[serde(deserialize_with = "given_list")]
    allow: Option<Vec<String>>,
    #[serde(deserialize_with = "list")]
    deny: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum CallerError {
    #[error("[caller.{0}] needs one of `token`, `scope` and `role`, and it cannot be empty")]
    NoProof(String),
    #[error("[caller.{0}] and [caller.{1}] have the same token")]
    SharedToken(String, String),
    #[error("[caller.{0}] has an empty `tag` or `allow`; leave it out to allow all, or write deny = [\"*\"]")]
    EmptyList(String),
}

fn given_list<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    list(deserializer).map(Some)
}

/// A table that cannot be read, for this reason. Only `serve` needs it, and it must not keep the others from changing.
pub(super) fn unknown(name: String, reason: String) -> CallerGroup {
    CallerGroup { name, proof: Proof::Unknown(reason), read_only: true, filter: Filter::default() }
}

pub(super) fn groups(tables: IndexMap<String, CallerTable>) -> Result<Vec<CallerGroup>, CallerError> {
    let mut groups: Vec<CallerGroup> = vec![];
    for (name, CallerTable { token, scope, role, read_only, tag, allow, deny }) in tables {
        let proof = match (token.as_ref().map(|token| token.expose_secret().trim()), scope, role) {
            (Some(token), None, None) if !token.is_empty() => {
                let has_it =
                    |group: &&CallerGroup| matches!(&group.proof, Proof::Token(its) if its.expose_secret() == token);
                if let Some(earlier) = groups.iter().find(has_it) {
                    return Err(CallerError::SharedToken(earlier.name.clone(), name));
                }
                Proof::Token(token.into())
            }
            (None, Some(scope), None) if !scope.is_empty() => Proof::Scope(scope),
            (None, None, Some(role)) if !role.is_empty() => Proof::Role(role),
            _ => return Err(CallerError::NoProof(name)),
        };
        // It reads as "nothing", and would mean "everything".
        if [&tag, &allow].into_iter().flatten().any(Vec::is_empty) {
            return Err(CallerError::EmptyList(name));
        }
        let filter = Filter { tags: tag.unwrap_or_default(), allow: allow.unwrap_or_default(), deny };
        groups.push(CallerGroup { name, proof, read_only, filter });
    }
    Ok(groups)
}
