//! Tests of the built binary, through what users touch: the command line, MCP, and real servers on loopback.

mod ai;
mod find;
mod gateway;
mod mock;
mod publish;
mod reports;
mod security;
mod setup;
mod sign_in;
mod source;
mod support;
mod team;
mod web;
