//! A real Redis on loopback.

use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use super::wait_for;

/// Keeps nothing on the disk, and stops when it is dropped.
pub struct Redis(Child);

impl Redis {
    pub fn start(port: u16) -> Self {
        Self::start_with(port, &[])
    }

    /// A later setting replaces an earlier one.
    pub fn start_with(port: u16, settings: &[&str]) -> Self {
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""]);
        command.args(settings).stdout(Stdio::null());
        let mut redis = Self(command.spawn().expect("redis-server must be installed"));
        wait_for("Redis", || {
            assert!(redis.0.try_wait().unwrap().is_none(), "redis-server has ended");
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        redis
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
