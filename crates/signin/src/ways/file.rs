//! A token that something else keeps fresh in a file.

use std::io::Read;
use std::path::PathBuf;

use futures_util::future::BoxFuture;

use super::{Asking, Proof, Way, token};
use crate::{Error, Refusal};

pub(crate) struct FileWay(pub PathBuf);

impl Way for FileWay {
    /// One small read, which is quicker than finding out on another thread whether the file has changed.
    fn proof<'a>(&'a self, _: Asking<'a>) -> BoxFuture<'a, Result<Option<Proof>, Error>> {
        Box::pin(async {
            let (file, mut bytes) = (fs_err::File::open(&self.0).map_err(Error::TokenFile)?, vec![]);
            file.take(token::MAX_BYTES).read_to_end(&mut bytes).map_err(Error::TokenFile)?;
            let token = token::read(&bytes).ok_or_else(|| Error::NoTokenInFile(self.0.clone()))?;
            Ok(Some(Proof::bearer(token)))
        })
    }

    fn rejection(&self) -> Refusal {
        Refusal::Rejected("the token in --bearer-token-file")
    }
}
