//! One connection to Redis that fails quickly and mends itself.
//!
//! The client's own `ConnectionManager` keeps a connection that has gone silent, and fails the first command after
//! Redis is back.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, ErrorKind, FromRedisValue, RedisResult, ScriptInvocation};
use redis::{Pipeline, RedisError, ServerErrorKind};
use tokio::sync::Mutex;

use crate::Error;

/// How long to wait for a connection, and then for each answer.
const TIMEOUT: Duration = Duration::from_secs(2);

/// The Redis key of one thing. The version is that of every format that is kept there.
pub(crate) fn key(kind: &str, name: &str) -> String {
    format!("apilens:v1:{kind}:{name}")
}

pub(crate) struct Remote {
    client: Client,
    connection: Mutex<Option<Arc<MultiplexedConnection>>>,
}

impl Remote {
    pub(crate) async fn connect(url: &str) -> Result<Remote, Error> {
        // The client's message may quote the URL, password and all.
        let client = Client::open(url).map_err(|_| Error::Redis {
            address: "the given URL".into(),
            reason: "expected redis://[user:password@]host[:port][/database], or rediss:// for TLS".into(),
        })?;
        let remote = Remote { client, connection: Mutex::default() };
        // Scripts touch several keys at once. Asking for that also finds a cluster that hides behind a proxy.
        let probe = redis::cmd("EXISTS").arg(key("results", "index")).arg(key("results", "total")).clone();
        let is_cluster = remote.run(|mut connection| {
            let probe = &probe;
            async move {
                match probe.exec_async(&mut connection).await {
                    Err(error) if error.is_cluster_error() || error.code() == Some("CROSSSLOT") => Ok(true),
                    answer => answer.map(|()| false),
                }
            }
        });
        match is_cluster.await? {
            true => Err(remote.error(
                "it is a Redis Cluster, which cannot hold apilens's results; use a Redis with cluster mode off",
            )),
            false => Ok(remote),
        }
    }

    pub(crate) async fn command<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, Error> {
        self.run(|mut connection| async move { command.query_async(&mut connection).await }).await
    }

    pub(crate) async fn pipeline<T: FromRedisValue>(&self, commands: &Pipeline) -> Result<T, Error> {
        self.run(|mut connection| async move { commands.query_async(&mut connection).await }).await
    }

    pub(crate) async fn script<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T, Error> {
        self.run(|mut connection| async move { script.invoke_async(&mut connection).await }).await
    }

    /// Sends a request, and once more if the connection turns out to have been closed, as an idle one often is.
    async fn run<T, F>(&self, request: impl Fn(MultiplexedConnection) -> F) -> Result<T, Error>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let mut may_repeat = true;
        loop {
            let connection = self.connection().await?;
            let error = match request(MultiplexedConnection::clone(&connection)).await {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            if spoils_connection(&error) {
                let forget =
                    async { self.connection.lock().await.take_if(|current| Arc::ptr_eq(current, &connection)) };
                // A long wait means that others have forgotten it already, and are connecting anew.
                let _ = tokio::time::timeout(TIMEOUT / 10, forget).await;
            }
            if error.is_timeout() {
                return Err(self.silent());
            }
            if !(error.is_connection_dropped() && std::mem::take(&mut may_repeat)) {
                return Err(self.error(error));
            }
        }
    }

    async fn connection(&self) -> Result<Arc<MultiplexedConnection>, Error> {
        let connect = async {
            let mut current = self.connection.lock().await;
            if let Some(connection) = &*current {
                return Ok(connection.clone());
            }
            let config = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(Some(TIMEOUT));
            let connection = self.client.get_multiplexed_async_connection_with_config(&config).await;
            Ok(current.insert(Arc::new(connection.map_err(|error| self.error(error))?)).clone())
        };
        tokio::time::timeout(TIMEOUT, connect).await.map_err(|_| self.silent())?
    }

    fn silent(&self) -> Error {
        self.error(format_args!("no answer within {TIMEOUT:?}"))
    }

    pub(crate) fn error(&self, reason: impl Display) -> Error {
        let server = self.client.get_connection_info();
        let mut reason = reason.to_string();
        // A server that does not know a command quotes its arguments.
        if let Some(password) = server.redis_settings().password().filter(|password| !password.is_empty()) {
            reason = reason.replace(password, "[apilens:redacted]");
        }
        Error::Redis { address: server.addr().to_string(), reason }
    }
}

/// After a failover the old primary refuses writes, and only a new connection finds the new one.
fn spoils_connection(error: &RedisError) -> bool {
    error.is_io_error()
        || error.is_unrecoverable_error()
        || error.kind() == ErrorKind::Server(ServerErrorKind::ReadOnly)
}
