//! Runs a script on QuickJS, in a runtime of its own so that nothing is left for the next one.

mod literals;
mod numbers;

use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::context::EvalOptions;
use rquickjs::convert::{Coerced, List};
use rquickjs::{Context, Ctx, Function, Object, Persistent, Promise, Runtime, Value};

use self::numbers::Kind;
use crate::Error;
use crate::error::abridge;
use crate::protocol::Call;

/// The name under which the user's code appears in stack traces.
const FILE: &str = "script.js";
/// Well within the thread's stack, so that deep recursion is an exception with a line.
const STACK: usize = 8 << 20;
const OUTPUT_LIMIT: usize = 16 << 20;
const MESSAGE_LIMIT: usize = 2000;

/// How far a job has come.
pub enum Progress {
    /// It makes these further calls, and needs an answer to go on.
    Waiting(Vec<Call>),
    /// It is over, with this output.
    Finished(String),
}

/// Rejected promises that nothing handles so far, each with its reason.
type Rejections = Rc<RefCell<Vec<[Persistent<Value<'static>>; 2]>>>;

/// A script between two turns.
pub struct Script {
    /// What `bridge.js` gives.
    bridge: Persistent<Object<'static>>,
    rejections: Rejections,
    lines: usize,
    // Last, because values must be freed before their runtime.
    context: Context,
}

/// Compiles `code` without running it.
pub fn check(code: &str) -> Result<(), Error> {
    Script::new(code)?.enter(|ctx, _| compile(ctx, code).map(drop))
}

impl Script {
    pub fn new(code: &str) -> Result<Self, Error> {
        let broken = |error: rquickjs::Error| Error::Worker(error.to_string());
        let runtime = Runtime::new().map_err(broken)?;
        runtime.set_max_stack_size(STACK);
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
        let bridge = context.with(|ctx| install(&ctx).map(|bridge| Persistent::save(&ctx, bridge))).map_err(broken)?;
        Ok(Self { bridge, rejections, lines: code.lines().count().max(1), context })
    }

    /// Runs `code` up to its first wait.
    pub fn start(&self, code: &str, args: String) -> Result<Progress, Error> {
        self.enter(|ctx, bridge| {
            // Compiled as it was given first, so that a syntax error is the script's own.
            compile(ctx, code)?;
            let code = literals::keep_digits(code, |code| compile(ctx, code).map_err(|_| ctx.catch()).is_ok());
            bridge.get::<_, Function>("start")?.call::<_, ()>((compile(ctx, &code)?, args))?;
            self.advance(ctx, bridge)
        })
    }

    /// Settles the call `id` with a body or an error's message, and runs up to the next wait.
    pub fn answer(&self, id: u32, succeeded: bool, text: String) -> Result<Progress, Error> {
        self.enter(|ctx, bridge| {
            bridge.get::<_, Function>("answer")?.call::<_, ()>((id, succeeded, text))?;
            self.advance(ctx, bridge)
        })
    }

    fn advance<'js>(&self, ctx: &Ctx<'js>, bridge: &Object<'js>) -> Result<Progress, Failure> {
        ctx.drain_jobs().map_err(|error| Error::Script { line: None, message: error.to_string() })?;
        let result: Promise = bridge.get("result")?;
        let output = result.result::<String>().transpose()?;
        // Like Node, go on after the return while calls are open: `forEach(async …)` must not lose its writes.
        if bridge.get::<_, u32>("open")? > 0 {
            let calls: Vec<List<(u32, String, String, String)>> = bridge.get::<_, Function>("takeCalls")?.call(())?;
            let call = |List((id, operation, arguments, options))| Call { id, operation, arguments, options };
            return Ok(Progress::Waiting(calls.into_iter().map(call).collect()));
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
                Failure::Engine(rquickjs::Error::Exception) => self.explain(&bridge, ctx.catch()),
                Failure::Engine(error) => Error::Script { line: None, message: error.to_string() },
            })
        })
    }

    fn explain<'js>(&self, bridge: &Object<'js>, thrown: Value<'js>) -> Error {
        let explained = bridge.get::<_, Function>("explain").and_then(|explain| explain.call((thrown,)));
        let List((message, Coerced(stack))): List<(String, Coerced<String>)> = explained
            .unwrap_or_else(|_| List(("it threw a value that cannot be shown".into(), Coerced(String::new()))));
        let line = stack.split_once(&format!("{FILE}:")).and_then(|(_, place)| {
            place.split(|character: char| !character.is_ascii_digit()).next()?.parse::<usize>().ok()
        });
        // An unclosed bracket is only noticed in the wrapper, after the last line.
        Error::Script { line: line.map(|line| line.min(self.lines)), message: abridge(&message, MESSAGE_LIMIT) }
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
    // The wrapper opens on the code's first line, so that line numbers are the user's.
    Ok(ctx.eval_with_options(format!("(async function () {{ {code}\n}})"), options)?)
}

/// Gives a script its globals, and returns the object through which it is driven.
fn install<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    let marker = numbers::marker();
    let host = Object::new(ctx.clone())?;
    host.set("marker", &marker)?;
    host.set("mark", Function::new(ctx.clone(), move |json: String| numbers::mark(&json, &marker))?)?;
    host.set("kindOf", Function::new(ctx.clone(), |text: String| Kind::of(&text).map(Kind::name))?)?;
    let numbers: Object = ctx.eval::<Function, _>(include_str!("numbers.js"))?.call((host,))?;
    ctx.eval::<Function, _>(include_str!("bridge.js"))?.call((numbers,))
}
