//! Turns a Postman collection or a browser's HAR file into an OpenAPI document. It does no I/O.
//!
//! | Module | Its job |
//! |---|---|
//! | `format` | Tell a recording from other text, by its opening |
//! | `har`, `postman` | Read each format into the one model of `call` |
//! | `privacy` | Tell names, which the document needs, from values, which it must not hold |
//! | `paths`, `schema`, `credentials` | Infer templates, schemas and security schemes |
//! | `document` | Write operations |
//!
//! Only structure is carried over. A recorded value is not copied, even as an example, unless `privacy` admits it.

mod call;
mod credentials;
mod document;
mod format;
mod har;
mod paths;
mod postman;
mod privacy;
mod schema;

pub use format::Format;

/// A document, and an account of how complete it is.
#[derive(Debug, Clone)]
pub struct Conversion {
    /// OpenAPI 3.1.
    pub document: serde_json::Value,
    /// What the document leaves out or may have wrong.
    pub gaps: Vec<String>,
    /// The recorded requests that the document describes.
    pub requests: usize,
    pub operations: usize,
}

/// Why there is no document. No message quotes the recording.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not valid JSON: {}, at line {line} column {column}", if *.is_cut { "it ends too early" } else { "it cannot be read" })]
    Syntax { line: usize, column: usize, is_cut: bool },
    #[error("it is not a HAR file: it has no list at `log.entries`")]
    NoEntries,
    #[error(
        "it has no call to an API among its {0} requests; keep the browser's network panel open while you use the app, \
         and then export all of it"
    )]
    NoCalls(usize),
    #[error("it is not a Postman collection with a request that has a URL")]
    NoRequests,
    #[error("it is a Postman collection of version 1; export it again as version 2.1")]
    OldCollection,
    #[error("it is a Postman environment; name the collection instead")]
    Environment,
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Syntax { line: error.line(), column: error.column(), is_cut: error.is_eof() }
    }
}

/// Describes the API that a recording has calls to.
pub fn convert(text: &str, format: Format) -> Result<Conversion, Error> {
    let text = format::without_mark(text);
    let recording = match format {
        Format::Har => har::read(text)?,
        Format::Postman => postman::read(text)?,
        Format::OldPostman => return Err(Error::OldCollection),
        Format::PostmanEnvironment => return Err(Error::Environment),
    };
    Ok(document::write(recording))
}
