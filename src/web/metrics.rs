//! `/metrics`: this replica's calls, in Prometheus's text format.

use std::sync::Arc;

use apilens_gateway::Meter;
use apilens_store::Call;
use axum::Extension;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use prometheus::core::Collector;
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder};

use super::hosts::Base;
use super::{App, refusal};

const SECONDS: [f64; 10] = [0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];

pub struct Metrics {
    registry: Registry,
    calls: IntCounterVec,
    seconds: HistogramVec,
    raw_bytes: IntCounterVec,
    raw_tokens: IntCounterVec,
    shown_tokens: IntCounterVec,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        fn register<C: Collector + Clone + 'static>(registry: &Registry, made: C) -> prometheus::Result<C> {
            registry.register(Box::new(made.clone())).map(|()| made)
        }
        let registry = Registry::new_custom(Some("apilens".into()), None)?;
        let counter =
            |name, help, labels: &[_]| register(&registry, IntCounterVec::new(Opts::new(name, help), labels)?);
        let labels = ["api", "operation"];
        let seconds = HistogramOpts::new("call_duration_seconds", "How long calls took.").buckets(SECONDS.into());
        Ok(Self {
            calls: counter("calls_total", "Calls, by how they ended.", &["api", "operation", "outcome"])?,
            seconds: register(&registry, HistogramVec::new(seconds, &labels)?)?,
            raw_bytes: counter("raw_bytes_total", "Bytes of the bodies that APIs sent.", &labels)?,
            raw_tokens: counter("raw_tokens_total", "Tokens of those bodies; a long one's are estimated.", &labels)?,
            shown_tokens: counter("shown_tokens_total", "Tokens that callers were shown.", &labels)?,
            registry,
        })
    }
}

impl Meter for Metrics {
    fn count(&self, call: &Call, raw_tokens: u64) {
        let labels = [&*call.api, &*call.operation];
        self.calls.with_label_values(&[labels[0], labels[1], call.outcome.as_str()]).inc();
        self.seconds.with_label_values(&labels).observe(call.duration.as_secs_f64());
        self.raw_bytes.with_label_values(&labels).inc_by(call.raw_bytes);
        self.raw_tokens.with_label_values(&labels).inc_by(raw_tokens);
        self.shown_tokens.with_label_values(&labels).inc_by(call.shown_tokens);
    }
}

pub async fn answer(
    State(app): State<Arc<App>>,
    Extension(Base(base)): Extension<Base>,
    headers: HeaderMap,
) -> Response {
    let identity = match app.auth.identify(&headers).await {
        Ok(identity) => identity,
        Err(rejection) => return app.auth.challenge(rejection, &base),
    };
    let kind = [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8"), (CACHE_CONTROL, "no-store")];
    match TextEncoder::new().encode_to_string(&app.metrics.registry.gather()) {
        Ok(text) => (Extension(identity), kind, text).into_response(),
        Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
    }
}
