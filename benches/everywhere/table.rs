//! Times rows, and prints them.

use std::time::{Duration, Instant};

use indexmap::IndexMap;

const TIME_PER_ROW: Duration = Duration::from_millis(600);

pub struct Table {
    /// Only rows whose name holds one of these are timed, if there are any.
    words: Vec<String>,
    rows: IndexMap<String, Vec<Duration>>,
}

impl Table {
    pub fn new(words: impl Iterator<Item = String>) -> Self {
        Self { words: words.collect(), rows: IndexMap::new() }
    }

    /// Adds the median time of `work` to the row of this name.
    pub fn time(&mut self, name: &str, mut work: impl FnMut()) {
        if !self.words.is_empty() && !self.words.iter().any(|word| name.contains(word)) {
            return;
        }
        work();
        let (began, mut times) = (Instant::now(), vec![]);
        while times.len() < 3 || began.elapsed() < TIME_PER_ROW && times.len() < 200 {
            let start = Instant::now();
            work();
            times.push(start.elapsed());
        }
        times.sort();
        self.rows.entry(name.into()).or_default().push(times[times.len() / 2]);
    }

    pub fn print(&self, [small, usual, large]: [&str; 3]) {
        println!("\n{:<64}{small:>10}{usual:>10}{large:>10}{:>8}", "ms", "growth");
        for (name, times) in &self.rows {
            let cells: String = times.iter().map(|time| format!("{:>10.2}", time.as_secs_f64() * 1e3)).collect();
            println!("{name:<64}{cells}{:>8.1}", times[2].div_duration_f64(times[1]));
        }
    }
}
