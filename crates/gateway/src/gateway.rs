//! What every front calls, and how what it serves is kept up to date.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use apilens_ai::{EndpointError, Progress, Rewrite, Semantic};
use apilens_load::Stamp;
use bytes::Bytes;
use serde_json::{Map, Value};
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::call::Context;
use crate::catalog::{Entry, Registry, ServedNames, assemble, rewrite_where, semantic};
use crate::served::Served;
use crate::settings::{CallerGroup, Settings};
use crate::{
    CallRequest, Caller, Environment, Error, Fault, ReadRequest, Reply, ScriptRequest, SearchRequest, ToolList,
    present, tools,
};

const FILE_CHECK_INTERVAL: Duration = Duration::from_millis(400);
/// Documents on the web, and APIs that failed to load, are tried again this often.
const RELOAD_INTERVAL: Duration = Duration::from_secs(300);

/// The tools, for any front.
pub struct Gateway {
    pub environment: Environment,
    served: RwLock<Arc<Served>>,
    names: ServedNames,
    /// New rewrites wait to be served.
    rewritten: Notify,
    /// Another registry is being served.
    reloaded: Notify,
}

impl Gateway {
    /// Fails only when nothing can be served; the rest is in [`Registry::warnings`].
    pub async fn open(settings: Settings, environment: Environment) -> Result<Self, Error> {
        let names = ServedNames::default();
        let registry = assemble(settings, &environment, &names).await?;
        Ok(Self::serving(registry, names, environment))
    }

    /// A gateway that can only read stored results.
    pub fn without_apis(settings: Settings, environment: Environment) -> Self {
        Self::serving(Registry::empty(settings), ServedNames::default(), environment)
    }

    fn serving(registry: Registry, names: ServedNames, environment: Environment) -> Self {
        Self {
            environment,
            served: Served::new(registry).into(),
            names,
            rewritten: Notify::new(),
            reloaded: Notify::new(),
        }
    }

    fn served(&self) -> Arc<Served> {
        Arc::clone(&self.served.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// What is served now.
    pub fn registry(&self) -> Arc<Registry> {
        Arc::clone(&self.served().registry)
    }

    /// The tools that are listed now.
    pub fn tools(&self) -> Arc<ToolList> {
        Arc::clone(self.served().tools())
    }

    /// The part of what is served that this caller may see and call. Callers with the same groups share one.
    pub fn registry_for(&self, caller: &Caller) -> Arc<Registry> {
        Arc::clone(&self.served().for_groups(&caller.groups).registry)
    }

    /// The tools that are listed for this caller.
    pub fn tools_for(&self, caller: &Caller) -> Arc<ToolList> {
        Arc::clone(self.served().for_groups(&caller.groups).tools())
    }

    /// One line on what is selected.
    pub fn overview(&self) -> String {
        let served = self.served();
        served.tools().overview(&served.registry)
    }

    fn context<'a>(&'a self, caller: &'a Caller) -> Context<'a> {
        Context::new(&self.environment, self.registry_for(caller), caller)
    }

    /// Calls a listed tool. `None` when there is no such tool for anyone.
    pub async fn use_tool(&self, caller: &Caller, name: &str, arguments: Map<String, Value>) -> Option<Reply> {
        let served = self.served().for_groups(&caller.groups);
        let context = Context::new(&self.environment, Arc::clone(&served.registry), caller);
        match served.tools().tools.iter().find(|tool| tool.name == name) {
            Some(tool) => Some(tools::use_tool(&context, tool, arguments).await),
            None => tools::refuse_unlisted(&context, name, &arguments),
        }
    }

    /// `search_operations`
    pub async fn search(&self, caller: &Caller, request: &SearchRequest) -> Reply {
        tools::search(&self.context(caller), request).await
    }

    /// The operations that match one query, best first. With an empty query, those that have the tag.
    pub async fn hits<'r>(
        &self,
        registry: &'r Registry,
        query: &str,
        tag: Option<&str>,
        limit: Option<usize>,
    ) -> Result<Vec<&'r Entry>, Fault> {
        tools::hits(registry, &self.environment.home, query, tag, limit).await.map(|(hits, _)| hits)
    }

    /// `describe_operation`
    pub fn describe(&self, caller: &Caller, operation: &str, field: Option<&str>) -> Reply {
        tools::describe(&self.context(caller), operation, field)
    }

    /// `call_operation`
    pub async fn call(&self, caller: &Caller, request: CallRequest) -> Reply {
        tools::call(&self.context(caller), request).await
    }

    /// `read_result`
    pub async fn read(&self, caller: &Caller, request: ReadRequest) -> Reply {
        tools::read(&self.context(caller), request).await
    }

    /// `run_script`
    pub async fn run_script(&self, caller: &Caller, request: ScriptRequest) -> Reply {
        tools::run_script(&self.context(caller), request).await
    }

    /// The media type and bytes of one of the caller's stored results.
    pub async fn stored(&self, caller: &Caller, handle: &str) -> Result<(String, Bytes), Fault> {
        let (_, content) = present::recall(&self.context(caller), handle).await?;
        Ok((content.media_type, content.raw))
    }

    /// Finishes background work, such as saving a rotated token and the history. Call it before the process exits.
    pub async fn close(&self) {
        for api in &self.registry().apis {
            api.sign_in().flush().await;
        }
        self.environment.store.flush().await;
    }

    /// Waits until a source has changed, or a model has rewritten some of it, and that is being served.
    /// While a source is broken, the last good one stays. `settings` reads the settings anew.
    pub async fn reloaded(self: &Arc<Self>, settings: impl Fn() -> Result<Settings, Error>) -> Arc<Registry> {
        let current = self.registry();
        let files = current.apis.iter().flat_map(|api| &api.loaded.files).chain(&current.settings_file);
        let mut stamps: Vec<_> = files.cloned().collect();
        let has_remote_part =
            current.apis.len() < current.listed_apis || current.apis.iter().any(|api| api.loaded.url.is_some());
        let mut next_retry = Instant::now() + RELOAD_INTERVAL;
        loop {
            let is_rewritten = tokio::time::timeout(FILE_CHECK_INTERVAL, self.rewritten.notified()).await.is_ok();
            let now: Vec<_> = stamps.iter().map(Stamp::again).collect();
            if now == stamps && !is_rewritten && !(has_remote_part && Instant::now() > next_retry) {
                continue;
            }
            (stamps, next_retry) = (now, Instant::now() + RELOAD_INTERVAL);
            let loading = async {
                let settings = settings()?;
                self.admit_only(&settings.server.callers);
                self.load_aside(settings).await
            };
            match loading.await {
                Ok(served) if has_lost_an_api(&current, &served.registry) => {
                    tracing::warn!("still serving the earlier version: {}", served.registry.warnings.join("; "));
                }
                Ok(served) => {
                    *self.served.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&served);
                    self.reloaded.notify_one();
                    return Arc::clone(&served.registry);
                }
                Err(error) => tracing::warn!("still serving the earlier version: {error}"),
            }
        }
    }

    /// A caller who is taken out must be out at once, even if the rest of the new settings is slow or fails to load.
    fn admit_only(&self, callers: &[CallerGroup]) {
        let registry = self.registry();
        if !callers.is_empty() || !registry.settings.callers.is_empty() {
            let served = Served::new(registry.with_callers(callers.into()));
            *self.served.write().unwrap_or_else(PoisonError::into_inner) = served;
        }
    }

    /// Reading and extracting take seconds on a large source, so they get a thread that answers no calls.
    async fn load_aside(self: &Arc<Self>, settings: Settings) -> Result<Arc<Served>, Error> {
        let (gateway, runtime) = (Arc::clone(self), tokio::runtime::Handle::current());
        let loading = tokio::task::spawn_blocking(move || {
            let served = Served::new(runtime.block_on(assemble(settings, &gateway.environment, &gateway.names))?);
            served.tools();
            Ok(served)
        });
        loading.await.unwrap_or_else(|error| Err(Error::Usage(format!("loading stopped: {error}"))))
    }

    /// Stores a rewrite for each selected operation that lacks one. They are served once the source is opened again.
    pub async fn rewrite(&self, report: impl FnMut(&Progress)) -> Progress {
        let is_wanted = |entry: &Entry| entry.rewrite.as_deref().is_none_or(Rewrite::is_empty);
        rewrite_where(&self.registry(), &self.environment.home, is_wanted, &mut HashSet::new(), report).await
    }

    /// Makes all vectors now, however long it takes. `report` is told how many are done, and of how many.
    pub async fn embed(&self, report: impl Fn(usize, usize)) -> Result<(), EndpointError> {
        match semantic(&self.registry(), &self.environment.home) {
            Some(semantic) => semantic.embed_all(report).await,
            None => Ok(()),
        }
    }

    /// Whether the embedding model is taking part in searches.
    pub fn searches_by_meaning(&self) -> bool {
        semantic(&self.registry(), &self.environment.home).is_some_and(Semantic::is_ready)
    }

    /// Makes the vectors and rewrites that are missing, now and after each reload. It never returns.
    pub async fn work_with_models(&self) {
        let (home, mut asked) = (&self.environment.home, HashSet::new());
        loop {
            let registry = self.registry();
            semantic(&registry, home).map(Semantic::prepare);
            let progress = rewrite_where(&registry, home, |entry| entry.rewrite.is_none(), &mut asked, |_| {}).await;
            progress.faults.iter().for_each(|fault| tracing::warn!("rewriting stopped: {fault}"));
            if progress.rewritten > 0 {
                tracing::info!("operations rewritten: {}; new names apply from the next start", progress.rewritten);
                self.rewritten.notify_one();
            }
            drop(registry);
            self.reloaded.notified().await;
        }
    }
}

/// Whether an API that was served whole has broken, as against having been taken out.
fn has_lost_an_api(before: &Registry, after: &Registry) -> bool {
    let sound = |registry: &Registry| registry.apis.iter().filter(|api| !api.loaded.is_partial).count();
    after.listed_apis - sound(after) > before.listed_apis - sound(before) && sound(after) < sound(before)
}
