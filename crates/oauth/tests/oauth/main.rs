//! Logins and sessions against a scripted provider on loopback.

mod flows;
mod provider;
mod sessions;
mod storage;
mod world;
