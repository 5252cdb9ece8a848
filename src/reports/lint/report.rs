//! Findings by rule, with what is most worth fixing first.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::rule::{Finding, Severity};
use crate::app::table::{Table, sections};
use crate::app::units::{count, counted};

/// How many different messages, and places for each, a rule shows unless all are asked for.
const FEW: usize = 3;

pub struct Report {
    title: String,
    findings: Vec<Finding>,
}

impl Report {
    pub fn new(title: String, mut findings: Vec<Finding>) -> Self {
        findings.sort_by_key(|finding| (Reverse(finding.severity), finding.rule));
        Self { title, findings }
    }

    pub fn count(&self, admits: impl Fn(Severity) -> bool) -> usize {
        self.findings.iter().filter(|finding| admits(finding.severity)).count()
    }

    /// The findings of each rule and severity. None is empty.
    fn groups(&self) -> impl Iterator<Item = &[Finding]> {
        self.findings.chunk_by(|a, b| (a.rule, a.severity) == (b.rule, b.severity))
    }

    pub fn json(&self) -> Value {
        let rules = self.groups().map(|group| {
            let Finding { rule, severity, .. } = group[0];
            json!({"rule": rule, "severity": severity, "count": group.len(), "problem": rule.about().problem})
        });
        let findings = self.findings.iter().map(|Finding { rule, severity, place, message }| {
            json!({"rule": rule, "severity": severity, "place": place, "message": message, "fix": rule.about().fix})
        });
        json!({
            "errors": self.count(|severity| severity == Severity::Error),
            "warnings": self.count(|severity| severity == Severity::Warning),
            "notes": self.count(|severity| severity == Severity::Note),
            "rules": rules.collect::<Value>(),
            "findings": findings.collect::<Value>(),
        })
    }

    pub fn text(&self, shows_all: bool) -> String {
        let totals = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|wanted| counted(self.count(|severity| severity == wanted), &wanted.to_string()));
        let rows = self.groups().map(|group| {
            let Finding { rule, severity, .. } = group[0];
            [count(group.len()), severity.to_string(), rule.to_string(), rule.about().problem.into()]
        });
        let overview = Table::new(["found", "severity", "rule", "problem"], 1, rows)
            .titled(&format!("{}; {}", self.title, totals.join(", ")))
            .unwrap_or_else(|| format!("{}; no findings", self.title));
        let most = if shows_all { usize::MAX } else { FEW };
        sections([overview].into_iter().chain(self.groups().map(|group| details(group, most))).map(Some))
    }
}

/// A rule's fix, and its most repeated messages with their places.
fn details(group: &[Finding], most: usize) -> String {
    let Finding { rule, severity, .. } = group[0];
    let mut repeats: IndexMap<&str, Vec<&str>> = IndexMap::new();
    group.iter().for_each(|finding| repeats.entry(&finding.message).or_default().push(&finding.place));
    repeats.sort_by(|_, a, _, b| b.len().cmp(&a.len()));

    let (mut lines, mut shown) = (vec![format!("{severity} {rule}: {}", rule.about().fix)], 0);
    // A rule with one message has room for more of its places.
    let most_places = if repeats.len() == 1 || most > FEW { most } else { 1 };
    for (message, places) in repeats.iter().take(most) {
        match places.as_slice() {
            [only] => lines.push(format!("  {only}: {message}")),
            [first, rest @ ..] if most_places == 1 => {
                lines.push(format!("  {first} and {} more: {message}", count(rest.len())));
            }
            _ => {
                lines.push(format!("  {message}:"));
                lines.extend(places.iter().take(most_places).map(|place| format!("    {place}")));
            }
        }
        shown += places.len().min(most_places);
    }
    if shown < group.len() {
        lines.push(format!("  --rule {rule} shows all {}", count(group.len())));
    }
    lines.join("\n")
}
