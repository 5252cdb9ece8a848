//! Keeping tokens fresh.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use apilens_oauth::{Session, Settings, logout};
use apilens_store::{Entry, Home, Vault};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::world::{World, api, logins, text};

#[tokio::test]
async fn a_fresh_token_is_used_as_it_is() {
    let world = World::logged_in(3600.0).await;
    age_login(&world, 3000);
    let session = world.session();
    assert_eq!([world.token(&session).await, world.token(&session).await], ["access-1"; 2]);
    assert_eq!(world.token_requests(), 1);
}

/// Moves the stored login's times back, since the clock cannot be moved on.
fn age_login(world: &World, seconds: u64) {
    let vault = Vault::new(&Home::at(world.root.path()), None);
    let entry = vault.entries().unwrap().remove(0);
    let key = vault.key_of(&entry).unwrap();
    let mut grant: Value = serde_json::from_slice(vault.open(&entry, &key).unwrap().expose_secret()).unwrap();
    for name in ["refresh_at", "expires_at"] {
        let time = &mut grant[name]["secs_since_epoch"];
        *time = json!(time.as_u64().unwrap() - seconds);
    }
    let aged = Entry::seal(entry.origin, entry.client, &key, grant.to_string().as_bytes());
    vault.edit(|entries| entries[0] = aged).unwrap();
}

#[tokio::test]
async fn a_token_is_refreshed_early_and_used_while_that_fails() {
    let world = World::logged_in(3600.0).await;
    age_login(&world, 3600 - 59);
    world.provider.answer_next(503, "");
    let session = world.session();
    assert_eq!([world.token(&session).await, world.token(&session).await], ["access-1"; 2]);
    assert_eq!(world.token_requests(), 2);
    assert_eq!(world.token(&world.session()).await, "access-2");
    assert_eq!(world.token(&session).await, "access-2");
}

#[tokio::test]
async fn a_rejected_token_is_renewed_once() {
    for keeps_refresh_token in [false, true] {
        let world = World::logged_in(3600.0).await;
        world.provider.script().keeps_refresh_token = keeps_refresh_token;
        let (one, other) = (world.session(), world.session());
        assert_eq!(world.token(&other).await, "access-1");
        for session in [&one, &one, &other] {
            assert_eq!(world.renew(session, "access-1").await, "access-2");
        }
        assert_eq!(world.renew(&other, "access-2").await, "access-3");
    }
}

async fn tokens_at_once(world: &World) -> Vec<String> {
    let session = Arc::new(world.session());
    let call = |_| {
        let (session, http) = (session.clone(), world.http.clone());
        async move { text(session.token(&http).await) }
    };
    (0..50).map(call).collect::<JoinSet<_>>().join_all().await
}

#[tokio::test]
async fn concurrent_calls_share_one_refresh_and_one_failure() {
    let world = World::expired().await;
    world.provider.answer_next(503, "");
    assert!(tokens_at_once(&world).await.iter().all(|error| error.ends_with("503 Service Unavailable")));
    assert_eq!(tokens_at_once(&world).await, ["access-2"; 50]);
    assert_eq!(world.token_requests(), 3);
}

#[tokio::test]
async fn eight_processes_share_one_refresh() {
    const ROOT: &str = "APILENS_TEST_ROOT";
    if let Some(root) = std::env::var_os(ROOT) {
        let session = Session::new(logins(root.as_ref()), Settings::default(), api(1));
        return assert_eq!(text(session.token(&apilens_http::Client::default()).await), "access-2");
    }
    let world = World::expired().await;
    let brake = world.provider.brake.write().await;
    let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    command.env(ROOT, world.root.path()).stdout(Stdio::null());
    let children: Vec<_> = (0..8).map(|_| command.spawn().unwrap()).collect();
    // The first answer is held back so that the others run into the refresh.
    tokio::time::sleep(Duration::from_millis(500)).await;
    drop(brake);
    for mut child in children {
        assert!(child.wait().await.unwrap().success());
    }
    assert_eq!(world.token_requests(), 2);
}

/// Drops a call once the provider has rotated the refresh token, and lets the answer through after `meanwhile`.
async fn abandon_refresh(world: &World, meanwhile: impl Future<Output = ()>) {
    let (session, brake) = (world.session(), world.provider.brake.write().await);
    tokio::select! {
        token = world.token(&session) => panic!("got {token}"),
        () = world.provider.spent.notified() => {}
    }
    meanwhile.await;
    drop(brake);
    session.flush().await;
}

#[tokio::test]
async fn a_rotated_token_survives_a_cancelled_call() {
    let world = World::expired().await;
    abandon_refresh(&world, async {}).await;
    assert_eq!(world.renew(&world.session(), "access-2").await, "access-3");
}

#[tokio::test]
async fn a_refresh_does_not_undo_a_logout() {
    let world = World::expired().await;
    let log_out = async { assert_eq!(logout(&world.logins(), &Settings::default(), Some(&api(1))).await.unwrap(), 1) };
    abandon_refresh(&world, log_out).await;
    assert_eq!(world.token(&world.session()).await, "none");
}

#[tokio::test]
async fn a_refresh_token_is_not_spent_when_its_successor_cannot_be_saved() {
    let world = World::expired().await;
    let obstacle = world.root.path().join("data/logins/logins.lock");
    std::fs::remove_file(&obstacle).unwrap();
    std::fs::create_dir(&obstacle).unwrap();
    let session = world.session();
    assert!(world.token(&session).await.starts_with("cannot write"));
    assert_eq!(world.token_requests(), 1);
    std::fs::remove_dir(&obstacle).unwrap();
    assert_eq!(world.token(&session).await, "access-2");
}

#[tokio::test]
async fn a_dead_login_asks_for_a_new_one_and_is_kept() {
    let world = World::expired().await;
    let session = world.session();
    for (status, code) in [(400, "invalid_grant"), (400, "unauthorized_client"), (200, "bad_refresh_token")] {
        world.provider.answer_next(status, json!({"error": code}));
        assert_eq!(world.token(&session).await, "login needed");
    }
    assert_eq!(world.token(&session).await, "access-2");

    world.provider.answer_next(200, json!({"access_token": "no refresh token"}));
    world.login(&world.settings(), Some(api(1))).await.unwrap();
    assert_eq!(world.renew(&session, &world.token(&session).await).await, "login needed");
}
