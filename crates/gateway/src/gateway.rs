use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use apilens_store::{Home, Store};
use apilens_worker::Pool;
use tokio::time::Instant;

use crate::load::Stamp;
use crate::models::Models;
use crate::{Config, Error, Http, Options, Registry};

const FILE_CHECK_INTERVAL: Duration = Duration::from_millis(400);
/// Documents on the web, and APIs that failed to load, are tried again this often.
const RELOAD_INTERVAL: Duration = Duration::from_secs(300);

/// What a gateway needs from the process that it runs in.
pub struct Environment {
    pub home: Home,
    pub store: Store,
    pub workers: Pool,
}

/// The tools, for any front.
pub struct Gateway {
    pub environment: Environment,
    pub http: Http,
    pub(crate) models: Models,
    registry: RwLock<Arc<Registry>>,
}

impl Gateway {
    /// Fails only when nothing can be served; the rest is in [`Registry::warnings`].
    pub async fn open(config: Config, environment: Environment) -> Result<Self, Error> {
        let http = Http::new(config.options.ca_cert.clone());
        let models = Models::default();
        let registry = Registry::load(config, &environment, &http, &models).await?;
        Ok(Self { environment, http, models, registry: RwLock::new(registry.into()) })
    }

    /// A gateway that can only read stored results.
    pub fn without_apis(options: Options, environment: Environment) -> Self {
        Self {
            environment,
            http: Http::default(),
            models: Models::default(),
            registry: RwLock::new(Registry::empty(Config::empty(options)).into()),
        }
    }

    /// What is served now.
    pub fn registry(&self) -> Arc<Registry> {
        Arc::clone(&self.registry.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Finishes background work, such as saving a rotated token and the history. Call it before the process exits.
    pub async fn close(&self) {
        for (_, login) in self.registry().apis.iter().filter_map(|api| api.login.get()) {
            login.flush().await;
        }
        self.environment.store.flush().await;
    }

    /// Waits until a source has changed, or a model has rewritten some of it, and that is being served.
    /// While a source is broken, the last good one stays.
    pub async fn reloaded(&self) -> Arc<Registry> {
        let current = self.registry();
        let files = current.apis.iter().flat_map(|api| &api.files).chain(&current.config_stamp);
        let mut stamps: Vec<_> = files.cloned().collect();
        let has_remote_part =
            current.apis.len() < current.config.apis.len() || current.apis.iter().any(|api| api.document_url.is_some());
        let mut next_retry = Instant::now() + RELOAD_INTERVAL;
        loop {
            let is_rewritten =
                tokio::time::timeout(FILE_CHECK_INTERVAL, self.models.rewritten.notified()).await.is_ok();
            let now: Vec<_> = stamps.iter().map(Stamp::again).collect();
            if now == stamps && !is_rewritten && !(has_remote_part && Instant::now() > next_retry) {
                continue;
            }
            (stamps, next_retry) = (now, Instant::now() + RELOAD_INTERVAL);
            match self.load_again(&current).await {
                Ok(registry) => {
                    let registry = Arc::new(registry);
                    *self.registry.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&registry);
                    self.models.reloaded.notify_one();
                    return registry;
                }
                Err(reason) => tracing::warn!("still serving the earlier version: {reason}"),
            }
        }
    }

    async fn load_again(&self, current: &Registry) -> Result<Registry, String> {
        let config =
            Config::new(&current.config.source, current.config.flags.clone()).map_err(|error| error.to_string())?;
        let registry = Registry::load(config, &self.environment, &self.http, &self.models)
            .await
            .map_err(|error| error.to_string())?;
        let sound = |registry: &Registry| registry.apis.iter().filter(|api| !api.is_partial).count();
        let failed = |registry: &Registry| registry.config.apis.len() - sound(registry);
        if failed(&registry) > failed(current) && sound(&registry) < sound(current) {
            Err(registry.warnings.join("; "))
        } else {
            Ok(registry)
        }
    }
}
