//! Whether the server is working for a connection or waiting for its client, and the bodies that tell.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::BoxError;
use axum::body::{Body, Bytes, HttpBody};
use hyper::body::{Frame, Incoming, SizeHint};
use tokio::time::{Instant, Sleep, sleep};

/// For the whole body of a request, however it trickles.
const BODY_TIME: Duration = Duration::from_secs(30);

pub struct Activity(Mutex<State>);

#[derive(Clone, Copy)]
enum State {
    Connected(Instant),
    Working,
    /// For a body, for the client to take an answer, or for its next request.
    Waiting(Instant),
}

impl Activity {
    pub fn new() -> Self {
        Self(State::Connected(Instant::now()).into())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn work(&self) {
        *self.state() = State::Working;
    }

    fn wait(&self) {
        let mut state = self.state();
        if matches!(*state, State::Working) {
            *state = State::Waiting(Instant::now());
        }
    }

    pub fn has_had_request(&self) -> bool {
        !matches!(*self.state(), State::Connected(_))
    }

    /// How long the client has kept the server waiting. Zero while the server works.
    pub fn waited(&self) -> Duration {
        match *self.state() {
            State::Connected(since) | State::Waiting(since) => since.elapsed(),
            State::Working => Duration::ZERO,
        }
    }
}

/// A request's body that fails when it takes too long.
pub struct RequestBody {
    body: Incoming,
    activity: Arc<Activity>,
    /// Set when it first keeps the server waiting, which most never do.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl RequestBody {
    pub fn new(body: Incoming, activity: Arc<Activity>) -> Self {
        Self { body, activity, deadline: None }
    }
}

impl HttpBody for RequestBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(cx) {
            // Only its end counts, or a byte now and then would keep a place.
            if frame.is_none() || self.body.is_end_stream() {
                self.activity.work();
            }
            return Poll::Ready(frame.map(|frame| Ok(frame?)));
        }
        self.activity.wait();
        ready!(self.deadline.get_or_insert_with(|| Box::pin(sleep(BODY_TIME))).as_mut().poll(cx));
        Poll::Ready(Some(Err(io::Error::new(io::ErrorKind::TimedOut, "the body came too slowly").into())))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A response's body. The server works until the last of it has been handed to the connection.
pub struct ResponseBody {
    body: Body,
    activity: Arc<Activity>,
}

impl ResponseBody {
    pub fn new(body: Body, activity: Arc<Activity>) -> Self {
        Self { body, activity }
    }
}

impl HttpBody for ResponseBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        Pin::new(&mut self.body).poll_frame(cx)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for ResponseBody {
    fn drop(&mut self) {
        self.activity.wait();
    }
}
