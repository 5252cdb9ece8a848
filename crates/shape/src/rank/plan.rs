//! Spends a budget on the fields that give most for their cost.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

use super::survey::{FieldId, Survey};
use super::worth::{ESSENTIAL, Rating};
use crate::tokens::{count_tokens, fits};

/// Room for any value that has a chance of fitting a budget.
pub(crate) const WHOLE: usize = 100_000;

/// The characters of a text that tell what it is about.
pub(crate) const BRIEF: usize = 42;

/// The characters of a text that give about a sentence of its start and of its end.
pub(crate) const SENTENCES: usize = 240;

/// The characters of a text that give a sentence or two of its start and of its end.
pub(crate) const EXCERPT: usize = 600;

/// A long value is shown in stages: the characters that it may take, and the share of its worth that they add.
const STAGES: [(usize, f32); 7] =
    [(BRIEF, 1.0), (100, 0.25), (SENTENCES, 0.2), (EXCERPT, 0.2), (1500, 0.15), (4000, 0.1), (WHOLE, 0.1)];

/// How many of the fields that miss a plan are tried again.
const RETRIED_FIELDS: usize = 3;

/// What showing a field within some number of characters costs.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub tokens: usize,
    /// Some value was shortened.
    pub cut: bool,
}

/// How much of each field to show.
pub(crate) struct Plan {
    /// The characters that each field's values may take, or `None` for a field that is left out.
    pub rooms: Vec<Option<usize>>,
    /// The fields that are shortened, most telling first.
    pub cut: Vec<FieldId>,
    /// Nothing had to give way to the budget.
    pub complete: bool,
    /// What it is expected to cost.
    pub tokens: usize,
}

impl Plan {
    /// Every field of any worth, each within its `room`. It says nothing of cuts or costs.
    pub fn of_all(ratings: &[Rating], room: impl Fn(FieldId) -> usize) -> Self {
        let rooms = ratings.iter().enumerate().map(|(field, rating)| (rating.worth > 0.0).then(|| room(field)));
        Self { rooms: rooms.collect(), cut: Vec::new(), complete: true, tokens: 0 }
    }

    /// The fields that are shown, each with its room.
    pub fn shown(&self) -> impl Iterator<Item = (FieldId, usize)> {
        self.rooms.iter().enumerate().filter_map(|(field, room)| Some((field, (*room)?)))
    }

    /// Whether each field, or any within it, is shown.
    pub fn reached(&self, survey: &Survey) -> Vec<bool> {
        survey.roll_up(|field| self.rooms[field].is_some(), |a, b| a || b)
    }
}

struct Step {
    /// Gain per token.
    gain_per_token: f32,
    gain: f32,
    field: FieldId,
    stage: usize,
    /// Tokens on top of the stage before.
    tokens: usize,
}

impl Ord for Step {
    fn cmp(&self, other: &Self) -> Ordering {
        self.gain_per_token.total_cmp(&other.gain_per_token).then(other.field.cmp(&self.field))
    }
}

impl PartialOrd for Step {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Step {}

/// Makes plans for one set of fields, asking each cost once.
pub(crate) struct Planner<'r, F> {
    ratings: &'r [Rating],
    /// Gives `None` for a field that is not to be shown within that room.
    cost_of: F,
    costs: HashMap<(FieldId, usize), Option<Cost>>,
}

impl<'r, F: Fn(FieldId, usize) -> Option<Cost>> Planner<'r, F> {
    pub fn new(ratings: &'r [Rating], cost_of: F) -> Self {
        Self { ratings, cost_of, costs: HashMap::new() }
    }

    /// A plan that costs at most `tokens`, of which at most `optional` go to fields that are not essential.
    pub fn plan(&mut self, tokens: usize, optional: usize) -> Plan {
        let (mut plan, mut gain) = self.greedy(tokens, optional, &[]);
        // A costly field may just miss, and leave its place to trifles that are worth less together.
        let mut favoured = Vec::new();
        let mut missed: Vec<_> = (0..self.ratings.len()).filter(|&field| plan.rooms[field].is_none()).collect();
        missed.sort_by(|&a, &b| self.ratings[b].worth.total_cmp(&self.ratings[a].worth));
        for field in missed.into_iter().take(if plan.complete { 0 } else { RETRIED_FIELDS }) {
            favoured.push(field);
            match self.greedy(tokens, optional, &favoured) {
                better if better.1 > gain => (plan, gain) = better,
                _ => _ = favoured.pop(),
            }
        }
        plan
    }

    /// Takes the steps in order of gain per token, those for `favoured` fields first. Also gives the total gain.
    fn greedy(&mut self, tokens: usize, mut optional: usize, favoured: &[FieldId]) -> (Plan, f32) {
        let fields = 0..self.ratings.len();
        let mut plan = Plan { rooms: vec![None; fields.len()], cut: Vec::new(), complete: true, tokens: 0 };
        let first_step = |field| {
            let step = self.step(field, 0)?;
            Some(if favoured.contains(&field) { Step { gain_per_token: f32::MAX, ..step } } else { step })
        };
        let mut steps: BinaryHeap<_> = fields.filter_map(first_step).collect();
        let mut total_gain = 0.0;
        while let Some(Step { field, stage, tokens: added, gain, .. }) = steps.pop() {
            if stage == 0 && plan.rooms[field].is_some() {
                continue;
            }
            let partner = self.ratings[field].partner.filter(|&partner| plan.rooms[partner].is_none());
            let partner = partner.and_then(|partner| self.step(partner, 0));
            let (added, gain) =
                partner.as_ref().map_or((added, gain), |other| (added + other.tokens, gain + other.gain));
            let optional_cost = if self.ratings[field].worth < ESSENTIAL { added } else { 0 };
            if plan.tokens + added > tokens || optional_cost > optional {
                plan.complete = false;
                continue;
            }
            plan.tokens += added;
            optional -= optional_cost;
            total_gain += gain;
            plan.rooms[field] = Some(STAGES[stage].0);
            plan.cut.retain(|&other| other != field);
            if let Some(Step { field: partner, .. }) = partner {
                plan.rooms[partner] = Some(BRIEF);
                plan.cut.extend(self.cost(partner, 0).filter(|cost| cost.cut).map(|_| partner));
            }
            if self.cost(field, stage).is_some_and(|cost| cost.cut) {
                plan.cut.push(field);
                steps.extend(self.step(field, stage + 1));
            }
        }
        plan.cut.sort_by(|&a, &b| self.ratings[b].worth.total_cmp(&self.ratings[a].worth));
        (plan, total_gain)
    }

    fn step(&mut self, field: FieldId, stage: usize) -> Option<Step> {
        let worth = Some(self.ratings[field].worth * STAGES.get(stage)?.1).filter(|&worth| worth > 0.0)?;
        let paid = stage.checked_sub(1).and_then(|before| self.cost(field, before)).map_or(0, |cost| cost.tokens);
        let tokens = self.cost(field, stage)?.tokens.saturating_sub(paid);
        // Squared, or else a crowd of cheap trifles would push out a long title or identifier.
        let gain = worth * worth;
        Some(Step { gain_per_token: gain / (tokens as f32 + 1.0), gain, field, stage, tokens })
    }

    fn cost(&mut self, field: FieldId, stage: usize) -> Option<Cost> {
        *self.costs.entry((field, stage)).or_insert_with(|| (self.cost_of)(field, STAGES[stage].0))
    }
}

/// Calls `attempt` with an allowance that is corrected each time, until its text fits in `budget`. If it does not even
/// with none, that text is the error.
///
/// Costs are estimates, since tokens merge across the parts of a text. This is what makes the budget exact.
pub(crate) fn fit_allowance<T: AsRef<str>>(
    budget: usize,
    mut allowance: usize,
    mut attempt: impl FnMut(usize) -> T,
) -> Result<T, T> {
    let mut margin = 0;
    loop {
        let outcome = attempt(allowance);
        let tokens = count_tokens(outcome.as_ref());
        if tokens <= budget {
            // A first attempt may have left room for one more field.
            let fuller = (margin == 0 && tokens < budget).then(|| attempt(allowance.saturating_add(budget - tokens)));
            return Ok(fuller.filter(|fuller| fits(fuller.as_ref(), budget)).unwrap_or(outcome));
        } else if allowance == 0 {
            return Err(outcome);
        }
        allowance = allowance.saturating_sub(tokens - budget + margin);
        margin = margin * 2 + 1;
    }
}
