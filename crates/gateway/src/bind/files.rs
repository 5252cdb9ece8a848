//! The one folder whose files a model may upload and where it may save.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::Options;

#[derive(Clone, Copy)]
pub(crate) struct Files<'a> {
    folder: Option<&'a Path>,
    max_bytes: usize,
}

/// The path in `{"file": "path"}`.
pub(super) fn path_of(value: &Value) -> Option<&str> {
    value.as_object().filter(|members| members.len() == 1)?.get("file")?.as_str()
}

impl<'a> Files<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { folder: options.files.as_deref(), max_bytes: options.response_limit() }
    }

    pub fn read(self, path: &str) -> Result<Vec<u8>, String> {
        let file = Some(self.locate(path)?)
            .filter(|file| file.is_file())
            .ok_or_else(|| format!("there is no file {path} in the --files folder"))?;
        crate::load::read_bytes(&file, self.max_bytes, "--max-response")
            .map_err(|reason| format!("cannot read {path}: {reason}"))
    }

    /// Where a new file would go. An existing one is never replaced.
    pub fn destination(self, path: &str) -> Result<PathBuf, String> {
        let file = self.locate(path)?;
        if file.symlink_metadata().is_ok() {
            Err(format!("{path} exists already; choose another name"))
        } else {
            Ok(file)
        }
    }

    pub fn write(self, path: &str, bytes: &[u8]) -> Result<(), String> {
        let file = self.destination(path)?;
        let write = || {
            let folder = file.parent().unwrap_or(&file);
            std::fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(bytes)?;
            draft.persist_noclobber(&file).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| format!("cannot save {path}: {error}"))
    }

    /// The real place of `path`, with links followed, if that is inside the folder.
    fn locate(self, path: &str) -> Result<PathBuf, String> {
        let folder = self.folder.ok_or("files are off; the user must start apilens with --files DIR")?;
        let folder = folder.canonicalize().map_err(|error| format!("cannot open the --files folder: {error}"))?;
        let wanted = folder.join(path);
        let real = wanted
            .ancestors()
            .find_map(|existing| Some((existing.canonicalize().ok()?, wanted.strip_prefix(existing).ok()?)));
        let is_plain = |rest: &Path| rest.components().all(|step| matches!(step, Component::Normal(_)));
        match real {
            Some((existing, rest)) if existing.starts_with(&folder) && is_plain(rest) => {
                Ok(existing.components().chain(rest.components()).collect())
            }
            _ => Err(format!("{path} is outside the --files folder")),
        }
    }
}
