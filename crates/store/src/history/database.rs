//! History in an SQLite file that many processes share.
//!
//! No connection outlives its batch, so a file that was set aside or deleted is never written to again. Writers take
//! turns by a lock file, which also covers what SQLite's own locks do not: creating the file and moving it.

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, params, params_from_iter};

use super::{Call, Outcome, Row};
use crate::Error;
use crate::files::{self, Lock};

const VERSION: i64 = 1;
const PATIENCE: Duration = Duration::from_secs(5);
/// Each connection reads the whole write-ahead log as it opens, and emptying the log waits for the disk.
const MAX_LOG_BYTES: u64 = 256 << 10;

/// There is no index: each would add a page to every write, and a scan is quick enough.
const SCHEMA: &str = "
    CREATE TABLE calls (
        id INTEGER PRIMARY KEY,
        at_ms INTEGER NOT NULL,
        run TEXT NOT NULL,
        api TEXT NOT NULL,
        operation TEXT NOT NULL,
        outcome TEXT NOT NULL,
        status INTEGER,
        duration_us INTEGER NOT NULL,
        raw_bytes INTEGER NOT NULL,
        shown_tokens INTEGER NOT NULL,
        over_budget INTEGER NOT NULL,
        result TEXT,
        fields TEXT NOT NULL
    ) STRICT";

#[derive(Clone)]
pub(crate) struct Database {
    path: Arc<Path>,
}

enum Fault {
    Sqlite(rusqlite::Error),
    Newer,
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Fault::Sqlite(error)
    }
}

impl Fault {
    fn is_damage(&self) -> bool {
        let Fault::Sqlite(error) = self else { return false };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }
}

impl Database {
    pub(crate) fn new(path: PathBuf) -> Database {
        Database { path: path.into() }
    }

    pub(super) fn append(&self, calls: &[Call], cap: u64) -> Result<(), Error> {
        let _turn = self.lock()?;
        self.create()?;
        match self.insert(calls, cap) {
            Err(fault) if fault.is_damage() => {
                self.set_aside()?;
                self.create()?;
                self.insert(calls, cap)
            }
            result => result,
        }
        .map_err(|fault| self.error(fault))
    }

    pub(super) fn scan(&self, run: Option<&str>, visit: impl FnMut(&Row<'_>)) -> Result<(), Error> {
        if files::if_present(fs_err::metadata(&self.path))?.is_none() {
            return Ok(());
        }
        let result = self.select(run, visit);
        // Damage among old rows never troubles a writer, so a reader must deal with it or fail for ever.
        if result.as_ref().is_err_and(Fault::is_damage) {
            let _turn = self.lock()?;
            if self.select(run, |_| {}).is_err_and(|fault| fault.is_damage()) {
                let reason = format!("it is damaged, and has been moved to {}", self.set_aside()?.display());
                return Err(Error::History { path: self.path.to_path_buf(), reason });
            }
        }
        result.map_err(|fault| self.error(fault))
    }

    fn lock(&self) -> Result<Lock, Error> {
        Ok(Lock::acquire(&self.path.with_extension("lock"), PATIENCE)?)
    }

    /// SQLite would make the file readable by all. Its other files take their mode from this one.
    fn create(&self) -> Result<(), Error> {
        // Only when it is missing, since closing any descriptor of a file drops all of this process's locks on it.
        if !self.path.exists() {
            files::open_private(&self.path, OpenOptions::new().write(true).create_new(true))?;
        }
        Ok(())
    }

    /// Also says whether the file has its table yet.
    fn open(&self) -> Result<(Connection, bool), Fault> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.path, flags)?;
        connection.busy_timeout(PATIENCE)?;
        // A checkpoint waits for the disk, which would take longer than the rest of a short command.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        match connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? {
            version if version > VERSION => Err(Fault::Newer),
            version => Ok((connection, version == VERSION)),
        }
    }

    fn insert(&self, calls: &[Call], cap: u64) -> Result<(), Fault> {
        let (mut connection, has_table) = self.open()?;
        if has_table {
            connection.execute_batch("PRAGMA synchronous = NORMAL")?;
        } else {
            // There is nothing yet for a power cut to harm.
            connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL")?;
        }
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if !has_table {
            transaction.execute_batch(&format!("{SCHEMA}; PRAGMA user_version = {VERSION}"))?;
        }
        let mut insert = transaction.prepare("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        for row in calls.iter().map(Row::new) {
            insert.execute(params![
                row.at_ms,
                row.run,
                row.api,
                row.operation,
                row.outcome.as_str(),
                row.status,
                row.duration_us,
                row.raw_bytes,
                row.shown_tokens,
                row.over_budget,
                row.result,
                &*row.fields,
            ])?;
        }
        drop(insert);
        trim(&transaction, cap)?;
        transaction.commit()?;

        if std::fs::metadata(beside(&self.path, "-wal")).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            // The calls are safe either way. If a reader is in the way, the next writer tries again.
            let _ = connection.execute_batch("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
        }
        Ok(())
    }

    fn select(&self, run: Option<&str>, mut visit: impl FnMut(&Row<'_>)) -> Result<(), Fault> {
        let (connection, true) = self.open()? else { return Ok(()) };
        let filter = if run.is_some() { "WHERE run = ?" } else { "" };
        let mut select = connection.prepare(&format!("SELECT * FROM calls {filter} ORDER BY id DESC"))?;
        let mut rows = select.query(params_from_iter(run))?;
        while let Some(row) = rows.next()? {
            visit(&read(row)?);
        }
        Ok(())
    }

    fn set_aside(&self) -> Result<PathBuf, Error> {
        let aside = files::set_aside(&self.path)?;
        for suffix in ["-wal", "-shm"] {
            files::if_present(fs_err::rename(beside(&self.path, suffix), beside(&aside, suffix)))?;
        }
        Ok(aside)
    }

    fn error(&self, fault: Fault) -> Error {
        match fault {
            Fault::Sqlite(error) => Error::History { path: self.path.to_path_buf(), reason: error.to_string() },
            Fault::Newer => Error::Newer(self.path.to_path_buf()),
        }
    }
}

fn read<'a>(row: &'a rusqlite::Row<'_>) -> rusqlite::Result<Row<'a>> {
    Ok(Row {
        at_ms: row.get(1)?,
        run: row.get_ref(2)?.as_str()?,
        api: row.get_ref(3)?.as_str()?,
        operation: row.get_ref(4)?.as_str()?,
        outcome: Outcome::from_name(row.get_ref(5)?.as_str()?),
        status: row.get(6)?,
        duration_us: row.get(7)?,
        raw_bytes: row.get(8)?,
        shown_tokens: row.get(9)?,
        over_budget: row.get(10)?,
        result: row.get_ref(11)?.as_str_or_null()?,
        fields: row.get_ref(12)?.as_str()?.into(),
    })
}

/// Deletes the oldest calls until the rest fit in `cap` bytes. Later calls reuse the pages that this frees.
fn trim(connection: &Connection, cap: u64) -> rusqlite::Result<()> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0)).map(u64::from);
    let max_pages = cap / pragma("page_size")?;
    while pragma("page_count")? - pragma("freelist_count")? > max_pages {
        if connection.execute("DELETE FROM calls WHERE id < (SELECT min(id) FROM calls) + 128", [])? == 0 {
            break;
        }
    }
    Ok(())
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
