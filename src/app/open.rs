//! From `SOURCE` and its options to a gateway.

use std::sync::Arc;

use anyhow::{Context, Result};
use apilens_gateway::settings::{ServerSettings, Settings};
use apilens_gateway::{Environment, Error, Gateway, Registry};
use apilens_store::{Home, Store};
use apilens_worker::Pool;

use crate::options::{self, Audience, Options};

/// The first argument that makes this program a worker for filters and scripts.
pub const WORKER_ARGUMENT: &str = "worker";

#[derive(Clone, clap::Args)]
pub struct SourceArgs {
    /// An OpenAPI, Postman or HAR file, the address of a document, an app or a team's server, a project, or a .toml file
    pub source: String,
    #[command(flatten)]
    pub options: Options,
    #[arg(skip)]
    pub audience: Audience,
}

impl SourceArgs {
    pub fn new(source: impl Into<String>, options: Options) -> Self {
        Self { source: source.into(), options, audience: Audience::Owner }
    }

    /// Reads the `.toml` file, if that is what the source is, and no document.
    pub fn settings(&self) -> Result<Settings, Error> {
        options::settings(&self.source, &self.options, self.audience)
    }

    /// Opens the source with this machine's own store.
    pub async fn open(&self) -> Result<Gateway> {
        let home = Home::locate()?;
        self.open_with(home.clone(), Store::local(home)).await
    }

    /// Opens the source, and warns of what is not served.
    pub async fn open_with(&self, home: Home, store: Store) -> Result<Gateway> {
        let settings = self.settings()?;
        let environment = environment(home, store, &settings.server)?;
        let gateway = Gateway::open(settings, environment).await?;
        gateway.registry().found().for_each(|found| tracing::info!("{found}"));
        gateway.registry().warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(gateway)
    }

    /// Waits until the gateway serves a changed source.
    pub async fn reloaded(&self, gateway: &Arc<Gateway>) -> Arc<Registry> {
        gateway.reloaded(|| self.settings()).await
    }
}

/// What a gateway needs of this machine: its own store, and this program as the worker.
pub fn local_environment(settings: &ServerSettings) -> Result<Environment> {
    let home = Home::locate()?;
    environment(home.clone(), Store::local(home), settings)
}

fn environment(home: Home, store: Store, settings: &ServerSettings) -> Result<Environment> {
    let program = std::env::current_exe().context("cannot find this program, which runs its own workers")?;
    Ok(Environment {
        home,
        store,
        workers: Pool::new(program, vec![WORKER_ARGUMENT.into()], settings.worker_limits.clone()),
        meter: None,
    })
}
