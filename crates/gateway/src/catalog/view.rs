//! Views: operations that the operator defines, which answer a question instead of returning records.

use apilens_spec::{Argument, Location, Operation, Parameter, Place};

use crate::settings::ViewDefinition;

/// A definition that has been checked.
#[derive(Clone)]
pub(crate) struct View {
    pub version: u32,
    pub definition: ViewDefinition,
    /// The index of its operation in the registry; a script has none.
    pub target: Option<usize>,
    /// The operation's required arguments that the definition leaves open.
    pub inherited: Vec<Argument>,
}

impl View {
    /// Gives the view's own operation the arguments that it passes on.
    pub fn add_inherited(&self, operation: &mut Operation) {
        for argument in &self.inherited {
            let Argument { name, description, schema, .. } = argument.clone();
            operation
                .arguments
                .push(Argument { place: Place::Parameter(operation.parameters.len()), ..argument.clone() });
            operation.parameters.push(Parameter {
                name,
                location: Location::Query,
                required: true,
                description,
                schema,
                serialization: Default::default(),
            });
        }
    }
}
