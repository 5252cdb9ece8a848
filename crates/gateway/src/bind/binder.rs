//! The two steps of binding: checking the arguments, and writing them out.

use apilens_spec::{Head, Operation};
use serde_json::{Map, Value};
use url::Url;

use super::media::choose;
use super::request::{Written, write};
use super::sort::sort_and_check;
use super::{Bound, Files, Given, Problem};
use crate::settings::ApiSettings;

/// One operation, and the settings under which its arguments are read.
pub(crate) struct Binder<'a> {
    operation: &'a Operation,
    validates: bool,
    files: Files<'a>,
}

impl<'a> Binder<'a> {
    pub fn new(operation: &'a Operation, settings: &'a ApiSettings) -> Self {
        let files = Files { folder: settings.results.files.as_deref(), max_bytes: settings.max_response };
        Self { operation, validates: settings.validates && !operation.is_inferred, files }
    }

    /// Mends harmless slips, and reports all other problems at once.
    pub fn bind(&self, given: Given) -> Result<Bound, Vec<Problem>> {
        let mut values = given.values.clone();
        let media = choose(self.operation, &mut values, self.validates).map_err(|problem| vec![problem])?;
        let other = media.body.clone().map(|body| self.operation.with_body(body));
        let given = Given { values: &values, ..given };
        let bound = sort_and_check(other.as_ref().unwrap_or(self.operation), given, self.validates, self.files)?;
        Ok(Bound { media, ..bound })
    }

    pub fn write(&self, head: &Head, base: Url, bound: &Bound) -> Result<Written, Vec<Problem>> {
        write(head, self.operation, base, bound, self.files)
    }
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
