//! The one folder whose files a model may upload and where it may save.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use apilens_load::{ReadError, read_bytes};

use crate::settings::ResultSettings;

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("files are off; the user must start apilens with --files DIR")]
    Off,
    #[error("files are off; give {{name, text|base64}}, or have the user add --files DIR")]
    OffForUploads,
    #[error("`base64` is not Base64; give text as `text`")]
    NotBase64,
    #[error("cannot open the --files folder: {0}")]
    Folder(io::Error),
    #[error("{0} is outside the --files folder")]
    Outside(String),
    #[error("there is no file {0} in the --files folder")]
    Missing(String),
    #[error("{0} exists already; choose another name")]
    Exists(String),
    #[error("cannot read {path}: {cause}{}", if matches!(.cause, ReadError::TooLarge { .. }) { "; see --max-response" } else { "" })]
    Read { path: String, cause: ReadError },
    #[error("cannot save {path}: {cause}")]
    Write { path: String, cause: io::Error },
}

/// The `--files` folder.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub(super) folder: Option<&'a Path>,
    /// Of a file that is read.
    pub(super) max_bytes: usize,
}

/// The path that a text is, where it was plainly not meant as content: curl's `@a.png`, `./a.png` or `a.png`.
pub(super) fn path_in<'t>(text: &'t str, files: Files) -> Option<&'t str> {
    const LONGEST_PATH: usize = 1024;
    if text.len() > LONGEST_PATH {
        return None;
    }
    let path = text.strip_prefix('@').or_else(|| text.strip_prefix("file://")).unwrap_or(text);
    let is_one_line =
        !path.is_empty() && !path.contains(['\n', '\r', '<', '{', '"', ',', ':']) || path.get(1..3) == Some(":\\");
    let is_marked = path.len() < text.len() || ["./", "../", "~/"].iter().any(|start| path.starts_with(start));
    let has_ending = mime_guess::from_path(path).first_raw().is_some();
    let exists = || files.locate(path).is_ok_and(|file| file.is_file());
    // A name may have spaces in it, but a sentence that ends in a name has several plain words.
    let is_sentence = path.split(' ').filter(|word| word.chars().all(char::is_lowercase)).count() > 1;
    let looks_like_path = if has_ending { is_marked || !is_sentence } else { is_marked && !path.contains(' ') };
    (is_one_line && (looks_like_path || exists())).then_some(path)
}

impl<'a> Files<'a> {
    pub fn for_saving(settings: &'a ResultSettings) -> Self {
        Self::in_folder(settings.files.as_deref())
    }

    /// For saving only.
    pub fn in_folder(folder: Option<&'a Path>) -> Self {
        Self { folder, max_bytes: 0 }
    }

    pub fn read(self, path: &str) -> Result<Vec<u8>, FileError> {
        self.folder.ok_or(FileError::OffForUploads)?;
        let file =
            Some(self.locate(path)?).filter(|file| file.is_file()).ok_or_else(|| FileError::Missing(path.into()))?;
        read_bytes(&file, self.max_bytes).map_err(|cause| FileError::Read { path: path.into(), cause })
    }

    /// Where a new file would go. An existing one is never replaced.
    pub fn destination(self, path: &str) -> Result<PathBuf, FileError> {
        let file = self.locate(path)?;
        if file.symlink_metadata().is_ok() { Err(FileError::Exists(path.into())) } else { Ok(file) }
    }

    pub fn write(self, path: &str, bytes: &[u8]) -> Result<(), FileError> {
        let file = self.destination(path)?;
        let write = || {
            let folder = file.parent().unwrap_or(&file);
            std::fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(bytes)?;
            draft.persist_noclobber(&file).map(drop).map_err(|error| error.error)
        };
        write().map_err(|cause| FileError::Write { path: path.into(), cause })
    }

    /// The real place of `path`, with links followed, if that is inside the folder.
    fn locate(self, path: &str) -> Result<PathBuf, FileError> {
        let folder = self.folder.ok_or(FileError::Off)?;
        let folder = folder.canonicalize().map_err(FileError::Folder)?;
        let wanted = folder.join(path);
        let real = wanted
            .ancestors()
            .find_map(|existing| Some((existing.canonicalize().ok()?, wanted.strip_prefix(existing).ok()?)));
        let is_plain = |rest: &Path| rest.components().all(|step| matches!(step, Component::Normal(_)));
        match real {
            Some((existing, rest)) if existing.starts_with(&folder) && is_plain(rest) => {
                Ok(existing.components().chain(rest.components()).collect())
            }
            _ => Err(FileError::Outside(path.into())),
        }
    }
}
