//! The audit file: a JSON line for each write, its result, and each refusal.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::files::{off_thread, open_private};
use crate::{Error, names};

const FORMAT_VERSION: u32 = 1;
/// No line of ours is nearly this long, since bodies and addresses are capped.
const LONGEST_LINE: u64 = 256 << 10;

/// One line. A result has only its write's `id`, and its own `time`, `outcome` and `status`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditLine {
    pub version: u32,
    pub id: String,
    /// RFC 3339, in UTC.
    pub time: String,
    pub event: AuditEvent,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Value>,
    /// Of the body as it was sent, which may be more than `body` holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body_bytes: Option<usize>,
    /// Whether the mock took the write in the API's place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<AuditOutcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Why a call was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What a line records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditEvent {
    Write,
    Result,
    Refusal,
}

/// How a write ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditOutcome {
    /// The API answered, and `status` says how.
    Answered,
    /// With a status of success, and a body that says otherwise.
    ErrorInBody,
    NotSent,
    /// It may or may not have taken effect.
    Unknown,
}

impl AuditLine {
    /// With a new id, at the present time.
    pub fn new(event: AuditEvent) -> Self {
        Self {
            version: FORMAT_VERSION,
            id: names::random(),
            time: format!("{:.3}", Timestamp::now()),
            event,
            caller: None,
            run: None,
            api: None,
            operation: None,
            method: None,
            url: None,
            body: None,
            body_bytes: None,
            mocked: false,
            outcome: None,
            status: None,
            reason: None,
        }
    }
}

/// A file that any number of processes append to. It is opened for each line, so it may be rotated at any time.
#[derive(Clone, Debug)]
pub struct AuditFile(PathBuf);

impl AuditFile {
    /// Does no I/O.
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// Makes the file if it is missing, and fails where appending would.
    pub fn check(&self) -> Result<(), Error> {
        self.with_sink(|_| Ok(())).map(drop)
    }

    /// Once this returns, the line outlives the process.
    pub fn append(&self, line: &AuditLine) -> Result<(), Error> {
        self.write(line).map(drop)
    }

    /// Once this returns, the line outlives a power cut.
    pub async fn append_durably(&self, line: AuditLine) -> Result<(), Error> {
        let this = self.clone();
        off_thread(move || match this.write(&line)? {
            Sink::File(file) => file.sync_data().map_err(|cause| this.error(cause)),
            Sink::Stream(_) => Ok(()),
        })
        .await
    }

    /// Visits the lines in order, and gives how many are not ours or are damaged.
    pub fn read(&self, mut visit: impl FnMut(AuditLine)) -> Result<usize, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let file = fs_err::File::open(&self.0)?;
        // Windows would refuse each read that met a writer's lock.
        #[cfg(windows)]
        file.file().lock_shared()?;
        let (mut reader, mut unread) = (BufReader::new(file), 0);
        while let Some(text) = next_line(&mut reader)? {
            match serde_json::from_str::<AuditLine>(&text) {
                _ if text.is_empty() => {}
                Ok(line) if line.version <= FORMAT_VERSION => visit(line),
                _ if serde_json::from_str(&text).is_ok_and(|line: Versioned| line.version > FORMAT_VERSION) => {
                    return Err(Error::Newer(self.0.clone()));
                }
                _ => unread += 1,
            }
        }
        Ok(unread)
    }

    fn write(&self, line: &AuditLine) -> Result<Sink, Error> {
        let mut text = serde_json::to_vec(line).map_err(|cause| self.error(cause.into()))?;
        text.push(b'\n');
        self.with_sink(|sink| match sink {
            Sink::File(file) => append_whole(file, &text),
            Sink::Stream(stream) => stream.write_all(&text),
        })
    }

    /// A file is locked from before its first line is read, since Windows lets nobody read past another's lock.
    fn with_sink(&self, work: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<Sink, Error> {
        let is_stream = self.0.metadata().is_ok_and(|it| !it.is_file());
        let file = open_private(&self.0, OpenOptions::new().read(!is_stream).append(true).create(true))?;
        let mut sink = if is_stream { Sink::Stream(file) } else { Sink::File(file) };
        let admitted = match &sink {
            Sink::File(file) => file.lock().map_err(|cause| self.error(cause)).and_then(|()| self.admit(file)),
            Sink::Stream(_) => Ok(()),
        };
        let done = admitted.and_then(|()| work(&mut sink).map_err(|cause| self.error(cause)));
        if let Sink::File(file) = &sink {
            // If this fails, closing the file unlocks it.
            let _ = file.unlock();
        }
        done.map(|()| sink)
    }

    fn admit(&self, file: &File) -> Result<(), Error> {
        // A mistyped path, or a `.toml` that came with a clone, must not add to a file of another kind.
        let first = next_line(&mut BufReader::new(file)).map_err(|cause| self.error(cause))?.unwrap_or("{}".into());
        let is_ours = first.starts_with("{\"version\":")
            || serde_json::from_str(&first).is_ok_and(|line: Map<_, _>| !line.values().any(Value::is_object));
        if !is_ours {
            return Err(Error::NotAnAuditFile(self.0.clone()));
        }
        keep_others_out(file).map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: io::Error) -> Error {
        io::Error::new(cause.kind(), format!("cannot write {}: {cause}", self.path().display())).into()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

enum Sink {
    File(File),
    /// Such as a named pipe that a log shipper reads.
    Stream(File),
}

/// Adds all of `line` or none of it, after the end of any line that a crash has torn.
fn append_whole(file: &mut File, line: &[u8]) -> io::Result<()> {
    let (length, mut last) = (file.metadata()?.len(), [b'\n']);
    if length > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let ending: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
    file.write_all(&[ending, line].concat()).inspect_err(|_| drop(file.set_len(length)))
}

#[cfg(unix)]
fn keep_others_out(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    match file.metadata()?.permissions().mode() & 0o077 {
        0 => Ok(()),
        _ => file.set_permissions(std::fs::Permissions::from_mode(0o600)),
    }
}

#[cfg(not(unix))]
fn keep_others_out(_: &File) -> io::Result<()> {
    Ok(())
}

/// The start of the next line, without the white space and byte-order mark around it.
fn next_line(reader: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = vec![];
    if reader.take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(Some(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into()))
}
