//! Stops following helpers that tell nothing, such as those for logs and audits, which every handler calls.
//!
//! A helper is skipped once several calls with the same kinds of arguments have recorded nothing and returned nothing
//! that depends on those arguments.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::schema::Kind;
use super::{Evaluator, Function, Reach, Value};

/// Calls that must agree before the next is skipped.
const CALLS_TO_TRUST: u8 = 2;

/// By a hash of the function and the kinds of its arguments.
#[derive(Default)]
pub(super) struct Repeats<'a>(FxHashMap<u64, Outcome<'a>>);

#[derive(Clone, Copy)]
enum Outcome<'a> {
    Silent { calls: u8, result: Value<'a>, thrown: &'a [Value<'a>] },
    Telling,
}

impl<'a> Evaluator<'a> {
    /// Absent for a call that has to be followed every time.
    pub(super) fn repeat_key(&self, function: &Function<'a>, this: Value<'a>, arguments: &[Value<'a>]) -> Option<u64> {
        if !self.now().serving || self.now().probe.is_some() || function.scope.is_transient {
            return None;
        }
        let mut hasher = FxHasher::default();
        (function.address(), std::ptr::from_ref(function.scope), this.identity()).hash(&mut hasher);
        for argument in arguments.iter().flat_map(Value::alternatives) {
            std::mem::discriminant(argument).hash(&mut hasher);
            match *argument {
                Value::Function(_) | Value::Class(_) | Value::Schema(_) | Value::Method(_) => return None,
                Value::Native(native) if native.reach(true) == Reach::Input => return None,
                Value::Object(_) if self.reach(*argument, 2) != Reach::Result => return None,
                Value::Bool(flag) => flag.hash(&mut hasher),
                Value::Number(number) => number.to_bits().hash(&mut hasher),
                _ => {}
            }
        }
        Some(hasher.finish())
    }

    /// The result of a call that need not be followed again.
    pub(super) fn repeated(&self, key: u64) -> Option<Value<'a>> {
        let Outcome::Silent { calls: CALLS_TO_TRUST.., result, thrown } = *self.repeats.borrow().0.get(&key)? else {
            return None;
        };
        self.thrown.borrow_mut().extend(thrown);
        Some(result)
    }

    /// Notes how a call went. `stated` is the result that its annotation gives.
    pub(super) fn note_repeat(
        &self,
        key: u64,
        has_effects: bool,
        result: Value<'a>,
        stated: Value<'a>,
        thrown: &[Value<'a>],
    ) {
        let is_bare = |it: &Value<'a>| match it {
            Value::Typed(schema) => {
                it.is_same(stated)
                    || matches!(schema.kind, Kind::String | Kind::Number | Kind::Boolean) && schema.keywords.is_empty()
            }
            other => matches!(other, Value::Unknown),
        };
        let each = result.alternatives();
        // A lone constant may have been computed from the arguments, and so may the status of an error.
        let is_blank = matches!(result, Value::Undefined)
            || each.iter().any(is_bare) && each.iter().all(|it| is_bare(it) || it.is_primitive());
        let is_silent = !has_effects
            && is_blank
            && thrown.iter().all(|error| {
                self.option(*error, "status").is_nullish() && self.option(*error, "statusCode").is_nullish()
            });
        let mut repeats = self.repeats.borrow_mut();
        let calls = match repeats.0.get(&key) {
            Some(Outcome::Telling) => return,
            Some(Outcome::Silent { calls, .. }) => calls.saturating_add(1),
            None => 1,
        };
        repeats.0.insert(
            key,
            if is_silent { Outcome::Silent { calls, result, thrown: self.slice(thrown) } } else { Outcome::Telling },
        );
    }
}
