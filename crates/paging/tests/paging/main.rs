//! The walk against pagers that are drawn at random. The binary's own tests meet real servers.

mod api;
mod properties;
mod reading;
mod shapes;
