//! Getting the first token.

use std::collections::HashMap;

use apilens_oauth::{Error, Flow, Prompt, Session, Settings, login};
use serde_json::json;
use tokio::sync::mpsc;
use url::Url;

use crate::provider::SECRET;
use crate::world::{World, api, approve, naming};

/// Runs a code flow in which `browser` gets the authorization URL and its query.
async fn browse(world: &World, browser: impl AsyncFnOnce(Url, HashMap<String, String>)) -> Result<(), Error> {
    let (sender, mut prompts) = mpsc::unbounded_channel();
    let (logins, settings, origin) = (world.logins(), world.settings(), api(1));
    let login = login(&world.http, &logins, &settings, Some(&origin), |prompt| sender.send(prompt).unwrap());
    let browser = async {
        let Some(Prompt::Open(url)) = prompts.recv().await else { panic!("nothing to open") };
        let query = url.query_pairs().into_owned().collect();
        browser(url, query).await;
    };
    tokio::join!(login, browser).0
}

#[tokio::test]
async fn the_code_flow_outlasts_stray_requests() {
    let world = World::new().await;
    let outcome = browse(&world, async |url, query| {
        assert_eq!([&query["tenant"], &query["response_type"], &query["client_id"]], ["a", "code", "cli"]);
        let redirect = Url::parse(&query["redirect_uri"]).unwrap();
        assert_eq!((redirect.host_str(), redirect.path()), (Some("127.0.0.1"), "/callback"));
        let idle = tokio::net::TcpStream::connect(("127.0.0.1", redirect.port().unwrap())).await.unwrap();
        let no_code = format!("?state={}", query["state"]);
        for stray in ["/favicon.ico", "", "?code=x", "?code=x&state=y", "?error=access_denied&state=y", &no_code] {
            assert!(world.browser.get(redirect.join(stray).unwrap()).send().await.unwrap().status().is_client_error());
        }
        let back = world.browser.get(url).send().await.unwrap().headers()["location"].to_str().unwrap().to_owned();
        assert!(world.browser.get(back).send().await.unwrap().text().await.unwrap().contains("close this page"));
        drop(idle);
    });
    outcome.await.unwrap();
    assert_eq!(world.token(&world.session()).await, "access-1");
}

#[tokio::test]
async fn a_person_may_say_no() {
    let world = World::new().await;
    let outcome = browse(&world, async |_, query| {
        let (redirect, state) = (&query["redirect_uri"], &query["state"]);
        let url = format!("{redirect}?state={state}&error=access_denied&error_description=No%1B[2Jthanks");
        world.browser.get(url).send().await.unwrap();
    });
    assert_eq!(outcome.await.unwrap_err().to_string(), "the provider refused: access_denied (No [2Jthanks)");
    assert_eq!(world.token(&world.session()).await, "none");
}

#[tokio::test(start_paused = true)]
async fn the_code_flow_times_out() {
    assert!(matches!(browse(&World::new().await, async |_, _| {}).await, Err(Error::TimedOut)));
}

#[tokio::test]
async fn the_redirect_port_can_be_fixed() {
    let world = World::new().await;
    let occupant = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = occupant.local_addr().unwrap().port();
    let settings = Settings { redirect_port: Some(port), ..world.settings() };
    assert!(matches!(world.login(&settings, None).await, Err(Error::Listen { .. })));
    drop(occupant);
    world.login(&settings, None).await.unwrap();
    assert_eq!(world.provider.script().authorization["redirect_uri"], format!("http://127.0.0.1:{port}/callback"));
}

#[tokio::test]
async fn metadata_fills_in_what_is_missing() {
    let world = World::new().await;
    world.login(&naming("cli"), Some(world.provider.url.origin())).await.unwrap();
    assert_eq!(world.provider.script().authorization.get("scope"), None, "the listed scopes are not asked for");

    let metadata_url = world.provider.at("/.well-known/openid-configuration");
    let settings =
        Settings { metadata_url, token_endpoint: None, scopes: vec!["a".into(), "b".into()], ..world.settings() };
    world.login(&settings, Some(api(1))).await.unwrap();
    let asked = world.provider.script().authorization.clone();
    assert_eq!([&asked["tenant"], &asked["scope"]], ["a", "a b"]);

    let error = world.login(&Settings { metadata_url: world.provider.at("/gone"), ..naming("cli") }, None).await;
    assert!(matches!(error, Err(Error::Discovery(reason)) if reason.ends_with("/gone: 404 Not Found")));
    assert!(matches!(world.login(&naming("cli"), None).await, Err(Error::Missing("token endpoint"))));
    assert!(matches!(world.login(&Settings::default(), None).await, Err(Error::Missing("client id"))));
}

#[tokio::test]
async fn an_api_cannot_redirect_half_of_a_flow() {
    let (world, other) = (World::new().await, World::new().await);
    world
        .login(&Settings { token_endpoint: None, ..world.settings() }, Some(other.provider.url.origin()))
        .await
        .unwrap();
    assert_eq!((world.token_requests(), other.token_requests()), (1, 0));
}

#[tokio::test]
async fn the_device_flow_polls_until_a_person_answers() {
    let world = World::new().await;
    let (settings, origin) = (Settings { flow: Some(Flow::Device), ..naming("cli") }, world.provider.url.origin());
    world.provider.answer_next(400, json!({"error": "authorization_pending"}));
    world.provider.answer_next(200, json!({"error": "authorization_pending"}));
    world.provider.answer_next(502, "Bad gateway");
    let prompts = std::cell::RefCell::new(Vec::new());
    login(&world.http, &world.logins(), &settings, Some(&origin), |prompt| prompts.borrow_mut().push(prompt))
        .await
        .unwrap();
    let url = world.provider.at("/activate").unwrap();
    assert_eq!(prompts.into_inner(), [Prompt::EnterCode { url, code: "WDJB-MJHT".into() }]);
    assert_eq!(world.token_for(Settings::default(), origin.clone()).await, "access-1");

    world.provider.answer_next(400, json!({"error": "expired_token"}));
    assert!(matches!(world.login(&settings, Some(origin.clone())).await, Err(Error::TimedOut)));
    world.provider.answer_next(400, json!({"error": "access_denied"}));
    let error = world.login(&settings, Some(origin)).await.unwrap_err();
    assert_eq!(error.to_string(), "the provider refused: access_denied");
}

#[tokio::test]
async fn client_credentials_need_no_login_and_find_where_the_secret_goes() {
    for (place, requests) in [("header", 2), ("body", 3)] {
        let world = World::new().await;
        world.provider.script().secret_in = Some(place);
        let (client_secret, scopes) = (Some(SECRET.into()), vec!["read".into()]);
        let settings = Settings { authorization_endpoint: None, client_secret, scopes, ..world.settings() };
        let session = Session::new(world.logins(), settings, api(1));
        assert_eq!(tokio::join!(world.token(&session), world.token(&session)), ("access-1".into(), "access-1".into()));
        assert_eq!(world.renew(&session, "access-1").await, "access-2");
        assert_eq!(world.token_requests(), requests);
        assert!(world.provider.script().token_requests.iter().all(|form| form["scope"] == "read"));
        assert_eq!(world.root.path().read_dir().unwrap().count(), 0);
    }
}

#[tokio::test]
async fn a_login_keeps_the_secret_that_refreshing_needs() {
    for flow in ["code", "device", "client-credentials"] {
        let world = World::new().await;
        world.provider.script().secret_in = Some("body");
        let settings = Settings { flow: flow.parse().ok(), client_secret: Some(SECRET.into()), ..world.settings() };
        world.login(&settings, Some(api(1))).await.unwrap();
        assert_eq!(world.renew(&world.session(), "access-1").await, "access-2");
    }
}

#[tokio::test]
async fn a_confidential_client_polls_once_per_interval() {
    let world = World::new().await;
    world.provider.script().secret_in = Some("header");
    world.provider.answer_next(400, json!({"error": "authorization_pending"}));
    let settings = Settings { flow: Some(Flow::Device), client_secret: Some(SECRET.into()), ..world.settings() };
    world.login(&settings, None).await.unwrap();
    assert_eq!(world.token_requests(), 2);
}

#[tokio::test]
async fn answers_are_read_as_providers_write_them() {
    let world = World::new().await;
    let cases = [
        (200, "access_token=a%2Bb&token_type=bearer".into(), "a+b"),
        (200, r#"{"access_token": "a", "expires_in": "3600", "error": null}"#.into(), "a"),
        (200, r#"{"access_token": "a", "expires_in": 0}"#.into(), "a"),
        (200, r#"{"access_token": "a", "expires_in": 1e18, "refresh_token": ""}"#.into(), "a"),
        (200, r#"{"access_token": 5}"#.into(), "the answer has no valid access_token"),
        (200, "<html>".into(), "the answer has no valid access_token"),
        (200, "[".repeat(100_000), "the answer has no valid access_token"),
        (200, " ".repeat(2 << 20), "its body is larger than 1 MB"),
        (200, r#"{"error": "bad_verification_code"}"#.into(), "the provider refused: bad_verification_code"),
        (302, String::new(), "302 Found"),
        (500, r#"{"error": "server_error"}"#.into(), "500 Internal Server Error, server_error"),
    ];
    for (status, body, expected) in cases {
        world.provider.answer_next(status, body);
        match world.login(&world.settings(), Some(api(1))).await {
            Ok(()) => assert_eq!(world.token(&world.session()).await, expected),
            Err(error) => assert!(expected.len() > 3 && error.to_string().ends_with(expected), "{error}"),
        }
    }
}

#[tokio::test]
async fn plain_http_is_for_loopback_only() {
    let world = World::new().await;
    // Were the refusal missing, the request would go to our own provider.
    let host = format!("[::ffff:7f00:1]:{}", world.provider.url.port().unwrap());
    let plain = Url::parse(&format!("http://user:pass@{host}/x?key=k")).ok();
    let cases = [
        Settings { token_endpoint: plain.clone(), ..world.settings() },
        Settings { authorization_endpoint: plain.clone(), ..world.settings() },
        Settings { flow: Some(Flow::Device), device_endpoint: plain.clone(), ..world.settings() },
        Settings { metadata_url: plain, ..naming("cli") },
    ];
    for settings in cases {
        let outcome = login(&world.http, &world.logins(), &settings, None, |prompt| panic!("{prompt:?}")).await;
        assert!(matches!(outcome, Err(Error::Insecure(url)) if url == format!("http://{host}/x")));
    }
}

#[tokio::test]
async fn nothing_printable_holds_a_secret() {
    let world = World::new().await;
    let settings = Settings { client_secret: Some(SECRET.into()), ..world.settings() };
    let description = format!("the code is wrong for {SECRET}, s3cret%2B%2F%3D+%C3%A9");
    world.provider.answer_next(400, json!({"error": "invalid_grant", "error_description": description}));
    let error = login(&world.http, &world.logins(), &settings, None, approve).await.unwrap_err();
    let printed = format!("{error} {error:?} {settings:?}");
    assert!(
        printed.contains("is wrong for") && !printed.contains("s3cret") && !printed.contains("the code"),
        "{printed}"
    );
}
