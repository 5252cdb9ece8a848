//! The MCP front: the gateway's tools over stdio, and the handler that the web front serves too.

mod bridge;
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

pub use confirm::TIME_TO_ANSWER;
pub use server::Server;

use crate::app::given::GivenSource;
use crate::app::{Outcome, SourceArgs, check_at_start, stop_signal};
use crate::team::{Reached, Team, reach};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: GivenSource,
}

impl Args {
    pub async fn run(self) -> Outcome {
        match reach(&self.source, |_| false).await? {
            Reached::Here(gateway) => self.serve(gateway.into()).await,
            Reached::Team(team) => bridge(*team).await,
        }
    }

    async fn serve(self, gateway: Arc<Gateway>) -> Outcome {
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
                () = announce_changes(&self.source.parsed, &gateway, peer) => anyhow::Ok(()),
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

async fn bridge(team: Team) -> Outcome {
    tracing::info!("Passing everything on to the team's server at {}.", team.address());
    let bridge = bridge::Bridge::new(team);
    tokio::select! {
        ended = bridge.run() => ended.map(|()| ExitCode::SUCCESS),
        () = stop_signal() => Ok(ExitCode::SUCCESS),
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
