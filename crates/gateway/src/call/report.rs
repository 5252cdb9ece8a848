//! Tells the operations whose answer is about the errors of something else: a validation, or the state of a job.

use apilens_http::Request;
use apilens_spec::Operation;
use apilens_words::{Vocabulary, words};

const VALIDATIONS: Vocabulary = Vocabulary::new("validate validation lint diagnose diagnostic");
/// These may also be actions that fail, as verifying a code is.
const CHECKS: Vocabulary = Vocabulary::new("error check verify verification");
const STATES: Vocabulary = Vocabulary::new("status state progress result outcome health");
const JOBS: Vocabulary = Vocabulary::new("job task run build operation execution deployment import export scan");
/// No request is in one of these states by the time that it is answered.
const UNFINISHED: Vocabulary = Vocabulary::new("pending queued running processing progress waiting started");

/// What an operation reports on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Report {
    Validation,
    Check,
    Job,
}

impl Report {
    pub fn of(operation: &Operation, request: &Request) -> Option<Self> {
        let mut steps = request.url.path().rsplit('/').filter(|step| !step.is_empty());
        let last = steps.next().unwrap_or("").trim_end_matches(".json");
        let is_one_job = steps.next().is_some_and(|collection| ends_with(collection, JOBS));
        match () {
            () if words(last).iter().any(|word| VALIDATIONS.has_any_form(word)) => Some(Self::Validation),
            () if ends_with(last, CHECKS) => Some(Self::Check),
            () => {
                let reads_a_job = request.method.is_safe() && (ends_with(last, STATES) || is_one_job);
                (reads_a_job || declares_unfinished_state(operation)).then_some(Self::Job)
            }
        }
    }
}

fn ends_with(name: &str, vocabulary: Vocabulary) -> bool {
    words(name).last().is_some_and(|word| vocabulary.has_any_form(word))
}

fn declares_unfinished_state(operation: &Operation) -> bool {
    let schema = operation.success().and_then(|success| success.schema.as_ref());
    let states = ["status", "state"].into_iter().filter_map(|name| schema?.property(name));
    let mut values = states.flat_map(|state| state.choices()).flat_map(|choice| choice.values.clone());
    values.any(|value| value.as_str().is_some_and(|value| ends_with(value, UNFINISHED)))
}
