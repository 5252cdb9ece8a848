//! What a caller asks for.

use apilens_shape::MIN_BUDGET;
use serde_json::{Map, Value};

use crate::error::Fault;
use crate::{Entry, Options};

/// The arguments of `call_operation`.
#[derive(Clone, Debug, Default)]
pub struct CallRequest {
    /// Any spelling of its name.
    pub operation: String,
    /// The operation's own, as one flat object.
    pub arguments: Map<String, Value>,
    pub shaping: Shaping,
    /// The most pages to follow.
    pub pages: Option<usize>,
    /// Refuse an operation that can change data.
    pub reads_only: bool,
    /// Answer with the request, and do not send it.
    pub dry_run: bool,
}

/// The arguments of `read_result`.
#[derive(Clone, Debug, Default)]
pub struct ReadRequest {
    /// A handle, or the URI of its resource.
    pub result: String,
    pub shaping: Shaping,
}

/// How a body is shown.
#[derive(Clone, Debug, Default)]
pub struct Shaping {
    /// Dot paths within each record or the envelope.
    pub fields: Vec<String>,
    /// Runs before `fields`.
    pub jq: Option<String>,
    /// Rows of a list, or characters of a text, to pass over.
    pub offset: usize,
    /// In tokens.
    pub budget: Option<usize>,
    /// A path under `--files` to write the body to.
    pub save: Option<String>,
    pub output: Output,
}

/// The form of a reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// For a model, within the budget.
    #[default]
    View,
    /// For scripts, and cut only when the call names a budget.
    Json,
    /// The same, as rows under a header line.
    Csv,
    /// The API's own bytes.
    Raw,
}

impl Output {
    pub(super) fn for_errors(self) -> Self {
        if self == Self::Csv { Self::View } else { self }
    }
}

impl Shaping {
    /// Fills in the operator's settings for an operation. Gives notes for the caller.
    pub(super) fn settle(&mut self, entry: &Entry) -> Result<Vec<String>, Fault> {
        let notes = self.settle_budget(entry.tuning.as_ref().and_then(|tuning| tuning.budget), &entry.api.options)?;
        let is_open = self.fields.is_empty() && self.jq.is_none() && self.save.is_none() && self.output != Output::Raw;
        if let Some(tuning) = entry.tuning.as_ref().filter(|_| is_open) {
            if tuning.require_fields {
                return Err(Fault::arguments(format!(
                    "{} needs `fields`. {}",
                    entry.name,
                    entry.field_choice(entry.operation())
                )));
            }
            self.fields.clone_from(&tuning.fields);
        }
        Ok(notes)
    }

    pub(super) fn settle_budget(&mut self, own: Option<usize>, options: &Options) -> Result<Vec<String>, Fault> {
        let most = options.budget_limit();
        match self.budget {
            Some(asked) if asked < MIN_BUDGET => Err(Fault::arguments(format!("budget must be at least {MIN_BUDGET}"))),
            _ if self.output != Output::View => Ok(vec![]),
            Some(asked) if asked > most => {
                self.budget = Some(most);
                Ok(vec![format!("budget is limited to {most}")])
            }
            asked => {
                const LARGEST_DEFAULT: usize = 2000;
                self.budget = asked
                    .or(own)
                    .or(options.budget.map(|budget| budget.min(most)))
                    .or(Some(most).filter(|most| *most < LARGEST_DEFAULT));
                Ok(vec![])
            }
        }
    }
}
