//! What can go wrong in storage. No message holds a secret.

use std::io;
use std::path::PathBuf;

/// A failure to keep or fetch something. Each message is complete: there is no chain of sources to print.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The platform names no home folder.
    #[error("cannot find your home folder; set APILENS_HOME to a folder that apilens may write to")]
    NoHome,
    /// The disk refused. The message names the path.
    #[error("{0}")]
    Disk(io::Error),
    /// The text does not have the form that [`new_handle`](crate::new_handle) gives.
    #[error("{0:?} is not a result handle")]
    BadHandle(String),
    /// One result would push most others out.
    #[error("the result has {size} bytes, and one result may take at most half of the {cap} bytes kept for results")]
    TooLarge { size: u64, cap: u64 },
    /// Redis is misconfigured, away or refusing.
    #[error("cannot use Redis at {address}: {reason}")]
    Redis { address: String, reason: String },
    /// SQLite refused.
    #[error("cannot use the history in {}: {reason}", path.display())]
    History { path: PathBuf, reason: String },
    /// The file has a later format, and is left as it is.
    #[error("{} was written by a newer apilens; upgrade to use it", .0.display())]
    Newer(PathBuf),
    /// What is named as the audit file holds something else, and is left as it is.
    #[error("{} is not an audit file; name one that is, or a new file", .0.display())]
    NotAnAuditFile(PathBuf),
    /// The logins cannot be understood. Saving a new one sets the file aside.
    #[error("{} is damaged", .0.display())]
    Damaged(PathBuf),
    /// The keychain may give the key another day.
    #[error("the login's key is in the system keychain, which did not answer ({0}); unlock it and restart apilens")]
    Keychain(String),
    /// The key is gone from where it was kept.
    #[error("the login's key is no longer in {0}")]
    KeyMissing(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Disk(error)
    }
}
