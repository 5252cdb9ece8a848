//! Results as one file each, in a folder that many processes share.

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use bytes::Bytes;
use tokio::sync::Mutex;

use super::LIFETIME;
use crate::files::{self, off_thread};

/// The bytes of results that one byte of the tally stands for.
const BLOCK: u64 = 4096;

pub(crate) struct Folder {
    path: Arc<Path>,
    pruning: Arc<Mutex<()>>,
}

impl Folder {
    pub(crate) fn new(path: PathBuf) -> Folder {
        Folder { path: path.into(), pruning: Arc::default() }
    }

    pub(crate) async fn put(&self, name: String, head: Vec<u8>, body: Bytes, cap: u64) -> io::Result<()> {
        // Each pruning leaves room for what will be written before the next.
        let room = cap / 8;
        let (folder, pruning) = (self.path.clone(), self.pruning.clone());
        off_thread(move || {
            let written = files::write_atomically(&folder.join(name), &[&head, &body]);
            // On a full disk the tally fails too, and pruning is then most needed.
            if tally(&folder, (head.len() + body.len()) as u64, room).unwrap_or(true) {
                // This waits only when writing outruns pruning, which would break the cap.
                let turn = pruning.blocking_lock_owned();
                tokio::task::spawn_blocking(move || {
                    files::prune(&folder, LIFETIME, cap - room);
                    drop(turn);
                });
            }
            written
        })
        .await
    }

    pub(crate) async fn get(&self, name: String) -> io::Result<Option<Vec<u8>>> {
        let path = self.path.join(name);
        off_thread(move || {
            let Some(mut file) = files::if_present(fs_err::File::open(path))? else { return Ok(None) };
            let metadata = file.metadata()?;
            if files::is_older(metadata.modified()?, LIFETIME) {
                return Ok(None);
            }
            let mut stored = Vec::with_capacity(metadata.len() as usize);
            file.read_to_end(&mut stored)?;
            Ok(Some(stored))
        })
        .await
    }

    /// Waits for any pruning that has begun.
    pub(crate) async fn settle(&self) {
        drop(self.pruning.lock().await);
    }
}

/// Counts `size` more bytes, and says whether to prune: at each hour's first write, and after every `step` bytes.
///
/// The count is the length of a file that every process appends to, so it needs no lock, and a process that stores one
/// result and exits need not list the folder.
fn tally(folder: &Path, size: u64, step: u64) -> io::Result<bool> {
    let hour = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 3600;
    let mut file =
        files::open_private(&folder.join(format!("tally-{hour}")), OpenOptions::new().append(true).create(true))?;
    let blocks = size.div_ceil(BLOCK);
    file.write_all(&vec![0; blocks as usize])?;
    let after = file.stream_position()?;
    let (before, step) = (after.saturating_sub(blocks), (step / BLOCK).max(1));
    Ok(before == 0 || before / step != after / step)
}
