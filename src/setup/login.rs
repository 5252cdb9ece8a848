//! `login` and `logout`.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use apilens_gateway::settings::ApiSettings;
use apilens_gateway::{Api, Error, Gateway, Registry, needed_scopes};
use apilens_http::{Client, Exchange, Method, Request, Signer, StatusCode};
use apilens_oauth::{Logins, Prompt};
use apilens_store::{Home, Vault};
use tokio::time::Instant;
use url::{Origin, Url};

use crate::app::{Outcome, SourceArgs, local_environment, usage};
use crate::options::{Options, settings_without_source};

const PROBE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(mut_args = crate::options::also_usual("oauth_"))]
pub struct Args {
    /// The API that the login is for; without it, the --oauth-* options say everything
    source: Option<String>,
    /// Which API, when SOURCE has several
    #[arg(long, value_name = "NAME", requires = "source")]
    api: Option<String>,
    #[command(flatten)]
    options: Options,
}

/// An API that a login can be for.
struct Target {
    name: String,
    settings: ApiSettings,
    /// Where its document is, if that is the web.
    url: Option<Url>,
    document: Document,
}

enum Document {
    /// There is no `SOURCE`.
    Absent,
    Loaded(Arc<Registry>, Arc<Api>),
    /// Why it did not load: perhaps for want of this very login.
    Failed(String),
}

impl Args {
    pub async fn log_in(self) -> Outcome {
        let target = only(self.targets().await?)?;
        let (home, api_settings) = (Home::locate()?, &target.settings);
        let http = &Client::new(api_settings.client.clone());
        if let Document::Failed(reason) = &target.document {
            // Tokens must not be bound to a host that merely keeps the document.
            match &target.url {
                Some(url)
                    if api_settings.base_url.is_some()
                        || may_be_the_api(url, &api_settings.login.oauth, http).await => {}
                Some(_) => bail!("{reason}\nTo log in all the same, name the API with --base-url."),
                None => bail!("{reason}"),
            }
        }

        let origin = target.origin()?;
        let mut settings = api_settings.login.oauth.clone();
        settings.client_id = settings.client_id.or_else(|| earlier_client(&home, api_settings, origin.as_ref()?));
        if let Document::Loaded(registry, api) = &target.document {
            settings = api.complete(settings);
            if settings.scopes.is_empty() {
                settings.scopes = needed_scopes(registry, api, settings.flow);
            }
        }
        let logins = Logins::new(&home, api_settings.login.token_dir.as_deref());
        let tell = |prompt| tell(prompt, api_settings.login.opens_browser);
        let http = &origin.clone().map_or(http.clone(), |origin| http.for_api(origin));
        apilens_oauth::login(http, &logins, &settings, origin.as_ref(), tell).await.map_err(with_advice)?;
        match origin {
            Some(origin) => tracing::info!("Logged in to {}.", origin.ascii_serialization()),
            None => tracing::info!("Logged in, for the first API that is called with this --oauth-client-id."),
        }
        Ok(ExitCode::SUCCESS)
    }

    pub async fn log_out(self) -> Outcome {
        let (home, mut forgotten, mut failure) = (Home::locate()?, 0, None);
        // One API's fault must not leave the others logged in.
        for target in self.targets().await? {
            match target.forget(&home).await {
                Ok(count) => forgotten += count,
                Err(error) => failure = Some(error),
            }
        }
        match forgotten {
            0 if failure.is_some() => {}
            0 => tracing::info!("There was no login to forget."),
            1 => tracing::info!("Forgot 1 login."),
            _ => tracing::info!("Forgot {forgotten} logins."),
        }
        failure.map_or(Ok(ExitCode::SUCCESS), Err)
    }

    /// The source's APIs, loaded or not, or the one that `--api` names.
    async fn targets(self) -> Result<Vec<Target>> {
        let Some(source) = &self.source else {
            let apis = settings_without_source(&self.options)?.apis.into_iter();
            return Ok(apis
                .map(|settings| Target { name: String::new(), settings, url: None, document: Document::Absent })
                .collect());
        };
        let listed = SourceArgs::new(source, self.options).settings()?;
        let mut targets = vec![];
        let reason = match Gateway::open(listed.clone(), local_environment(&listed.server)?).await {
            Ok(gateway) => {
                let registry = gateway.registry();
                targets.extend(registry.apis.iter().map(|api| Target {
                    name: api.name.clone(),
                    settings: api.settings.clone(),
                    url: None,
                    document: Document::Loaded(Arc::clone(&registry), Arc::clone(api)),
                }));
                registry.warnings.join("; ")
            }
            Err(error @ Error::Source { .. }) => error.to_string(),
            Err(error) => return Err(error.into()),
        };
        for settings in listed.apis {
            let (name, url) = (settings.name.as_deref(), settings.document.source.url().cloned());
            match targets.iter_mut().find(|target| name.is_none_or(|name| name == target.name)) {
                Some(loaded) => loaded.url = url,
                None => {
                    let document = Document::Failed(reason.clone());
                    targets.push(Target { name: name.unwrap_or("api").into(), settings, url, document });
                }
            }
        }
        let Some(wanted) = self.api else { return Ok(targets) };
        match targets.iter().position(|target| target.name == wanted) {
            Some(index) => Ok(vec![targets.swap_remove(index)]),
            None => {
                Err(usage(format!("SOURCE serves no API {wanted}; it has {}. {reason}", names(&targets)).trim_end()))
            }
        }
    }
}

impl Target {
    /// The origin that its login is bound to, unless that is left to the first call.
    fn origin(&self) -> Result<Option<Origin>> {
        let base = self.settings.base_url.as_ref();
        Ok(match &self.document {
            Document::Absent => base.map(Url::origin),
            Document::Loaded(_, api) => Some(api.login_origin().map_err(usage)?),
            Document::Failed(_) => base.or(self.url.as_ref()).map(Url::origin),
        })
    }

    /// Forgets its login, and any that its document needs. Gives how many there were.
    async fn forget(&self, home: &Home) -> Result<usize> {
        let mut origins = vec![self.origin()?];
        if let (Document::Failed(reason), None) = (&self.document, &origins[0]) {
            bail!("{reason}\nTo log out of it all the same, run `apilens logout --base-url URL`.");
        }
        if let Some(url) = self.url.as_ref().filter(|url| origins[0] != Some(url.origin()))
            && asks_for_login(url, &Client::new(self.settings.client.clone())).await
        {
            origins.push(Some(url.origin()));
        }
        let (logins, settings) =
            (Logins::new(home, self.settings.login.token_dir.as_deref()), &self.settings.login.oauth);
        let mut forgotten = 0;
        for origin in origins {
            forgotten += apilens_oauth::logout(&logins, settings, origin.as_ref()).await.map_err(with_advice)?;
        }
        Ok(forgotten)
    }
}

/// The only API, or the only one that has an OAuth client.
fn only(mut targets: Vec<Target>) -> Result<Target> {
    let names = names(&targets);
    if targets.len() > 1 {
        targets.retain(|target| target.settings.login.oauth.client_id.is_some());
    }
    let chosen = targets.pop().filter(|_| targets.is_empty());
    chosen.ok_or_else(|| usage(format!("SOURCE has several APIs; choose one with --api: {names}")))
}

fn names(targets: &[Target]) -> String {
    targets.iter().map(|target| &*target.name).collect::<Vec<_>>().join(", ")
}

/// Whether the host of a document that did not load issues the tokens itself, or asks for one.
async fn may_be_the_api(document: &Url, oauth: &apilens_oauth::Settings, http: &Client) -> bool {
    let mut endpoints =
        [&oauth.token_endpoint, &oauth.authorization_endpoint, &oauth.device_endpoint].into_iter().flatten();
    endpoints.next().is_none_or(|endpoint| endpoint.origin() == document.origin())
        || asks_for_login(document, http).await
}

async fn asks_for_login(document: &Url, http: &Client) -> bool {
    let (origin, deadline) = (document.origin(), Instant::now() + PROBE_PATIENCE);
    let signer = &Signer::none(origin.clone());
    let exchange = Exchange { client: http, signer, confined_to: Some(&origin), deadline, max_bytes: 0 };
    let answer = exchange.send(&Request::new(Method::GET, document.clone())).await;
    answer.is_ok_and(|answer| matches!(answer.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN))
}

/// The client of the login that is being replaced. A server needs no client id, so its advice may name none.
fn earlier_client(home: &Home, settings: &ApiSettings, origin: &Origin) -> Option<String> {
    let origin = Some(origin.ascii_serialization());
    let entries = Vault::new(home, settings.login.token_dir.as_deref()).entries().ok()?;
    entries.into_iter().rfind(|entry| entry.origin == origin).map(|entry| entry.client)
}

fn tell(prompt: Prompt, may_open_browser: bool) {
    match prompt {
        Prompt::Open(url) => {
            tracing::info!("To log in, open this in a browser on this machine:\n{url}");
            if may_open_browser && open::that_detached(url.as_str()).is_err() {
                tracing::warn!("no browser could be started");
            }
        }
        Prompt::EnterCode { url, code } => {
            tracing::info!("To log in, enter {code} on this page, in any browser:\n{url}")
        }
    }
}

/// Names the option that mends a fault.
fn with_advice(error: apilens_oauth::Error) -> anyhow::Error {
    use apilens_oauth::Error::{Discovery, Listen, Missing, NothingNamed};
    match error {
        Missing("device authorization endpoint") => usage(format!("{error}; pass --oauth-device-endpoint")),
        Missing(setting) => usage(format!("{error}; pass --oauth-{}", setting.replace(' ', "-"))),
        NothingNamed => usage("say which login to forget, with SOURCE, --base-url or --oauth-client-id"),
        Discovery(_) => anyhow!("{error}\nPass --oauth-authorization-endpoint and --oauth-token-endpoint."),
        Listen { .. } => anyhow!("{error}; see --oauth-redirect-port"),
        error => error.into(),
    }
}
