//! Progress on stderr: a bar at a terminal, and now and then a line in a log.

use std::cell::Cell;
use std::time::{Duration, Instant};

use apilens_gateway::Gateway;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Meter {
    bar: ProgressBar,
    last_line: Cell<Option<Instant>>,
}

impl Meter {
    pub fn new(label: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
        let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar: bar.with_message(label).with_finish(ProgressFinish::AndClear), last_line: Cell::new(None) }
    }

    pub fn show(&self, done: usize, all: usize) {
        self.bar.set_length(all as u64);
        self.bar.set_position(done as u64);
        if self.bar.is_hidden() && self.last_line.get().is_none_or(|last| last.elapsed() > LINE_INTERVAL) {
            tracing::info!("{}: {done} of {all}", self.bar.message());
            self.last_line.set(Some(Instant::now()));
        }
    }
}

/// Makes the vectors that are missing, if an embedding model is named.
pub async fn embed(gateway: &Gateway) -> anyhow::Result<()> {
    let meter = Meter::new("embedding");
    Ok(gateway.embed(|done, all| meter.show(done, all)).await?)
}
