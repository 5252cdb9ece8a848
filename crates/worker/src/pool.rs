//! Hands jobs to worker processes and holds them to their limits.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout};

use crate::calls::Calls;
use crate::process::Process;
use crate::protocol::{Request, Response, Task};
use crate::{Error, Limits};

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
            filter_slots: Semaphore::new(FILTERS_AT_ONCE),
            script_slots: std::array::from_fn(|_| Semaphore::new(SCRIPTS_AT_ONCE)),
        }
    }

    /// Tells whether `filter` compiles without variables.
    pub async fn check_jq(&self, filter: &str) -> Result<(), Error> {
        self.check_jq_with(filter, Vec::new()).await
    }

    /// Tells whether `filter` compiles given these `variables`, named without their `$`.
    pub async fn check_jq_with(&self, filter: &str, variables: Vec<String>) -> Result<(), Error> {
        self.compute(Task::CheckFilter { filter: filter.to_owned(), variables }, "").await.map(drop)
    }

    /// Runs `filter` on the JSON text `input`, with each of `variables` as `$name`. Each output is compact JSON, in
    /// which a number that the filter did not compute on keeps every digit.
    pub async fn jq(&self, filter: &str, input: &str, variables: &Map<String, Value>) -> Result<Vec<String>, Error> {
        let variables = variables.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        let mut output = self.compute(Task::Filter { filter: filter.to_owned(), variables }, input).await?;
        // A lone value may be as large as the input, so it is not copied.
        if output.lines().count() == 1 {
            output.truncate(output.trim_end().len());
            return Ok(vec![output]);
        }
        Ok(output.lines().map(str::to_owned).collect())
    }

    /// Tells whether `code` has the syntax of an async function's body.
    pub async fn check_script(&self, code: &str) -> Result<(), Error> {
        self.compute(Task::CheckScript { code: code.to_owned() }, "").await.map(drop)
    }

    /// Runs `code` as the body of an async function, with `args` as a global, and gives its return value as JSON.
    ///
    /// The script's `call(operation, arguments, options)` runs `call`, whose answer is a JSON body or the message of
    /// an error to throw. Absent arguments are `{}` and absent options `null`. Integers past 2^53 are `BigInt`s inside
    /// the script and plain numbers outside.
    ///
    /// However the script ends, the calls that have begun are run to their end first, unless the error is
    /// [`Error::Unanswered`]. A failure that the script neither awaits nor catches fails the script.
    pub async fn script<F, Fut>(&self, code: &str, args: &Value, call: F) -> Result<String, Error>
    where
        F: Fn(String, Value, Value) -> Fut,
        Fut: Future<Output = Result<String, String>> + Send,
    {
        let level = LEVEL.try_with(|level| *level).unwrap_or(0);
        let _slot = self.wait_for(self.script_slots.get(level).ok_or(Error::Nesting(SCRIPT_LEVELS))?).await?;
        let mut calls = Calls::new(call, self.limits.calls);
        let whole = async {
            let outcome = self.drive(code, args, &mut calls).await;
            calls.finish().await;
            outcome
        };
        let limit = self.limits.elapsed();
        timeout(limit, LEVEL.scope(level + 1, whole)).await.unwrap_or(Err(Error::Unanswered(limit)))
    }

    /// Takes turns with a worker until the script ends.
    async fn drive<F, Fut>(&self, code: &str, args: &Value, calls: &mut Calls<F, Fut>) -> Result<String, Error>
    where
        F: Fn(String, Value, Value) -> Fut,
        Fut: Future<Output = Result<String, String>>,
    {
        let mut process = self.take()?;
        let mut spent = Duration::ZERO;
        let (mut task, mut payload) = (Task::Script { code: code.to_owned() }, args.to_string());
        loop {
            let request = Request { task, memory: self.limits.memory };
            let began = Instant::now();
            let turn = timeout(self.limits.time.saturating_sub(spent), process.exchange(&request, &payload));
            let (response, output) = calls.during(turn).await.map_err(|_| Error::Time(self.limits.time))??;
            spent += began.elapsed();
            match response {
                Response::Waiting(requested) => calls.add(requested)?,
                Response::Finished { outcome, resident } => {
                    self.put_back(process, resident);
                    return outcome.map(|()| output);
                }
            }
            let (id, answer) = calls.next_answer().await.ok_or(Error::NeverSettles)?;
            task = Task::Answer { id, succeeded: answer.is_ok() };
            payload = answer.unwrap_or_else(|message| message);
        }
    }

    /// Runs a job that takes a single turn.
    async fn compute(&self, task: Task, input: &str) -> Result<String, Error> {
        let _slot = self.wait_for(&self.filter_slots).await?;
        let mut process = self.take()?;
        let memory = self.limits.memory.saturating_add(input.len().saturating_mul(PARSED_SIZE));
        let turn = timeout(self.limits.time, process.exchange(&Request { task, memory }, input)).await;
        match turn.map_err(|_| Error::Time(self.limits.time))?? {
            (Response::Finished { outcome, resident }, output) => {
                self.put_back(process, resident);
                outcome.map(|()| output)
            }
            (Response::Waiting(_), _) => Err(Error::Worker("it made a call outside a script".into())),
        }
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
