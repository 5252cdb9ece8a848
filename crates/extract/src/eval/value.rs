//! What an expression can evaluate to.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::ptr;

use indexmap::IndexMap;
use oxc_ast::ast;
use rustc_hash::{FxBuildHasher, FxHasher};

use super::schema::Schema;
use super::{Class, Evaluator, Module, Moment, Native, Nature, Scope, Site};

/// Alternatives kept before a value counts as unknown.
const MAX_ALTERNATIVES: usize = 24;
/// Items kept before an array counts as unknown.
pub(super) const MAX_ITEMS: usize = 10_000;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Str(&'a str),
    Regex(&'a Regex<'a>),
    Array(&'a Array<'a>),
    Object(&'a Object<'a>),
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    /// `import * as module`.
    Module(&'a Module<'a>),
    /// A TypeScript `namespace`.
    Namespace(&'a Scope<'a>),
    /// A validator.
    Schema(&'a Schema<'a>),
    /// An answer to the request. What it holds was recorded when it was made.
    Response,
    Native(&'a dyn Native<'a>),
    /// A method of a schema or a native value, taken but not yet called.
    Method(&'a (Value<'a>, &'a str)),
    Foreign(&'a Foreign<'a>),
    /// Unknown but for its type.
    Typed(&'a Schema<'a>),
    /// One of these, none of which is itself an `Either`. With no alternatives, the code never gets here.
    Either(&'a [Value<'a>]),
    Unknown,
}

pub struct Regex<'a> {
    pub source: &'a str,
    pub flags: &'a str,
}

pub struct Array<'a> {
    pub items: RefCell<Vec<Value<'a>>>,
    /// When false, `items` are what the array may hold, in any number.
    pub exact: Cell<bool>,
    pub is_set: bool,
    pub notes: Notes<'a>,
}

pub struct Object<'a> {
    pub properties: RefCell<IndexMap<&'a str, Property<'a>, FxBuildHasher>>,
    /// Where other properties come from: an unknown value that was spread in, or the instance of a foreign base class.
    pub rest: Cell<Option<Value<'a>>>,
    /// The [`Value::Class`] or [`Value::Foreign`] that constructed it.
    pub class: Cell<Option<Value<'a>>>,
    pub notes: Notes<'a>,
}

/// What is known about an array or object besides its content.
pub struct Notes<'a> {
    pub born: Moment,
    /// Whether it is needed after the request that made it.
    pub(super) is_kept: Cell<bool>,
    /// The comment on the constant that holds it.
    pub comment: Cell<Option<&'a str>>,
    /// The type that an annotation gives it.
    pub stated: Cell<Option<&'a Schema<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Property<'a> {
    pub value: Value<'a>,
    /// Where it is written, for its comment.
    pub site: Option<Site<'a>>,
    /// Whether `value` is the function that computes it.
    pub is_getter: bool,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub(super) code: Code<'a>,
    pub(super) scope: &'a Scope<'a>,
    pub(super) this: Option<Value<'a>>,
    /// The variable that holds it.
    pub name: Option<&'a str>,
    pub comment: Option<&'a str>,
    /// The call that returned it, such as `requireRole("admin")`.
    pub origin: Option<(&'a str, &'a [Value<'a>])>,
}

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Plain(&'a ast::Function<'a>),
    Arrow(&'a ast::ArrowFunctionExpression<'a>),
}

/// A value from outside the project, known only by how it was reached: `package`, then members and calls.
#[derive(Clone, Copy)]
pub struct Foreign<'a> {
    /// Empty for a global.
    pub package: &'a str,
    /// The last member taken. Empty for the package itself.
    pub name: &'a str,
    /// What that member was taken from.
    pub owner: Option<&'a Foreign<'a>>,
    /// Present when this is the result of calling the member.
    pub args: Option<&'a [Value<'a>]>,
    pub importer: &'a Module<'a>,
}

impl<'a> Foreign<'a> {
    pub fn owner_name(&self) -> &'a str {
        self.owner.map_or("", |owner| owner.name)
    }

    /// Whether it is what the package itself, or its default export, stands for.
    pub fn is_main(&self) -> bool {
        matches!(self.name, "" | "default") && self.owner.is_none_or(|owner| owner.args.is_none() && owner.is_main())
    }

    /// This and everything that it was reached through, last first.
    pub fn chain(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |link| link.owner)
    }

    pub fn arg(&self, index: usize) -> Value<'a> {
        self.args.and_then(|args| args.get(index)).copied().unwrap_or(Value::Undefined)
    }
}

impl<'a> From<Value<'a>> for Property<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, site: None, is_getter: false }
    }
}

impl<'a> Value<'a> {
    pub const STRING: Self = Self::Typed(Schema::STRING);
    pub const NUMBER: Self = Self::Typed(Schema::NUMBER);
    pub const BOOLEAN: Self = Self::Typed(Schema::BOOLEAN);

    /// The answer to a question that may be undecided.
    pub fn answer(answer: Option<bool>) -> Self {
        answer.map_or(Self::BOOLEAN, Self::Bool)
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(alternatives) => alternatives,
            single => std::slice::from_ref(single),
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// Whether it is read from the environment, as `process.env.KEY` is.
    pub fn is_setting(self) -> bool {
        matches!(self, Self::Foreign(foreign) if foreign.args.is_none() && foreign.owner_name() == "env")
    }

    pub fn is_nullish(self) -> bool {
        matches!(self, Self::Undefined | Self::Null)
    }

    /// Whether code would read from this alternative. It has tested for null, and returned a response, before it does.
    pub(super) fn is_usable(self) -> bool {
        !self.is_nullish() && !matches!(self, Self::Response)
    }

    pub fn is_primitive(self) -> bool {
        matches!(self, Self::Undefined | Self::Null | Self::Bool(_) | Self::Number(_) | Self::Str(_))
    }

    /// Whether it could be any value, or any value of its type.
    pub fn is_opaque(self) -> bool {
        match self {
            Self::Unknown | Self::Foreign(_) | Self::Typed(_) | Self::Either(_) => true,
            Self::Native(native) => native.nature() == Nature::Data,
            _ => false,
        }
    }

    pub fn truthiness(self) -> Option<bool> {
        match self {
            Self::Undefined | Self::Null => Some(false),
            Self::Bool(value) => Some(value),
            Self::Number(number) => Some(number != 0.0 && !number.is_nan()),
            Self::Str(text) => Some(!text.is_empty()),
            Self::Either([first, others @ ..]) => {
                first.truthiness().filter(|answer| others.iter().all(|other| other.truthiness() == Some(*answer)))
            }
            other => (!other.is_opaque()).then_some(true),
        }
    }

    /// A primitive as JavaScript writes it in a string.
    pub fn to_text(self) -> Option<String> {
        Some(match self {
            Self::Undefined => "undefined".to_owned(),
            Self::Null => "null".to_owned(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Str(text) => text.to_owned(),
            _ => return None,
        })
    }

    /// The address of a value that has an identity.
    pub fn identity(self) -> Option<usize> {
        Some(match self {
            Self::Array(array) => ptr::from_ref(array).addr(),
            Self::Object(object) => ptr::from_ref(object).addr(),
            Self::Function(function) => ptr::from_ref(function).addr(),
            Self::Class(class) => ptr::from_ref(class).addr(),
            Self::Foreign(foreign) => ptr::from_ref(foreign).addr(),
            Self::Typed(schema) | Self::Schema(schema) => ptr::from_ref(schema).addr(),
            Self::Native(native) => ptr::from_ref(native).addr(),
            _ => return None,
        })
    }

    /// Whether the two say the same about a value, which is weaker than being equal when the program runs.
    pub fn is_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Undefined, Self::Undefined) | (Self::Null, Self::Null) | (Self::Unknown, Self::Unknown) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Response, Self::Response) => true,
            (Self::Typed(_), Self::Schema(_)) | (Self::Schema(_), Self::Typed(_)) => false,
            _ => self.identity().is_some() && self.identity() == other.identity(),
        }
    }

    /// Forgets a primitive's value and keeps its type.
    pub fn widened(self) -> Self {
        match self {
            Self::Bool(_) => Self::BOOLEAN,
            Self::Number(_) => Self::NUMBER,
            Self::Str(_) => Self::STRING,
            Self::Undefined | Self::Null => Self::Unknown,
            other => other,
        }
    }

    pub fn notes(self) -> Option<&'a Notes<'a>> {
        match self {
            Self::Array(array) => Some(&array.notes),
            Self::Object(object) => Some(&object.notes),
            _ => None,
        }
    }

    pub fn comment(self) -> Option<&'a str> {
        if let Self::Function(function) = self { function.comment } else { self.notes()?.comment.get() }
    }

    /// The items of an array whose content is certain.
    pub fn exact_items(self) -> Option<Vec<Self>> {
        match self {
            Self::Array(array) if array.exact.get() => Some(array.items.borrow().clone()),
            _ => None,
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn either(&self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let (mut slots, mut count) = ([Value::Unknown; MAX_ALTERNATIVES], 0);
        for value in values {
            for &alternative in value.alternatives() {
                if !slots[..count].iter().any(|known| known.is_same(alternative)) {
                    let Some(slot) = slots.get_mut(count) else { return Value::Unknown };
                    (*slot, count) = (alternative, count + 1);
                }
            }
        }
        let distinct = &slots[..count];
        if distinct.iter().filter(|it| matches!(it, Value::Native(_))).nth(1).is_some()
            && !self.now().serving
            && let Some(settled) = self.ask(|package| package.settle(distinct))
        {
            return settled;
        }
        if let [only] = distinct[..] { only } else { Value::Either(self.shared(distinct)) }
    }

    /// `alternatives` in the arena, where the same ones may be already.
    fn shared(&self, alternatives: &[Value<'a>]) -> &'a [Value<'a>] {
        /// Bounds the table, which keeps the latest set for each slot.
        const SLOTS: u64 = 1 << 14;
        let mut hasher = FxHasher::default();
        alternatives.iter().for_each(|it| (std::mem::discriminant(it), it.identity(), it.as_str()).hash(&mut hasher));
        let mut unions = self.unions.borrow_mut();
        let known = unions.entry(hasher.finish() % SLOTS).or_default();
        if known.len() != alternatives.len() || !known.iter().zip(alternatives).all(|(a, b)| a.is_same(*b)) {
            *known = self.slice(alternatives);
        }
        known
    }

    pub fn array(&self, items: Vec<Value<'a>>, exact: bool) -> Value<'a> {
        self.collection(items, exact, false)
    }

    pub(super) fn collection(&self, mut items: Vec<Value<'a>>, mut exact: bool, is_set: bool) -> Value<'a> {
        self.spend(items.len());
        if items.len() > MAX_ITEMS {
            (items, exact) = (vec![Value::Unknown], false);
        }
        let array = Array { items: RefCell::new(items), exact: Cell::new(exact), is_set, notes: self.notes() };
        Value::Array(self.heap.arrays.alloc(array))
    }

    pub fn object(&self, properties: impl IntoIterator<Item = (&'a str, Value<'a>)>) -> &'a Object<'a> {
        let properties = RefCell::new(properties.into_iter().map(|(key, value)| (key, value.into())).collect());
        self.heap.objects.alloc(Object {
            properties,
            rest: Cell::new(None),
            class: Cell::new(None),
            notes: self.notes(),
        })
    }

    /// An object of these properties, less those that are undefined.
    pub fn record_of(&self, properties: impl IntoIterator<Item = (&'a str, Value<'a>)>) -> Value<'a> {
        Value::Object(self.object(properties.into_iter().filter(|(_, value)| !matches!(value, Value::Undefined))))
    }

    /// An object that has these properties, and may have any other.
    pub fn open_object(&self, properties: impl IntoIterator<Item = (&'a str, Value<'a>)>) -> Value<'a> {
        let object = self.object(properties);
        object.rest.set(Some(Value::Unknown));
        Value::Object(object)
    }

    /// One value or arrays of them, as a flat list without those that are absent.
    pub fn listed(&self, value: Value<'a>) -> Vec<Value<'a>> {
        match value {
            _ if value.alternatives().iter().any(|it| matches!(it, Value::Array(_))) => {
                self.items(value).0.into_iter().filter_map(|item| self.step(|| self.listed(item))).flatten().collect()
            }
            _ => Vec::from_iter((!value.is_nullish()).then_some(value)),
        }
    }

    fn notes(&self) -> Notes<'a> {
        Notes { born: self.now(), is_kept: Cell::new(false), comment: Cell::new(None), stated: Cell::new(None) }
    }

    /// A package, or with an empty name the global object.
    pub fn package(&self, package: &'a str, importer: &'a Module<'a>) -> Value<'a> {
        let make = || Value::Foreign(self.alloc(Foreign { package, name: "", owner: None, args: None, importer }));
        if package.is_empty() { *importer.globals.get_or_init(make) } else { make() }
    }

    /// Why `value` is not the constant or schema that was needed, as the end of a sentence.
    pub fn explain(&self, value: Value<'a>) -> String {
        let Some(Value::Foreign(foreign)) =
            value.alternatives().iter().find(|value| matches!(value, Value::Foreign(_)))
        else {
            return "it is computed when the program runs".to_owned();
        };
        let name = foreign.chain().map(|link| link.name).filter(|name| !name.is_empty()).last().unwrap_or("default");
        match foreign.package {
            "" => format!("it depends on `{name}`, which is known only when the program runs"),
            file if file.starts_with('.') => format!("`{name}` comes from \"{file}\", which was not found"),
            package => format!("`{name}` comes from \"{package}\", which is not in the project's source"),
        }
    }
}
