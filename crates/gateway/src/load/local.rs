//! Documents on disk.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Reads a text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: usize) -> Result<String, String> {
    read_bytes(path, limit, "--max-document").map(into_text)
}

/// `setting` names the flag that raises `limit`.
pub(crate) fn read_bytes(path: &Path, limit: usize, setting: &str) -> Result<Vec<u8>, String> {
    let too_large = || format!("it is larger than {} MB; see {setting}", limit >> 20);
    let file = File::open(path).map_err(|error| error.to_string())?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::with_capacity(usize::try_from(size).ok().filter(|size| *size <= limit).ok_or_else(too_large)?);
    // A pipe has no size to check beforehand.
    file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Plain UTF-8 keeps its buffer, which spares a copy of a large document.
pub(super) fn into_text(bytes: Vec<u8>) -> String {
    match encoding_rs::UTF_8.decode(&bytes).0 {
        std::borrow::Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).unwrap_or_default(),
        text => text.into_owned(),
    }
}

/// The real path of `file`, if that is a plain file in the repository, or else the folder, of `document`.
pub(super) fn within_reach(file: &Path, document: &Path) -> Result<PathBuf, String> {
    let real = |path: &Path| path.canonicalize().map_err(|error| error.to_string());
    let folder = real(document.parent().unwrap_or(document))?;
    let reach = folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(&folder);
    let file = real(file)?;
    if file.starts_with(reach) && file.is_file() {
        Ok(file)
    } else {
        Err("it is outside the document's repository or folder".into())
    }
}

/// How a file looked when it was read.
#[derive(Clone, PartialEq)]
pub(crate) struct Stamp {
    path: PathBuf,
    seen: Option<(SystemTime, u64)>,
}

impl Stamp {
    pub fn now(path: &Path) -> Self {
        let seen = path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
        Self { path: path.into(), seen }
    }

    /// For a file that was read after `began`. One that has changed since then counts as changed already.
    pub fn read_since(path: &Path, began: SystemTime) -> Self {
        let stamp = Self::now(path);
        Self { seen: stamp.seen.filter(|(modified, _)| !(began..=SystemTime::now()).contains(modified)), ..stamp }
    }

    pub fn again(&self) -> Self {
        Self::now(&self.path)
    }
}
