//! A tool call that runs as a task of its own, so that it can outlive the request that began it.

use std::sync::Arc;

use apilens_gateway::{Answer, Ask, Caller, Gateway, Reply, SentWrites};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Map, Value};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

/// Dropping it cancels the call.
pub struct Running {
    events: mpsc::UnboundedReceiver<Event>,
    _cancel: DropGuard,
}

pub enum Event {
    /// About the call's only write.
    AsksOnce(Question),
    /// About a write that others may precede or follow.
    AsksAmong(Question, SentWrites),
    /// `None` when there is no such tool.
    Ended(Option<Reply>),
}

/// A write that waits. If this is dropped, it is not sent.
pub struct Question {
    pub request: String,
    answer: oneshot::Sender<Answer>,
}

impl Question {
    pub fn settle(self, answer: Answer) {
        // A call that has ended needs no answer.
        let _ = self.answer.send(answer);
    }
}

impl Running {
    pub fn start(gateway: Arc<Gateway>, caller: Caller, tool: String, arguments: Map<String, Value>) -> Self {
        let ((sender, events), cancel) = (mpsc::unbounded_channel(), CancellationToken::new());
        let caller = Caller { asker: Some(Arc::new(Asker(sender.clone()))), ..caller };
        tokio::spawn(cancel.clone().run_until_cancelled_owned(Box::pin(async move {
            let _ = sender.send(Event::Ended(gateway.use_tool(&caller, &tool, arguments).await));
        })));
        Self { events, _cancel: cancel.drop_guard() }
    }

    /// `None` if the task was lost.
    pub async fn next(&mut self) -> Option<Event> {
        self.events.recv().await
    }
}

struct Asker(mpsc::UnboundedSender<Event>);

impl Asker {
    fn ask(&self, request: &str, event: impl FnOnce(Question) -> Event) -> BoxFuture<'static, Answer> {
        let (answer, answered) = oneshot::channel();
        let _ = self.0.send(event(Question { request: request.into(), answer }));
        answered.map(|answer| answer.unwrap_or(Answer::Unavailable)).boxed()
    }
}

impl Ask for Asker {
    fn confirm<'a>(&'a self, request: &'a str) -> BoxFuture<'a, Answer> {
        self.ask(request, Event::AsksOnce)
    }

    fn confirm_one_of_several<'a>(&'a self, request: &'a str, sent: SentWrites) -> BoxFuture<'a, Answer> {
        self.ask(request, |question| Event::AsksAmong(question, sent))
    }
}

#[cfg(test)]
impl Running {
    /// A call at a question, and what tells that it has been cancelled.
    pub fn waiting() -> (Self, Question, CancellationToken) {
        let cancel = CancellationToken::new();
        let running = Self { events: mpsc::unbounded_channel().1, _cancel: cancel.clone().drop_guard() };
        (running, Question { request: String::new(), answer: oneshot::channel().0 }, cancel)
    }
}
