//! Shows a list as a table of its most telling fields, with each value that all rows share said once.

use super::frame::Draft;
use super::listing::{Listing, fill};
use super::omitted::Omitted;
use super::record::Pruning;
use super::value::{OF_STRINGS, Place, line, quoted_literal, write_cell, write_json, write_name, write_quoted};
use crate::json::{Joined, Kind};
use crate::rank::plan::{Cost, Plan, Planner, WHOLE, fit_allowance};
use crate::rank::survey::{FieldId, Leaf, ROW, Scope, Survey};
use crate::rank::worth::{FieldsOf, Rating, rate};
use crate::records::Row;
use crate::selection::VALUE_COLUMN;
use crate::tokens::count_tokens;

/// Fields are given up to show this many rows, and rows beyond it are given up to show fields.
const USUAL_ROWS: usize = 20;

/// A row with fewer tokens than this says too little, so a small budget gets fewer rows.
const LEAST_ROW_TOKENS: usize = 24;

/// How many items of an array of objects a cell draws on.
const ITEMS_IN_A_CELL: usize = 3;

/// With fewer strings that look like numbers, their quotes cost no more than saying so in the header.
const LEAST_QUOTED: usize = 5;

/// A shared value is so cheap that, at full worth, every trifle would be shown before any column.
const SHARED_WORTH: f32 = 0.4;

pub(crate) fn view(listing: &Listing) -> Draft {
    let budget = listing.frame.budget;
    let around = count_tokens(&listing.opening(1, true, Some("name".into()))) + Omitted::reserve(budget);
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
    let fitted = Pruning::new(value, FieldsOf::Record, &listing.records.path, frame.hints()).fit(frame.budget, |row| {
        let example = row.example().map(|field| listing.path_in_first_row(field.trim_start_matches(VALUE_COLUMN)));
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
    has_columns: bool,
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
        let scope = Scope { items: ITEMS_IN_A_CELL, ..Scope::default() };
        let survey = Survey::of_rows(listing.records, listing.rows().take(rows), scope);
        let mut ratings = rate(&survey, FieldsOf::Rows, &listing.records.path, listing.frame.hints());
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
                rating.worth *= SHARED_WORTH;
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

    /// `None` if this many rows leave no room for a column.
    fn fit(&self, allowance: usize) -> Option<Draft> {
        let mut planner = Planner::new(&self.ratings, |field, room| Some(self.cost(field, room)));
        let plan = planner.plan(allowance, allowance);
        if plan.complete && self.survey.rows < self.listing.remaining() {
            // A little too many, since those that do not fit are dropped.
            let rows = self.survey.rows * (allowance + allowance / 4) / plan.tokens.max(1);
            if let Some(draft) = Table::new(self.listing, rows.min(allowance)).whole_rows(self.survey.rows) {
                return Some(draft);
            }
        }
        let settled = fit_allowance(self.listing.frame.budget, allowance, |allowance| {
            let plan = planner.plan(allowance, allowance);
            let lines: String = (0..self.survey.rows).map(|row| self.line(&plan, row).0).collect();
            let draft = self.draft(&plan, self.survey.rows, &lines);
            Attempt { draft, has_columns: self.columns(&plan).next().is_some() }
        });
        settled.ok().filter(|attempt| attempt.has_columns).map(|attempt| attempt.draft)
    }

    /// As many rows as fit with every field whole, if they are more than `least`.
    fn whole_rows(&self, least: usize) -> Option<Draft> {
        let rooms = self.ratings.iter().map(|rating| (rating.worth > 0.0).then_some(WHOLE)).collect();
        let plan = Plan { rooms, cut: Vec::new(), complete: true, tokens: 0 };
        let lines = (0..self.survey.rows).map(|row| self.line(&plan, row));
        let lines = lines.map_while(|(line, cut)| (!cut).then_some(line));
        fill(self.listing.frame.budget, lines, least + 1, |shown, lines| self.draft(&plan, shown, lines))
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
        let mut text = self.listing.opening(shown, lossy, example.map(|field| self.listing.path_in_each_row(field)));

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

    /// A row's cells and its line break, and whether any was cut.
    fn line(&self, plan: &Plan, row: usize) -> (String, bool) {
        let mut cut = false;
        let line = line(self.columns(plan), |out, (field, room), place| {
            cut |= self.write_cell(out, field, row, room, place);
        });
        (line, cut)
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
                let cut = leaves.iter().fold(false, |cut, leaf| write_json(array.item(), leaf.node, room) | cut);
                if let Some(unseen @ 1..) = leaves.iter().filter_map(|leaf| leaf.unseen).max() {
                    write_quoted(array.item(), "", unseen);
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
    let same = |a: &Leaf, b: &Leaf| a.node.raw() == b.node.raw() && a.unseen == b.unseen;
    let cells = || leaves.chunk_by(|a, b| a.row == b.row);
    let first = cells().next().unwrap_or_default();
    cells().all(|cell| cell.len() == first.len() && cell.iter().zip(first).all(|(a, b)| same(a, b)))
        && cells().count() == rows
        && rows > 1
}
