//! The request that a worker's `fetch` is tried with, to see what it takes off the path before the app gets it.

use crate::eval::{Call, Evaluator, Foreign, Native, Nature, Package, Registry, Value};
use std::cell::Cell;

pub struct Worker<'a> {
    ev: &'a Evaluator<'a>,
    paths: Registry<&'a Address<'a>>,
    /// The last beginning that the path was tested for.
    tested: Cell<&'a str>,
}

/// What has become of a request's path.
#[derive(Clone, Copy)]
pub enum Rewrite<'a> {
    /// This is taken off its beginning. Empty when it is as it came.
    Strips(&'a str),
    Unknown,
}

/// A request, a `URL` or a piece of text that holds the path.
struct Address<'a> {
    worker: &'a Worker<'a>,
    nature: Nature,
    rewrite: Cell<Rewrite<'a>>,
}

impl<'a> Worker<'a> {
    pub fn new(ev: &'a Evaluator<'a>) -> Self {
        Self { ev, paths: Registry::default(), tested: Cell::new("") }
    }

    pub fn request(&'a self) -> Value<'a> {
        self.address(Nature::Object, Rewrite::Strips(""))
    }

    /// What has been done to the path that `value` holds, if it comes from [`Self::request`].
    pub fn rewrite(&self, value: Value<'a>) -> Option<Rewrite<'a>> {
        let each = value.alternatives().iter().filter_map(|it| self.paths.get(*it)).map(|it| it.rewrite.get());
        each.max_by_key(|rewrite| !matches!(rewrite, Rewrite::Strips("")))
    }

    fn address(&'a self, nature: Nature, rewrite: Rewrite<'a>) -> Value<'a> {
        let address = self.ev.alloc(Address { worker: self, nature, rewrite: Cell::new(rewrite) });
        self.paths.insert(Value::Native(address), address)
    }
}

impl<'a> Package<'a> for Worker<'a> {
    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        if !matches!((class.package, class.name), ("", "URL" | "Request")) {
            return None;
        }
        let rewrite = self.rewrite(call.arg(0)).or_else(|| self.rewrite(call.arg(1)).map(|_| Rewrite::Unknown))?;
        Some(self.address(Nature::Object, rewrite))
    }
}

impl<'a> Native<'a> for Address<'a> {
    fn nature(&self) -> Nature {
        self.nature
    }

    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        let holds_path = matches!(key, "url" | "href" | "pathname");
        Some(if holds_path { self.worker.address(Nature::Data, self.rewrite.get()) } else { Value::Unknown })
    }

    fn set(&'a self, key: &'a str, value: Value<'a>) {
        if key == "pathname" {
            self.rewrite.set(self.worker.rewrite(value).unwrap_or(Rewrite::Unknown));
        }
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let worker = self.worker;
        let is_prefix = |text: &&str| text.starts_with('/') && !text.contains(['(', '[', '*', '+', '|']);
        let stripped = match (name, &call.args[..]) {
            ("startsWith", [Value::Str(start)]) => {
                worker.tested.set(start);
                return Some(Value::BOOLEAN);
            }
            ("toString" | "clone", []) => return Some(Value::Native(self)),
            ("slice" | "substring", [Value::Number(length)]) => worker.tested.get().get(..*length as usize),
            ("replace", [Value::Str(start), Value::Str("" | "/")]) => Some(*start),
            ("replace", [Value::Regex(start), Value::Str("" | "/")]) => {
                Some(worker.ev.text(&start.source.trim_start_matches('^').trim_end_matches('?').replace('\\', "")))
            }
            _ => return None,
        };
        let rewrite = match self.rewrite.get() {
            Rewrite::Strips("") => stripped.filter(is_prefix).map_or(Rewrite::Unknown, Rewrite::Strips),
            _ => Rewrite::Unknown,
        };
        Some(worker.address(Nature::Data, rewrite))
    }
}
