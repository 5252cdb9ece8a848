use std::fs;
use std::net::TcpListener;
use std::process::Command;

use apilens_worker::{Confinement, Limits, Pool};

use crate::{jq, pool, script, worker};

/// What the child can still do to this test's folder and server under `layer`, or `None` if the kernel lacks it.
fn possible_under(layer: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "text").unwrap();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap().to_string();
    let done = Command::new(worker()).arg(layer).arg(folder.path()).arg(address).output().unwrap();
    done.status.success().then(|| String::from_utf8(done.stdout).unwrap().trim().to_owned())
}

#[test]
fn every_attempt_succeeds_without_confinement() {
    assert_eq!(
        possible_under("none").unwrap(),
        "read list create remove exec stat inherited connect listen udp thread signal"
    );
}

#[test]
fn seccomp_alone_stops_every_attempt() {
    assert_eq!(possible_under("seccomp").unwrap(), "");
}

#[tokio::test]
async fn landlock_alone_shuts_out_files_where_the_pool_says_so() {
    let landlock = *pool().confinement().await.unwrap() == Confinement::Holds { landlock: true };
    let expected = landlock.then_some("stat inherited connect listen udp thread signal");
    assert_eq!(possible_under("landlock").as_deref(), expected);
}

#[tokio::test]
async fn the_kernel_says_that_every_thread_of_a_worker_is_confined() {
    let folder = tempfile::tempdir().unwrap();
    let id_file = folder.path().join("id");
    let arguments = ["-c".into(), r#"echo $$ > "$0"; exec "$1""#.into(), id_file.clone().into(), worker().into()];
    let pool = Pool::new("/bin/sh".into(), arguments.into(), Limits::default());
    assert!(pool.confinement().await.unwrap().holds());

    let id = fs::read_to_string(id_file).unwrap();
    for thread in fs::read_dir(format!("/proc/{}/task", id.trim())).unwrap() {
        let status = fs::read_to_string(thread.unwrap().path().join("status")).unwrap();
        assert!(status.contains("Seccomp:\t2") && status.contains("NoNewPrivs:\t1"), "{status}");
    }
}

#[tokio::test]
async fn a_confined_worker_has_a_clock_and_chance() {
    let pool = pool();
    assert_eq!(jq(&pool, "now > 1e9, (0 | localtime[0])", "1").await.unwrap(), "true 1970");
    let code = "return [Date.now() > 1e12, new Date(0).getHours(), Math.random() !== Math.random()]";
    assert_eq!(script(&pool, code).await.unwrap(), "[true,0,true]");
}
