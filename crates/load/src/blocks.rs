//! A large document is hashed in blocks without being kept, so that later reads of any part can be checked.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use apilens_spec::Reader;
use xxhash_rust::xxh3::xxh3_128;

const BLOCK_BYTES: usize = 8 << 10;
const BLOCKS_PER_READ: usize = 8;

pub(crate) struct Blocks {
    pub length: usize,
    hashes: Vec<u128>,
}

impl Blocks {
    pub fn of_text(text: &str) -> Self {
        Self { length: text.len(), hashes: text.as_bytes().chunks(BLOCK_BYTES).map(xxh3_128).collect() }
    }

    /// `None` for a pipe, which cannot be read twice, and for a file over `limit`.
    pub fn of_file(path: &Path, limit: usize) -> Option<(Self, File)> {
        let length = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        let length = usize::try_from(length).ok().filter(|length| *length <= limit)?;
        let mut file = BufReader::with_capacity(BLOCKS_PER_READ * BLOCK_BYTES, File::open(path).ok()?);
        let mut block = vec![0; BLOCK_BYTES];
        let hashes = (0..length).step_by(BLOCK_BYTES).map(|start| {
            let block = &mut block[..BLOCK_BYTES.min(length - start)];
            file.read_exact(block).ok().map(|()| xxh3_128(block))
        });
        Some((Self { length, hashes: hashes.collect::<Option<_>>()? }, file.into_inner()))
    }

    /// A hash of the whole.
    pub fn key(&self) -> u128 {
        crate::hash_of(&self.hashes)
    }

    /// Reads from the first of `copies` that still holds the text: a source may be edited, and a cache damaged.
    pub fn reader(self, copies: Vec<File>) -> Reader {
        let copies = Mutex::new(copies);
        Box::new(move |range| {
            let mut copies = copies.lock().unwrap_or_else(PoisonError::into_inner);
            let text = copies.iter_mut().find_map(|copy| self.read(copy, &range).ok()?);
            if text.is_none() {
                tracing::error!("the document and its cached copy have both changed while they were in use");
            }
            text
        })
    }

    fn read(&self, file: &mut File, range: &Range<usize>) -> io::Result<Option<String>> {
        let first = range.start / BLOCK_BYTES;
        let start = first * BLOCK_BYTES;
        let mut bytes = vec![0; range.end.next_multiple_of(BLOCK_BYTES).min(self.length) - start];
        file.seek(SeekFrom::Start(start as u64))?;
        file.read_exact(&mut bytes)?;
        let is_intact =
            bytes.chunks(BLOCK_BYTES).zip(&self.hashes[first..]).all(|(block, hash)| xxh3_128(block) == *hash);
        Ok(str::from_utf8(&bytes[range.start - start..range.end - start]).ok().filter(|_| is_intact).map(Into::into))
    }
}
