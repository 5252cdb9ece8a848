//! What an operation does, what a query wants done, and how well the two agree.

use apilens_words::verbs::{self, Action, Usage, Verb};

use crate::{route, words};

/// What an operation does. The method alone does not tell: many APIs do everything by POST.
pub fn of_operation(method: &str, path: &str, name: &str, title: &str) -> Action {
    if let Some(procedure) = route::procedure(path) {
        return match in_name(procedure, method) {
            Some(Action::Get) if route::is_collection(procedure) => Action::List,
            stated => stated.unwrap_or(Action::Perform),
        };
    }
    let in_title = words::split(title).next().and_then(|word| Verb::of_any_person(&word.to_ascii_lowercase()));
    let stated = in_title.map(|verb| verb.action).or_else(|| in_name(name, method));
    let lists = || route::is_collection(path) || !route::ends_in_variable(path) && has_plural_object(title);
    match (&*method.to_ascii_uppercase(), stated) {
        ("DELETE", _) => Action::Delete,
        ("GET" | "HEAD" | "QUERY" | "OPTIONS", _) if stated == Some(Action::List) || lists() => Action::List,
        ("GET" | "HEAD" | "QUERY" | "OPTIONS", _) => Action::Get,
        ("PATCH", _) | ("PUT", None) => Action::Update,
        (_, Some(action)) => action,
        _ if route::is_collection(path) => Action::Create,
        _ if route::ends_in_variable(path) => Action::Update,
        _ => Action::Perform,
    }
}

/// In `charges_create` and `create_charge` alike, the word that can only be a verb is the verb.
fn in_name(name: &str, method: &str) -> Option<Action> {
    let words = words::split(name).filter(|word| !word.eq_ignore_ascii_case(method) || name.starts_with("Get"));
    let verbs = words.map(str::to_ascii_lowercase).filter_map(|word| {
        let verb = Verb::of(&word)?;
        Some((verb.usage != Usage::Verb && !verbs::is_plain(&word), verb.action))
    });
    verbs.min_by_key(|(is_doubtful, _)| *is_doubtful).map(|(_, action)| action)
}

/// "Get all comments of an issue" has one.
fn has_plural_object(title: &str) -> bool {
    let words = words::split(title).skip(1).map(str::to_ascii_lowercase);
    let last = words.take_while(|word| !words::is_preposition(word)).last();
    last.is_some_and(|word| words::is_plural(&word) && word != "details")
}

/// How well an operation that does `done` serves a wish, from 0 to 1.
pub fn fit(wish: Action, done: Action) -> f32 {
    match (wish, done) {
        (Action::Perform, Action::Get | Action::List) => 0.0,
        (Action::Perform, Action::Delete) => 0.6,
        (Action::Perform, _) => 0.8,
        _ if wish == done => 1.0,
        (Action::Get | Action::List, Action::Get | Action::List) => 0.6,
        (Action::Create | Action::Update | Action::Delete, Action::Perform) => 0.5,
        (Action::Create | Action::Update, Action::Create | Action::Update) => 0.4,
        _ => 0.0,
    }
}
