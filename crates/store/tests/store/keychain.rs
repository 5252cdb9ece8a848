//! A real Secret Service, on a private bus under a temporary home.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use apilens_store::{Error, Home, Vault};

use crate::support::{child, child_root, named};
use crate::vault::{add, read};

#[test]
#[ignore = "needs dbus-run-session, dbus-send and gnome-keyring-daemon"]
fn a_login_outlasts_a_day_without_the_keychain() {
    if let Some(root) = child_root() {
        return live(&root, &std::env::var("DAY").unwrap());
    }
    let root = tempfile::tempdir().unwrap();
    for day in ["first", "headless", "last"] {
        let test = child(root.path());
        let mut command = Command::new(if day == "headless" { "env" } else { "dbus-run-session" });
        command.arg(test.get_program()).args(test.get_args());
        // Nothing may lead to the bus or the keyrings of whoever runs the tests.
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("DAY", day);
        command.envs(test.get_envs().map(|(name, value)| (name, value.unwrap())));
        command.envs(["HOME", "XDG_RUNTIME_DIR", "APILENS_HOME"].map(|name| (name, root.path())));
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", root.path().display()));
        let output = command.output().expect("dbus-run-session is installed");
        assert!(output.status.success(), "{day}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

fn live(root: &Path, day: &str) {
    let vault = Vault::new(&Home::locate().unwrap(), None);
    let key_files = || named(&root.join("data"), ".key").len();
    let _daemon = (day != "headless").then(Daemon::start);
    match day {
        "first" => {
            add(&vault, "one", "under the keychain");
            assert_eq!(key_files(), 0);
        }
        "headless" => {
            assert!(matches!(read(&vault, 0), Err(Error::Keychain(_))));
            add(&vault, "other", "under a file");
            assert_eq!(key_files(), 1);
        }
        _ => {
            assert_eq!([0, 1].map(|index| read(&vault, index).unwrap()), ["under the keychain", "under a file"]);
            let forgotten = vault.edit(|entries| entries.remove(0)).unwrap();
            assert!(matches!(vault.key_of(&forgotten), Err(Error::KeyMissing(_))));
        }
    }
}

struct Daemon(std::process::Child);

impl Daemon {
    fn start() -> Daemon {
        let process = Command::new("gnome-keyring-daemon")
            .args(["--foreground", "--unlock", "--components=secrets"])
            .stdin(Stdio::piped())
            .spawn()
            .expect("gnome-keyring is installed");
        let mut daemon = Daemon(process);
        daemon.0.stdin.take().unwrap().write_all(b"password").unwrap();
        // Asking for a secret too early would make the bus start a second daemon, which is locked.
        let mut is_up = Command::new("dbus-send");
        is_up.args(["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/"]);
        is_up.args(["org.freedesktop.DBus.GetNameOwner", "string:org.freedesktop.secrets"]);
        while !is_up.output().unwrap().status.success() {
            assert_eq!(daemon.0.try_wait().unwrap(), None);
        }
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}
