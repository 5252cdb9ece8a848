//! The figures of an evaluation, for a reader and as JSON.

use std::path::PathBuf;

use crate::app::table::Table;
use crate::app::units::count;
use apilens_spec::prose::{one_line, shorten};
use serde::Serialize;

/// Of reports and transcripts.
pub const FORMAT_VERSION: u32 = 1;

/// How one configuration did.
#[derive(Serialize)]
pub struct Run {
    /// `None` when search was scored alone, or the tasks were checked.
    pub model: Option<String>,
    pub mode: apilens_gateway::settings::Mode,
    /// What the tool list costs in every request.
    pub tool_tokens: usize,
    pub transcripts: Option<PathBuf>,
    pub tasks: Vec<Row>,
    pub totals: Split,
}

#[derive(Serialize)]
pub struct Row {
    pub id: String,
    pub held_out: bool,
    #[serde(flatten)]
    pub figures: Figures,
    /// Where search put the expected operation, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    pub faults: Vec<String>,
}

/// The figures of one task, or their sums.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Figures {
    Search { first: u64, top5: u64, result_tokens: u64 },
    Attempt { success: u64, calls: u64, errors: u64, input_tokens: u64, output_tokens: u64, result_tokens: u64 },
}

#[derive(Serialize)]
pub struct Split {
    main: Option<Total>,
    held_out: Option<Total>,
}

#[derive(Serialize)]
struct Total {
    tasks: usize,
    #[serde(flatten)]
    figures: Figures,
}

impl Figures {
    /// The first is what a task is judged by.
    fn columns(&mut self) -> Vec<(&'static str, &mut u64)> {
        match self {
            Self::Search { first, top5, result_tokens } => {
                vec![("first", first), ("top 5", top5), ("result tokens", result_tokens)]
            }
            Self::Attempt { success, calls, errors, input_tokens, output_tokens, result_tokens } => vec![
                ("success", success),
                ("calls", calls),
                ("errors", errors),
                ("tokens in", input_tokens),
                ("tokens out", output_tokens),
                ("result tokens", result_tokens),
            ],
        }
    }

    fn values(mut self) -> Vec<u64> {
        self.columns().into_iter().map(|(_, value)| *value).collect()
    }

    fn plus(mut self, other: Self) -> Self {
        self.columns().into_iter().zip(other.values()).for_each(|((_, sum), value)| *sum = sum.saturating_add(value));
        self
    }

    fn cells(self) -> impl Iterator<Item = String> {
        self.values().into_iter().map(count)
    }

    fn headings(mut self) -> Vec<String> {
        self.columns().into_iter().map(|(heading, _)| heading.into()).collect()
    }
}

impl Split {
    pub fn of(rows: &[Row]) -> Self {
        let total = |held_out| {
            let figures = rows.iter().filter(|row| row.held_out == held_out).map(|row| row.figures);
            Some(Total { tasks: figures.clone().count(), figures: figures.reduce(Figures::plus)? })
        };
        Self { main: total(false), held_out: total(true) }
    }

    fn groups(&self) -> impl Iterator<Item = (&'static str, bool, &Total)> {
        let groups = [("tasks", false, &self.main), ("held-out tasks", true, &self.held_out)];
        groups.into_iter().filter_map(|(title, held_out, total)| Some((title, held_out, total.as_ref()?)))
    }
}

pub fn text(runs: &[Run]) -> String {
    match runs {
        [first, second] => format!("A: {}\n\nB: {}\n\n{}", first.text(), second.text(), comparison(first, second)),
        _ => runs.iter().map(Run::text).collect(),
    }
}

impl Run {
    fn text(&self) -> String {
        let model = self.model.as_ref().map(|model| format!("{model}, ")).unwrap_or_default();
        let mode = self.mode;
        let mut parts = vec![format!("{model}{mode} mode, {} tokens of tools", count(self.tool_tokens))];
        for (title, held_out, total) in self.totals.groups() {
            let mut rows = vec![line(title, total.figures.headings(), "")];
            for row in self.tasks.iter().filter(|row| row.held_out == held_out) {
                rows.push(line(&row.id, row.figures.cells(), &shorten(&one_line(&row.faults.join("; ")), 300)));
            }
            rows.push(line(&format!("all {}", total.tasks), total.figures.cells(), ""));
            parts.push(table(rows));
        }
        parts.extend(self.transcripts.iter().map(|folder| format!("Transcripts: {}", folder.display())));
        parts.join("\n\n")
    }
}

fn comparison(a: &Run, b: &Run) -> String {
    let groups = a.totals.groups().zip(b.totals.groups()).map(|((title, held_out, before), (.., after))| {
        let pairs = before.figures.values().into_iter().zip(after.figures.values());
        let changes = pairs.map(|(before, after)| {
            format!("{}{}", if after < before { '-' } else { '+' }, count(after.abs_diff(before)))
        });
        let mut lines = vec![table(vec![
            line(&format!("{} {title}", before.tasks), before.figures.headings(), ""),
            line("A", before.figures.cells(), ""),
            line("B", after.figures.cells(), ""),
            line("change", changes, ""),
        ])];
        for (label, winner, loser) in [("A", a, b), ("B", b, a)] {
            let won = winner.tasks.iter().zip(&loser.tasks).filter(|(winner, loser)| {
                winner.held_out == held_out && winner.figures.values()[0] > loser.figures.values()[0]
            });
            let ids: Vec<_> = won.map(|(row, _)| &*row.id).collect();
            lines.extend((!ids.is_empty()).then(|| format!("Right only in {label}: {}", ids.join(", "))));
        }
        lines.join("\n")
    });
    groups.collect::<Vec<_>>().join("\n\n")
}

/// A row's label, its figures and a remark.
fn line(label: &str, figures: impl IntoIterator<Item = String>, remark: &str) -> Vec<String> {
    [label.into()].into_iter().chain(figures).chain([remark.into()]).collect()
}

fn table(lines: Vec<Vec<String>>) -> String {
    let remarks = lines[0].len() - 1;
    Table::of_rows(lines, 1..remarks).to_string()
}
