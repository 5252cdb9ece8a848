//! Hands jobs to worker processes and holds them to their limits.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep, timeout};

use crate::calls::Calls;
use crate::clock::Clock;
use crate::process::Process;
use crate::protocol::{Request, Response, State, Task};
use crate::{Answer, Call, Confinement, Error, Limits, Report};

/// Filters only compute, so more of them at once would gain little.
const FILTERS_AT_ONCE: usize = 4;
/// Scripts mostly wait for their calls.
const SCRIPTS_AT_ONCE: usize = 8;
/// How deeply scripts may call operations that are themselves scripts.
const SCRIPT_LEVELS: usize = 4;
const KEPT_WARM: usize = 4;
/// Allocators are slow to give memory back, so a worker that has grown past this is replaced.
const WORN_OUT: usize = 64 << 20;
/// Typical JSON takes up to this many times its size once it is parsed.
const PARSED_SIZE: usize = 16;

tokio::task_local! {
    /// How many scripts are waiting for the current future.
    static LEVEL: usize;
}

/// Worker processes, started on demand and kept warm. Dropping a job's future kills its worker, and dropping the pool
/// kills them all.
pub struct Pool {
    program: PathBuf,
    arguments: Vec<OsString>,
    limits: Limits,
    idle: Mutex<Vec<Process>>,
    confinement: OnceCell<Confinement>,
    // A script's calls may need a filter or another script. With slots for each level, a job only ever waits for
    // slots below its own, so jobs cannot wait for each other in a circle.
    filter_slots: Semaphore,
    script_slots: [Semaphore; SCRIPT_LEVELS],
}

impl Pool {
    /// A pool whose workers are `program` run with `arguments`, which must lead to [`serve`](crate::serve).
    /// Nothing starts until the first job.
    pub fn new(program: PathBuf, arguments: Vec<OsString>, limits: Limits) -> Self {
        Self {
            program,
            arguments,
            limits,
            idle: Mutex::default(),
            confinement: OnceCell::new(),
            filter_slots: Semaphore::new(FILTERS_AT_ONCE),
            script_slots: std::array::from_fn(|_| Semaphore::new(SCRIPTS_AT_ONCE)),
        }
    }

    /// Tells whether the operating system confines the workers. The first call asks a worker, which then stays warm.
    /// Once the answer was that it does, a worker that is not confined refuses every job.
    pub async fn confinement(&self) -> Result<&Confinement, Error> {
        let ask = async || {
            let mut process = self.take()?;
            let request = self.request(Task::TellConfinement, 0);
            let turn = timeout(self.limits.elapsed(), process.exchange(&request, "")).await;
            match turn.map_err(|_| Error::Worker("it does not answer".into()))??.0.state {
                State::Confinement(confinement) => {
                    self.put_back(process, 0);
                    Ok(confinement)
                }
                _ => Err(out_of_turn()),
            }
        };
        self.confinement.get_or_try_init(ask).await
    }

    /// Tells whether `filter` compiles without variables.
    pub async fn check_jq(&self, filter: &str) -> Result<(), Error> {
        self.check_jq_with(filter, Vec::new()).await
    }

    /// Tells whether `filter` compiles given these `variables`, named without their `$`.
    pub async fn check_jq_with(&self, filter: &str, variables: Vec<String>) -> Result<(), Error> {
        self.compute(Task::CheckFilter { filter: filter.to_owned(), variables }, "").await.output.map(drop)
    }

    /// Runs `filter` on the JSON text `input`, with each of `variables` as `$name`. Each output is compact JSON, in
    /// which a number that the filter did not compute on keeps every digit.
    pub async fn jq(&self, filter: &str, input: &str, variables: &Map<String, Value>) -> Report<Vec<String>> {
        let variables = variables.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        self.compute(Task::Filter { filter: filter.to_owned(), variables }, input).await.map(|mut output| {
            // A lone value may be as large as the input, so it is not copied.
            if output.lines().count() == 1 {
                output.truncate(output.trim_end().len());
                return vec![output];
            }
            output.lines().map(str::to_owned).collect()
        })
    }

    /// Tells whether `code` has the syntax of an async function's body.
    pub async fn check_script(&self, code: &str) -> Result<(), Error> {
        self.compute(Task::CheckScript { code: code.to_owned() }, "").await.output.map(drop)
    }

    /// Runs `code` as the body of an async function, with `args` as a global. The output is its return value as JSON,
    /// or `None` if it returned nothing.
    ///
    /// Each `call` or `request` of the script runs `call`. Numbers keep their digits both ways, and a call whose
    /// arguments hold a number that may have been rounded throws before it gets here.
    ///
    /// However the script ends, the calls that have begun are run to their end first, unless the error is
    /// [`Error::Unanswered`]. A failure that the script neither awaits nor catches fails the script.
    pub async fn script<F, Fut>(&self, code: &str, args: &Value, call: F) -> Report<Option<String>>
    where
        F: Fn(Call) -> Fut,
        Fut: Future<Output = Answer> + Send,
    {
        let mut report = Report::empty();
        let run = async {
            let level = LEVEL.try_with(|level| *level).unwrap_or(0);
            let _slot = self.wait_for(self.script_slots.get(level).ok_or(Error::Nesting(SCRIPT_LEVELS))?).await?;
            let mut calls = Calls::new(call, self.limits.calls);
            let clock = Clock::start();
            let whole = async {
                let outcome = self.drive(code, args, &clock, &mut calls, &mut report).await;
                calls.finish().await;
                outcome
            };
            let limit = self.limits.elapsed();
            let outcome = clock.limit(limit, LEVEL.scope(level + 1, whole)).await;
            outcome.unwrap_or(Err(if calls.are_running() { Error::Unanswered(limit) } else { Error::Elapsed(limit) }))
        };
        let output = run.await.map(|output| Some(output).filter(|output| !output.is_empty()));
        report.with(output)
    }

    /// Takes turns with a worker until the script ends.
    async fn drive<F, Fut>(
        &self,
        code: &str,
        args: &Value,
        clock: &Clock,
        calls: &mut Calls<F, Fut>,
        report: &mut Report<()>,
    ) -> Result<String, Error>
    where
        F: Fn(Call) -> Fut,
        Fut: Future<Output = Answer>,
    {
        let mut process = self.take()?;
        let mut spent = Duration::ZERO;
        let (mut task, mut payload) = (Task::Script { code: code.to_owned() }, args.to_string());
        loop {
            let request = self.request(task, 0);
            let began = Instant::now();
            let turn = timeout(self.limits.time.saturating_sub(spent), process.exchange(&request, &payload));
            let (Response { state, log }, output) =
                calls.during(turn).await.map_err(|_| Error::Time(self.limits.time))??;
            spent += began.elapsed();
            report.log.extend(log);
            let State::Waiting(wait) = state else {
                return self.conclude(process, state, report).map(|()| output);
            };
            calls.add(wait.calls)?;
            (payload, task) = match self.next_event(calls, wait.timer, clock).await? {
                Some((id, mut answer)) => (answer.take_body(), Task::Answer { id, answer }),
                None => (String::new(), Task::Wake),
            };
        }
    }

    /// Waits for the answer to a call, or gives `None` once `timer` has passed.
    async fn next_event<F, Fut>(
        &self,
        calls: &mut Calls<F, Fut>,
        timer: Option<Duration>,
        clock: &Clock,
    ) -> Result<Option<(u32, Answer)>, Error>
    where
        F: Fn(Call) -> Fut,
        Fut: Future<Output = Answer>,
    {
        let Some(timer) = timer else { return calls.next_answer().await.ok_or(Error::NeverSettles).map(Some) };
        match timeout(timer, calls.next_answer()).await {
            Ok(None) if clock.elapsed().saturating_add(timer) >= self.limits.elapsed() => {
                Err(Error::Elapsed(self.limits.elapsed()))
            }
            // No call was under way, so no time has passed.
            Ok(None) => {
                sleep(timer).await;
                Ok(None)
            }
            answer => Ok(answer.ok().flatten()),
        }
    }

    /// Runs a job that takes a single turn.
    async fn compute(&self, task: Task, input: &str) -> Report<String> {
        let mut report = Report::empty();
        let run = async {
            let _slot = self.wait_for(&self.filter_slots).await?;
            let mut process = self.take()?;
            let request = self.request(task, input.len().saturating_mul(PARSED_SIZE));
            let turn = timeout(self.limits.time, process.exchange(&request, input)).await;
            let (response, output) = turn.map_err(|_| Error::Time(self.limits.time))??;
            self.conclude(process, response.state, &mut report).map(|()| output)
        };
        let output = run.await;
        report.with(output)
    }

    fn request(&self, task: Task, extra_memory: usize) -> Request {
        let needs_confinement = self.confinement.get().is_some_and(Confinement::holds);
        Request { task, memory: self.limits.memory.saturating_add(extra_memory), needs_confinement }
    }

    /// Takes a job's last response.
    fn conclude(&self, process: Process, state: State, report: &mut Report<()>) -> Result<(), Error> {
        let State::Finished { outcome, missing_keys, resident } = state else { return Err(out_of_turn()) };
        self.put_back(process, resident);
        report.missing_keys = missing_keys;
        outcome
    }

    async fn wait_for<'a>(&self, slots: &'a Semaphore) -> Result<SemaphorePermit<'a>, Error> {
        let limit = self.limits.elapsed();
        timeout(limit, slots.acquire()).await.ok().and_then(Result::ok).ok_or(Error::Busy(limit))
    }

    fn take(&self) -> Result<Process, Error> {
        while let Some(mut process) = self.idle().pop() {
            if process.is_alive() {
                return Ok(process);
            }
        }
        Process::start(&self.program, &self.arguments)
    }

    fn put_back(&self, process: Process, resident: usize) {
        let mut idle = self.idle();
        if resident < WORN_OUT.min(self.limits.memory / 2) && idle.len() < KEPT_WARM {
            idle.push(process);
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn out_of_turn() -> Error {
    Error::Worker("its response does not fit the request".into())
}
