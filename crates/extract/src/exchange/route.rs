//! What a route decides about every request that reaches it.

use crate::eval::{Evaluator, Regex, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    Method,
    Path,
    /// The path below the place where the running handler is mounted.
    LocalPath,
    Url,
    Settings,
}

/// A question that a handler asks about a [`Fact`].
#[derive(Clone, Copy)]
pub enum Test<'a> {
    Equals(&'a str),
    StartsWith(&'a str),
    EndsWith(&'a str),
    Contains(&'a str),
    Matches(&'a Regex<'a>),
    HasSignature(u64),
}

/// The route that a handler is run for.
#[derive(Clone, Copy, Default)]
pub struct Route<'a> {
    /// In upper case.
    pub method: &'a str,
    /// With `:name` for each parameter.
    pub path: &'a str,
    pub local_path: &'a str,
    /// What the route tells its guards, with a signature that is the same for equal settings.
    pub settings: Option<(Value<'a>, u64)>,
}

impl<'a> Route<'a> {
    pub(super) fn answer(self, ev: &Evaluator<'a>, fact: Fact, test: Test<'a>) -> Option<bool> {
        let subject = match fact {
            Fact::Method => self.method,
            Fact::Path => self.path,
            Fact::LocalPath => self.local_path,
            Fact::Url => return None,
            Fact::Settings => "",
        };
        match test {
            Test::HasSignature(signature) => Some(self.settings.map_or(0, |(_, own)| own) == signature),
            Test::Equals(text) => Some(subject == text),
            Test::StartsWith(text) => Some(subject.starts_with(text)),
            Test::EndsWith(text) => Some(subject.ends_with(text)),
            Test::Contains(text) => Some(subject.contains(text)),
            // A parameter's real value may match where its name does not.
            Test::Matches(regex) => {
                Some(ev.compile(regex)?.is_match(subject)).filter(|found| *found || !subject.contains(':'))
            }
        }
    }
}
