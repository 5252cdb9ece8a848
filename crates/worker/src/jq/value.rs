//! jaq's JSON value, with jq's rules for reading and updating paths.
//!
//! jaq differs from jq on purpose where a filter written for jq would notice: it refuses to assign below `null`, to
//! slice `null` and to index by `length / 2`, reorders an object when a key goes, and allows keys that JSON does not.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::mem::take;
use std::ops::Range;
use std::rc::Rc;

use jaq_core::box_iter::{BoxIter, box_once};
use jaq_core::path::Opt;
use jaq_core::{Error, Exn, ValR, ValT, ValX};
use jaq_json::{Map, Num, Val};
use jaq_std::ValT as _;

use super::digits::break_tie;
use super::{json, keys};

/// A JSON value in a running filter.
#[derive(Clone, Debug, Eq)]
pub struct Value(pub Val);

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && break_tie(&self.0, &other.0).is_eq()
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0).then_with(|| break_tie(&self.0, &other.0))
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Value {
    /// The name that `type` gives.
    pub fn kind(&self) -> &'static str {
        match self.0 {
            Val::Null => "null",
            Val::Bool(_) => "boolean",
            Val::Num(_) => "number",
            Val::TStr(_) | Val::BStr(_) => "string",
            Val::Arr(_) => "array",
            Val::Obj(_) => "object",
        }
    }

    /// The characters of a string.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        self.0.as_bytes().map(String::from_utf8_lossy)
    }

    /// The characters of a value that has to be a string.
    pub fn expect_text(&self) -> ValR<Cow<'_, str>, Self> {
        self.text().ok_or_else(|| Error::typ(self.clone(), "string"))
    }

    /// The items of a value that has to be an array.
    pub fn expect_items(self) -> ValR<Vec<Self>, Self> {
        self.into_seq().map_err(|other| Error::typ(other, "array"))
    }

    /// Removes what is at each of `paths`. All of them refer to the value as it was, so no removal shifts another.
    pub fn delete(mut self, paths: &[&[Self]]) -> ValR<Self> {
        if paths.iter().any(|path| path.is_empty()) {
            return Ok(Self(Val::Null));
        }
        let mut below: BTreeMap<usize, Vec<&[Self]>> = BTreeMap::new();
        for (step, rest) in paths.iter().filter_map(|path| path.split_first()) {
            let only = |at: Option<usize>| at.map_or(0..0, |at| at..at.saturating_add(1));
            let positions = match (&self.0, &step.0) {
                (Val::Null, _) => return Ok(self),
                (Val::Obj(members), Val::TStr(_)) => only(members.get_index_of(&step.0)),
                (Val::Arr(items), Val::Num(_)) => only(position(step, items.len())),
                (Val::Arr(items), Val::Obj(slice)) => {
                    let [start, end] = Self::bounds(slice);
                    let span = span(Some(&start)..Some(&end), items.len())?;
                    if let Some((index, rest)) = rest.split_first() {
                        let at = position(index, span.len()).filter(|at| *at < span.len());
                        at.into_iter().for_each(|at| below.entry(span.start + at).or_default().push(rest));
                        continue;
                    }
                    span
                }
                _ => return Err(self.not_indexable(step)),
            };
            positions.for_each(|at| below.entry(at).or_default().push(rest));
        }
        let mut outcome = Ok(());
        let mut positions = 0..;
        let mut keep = |child: &mut Val| match positions.next().and_then(|at| below.get(&at)) {
            Some(paths) if paths.iter().any(|path| path.is_empty()) => false,
            Some(paths) => {
                match Self(take(child)).delete(paths) {
                    Ok(rest) => *child = rest.0,
                    Err(error) => outcome = Err(error),
                }
                true
            }
            None => true,
        };
        match &mut self.0 {
            Val::Arr(items) => Rc::make_mut(items).retain_mut(keep),
            Val::Obj(members) => Rc::make_mut(members).retain(|_, member| keep(member)),
            _ => {}
        }
        outcome.map(|()| self)
    }

    fn not_iterable(self) -> Error<Self> {
        let hint = if matches!(self.0, Val::Null) { "; check the path, or allow for null with []?" } else { "" };
        Error::str(format_args!("cannot iterate over {self}{hint}"))
    }

    fn not_indexable(self, index: &Self) -> Error<Self> {
        let hint = if self.kind() == "array" && index.kind() == "string" { "; reach its items with .[]" } else { "" };
        Error::str(format_args!("cannot index {self} with {index}{hint}"))
    }

    /// The bounds of a slice, which a path holds as `{start, end}`.
    fn bounds(slice: &Map) -> [Self; 2] {
        ["start", "end"].map(|name| Self(slice.get(&Val::utf8_str(name)).cloned().unwrap_or_default()))
    }
}

/// Where `index` points in an array of `length` items, which may be past its end.
fn position(index: &Value, length: usize) -> Option<usize> {
    let index = index.as_f64()?.trunc();
    let index = if index < 0.0 { index + length as f64 } else { index };
    (index >= 0.0).then_some(index as usize)
}

/// The part of `length` items that a slice covers.
fn span(slice: Range<Option<&Value>>, length: usize) -> ValR<Range<usize>, Value> {
    let bound = |bound: Option<&Value>, absent: usize, round: fn(f64) -> f64| match bound {
        None | Some(Value(Val::Null)) => Ok(absent),
        Some(bound) => {
            let number = bound.as_f64().ok_or_else(|| Error::typ(bound.clone(), "the bound of a slice"))?;
            Ok::<_, Error<Value>>(position(&round(number).into(), length).unwrap_or(0).min(length))
        }
    };
    let start = bound(slice.start, 0, f64::floor)?;
    Ok(start..bound(slice.end, length, f64::ceil)?.max(start))
}

impl ValT for Value {
    fn from_num(literal: &str) -> ValR<Self> {
        // A literal such as `01.5` is not JSON, so it cannot be kept as it is written.
        json::parse(literal.into()).or_else(|_| literal.parse::<f64>().map(Self::from)).map_err(Error::str)
    }

    fn from_map<I: IntoIterator<Item = (Self, Self)>>(members: I) -> ValR<Self> {
        let member = |(key, value): (Self, Self)| match key.0 {
            Val::TStr(_) => Ok((key.0, value.0)),
            _ => Err(Error::typ(key, "an object's key; convert it with tostring")),
        };
        Ok(Self(Val::obj(members.into_iter().map(member).collect::<Result<_, _>>()?)))
    }

    fn key_values(self) -> BoxIter<'static, ValR<(Self, Self), Self>> {
        match self.0 {
            Val::Arr(_) | Val::Obj(_) => {
                Box::new(self.0.key_values().flatten().map(|(key, value)| Ok((Self(key), Self(value)))))
            }
            _ => box_once(Err(self.not_iterable())),
        }
    }

    fn values(self) -> Box<dyn Iterator<Item = ValR<Self>>> {
        match self.0 {
            // One item is cloned at a time, so `first(.[])` does not copy the array.
            Val::Arr(items) => Box::new((0..items.len()).map(move |at| Ok(Self(items[at].clone())))),
            Val::Obj(members) => Box::new((0..members.len()).map(move |at| Ok(Self(members[at].clone())))),
            _ => box_once(Err(self.not_iterable())),
        }
    }

    fn index(self, index: &Self) -> ValR<Self> {
        let found = match (&self.0, &index.0) {
            (Val::Null, _) => None,
            (Val::Obj(members), Val::TStr(_)) => {
                let member = members.get(&index.0).cloned();
                keys::note_read(members, &index.0, member.is_some());
                member
            }
            (Val::Arr(items), Val::Num(_)) => position(index, items.len()).and_then(|at| items.get(at)).cloned(),
            (Val::Arr(_), Val::Arr(_)) => self.0.index(&index.0).ok(),
            (Val::Arr(_) | Val::TStr(_), Val::Obj(slice)) => {
                let [start, end] = Self::bounds(slice);
                return self.range(Some(&start)..Some(&end));
            }
            _ => return Err(self.not_indexable(index)),
        };
        Ok(Self(found.unwrap_or_default()))
    }

    fn range(self, slice: Range<Option<&Self>>) -> ValR<Self> {
        match (&self.0, self.text()) {
            (Val::Null, _) => Ok(Self(Val::Null)),
            (Val::Arr(items), _) => Ok(Self(items[span(slice, items.len())?].iter().cloned().collect())),
            (_, Some(text)) => {
                let span = span(slice, text.chars().count())?;
                Ok(text.chars().take(span.end).skip(span.start).collect::<String>().into())
            }
            _ => Err(Error::str(format_args!("cannot slice {self}"))),
        }
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Self>>>(self, opt: Opt, f: impl Fn(Self) -> I) -> ValX<'a, Self> {
        match self.0 {
            Val::Arr(items) => Rc::unwrap_or_clone(items).into_iter().filter_map(|item| f(Self(item)).next()).collect(),
            Val::Obj(members) => {
                let update = |(key, member)| Some(f(Self(member)).next()?.map(|updated| (key, updated.0)));
                let members = Rc::unwrap_or_clone(members).into_iter().filter_map(update);
                Ok(Self(Val::obj(members.collect::<Result<_, _>>()?)))
            }
            _ => opt.fail(self, |value| value.not_iterable().into()),
        }
    }

    fn map_index<'a, I: Iterator<Item = ValX<'a, Self>>>(
        mut self,
        index: &Self,
        opt: Opt,
        f: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        let update = |old: Option<&mut Val>| f(Self(old.map(take).unwrap_or_default())).next().transpose();
        match (&mut self.0, &index.0) {
            (Val::Null, Val::TStr(_)) => return Self(Val::obj(Map::default())).map_index(index, opt, f),
            (Val::Null, Val::Num(_)) => return Self::from_iter([]).map_index(index, opt, f),
            (Val::Null | Val::Arr(_), Val::Obj(slice)) => {
                let [start, end] = Self::bounds(slice);
                return self.map_range(Some(&start)..Some(&end), opt, f);
            }
            (Val::Obj(members), key @ Val::TStr(_)) => {
                let members = Rc::make_mut(members);
                match update(members.get_mut(key))? {
                    Some(new) => members.insert(key.clone(), new.0),
                    None => members.shift_remove(key),
                };
            }
            (Val::Arr(items), Val::Num(_)) => {
                let items = Rc::make_mut(items);
                let at = position(index, items.len()).ok_or_else(|| Error::str("a negative index is out of bounds"))?;
                match update(items.get_mut(at))? {
                    Some(new) => {
                        items.resize(items.len().max(at.saturating_add(1)), Val::Null);
                        items[at] = new.0;
                    }
                    None if at < items.len() => drop(items.remove(at)),
                    None => {}
                }
            }
            _ => return opt.fail(self, |value| value.not_indexable(index).into()),
        }
        Ok(self)
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        slice: Range<Option<&Self>>,
        opt: Opt,
        f: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        let not_an_array = |value| Exn::from(Error::typ(value, "array"));
        let mut items = match self.0 {
            Val::Null => Vec::new(),
            Val::Arr(items) => Rc::unwrap_or_clone(items),
            _ => return opt.fail(self, not_an_array),
        };
        let span = span(slice, items.len())?;
        let new = f(Self(items.drain(span.clone()).collect())).next().transpose()?;
        let new: Vec<Self> = new.map_or(Ok(Vec::new()), Self::into_seq).map_err(not_an_array)?;
        items.splice(span.start..span.start, new.into_iter().map(|item| item.0));
        Ok(Self(Val::Arr(items.into())))
    }

    fn as_bool(&self) -> bool {
        self.0.as_bool()
    }

    fn into_string(self) -> Self {
        if self.is_utf8_str() { self } else { json::excerpt(&self.0, usize::MAX).into() }
    }
}

impl jaq_std::ValT for Value {
    fn into_seq<S: FromIterator<Self>>(self) -> Result<S, Self> {
        match self.0 {
            Val::Arr(items) => Ok(Rc::unwrap_or_clone(items).into_iter().map(Self).collect()),
            _ => Err(self),
        }
    }

    fn is_int(&self) -> bool {
        self.0.is_int()
    }

    fn as_isize(&self) -> Option<isize> {
        self.0.as_isize()
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.as_f64()
    }

    fn is_utf8_str(&self) -> bool {
        self.0.is_utf8_str()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        self.0.as_bytes()
    }

    fn as_sub_str(&self, part: &[u8]) -> Self {
        Self(self.0.as_sub_str(part))
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self(Val::from_utf8_bytes(bytes))
    }
}

/// jaq shows values this way only in error messages, which must not quote a whole body.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Val::Null => formatter.write_str("null"),
            _ => write!(formatter, "{} {}", self.kind(), json::excerpt(&self.0, 60)),
        }
    }
}

/// jq has one kind of number, so a whole result is an integer: `4 / 2` is `2`, not `2.0`.
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let whole = number.fract() == 0.0 && number.abs() <= EXACT;
        Self(Val::Num(if whole { Num::from_integral(number as i64) } else { Num::Float(number) }))
    }
}

macro_rules! convert_as_jaq_does {
    ($($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self(source.into())
            }
        }
    )*};
}
convert_as_jaq_does!(bool, isize, usize, String);

impl From<Range<Option<Self>>> for Value {
    fn from(slice: Range<Option<Self>>) -> Self {
        let bound = |bound: Option<Self>| Some(bound.map_or(Val::Null, |bound| bound.0));
        Self((bound(slice.start)..bound(slice.end)).into())
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<T: IntoIterator<Item = Self>>(items: T) -> Self {
        Self(items.into_iter().map(|item| item.0).collect())
    }
}
