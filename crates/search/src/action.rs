//! What an operation does, what a query wants done, and how well the two agree.

use apilens_words::verbs::{self, Action, Usage, Verb};

use crate::words::{self, is_plural};

/// What an operation does. The method alone does not tell: many APIs do everything by POST.
pub fn of_operation(method: &str, path: &str, name: &str, title: &str) -> Action {
    let verb = |word: &str| Verb::of_any_person(&word.to_ascii_lowercase());
    // In `charges_create`, the word that can only be a verb is the verb.
    let in_name = words::split(name).filter(|word| !word.eq_ignore_ascii_case(method)).filter_map(|word| {
        let word = word.to_ascii_lowercase();
        Verb::of(&word).map(|verb| (verb.usage != Usage::Verb && !verbs::is_plain(&word), verb))
    });
    let in_name = in_name.min_by_key(|(is_doubtful, _)| *is_doubtful).map(|(_, verb)| verb);
    let stated = words::split(title).next().and_then(verb).or(in_name).map(|verb| verb.action);
    let method = method.to_ascii_uppercase();
    // A path such as `/#Action=DeleteUser` is a procedure's name, and may be called by GET whatever it does.
    let is_read = matches!(&*method, "GET" | "HEAD" | "QUERY" | "OPTIONS") && !path.contains('=');
    match (&*method, stated) {
        ("DELETE", _) => Action::Delete,
        _ if is_read && (stated == Some(Action::List) || is_collection(path)) => Action::List,
        _ if is_read => Action::Get,
        ("GET", None) => Action::Get,
        ("PATCH", _) | ("PUT", None) => Action::Update,
        (_, Some(action)) => action,
        _ if is_collection(path) => Action::Create,
        _ if path.trim_end_matches('/').ends_with('}') => Action::Update,
        _ => Action::Perform,
    }
}

/// How well an operation that does `done` serves a wish, from 0 to 1.
pub fn fit(wish: Action, done: Action) -> f32 {
    match (wish, done) {
        (Action::Perform, Action::Get | Action::List) => 0.0,
        (Action::Perform, Action::Delete) => 0.6,
        (Action::Perform, _) => 0.8,
        _ if wish == done => 1.0,
        (Action::Get | Action::List, Action::Get | Action::List) => 0.7,
        (Action::Create | Action::Update | Action::Delete, Action::Perform) => 0.5,
        (Action::Create | Action::Update, Action::Create | Action::Update) => 0.4,
        _ => 0.0,
    }
}

fn is_collection(path: &str) -> bool {
    let last = path.trim_end_matches('/').trim_end_matches(".json");
    last.ends_with('s') && words::split(last).last().is_some_and(|word| is_plural(&word.to_ascii_lowercase()))
}
