//! Where state lives.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::Error;

/// The folders that hold one user's state.
#[derive(Clone, Debug)]
pub struct Home {
    cache: PathBuf,
    data: PathBuf,
    pub(crate) keychain: bool,
}

impl Home {
    /// The platform's cache and data folders, or two under `APILENS_HOME`.
    ///
    /// The keys of new logins go to the system keychain unless `APILENS_KEYCHAIN` is `off`.
    pub fn locate() -> Result<Home, Error> {
        let keychain = !env::var_os("APILENS_KEYCHAIN").is_some_and(|value| value.eq_ignore_ascii_case("off"));
        if let Some(root) = env::var_os("APILENS_HOME").filter(|root| !root.is_empty()) {
            return Ok(Home { keychain, ..Home::at(root.as_ref()) });
        }
        let platform = etcetera::base_strategy::choose_native_strategy().map_err(|_| Error::NoHome)?;
        Ok(Home { cache: platform.cache_dir().join("apilens"), data: platform.data_dir().join("apilens"), keychain })
    }

    /// Keeps everything under `root`, the keys of logins included: the system keychain is never touched.
    pub fn at(root: &Path) -> Home {
        Home { cache: root.join("cache"), data: root.join("data"), keychain: false }
    }

    /// The folder for what can be rebuilt or fetched again.
    pub fn cache(&self) -> PathBuf {
        self.cache.clone()
    }

    /// The folder for what must last.
    pub fn data(&self) -> PathBuf {
        self.data.clone()
    }
}
