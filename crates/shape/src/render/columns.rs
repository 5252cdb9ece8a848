//! Shows the fields of a list that were asked for. Their values stay whole, and rows give way.

use super::frame::Draft;
use super::listing::{Listing, fill};
use super::omitted::Omitted;
use super::value::{line, write_cell, write_json, write_lost_items, write_name};
use crate::json::Joined;
use crate::path::Found;
use crate::records::Row;
use crate::selection::{Column, VALUE_COLUMN};
use crate::tokens::{fits, most_bytes};

pub(crate) fn view(listing: &Listing, columns: &[Column]) -> Draft {
    let budget = listing.frame.budget;
    let header = line(columns, |out, column, place| write_name(out, column.name, place));
    let compose = |shown: usize, lines: &str, cut: Option<&Column>| {
        let lossy = listing.is_lossy(shown) || cut.is_some();
        let field = cut.map(|column| if column.name == VALUE_COLUMN { "" } else { &column.path });
        let opening = listing.opening(shown, lossy, field.map(|field| listing.path_in_first_row(field)));
        Draft { text: listing.table(&opening, &header, lines, Omitted::default()), lossy }
    };
    let Some(first) = listing.rows().next() else { return listing.frame.clip(compose(0, "", None)) };

    let lines = listing.rows().map(|row| row_line(columns, row, most_bytes(budget)));
    let whole_lines = lines.map_while(|(line, cut)| cut.is_none().then_some(line));
    fill(budget, whole_lines, 1, |shown, lines| compose(shown, lines, None)).unwrap_or_else(|| {
        // Not even one row fits whole.
        let within = |room| {
            let (line, cut) = row_line(columns, first, room);
            compose(1, &line, cut)
        };
        let rooms = std::iter::successors(Some(budget.saturating_mul(6)), |&room| (room > 0).then_some(room / 5 * 4));
        let fitting = rooms.map(within).find(|draft| fits(&draft.text, budget));
        fitting.unwrap_or_else(|| {
            let (line, cut) = row_line(columns, first, 0);
            listing.frame.clip(compose(1, &line, cut.or(columns.first())))
        })
    })
}

/// A row's cells and its line break, and the first column that was cut.
fn row_line<'c>(columns: &'c [Column<'c>], row: Row, room: usize) -> (String, Option<&'c Column<'c>>) {
    let mut cut = None;
    let line = line(columns, |out, column, place| {
        let was_cut = match column.of(row) {
            Found::One(node) => write_cell(out, node, room, place),
            found => write_found(out, &found, room),
        };
        cut = cut.or(was_cut.then_some(column));
    });
    (line, cut)
}

fn write_found(out: &mut String, found: &Found, room: usize) -> bool {
    match found {
        Found::Nothing => out.push_str("null"),
        Found::One(node) => return write_json(out, *node, room),
        Found::Each(items) => {
            let (end, mut cut) = (out.len().saturating_add(room), false);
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
