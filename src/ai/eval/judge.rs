//! Whether a task was done: the expected calls were made, nothing else was changed, and the answer is right.

use std::sync::LazyLock;

use apilens_gateway::{Entry, Registry, names};
use apilens_spec::template;
use apilens_store::Outcome;
use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use serde_json::{Map, Value};

use super::agent::Step;
use super::tasks::{ExpectedCall, Task};

/// Why the task counts as failed. Empty when it succeeded.
pub fn faults(task: &Task, registry: &Registry, steps: &[Step], answer: Option<&str>) -> Vec<String> {
    let made: Vec<_> = steps.iter().flat_map(|step| Made::all_in(step, registry)).collect();
    let fits: Vec<Vec<_>> = (task.calls.iter())
        .map(|expected| made.iter().map(|made| expected.choices().any(|call| made.is(call, registry))).collect())
        .collect();
    let mut meets = vec![None; made.len()];
    let mut faults = vec![];
    for (number, expected) in task.calls.iter().enumerate() {
        if !assign(number, &fits, &mut meets, &mut vec![false; made.len()]) {
            faults.push(format!("no call of {} {}", expected.operation, Value::from(expected.arguments.clone())));
        }
    }
    let stray = made.iter().zip(meets).filter(|(made, met)| !made.entry.is_read && met.is_none());
    faults.extend(stray.map(|(made, _)| format!("unexpected write by {}", made.entry.original_name())));
    if let Some(answer) = answer {
        let lacking = task.answer_parts().iter().filter(|part| !holds(answer, part));
        faults.extend(lacking.map(|part| format!("the answer lacks {part}")));
    }
    faults
}

/// Finds a call of its own for an expected one, moving others aside where they have a choice.
fn assign(expected: usize, fits: &[Vec<bool>], meets: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    for made in (0..meets.len()).filter(|&made| fits[expected][made]) {
        if !std::mem::replace(&mut tried[made], true)
            && meets[made].is_none_or(|other| assign(other, fits, meets, tried))
        {
            meets[made] = Some(expected);
            return true;
        }
    }
    false
}

/// A call of an operation that succeeded, however the model spelt it.
struct Made<'a> {
    entry: &'a Entry,
    arguments: Map<String, Value>,
}

impl<'a> Made<'a> {
    /// A script's calls count even if the script failed after them.
    fn all_in(step: &Step, registry: &'a Registry) -> Vec<Self> {
        let calls = match &*step.tool {
            names::SCRIPT | names::READ_SCRIPT => {
                let succeeded = step.script_calls.iter().filter(|call| call.outcome == Outcome::Ok);
                succeeded.map(|call| (&*call.operation, &call.arguments)).collect()
            }
            _ if !step.is_ok() => vec![],
            names::CALL | names::CALL_READ => {
                vec![(step.arguments["operation"].as_str().unwrap_or(""), &step.arguments["arguments"])]
            }
            direct => vec![(direct, &step.arguments)],
        };
        calls.into_iter().filter_map(|(name, arguments)| Self::new(name, arguments, registry)).collect()
    }

    fn new(name: &str, arguments: &Value, registry: &'a Registry) -> Option<Self> {
        let (entry, mut arguments) = (registry.find(name).ok()?, members(arguments));
        for (field, value) in arguments.get("body").map(members).unwrap_or_default() {
            arguments.insert(format!("body.{field}"), value.clone());
            arguments.entry(field).or_insert(value);
        }
        arguments.extend(route_values(entry, name));
        for argument in &entry.operation().arguments {
            if let Some(value) = arguments.get(&argument.alias).cloned() {
                arguments.insert(argument.name.clone(), value);
            }
        }
        Some(Self { entry, arguments })
    }

    fn is(&self, expected: &ExpectedCall, registry: &Registry) -> bool {
        let Ok(wanted) = registry.find(&expected.operation) else { return false };
        let mut required = expected.arguments.clone().into_iter().chain(route_values(wanted, &expected.operation));
        self.entry.name == wanted.name
            && required.all(|(name, value)| covers(self.arguments.get(&name).unwrap_or(&Value::Null), &value))
    }
}

/// The arguments in `GET /orders/7?expand=items`.
fn route_values(entry: &Entry, name: &str) -> Vec<(String, Value)> {
    let target = name.trim().split_once(' ').map_or("", |(_, target)| target.trim());
    let (path, query) = target.split_once('?').filter(|_| target != entry.head().path).unwrap_or((target, ""));
    let in_path = template::values(&entry.head().path, path).unwrap_or_default();
    let in_path = in_path.into_iter().filter(|(_, value)| !value.starts_with('{'));
    let in_path = in_path.map(|(name, value)| (name.into(), percent_decode_str(value).decode_utf8_lossy()));
    in_path
        .chain(url::form_urlencoded::parse(query.as_bytes()))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// JSON passed as text is taken as the gateway takes it.
fn unquoted(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

fn members(value: &Value) -> Map<String, Value> {
    serde_json::from_value(unquoted(value)).unwrap_or_default()
}

/// Objects may have more members, lists may be in any order, `"5"` is 5, and `*words*` is any text with them.
fn covers(given: &Value, wanted: &Value) -> bool {
    if let Some(words) = wanted.as_str().and_then(|text| text.strip_prefix('*')?.strip_suffix('*')) {
        return given.as_str().is_some_and(|text| text.to_lowercase().contains(&words.to_lowercase()));
    }
    match (unquoted(given), wanted) {
        _ if given == wanted => true,
        (Value::Object(given), Value::Object(wanted)) => {
            wanted.iter().all(|(name, wanted)| covers(given.get(name).unwrap_or(&Value::Null), wanted))
        }
        (Value::Array(given), Value::Array(wanted)) => {
            let fits: Vec<Vec<_>> =
                wanted.iter().map(|one| given.iter().map(|item| covers(item, one)).collect()).collect();
            let mut meets = vec![None; given.len()];
            given.len() == wanted.len()
                && (0..wanted.len()).all(|one| assign(one, &fits, &mut meets, &mut vec![false; given.len()]))
        }
        (_, Value::Array(wanted)) => matches!(wanted.as_slice(), [only] if covers(given, only)),
        (Value::Number(given), Value::Number(wanted)) => digits(given.as_str()) == digits(wanted.as_str()),
        (_, Value::String(wanted)) => {
            !given.is_string() && serde_json::from_str::<Value>(wanted).is_ok_and(|as_json| as_json == *given)
        }
        (given, wanted) => given == *wanted,
    }
}

/// A number without its separators and idle zeros, so that long ones still compare exactly.
fn digits(number: &str) -> String {
    let number = if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number };
    number.replace(',', "")
}

/// Text counts in any case and a number in any usual spelling, but neither as a part of something longer.
fn holds(answer: &str, part: &Value) -> bool {
    // Identifiers, dates and times are matched whole, so that the numbers in them do not count.
    static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"-?\w+(?:[.:-]\w+|,\d{3}\b)*").ok());
    match part {
        Value::Number(number) => {
            let mut tokens = TOKEN.iter().flat_map(|token| token.find_iter(answer));
            tokens.any(|token| digits(token.as_str()) == digits(number.as_str()))
        }
        text => has_word(&answer.to_lowercase(), &text.as_str().unwrap_or("").trim().to_lowercase()),
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !(text[..at].ends_with(joins) && word.starts_with(joins)
            || text[at + word.len()..].starts_with(joins) && word.ends_with(joins))
    })
}
