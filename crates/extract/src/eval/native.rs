//! What the evaluator asks of the layers above it. It knows them only through these traits.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::schema::Schema;
use super::{Call, Class, Evaluator, Foreign, Regex, Site, Value};

/// Stands in for code that is never read: a package, or a part of the runtime.
///
/// Each method answers `None` for what is not its own. A value that no stand-in claims stays a [`Foreign`].
#[allow(unused_variables)]
pub trait Package<'a> {
    /// Whether imports of `specifier` are never looked for in the project.
    fn replaces(&self, specifier: &str) -> bool {
        false
    }

    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        None
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        None
    }

    fn construct(&'a self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        None
    }

    /// What a promise resolves to.
    fn awaited(&'a self, promise: &'a Foreign<'a>) -> Option<Value<'a>> {
        None
    }

    /// A call of a function or method, called `name`, whose code cannot be seen.
    fn unseen_call(&'a self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        None
    }

    /// A type that a package exports, such as `Request<Params, Result, Body>`.
    fn generic_type(&'a self, name: &'a Foreign<'a>, arguments: &[&'a Schema<'a>]) -> Option<&'a Schema<'a>> {
        None
    }

    /// A property of a [`Value::Schema`]. A [`Value::Method`] keeps a method for a later call.
    fn schema_member(&'a self, schema: &'a Schema<'a>, key: &'a str) -> Option<Value<'a>> {
        None
    }

    fn schema_method(&'a self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        None
    }

    /// The schema that some other value stands for where one is expected, as an object of JSON Schema does.
    fn schema_for(&'a self, value: Value<'a>, site: Site<'a>) -> Option<&'a Schema<'a>> {
        None
    }

    /// The data that the instances of a class hold.
    fn class_schema(&'a self, class: &'a Class<'a>) -> Option<&'a Schema<'a>> {
        None
    }

    /// The one value to go on with, where several natives are possible and following each would mislead.
    fn settle(&'a self, alternatives: &[Value<'a>]) -> Option<Value<'a>> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Object,
    Function,
    /// Something that only a real request would decide.
    Data,
}

/// What a call could reveal, judging by what it is given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Result,
    /// A body or query that is not yet validated.
    Input,
    /// An app to add routes to, or the context to answer through.
    Framework,
}

/// A value that a [`Package`] has made. Its address is its identity.
#[allow(unused_variables)]
pub trait Native<'a> {
    fn nature(&self) -> Nature {
        Nature::Object
    }

    fn reach(&self, is_serving: bool) -> Reach {
        Reach::Framework
    }

    /// Any name that this does not answer is taken for a method.
    fn member(&'a self, key: &'a str) -> Option<Value<'a>> {
        None
    }

    fn set(&'a self, key: &'a str, value: Value<'a>) {}

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        None
    }

    /// `native[unknown](…)`.
    fn call_computed_method(&'a self, call: &Call<'a>) {}

    fn call(&'a self, call: &Call<'a>) -> Value<'a> {
        Value::Unknown
    }

    /// What the source calls it.
    fn name(&self) -> Option<&'a str> {
        None
    }

    /// Its type, if it is data.
    fn data_type(&self) -> Option<&'a Schema<'a>> {
        None
    }

    /// Notes the type that an annotation gives it.
    fn annotate(&'a self, stated: &'a Schema<'a>) {}

    /// What it may hold as `key`, without counting as a use of it.
    fn peek(&'a self, key: &'a str) -> Option<Value<'a>> {
        None
    }

    /// Notes that the code gives up when this value is absent.
    fn demand(&'a self) {}

    /// Its value, if it is text that the route decides.
    fn text(&'a self) -> Option<&'a str> {
        None
    }

    fn equals(&'a self, text: &'a str) -> Option<bool> {
        None
    }

    fn matches(&'a self, regex: &'a Regex<'a>) -> Option<bool> {
        None
    }
}

/// Follows the course that the serving of a request takes.
pub trait Observer<'a> {
    /// A function that was given the request begins.
    fn enter_function(&self, site: Site<'a>);

    /// One side of an undecided `if` begins.
    fn enter_side(&self);

    /// That side ends. `thrown` is what it may throw, and `has_left` says that the code after the `if` is not reached.
    fn leave_side(&'a self, has_left: bool, thrown: &[Value<'a>]) -> Answer;
}

/// What one side of an `if` has told the caller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Nothing,
    /// An error, and no request has been let through before it.
    Refusal,
    Other,
}

/// Finds again what a native was made from, since a trait object with a lifetime cannot be downcast.
pub struct Registry<T>(RefCell<FxHashMap<usize, T>>);

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Copy> Registry<T> {
    pub fn insert<'a>(&self, value: Value<'a>, entry: T) -> Value<'a> {
        self.0.borrow_mut().extend(value.identity().map(|identity| (identity, entry)));
        value
    }

    pub fn get(&self, value: Value<'_>) -> Option<T> {
        let Value::Native(_) = value else { return None };
        self.0.borrow().get(&value.identity()?).copied()
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }
}

struct Closure<'a, F> {
    name: Option<&'a str>,
    code: F,
}

impl<'a, F: Fn(&Call<'a>) -> Value<'a>> Native<'a> for Closure<'a, F> {
    fn nature(&self) -> Nature {
        Nature::Function
    }

    fn call(&'a self, call: &Call<'a>) -> Value<'a> {
        (self.code)(call)
    }

    fn name(&self) -> Option<&'a str> {
        self.name
    }
}

impl<'a> Evaluator<'a> {
    pub fn native(&self, native: impl Native<'a> + 'a) -> Value<'a> {
        Value::Native(self.alloc(native))
    }

    /// A function that the program can call.
    pub fn function(&self, code: impl Fn(&Call<'a>) -> Value<'a> + Copy + 'a) -> Value<'a> {
        self.native(Closure { name: None, code })
    }

    pub fn named_function(&self, name: &'a str, code: impl Fn(&Call<'a>) -> Value<'a> + Copy + 'a) -> Value<'a> {
        self.native(Closure { name: Some(name), code })
    }

    /// The first answer that a stand-in gives.
    pub(super) fn ask<T>(&self, question: impl Fn(&'a dyn Package<'a>) -> Option<T>) -> Option<T> {
        self.packages.get().iter().find_map(|package| question(*package))
    }

    pub(super) fn is_replaced(&self, specifier: &str) -> bool {
        self.packages.get().iter().any(|package| package.replaces(specifier))
    }

    /// A promise is represented by what it resolves to, unless it comes from a package.
    pub fn awaited(&self, promise: Value<'a>) -> Value<'a> {
        let Value::Foreign(foreign) = promise else { return promise };
        self.ask(|package| package.awaited(foreign)).unwrap_or(promise)
    }

    pub fn class_schema(&self, class: &'a Class<'a>) -> Option<&'a Schema<'a>> {
        self.ask(|package| package.class_schema(class))
    }
}
