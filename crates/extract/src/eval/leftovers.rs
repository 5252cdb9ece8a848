//! Frees what a request has made once it has been served. Values live in arenas, so this empties them in place.

use super::{Evaluator, Object, Scope, Value};

#[derive(Default)]
pub(super) struct Leftovers<'a> {
    /// Those that closures can reach. The others are freed as soon as their code has run.
    pub scopes: Vec<&'a Scope<'a>>,
    /// Those that are written as literals.
    pub objects: Vec<&'a Object<'a>>,
}

impl Leftovers<'_> {
    pub fn free(&mut self) {
        self.scopes.drain(..).for_each(Scope::free);
        self.objects
            .drain(..)
            .filter(|object| !object.notes.is_kept.get())
            .for_each(|object| _ = object.properties.take());
    }
}

/// Keeps a value and all that it holds, as an error handler needs of what was thrown.
pub(super) fn keep(value: Value<'_>) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::Either(each) => pending.extend(each),
            _ if value.notes().is_none_or(|notes| !notes.born.serving || notes.is_kept.replace(true)) => {}
            Value::Object(object) => {
                pending.extend(object.properties.borrow().values().map(|it| it.value).chain(object.rest.get()))
            }
            Value::Array(array) => pending.extend(array.items.borrow().iter()),
            _ => {}
        }
    }
}

impl Evaluator<'_> {
    /// Keeps all that the running request has made so far, since some of it is used after the request has ended.
    pub fn keep_leftovers(&self) {
        let mut leftovers = self.leftovers.borrow_mut();
        leftovers.scopes.clear();
        leftovers.objects.clear();
    }
}
