//! Tells the API's own names from its users' values.
//!
//! Values are dropped by where they stand, whatever they are called. That leaves the places where a value can pass for
//! a name: paths, keys and prose. There it is known by its form, or because the recording has it as a value elsewhere.
//! Word lists only add to what is hidden, or admit words that are nobody's own.

mod code;
mod prose;
mod values;
pub mod words;

pub(crate) use code::{graphql_outline, xml_outline};
pub(crate) use values::RecordedValues;
