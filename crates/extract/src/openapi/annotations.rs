//! OpenAPI that is written in comments: swagger-jsdoc's `@openapi` and `@swagger`, and swagger-autogen's `#swagger.`.

use serde_json::Value as Json;

use crate::eval::Evaluator;
use crate::routing::{Api, Endpoint};

pub(super) struct Annotations;

impl Annotations {
    pub fn read<'a>(_ev: &Evaluator<'a>, _api: &Api<'a>) -> Self {
        Self
    }

    /// The parts of an OpenAPI 3.1 document, other than `paths`, that the comments give.
    pub fn document(&self) -> Json {
        Json::Null
    }

    /// The parts of an OpenAPI 3.1 operation that the comments give for `endpoint`.
    pub fn operation<'a>(&self, _ev: &Evaluator<'a>, _endpoint: &Endpoint<'a>) -> Json {
        Json::Null
    }
}
