//! Owner-only files that many processes share.
//!
//! On Unix, modes keep others out. On Windows, files inherit the access list of the user's profile folder.

use std::cmp::Reverse;
use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use tempfile::NamedTempFile;

use crate::names;

/// Replaces `path` with `parts` in one step, making its folders. A power cut may lose it, so this suits caches.
pub fn write_atomically(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    draft(path, parts).and_then(|draft| publish(draft, path)).map_err(cannot_write(path))
}

/// Like [`write_atomically`], but on the disk by the time it returns.
pub(crate) fn write_durably(path: &Path, contents: &[u8]) -> io::Result<()> {
    let write = || {
        let draft = draft(path, &[contents])?;
        draft.as_file().sync_all()?;
        publish(draft, path)?;
        // Windows cannot open a folder this way, and some file systems cannot sync one. The file is in place anyway.
        let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
        Ok(())
    };
    write().map_err(cannot_write(path))
}

fn draft(path: &Path, parts: &[&[u8]]) -> io::Result<NamedTempFile> {
    let mut draft = in_folder_of(path, || NamedTempFile::new_in(folder_of(path)))?;
    parts.iter().try_for_each(|part| draft.as_file_mut().write_all(part))?;
    Ok(draft)
}

fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    // Unlike `persist`, the standard rename can replace a file that another process is reading on Windows.
    let draft = draft.into_temp_path().keep()?;
    std::fs::rename(&draft, path).inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

/// Opens `path` as `options` say, making it and its folders for the owner only.
pub(crate) fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    in_folder_of(path, || options.open(path)).map_err(cannot_write(path))
}

/// Runs `create`, making the folder of `path` only if that turns out to be missing.
fn in_folder_of<T>(path: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(folder_of(path))?;
            create()
        }
        result => result,
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// Turns "no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

/// Moves a damaged file to an unused name beside it, and returns that name.
pub(crate) fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let aside = path.with_added_extension(format!("damaged-{}", names::random()));
    fs_err::rename(path, &aside)?;
    tracing::warn!("{} was damaged, and has been moved to {}", path.display(), aside.display());
    Ok(aside)
}

/// Deletes the files directly in `folder` that are older than `max_age`, then the oldest until `max_bytes` remain.
///
/// What cannot be listed or deleted is left for next time.
pub fn prune(folder: &Path, max_age: Duration, max_bytes: u64) {
    let Ok(entries) = std::fs::read_dir(folder) else { return };
    let mut files: Vec<_> = entries
        .flatten()
        .filter_map(|entry| {
            let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
            Some((metadata.modified().ok()?, metadata.len(), entry.file_name()))
        })
        .collect();
    files.sort_unstable_by_key(|(modified, ..)| Reverse(*modified));

    let mut total = 0;
    for (modified, size, name) in files {
        total += size;
        if total > max_bytes || is_older(modified, max_age) {
            let _ = std::fs::remove_file(folder.join(name));
        }
    }
}

pub(crate) fn is_older(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}

/// Keeps other threads and processes out until it is dropped or its process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Blocks for at most `patience`, so that a stopped process cannot hang the others.
    pub(crate) fn acquire(path: &Path, patience: Duration) -> io::Result<Lock> {
        let file = open_private(path, OpenOptions::new().write(true).create(true).truncate(false))?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock(file)),
                Err(TryLockError::Error(error)) => return Err(cannot_write(path)(error)),
                Err(TryLockError::WouldBlock) if start.elapsed() > patience => {
                    let message = format!("another process has held {} for over {patience:?}", path.display());
                    return Err(io::Error::new(ErrorKind::TimedOut, message));
                }
                Err(TryLockError::WouldBlock) => {
                    let pause = start.elapsed() / 4;
                    std::thread::sleep(pause.clamp(Duration::from_micros(200), Duration::from_millis(10)));
                }
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started still shares the descriptor.
        let _ = self.0.unlock();
    }
}

/// Runs file work where it cannot stall other calls. It runs to its end even if the future is dropped.
pub(crate) async fn off_thread<T, E>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Result<T, E>
where
    T: Send + 'static,
    E: From<io::Error> + Send + 'static,
{
    tokio::task::spawn_blocking(work).await.map_err(io::Error::from)?
}
