//! The language's own globals.

use std::cell::Cell;

use super::schema::Schema;
use super::{Call, Evaluator, Foreign, Module, Object, Regex, Value};

pub(super) fn constant<'a>(owner: &Foreign<'a>, name: &str) -> Option<Value<'a>> {
    const MAX_SAFE_INTEGER: f64 = ((1_u64 << 53) - 1) as f64;
    Some(Value::Number(match (owner.package, owner.name, name) {
        ("", "Number", "MAX_SAFE_INTEGER") => MAX_SAFE_INTEGER,
        ("", "Number", "MIN_SAFE_INTEGER") => -MAX_SAFE_INTEGER,
        ("", "Number", "POSITIVE_INFINITY") | ("", "", "Infinity") => f64::INFINITY,
        _ => return None,
    }))
}

pub(super) fn is_map(object: &Object<'_>) -> bool {
    matches!(object.class.get(), Some(Value::Foreign(Foreign { package: "", name: "Map", .. })))
}

impl<'a> Evaluator<'a> {
    pub(super) fn global(&self, module: &'a Module<'a>, name: &'a str) -> Value<'a> {
        let common_js = || {
            *module.common_js.get_or_init(|| Value::Object(self.object([("exports", Value::Object(self.object([])))])))
        };
        match name {
            "undefined" => Value::Undefined,
            "this" => Value::Unknown,
            "module" => common_js(),
            "exports" => self.member(common_js(), "exports"),
            "global" | "globalThis" if !self.now().serving => *self.globals.get_or_init(|| {
                let globals = self.object([]);
                globals.rest.set(Some(self.package("", module)));
                Value::Object(globals)
            }),
            _ => match self.globals.get().map(|globals| self.option(*globals, name)) {
                Some(value) if !value.is_nullish() => value,
                _ => self.member(self.package("", module), name),
            },
        }
    }

    pub(super) fn call_global(&self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let first = call.arg(0);
        if callee.name == "randomUUID" {
            return Some(Value::STRING);
        }
        if !callee.package.is_empty() || callee.args.is_some() {
            return None;
        }
        Some(match (callee.owner_name(), callee.name) {
            ("Object", "hasOwn") | ("hasOwnProperty", "call") => Value::answer(self.has(first, call.arg(1).as_str()?)),
            ("Object", "keys") => self.keys(first),
            ("Object", "values") => self.values(first),
            ("Object", "entries") => self.entry_list(first),
            ("Object", "fromEntries") => Value::Object(self.object_from_entries(first)),
            ("Object", "freeze" | "seal") | ("Promise", "resolve") | ("", "structuredClone") => first,
            ("Promise", "all") => {
                let (items, exact) = self.items(first);
                self.array(items.into_iter().map(|item| self.awaited(item)).collect(), exact)
            }
            ("Object", "assign") => {
                let first = if let Value::Function(it) = first { Value::Object(self.properties_of(it)) } else { first };
                if let Value::Object(target) = first
                    && !self.is_shared(target.notes.born)
                {
                    let absent = self.doubts(target.notes.born).then_some(Value::Undefined);
                    call.args[1..]
                        .iter()
                        .for_each(|&source| self.spread(target, self.either(absent.into_iter().chain([source]))));
                }
                call.arg(0)
            }
            ("Array", "isArray") => Value::answer((!first.is_opaque()).then_some(matches!(first, Value::Array(_)))),
            ("Array", "from") => {
                let (items, exact) = self.items(first);
                let list = self.derived(self.array(items, exact), first.comment());
                if call.args.len() > 1 {
                    self.array_method(list, "map", &Call::at(call.site, [call.arg(1)]))
                } else {
                    list
                }
            }
            ("JSON", "parse") if let Value::Foreign(text @ Foreign { name: "stringify", .. }) = first => text.arg(0),
            ("", "String") => self.concatenate(Value::Str(""), first),
            ("", "Boolean") => Value::answer(first.truthiness()),
            ("", "Number") | ("" | "Number", "parseInt" | "parseFloat") => {
                let number = |value: &Value<'a>| {
                    value.to_text()?.parse().ok().filter(|n: &f64| callee.name != "parseInt" || n.fract() == 0.0)
                };
                self.either(first.alternatives().iter().map(|value| number(value).map_or(Value::NUMBER, Value::Number)))
            }
            ("Math", name) => {
                let numbers: Option<Vec<_>> = call.args.iter().map(|argument| argument.as_number()).collect();
                numbers.and_then(|numbers| math(name, &numbers)).map_or(Value::NUMBER, Value::Number)
            }
            ("Date" | "performance", "now") | ("process", "uptime") => Value::NUMBER,
            ("", "encodeURIComponent" | "decodeURIComponent" | "btoa" | "atob") => Value::STRING,
            ("", "Symbol") | ("Symbol", "for") => Value::Object(self.object([])),
            ("", "RegExp") => return self.construct_global(callee, call),
            ("", "require") => self.required(self.dependency(call.site.module, first.as_str()?)),
            _ => return None,
        })
    }

    pub(super) fn construct_global(&self, class: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let first = call.arg(0);
        let content = if first.is_nullish() { self.array(Vec::new(), true) } else { first };
        let object = match class.name {
            _ if !class.package.is_empty() => return None,
            "Promise" => return Some(self.promise(call)),
            "Date" => return Some(Value::Typed(Schema::DATE)),
            "RegExp" => {
                let source = if let Value::Regex(regex) = first { regex.source } else { first.as_str()? };
                return Some(Value::Regex(self.alloc(Regex { source, flags: call.arg(1).as_str().unwrap_or("") })));
            }
            "Set" => {
                let (mut items, exact) = self.items(content);
                let mut seen = rustc_hash::FxHashSet::default();
                items.retain(|item| item.as_str().is_none_or(|text| seen.insert(text)));
                return Some(self.derived(self.collection(items, exact, true), first.comment()));
            }
            "Map" => self.object_from_entries(content),
            "Error" | "TypeError" | "RangeError" => self.object([("message", Value::STRING), ("name", Value::STRING)]),
            _ => return None,
        };
        object.class.set(Some(Value::Foreign(class)));
        Some(Value::Object(object))
    }

    /// `new Promise(executor)`. What it resolves to is not followed.
    fn promise(&self, call: &Call<'a>) -> Value<'a> {
        let (is_resolved, error) = (self.alloc(Cell::new(false)), self.alloc(Cell::new(None)));
        let resolve = self.function(move |_| {
            is_resolved.set(true);
            Value::Undefined
        });
        let reject = self.function(move |call| {
            error.set(Some(call.arg(0)));
            Value::Undefined
        });
        self.call(call.arg(0), &Call::at(call.site, [resolve, reject]));
        if let Some(error) = error.get() {
            self.throw(error);
            if !is_resolved.get() {
                self.unwind();
            }
        }
        Value::Unknown
    }

    fn object_from_entries(&self, entries: Value<'a>) -> &'a Object<'a> {
        let (object, (entries, exact)) = (self.object([]), self.items(entries));
        for entry in entries {
            self.in_doubt_if(!exact, || {
                self.set(Value::Object(object), self.as_key(self.item(entry, 0)), self.item(entry, 1))
            });
        }
        object
    }
}

fn math(function: &str, numbers: &[f64]) -> Option<f64> {
    match (function, numbers) {
        ("min", _) => numbers.iter().copied().reduce(f64::min),
        ("max", _) => numbers.iter().copied().reduce(f64::max),
        ("floor", [n]) => Some(n.floor()),
        ("ceil", [n]) => Some(n.ceil()),
        ("round", [n]) => Some((n + 0.5).floor()),
        ("abs", [n]) => Some(n.abs()),
        ("pow", [base, exponent]) => Some(base.powf(*exponent)),
        _ => None,
    }
}
