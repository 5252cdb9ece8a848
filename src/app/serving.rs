//! How a server starts and stops.

use apilens_gateway::Gateway;
use apilens_store::AuditFile;

const FINDINGS_SHOWN: usize = 5;

/// Fails where no write could be audited, and else gives the warnings.
pub fn check_at_start(gateway: &Gateway) -> anyhow::Result<()> {
    gateway.registry().settings.audit.iter().try_for_each(AuditFile::check)?;
    warn_at_start(gateway);
    Ok(())
}

/// Says what is wrong in the documents, and what hosts may not take.
pub fn warn_at_start(gateway: &Gateway) {
    let registry = gateway.registry();
    registry.findings().take(FINDINGS_SHOWN).for_each(|finding| tracing::warn!("{finding}"));
    if let more @ 1.. = registry.findings().count().saturating_sub(FINDINGS_SHOWN) {
        tracing::warn!("{more} more findings; `apilens dump-operations` lists them all");
    }
    if let Some(warning) = gateway.tools().warning() {
        tracing::warn!("{warning}");
    }
}

/// Ctrl-C, or the signal with which hosts and orchestrators end a server.
pub async fn stop_signal() {
    super::interrupt::leave_signals_to_server();
    signalled().await;
}

pub(super) async fn signalled() {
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
