//! Methods of arrays, sets and maps.

use super::value::MAX_ITEMS;
use super::{Call, Evaluator, Object, Value};

impl<'a> Evaluator<'a> {
    /// `list` is an array, or an unknown value that is used as one.
    pub(super) fn array_method(&self, list: Value<'a>, name: &str, call: &Call<'a>) -> Value<'a> {
        if matches!(name, "push" | "unshift" | "add" | "pop" | "shift" | "splice" | "delete" | "clear") {
            return self.mutate(list, name, call);
        }
        let (items, exact) = self.items(list);
        let callback = |leading: &[Value<'a>], index: usize| {
            let index = if exact { Value::Number(index as f64) } else { Value::NUMBER };
            self.in_doubt_if(!exact, || {
                self.call(call.arg(0), &Call::at(call.site, [leading, &[index, list]].concat()))
            })
        };
        let results = || items.iter().enumerate().map(|(index, item)| callback(&[*item], index));
        let same_kind = |items, exact| {
            let result = self.derived(self.array(items, exact), list.comment());
            self.annotated(result, list.notes().and_then(|notes| notes.stated.get()))
        };
        match name {
            "map" => self.derived(self.array(results().collect(), exact), list.comment()),
            "forEach" => results().fold(Value::Undefined, |nothing, _| nothing),
            "flatMap" => self.flattened(results().collect(), exact),
            "flat" => self.flattened(items, exact),
            "concat" => self.flattened([&[list], &call.args[..]].concat(), true),
            "filter" => {
                let verdicts: Vec<_> = results().map(Value::truthiness).collect();
                let kept = items.iter().zip(&verdicts).filter(|(_, verdict)| **verdict != Some(false));
                same_kind(kept.map(|(item, _)| *item).collect(), exact && !verdicts.contains(&None))
            }
            "find" | "findLast" => {
                let verdicts: Vec<_> = results().map(Value::truthiness).collect();
                match verdicts.iter().position(|verdict| *verdict != Some(false)) {
                    Some(index) if exact && name == "find" && verdicts[index].is_some() => items[index],
                    None if exact => Value::Undefined,
                    _ => self.any_item(list),
                }
            }
            "some" => Value::answer(any(results().map(Value::truthiness), exact)),
            "every" => Value::answer(any(results().map(|it| it.truthiness().map(|yes| !yes)), exact).map(|yes| !yes)),
            "includes" | "has" => Value::answer(any(items.iter().map(|item| self.equals(*item, call.arg(0))), exact)),
            "reduce" if call.args.len() > 1 => items.iter().enumerate().fold(call.arg(1), |total, (index, item)| {
                let next = callback(&[total, *item], index);
                if exact { next } else { self.either([total, next]) }
            }),
            "slice" => match super::strings::range(call, items.len()).filter(|_| exact) {
                Some(range) => same_kind(items[range].to_vec(), true),
                None => same_kind(items, false),
            },
            // The order is lost, which no enum depends on.
            "sort" | "toSorted" | "values" => same_kind(items, exact),
            "reverse" | "toReversed" => same_kind(items.into_iter().rev().collect(), exact),
            "entries" if exact => {
                let pair = |(index, item)| self.array(vec![Value::Number(index as f64), item], true);
                self.array(items.into_iter().enumerate().map(pair).collect(), true)
            }
            "at" => match call.arg(0) {
                Value::Number(index) if exact => {
                    let index = if index < 0.0 { items.len() as f64 + index } else { index };
                    self.select(list, Value::Number(index))
                }
                _ => self.any_item(list),
            },
            "join" => {
                let separator = if call.args.is_empty() { Some(",") } else { call.arg(0).as_str() };
                let texts: Option<Vec<_>> = items.iter().map(|item| item.to_text()).collect();
                texts.zip(separator).filter(|_| exact).map_or(Value::STRING, |(texts, by)| self.string(&texts.join(by)))
            }
            "indexOf" | "findIndex" => Value::NUMBER,
            _ => Value::Unknown,
        }
    }

    fn flattened(&self, parts: Vec<Value<'a>>, mut exact: bool) -> Value<'a> {
        let mut items = Vec::new();
        for part in parts {
            let (more, all) =
                if matches!(part, Value::Array(_)) || part.is_opaque() { self.items(part) } else { (vec![part], true) };
            items.extend(more);
            exact &= all;
            if items.len() > MAX_ITEMS {
                break;
            }
        }
        self.array(items, exact)
    }

    fn mutate(&self, list: Value<'a>, name: &str, call: &Call<'a>) -> Value<'a> {
        let Value::Array(array) = list else { return Value::Unknown };
        if self.is_shared(array.notes.born) {
            return Value::Unknown;
        }
        let is_certain = !self.doubts(array.notes.born) && array.items.borrow().len() < MAX_ITEMS;
        let mut items = array.items.borrow_mut();
        array.exact.set(array.exact.get() && is_certain && !matches!(name, "splice" | "delete" | "clear"));
        match name {
            "add" if items.iter().any(|item| item.is_same(call.arg(0))) => {}
            "push" | "add" => items.extend(&call.args),
            "unshift" => _ = items.splice(..0, call.args.iter().copied()),
            "pop" if array.exact.get() => return items.pop().unwrap_or(Value::Undefined),
            "shift" if array.exact.get() && !items.is_empty() => return items.remove(0),
            "splice" => items.extend(call.args.iter().skip(2)),
            _ => {}
        }
        if name == "add" { list } else { Value::Unknown }
    }

    /// A map is an object whose keys are strings, or the addresses of the classes and objects used as keys.
    pub(super) fn map_method(&self, map: &'a Object<'a>, name: &str, call: &Call<'a>) -> Value<'a> {
        let whole = Value::Object(map);
        let key = || match call.arg(0) {
            Value::Class(_) | Value::Object(_) => Some(self.text(&format!("\0{}", call.arg(0).identity()?))),
            other => self.as_key(other),
        };
        let is_closed = map.rest.get().is_none() && !self.is_shared(map.notes.born);
        match name {
            "get" | "has" => match key().map(|key| self.own_property(map, key)) {
                Some(Some(value)) if name == "get" => value,
                Some(Some(value)) => Value::answer((!value.is_opaque()).then_some(true)),
                Some(None) if is_closed && name == "get" => Value::Undefined,
                Some(None) if is_closed => Value::Bool(false),
                _ => Value::Unknown,
            },
            "set" => {
                self.set(whole, key(), call.arg(1));
                whole
            }
            "delete" | "clear" => {
                self.delete(whole, key().filter(|_| name == "delete"));
                Value::Unknown
            }
            "keys" => self.keys(whole),
            "values" => self.values(whole),
            "entries" => self.entry_list(whole),
            "forEach" => {
                for (key, property) in self.entries(whole).0 {
                    self.call(call.arg(0), &Call::at(call.site, [property.value, Value::Str(key)]));
                }
                Value::Undefined
            }
            _ => Value::Unknown,
        }
    }
}

/// Whether any verdict is true. A list that is not exact may hold none of its items, or others.
fn any(verdicts: impl Iterator<Item = Option<bool>>, exact: bool) -> Option<bool> {
    let verdicts: Vec<_> = verdicts.collect();
    let found = verdicts.contains(&Some(true));
    (exact && (found || !verdicts.contains(&None))).then_some(found)
}
