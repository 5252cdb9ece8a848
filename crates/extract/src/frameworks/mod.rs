//! The frameworks. Each is a [`Package`] that fills routers, and a [`Framework`] that calls their handlers.

mod common;
mod hono;

use crate::eval::Package;
use crate::exchange::Tracer;
use crate::platform::worker::Worker;
use crate::routing::{Framework, Routers};

pub struct Frameworks<'a> {
    hono: hono::Hono<'a>,
    unseen: common::Unseen<'a>,
}

impl<'a> Frameworks<'a> {
    pub fn new(cx: &'a Tracer<'a>, routers: &'a Routers<'a>, worker: &'a Worker<'a>) -> Self {
        Self { hono: hono::Hono::new(cx, routers, worker), unseen: common::Unseen { cx, routers } }
    }

    pub fn all(&'a self) -> Vec<&'a dyn Framework<'a>> {
        vec![&self.hono]
    }

    pub fn packages(&'a self) -> Vec<&'a dyn Package<'a>> {
        vec![&self.hono, &self.unseen]
    }
}
