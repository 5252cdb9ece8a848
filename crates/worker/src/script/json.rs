//! Makes JavaScript values of JSON text.
//!
//! The engine's own parser drops digits, and a second pass to restore them and to watch each object would take longer
//! than the parsing. So the values are built here, in one pass.

use foldhash::HashMap;
use rquickjs::object::Property;
use rquickjs::{Array, Atom, Ctx, Exception, Function, Object, Result, Value};

use super::numbers::Kind;
use crate::missing::Shapes;
use crate::tokens::{Literal, Token, Tokens};

const USES_WORTH_A_LAYOUT: usize = 100;
const MOST_KEYS_IN_KEPT_LAYOUT: usize = 32;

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
    let tokens = Tokens::of(json).map_err(|error| Exception::throw_syntax(ctx, &error.to_string()))?;
    let mut builder = Builder {
        ctx,
        keep_at: keeper.get("keepAt")?,
        prototype: watch.as_ref().map(|watch| watch.prototype.clone()),
        keys: Vec::new(),
        key_ids: HashMap::default(),
        open_keys: Vec::new(),
        shapes: HashMap::default(),
        layouts: Vec::new(),
    };
    let value = match &watch {
        Some(watch) => detached(&watch.prototype, || builder.build(tokens)),
        None => builder.build(tokens),
    }?;
    let Builder { keys, shapes, .. } = builder;
    let note_integer: Function = keeper.get("noteInteger")?;
    for key in keys.iter().filter(|key| key.held_integer) {
        note_integer.call::<_, ()>((key.atom.to_js_string()?,))?;
    }
    if let Some(watch) = watch {
        let name = |id: &KeyId| keys[*id].name();
        for (place, shapes) in shapes {
            let place = place.as_ref().map_or_else(|| watch.place.clone(), name);
            shapes.keys().for_each(|ids| watch.shapes.add(place.clone(), ids.iter().map(name).collect()));
        }
    }
    Ok(value)
}

/// Does `work` while `prototype` inherits nothing, so that assigning to its objects meets no proxy and no setter.
fn detached<T>(prototype: &Object, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let inherited = prototype.get_prototype();
    prototype.set_prototype(None)?;
    let outcome = work();
    prototype.set_prototype(inherited.as_ref())?;
    outcome
}

/// A position in [`Builder::keys`].
type KeyId = usize;

struct Key<'a, 'js> {
    /// As the text spells it, with its quotes.
    literal: &'a str,
    atom: Atom<'js>,
    held_integer: bool,
    /// The key that came after it last time.
    follower: KeyId,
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
    /// How many objects have each list of keys, by the key that they lie under.
    shapes: HashMap<Option<KeyId>, HashMap<Vec<KeyId>, usize>>,
    layouts: Vec<Object<'js>>,
}

impl<'a, 'js> Builder<'a, 'js> {
    fn build(&mut self, tokens: Tokens<'a>) -> Result<Value<'js>> {
        let top = Array::new(self.ctx.clone())?;
        let mut open = Open { holder: top.clone().into_object(), place: None, next: Slot::Index(0), first_key: 0 };
        let mut around = Vec::new();
        for token in tokens {
            let value = match (token, open.next) {
                (Token::String(literal), Slot::AwaitingKey) => {
                    open.next = Slot::Member(self.key(literal)?);
                    continue;
                }
                (Token::ArrayStart | Token::ObjectStart, _) => {
                    let inner = self.begin(token, &open)?;
                    around.push(std::mem::replace(&mut open, inner));
                    continue;
                }
                (Token::End, _) => {
                    let outer = around.pop().expect("valid JSON closes only what it has opened");
                    self.end(std::mem::replace(&mut open, outer))?
                }
                (Token::String(literal), _) => self.string(literal)?,
                (Token::Null, _) => Value::new_null(self.ctx.clone()),
                (Token::Bool(value), _) => Value::new_bool(self.ctx.clone(), value),
                (Token::Number(digits), _) => self.number(digits, &open)?,
            };
            open.next = self.put(value, &open)?;
        }
        top.get(0)
    }

    fn begin(&self, bracket: Token, outer: &Open<'js>) -> Result<Open<'js>> {
        let ctx = self.ctx.clone();
        let (holder, next) = match (bracket, &self.prototype) {
            (Token::ArrayStart, _) => (Array::new(ctx)?.into_object(), Slot::Index(0)),
            (_, Some(prototype)) => (Object::new_proto(ctx, Some(prototype))?, Slot::AwaitingKey),
            (_, None) => (Object::new(ctx)?, Slot::AwaitingKey),
        };
        let place = if let Slot::Member(id) = outer.next { Some(id) } else { outer.place };
        Ok(Open { holder, place, next, first_key: self.open_keys.len() })
    }

    fn end(&mut self, Open { holder, place, next, first_key }: Open<'js>) -> Result<Value<'js>> {
        if self.prototype.is_some() && matches!(next, Slot::AwaitingKey) {
            let (keys, known) = (&self.open_keys[first_key..], self.shapes.entry(place).or_default());
            match known.get_mut(keys) {
                Some(uses) => {
                    *uses += 1;
                    if *uses == USES_WORTH_A_LAYOUT {
                        self.keep_layouts(first_key)?;
                    }
                }
                None => _ = known.insert(keys.to_vec(), 1),
            }
        }
        self.open_keys.truncate(first_key);
        Ok(holder.into_value())
    }

    /// The engine shares the layout of objects with the same keys, but forgets one that no object has. So each record
    /// would make anew the layouts that it passes through, unless there is an object with each start of its keys.
    fn keep_layouts(&mut self, first_key: usize) -> Result<()> {
        let keys = &self.open_keys[first_key..];
        for length in 1..keys.len().min(MOST_KEYS_IN_KEPT_LAYOUT) {
            let start = Object::new_proto(self.ctx.clone(), self.prototype.as_ref())?;
            keys[..length].iter().try_for_each(|id| start.set(self.keys[*id].atom.clone(), 0))?;
            self.layouts.push(start);
        }
        Ok(())
    }

    /// Adds `value` to `open`, and tells where the one after it goes.
    #[inline(always)]
    fn put(&self, value: Value<'js>, open: &Open<'js>) -> Result<Slot> {
        let key = self.atom(open.next)?;
        match self.prototype {
            // Assigning is quicker, but with the usual prototype `__proto__` would not be a key like any other.
            Some(_) => open.holder.set(key, value)?,
            None => open.holder.prop(key, Property::from(value).writable().enumerable().configurable())?,
        }
        Ok(if let Slot::Index(index) = open.next { Slot::Index(index + 1) } else { Slot::AwaitingKey })
    }

    #[inline(always)]
    fn atom(&self, slot: Slot) -> Result<Atom<'js>> {
        match slot {
            Slot::Index(index) => Atom::from_u32(self.ctx.clone(), index),
            Slot::Member(id) => Ok(self.keys[id].atom.clone()),
            Slot::AwaitingKey => unreachable!("valid JSON has a key before each member"),
        }
    }

    fn key(&mut self, literal: Literal<'a>) -> Result<KeyId> {
        // Records repeat their keys in one order, which spares most look-ups.
        let expected = self.open_keys.last().map(|last| self.keys[*last].follower);
        let id = match expected.filter(|id| self.keys[*id].literal == literal.quoted) {
            Some(id) => id,
            None => self.look_up(literal)?,
        };
        if let Some(&last) = self.open_keys.last() {
            self.keys[last].follower = id;
        }
        self.open_keys.push(id);
        Ok(id)
    }

    fn look_up(&mut self, literal: Literal<'a>) -> Result<KeyId> {
        let id = *self.key_ids.entry(literal.quoted).or_insert(self.keys.len());
        if id == self.keys.len() {
            let atom = Atom::from_value(self.ctx.clone(), &self.string(literal)?)?;
            self.keys.push(Key { literal: literal.quoted, atom, held_integer: false, follower: id });
        }
        Ok(id)
    }

    #[inline(always)]
    fn string(&self, literal: Literal) -> Result<Value<'js>> {
        match literal.plain() {
            Some(text) => rquickjs::String::from_str(self.ctx.clone(), text).map(Value::from_string),
            None => self.ctx.json_parse(literal.quoted),
        }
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
