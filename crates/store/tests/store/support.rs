use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, UNIX_EPOCH};

use apilens_store::{Call, Home, Outcome, Store};

const ROOT: &str = "APILENS_TEST_ROOT";

pub fn local(root: &Path) -> Store {
    Store::local(Home::at(root))
}

pub fn call(run: &str, operation: &str, second: u64) -> Call {
    Call {
        at: UNIX_EPOCH + Duration::from_secs(second),
        run: run.into(),
        api: "shop".into(),
        operation: operation.into(),
        outcome: Outcome::Ok,
        status: Some(200),
        duration: Duration::from_micros(250),
        raw_bytes: 1000,
        shown_tokens: 100,
        over_budget: false,
        result: None,
        fields: Vec::new(),
    }
}

/// The running test again, in a process where [`child_root`] gives `root`.
pub fn child(root: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--include-ignored", "--nocapture"]);
    command.env(ROOT, root).stdout(Stdio::null());
    command
}

pub fn child_root() -> Option<PathBuf> {
    std::env::var_os(ROOT).map(PathBuf::from)
}

/// Every file and folder below `folder`.
pub fn tree(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| tree(&path).into_iter().chain([path])).collect()
}

pub fn named(folder: &Path, part: &str) -> Vec<PathBuf> {
    tree(folder).into_iter().filter(|path| path.file_name().unwrap().to_string_lossy().contains(part)).collect()
}

pub fn age(path: &Path, hours: u64) {
    let then = std::time::SystemTime::now() - Duration::from_secs(hours * 3600);
    std::fs::File::options().write(true).open(path).unwrap().set_modified(then).unwrap();
}
