//! Shows a list as a table of its most telling fields, with each value that all rows share said once.

use super::frame::{Draft, Frame};
use super::listing::{Listing, fill};
use super::omitted::Omitted;
use super::record::Pruning;
use super::value::{OF_STRINGS, Place, line, quoted_literal, write_cell, write_json, write_lost_items, write_name};
use crate::goal::Spending;
use crate::json::{Joined, Kind};
use crate::rank::plan::{BRIEF, Cost, EXCERPT, Plan, Planner, WHOLE, fit_allowance};
use crate::rank::survey::{EmptyValues, FieldId, Leaf, ROW, Scope, Survey};
use crate::rank::worth::{FEW_ROWS, FieldsOf, Rating, USUAL_ROWS, rate};
use crate::records::Row;
use crate::selection::VALUE_COLUMN;
use crate::tokens::count_tokens;

/// A row with fewer tokens than this says too little, so a small budget gets fewer rows.
const LEAST_ROW_TOKENS: usize = 24;

/// How many items of an array of objects a cell draws on.
const ITEMS_IN_A_CELL: usize = 3;

/// With fewer strings that look like numbers, their quotes cost no more than saying so in the header.
const LEAST_QUOTED: usize = 5;

/// The characters that a sparing table of many rows shows of each long text.
const LINE: usize = 100;

/// A shared value is so cheap that, at full worth, every trifle would be shown before any column.
const SHARED_WORTH: f32 = 0.4;

pub(crate) fn view(listing: &Listing) -> Draft {
    let budget = listing.frame.budget;
    if listing.frame.goal.spending == Spending::Everything && listing.remaining() > 1 {
        return Table::new(listing, listing.remaining()).without_boilerplate();
    }
    let around = count_tokens(&listing.opening(1, true, None)) + Omitted::reserve(budget);
    let allowance = budget.saturating_sub(around);
    let mut rows = listing.remaining().min(USUAL_ROWS).min((allowance / LEAST_ROW_TOKENS).max(2));
    // One array of cells still needs the header to name them.
    while rows > usize::from(listing.records.heading.is_empty()) {
        match Table::new(listing, rows).fit(allowance) {
            Some(draft) => return draft,
            None => rows /= 2,
        }
    }
    single_row(listing)
}

/// One row is shown as a record, which a table of one line would only obscure.
fn single_row(listing: &Listing) -> Draft {
    let frame = listing.frame;
    let Some(Row { key, value }) = listing.rows().next() else {
        let lossy = listing.is_lossy(0);
        let text = listing.opening(0, lossy, None).trim_end().to_owned() + &listing.closing(Omitted::default());
        return frame.clip(Draft { text, lossy });
    };
    let fitted = Pruning::new(value, FieldsOf::Record, &listing.records.path, frame.goal).fit(frame.budget, |row| {
        let example = row.example().map(|field| listing.path_in_row(0, field.trim_start_matches(VALUE_COLUMN)));
        let mut text = listing.opening(1, listing.is_lossy(1) || row.is_lossy(), example);
        match key {
            Some(key) => {
                let mut map = Joined::object(&mut text);
                map.member(&key.text()).push_str(&row.json);
                map.mark_lost(listing.records.len - 1);
            }
            None => text.push_str(&row.json),
        }
        text + &listing.closing(row.omitted.clone())
    });
    frame.clip(Draft { lossy: listing.is_lossy(1) || fitted.pruned.is_lossy(), text: fitted.text })
}

struct Attempt {
    draft: Draft,
    /// It has a column, and every field that was asked for by name.
    is_enough: bool,
}

impl AsRef<str> for Attempt {
    fn as_ref(&self) -> &str {
        &self.draft.text
    }
}

struct Table<'t> {
    listing: &'t Listing<'t>,
    survey: Survey<'t>,
    ratings: Vec<Rating>,
    /// Whether each field has the same value in every row.
    shared: Vec<bool>,
    /// Whether each field's column is marked [`OF_STRINGS`].
    of_strings: Vec<bool>,
    /// The fields that are not shared, in the order of their columns.
    varying: Vec<FieldId>,
}

impl<'t> Table<'t> {
    fn new(listing: &'t Listing<'t>, rows: usize) -> Self {
        let goal = listing.frame.goal;
        let mut scope = Scope { items: ITEMS_IN_A_CELL, source: goal.source, ..Scope::default() };
        if goal.spending == Spending::Everything {
            scope = Scope { items: usize::MAX, empty_values: EmptyValues::All, outer_arrays_only: true, ..scope };
        }
        let survey = Survey::of_rows(listing.records, listing.rows().take(rows), scope);
        let mut ratings = rate(&survey, FieldsOf::Rows, &listing.records.path, listing.frame.goal);
        let mut shared: Vec<_> = survey.fields.iter().map(|field| is_shared(&field.leaves, survey.rows)).collect();
        // Rows that are all alike still need a column.
        let offered = || (0..ratings.len()).filter(|&field| ratings[field].worth > 0.0);
        if offered().all(|field| shared[field])
            && let Some(best) = offered().max_by(|&a, &b| ratings[a].worth.total_cmp(&ratings[b].worth))
        {
            shared[best] = false;
        }
        let mut varying = Vec::new();
        for (field, rating) in ratings.iter_mut().enumerate().filter(|(_, rating)| rating.worth > 0.0) {
            if shared[field] {
                rating.worth *= if rating.is_named { 1.0 } else { SHARED_WORTH };
            } else {
                varying.push(field);
            }
        }
        // What names a row comes first. Columns with gaps come last, where a reader need not count tabs past them.
        let has_gaps = |field: FieldId| survey.fields[field].rows() < survey.rows;
        varying.sort_by_cached_key(|&field| (has_gaps(field), !ratings[field].names_record, field == ROW));
        let of_strings = survey.fields.iter().map(|field| saves_quotes(&field.leaves)).collect();
        Self { listing, survey, ratings, shared, of_strings, varying }
    }

    /// Every row and field but boilerplate. Only very long text is shortened.
    fn without_boilerplate(&self) -> Draft {
        let is_long =
            |field: FieldId| self.survey.fields[field].leaves.iter().any(|leaf| leaf.node.raw().len() > 2 * EXCERPT);
        let is_cut = |field: FieldId| self.ratings[field].is_prose && !self.ratings[field].is_named && is_long(field);
        self.all_rows(&self.with_cuts(Plan::of_all(&self.ratings, |field| if is_cut(field) { EXCERPT } else { WHOLE })))
    }

    /// `None` if this many rows leave no room for a column, or for a field that was asked for.
    fn fit(&self, allowance: usize) -> Option<Draft> {
        self.with_more_rows(allowance).or_else(|| self.fit_fields(allowance, |field| self.ratings[field].is_named))
    }

    /// The best choice of fields for all of its rows, if that has those which are `needed`.
    fn fit_fields(&self, allowance: usize, needed: impl Fn(FieldId) -> bool) -> Option<Draft> {
        let mut planner =
            Planner::new(&self.ratings, |field, room| (room <= self.most_room(field)).then(|| self.cost(field, room)));
        let fitted = fit_allowance(self.listing.frame.budget, allowance, |allowance| {
            let plan = planner.plan(allowance, allowance);
            let has_needed = (0..self.ratings.len()).all(|field| plan.rooms[field].is_some() || !needed(field));
            let is_enough = has_needed && self.columns(&plan).next().is_some();
            Attempt { draft: self.all_rows(&plan), is_enough }
        });
        fitted.ok().filter(|attempt| attempt.is_enough).map(|attempt| attempt.draft)
    }

    /// A sparing table does not spend what is left of the budget on more of a text that it cannot show whole.
    fn most_room(&self, field: FieldId) -> usize {
        let Frame { goal, budget, .. } = *self.listing.frame;
        let bytes = || self.survey.fields[field].leaves.iter().map(|leaf| leaf.node.raw().len()).sum::<usize>();
        match self.survey.rows {
            _ if goal.spending != Spending::Sparing || self.ratings[field].is_named || bytes() / 3 <= budget => WHOLE,
            ..=FEW_ROWS => EXCERPT,
            _ => LINE,
        }
    }

    /// A longer table with every field of any worth, in which long text gives way to the rows.
    fn with_more_rows(&self, allowance: usize) -> Option<Draft> {
        let (listing, remaining) = (self.listing, self.listing.remaining());
        if self.survey.rows == remaining {
            return None;
        }
        let brief = self.brief_plan();
        let add_cost =
            |sum: usize, (field, room)| Some(sum + self.cost(field, room).tokens).filter(|&sum| sum <= allowance);
        let tokens = brief.shown().try_fold(1, add_cost)?;
        // A little too many, since those that do not fit are dropped.
        let rows = (self.survey.rows.saturating_mul(allowance.saturating_add(allowance / 4)) / tokens).min(allowance);
        // More of a list that stays unfinished is worth its tokens only if no field gives way to them.
        let may_stay_unfinished = listing.frame.goal.spending != Spending::Sparing || self.shows_all_fields(brief);
        let longer = (rows >= remaining || may_stay_unfinished).then(|| Table::new(listing, rows))?;
        if rows >= remaining
            && let Some(draft) = longer.fit_fields(allowance, |field| longer.ratings[field].worth > 0.0)
        {
            return Some(draft);
        }
        let plan = may_stay_unfinished.then(|| longer.with_cuts(longer.brief_plan()))?;
        let lines = (0..longer.survey.rows).map(|row| longer.line(&plan, row));
        fill(listing.frame.budget, lines, self.survey.rows + 1, |shown, lines| longer.draft(&plan, shown, lines))
    }

    /// Whether `plan` cuts no value, and leaves out none of the rows' own fields but links.
    fn shows_all_fields(&self, plan: Plan) -> bool {
        let plan = self.with_cuts(plan);
        plan.cut.is_empty() && Omitted::new(&self.survey, &self.ratings, &plan).paths().next().is_none()
    }

    /// Every field of any worth, with only the start of long text.
    fn brief_plan(&self) -> Plan {
        let is_brief = |rating: Rating| rating.is_prose && !rating.is_named;
        Plan::of_all(&self.ratings, |field| {
            if is_brief(self.ratings[field]) { BRIEF } else { self.most_room(field).max(EXCERPT) }
        })
    }

    /// The plan with the fields that it shortens, which one that was made without costs does not know.
    fn with_cuts(&self, plan: Plan) -> Plan {
        let is_cut = |&(field, room): &(FieldId, usize)| {
            let may_be_cut = self.survey.fields[field].leaves.iter().any(|leaf| leaf.node.raw().len() > room);
            may_be_cut
                && (0..self.survey.rows).any(|row| self.write_cell(&mut String::new(), field, row, room, Place::Later))
        };
        Plan { cut: plan.shown().filter(is_cut).map(|(field, _)| field).collect(), ..plan }
    }

    fn all_rows(&self, plan: &Plan) -> Draft {
        let lines: String = (0..self.survey.rows).map(|row| self.line(plan, row)).collect();
        self.draft(plan, self.survey.rows, &lines)
    }

    fn cost(&self, field: FieldId, room: usize) -> Cost {
        let mut column = String::from("\t");
        column.push_str(&self.name(field));
        let (rows, place) = if self.shared[field] { (1, Place::Note) } else { (self.survey.rows, Place::Later) };
        let mut cut = false;
        for row in 0..rows {
            // An empty cell's tab mostly merges with the next one.
            if !self.leaves(field, row).is_empty() {
                column.push('\t');
                cut |= self.write_cell(&mut column, field, row, room, place);
            }
        }
        Cost { tokens: count_tokens(&column), cut }
    }

    fn draft(&self, plan: &Plan, shown: usize, lines: &str) -> Draft {
        let omitted = Omitted::new(&self.survey, &self.ratings, plan);
        let cut = plan.cut.first().copied().or_else(|| self.with_unseen_items(plan)).map(|field| self.name(field));
        let lossy = self.listing.is_lossy(shown) || cut.is_some() || !omitted.is_empty();
        let example = cut.or_else(|| omitted.paths().next());
        let mut text =
            self.listing.opening(shown, lossy, example.and_then(|field| self.listing.path_in_each_row(field)));

        let mut shared = String::new();
        for (field, room) in plan.shown().filter(|&(field, _)| self.shared[field]) {
            shared.push(' ');
            write_name(&mut shared, &self.name(field), Place::Note);
            shared.push('=');
            self.write_cell(&mut shared, field, 0, room, Place::Note);
        }
        if !shared.is_empty() {
            text.push_str(&format!("in all {shown} rows:{shared}\n"));
        }
        let header = line(self.columns(plan), |out, (field, _), place| {
            write_name(out, &self.name(field), place);
            out.push_str(if self.of_strings[field] { OF_STRINGS } else { "" });
        });
        Draft { text: self.listing.table(&text, &header, lines, omitted), lossy }
    }

    /// A shown field that lies in an array with more items than its cell draws on.
    fn with_unseen_items(&self, plan: &Plan) -> Option<FieldId> {
        let has_unseen = |field: FieldId| self.survey.fields[field].leaves.iter().any(|leaf| leaf.unseen > Some(0));
        plan.shown().map(|(field, _)| field).find(|&field| has_unseen(field))
    }

    fn columns(&self, plan: &Plan) -> impl Iterator<Item = (FieldId, usize)> {
        self.varying.iter().filter_map(|&field| Some((field, plan.rooms[field]?)))
    }

    /// A row's cells and its line break.
    fn line(&self, plan: &Plan, row: usize) -> String {
        line(self.columns(plan), |out, (field, room), place| _ = self.write_cell(out, field, row, room, place))
    }

    fn write_cell(&self, out: &mut String, field: FieldId, row: usize, room: usize, place: Place) -> bool {
        match self.leaves(field, row) {
            [] => false,
            [Leaf { node, unseen: None, .. }] => match quoted_literal(*node) {
                Some(text) if self.of_strings[field] && place != Place::Note && text.len() <= room => {
                    out.push_str(text);
                    false
                }
                _ => write_cell(out, *node, room, place),
            },
            leaves => {
                let mut array = Joined::array(out);
                let (mut cut, mut written) = (false, 0);
                for leaf in leaves {
                    // Items that lack the field keep their places, so that the columns of one array line up.
                    (written..leaf.item).for_each(|_| array.item().push_str("null"));
                    written = written.max(leaf.item) + 1;
                    cut |= write_json(array.item(), leaf.node, room);
                }
                if let Some(unseen @ 1..) = leaves.iter().filter_map(|leaf| leaf.unseen).max() {
                    write_lost_items(array.item(), unseen);
                }
                cut
            }
        }
    }

    fn leaves(&self, field: FieldId, row: usize) -> &[Leaf<'t>] {
        let leaves = &self.survey.fields[field].leaves;
        &leaves[leaves.partition_point(|leaf| leaf.row < row)..leaves.partition_point(|leaf| leaf.row <= row)]
    }

    fn name(&self, field: FieldId) -> String {
        if field == ROW { VALUE_COLUMN.to_owned() } else { self.survey.path(field) }
    }
}

fn saves_quotes(leaves: &[Leaf]) -> bool {
    leaves.iter().all(|leaf| leaf.node.kind() == Kind::String && leaf.unseen.is_none())
        && leaves.iter().filter_map(|leaf| quoted_literal(leaf.node)).nth(LEAST_QUOTED - 1).is_some()
}

fn is_shared(leaves: &[Leaf], rows: usize) -> bool {
    let same = |a: &Leaf, b: &Leaf| a.node.raw() == b.node.raw() && (a.unseen, a.item) == (b.unseen, b.item);
    let cells = || leaves.chunk_by(|a, b| a.row == b.row);
    let first = cells().next().unwrap_or_default();
    cells().all(|cell| cell.len() == first.len() && cell.iter().zip(first).all(|(a, b)| same(a, b)))
        && cells().count() == rows
        && rows > 1
}
