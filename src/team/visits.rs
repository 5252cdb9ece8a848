//! The servers that were used from here, which `read` asks for a handle that this machine does not have.

use std::path::{PathBuf, absolute};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use apilens_http::Client;
use apilens_load::Cache;
use apilens_store::Home;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use super::connection::{Team, given_token};
use super::greeting::{Server, ask};
use super::wire::Admission;
use crate::app::SourceArgs;
use crate::options::Options;

const VISITS: &str = "visits";
const MAX_VISITS: usize = 8;
const PATIENCE: Duration = Duration::from_secs(10);

/// How a server was reached.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Visit {
    pub address: Url,
    /// Of the token that it was sent, so that it is never sent one that was meant for another.
    token_digest: Option<Vec<u8>>,
    /// The authorities, the client's certificate and its key.
    files: [Option<PathBuf>; 3],
    insecure: Option<bool>,
}

impl Visit {
    pub(super) fn record(team: &Team, options: &Options) -> Result<()> {
        let files = [&options.ca_cert, &options.client_cert, &options.client_key];
        let visit = Self {
            address: team.address().clone(),
            token_digest: team.has_token().then(token_digest).flatten(),
            files: files.map(|file| absolute(file.as_ref()?).ok()),
            insecure: options.insecure,
        };
        let cache = Cache::new(&Home::locate()?);
        let mut visits: Vec<Self> = cache.get(VISITS, 0).unwrap_or_default();
        if visits.first() != Some(&visit) {
            visits.retain(|earlier| *earlier != visit);
            visits.insert(0, visit);
            visits.truncate(MAX_VISITS);
            cache.put(VISITS, 0, &visits);
        }
        Ok(())
    }

    /// Those that were made with the token that is set now, or with none. The latest comes first.
    pub fn recent() -> Result<Vec<Self>> {
        let mut visits: Vec<Self> = Cache::new(&Home::locate()?).get(VISITS, 0).unwrap_or_default();
        visits.retain(|visit| visit.token_digest.is_none() || visit.token_digest == token_digest());
        Ok(visits)
    }

    pub fn is_to(&self, address: &Url) -> bool {
        self.address.as_str().trim_end_matches('/') == address.as_str().trim_end_matches('/')
    }

    /// Connects in the same way.
    pub async fn repeat(&self) -> Result<Team> {
        let mut source = SourceArgs::new(self.address.as_str(), Options::default());
        let options = &mut source.options;
        ([options.ca_cert, options.client_cert, options.client_key], options.insecure) =
            (self.files.clone(), self.insecure);
        let client = Client::new(source.settings()?.apis.pop().context("it has no settings")?.client);
        let server = ask(&self.address, client, PATIENCE).await.map_err(|cause| anyhow!(cause))?;
        let is_same = |server: &Server| {
            server.address == self.address && (self.token_digest.is_some() || server.admits == Admission::Anyone)
        };
        Team::new(server.filter(is_same).context("it is no longer the same server")?)
    }
}

fn token_digest() -> Option<Vec<u8>> {
    given_token().map(|token| Sha256::digest(token).to_vec())
}
