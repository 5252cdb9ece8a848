//! The worker process's side: read a request, do it, respond.

use std::io::{self, Read, Write};
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::protocol::{self, Header, Request, Response, Task};
use crate::script::{self, Progress, Script};
use crate::watchdog::{self, Watchdog};
use crate::{Error, jq};

/// Both engines recurse on the native stack. Pages that are never reached cost nothing.
const STACK: usize = 64 << 20;

/// Serves a [`Pool`](crate::Pool) over standard input and output. The process exits once its input closes, also in
/// the middle of a job, so it never outlives its parent.
pub fn serve() -> ExitCode {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        while read().is_ok_and(|request| sender.send(request).is_ok()) {}
        process::exit(0);
    });
    let jobs = thread::Builder::new().stack_size(STACK).spawn(move || work(&requests));
    match jobs.map(thread::JoinHandle::join) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        Ok(Ok(Err(error))) | Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
        // The panic has printed its own message.
        Ok(Err(_)) => ExitCode::FAILURE,
    }
}

fn read() -> io::Result<(Request, String)> {
    let mut input = io::stdin().lock();
    let mut header = Header::default();
    input.read_exact(header.0.as_flattened_mut())?;
    let mut rest = vec![0; header.remaining()];
    input.read_exact(&mut rest)?;
    header.decode(rest)
}

fn write(response: &Response, payload: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(&protocol::encode(response, payload)?)?;
    output.write_all(payload.as_bytes())?;
    output.flush()
}

fn work(requests: &Receiver<(Request, String)>) -> io::Result<()> {
    let watchdog = Watchdog::start()?;
    let mut script = None;
    for (request, payload) in requests {
        watchdog.watch(request.memory);
        let progress = perform(request.task, payload, &mut script);
        watchdog.rest();
        let (outcome, output) = match progress {
            Ok(Progress::Waiting(calls)) => {
                write(&Response::Waiting(calls), "")?;
                continue;
            }
            Ok(Progress::Finished(output)) => (Ok(()), output),
            Err(error) => (Err(error), String::new()),
        };
        script = None;
        write(&Response::Finished { outcome, resident: watchdog::resident() }, &output)?;
    }
    Ok(())
}

fn perform(task: Task, payload: String, script: &mut Option<Script>) -> Result<Progress, Error> {
    let checked = |()| Progress::Finished(String::new());
    match task {
        Task::CheckFilter { filter, variables } => jq::check(&filter, &variables).map(checked),
        Task::Filter { filter, variables } => jq::run(&filter, &variables, payload).map(Progress::Finished),
        Task::CheckScript { code } => script::check(&code).map(checked),
        Task::Script { code } => script.insert(Script::new(&code)?).start(&code, payload),
        Task::Answer { id, succeeded } => match script {
            Some(script) => script.answer(id, succeeded, payload),
            None => Err(Error::Worker("it got an answer while no script was running".into())),
        },
    }
}
