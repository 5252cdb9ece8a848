//! From `SOURCE` and its options to a gateway.

use std::time::Duration;

use anyhow::{Context, Result};
use apilens_gateway::{Config, Environment, Gateway, Options};
use apilens_store::{Home, Store};
use apilens_worker::{Limits, Pool};

/// The first argument that makes this program a worker for filters and scripts.
pub const WORKER_ARGUMENT: &str = "worker";

#[derive(Clone, clap::Args)]
pub struct SourceArgs {
    /// An OpenAPI file or URL, a TypeScript project, a site with an API catalog, or a .toml file that lists APIs
    pub source: String,
    #[command(flatten)]
    pub options: Options,
}

impl SourceArgs {
    /// Opens the source with this machine's own store.
    pub async fn open(&self) -> Result<Gateway> {
        let home = Home::locate()?;
        self.open_with(home.clone(), Store::local(home)).await
    }

    /// Opens the source, and warns of what is not served.
    pub async fn open_with(&self, home: Home, store: Store) -> Result<Gateway> {
        let config = Config::new(&self.source, self.options.clone())?;
        let environment = environment(home, store, &config.options)?;
        let gateway = Gateway::open(config, environment).await?;
        gateway.registry().warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(gateway)
    }
}

/// What a gateway needs of this machine: its own store, and this program as the worker.
pub fn local_environment(options: &Options) -> Result<Environment> {
    let home = Home::locate()?;
    environment(home.clone(), Store::local(home), options)
}

fn environment(home: Home, store: Store, options: &Options) -> Result<Environment> {
    let program = std::env::current_exe().context("cannot find this program, which runs its own workers")?;
    let usual = Limits::default();
    let limits = Limits {
        time: options.script_timeout.map_or(usual.time, Duration::from_secs_f64),
        calls: options.script_calls.unwrap_or(usual.calls),
        ..usual
    };
    Ok(Environment { home, store, workers: Pool::new(program, vec![WORKER_ARGUMENT.into()], limits) })
}
