//! Tests of the crate's public API, on projects written to temporary folders.

mod changes;
mod differential;
mod fixture;
mod generated;
mod intent;
mod limits;
mod projects;
mod requests;
mod responses;
mod routes;
mod schemas;
mod truth;
