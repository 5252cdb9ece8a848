//! Changes to files that belong to the user, and the names by which such files refer to things.

use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A file's content, or `None` when there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs_err::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        content => content.map(Some),
    }
}

/// Whether the file's name has one of these endings, in any case.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Whether writing a file of the kind that has these endings would destroy one of another kind.
pub fn holds_another_kind(path: &Path, endings: &[&str]) -> bool {
    !has_ending(path, endings) && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// Gives a file new content in one step. Its permissions, its owner and any link that leads to it stay.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(std::fs::write(path, content)?);
        }
        let path = resolve(path)?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut draft = match existing {
            Some(existing) => {
                ensure!(!existing.permissions().readonly(), "it is read-only");
                let draft = tempfile::NamedTempFile::new_in(folder)?;
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    // Only root may give a file away, and only root would otherwise lock its owner out.
                    let _ = fchown(&draft, Some(existing.uid()), Some(existing.gid()));
                }
                draft.as_file().set_permissions(existing.permissions())?;
                draft
            }
            // Unlike a temporary file, this gets the permissions of any new file.
            None => tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?,
        };
        draft.write_all(content)?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error.into())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// The absolute path with no link or `..` in it, also of a file that does not exist yet.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    match (dunce::canonicalize(&path), path.parent(), path.file_name()) {
        (Err(error), Some(folder), Some(name)) if error.kind() == ErrorKind::NotFound => {
            Ok(resolve(folder)?.join(name))
        }
        (real, ..) => real,
    }
}

/// The way down from `folder` to `path`, written as every platform reads it.
pub fn below(folder: &Path, path: &Path) -> Option<String> {
    let names = path.strip_prefix(folder).ok()?.components().map(|component| match component {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    let names = names.collect::<Option<Vec<_>>>()?;
    Some(if names.is_empty() { ".".into() } else { names.join("/") })
}

/// [`below`], for a command that runs in `folder`, where a path must not look like an option.
pub fn argument_below(folder: &Path, path: &Path) -> Option<String> {
    let relative = below(folder, &std::path::absolute(path).ok()?)?;
    Some(if relative.starts_with('-') { format!("./{relative}") } else { relative })
}

/// A path that is to be written into a text file.
pub fn text(path: PathBuf) -> Result<String> {
    path.into_os_string().into_string().map_err(|path| anyhow::anyhow!("the path {} is not Unicode", path.display()))
}
