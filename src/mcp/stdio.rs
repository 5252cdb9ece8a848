//! Standard input and output as a transport that answers every call it was sent.
//!
//! `rmcp` gives calls five seconds once its input ends, but a script that pipes a request in closes the input at once.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{ClientRequest, JsonRpcMessage};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::AsyncReadExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// How long cancelled calls get to reach the history.
const TIME_TO_UNWIND: Duration = Duration::from_secs(1);

/// The one client, and the calls that it is owed an answer to.
#[derive(Clone, Default)]
pub struct Connection {
    /// Each call holds a receiver.
    calls: watch::Sender<()>,
    input_ended: CancellationToken,
}

/// An extension of each tool call, which keeps the connection open while it lives.
#[derive(Clone)]
pub struct Owed {
    _call: watch::Receiver<()>,
    /// From then on the client can answer no question.
    pub input_ended: CancellationToken,
}

impl Connection {
    /// Takes over standard input and output.
    pub fn transport(&self) -> impl Transport<RoleServer, Error = std::io::Error> + use<> {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        // The last line may lack its line break.
        Patient { inner: AsyncRwTransport::new_server(input.chain(&b"\n"[..]), output), connection: self.clone() }
    }

    /// Waits until the client neither writes nor reads.
    pub async fn abandoned(&self) {
        self.input_ended.cancelled().await;
        if output_closed().await.is_err() {
            // Then the calls' own deadlines end the wait.
            std::future::pending().await
        }
    }

    /// Waits for calls that have been cancelled to end.
    pub async fn unwound(&self) {
        let _ = tokio::time::timeout(TIME_TO_UNWIND, self.calls.closed()).await;
    }
}

/// Fails where that cannot be seen, as with a file.
#[cfg(unix)]
async fn output_closed() -> std::io::Result<()> {
    use std::os::fd::AsFd;

    // Unchecked, since hosts also hand over sockets. Nothing is written through it.
    let output = std::io::stdout().as_fd().try_clone_to_owned()?;
    let output = tokio::net::unix::pipe::Sender::from_owned_fd_unchecked(output)?;
    while !output.ready(tokio::io::Interest::WRITABLE).await?.is_write_closed() {
        // Forgets that it is writable, so as to wait for the next change.
        let _ = output.try_io(|| Err::<(), _>(std::io::ErrorKind::WouldBlock.into()));
    }
    Ok(())
}

/// Windows tells only a writer that a pipe has lost its reader.
#[cfg(not(unix))]
async fn output_closed() -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

/// Holds the end of the input back until no call is running.
struct Patient<T> {
    inner: T,
    connection: Connection,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Patient<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let Connection { calls, input_ended } = &self.connection;
        if !input_ended.is_cancelled()
            && let Some(mut message) = self.inner.receive().await
        {
            if let JsonRpcMessage::Request(request) = &mut message
                && let ClientRequest::CallToolRequest(call) = &mut request.request
            {
                call.extensions.insert(Owed { _call: calls.subscribe(), input_ended: input_ended.clone() });
            }
            return Some(message);
        }
        input_ended.cancel();
        calls.closed().await;
        None
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
