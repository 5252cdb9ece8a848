//! Snapshots of the text that a model or a user reads.
//!
//! After a change of wording, run `cargo insta test --test it`, and then `cargo insta review`.

use std::fmt::Display;

use super::HANDLE;

/// What differs between runs or systems, and what a snapshot shows in its place.
pub const VARYING: [(&str, &str); 6] = [
    // A Windows path needs quotes in a shell.
    (r"'([A-Z]:\\[^' ]*)'", "$1"),
    (r"(?m)^.*scripts are off, since this system cannot confine them.*\n", ""),
    (HANDLE, "[HANDLE]"),
    (r"127\.0\.0\.1:\d{4,5}", "127.0.0.1:[PORT]"),
    (r"(?:[A-Z]:)?[/\\][\w/\\~?.-]*\.tmp\w{6}[/\\]", "[SANDBOX]/"),
    (r"apilens\.exe", "apilens"),
];

/// `insta::assert_snapshot!` without what varies. In a loop, every turn must give the same text.
macro_rules! snapshot {
    ($($arguments:tt)+) => {
        insta::with_settings!({
            filters => $crate::support::VARYING,
            omit_expression => true,
            prepend_module_to_snapshot => false,
        }, {
            insta::allow_duplicates!(insta::assert_snapshot!($($arguments)+))
        })
    };
}
pub(crate) use snapshot;

/// Each input after `>`, with what it gives below it.
pub fn transcript<I: Display, O: Display>(
    inputs: impl IntoIterator<Item = I>,
    mut give: impl FnMut(&I) -> O,
) -> String {
    inputs.into_iter().map(|input| format!("> {input}\n{}\n", give(&input).to_string().trim_end())).collect()
}
