//! What a call needs besides its required arguments: one of several optional ones, and a credential.

use indexmap::IndexSet;

use crate::{Operation, Place, Requirement, Scheme, SchemeKind, Security, Type};

const MOST_ALTERNATIVES: usize = 6;
const MOST_CREDENTIALS: usize = 3;
const MOST_SCOPES: usize = 3;

/// `needs email or phone+country`, when each member of the body's union requires fields that the others do not.
pub(super) fn either_or(operation: &Operation) -> Option<String> {
    let forms: Vec<_> = operation.body.as_ref()?.schema.choices();
    let extra = |required: &[String]| {
        let is_among = |place: &Place| matches!(place, Place::BodyField(field) if required.contains(field));
        let arguments = operation.arguments.iter().filter(|one| !one.required && is_among(&one.place));
        arguments.map(|one| &*one.name).collect::<Vec<_>>().join("+")
    };
    let alternatives: IndexSet<_> =
        forms.iter().filter(|form| form.is(Type::Object)).map(|form| extra(&form.required)).collect();
    (alternatives.len() > 1 && !alternatives.contains(""))
        .then(|| format!("needs {}", first_few(alternatives, MOST_ALTERNATIVES, " or ")))
}

/// `auth: bearer or oauth (orders:read)`, unless the document is silent.
pub(super) fn credential(security: &Security, schemes: &[Scheme]) -> Option<String> {
    let Security::AnyOf(alternatives) = security else { return Some("auth: none".into()) };
    let one = |Requirement { scheme, scopes }: &Requirement| {
        let kind = match schemes.iter().find(|known| known.name == *scheme).map(|known| &known.kind) {
            Some(SchemeKind::ApiKey { location, name }) => format!("{} {name}", location.as_str()),
            Some(SchemeKind::Basic) => "basic".into(),
            Some(SchemeKind::Digest) => "digest".into(),
            Some(SchemeKind::Bearer) => "bearer".into(),
            Some(SchemeKind::OAuth { .. }) => "oauth".into(),
            Some(SchemeKind::Other) | None => scheme.clone(),
        };
        (kind, scopes.clone())
    };
    // Documents often list one scheme once for each scope that will do.
    let mut kinds: indexmap::IndexMap<String, IndexSet<String>> = indexmap::IndexMap::new();
    for together in alternatives {
        let (names, scopes): (IndexSet<_>, Vec<_>) = together.iter().map(one).unzip();
        let name = if names.is_empty() { "none".into() } else { Vec::from_iter(names).join(" and ") };
        let scopes: IndexSet<_> = scopes.into_iter().flatten().collect();
        kinds.entry(name).or_default().insert(first_few(scopes, MOST_SCOPES, ", "));
    }
    let shown = kinds.into_iter().map(|(kind, scopes)| match scopes.contains("") {
        true => kind,
        false => format!("{kind} ({})", first_few(scopes, 1, " or ")),
    });
    (!alternatives.is_empty()).then(|| format!("auth: {}", first_few(shown, MOST_CREDENTIALS, " or ")))
}

pub(super) fn first_few(items: impl IntoIterator<Item = String>, most: usize, joint: &str) -> String {
    let mut items: Vec<_> = items.into_iter().take(most + 1).collect();
    if let Some(surplus) = items.get_mut(most) {
        *surplus = "…".into();
    }
    items.join(joint)
}
