use std::path::PathBuf;

use apilens_http::StatusCode;

use crate::local::ReadError;

/// Why a document, or a file that it refers to, could not be had.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}{advice}", advice = if matches!(.0, ReadError::TooLarge { .. }) { "; see --max-document" } else { "" })]
    Read(#[from] ReadError),
    #[error("its path cannot be a URL")]
    OddPath,
    #[error(transparent)]
    Extraction(#[from] apilens_extract::Error),
    #[error(transparent)]
    Recording(#[from] apilens_recording::Error),
    #[error(transparent)]
    Document(#[from] apilens_spec::Error),
    #[error("overlay {}: {cause}", .path.display())]
    Overlay { path: PathBuf, cause: Box<LoadError> },
    #[error(transparent)]
    SignIn(#[from] apilens_signin::Error),
    /// With its secrets hidden.
    #[error("{0}")]
    Unreachable(String),
    #[error("the server answered {0}")]
    Status(StatusCode),
    #[error(
        "the server answered {0}. Credentials go with this request only if SOURCE is the app's own address, on the \
         origin of --base-url or of a login, or with --document-credentials"
    )]
    Unauthorized(StatusCode),
    #[error(
        "the server answered {0}, and gave no document. Pass credentials that it accepts, such as --bearer-token, \
         --basic-auth or --client-cert, or name the document itself"
    )]
    Closed(StatusCode),
    #[error("it is an HTML page that names no OpenAPI document")]
    PlainPage,
    #[error("it redirects to an HTML page; if that is for signing in, pass credentials and --document-credentials")]
    SentToPage,
    #[error("it names {place}, but {cause}")]
    Named { place: String, is_elsewhere: bool, cause: Box<LoadError> },
    #[error("{0}; nor is there a document at the usual paths, such as /openapi.json. Name the document itself")]
    NotFound(Box<LoadError>),
    #[error("it lists more than {0} documents")]
    TooManyDocuments(usize),
    #[error("the server sent no document")]
    NoDocument,
    #[error("the document's files are too many or too large together; see --max-document")]
    TooManyFiles,
    #[error("it is outside the document's repository or folder")]
    OutsideFolder,
    #[error("it is outside the document's origin")]
    OutsideOrigin,
}
