//! Methods of strings and regular expressions.

use std::ops::Range;

use super::{Call, Evaluator, Regex, Value};

impl<'a> Evaluator<'a> {
    /// Absent for syntax that only JavaScript has, such as look-around.
    pub fn compile(&self, regex: &Regex<'a>) -> Option<&'a regex_lite::Regex> {
        let ignores_case = regex.flags.contains('i');
        *self.compiled.borrow_mut().entry((regex.source, ignores_case)).or_insert_with(|| {
            let compiled = regex_lite::RegexBuilder::new(regex.source).case_insensitive(ignores_case).build().ok()?;
            Some(self.heap.regexes.alloc(compiled))
        })
    }

    pub(super) fn string_method(&self, text: &'a str, name: &str, call: &Call<'a>) -> Value<'a> {
        self.spend(text.len() / 16);
        match (name, &call.args[..]) {
            ("match", [Value::Regex(regex)]) => self.regex_exec(regex, Value::Str(text)),
            ("indexOf", [Value::Str(part)]) if text.is_ascii() => {
                Value::Number(text.find(part).map_or(-1.0, |at| at as f64))
            }
            ("toString", []) => Value::Str(text),
            ("trim", []) => Value::Str(text.trim()),
            ("toUpperCase", []) => self.string(&text.to_uppercase()),
            ("toLowerCase", []) => self.string(&text.to_lowercase()),
            ("startsWith", [Value::Str(part)]) => Value::Bool(text.starts_with(part)),
            ("endsWith", [Value::Str(part)]) => Value::Bool(text.ends_with(part)),
            ("includes", [Value::Str(part)]) => Value::Bool(text.contains(part)),
            ("concat", parts) => parts.iter().fold(Value::Str(text), |whole, part| self.concatenate(whole, *part)),
            ("split", [Value::Str(by)]) if !by.is_empty() => self.array(text.split(by).map(Value::Str).collect(), true),
            ("charAt", [Value::Number(at)]) if text.is_ascii() => {
                Value::Str(text.get(*at as usize..).and_then(|it| it.get(..1)).unwrap_or(""))
            }
            ("slice" | "substring", _)
                if text.is_ascii()
                    && let Some(range) = range(call, text.len()) =>
            {
                Value::Str(&text[range])
            }
            ("replace", [Value::Str(old), Value::Str(new)]) => self.string(&text.replacen(old, new, 1)),
            ("replaceAll", [Value::Str(old), Value::Str(new)]) => self.string(&text.replace(old, new)),
            // Handlers tidy text by the thousand, and only a probe depends on the outcome.
            ("replace" | "replaceAll", [Value::Regex(_), _]) if self.now().serving && self.now().probe.is_none() => {
                Value::STRING
            }
            ("replace" | "replaceAll", [Value::Regex(old), Value::Str(new)]) if let Some(regex) = self.compile(old) => {
                // `$1_x` is group 1 and then text in JavaScript, but one name in Rust.
                let new = (1..=9)
                    .fold(new.replace("$&", "${0}"), |new, n| new.replace(&format!("${n}"), &format!("${{{n}}}")));
                self.string(&regex.replacen(text, usize::from(!old.flags.contains('g')), new))
            }
            _ => result_type(self, name),
        }
    }

    pub(super) fn regex_exec(&self, regex: &'a Regex<'a>, subject: Value<'a>) -> Value<'a> {
        match (subject, self.compile(regex)) {
            (Value::Str(text), Some(compiled)) => match compiled.captures(text) {
                None => Value::Null,
                Some(_) if regex.flags.contains('g') => self.array(vec![Value::STRING], false),
                Some(groups) => {
                    let groups = groups.iter().map(|it| it.map_or(Value::Undefined, |it| Value::Str(it.as_str())));
                    self.array(groups.collect(), true)
                }
            },
            _ if self.regex_test(regex, subject) == Some(false) => Value::Null,
            _ => Value::Unknown,
        }
    }

    pub(super) fn regex_test(&self, regex: &'a Regex<'a>, subject: Value<'a>) -> Option<bool> {
        match subject {
            Value::Str(text) => Some(self.compile(regex)?.is_match(text)),
            Value::Native(native) => native.matches(regex),
            _ => None,
        }
    }
}

/// What a method returns for a string that is not known.
pub(super) fn result_type<'a>(ev: &Evaluator<'a>, method: &str) -> Value<'a> {
    match method {
        "startsWith" | "endsWith" | "includes" => Value::BOOLEAN,
        "indexOf" | "lastIndexOf" | "localeCompare" | "charCodeAt" | "search" => Value::NUMBER,
        "split" => ev.array(vec![Value::STRING], false),
        "match" | "matchAll" | "at" => Value::Unknown,
        _ => Value::STRING,
    }
}

/// The range that `slice(start, end)` takes from `length` items.
pub(super) fn range(call: &Call<'_>, length: usize) -> Option<Range<usize>> {
    let bound = |value, default| match value {
        Value::Undefined => Some(default),
        Value::Number(at) => Some(((if at < 0.0 { length as f64 + at } else { at }) as usize).min(length)),
        _ => None,
    };
    let start = bound(call.arg(0), 0)?;
    Some(start..bound(call.arg(1), length)?.max(start))
}
