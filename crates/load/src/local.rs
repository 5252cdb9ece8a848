//! Documents on disk.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// Why a file was not read. The caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than {} MB", .limit >> 20)]
    TooLarge { limit: usize },
    #[error("line {line} is not UTF-8; save the file as UTF-8")]
    NotUtf8 { line: usize },
}

/// Reads a text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: usize) -> Result<String, ReadError> {
    let Text { content, damaged_line } = Text::decode(read_bytes(path, limit)?);
    damaged_line.map_or(Ok(content), |line| Err(ReadError::NotUtf8 { line }))
}

/// Reads a file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>, ReadError> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata().map_or(0, |metadata| metadata.len()));
    let mut bytes = Vec::with_capacity(size.ok().filter(|size| *size <= limit).ok_or(ReadError::TooLarge { limit })?);
    // A pipe has no size to check beforehand.
    file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(ReadError::TooLarge { limit }) } else { Ok(bytes) }
}

/// Bytes that were read as UTF-8, or as what their byte order mark says.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Text {
    pub content: String,
    /// The first line in which `�` stands for bytes that were no text.
    pub damaged_line: Option<usize>,
}

impl Text {
    /// Plain UTF-8 keeps its buffer, which spares a copy of a large document.
    pub fn decode(bytes: Vec<u8>) -> Self {
        let (content, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        let damaged_line = is_damaged.then(|| 1 + content.lines().take_while(|line| !line.contains('�')).count());
        let content = match content {
            Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).unwrap_or_default(),
            text => text.into_owned(),
        };
        Self { content, damaged_line }
    }
}

/// The real path of `file`, if that is a plain file in the repository, or else the folder, of `document`.
pub(crate) fn within_reach(file: &Path, document: &Path) -> Result<Option<PathBuf>, ReadError> {
    let folder = document.parent().unwrap_or(document).canonicalize()?;
    let reach = folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(&folder);
    Ok(Some(file.canonicalize()?).filter(|file| file.starts_with(reach) && file.is_file()))
}

/// How a file looked when it was read.
#[derive(Clone, PartialEq)]
pub struct Stamp {
    path: PathBuf,
    seen: Option<(SystemTime, u64)>,
}

impl Stamp {
    pub fn now(path: &Path) -> Self {
        let seen = path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
        Self { path: path.into(), seen }
    }

    /// For a file that was read after `began`. One that has changed since then counts as changed already.
    pub(crate) fn read_since(path: &Path, began: SystemTime) -> Self {
        let stamp = Self::now(path);
        Self { seen: stamp.seen.filter(|(modified, _)| !(began..=SystemTime::now()).contains(modified)), ..stamp }
    }

    /// How the same file looks now.
    pub fn again(&self) -> Self {
        Self::now(&self.path)
    }
}
