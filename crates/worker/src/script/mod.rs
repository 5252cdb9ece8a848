//! Runs a script on QuickJS, in a runtime of its own so that nothing is left for the next one.

mod failure;
mod globals;
mod json;
mod literals;
mod numbers;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use rquickjs::context::EvalOptions;
use rquickjs::convert::List;
use rquickjs::function::IntoArgs;
use rquickjs::{Context, Ctx, FromJs, Function, Object, Persistent, Promise, Runtime, Value};

use self::json::Watch;
use crate::missing::{Miss, Shapes};
use crate::protocol::{EncodedCall, Wait};
use crate::{Answer, Error, MissingKey, Wants};

/// The name under which the user's code appears in stack traces.
const FILE: &str = "script.js";
/// It opens on the code's first line, so that line numbers are the user's.
const OPENING: &str = "(async function () { ";
/// Well within the thread's stack, so that deep recursion is an exception with a line.
const STACK: usize = 8 << 20;
/// The bytes that a script may allocate before the first search for cycles, which would only slow a large body down.
const FIRST_COLLECTION: usize = 16 << 20;
const OUTPUT_LIMIT: usize = 16 << 20;

/// How far a job has come.
pub enum Progress {
    Waiting(Wait),
    /// It is over, with this output. That of a script which returned nothing is empty.
    Finished(String),
}

/// Rejected promises that nothing handles so far, each with its reason.
type Rejections = Rc<RefCell<Vec<[Persistent<Value<'static>>; 2]>>>;

/// A call as `bridge.js` queues it: id, operation, arguments, options, and whether it is a `request`.
type CallFields = List<(u32, String, String, String, bool)>;

/// A script between two turns.
pub struct Script {
    /// What `bridge.js` gives.
    bridge: Persistent<Object<'static>>,
    rejections: Rejections,
    /// Those of the bodies that it has read.
    shapes: Rc<RefCell<Shapes>>,
    code: String,
    // Last, because values must be freed before their runtime.
    context: Context,
}

impl Script {
    /// A script with no code yet. Making one takes longer than most scripts run, so it can be done ahead.
    pub fn blank() -> Result<Self, Error> {
        let broken = |error: rquickjs::Error| Error::Worker(error.to_string());
        let runtime = Runtime::new().map_err(broken)?;
        runtime.set_max_stack_size(STACK);
        runtime.set_gc_threshold(FIRST_COLLECTION);
        let rejections = Rejections::default();
        let tracked = Rc::downgrade(&rejections);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(move |ctx, promise, reason, handled| {
            let Some(rejections) = tracked.upgrade() else { return };
            let rejection = [promise, reason].map(|value| Persistent::save(&ctx, value));
            if handled {
                rejections.borrow_mut().retain(|[promise, _]| *promise != rejection[0]);
            } else {
                rejections.borrow_mut().push(rejection);
            }
        })));
        let context = Context::full(&runtime).map_err(broken)?;
        let bridge =
            context.with(|ctx| globals::install(&ctx).map(|bridge| Persistent::save(&ctx, bridge))).map_err(broken)?;
        Ok(Self { bridge, rejections, shapes: Rc::default(), code: String::new(), context })
    }

    pub fn with_code(self, code: String) -> Self {
        Self { code, ..self }
    }

    /// Compiles the code without running it.
    pub fn check(&self) -> Result<(), Error> {
        self.enter(|ctx, _| compile(ctx, &self.code).map(drop))
    }

    /// Runs the code up to its first wait.
    pub fn start(&self, args: String) -> Result<Progress, Error> {
        // As it was given first, so that a syntax error is the script's own.
        self.check()?;
        self.enter(|ctx, bridge| {
            let code = literals::keep_digits(&self.code, |code| compile(ctx, code).map_err(|_| ctx.catch()).is_ok());
            invoke::<()>(bridge, "start", (compile(ctx, &code)?, &self.code, args))?;
            self.advance(ctx, bridge)
        })
    }

    /// Settles the call `id` with `answer`, whose body comes apart from it, and runs up to the next wait.
    pub fn answer(&self, id: u32, answer: Answer, body: String) -> Result<Progress, Error> {
        self.enter(|ctx, bridge| {
            match answer {
                Answer::Response { status, headers, failure, .. } => {
                    let headers = Vec::from_iter(headers.into_iter().map(List));
                    // An error's body is not the record that the script expects, so what it lacks is no mistake.
                    let read_body = self.body_reader(ctx, body, failure.is_none())?;
                    invoke::<()>(bridge, "respond", (id, status, headers, read_body, failure))?;
                }
                Answer::Failed(message) => invoke(bridge, "fail", (id, message))?,
            }
            self.advance(ctx, bridge)
        })
    }

    /// Fires the first timer, and runs up to the next wait.
    pub fn wake(&self) -> Result<Progress, Error> {
        self.enter(|ctx, bridge| {
            invoke::<()>(bridge, "wake", ())?;
            self.advance(ctx, bridge)
        })
    }

    /// What was logged since this was last called.
    pub fn take_log(&self) -> Vec<String> {
        self.enter(|_, bridge| Ok(invoke(bridge, "takeLog", ())?)).unwrap_or_default()
    }

    /// The keys that the script has read and no record has.
    pub fn missing_keys(&self) -> Vec<MissingKey> {
        let find = self.enter(|_, bridge| {
            let misses: Vec<List<(String, bool, Vec<String>)>> = invoke(bridge, "misses", ())?;
            let misses = misses.into_iter().map(|List((key, is_probe, beside))| Miss { key, is_probe, beside });
            Ok(self.shapes.borrow().confirm(misses))
        });
        find.unwrap_or_default()
    }

    /// A function that gives the value of `body`, whose text thus never has to be copied into the engine.
    fn body_reader<'js>(&self, ctx: &Ctx<'js>, body: String, is_watched: bool) -> rquickjs::Result<Function<'js>> {
        let shapes = Rc::clone(&self.shapes);
        Function::new(ctx.clone(), move |keeper: Object<'js>, prototype: Object<'js>, place: String| {
            let shapes = &mut *shapes.borrow_mut();
            json::read(&body, &keeper, is_watched.then_some(Watch { prototype, place, shapes }))
        })
    }

    fn advance<'js>(&self, ctx: &Ctx<'js>, bridge: &Object<'js>) -> Result<Progress, Failure> {
        ctx.drain_jobs().map_err(|error| failure::without_place(&error))?;
        let result: Promise = bridge.get("result")?;
        let output = result.result::<String>().transpose()?;
        // Like Node, go on after the return while calls or timers are open: `forEach(async …)` must not lose its writes.
        let timer = invoke::<Option<f64>>(bridge, "firstTimer", ())?
            .map(|milliseconds| Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or(Duration::MAX));
        if timer.is_some() || bridge.get::<_, u32>("open")? > 0 {
            let calls: Vec<CallFields> = invoke(bridge, "takeCalls", ())?;
            let encoded = |List((id, operation, arguments, options, is_request))| {
                let wants = if is_request { Wants::Response } else { Wants::Body };
                EncodedCall { id, operation, arguments, options, wants }
            };
            return Ok(Progress::Waiting(Wait { calls: calls.into_iter().map(encoded).collect(), timer }));
        }
        let unhandled = self.rejections.borrow().first().cloned();
        if let Some([_, reason]) = unhandled {
            return Err(ctx.throw(reason.restore(ctx)?).into());
        }
        match output {
            Some(output) if output.len() > OUTPUT_LIMIT => Err(Error::Output(OUTPUT_LIMIT).into()),
            Some(output) => Ok(Progress::Finished(output)),
            None => Err(Error::NeverSettles.into()),
        }
    }

    /// Runs `work` in the engine, and turns an exception into an error.
    fn enter<T>(&self, work: impl for<'js> FnOnce(&Ctx<'js>, &Object<'js>) -> Result<T, Failure>) -> Result<T, Error> {
        self.context.with(|ctx| {
            let bridge = self.bridge.clone().restore(&ctx).map_err(|error| Error::Worker(error.to_string()))?;
            work(&ctx, &bridge).map_err(|failure| match failure {
                Failure::Ours(error) => error,
                Failure::Engine(rquickjs::Error::Exception) => failure::explain(&bridge, ctx.catch(), &self.code),
                Failure::Engine(error) => failure::without_place(&error),
            })
        })
    }
}

/// An error of ours, or one whose exception is still in the engine.
enum Failure {
    Ours(Error),
    Engine(rquickjs::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<rquickjs::Error> for Failure {
    fn from(error: rquickjs::Error) -> Self {
        Self::Engine(error)
    }
}

fn compile<'js>(ctx: &Ctx<'js>, code: &str) -> Result<Function<'js>, Failure> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(FILE.to_owned());
    Ok(ctx.eval_with_options(format!("{OPENING}{code}\n}})"), options)?)
}

fn invoke<'js, T: FromJs<'js>>(bridge: &Object<'js>, name: &str, arguments: impl IntoArgs<'js>) -> rquickjs::Result<T> {
    bridge.get::<_, Function>(name)?.call(arguments)
}
