//! Progress on stderr. It goes away when it is dropped.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// A line for work of unknown length. Only a terminal shows it.
pub fn spinner(message: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// For work that can be counted: a bar at a terminal, and now and then a line in a log.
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

    /// Says that `done` of `all` are done.
    pub fn show(&self, done: usize, all: usize) {
        self.bar.set_length(all as u64);
        self.bar.set_position(done as u64);
        if self.bar.is_hidden() && self.last_line.get().is_none_or(|last| last.elapsed() > LINE_INTERVAL) {
            tracing::info!("{}: {done} of {all}", self.bar.message());
            self.last_line.set(Some(Instant::now()));
        }
    }
}
