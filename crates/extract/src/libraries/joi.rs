//! Joi, and celebrate.

use crate::eval::Package;
use crate::exchange::Tracer;

pub struct Joi<'a> {
    _cx: &'a Tracer<'a>,
}

impl<'a> Joi<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { _cx: cx }
    }
}

impl<'a> Package<'a> for Joi<'a> {}
