//! Redis coming and going.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use apilens_store::{Error, Store, new_handle};
use tempfile::TempDir;

use crate::support::call;

const PASSWORD: &str = "hunter2-hunter2";

/// A server of our own on loopback.
pub struct Redis {
    process: Child,
    port: u16,
    _folder: TempDir,
}

impl Redis {
    pub fn start() -> Redis {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Redis::start_on(port)
    }

    fn start_on(port: u16) -> Redis {
        let folder = tempfile::tempdir().unwrap();
        let process = Command::new("redis-server")
            .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", "", "--requirepass", PASSWORD])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .spawn()
            .expect("redis-server is installed");
        let mut redis = Redis { process, port, _folder: folder };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(redis.process.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(10));
        }
        redis
    }

    fn url(&self) -> String {
        format!("redis://:{PASSWORD}@127.0.0.1:{}", self.port)
    }

    pub async fn store(&self) -> Store {
        Store::redis(&self.url()).await.unwrap()
    }

    fn stop(self) -> u16 {
        self.port
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn message<T>(result: Result<T, Error>) -> String {
    let error = result.err().expect("an error");
    assert!(!format!("{error} {error:?}").contains(PASSWORD), "{error}");
    error.to_string()
}

#[tokio::test]
async fn a_bad_url_is_not_repeated() {
    for url in [format!("http://:{PASSWORD}@127.0.0.1"), format!("redis://:{PASSWORD}@127.0.0.1:port"), PASSWORD.into()]
    {
        assert!(message(Store::redis(&url).await).contains("expected redis://"));
    }
}

#[tokio::test]
async fn a_silent_server_times_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let error = message(Store::redis(&format!("redis://:{PASSWORD}@{address}")).await);
    assert_eq!(error, format!("cannot use Redis at {address}: no answer within 2s"));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_wrong_password_is_reported() {
    let redis = Redis::start();
    let error = message(Store::redis(&redis.url().replace('@', "x@")).await);
    assert!(error.contains("invalid username-password pair"), "{error}");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn an_outage_gives_clear_errors_and_ends() {
    let redis = Redis::start();
    let (store, idle) = (redis.store().await, redis.store().await);
    let key = store.signing_key().await.unwrap();
    let port = redis.stop();

    store.record(call("run", "during", 1));
    store.flush().await;
    let errors = [
        message(store.put("aoi", &new_handle(), String::new(), "body".into()).await),
        message(store.get("aoi", &new_handle()).await),
        message(store.admit("shop", 1, Duration::ZERO).await),
        message(store.claim("yes", Duration::MAX).await),
    ];
    for error in errors {
        assert!(error.starts_with(&format!("cannot use Redis at 127.0.0.1:{port}: ")), "{error}");
    }

    let _redis = Redis::start_on(port);
    // The first request succeeds, also for a replica that never noticed the outage.
    let new_key = idle.signing_key().await.unwrap();
    assert_eq!(store.signing_key().await.unwrap(), new_key);
    assert_ne!(key, new_key, "the claims are gone, so what was signed before must be void");
    store.flush().await;
    assert_eq!(idle.calls("run").await.unwrap(), [call("run", "during", 1)]);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn everything_but_history_and_the_key_expires() {
    let redis = Redis::start();
    let store = redis.store().await;
    store.put("aoi", &new_handle(), String::new(), vec![0; 3 << 20].into()).await.unwrap();
    store.admit("shop", 1, Duration::ZERO).await.unwrap();
    store.claim("yes", Duration::from_secs(600)).await.unwrap();

    let mut connection = redis::Client::open(redis.url()).unwrap();
    let keys: Vec<String> = redis::cmd("KEYS").arg("*").query(&mut connection).unwrap();
    assert_eq!(keys.len(), 5);
    for key in keys {
        let seconds: i64 = redis::cmd("TTL").arg(&key).query(&mut connection).unwrap();
        assert!((1..=24 * 3600).contains(&seconds), "{key} lasts {seconds} s");
    }
}
