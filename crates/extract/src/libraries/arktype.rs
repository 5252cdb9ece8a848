//! ArkType.

use crate::eval::Package;
use crate::exchange::Tracer;

pub struct ArkType<'a> {
    _cx: &'a Tracer<'a>,
}

impl<'a> ArkType<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { _cx: cx }
    }
}

impl<'a> Package<'a> for ArkType<'a> {}
