//! What a tool answers.

use apilens_store::Outcome;
use bytes::Bytes;

/// What a tool answers.
#[derive(Debug)]
pub struct Reply {
    /// For the model, or for standard output.
    pub text: String,
    /// How the call ended.
    pub outcome: Outcome,
    /// The status, when the text shows an error that the API answered with.
    pub status: Option<String>,
    /// What goes beside the text.
    pub attachment: Option<Attachment>,
    /// What the reader must know that `text` has no place for, as with CSV or raw output.
    pub remarks: Vec<String>,
    /// Whether a write was sent, so that the call must not simply be made again.
    pub wrote: bool,
}

/// A body that the text does not hold.
#[derive(Debug)]
pub enum Attachment {
    /// A stored body that is not text.
    Stored { handle: String, media_type: String, size: usize },
    /// A picture that is small enough to show a model.
    Image { media_type: String, bytes: Bytes },
    /// The API's own bytes, with secrets hidden.
    Raw(Bytes),
}

impl Reply {
    pub(crate) fn ok(text: impl Into<String>) -> Self {
        Self { text: text.into(), outcome: Outcome::Ok, status: None, attachment: None, remarks: vec![], wrote: false }
    }

    /// Whether the call failed, or the API answered with an error.
    pub fn is_error(&self) -> bool {
        self.outcome != Outcome::Ok
    }
}
