//! The MCP front: the gateway's tools over stdio, and the handler that the web front serves too.

mod confirm;
mod server;
mod stdio;

use std::process::ExitCode;
use std::sync::Arc;

use apilens_gateway::{Caller, Gateway, Registry};
use rmcp::service::ServerInitializeError;
use rmcp::{Peer, RoleServer, ServiceExt};

pub use server::Server;

use crate::app::{Outcome, SourceArgs};

const FINDINGS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let gateway = Arc::new(self.source.open().await?);
        tracing::info!("{}", gateway.registry().overview());
        warn_at_start(&gateway.registry());
        crate::models::work_in_background(&gateway);

        let server = Server::new(Arc::clone(&gateway), Some(Caller::local()));
        let connection = stdio::Connection::default();
        let serving = async {
            let service = match server.serve(connection.transport()).await {
                Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
                service => service?,
            };
            let peer = service.peer().clone();
            tokio::select! {
                ended = service.waiting() => Ok(ended.map(drop)?),
                () = announce_changes(&gateway, peer) => anyhow::Ok(()),
            }
        };
        let served = tokio::select! {
            served = serving => served,
            () = stop_signal() => Ok(()),
            () = connection.abandoned() => Ok(()),
        };
        connection.unwound().await;
        gateway.close().await;
        served.map(|()| ExitCode::SUCCESS)
    }
}

/// Says what is wrong in the documents, and what hosts may not take.
pub fn warn_at_start(registry: &Registry) {
    registry.findings().take(FINDINGS_SHOWN).for_each(|finding| tracing::warn!("{finding}"));
    if let more @ 1.. = registry.findings().count().saturating_sub(FINDINGS_SHOWN) {
        tracing::warn!("{more} more findings; `apilens dump-operations` lists them all");
    }
    if let Some(warning) = registry.tools().warning() {
        tracing::warn!("{warning}");
    }
}

async fn announce_changes(gateway: &Gateway, peer: Peer<RoleServer>) {
    loop {
        let before = gateway.registry();
        let after = gateway.reloaded().await;
        if before.tools() != after.tools() {
            // A client that cannot be told sees the change when it next lists the tools.
            let _ = peer.notify_tool_list_changed().await;
        }
    }
}

/// Ctrl-C, or the signal with which hosts and orchestrators end a server.
pub async fn stop_signal() {
    #[cfg(unix)]
    let terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate());
    #[cfg(windows)]
    let terminate = tokio::signal::windows::ctrl_close();
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = async { terminate.ok()?.recv().await } => {}
        else => std::future::pending().await,
    }
}
