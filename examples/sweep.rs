//! Describes every operation of many documents, binds arguments made from its own schemas, and calls it on the mock.
//!
//! `cargo run --release --example sweep -- [--every N] [--list] FOLDER_OR_FILE...`
//!
//! Nothing is sent. It exits with 1 after a panic, a description that fails or is too long, or a failed call.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use apilens::options::{Audience, Options, settings};
use apilens_gateway::{CallRequest, Caller, Entry, Environment, Gateway, Pages};
use apilens_spec::prose::shorten;
use apilens_store::{Home, Store};
use apilens_worker::{Limits, Pool};
use clap::Parser;
use futures_util::FutureExt;

const MAX_DESCRIBE_TOKENS: usize = 1500;
/// Just over a usual page.
const LIST_SIZE: usize = 21;
/// As in the program itself.
const STACK_BYTES: usize = 16 << 20;

/// The phrases by which refusals are grouped.
const REFUSALS: [&str; 12] = [
    "does not match",
    "is required",
    "is not an argument",
    "no such field",
    "is not one of",
    "needs at least",
    "may have at most",
    "would address another resource",
    "these values address",
    "header",
    "must be",
    "is not",
];

#[derive(Parser)]
struct Args {
    /// Documents, or folders of JSON and YAML documents
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Take only every Nth document
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Show every case of each kind, not only the first
    #[arg(long)]
    list: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Panicked,
    DescribeFailed,
    DescribeTooLong,
    CallFailed,
    NotLoaded,
    EndNotReached,
    Refused(&'static str),
}

impl Finding {
    fn is_fault(self) -> bool {
        self <= Self::CallFailed
    }

    fn label(self) -> String {
        match self {
            Self::Panicked => "panicked".into(),
            Self::DescribeFailed => "describe failed".into(),
            Self::DescribeTooLong => format!("describe took over {MAX_DESCRIBE_TOKENS} tokens"),
            Self::CallFailed => "the mocked call failed".into(),
            Self::NotLoaded => "document not loaded".into(),
            Self::EndNotReached => "pages did not reach the end".into(),
            Self::Refused(phrase) => format!("refused: {phrase}"),
        }
    }
}

#[derive(Default)]
struct Tally {
    operations: usize,
    bound: usize,
    answered: usize,
    longest_describe: usize,
    cases: BTreeMap<Finding, Vec<String>>,
    times: Vec<(Duration, PathBuf)>,
}

fn main() -> std::io::Result<ExitCode> {
    let args = Args::parse();
    let mut files = vec![];
    args.paths.iter().try_for_each(|path| gather(path, &mut files))?;
    files.sort();
    let (queue, tally) = (Mutex::new(files.iter().step_by(args.every.get())), Mutex::new(Tally::default()));
    let work = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        while let Some(file) = { queue.lock().unwrap().next() } {
            runtime.block_on(Sweep { file, tally: &tally }.document())?;
        }
        std::io::Result::Ok(())
    };
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let threads: Vec<_> = (0..std::thread::available_parallelism()?.get()).map(spawn).collect();
        threads.into_iter().try_for_each(|thread| thread?.join().unwrap())
    })?;
    Ok(tally.into_inner().unwrap().report(args.list))
}

fn gather(path: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if fs_err::metadata(path)?.is_dir() {
        return fs_err::read_dir(path)?.try_for_each(|entry| gather(&entry?.path(), files));
    }
    let is_document =
        |ending| ["json", "yaml", "yml"].iter().any(|known| std::ffi::OsStr::eq_ignore_ascii_case(ending, known));
    files.extend(path.extension().is_some_and(is_document).then(|| path.to_owned()));
    Ok(())
}

struct Sweep<'a> {
    file: &'a Path,
    tally: &'a Mutex<Tally>,
}

impl Sweep<'_> {
    fn count(&self, change: impl FnOnce(&mut Tally)) {
        change(&mut self.tally.lock().unwrap());
    }

    fn note(&self, finding: Finding, text: &str) {
        let case = format!("{}: {}", self.file.display(), shorten(&text.replace('\n', " "), 400));
        self.count(|tally| tally.cases.entry(finding).or_default().push(case));
    }

    async fn document(&self) -> std::io::Result<()> {
        let (folder, start) = (tempfile::tempdir()?, Instant::now());
        match AssertUnwindSafe(self.open(Home::at(folder.path()))).catch_unwind().await {
            Ok(Ok(gateway)) => {
                for entry in gateway.registry().entries() {
                    if AssertUnwindSafe(self.operation(&gateway, entry)).catch_unwind().await.is_err() {
                        self.note(Finding::Panicked, &entry.name);
                    }
                }
                gateway.close().await;
            }
            Ok(Err(error)) => self.note(Finding::NotLoaded, &error.to_string()),
            Err(_) => self.note(Finding::Panicked, "while loading"),
        }
        self.count(|tally| tally.times.push((start.elapsed(), self.file.into())));
        Ok(())
    }

    async fn open(&self, home: Home) -> Result<Gateway, apilens_gateway::Error> {
        let mut options = Options::default();
        (options.mock, options.mock_size) = (Some(true), Some(LIST_SIZE));
        (options.no_history, options.rate_limit) = (Some(true), Some(0));
        // No filter or script runs here, so no worker is ever started.
        let workers = Pool::new(PathBuf::new(), vec![], Limits::default());
        let environment = Environment { store: Store::local(home.clone()), home, workers, meter: None };
        Gateway::open(settings(&self.file.to_string_lossy(), &options, Audience::Owner)?, environment).await
    }

    async fn operation(&self, gateway: &Gateway, entry: &Entry) {
        let (caller, name) = (Caller::local(), &entry.name);
        self.count(|tally| tally.operations += 1);

        let described = gateway.describe(&caller, name, None);
        let tokens = apilens_shape::count_tokens(&described.text);
        self.count(|tally| tally.longest_describe = tally.longest_describe.max(tokens));
        if described.is_error() {
            self.note(Finding::DescribeFailed, &described.text);
        } else if tokens > MAX_DESCRIBE_TOKENS {
            self.note(Finding::DescribeTooLong, &format!("{name} takes {tokens}"));
        }

        let mut request = CallRequest {
            operation: name.clone(),
            arguments: entry.mocked().sample_arguments(),
            ..CallRequest::default()
        };
        let tried = gateway.call(&caller, CallRequest { dry_run: true, ..request.clone() }).await;
        if tried.is_error() {
            let phrase =
                REFUSALS.into_iter().find(|phrase| tried.text.contains(phrase)).unwrap_or("for another reason");
            return self.note(Finding::Refused(phrase), &tried.text);
        }
        self.count(|tally| tally.bound += 1);

        // A made-up cursor or filter would leave nothing to page through.
        if entry.is_read {
            let optional = entry.operation().arguments.iter().filter(|argument| !argument.required);
            optional.for_each(|argument| drop(request.arguments.remove(&argument.name)));
            request.pages = Some(Pages::All);
        }
        let answer = gateway.call(&caller, request).await;
        let mut notes = answer.text.lines().take(2).filter(|line| !line.starts_with(['{', '[']));
        // The mock also answers with a document's redirects, and refuses a cursor that it did not give.
        let is_meant =
            answer.status.as_ref().is_some_and(|status| status.starts_with('3') || status.starts_with("400"));
        if answer.is_error() && !is_meant {
            return self.note(Finding::CallFailed, &format!("{name} {}", answer.text));
        } else if notes.any(|line| line.contains("not the end") || line.contains("stopped")) {
            self.note(Finding::EndNotReached, &format!("{name} {}", answer.text));
        }
        self.count(|tally| tally.answered += 1);
    }
}

impl Tally {
    fn report(mut self, lists_all: bool) -> ExitCode {
        println!("{} documents, {} operations", self.times.len(), self.operations);
        println!("{} bound, {} answered by the mock", self.bound, self.answered);
        println!("the longest describe takes {} tokens", self.longest_describe);
        for (finding, cases) in &mut self.cases {
            cases.sort();
            println!("\n{} {}", cases.len(), finding.label());
            cases.iter().take(if lists_all { usize::MAX } else { 1 }).for_each(|case| println!("  {case}"));
        }
        println!("\nslowest documents");
        self.times.sort();
        self.times.iter().rev().take(5).for_each(|(time, file)| println!("  {time:.1?} {}", file.display()));
        if self.cases.keys().any(|finding| finding.is_fault()) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
