//! Fills in what a caller left unsaid of how a result is shown.

use apilens_shape::MIN_BUDGET;

use crate::catalog::Entry;
use crate::note::Note;
use crate::settings::ResultSettings;
use crate::{Fault, Output, Shaping};

/// The shaper's own default for a list.
pub(crate) const LARGEST_DEFAULT: usize = 2000;

/// Applies the operator's settings for an operation.
pub(crate) fn settle(shaping: &mut Shaping, entry: &Entry) -> Result<Option<Note>, Fault> {
    let note =
        settle_budget(shaping, entry.tuning.as_ref().and_then(|tuning| tuning.budget), &entry.api.settings.results)?;
    let is_open =
        shaping.fields.is_empty() && shaping.jq.is_none() && shaping.save.is_none() && shaping.output != Output::Raw;
    if let Some(tuning) = entry.tuning.as_ref().filter(|_| is_open) {
        if tuning.require_fields {
            return Err(Fault::FieldsRequired {
                operation: entry.name.clone(),
                choice: entry.field_choice(entry.operation()),
            });
        }
        shaping.fields.clone_from(&tuning.fields);
    }
    Ok(note)
}

/// `own` is the operation's default.
pub(crate) fn settle_budget(
    shaping: &mut Shaping,
    own: Option<usize>,
    settings: &ResultSettings,
) -> Result<Option<Note>, Fault> {
    let most = settings.max_budget;
    match shaping.budget {
        Some(asked) if asked < MIN_BUDGET => Err(Fault::SmallBudget),
        _ if shaping.output != Output::View => Ok(None),
        Some(asked) if asked > most => {
            shaping.budget = Some(most);
            Ok(Some(Note::BudgetLimited(most)))
        }
        asked => {
            let usual =
                settings.budget.map(|budget| budget.min(most)).or(Some(most).filter(|most| *most < LARGEST_DEFAULT));
            shaping.budget = asked.or(own).or(usual);
            Ok(None)
        }
    }
}
