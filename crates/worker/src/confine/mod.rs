//! Has the operating system shut the worker in, in case a fault in an engine lets code take the process over.
//!
//! The functions are public only so that the tests' child can try each of them alone.

use serde::{Deserialize, Serialize};

pub use self::system::{allow_only_computing, deny_files};

/// Whether the operating system keeps workers from files, sockets, programs and other processes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Confinement {
    /// A seccomp allow-list does all of that.
    Holds {
        /// Whether Landlock denies files a second time. It needs Linux 5.13.
        landlock: bool,
    },
    /// Only the engines' own lack of such functions does.
    Absent {
        /// Why, for a person to read.
        reason: String,
    },
}

impl Confinement {
    /// Whether it is [`Confinement::Holds`].
    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds { .. })
    }
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux.rs"]
mod system;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    use std::io;

    pub fn deny_files() -> bool {
        false
    }

    pub fn allow_only_computing(_readable: Option<i32>) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "confinement needs Linux on x86-64 or Arm64"))
    }
}
