//! Tests of the public API.

mod export;
mod faithful;
mod fields;
mod find;
mod growth;
mod layouts;
mod lean;
mod lists;
mod mask;
mod media;
mod properties;
mod readable;
mod tokens;
mod views;
mod write_back;

use apilens_shape::{Body, Error, Media, Request, View, count_tokens, view};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const HANDLE: &str = "r_k3v9q2m7x4c1d";

fn request() -> Request<'static> {
    Request { status: "200 OK", handle: HANDLE, ..Request::default() }
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// The view of `text`, checked against the budget and for the handle.
fn try_view(text: &str, media: Media, request: &Request) -> Result<View, Error> {
    let body = Body::parse(text, media);
    let view = view(&body, request)?;
    let budget = request.budget.unwrap_or(if body.list().is_some() { 2000 } else { 1000 });
    assert!(count_tokens(&view.text) <= budget, "over {budget}:\n{}", view.text);
    assert_eq!(view.truncated, view.text.lines().next().is_some_and(|first| first.contains(HANDLE)), "{}", view.text);
    Ok(view)
}

fn show(body: &Value) -> String {
    try_view(&body.to_string(), Media::Json, &request()).unwrap().text
}

fn read(body: &Value, fields: &[&str], offset: usize) -> Result<String, Error> {
    let request = Request { fields: &strings(fields), offset, ..request() };
    Ok(try_view(&body.to_string(), Media::Json, &request)?.text)
}

/// The offset at which a view says to read on.
fn next_offset(text: &str) -> Option<usize> {
    let (_, rest) = text.lines().next()?.split_once("offset=")?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn prose(words: usize) -> String {
    (0..words).map(|n| format!("word{n}")).collect::<Vec<_>>().join(" ")
}

fn order(n: usize) -> Value {
    let hash = |salt: usize| {
        format!("{:032x}", ((n * 31 + salt + 1) as u128).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835))
    };
    json!({
        "etag": hash(1),
        "id": format!("ord_{n}"),
        "url": format!("https://api.example.com/v1/orders/{n}"),
        "status": if n.is_multiple_of(3) { "paid" } else { "open" },
        "total": 4900 + n,
        "currency": "JPY",
        "customer": {"id": hash(2), "name": format!("Customer {n}"), "avatar_url": "https://example.com/a.png"},
        "note": format!("Parcel {n}. {}", prose(60)),
        "signature": hash(3),
        "cancelled_at": null,
        "created_at": format!("2026-08-{:02}T09:14:02Z", n % 28 + 1),
    })
}

fn orders(count: usize) -> Value {
    (0..count).map(order).collect()
}
