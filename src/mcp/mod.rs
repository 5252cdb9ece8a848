//! The MCP front: the gateway's tools over stdio, and the handler that the web front serves too.

mod confirm;
mod rounds;
mod running;
mod server;
mod stdio;
mod suspended;

use std::process::ExitCode;
use std::sync::Arc;

use apilens_gateway::Gateway;
use rmcp::service::ServerInitializeError;
use rmcp::{Peer, RoleServer, ServiceExt};

pub use server::Server;

use crate::app::{Outcome, SourceArgs, check_at_start, stop_signal};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let gateway = Arc::new(self.source.open().await?);
        tracing::info!("{}", gateway.overview());
        check_at_start(&gateway)?;
        crate::ai::work_in_background(&gateway);

        let server = Server::local(Arc::clone(&gateway));
        let connection = stdio::Connection::default();
        let serving = async {
            let service = match server.serve(connection.transport()).await {
                Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
                service => service?,
            };
            let peer = service.peer().clone();
            tokio::select! {
                ended = service.waiting() => Ok(ended.map(drop)?),
                () = announce_changes(&self.source, &gateway, peer) => anyhow::Ok(()),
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

async fn announce_changes(source: &SourceArgs, gateway: &Arc<Gateway>, peer: Peer<RoleServer>) {
    loop {
        let before = gateway.tools();
        source.reloaded(gateway).await;
        if before != gateway.tools() {
            // A client that cannot be told sees the change when it next lists the tools.
            let _ = peer.notify_tool_list_changed().await;
        }
    }
}
