//! Shows the fields of a list that were asked for. Their values stay whole and rows give way, except to long prose that is
//! named beside other fields.

use std::cell::OnceCell;

use super::frame::Draft;
use super::listing::{Listing, fill};
use super::omitted::Omitted;
use super::value::{LEAST_ROOM_FOR_END, line, write_cell, write_json, write_lost_items, write_name};
use crate::json::{Joined, Node};
use crate::path::Found;
use crate::rank::plan::{EXCERPT, SENTENCES};
use crate::rank::values::Form;
use crate::rank::worth::USUAL_ROWS;
use crate::records::Row;
use crate::selection::{Column, VALUE_COLUMN};
use crate::tokens::{fits, most_bytes};

pub(crate) fn view(listing: &Listing, columns: &[Column]) -> Draft {
    let header = line(columns, |out, column, place| write_name(out, column.name, place));
    let table = Table { listing, columns, header };
    let Some(first) = listing.rows().next() else { return listing.frame.clip(table.compose(0, "", None).draft) };
    let whole = table.filled(None);
    let shortened = table.with_prose_shortened(whole.as_ref().map_or(0, |whole| whole.rows));
    shortened.or(whole).map_or_else(|| table.part_of(first), |shown| shown.draft)
}

/// A draft, and how many rows it has.
struct Shown {
    draft: Draft,
    rows: usize,
}

impl AsRef<str> for Shown {
    fn as_ref(&self) -> &str {
        &self.draft.text
    }
}

/// The characters that values may take.
#[derive(Clone, Copy)]
struct Room {
    any: usize,
    prose: Option<usize>,
}

impl Room {
    fn of(self, node: Node) -> usize {
        self.prose.filter(|_| is_long_prose(node)).unwrap_or(self.any)
    }
}

struct Table<'t> {
    listing: &'t Listing<'t>,
    columns: &'t [Column<'t>],
    header: String,
}

impl Table<'_> {
    /// As many rows as fit, with each text within `prose` characters if that is given.
    fn filled(&self, prose: Option<usize>) -> Option<Shown> {
        let budget = self.listing.frame.budget;
        let first_cut = OnceCell::new();
        let lines = self.listing.rows().enumerate().map_while(|(index, row)| {
            let (line, cut) = self.line(row, Room { any: most_bytes(budget), prose });
            if let Some(column) = cut {
                first_cut.get_or_init(|| (index, column));
            }
            (cut.is_none() || prose.is_some()).then_some(line)
        });
        fill(budget, lines, 1, |rows, lines| {
            self.compose(rows, lines, first_cut.get().copied().filter(|&(index, _)| index < rows))
        })
    }

    /// More than the `whole_rows` that fit whole: all of them or else the usual number, with as much prose as allows.
    fn with_prose_shortened(&self, whole_rows: usize) -> Option<Shown> {
        let remaining = self.listing.remaining();
        let has_prose = |row| self.columns.iter().any(|column| holds_long_prose(&column.of(row)));
        let may_gain = self.listing.frame.goal.shortens_prose()
            && whole_rows < remaining
            && self.listing.rows().take(whole_rows + 1).any(has_prose);
        let briefest = may_gain.then(|| self.filled(Some(LEAST_ROOM_FOR_END)))??;
        let wanted = if briefest.rows == remaining { remaining } else { briefest.rows.min(USUAL_ROWS) };
        let mut fuller = [EXCERPT, SENTENCES].into_iter().filter_map(|room| self.filled(Some(room)));
        (wanted > whole_rows).then(|| fuller.find(|shown| shown.rows >= wanted).unwrap_or(briefest))
    }

    /// As much as fits of the `first` row, which is too large to be shown whole.
    fn part_of(&self, first: Row) -> Draft {
        let frame = self.listing.frame;
        let within = |any, least_cut| {
            let (line, cut) = self.line(first, Room { any, prose: None });
            self.compose(1, &line, cut.or(least_cut).map(|column| (0, column))).draft
        };
        let smaller = |&room: &usize| (room > 0).then_some(room / 5 * 4);
        let rooms = std::iter::successors(Some(frame.budget.saturating_mul(6)), smaller);
        let fitting = rooms.map(|room| within(room, None)).find(|draft| fits(&draft.text, frame.budget));
        fitting.unwrap_or_else(|| frame.clip(within(0, self.columns.first())))
    }

    /// `cut` is the row and the column of the first value that was shortened.
    fn compose(&self, rows: usize, lines: &str, cut: Option<(usize, &Column)>) -> Shown {
        let listing = self.listing;
        let lossy = listing.is_lossy(rows) || cut.is_some();
        let example = cut
            .map(|(row, column)| listing.path_in_row(row, if column.name == VALUE_COLUMN { "" } else { &column.path }));
        let text = listing.table(&listing.opening(rows, lossy, example), &self.header, lines, Omitted::default());
        Shown { draft: Draft { text, lossy }, rows }
    }

    /// A row's cells and its line break, and the first column that was cut.
    fn line(&self, row: Row, room: Room) -> (String, Option<&Column<'_>>) {
        let mut cut = None;
        let line = line(self.columns, |out, column, place| {
            let was_cut = match column.of(row) {
                Found::One(node) => write_cell(out, node, room.of(node), place),
                found => write_found(out, &found, room),
            };
            cut = cut.or(was_cut.then_some(column));
        });
        (line, cut)
    }
}

/// A paragraph that was asked for by name is worth more than a further row.
fn is_long_prose(node: Node) -> bool {
    node.raw().len() > EXCERPT && Form::of(node) == Form::Prose
}

fn holds_long_prose(found: &Found) -> bool {
    match found {
        Found::Nothing => false,
        Found::One(node) => is_long_prose(*node),
        Found::Each(items) => items.iter().any(holds_long_prose),
    }
}

fn write_found(out: &mut String, found: &Found, room: Room) -> bool {
    match found {
        Found::Nothing => out.push_str("null"),
        Found::One(node) => return write_json(out, *node, room.of(*node)),
        Found::Each(items) => {
            let (end, mut cut) = (out.len().saturating_add(room.any), false);
            let mut array = Joined::array(out);
            for (shown, item) in items.iter().enumerate() {
                let out = array.item();
                if shown > 0 && out.len() > end {
                    write_lost_items(out, items.len() - shown);
                    return true;
                }
                cut |= write_found(out, item, room);
            }
            return cut;
        }
    }
    false
}
