//! Values that fit a schema.
//!
//! A value depends only on its record and its place within it, never on what was made before. That is why a record
//! is the same in a list, by its id, and nested in another record.

use std::cell::{Cell, RefCell};

use apilens_spec::{Bound, Extra, Facts, Schema, Side, Type};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::meaning::{self, Meaning, index_of, noun, serial};
use crate::pattern;

/// About how many values a record may have before optional ones are left out.
const ROOM: usize = 3000;
/// From here down, only what is required is made.
const LEAN_DEPTH: usize = 6;
/// From here down, an object that holds itself is `null`. It requires itself, so it has no finite value.
const ENDLESS_DEPTH: usize = 9;
/// Whatever lies beyond these limits is `null`.
const MAX_DEPTH: usize = 24;
const MAX_VALUES: usize = 10_000;
const MAX_LENGTH: u64 = 10_000;
/// Records refer to the first few of another kind, so that filtering by a reference finds several.
const REFERRED: usize = 20;

/// The one key of a made-up map.
pub(crate) const INVENTED_KEY: &str = "key";

/// A place in a record.
#[derive(Clone, Copy)]
pub(crate) struct Position<'a> {
    /// The kind of record, such as `order`.
    pub noun: &'a str,
    /// Which one of that kind.
    pub index: usize,
    /// The field's name; empty for the record itself.
    pub name: &'a str,
    /// The seed of the enclosing object.
    owner: u64,
    /// In the nearest enclosing array.
    position: usize,
    depth: usize,
    room: usize,
}

impl<'a> Position<'a> {
    pub fn record(noun: &'a str, index: usize) -> Self {
        let owner = xxh3_64_with_seed(noun.as_bytes(), index as u64);
        Self { noun, index, name: "", owner, position: 0, depth: 0, room: ROOM }
    }

    /// One of an object's `count` members.
    pub fn member(self, name: &'a str, count: usize) -> Self {
        Self { name, owner: self.seed(), depth: self.depth + 1, room: self.room / count.max(1), ..self }
    }

    fn item(self, position: usize, count: usize) -> Self {
        Self { owner: self.seed().wrapping_add(position as u64), position, ..self.member(self.name, count) }
    }

    pub fn seed(self) -> u64 {
        xxh3_64_with_seed(self.name.as_bytes(), self.owner)
    }

    /// A number below `count`.
    pub fn roll(self, count: usize) -> usize {
        (self.seed() % count.max(1) as u64) as usize
    }

    fn is_lean(self, wanted: usize) -> bool {
        self.room < wanted || self.depth >= LEAN_DEPTH
    }
}

/// Makes the values of one record.
pub(crate) struct Maker<'a> {
    side: Side,
    /// How many records there are of each kind.
    size: usize,
    /// Records that the request names, by their kind.
    named: &'a [(String, String)],
    made: Cell<usize>,
    /// The objects that are being made.
    open: RefCell<Vec<Schema>>,
}

impl<'a> Maker<'a> {
    pub fn new(side: Side, size: usize, named: &'a [(String, String)]) -> Self {
        Self { side, size, named, made: Cell::new(0), open: RefCell::default() }
    }

    pub fn value(&self, schema: &Schema, at: Position) -> Value {
        self.made.set(self.made.get() + 1);
        if at.depth > MAX_DEPTH || self.made.get() > MAX_VALUES {
            return Value::Null;
        }
        let choices = schema.choices();
        let is_expandable = || choices.iter().any(|choice| choice.property("id").is_some());
        // Deep down, the simplest form is the likeliest to end a recursion.
        let simplest = choices.iter().min_by_key(|choice| (choice.is(Type::Object), choice.required.len()));
        let choice = simplest.filter(|_| at.depth >= LEAN_DEPTH).or(usual(&choices)).unwrap_or(schema);
        let is_open = || self.open.borrow().iter().any(|open| open.is_same(choice));
        if !choice.values.is_empty() {
            return choice.values[at.roll(choice.values.len())].clone();
        }
        let may_be_null = self.side == Side::Response && (schema.nullable || choice.nullable);
        match choice.types.first() {
            Some(Type::Object | Type::Array) if may_be_null && at.depth > 0 && at.is_lean(8) => Value::Null,
            Some(Type::Object) if at.depth >= ENDLESS_DEPTH && is_open() => Value::Null,
            Some(Type::Object) => {
                self.open.borrow_mut().push(choice.clone());
                let object = self.object(choice, at);
                self.open.borrow_mut().pop();
                object
            }
            Some(Type::Array) => self.array(choice, at),
            Some(Type::Null) => Value::Null,
            None if at.name.is_empty() => self.object(choice, at),
            // An id that can be expanded into its record.
            Some(Type::String) if is_expandable() && !at.name.is_empty() => {
                self.scalar(choice, None, Position { name: &format!("{}_id", at.name), ..at })
            }
            _ => self.scalar(choice, choice.example().or_else(|| schema.example()), at),
        }
    }

    /// The record of kind `noun` that the object around `at` refers to.
    fn referent<'n>(&self, noun: &'n str, at: Position) -> Position<'n> {
        let named = self.named.iter().filter(|(kind, _)| kind == noun).filter_map(|(_, id)| index_of(id, self.size));
        let named = named.cycle().nth(at.position);
        let index = named.unwrap_or_else(|| Position { name: noun, ..at }.roll(self.size.min(REFERRED)));
        Position { depth: at.depth, room: at.room, ..Position::record(noun, index) }
    }

    /// How many records of one kind the request names. An array needs that many items to tell of each.
    fn most_named(&self) -> usize {
        let known = || self.named.iter().filter(|(_, id)| index_of(id, self.size).is_some()).take(REFERRED);
        known().map(|(kind, _)| known().filter(|(other, _)| other == kind).count()).max().unwrap_or(0)
    }

    fn object(&self, schema: &Schema, at: Position) -> Value {
        let kind = noun(at.name);
        let is_reference = !kind.is_empty() && schema.property("id").is_some();
        let at = if is_reference { self.referent(&kind, at) } else { at };
        let count = schema.property_names().count();
        if count == 0
            && let Some(example) = schema.example().filter(|example| example.is_object() && self.side == Side::Response)
        {
            return example;
        }
        let is_lean = at.depth > 0 && at.is_lean(count);
        let mut members = Map::new();
        for name in schema.property_names() {
            let is_required = schema.required.iter().any(|required| required == name);
            let is_wanted = is_required || (!is_lean || name == "id") && !meaning::tells_of_failure(name);
            let is_shown = |one: &Schema| if self.side == Side::Request { !one.read_only } else { !one.write_only };
            if let Some(property) = is_wanted.then(|| schema.property(name)).flatten().filter(is_shown) {
                members.insert(name.into(), self.value(&property, at.member(name, count)));
            }
        }
        let extra = match schema.extra() {
            Extra::Allowed(values) => Some(values),
            Extra::Unstated | Extra::Refused => None,
        };
        let undeclared = schema.required.iter().filter(|name| schema.property(name).is_none()).map(String::as_str);
        let invented = (count == 0 && extra.is_some() && !at.is_lean(2)).then_some(INVENTED_KEY);
        for name in undeclared.chain(invented) {
            let at = at.member(name, count + 1);
            let value = extra.as_ref().map(|values| self.value(values, at));
            members.insert(name.into(), value.unwrap_or_else(|| self.scalar(&Facts::default(), None, at)));
        }
        members.into()
    }

    fn array(&self, schema: &Schema, at: Position) -> Value {
        let wanted = match at.depth {
            0 => 2,
            _ if at.is_lean(4) || meaning::tells_of_failure(at.name) => 0,
            _ => (1 + at.roll(3)).max(self.most_named()) as u64,
        };
        let least = schema.min_items.unwrap_or(0).min(MAX_VALUES as u64) as usize;
        let count = (wanted.min(schema.max_items.unwrap_or(u64::MAX)) as usize).max(least);
        let (item_schema, mut items) = (schema.items(), vec![]);
        for position in 0..count {
            let at = at.item(position, count);
            let item = match &item_schema {
                Some(schema) => self.value(schema, at),
                None => self.scalar(&Facts::default(), None, at),
            };
            // Many arrays are sets.
            if count == least || items.len() < least || !items.contains(&item) {
                items.push(item);
            }
        }
        items.into()
    }

    /// The first record of a kind shows the example. Later ones do too, unless the field's name suggests other values.
    pub fn scalar(&self, facts: &Facts, example: Option<Value>, at: Position) -> Value {
        let kind = facts.types.first().copied().or(example.as_ref().and_then(type_of)).unwrap_or(Type::String);
        let meaning = Meaning::of(at.name, facts.format.as_deref());
        let at = match &meaning.about {
            Some(other) if other != at.noun => self.referent(other, at).member(&meaning.word, 1),
            _ => at,
        };
        let example = example.filter(|example| type_of(example).is_some_and(|own| is_within(own, kind)));
        let from_example = match &example {
            Some(example) if at.index == 0 => Some(example.clone()),
            Some(example) if meaning.is_identifier() => successor(example, at.index),
            _ => None,
        };
        let from_name = match kind {
            Type::String => {
                let is_one_word = example.as_ref().and_then(Value::as_str).is_some_and(|text| !text.contains(' '));
                let is_handle = is_one_word && meaning.word == "name";
                meaning.text(at).map(|text| if is_handle { text.replace(' ', "-") } else { text }.into())
            }
            Type::Boolean => meaning.flag().map(Value::from),
            _ => meaning.range(at).map(|range| number(facts, kind, range, at)),
        };
        let default = facts.default.clone().filter(|value| type_of(value) == Some(kind) && kind != Type::Boolean);
        let known = [from_example, from_name, example, default];
        known.into_iter().flatten().find(|value| fits(facts, value)).unwrap_or_else(|| match kind {
            Type::Boolean => (at.roll(3) == 0).into(),
            Type::Integer | Type::Number => number(facts, kind, (1, 100), at),
            _ => {
                let text = text(facts, at);
                // Long text counts as many values.
                self.made.set(self.made.get() + text.len() / 100);
                text.into()
            }
        })
    }
}

/// The member of a union that stands for it.
pub(crate) fn usual(choices: &[Schema]) -> Option<&Schema> {
    choices.iter().find(|choice| choice.types != [Type::Null] && choice.values != [""]).or(choices.first())
}

pub(crate) fn type_of(value: &Value) -> Option<Type> {
    match value {
        Value::Null => None,
        Value::Bool(_) => Some(Type::Boolean),
        Value::Number(number) if number.as_i128().is_some() => Some(Type::Integer),
        Value::Number(_) => Some(Type::Number),
        Value::String(_) => Some(Type::String),
        Value::Array(_) => Some(Type::Array),
        Value::Object(_) => Some(Type::Object),
    }
}

pub(crate) fn is_within(own: Type, wanted: Type) -> bool {
    own == wanted || (own, wanted) == (Type::Integer, Type::Number)
}

/// Whether a scalar of the right type keeps to the schema's limits.
fn fits(facts: &Facts, value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let lengths = facts.min_length.unwrap_or(1)..=facts.max_length.unwrap_or(u64::MAX);
            lengths.contains(&(text.chars().count() as u64))
                && facts.pattern.as_ref().is_none_or(|pattern| pattern::allows(pattern, text))
        }
        Value::Number(number) => {
            let keeps = |bound: &Option<Bound>, is_inside: fn(&f64, &f64) -> bool| {
                let pair = bound.as_ref().and_then(|bound| Some((bound.value.as_f64()?, bound.exclusive)));
                (pair.zip(number.as_f64()))
                    .is_none_or(|((limit, exclusive), own)| is_inside(&own, &limit) || !exclusive && own == limit)
            };
            keeps(&facts.minimum, f64::gt) && keeps(&facts.maximum, f64::lt)
        }
        _ => true,
    }
}

/// The identifier that comes `steps` after an example, where the example ends in a number.
fn successor(example: &Value, steps: usize) -> Option<Value> {
    let Value::String(text) = example else { return Some(example.as_u64()?.checked_add(steps as u64)?.into()) };
    let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let (width, next) = (text.len() - stem.len(), text[stem.len()..].parse::<u64>().ok()?.checked_add(steps as u64)?);
    let next = format!("{stem}{next:0width$}");
    // A UUID, a hash and the like have a fixed length.
    (next.len() == text.len() || text.len() < 20).then(|| next.into())
}

/// A number from the `usual` range where the schema's bounds allow that, else from near those bounds.
fn number(facts: &Facts, kind: Type, usual: (i64, i64), at: Position) -> Value {
    let scale = if kind == Type::Number { 100 } else { 1 };
    let scaled = |bound: &Bound| Some(bound.value.as_f64()?.clamp(-1e30, 1e30) * scale as f64);
    let lowest = facts.minimum.as_ref().and_then(|bound| {
        scaled(bound).map(|limit| if bound.exclusive { limit.floor() as i128 + 1 } else { limit.ceil() as i128 })
    });
    let highest = facts.maximum.as_ref().and_then(|bound| {
        scaled(bound).map(|limit| if bound.exclusive { limit.ceil() as i128 - 1 } else { limit.floor() as i128 })
    });
    let (from, to) = (i128::from(usual.0) * scale, i128::from(usual.1) * scale);
    let overlap = (lowest.map_or(from, |lowest| lowest.max(from)), highest.map_or(to, |highest| highest.min(to)));
    let (from, to) = match (lowest, highest) {
        _ if overlap.0 <= overlap.1 => overlap,
        (Some(lowest), Some(highest)) if lowest > highest => {
            let middle = [&facts.minimum, &facts.maximum].into_iter().flatten().filter_map(scaled).sum::<f64>() / 2.0;
            return if kind == Type::Number { (middle / scale as f64).into() } else { (middle as i64).into() };
        }
        (Some(lowest), highest) => (lowest, highest.unwrap_or(i128::MAX).min(lowest + 10_000)),
        (None, _) => (overlap.1 - 100, overlap.1),
    };
    // What must differ from record to record counts up.
    let offset = if usual.0 == usual.1 { at.index as u64 } else { at.seed() };
    let picked = from + i128::from(offset) % (to - from + 1);
    match kind {
        Type::Number if picked % scale != 0 && usual.0 != usual.1 => (picked as f64 / scale as f64).into(),
        Type::Number if picked / scale * scale < from || picked / scale * scale > to => (picked as f64 / 100.0).into(),
        _ => serde_json::Number::from_i128(picked / scale).into(),
    }
}

/// Text for a field that nothing is known of but its limits.
fn text(facts: &Facts, at: Position) -> String {
    let least = facts.min_length.unwrap_or(0).min(MAX_LENGTH) as usize;
    let most = facts.max_length.unwrap_or(MAX_LENGTH).min(MAX_LENGTH) as usize;
    let label = apilens_words::words(if at.name.is_empty() { at.noun } else { at.name }).join("-");
    let label = format!("{label}-{}", serial(at.index));
    let cut = label.chars().count().saturating_sub(most);
    let plain = format!("{:x<least$}", label.chars().skip(cut).collect::<String>());
    let Some(pattern) = &facts.pattern else { return plain };
    let tries = || pattern::matches(pattern, at.seed(), least);
    (tries().find(|text| fits(facts, &text.as_str().into())))
        .or_else(|| pattern::allows(pattern, &plain).then(|| plain.clone()))
        .or_else(|| tries().next())
        .unwrap_or(plain)
}
