//! Accepts and serves connections, so that silent and slow clients can neither use the server up nor hold it open.

mod activity;

use std::collections::HashMap;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::serve::Listener;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use activity::{Activity, RequestBody, ResponseBody};

/// For the head of a connection's first request.
const FIRST_HEAD: Duration = Duration::from_secs(10);
/// For each later head. Proxies keep an idle connection for a minute, and must be the ones to close it.
const LATER_HEAD: Duration = Duration::from_secs(75);
/// How long a client may keep the server waiting when its place is needed, or the server is stopping.
const SHORT_WAIT: Duration = Duration::from_millis(500);
/// The descriptors for files, workers and Redis.
const OTHER_DESCRIPTORS: u64 = 64;

/// As many of the `wanted` connections as the process has descriptors for, when each may need one more for its API.
pub fn affordable(wanted: u32) -> usize {
    let needed = 2 * u64::from(wanted) + OTHER_DESCRIPTORS;
    let limit = rlimit::increase_nofile_limit(needed).unwrap_or(needed).min(needed);
    let affordable = (limit.saturating_sub(OTHER_DESCRIPTORS) / 2).max(1);
    if limit < needed {
        tracing::warn!("at most {affordable} connections are served at once, since only {limit} files may be open");
    }
    affordable as usize
}

/// Serves until `stopping` is cancelled, and then until the requests in progress have their answers.
pub async fn serve(mut listener: TcpListener, router: Router, most: usize, stopping: CancellationToken) {
    let mut open = Open::default();
    let accepting = async {
        loop {
            let (stream, _) = Listener::accept(&mut listener).await;
            open.make_room(most).await;
            let activity = Arc::new(Activity::new());
            // A token of its own, since a connection asks it at every turn and a shared one has one lock.
            let task =
                open.tasks.spawn(converse(stream, router.clone(), Arc::clone(&activity), stopping.child_token()));
            open.activities.insert(task.id(), (activity, task));
        }
    };
    stopping.run_until_cancelled(accepting).await;
    drop(listener);
    while open.tasks.join_next().await.is_some() {}
}

#[derive(Default)]
struct Open {
    tasks: JoinSet<()>,
    activities: HashMap<Id, (Arc<Activity>, AbortHandle)>,
}

impl Open {
    /// Waits for a free place. The client that has kept the server waiting longest loses its own.
    async fn make_room(&mut self, most: usize) {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.forget(ended);
        }
        while self.tasks.len() >= most {
            let waits = self.activities.values().map(|(activity, task)| (activity.waited(), task));
            if let Some((_, task)) = waits.max_by_key(|(wait, _)| *wait).filter(|(wait, _)| *wait > SHORT_WAIT) {
                task.abort();
            }
            if let Ok(Some(ended)) = timeout(SHORT_WAIT / 4, self.tasks.join_next_with_id()).await {
                self.forget(ended);
            }
        }
    }

    fn forget(&mut self, ended: Result<(Id, ()), tokio::task::JoinError>) {
        self.activities.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
    }
}

async fn converse(stream: TcpStream, router: Router, activity: Arc<Activity>, stopping: CancellationToken) {
    // Without this, an answer that is written in two parts waits for the client's delayed acknowledgement.
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request: Request<Incoming>| {
        let activity = Arc::clone(&activity);
        activity.work();
        let answering = router.call(request.map(|body| Body::new(RequestBody::new(body, Arc::clone(&activity)))));
        async move { Ok::<_, Infallible>(answering.await?.map(|body| ResponseBody::new(body, activity))) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(LATER_HEAD);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    let is_done = async {
        let silence = async {
            sleep(FIRST_HEAD).await;
            !activity.has_had_request()
        };
        tokio::select! {
            _ = &mut connection => true,
            true = silence => true,
            () = stopping.cancelled() => false,
        }
    };
    if is_done.await {
        return;
    }
    connection.as_mut().graceful_shutdown();
    while timeout(SHORT_WAIT, &mut connection).await.is_err() && activity.waited() < SHORT_WAIT {}
}
