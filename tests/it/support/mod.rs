//! A temporary home for the binary, its clients, and the servers that it meets.

mod client;
mod redis;
pub mod server;
mod shop;
mod snapshots;
mod upstream;

use std::fmt;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub use client::Client;
pub use redis::Redis;
pub use shop::{MARKUP, shop, shop_paths};
pub(crate) use snapshots::snapshot;
pub use snapshots::{VARYING, transcript};
pub use upstream::{Received, Sent, Upstream};

/// The document of the sample shop.
pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample/shop.yaml");
const HANDLE: &str = r"\br_[0-9a-z]{13}\b";

/// A folder that is the binary's working folder, `HOME` and `APILENS_HOME`.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        // The binary sees its folder under its real name: /private/var on macOS, and no RUNNER~1 on Windows.
        Self(tempfile::tempdir_in(dunce::canonicalize(std::env::temp_dir()).unwrap()).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Writes `api.json` with these paths, served by `upstream`.
    pub fn api(&self, upstream: &Upstream, paths: Value) {
        self.write("api.json", document(&upstream.url(), paths).to_string());
    }

    /// The binary, cut off from the user's own variables, proxies and keychain.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_apilens"));
        let kept = std::env::vars_os()
            .filter(|(name, _)| ["PATH", "SYSTEMROOT"].iter().any(|kept| name.eq_ignore_ascii_case(kept)));
        command.args(arguments).current_dir(self.path()).stdin(Stdio::null()).env_clear().envs(kept);
        command.env("HOME", self.path()).env("USERPROFILE", self.path()).env("APILENS_HOME", self.path().join("state"));
        command.env("APPDATA", self.path().join("AppData")).env("LOCALAPPDATA", self.path().join("AppData"));
        command.env("APILENS_KEYCHAIN", "off");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        self.command(arguments).output().unwrap().into()
    }

    pub fn run_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Finished {
        self.command(arguments).envs(variables.iter().copied()).output().unwrap().into()
    }

    /// `apilens mcp ARGUMENTS`, after the handshake.
    pub fn mcp(&self, arguments: &[&str]) -> Client {
        Client::legacy(self.command(&[&["mcp"], arguments].concat()), json!({}))
    }
}

pub fn document(server: &str, paths: Value) -> Value {
    json!({"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "servers": [{"url": server}], "paths": paths})
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// The exit code, and each stream that was written to.
impl fmt::Display for Finished {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.code {
            Some(code) => writeln!(out, "exit {code}")?,
            None => writeln!(out, "killed")?,
        }
        [("stdout", &self.stdout), ("stderr", &self.stderr)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .try_for_each(|(stream, text)| write!(out, "--- {stream}\n{text}"))
    }
}

impl Finished {
    /// Stdout, after checking for success.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Stderr, after checking the exit code.
    #[track_caller]
    pub fn failed(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self.stderr
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}

/// The content of every file in a folder and below it, as one text.
pub fn everything_in(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| everything_in(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).into(),
    }
}

/// Settings for a property test whose failure repeats.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(9727), failure_persistence: None, ..Config::default() }
}

/// The first result handle in a text.
#[track_caller]
pub fn handle(text: &str) -> String {
    regex_lite::Regex::new(HANDLE)
        .unwrap()
        .find(text)
        .unwrap_or_else(|| panic!("no handle in:\n{text}"))
        .as_str()
        .into()
}

/// Waits for something that another process brings about, however slow the machine is.
#[track_caller]
pub fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    for _ in 0..2400 {
        if has_happened() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("gave up waiting for {what}");
}

/// A port for a server that cannot pick its own. It is below those that systems hand out, so no other test gets it.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    // Test runs on one machine keep apart too.
    let first = 20_000 + (std::process::id() % 600) as u16 * 20;
    let mut ports = std::iter::repeat_with(|| first + TAKEN.fetch_add(1, Ordering::Relaxed));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}
