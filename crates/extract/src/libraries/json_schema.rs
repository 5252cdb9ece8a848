//! Objects of plain JSON Schema.

use crate::eval::Package;
use crate::exchange::Tracer;

pub struct JsonSchema<'a> {
    _cx: &'a Tracer<'a>,
}

impl<'a> JsonSchema<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { _cx: cx }
    }
}

impl<'a> Package<'a> for JsonSchema<'a> {}
