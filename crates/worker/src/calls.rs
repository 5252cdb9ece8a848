//! Runs the calls of one script on the pool's side.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;

use crate::Error;
use crate::protocol::{Answer, EncodedCall, Wants};

/// Calls that have begun and whose answer the script has not yet taken. This bounds the bodies held here, the load on
/// the API, and the writes that can follow a failure.
const AT_ONCE: usize = 16;

/// A script's use of `call` or `request`. Nothing in it has been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The operation's name.
    pub operation: String,
    /// `{}` if the script gave none.
    pub arguments: Value,
    /// `null` if the script gave none.
    pub options: Value,
    /// Which function it used.
    pub wants: Wants,
}

/// The calls that a script has asked for, from queued through running to answered.
pub struct Calls<F, Fut> {
    call: F,
    limit: usize,
    requested: usize,
    queued: VecDeque<EncodedCall>,
    running: FuturesUnordered<Running<Fut>>,
    answered: VecDeque<(u32, Answer)>,
}

impl<F, Fut> Calls<F, Fut>
where
    F: Fn(Call) -> Fut,
    Fut: Future<Output = Answer>,
{
    pub fn new(call: F, limit: usize) -> Self {
        Self {
            call,
            limit,
            requested: 0,
            queued: VecDeque::new(),
            running: FuturesUnordered::new(),
            answered: VecDeque::new(),
        }
    }

    /// Queues `calls`. A batch that would pass the limit is refused whole, since half of it is of no use.
    pub fn add(&mut self, calls: Vec<EncodedCall>) -> Result<(), Error> {
        self.requested += calls.len();
        if self.requested > self.limit {
            return Err(Error::Calls(self.limit));
        }
        self.queued.extend(calls);
        Ok(())
    }

    /// Begins queued calls and waits for any answer. Gives `None` when no call is left.
    pub async fn next_answer(&mut self) -> Option<(u32, Answer)> {
        while self.running.len() + self.answered.len() < AT_ONCE
            && let Some(call) = self.queued.pop_front()
        {
            self.begin(call);
        }
        match self.answered.pop_front() {
            Some(answer) => Some(answer),
            None => self.running.next().await,
        }
    }

    /// Awaits `work` while the running calls go on, so that a busy script cannot make them time out.
    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|context| {
            while let Poll::Ready(Some(answer)) = self.running.poll_next_unpin(context) {
                self.answered.push_back(answer);
            }
            work.as_mut().poll(context)
        })
        .await
    }

    pub fn are_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Lets the running calls end. Queued ones never begin.
    pub async fn finish(&mut self) {
        while self.running.next().await.is_some() {}
    }

    fn begin(&mut self, EncodedCall { id, operation, arguments, options, wants }: EncodedCall) {
        match (serde_json::from_str(&arguments), serde_json::from_str(&options)) {
            (Ok(arguments), Ok(options)) => {
                self.running
                    .push(Running { id, answer: Box::pin((self.call)(Call { operation, arguments, options, wants })) });
            }
            (Err(error), _) | (_, Err(error)) => {
                self.answered
                    .push_back((id, Answer::Failed(format!("the arguments for {operation} cannot be sent: {error}"))));
            }
        }
    }
}

/// A call under way, which remembers whose it is.
struct Running<Fut> {
    id: u32,
    answer: Pin<Box<Fut>>,
}

impl<Fut: Future<Output = Answer>> Future for Running<Fut> {
    type Output = (u32, Answer);

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.answer.as_mut().poll(context).map(|answer| (self.id, answer))
    }
}
