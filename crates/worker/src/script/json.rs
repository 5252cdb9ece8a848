//! Makes JavaScript values of JSON text.
//!
//! The engine's own parser drops digits, and a second pass to restore them and to watch each object would take longer
//! than the parsing. So the values are built here, in one pass.

use std::collections::{HashMap, HashSet};

use rquickjs::object::Property;
use rquickjs::{Array, Atom, Ctx, Exception, Function, Object, Result, Value};
use serde::de::IgnoredAny;

use super::numbers::Kind;
use crate::missing::Shapes;

/// How to watch the objects of a body for keys that they lack.
pub struct Watch<'a, 'js> {
    /// The prototype that `keys.js` has for them.
    pub prototype: Object<'js>,
    /// What the outermost objects are said to lie under.
    pub place: String,
    pub shapes: &'a mut Shapes,
}

/// The value of `json`. `keeper` is the part of `numbers.js` that is told of its numbers.
pub fn read<'js>(json: &str, keeper: &Object<'js>, watch: Option<Watch<'_, 'js>>) -> Result<Value<'js>> {
    let ctx = keeper.ctx();
    serde_json::from_str::<IgnoredAny>(json).map_err(|error| Exception::throw_syntax(ctx, &error.to_string()))?;
    let mut builder = Builder {
        ctx,
        keep_at: keeper.get("keepAt")?,
        prototype: watch.as_ref().map(|watch| watch.prototype.clone()),
        keys: Vec::new(),
        key_ids: HashMap::new(),
        open_keys: Vec::new(),
        shapes: HashSet::new(),
    };
    let value = builder.build(json)?;
    let Builder { keys, shapes, .. } = builder;
    let note_integer: Function = keeper.get("noteInteger")?;
    for key in keys.iter().filter(|key| key.held_integer) {
        note_integer.call::<_, ()>((key.atom.to_js_string()?,))?;
    }
    if let Some(watch) = watch {
        let name = |id: &KeyId| keys[*id].name();
        for (place, ids) in shapes {
            let place = place.as_ref().map_or_else(|| watch.place.clone(), name);
            watch.shapes.add(place, ids.iter().map(name).collect());
        }
    }
    Ok(value)
}

/// A position in [`Builder::keys`].
type KeyId = usize;

struct Key<'a, 'js> {
    /// As the text spells it, with its quotes.
    literal: &'a str,
    atom: Atom<'js>,
    held_integer: bool,
}

impl Key<'_, '_> {
    /// One with half of an emoji is no Rust string, and goes by its spelling.
    fn name(&self) -> String {
        serde_json::from_str(self.literal).unwrap_or_else(|_| self.literal.to_owned())
    }
}

/// An array or object whose end is still to come.
struct Open<'js> {
    holder: Object<'js>,
    /// The key that it lies under, directly or in an array.
    place: Option<KeyId>,
    next: Slot,
    /// Where its keys begin in [`Builder::open_keys`].
    first_key: usize,
}

/// Where the next value goes.
#[derive(Clone, Copy)]
enum Slot {
    Index(u32),
    Member(KeyId),
    /// An object's next token is a key or its end.
    AwaitingKey,
}

struct Builder<'a, 'js> {
    ctx: &'a Ctx<'js>,
    keep_at: Function<'js>,
    prototype: Option<Object<'js>>,
    /// Each distinct key, made once however many records have it.
    keys: Vec<Key<'a, 'js>>,
    key_ids: HashMap<&'a str, KeyId>,
    /// The keys so far of all open objects, outermost first.
    open_keys: Vec<KeyId>,
    shapes: HashSet<(Option<KeyId>, Vec<KeyId>)>,
}

impl<'a, 'js> Builder<'a, 'js> {
    fn build(&mut self, valid_json: &'a str) -> Result<Value<'js>> {
        let top = Array::new(self.ctx.clone())?;
        let mut open = Open { holder: top.clone().into_object(), place: None, next: Slot::Index(0), first_key: 0 };
        let mut around = Vec::new();
        for token in tokens(valid_json) {
            let value = match (token.as_bytes()[0], open.next) {
                (b'"', Slot::AwaitingKey) => {
                    open.next = Slot::Member(self.key(token)?);
                    continue;
                }
                (bracket @ (b'[' | b'{'), _) => {
                    let inner = self.begin(bracket, &open)?;
                    around.push(std::mem::replace(&mut open, inner));
                    continue;
                }
                (b']' | b'}', _) => {
                    let outer = around.pop().expect("valid JSON closes only what it has opened");
                    self.end(std::mem::replace(&mut open, outer))
                }
                (b'"', _) => self.string(token)?,
                (b'n', _) => Value::new_null(self.ctx.clone()),
                (b't' | b'f', _) => Value::new_bool(self.ctx.clone(), token == "true"),
                _ => self.number(token, &open)?,
            };
            open.next = self.put(value, &open)?;
        }
        top.get(0)
    }

    fn begin(&self, bracket: u8, outer: &Open<'js>) -> Result<Open<'js>> {
        let ctx = self.ctx.clone();
        let (holder, next) = match (bracket, &self.prototype) {
            (b'[', _) => (Array::new(ctx)?.into_object(), Slot::Index(0)),
            (_, Some(prototype)) => (Object::new_proto(ctx, Some(prototype))?, Slot::AwaitingKey),
            (_, None) => (Object::new(ctx)?, Slot::AwaitingKey),
        };
        let place = if let Slot::Member(id) = outer.next { Some(id) } else { outer.place };
        Ok(Open { holder, place, next, first_key: self.open_keys.len() })
    }

    fn end(&mut self, Open { holder, place, next, first_key }: Open<'js>) -> Value<'js> {
        let keys = self.open_keys.drain(first_key..);
        if self.prototype.is_some() && matches!(next, Slot::AwaitingKey) {
            self.shapes.insert((place, keys.collect()));
        }
        holder.into_value()
    }

    /// Adds `value` to `open`, and tells where the one after it goes.
    fn put(&self, value: Value<'js>, open: &Open<'js>) -> Result<Slot> {
        // Defined and not assigned, so that `__proto__` is a key like any other.
        open.holder.prop(self.atom(open.next)?, Property::from(value).writable().enumerable().configurable())?;
        Ok(if let Slot::Index(index) = open.next { Slot::Index(index + 1) } else { Slot::AwaitingKey })
    }

    fn atom(&self, slot: Slot) -> Result<Atom<'js>> {
        match slot {
            Slot::Index(index) => Atom::from_u32(self.ctx.clone(), index),
            Slot::Member(id) => Ok(self.keys[id].atom.clone()),
            Slot::AwaitingKey => unreachable!("valid JSON has a key before each member"),
        }
    }

    fn key(&mut self, literal: &'a str) -> Result<KeyId> {
        let id = *self.key_ids.entry(literal).or_insert(self.keys.len());
        if id == self.keys.len() {
            let atom = Atom::from_value(self.ctx.clone(), &self.string(literal)?)?;
            self.keys.push(Key { literal, atom, held_integer: false });
        }
        self.open_keys.push(id);
        Ok(id)
    }

    fn string(&self, literal: &str) -> Result<Value<'js>> {
        if literal.contains('\\') {
            return self.ctx.json_parse(literal);
        }
        rquickjs::String::from_str(self.ctx.clone(), &literal[1..literal.len() - 1]).map(Value::from_string)
    }

    fn number(&mut self, digits: &str, open: &Open<'js>) -> Result<Value<'js>> {
        if let Some(kind) = Kind::of(digits) {
            return self.keep_at.call((
                open.holder.clone(),
                self.atom(open.next)?.to_js_string()?,
                digits,
                kind.name(),
            ));
        }
        let value: f64 = digits.parse().expect("Rust reads every JSON number");
        if let Slot::Member(id) = open.next {
            self.keys[id].held_integer |= value.fract() == 0.0;
        }
        Ok(Value::new_number(self.ctx.clone(), value))
    }
}

/// The brackets, strings, numbers and words of `valid_json`.
fn tokens(valid_json: &str) -> impl Iterator<Item = &str> {
    let bytes = valid_json.as_bytes();
    let is_gap = |byte: &u8| matches!(byte, b',' | b':') || byte.is_ascii_whitespace();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| !is_gap(byte))?;
        end = start + 1;
        match bytes[start] {
            b'[' | b']' | b'{' | b'}' => {}
            b'"' => loop {
                end += memchr::memchr2(b'"', b'\\', &bytes[end..])? + 1;
                if bytes[end - 1] == b'"' {
                    break;
                }
                end += 1;
            },
            _ => end += bytes[end..].iter().take_while(|byte| !is_gap(byte) && !matches!(byte, b']' | b'}')).count(),
        }
        Some(&valid_json[start..end])
    })
}
