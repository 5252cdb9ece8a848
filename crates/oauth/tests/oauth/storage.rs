//! Which login serves which API.

use std::fs;

use apilens_oauth::{Error, Logins, Session, Settings, logout};
use apilens_store::Home;

use crate::world::{World, api, naming};

#[tokio::test]
async fn a_running_server_notices_logins_and_logouts() {
    let world = World::new().await;
    let (plain, configured) = (world.session(), Session::new(world.logins(), world.settings(), api(1)));
    let tokens = async || [world.token(&plain).await, world.token(&configured).await];
    assert_eq!(tokens().await, ["none", "login needed"]);
    assert_eq!(world.renew(&plain, "anything").await, "none");
    assert_eq!(logout(&world.logins(), &naming("cli"), None).await.unwrap(), 0);
    assert_eq!(world.root.path().read_dir().unwrap().count(), 0);

    for token in ["access-1", "access-2"] {
        world.login(&world.settings(), Some(api(1))).await.unwrap();
        assert_eq!(tokens().await, [token; 2]);
    }
    assert_eq!(logout(&world.logins(), &Settings::default(), Some(&api(1))).await.unwrap(), 1);
    assert_eq!(tokens().await, ["none", "login needed"]);
}

#[tokio::test]
async fn a_login_serves_one_origin_and_one_client() {
    let world = World::logged_in(3600.0).await;
    assert_eq!(world.token_for(Settings::default(), api(2)).await, "none");
    assert_eq!(world.token_for(naming("cli"), api(2)).await, "login needed");
    assert_eq!(world.token_for(naming("other"), api(1)).await, "login needed");

    world.login(&Settings { client_id: Some("other".into()), ..world.settings() }, Some(api(1))).await.unwrap();
    assert_eq!(world.renew(&Session::new(world.logins(), naming("other"), api(1)), "access-2").await, "access-3");
    assert_eq!(world.token_for(naming("cli"), api(1)).await, "access-1");
    assert_eq!(world.token(&world.session()).await, "access-3");
}

#[tokio::test]
async fn an_unbound_login_goes_to_the_first_api_that_names_its_client() {
    let world = World::new().await;
    world.login(&world.settings(), None).await.unwrap();
    assert_eq!(world.token(&world.session()).await, "none");
    assert_eq!(world.token_for(naming("other"), api(1)).await, "login needed");

    let [one, other] = [1, 2].map(|port| world.token_for(naming("cli"), api(port)));
    let tokens = <[String; 2]>::from(tokio::join!(one, other));
    let winner = if tokens == ["access-1", "login needed"] { 1 } else { 2 };
    assert!(winner == 1 || tokens == ["login needed", "access-1"], "{tokens:?}");
    assert_eq!(world.token_for(Settings::default(), api(winner)).await, "access-1");

    world.login(&world.settings(), None).await.unwrap();
    assert_eq!(world.token_for(naming("cli"), api(winner)).await, "access-2");
    assert_eq!(logout(&world.logins(), &naming("cli"), None).await.unwrap(), 1);
}

#[tokio::test]
async fn logout_forgets_only_what_is_named() {
    let world = World::new().await;
    for (client, port) in [("a", 1), ("a", 2), ("a", 3), ("b", 1), ("c", 1), ("c", 2)] {
        world.login(&Settings { client_id: Some(client.into()), ..world.settings() }, Some(api(port))).await.unwrap();
    }
    let logins = world.logins();
    assert!(matches!(logout(&logins, &Settings::default(), None).await, Err(Error::NothingNamed)));
    assert_eq!(logout(&logins, &naming("a"), Some(&api(1))).await.unwrap(), 1);
    assert_eq!(logout(&logins, &Settings::default(), Some(&api(1))).await.unwrap(), 2);
    assert_eq!(logout(&logins, &naming("a"), None).await.unwrap(), 2);
    assert_eq!(world.token_for(Settings::default(), api(2)).await, "access-6");
}

#[tokio::test]
async fn damaged_logins_stop_only_the_apis_that_need_them() {
    let world = World::logged_in(3600.0).await;
    fs::write(world.root.path().join("data/logins/logins.json"), "{").unwrap();
    assert_eq!(world.token(&world.session()).await, "none");
    assert_eq!(world.token_for(naming("cli"), api(1)).await, "login needed");
    world.login(&world.settings(), Some(api(1))).await.unwrap();
    assert_eq!(world.token(&world.session()).await, "access-2");
}

/// The folder was written by the first release, and must open in every later one.
#[tokio::test]
async fn version_one_opens() {
    let world = World::new().await;
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oauth/logins-v1");
    let logins = Logins::new(&Home::at(world.root.path()), Some(folder.as_ref()));
    assert_eq!(world.token(&Session::new(logins, Settings::default(), api(1))).await, "access-1");
}
