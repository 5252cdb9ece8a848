//! `apilens serve`, through HTTP on loopback.

mod browser;
mod callers;
mod connections;
mod documents;
mod form;
mod limits;
mod mcp;
mod metrics;
mod outside;
mod pages;
mod replicas;
