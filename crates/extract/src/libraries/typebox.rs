//! TypeBox.

use crate::eval::Package;
use crate::exchange::Tracer;

pub struct TypeBox<'a> {
    _cx: &'a Tracer<'a>,
}

impl<'a> TypeBox<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { _cx: cx }
    }
}

impl<'a> Package<'a> for TypeBox<'a> {}
