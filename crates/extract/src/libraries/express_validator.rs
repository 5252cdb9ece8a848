//! express-validator.

use crate::eval::Package;
use crate::exchange::Tracer;

pub struct ExpressValidator<'a> {
    _cx: &'a Tracer<'a>,
}

impl<'a> ExpressValidator<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { _cx: cx }
    }
}

impl<'a> Package<'a> for ExpressValidator<'a> {}
