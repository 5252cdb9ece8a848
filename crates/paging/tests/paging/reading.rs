//! Reads an API's list as the gateway does.

use apilens_http::StatusCode;
use apilens_http::header::HeaderMap;
use apilens_paging::{Answer, Arguments, Extent, Pager, Walk};
use apilens_shape::{Body, Media};
use apilens_spec::{Catalog, Limits};
use serde_json::Value;
use url::Url;

use crate::api::{Api, URL};

pub type Reply = (StatusCode, HeaderMap, String);

pub struct Reading {
    /// `None` when the answer was not taken for a list.
    pub extent: Option<Extent>,
    /// The numbers of the rows, in order.
    pub rows: Vec<usize>,
    pub requests: usize,
}

pub fn read(api: &Api, limit: usize) -> Reading {
    follow(&api.document(), &api.first_arguments(), limit, |arguments| api.answer(arguments))
}

/// Calls the document's only operation, which is served at [`URL`] alone.
pub fn follow(document: &Value, arguments: &Arguments, limit: usize, serve: impl Fn(&Arguments) -> Reply) -> Reading {
    let catalog = Catalog::new(document.to_string(), vec![], Limits::default()).unwrap();
    let head = &catalog.outline().heads[0];
    let pager = Pager::new(head, &catalog.operation(head), head.method.as_str() == "GET");
    let url = Url::parse(URL).unwrap();

    let (status, headers, first) = serve(arguments);
    let answer = Answer { status, url: &url, headers: &headers, body: Some(&Body::parse(&first, Media::Json)) };
    let Some(mut walk) = Walk::new(&pager, arguments, answer, limit) else {
        return Reading { extent: None, rows: numbers(&first), requests: 1 };
    };
    let (mut pages, mut requests) = (vec![first.clone()], 1);
    while let Some(step) = walk.next_step() {
        requests += 1;
        let in_link = |link: &Url| {
            assert_eq!(link.path(), url.path());
            link.query_pairs().map(|(name, value)| (name.into(), value.into())).collect::<Arguments>()
        };
        let (status, headers, page) = serve(&step.link.as_ref().map_or_else(|| step.arguments.clone(), in_link));
        let url = step.link.as_ref().unwrap_or(&url);
        if walk.take(&step, Answer { status, url, headers: &headers, body: Some(&Body::parse(&page, Media::Json)) }) {
            pages.push(page);
        }
    }
    let bodies: Vec<_> = pages.iter().map(|page| Body::parse(page, Media::Json)).collect();
    let joined = if walk.is_one_page() { first.clone() } else { walk.join(&bodies).unwrap() };
    Reading { extent: Some(walk.extent()), rows: numbers(&joined), requests }
}

/// Every `n` in a body.
fn numbers(body: &str) -> Vec<usize> {
    let digits = body.split(r#""n":"#).skip(1).map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    digits.map(|digits| digits.unwrap().parse().unwrap()).collect()
}
