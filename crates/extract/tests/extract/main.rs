//! Tests of the crate's public API, on projects written to temporary folders.

mod annotations;
mod changes;
mod differential;
mod express;
mod fastify;
mod fixture;
mod generated;
mod intent;
mod libraries;
mod limits;
mod nest;
mod next;
mod projects;
mod requests;
mod responses;
mod routes;
mod schemas;
mod truth;
mod verdicts;
