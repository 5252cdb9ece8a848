//! From the flat object that a caller gives to a request.

mod body;
mod check;
mod files;
mod mend;
mod request;
mod sort;
mod style;

use apilens_spec::{Argument, Operation, Place};
use serde_json::{Map, Value};

pub(crate) use files::Files;
pub(crate) use request::request;
pub(crate) use style::scalar;

use crate::error::Fault;
use crate::{Options, REDACTED};

/// Arguments that have been mended and checked.
#[derive(Clone, Default)]
pub(crate) struct Bound {
    /// By index into the operation's parameters.
    pub parameters: Vec<(usize, Value)>,
    /// Undeclared query parameters, which only `--no-validate` lets through.
    pub undeclared: Vec<(String, Value)>,
    pub body: Option<Value>,
    /// What the caller should know about how the arguments were read.
    pub notes: Vec<String>,
}

impl Bound {
    pub fn get(&self, argument: &Argument) -> Option<&Value> {
        match &argument.place {
            Place::Parameter(index) => self.parameters.iter().find(|(given, _)| given == index).map(|(_, value)| value),
            Place::BodyField(name) => self.body.as_ref()?.get(name),
            Place::Body => self.body.as_ref(),
        }
    }

    pub fn set(&mut self, argument: &Argument, value: Value) {
        match &argument.place {
            Place::Parameter(index) => {
                self.parameters.retain(|(given, _)| given != index);
                self.parameters.push((*index, value));
            }
            Place::BodyField(name) => {
                if let Value::Object(fields) = self.body.get_or_insert_with(|| Map::new().into()) {
                    fields.insert(name.clone(), value);
                }
            }
            Place::Body => self.body = Some(value),
        }
    }
}

/// Mends harmless slips, and reports all other faults at once.
pub(crate) fn bind(
    name: &str,
    operation: &Operation,
    arguments: &Map<String, Value>,
    options: &Options,
) -> Result<Bound, Fault> {
    let (bound, faults) = sort::sort_and_check(operation, arguments, options);
    if faults.is_empty() { Ok(bound) } else { Err(refusal(name, &faults)) }
}

fn refusal(name: &str, faults: &[String]) -> Fault {
    Fault::arguments(format!("{name} was not called:\n- {}", faults.join("\n- ")))
}

/// Writing back a shortened or redacted value would destroy the real one.
pub(crate) fn refuse_marks(name: &str, arguments: &Map<String, Value>) -> Result<(), Fault> {
    fn holds_mark(value: &Value) -> bool {
        match value {
            Value::String(text) => text.contains(REDACTED) || apilens_shape::has_cut_mark(text),
            Value::Array(items) => items.iter().any(holds_mark),
            Value::Object(members) => {
                members.iter().any(|(key, value)| apilens_shape::has_cut_mark(key) || holds_mark(value))
            }
            _ => false,
        }
    }
    let advice = "holds …[+N] or [apilens:redacted], so it is not the real value. Get the whole value with read_result, or leave it out.";
    let faults: Vec<_> =
        arguments.iter().filter(|(_, value)| holds_mark(value)).map(|(key, _)| format!("{key} {advice}")).collect();
    if faults.is_empty() { Ok(()) } else { Err(Fault::refused(refusal(name, &faults).message)) }
}

/// Collects pairs into arguments; the values of a repeated name become a list.
pub fn gather(pairs: impl IntoIterator<Item = (String, Value)>) -> Map<String, Value> {
    let mut lists: indexmap::IndexMap<String, Vec<Value>> = indexmap::IndexMap::new();
    for (name, value) in pairs {
        lists.entry(name).or_default().push(value);
    }
    lists
        .into_iter()
        .map(|(name, mut values)| (name, if values.len() == 1 { values.remove(0) } else { values.into() }))
        .collect()
}
