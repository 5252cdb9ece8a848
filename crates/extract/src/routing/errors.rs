//! What a caller gets for an error that a handler throws.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::table::Row;
use crate::eval::Value;
use crate::exchange::{Handover, Reply, Route, Trace, Tracer};

#[derive(Default)]
pub(super) struct Errors<'a> {
    /// By the error handler's identity and the error's signature.
    known: FxHashMap<(Option<usize>, u64), Vec<Reply<'a>>>,
}

impl<'a> Errors<'a> {
    /// A handler's own replies, and those that are made of what it throws.
    pub fn replies(&mut self, cx: &Tracer<'a>, trace: &Trace<'a>, row: &Row<'a>, route: Route<'a>) -> Vec<Reply<'a>> {
        let (mut replies, mut seen) = (trace.replies.clone(), Vec::new());
        for &error in &trace.thrown {
            let key = (row.around.on_error.and_then(Value::identity), signature(error));
            if !seen.contains(&key) {
                seen.push(key);
                replies.extend(&*self.known.entry(key).or_insert_with(|| answers(cx, error, row, route)));
            }
        }
        replies
    }
}

fn answers<'a>(cx: &Tracer<'a>, error: Value<'a>, row: &Row<'a>, route: Route<'a>) -> Vec<Reply<'a>> {
    let (own, site) = (cx.statuses_of_error(error), row.entry.site);
    let is_own = |reply: &Reply<'a>| reply.status.is_some_and(|status| own.contains(&status));
    let trace = cx.trace(route, None, Handover::default(), site, || {
        row.around.framework.answer_error(error, row.around.on_error, site);
        Value::Unknown
    });
    let mut replies = trace.replies;
    if replies.iter().any(is_own) {
        replies.retain(is_own);
    } else if row.around.on_error.is_some() && replies.iter().all(|reply| reply.status.is_none()) {
        return own.into_iter().map(|status| Reply { status: Some(status), content: None, site }).collect();
    }
    // An error with no status of its own is a fault of the server, not an answer of this route.
    replies.retain(|reply| reply.status.is_some_and(|status| status >= 300 && (status != 500 || !own.is_empty())));
    replies
}

/// A hash of what code may tell values apart by. Thousands of `throw`s differ in their message alone.
pub(super) fn signature(value: Value<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    sign(value, &mut hasher, 0);
    hasher.finish()
}

fn sign(value: Value<'_>, hasher: &mut FxHasher, depth: usize) {
    std::mem::discriminant(&value).hash(hasher);
    match value {
        Value::Number(number) => number.to_bits().hash(hasher),
        Value::Bool(flag) => flag.hash(hasher),
        Value::Str(text) => text.hash(hasher),
        Value::Foreign(foreign) => foreign.name.hash(hasher),
        Value::Native(native) => native.name().hash(hasher),
        Value::Either(each) => each.iter().for_each(|it| sign(*it, hasher, depth)),
        Value::Array(array) if depth < 3 => array.items.borrow().iter().for_each(|it| sign(*it, hasher, depth + 1)),
        Value::Object(object) if depth < 3 => {
            for (key, property) in object.properties.borrow().iter() {
                key.hash(hasher);
                sign(if *key == "message" { property.value.widened() } else { property.value }, hasher, depth + 1);
            }
            object.class.get().into_iter().chain(object.rest.get()).for_each(|it| sign(it, hasher, depth + 1));
        }
        other => other.identity().hash(hasher),
    }
}
