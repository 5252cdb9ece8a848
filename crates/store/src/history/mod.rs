//! The record of calls: sizes and outcomes, never the values of arguments.
//!
//! Both backends only append rows and scan them, so every report is written once.

mod call;
mod database;
mod recorder;
mod report;
mod shared;

use std::sync::Arc;

use call::Row;
pub use call::{Call, Outcome};
pub(crate) use database::Database;
pub(crate) use recorder::Recorder;
pub(crate) use report::Summary;
pub use report::{FieldUsage, OperationUsage, PeriodUsage, Query, Report, RunUsage, Usage};

use crate::Error;
use crate::files::off_thread;
use crate::remote::Remote;

/// Where calls are written.
pub(crate) enum Log {
    Local(Database),
    Redis(Arc<Remote>),
}

impl Log {
    /// Writes all of `calls` or none, and drops the oldest calls beyond `cap` bytes.
    async fn append(&self, calls: Arc<[Call]>, cap: u64) -> Result<(), Error> {
        match self {
            Log::Local(database) => {
                let database = database.clone();
                off_thread(move || database.append(&calls, cap)).await
            }
            Log::Redis(remote) => shared::append(remote, &calls, cap).await,
        }
    }

    /// Shows `visit` every row, or those of one run, starting with the last that was written.
    pub(crate) async fn scan<S: Send + 'static>(
        &self,
        run: Option<&str>,
        mut state: S,
        visit: fn(&mut S, &Row<'_>),
    ) -> Result<S, Error> {
        match self {
            Log::Local(database) => {
                let (database, run) = (database.clone(), run.map(str::to_owned));
                off_thread(move || database.scan(run.as_deref(), |row| visit(&mut state, row)).map(|()| state)).await
            }
            Log::Redis(remote) => shared::scan(remote, run, |row| visit(&mut state, row)).await.map(|()| state),
        }
    }
}
