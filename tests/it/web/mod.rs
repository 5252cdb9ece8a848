//! `apilens serve`, through HTTP on loopback.

mod callers;
mod connections;
mod documents;
mod limits;
mod mcp;
mod metrics;
mod outside;
mod replicas;
