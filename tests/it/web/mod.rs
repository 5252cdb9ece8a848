//! `apilens serve`, through HTTP on loopback.

mod callers;
mod documents;
mod mcp;
mod outside;
mod replicas;
