//! `--confirm` at a terminal.

use std::io::{IsTerminal, stdin};
use std::sync::{Arc, Mutex};

use apilens_gateway::{Answer, Ask, Caller};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

/// The local user, who can be asked when they are at a terminal.
pub fn caller() -> Caller {
    Caller { asker: stdin().is_terminal().then(|| Arc::new(Terminal) as _), ..Caller::local() }
}

struct Terminal;

impl Ask for Terminal {
    fn confirm<'a>(&'a self, request: &'a str) -> BoxFuture<'a, Answer> {
        // A script's writes may come together, and the person answers one at a time.
        static TURN: Mutex<()> = Mutex::new(());
        let question = format!("{request}\n\nSend this request? [y/N] ");
        let reply = tokio::task::spawn_blocking(move || {
            let _turn = TURN.lock();
            eprint!("{question}");
            stdin().lines().next()?.ok()
        });
        reply
            .map(|reply| match reply.ok().flatten().map(|line| line.trim().to_lowercase()).as_deref() {
                Some("y" | "yes") => Answer::Yes,
                Some(_) => Answer::No,
                None => Answer::Unavailable,
            })
            .boxed()
    }
}
