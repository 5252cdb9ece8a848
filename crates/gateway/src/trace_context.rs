//! A caller's place in a distributed trace, as W3C Trace Context spells it.

use apilens_http::header::{HeaderMap, HeaderValue};

/// The most that the standard asks anyone to pass on.
const LONGEST_STATE: usize = 512;

/// A valid `traceparent`, and its `tracestate`. They go to the API unchanged.
#[derive(Clone, Debug)]
pub struct TraceContext {
    parent: HeaderValue,
    state: Option<HeaderValue>,
}

impl TraceContext {
    /// `None` when `parent` is malformed, which the standard says to ignore.
    pub fn new(parent: &str, state: Option<&str>) -> Option<Self> {
        let is_hex = |part: &str, length| {
            part.len() == length && part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        };
        let is_id = |part: &str, length| is_hex(part, length) && part.bytes().any(|byte| byte != b'0');
        let [version, trace, span, flags, ref later @ ..] = parent.split('-').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_known = is_hex(version, 2) && version != "ff" && (version != "00" || later.is_empty());
        (is_known && is_id(trace, 32) && is_id(span, 16) && is_hex(flags, 2)).then_some(())?;
        let state = state.filter(|state| state.len() <= LONGEST_STATE).and_then(|state| state.parse().ok());
        Some(Self { parent: parent.parse().ok()?, state })
    }

    /// A `traceparent` that is an argument of the call stays.
    pub(crate) fn add_to(&self, headers: &mut HeaderMap) {
        if !headers.contains_key("traceparent") {
            headers.insert("traceparent", self.parent.clone());
            if let Some(state) = &self.state {
                headers.insert("tracestate", state.clone());
            }
        }
    }
}
