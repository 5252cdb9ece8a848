//! The frameworks. Each is a [`Package`] that fills routers, and a [`Framework`] that calls their handlers.

mod common;
mod express;
mod fastify;
mod hono;
mod nest;
mod next;

use crate::eval::Package;
use crate::exchange::Tracer;
use crate::platform::worker::Worker;
use crate::routing::{Framework, Routers};

pub struct Frameworks<'a> {
    express: express::Express<'a>,
    fastify: fastify::Fastify<'a>,
    hono: hono::Hono<'a>,
    nest: nest::Nest<'a>,
    next: next::Next<'a>,
    unseen: common::Unseen<'a>,
}

impl<'a> Frameworks<'a> {
    pub fn new(cx: &'a Tracer<'a>, routers: &'a Routers<'a>, worker: &'a Worker<'a>) -> Self {
        Self {
            express: express::Express { cx, routers },
            fastify: fastify::Fastify::new(cx, routers),
            hono: hono::Hono::new(cx, routers, worker),
            nest: nest::Nest::new(cx, routers),
            next: next::Next { cx, routers },
            unseen: common::Unseen { cx, routers },
        }
    }

    pub fn all(&'a self) -> Vec<&'a dyn Framework<'a>> {
        vec![&self.express, &self.fastify, &self.hono, &self.nest, &self.next]
    }

    pub fn packages(&'a self) -> Vec<&'a dyn Package<'a>> {
        vec![&self.express, &self.fastify, &self.hono, &self.nest, &self.next, &self.unseen]
    }
}
