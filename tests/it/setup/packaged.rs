//! `install`, run from where package managers put the program. `packaging/try_packages.py` uses the real ones.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Client, Finished, Sandbox, assert_has, shop};

const PROGRAM: &str = env!("CARGO_BIN_EXE_apilens");
const INSTALL: [&str; 4] = ["install", "api.json", "--client", "claude-code"];

fn placed(folder: &str) -> (tempfile::TempDir, PathBuf) {
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = root.path().join(folder).join(Path::new(PROGRAM).file_name().unwrap());
    std::fs::create_dir_all(program.parent().unwrap()).unwrap();
    // Windows cannot delete a link to a running program, and Linux cannot run a copy that a forked child has open.
    if cfg!(windows) { std::fs::copy(PROGRAM, &program).map(drop) } else { std::fs::hard_link(PROGRAM, &program) }
        .unwrap();
    (root, program)
}

fn command(sandbox: &Sandbox, program: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    let usual = sandbox.command(&[]);
    command.args(arguments).current_dir(sandbox.path()).env_clear();
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command
}

fn registered(settings: &str) -> PathBuf {
    let settings: Value = serde_json::from_str(settings).unwrap();
    settings["mcpServers"].as_object().unwrap().values().next().unwrap()["command"].as_str().unwrap().into()
}

#[test]
fn an_entry_outlasts_the_cache_that_it_was_written_from() {
    let (sandbox, _upstream) = shop();
    let (cache, program) = placed("_npx/0a1b/node_modules/apilens-mcp-linux-x64");
    let install = |options: &[&str]| {
        let mut install = command(&sandbox, &program, &INSTALL);
        Finished::from(install.args(options).env("PATH", program.parent().unwrap()).output().unwrap()).ok()
    };
    let copy = registered(&install(&["--dry-run"]));
    assert!(copy.starts_with(sandbox.path()) && !copy.exists(), "{copy:?}");
    install(&[]);
    assert_eq!(registered(&sandbox.read(".mcp.json")), copy);

    // A repeat mends the copy, although the entry is right.
    std::fs::remove_file(&copy).unwrap();
    install(&[]);
    cache.close().unwrap();
    let mut client = Client::legacy(command(&sandbox, &copy, &["mcp", "api.json"]), json!({}));
    assert_has(&client.tool("run_script", json!({"code": "return 6 * 7"})).unwrap(), &["42"]);
}

#[cfg(unix)]
#[test]
fn a_shared_file_names_the_launcher_that_npm_has_put_on_the_path() {
    let (sandbox, _upstream) = shop();
    let (prefix, program) = placed("node_modules/apilens-mcp/node_modules/apilens-mcp-linux-x64");
    let launcher = prefix.path().join("node_modules/apilens-mcp/launcher.js");
    std::fs::write(&launcher, "").unwrap();
    std::os::unix::fs::symlink(&launcher, prefix.path().join("apilens")).unwrap();
    let install = |scope: &[&str]| {
        let mut install = command(&sandbox, &program, &INSTALL);
        install.args(scope).arg("--dry-run").env("PATH", prefix.path());
        registered(&Finished::from(install.output().unwrap()).ok())
    };
    assert_eq!(install(&[]), Path::new("apilens"));
    // A desktop host may not have Node on its PATH.
    assert_eq!(install(&["--global"]), program);
}
