//! class-validator, and what class-transformer says about types.

use crate::eval::schema::Schema;
use crate::eval::{Decorator, Evaluator};

/// The schema of a field, from the one that its type gives and all of its decorators.
pub fn field<'a>(_ev: &Evaluator<'a>, typed: Schema<'a>, _decorators: &[Decorator<'a>]) -> Schema<'a> {
    typed
}
