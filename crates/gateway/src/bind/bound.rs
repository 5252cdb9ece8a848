//! A call's arguments, before and after they are checked.

use apilens_spec::{Argument, Operation, Place};
use serde_json::{Map, Value};

use super::media::Chosen;

/// Arguments as a caller gave them.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    pub values: &'a Map<String, Value>,
    /// The names of those that were written as bare text, which says nothing of their type.
    pub untyped: &'a [String],
}

impl<'a> Given<'a> {
    pub fn json(values: &'a Map<String, Value>) -> Self {
        Self { values, untyped: &[] }
    }
}

/// Arguments that have been mended and checked.
#[derive(Clone, Default)]
pub(crate) struct Bound {
    /// By index into the operation's parameters.
    pub parameters: Vec<(usize, Value)>,
    /// Undeclared query parameters, which only `--no-validate` lets through.
    pub undeclared: Vec<(String, Value)>,
    pub body: Option<Value>,
    pub media: Chosen,
    /// The paths of the nulls that were left out.
    pub dropped_nulls: Vec<String>,
    /// Each value that is sent otherwise than it was given, as `replicas "5" as 5`.
    pub mended: Vec<String>,
}

impl Bound {
    pub fn get(&self, argument: &Argument) -> Option<&Value> {
        match &argument.place {
            Place::Parameter(index) => self.parameters.iter().find(|(given, _)| given == index).map(|(_, value)| value),
            Place::BodyField(name) => self.body.as_ref()?.get(name),
            Place::Body => self.body.as_ref(),
        }
    }

    /// The values by their arguments' names.
    pub fn by_name(&self, operation: &Operation) -> Map<String, Value> {
        operation
            .arguments
            .iter()
            .filter_map(|argument| Some((argument.name.clone(), self.get(argument)?.clone())))
            .collect()
    }

    /// Takes back what [`by_name`](Self::by_name) gave, with its changes.
    pub fn update(&mut self, operation: &Operation, values: &Map<String, Value>) {
        for argument in &operation.arguments {
            if let Some(value) = values.get(&argument.name).filter(|value| self.get(argument) != Some(value)) {
                self.set(argument, value.clone());
            }
        }
    }

    fn set(&mut self, argument: &Argument, value: Value) {
        match &argument.place {
            Place::Parameter(index) => {
                if let Some((field, Value::Object(fields))) = argument.also_in_body.as_ref().zip(self.body.as_mut()) {
                    fields.insert(field.clone(), value.clone());
                }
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
