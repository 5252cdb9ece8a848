//! The rules, and what to do about each.

use std::fmt;

use crate::app::spelling;
use apilens_spec::prose::{one_line, shorten};
use clap::ValueEnum;
use serde::Serialize;

/// In the order in which they are worth fixing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    VendorLimit,
    Document,
    TooManyTools,
    MissingDescription,
    ConfusableTools,
    UnboundedList,
    EnumInProse,
    VagueName,
    UndescribedArgument,
    ShortDescription,
    NoReturns,
    NoUsage,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Could be clearer
    Note,
    /// Leads to wrong calls or wasted tokens
    Warning,
    /// Keeps a tool from working, or from being found
    Error,
}

pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// A tool, or a place in the document.
    pub place: String,
    /// It does not name the place, so that repeats have the same one.
    pub message: String,
}

/// What holds for all of a rule's findings.
pub struct About {
    pub severity: Severity,
    pub problem: &'static str,
    pub fix: &'static str,
}

impl Rule {
    /// A finding with this rule's usual severity.
    pub fn at(self, place: impl AsRef<str>, message: impl AsRef<str>) -> Finding {
        let clean = |text: &str| shorten(&one_line(text), 300);
        Finding {
            rule: self,
            severity: self.about().severity,
            place: clean(place.as_ref()),
            message: clean(message.as_ref()),
        }
    }

    pub fn about(self) -> About {
        use Severity::{Error, Note, Warning};
        let (severity, problem, fix) = match self {
            Self::VendorLimit => (
                Error,
                "a model vendor or host refuses or cuts it",
                "Bring it within the limit that the finding names.",
            ),
            Self::Document => (
                Error,
                "a fault in the document itself",
                "Mend the document; if it is not yours, patch it with --overlay.",
            ),
            Self::TooManyTools => (
                Warning,
                "more tools than a model chooses well among",
                "Serve them behind a search (--mode meta), or select some with --tag or --allow.",
            ),
            Self::MissingDescription => {
                (Error, "nothing says what the tool does", "Say what it does, when to use it and what it returns.")
            }
            Self::ConfusableTools => (
                Warning,
                "tools that read alike",
                "Say in each name and first line what sets it apart, or leave one out with --deny.",
            ),
            Self::UnboundedList => (
                Warning,
                "a list with no way to ask for less of it",
                "Add a limit and a cursor or page, or state the longest list with maxItems.",
            ),
            Self::EnumInProse => (
                Warning,
                "allowed values that only the text gives",
                "Declare them as an enum, so that a wrong one is caught before it is sent.",
            ),
            Self::VagueName => (
                Warning,
                "a name that could mean several things",
                "Name the thing and its form: order_id for id, user_email for user, query for q.",
            ),
            Self::UndescribedArgument => (
                Warning,
                "an argument that nothing explains",
                "Describe it: what it means, its form, and where its value comes from.",
            ),
            Self::ShortDescription => (
                Note,
                "a description of one line",
                "Add what a newcomer would get wrong: its limits, its side effects, what it needs first.",
            ),
            Self::NoReturns => (
                Note,
                "nothing says what comes back",
                "Give the response a schema, or add a sentence that starts with \"Returns\".",
            ),
            Self::NoUsage => (
                Note,
                "nothing says when to use it",
                "Add a sentence such as \"Use when …\", and name the tool to use otherwise.",
            ),
        };
        About { severity, problem, fix }
    }
}

impl Finding {
    pub fn rated(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spelling(self))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spelling(self))
    }
}
