//! All that routing needs to know about a framework.

use std::path::Path;

use crate::eval::{Module, Site, Value};

/// Where a function stands in the handling of a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Middleware,
    Handler,
}

#[allow(unused_variables)]
pub trait Framework<'a> {
    /// Whether a file's path or text suggests that it builds or serves an app.
    fn is_mentioned(&self, path: &Path, text: &str) -> bool;

    /// Whether an exported function that nothing calls may build an app.
    fn may_build_app(&self, code: &str) -> bool {
        false
    }

    /// Adds the routes that no call registers, once `modules` have run.
    fn gather(&'a self, modules: &[&'a Module<'a>]) {}

    /// Whether the first route that matches answers, and not the most specific one.
    fn matches_in_order(&self) -> bool {
        false
    }

    /// Gives the request that is being traced to `handler`, and returns its result.
    fn run(&'a self, handler: Value<'a>, stage: Stage, site: Site<'a>) -> Value<'a>;

    /// Answers `error` through the app's error handler, or as the framework does when there is none.
    fn answer_error(&'a self, error: Value<'a>, handler: Option<Value<'a>>, site: Site<'a>);
}
