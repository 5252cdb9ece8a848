//! The worker process's side: read a request, do it, respond.

use std::io::{self, Read, Write};
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::protocol::{self, Header, Request, Response, State, Task};
use crate::script::{Progress, Script};
use crate::watchdog::{Gauge, Watchdog};
use crate::{Confinement, Error, MissingKey, confine, jq};

/// Both engines recurse on the native stack. Pages that are never reached cost nothing.
const STACK: usize = 64 << 20;

/// Serves a [`Pool`](crate::Pool) over standard input and output. The process exits once its input closes, also in
/// the middle of a job, so it never outlives its parent.
pub fn serve() -> ExitCode {
    let gauge = Gauge::open();
    // Landlock binds only the threads that start after it.
    let landlock = confine::deny_files();
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        while read().is_ok_and(|request| sender.send(request).is_ok()) {}
        process::exit(0);
    });
    let jobs = thread::Builder::new().stack_size(STACK).spawn(move || work(&requests, gauge, landlock));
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
    let mut parts = header.buffers();
    parts.iter_mut().try_for_each(|part| input.read_exact(part))?;
    protocol::decode(parts)
}

fn write(response: &Response, payload: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(&protocol::encode(response, payload)?)?;
    output.write_all(payload.as_bytes())?;
    output.flush()
}

fn work(requests: &Receiver<(Request, String)>, gauge: Gauge, landlock: bool) -> io::Result<()> {
    let kept_open = gauge.descriptor();
    let watchdog = Watchdog::start(gauge)?;
    let confinement = match confine::allow_only_computing(kept_open) {
        Ok(()) => Confinement::Holds { landlock },
        Err(error) => Confinement::Absent { reason: error.to_string() },
    };
    let mut job = Job::default();
    for (request, payload) in requests {
        watchdog.watch(request.memory);
        let progress = match (&confinement, request.task) {
            (Confinement::Absent { reason }, _) if request.needs_confinement => {
                Err(Error::Worker(format!("it could not be confined: {reason}")))
            }
            (_, Task::TellConfinement) => {
                watchdog.rest();
                write(&Response { state: State::Confinement(confinement.clone()), log: Vec::new() }, "")?;
                continue;
            }
            (_, task) => job.perform(task, payload),
        };
        let log = job.script.as_ref().map(Script::take_log).unwrap_or_default();
        let finished =
            |outcome| State::Finished { outcome, missing_keys: job.missing_keys(), resident: watchdog.resident() };
        let (state, output) = match progress {
            Ok(Progress::Waiting(wait)) => (State::Waiting(wait), String::new()),
            Ok(Progress::Finished(output)) => (finished(Ok(())), output),
            Err(error) => (finished(Err(error)), String::new()),
        };
        let is_over = matches!(state, State::Finished { .. });
        watchdog.rest();
        write(&Response { state, log }, &output)?;
        if is_over {
            job.clear();
        }
    }
    Ok(())
}

/// What a job keeps from one turn to the next, and for its last response.
#[derive(Default)]
struct Job {
    script: Option<Script>,
    filter: jq::Remains,
    /// Made ahead for the next script.
    blank: Option<Script>,
}

impl Job {
    fn perform(&mut self, task: Task, payload: String) -> Result<Progress, Error> {
        let checked = |()| Progress::Finished(String::new());
        match (task, &self.script) {
            (Task::CheckFilter { filter, variables }, _) => jq::check(&filter, &variables).map(checked),
            (Task::Filter { filter, variables }, _) => {
                jq::run(&filter, variables, payload, &mut self.filter).map(Progress::Finished)
            }
            (Task::CheckScript { code }, _) => Script::blank()?.with_code(code).check().map(checked),
            (Task::Script { code }, _) => {
                let blank = self.blank.take().map_or_else(Script::blank, Ok)?;
                self.script.insert(blank.with_code(code)).start(payload)
            }
            (Task::Answer { id, answer }, Some(script)) => script.answer(id, answer, payload),
            (Task::Wake, Some(script)) => script.wake(),
            _ => Err(Error::Worker("it was told to go on while no script was running".into())),
        }
    }

    fn missing_keys(&self) -> Vec<MissingKey> {
        self.script.as_ref().map_or_else(|| self.filter.missing_keys.clone(), Script::missing_keys)
    }

    /// Frees what the job held, and after a script gets ready for another. It is done while nobody waits.
    fn clear(&mut self) {
        self.filter = jq::Remains::default();
        if self.script.take().is_some() {
            self.blank = Script::blank().ok();
        }
    }
}
