//! Reads an API's list as the gateway does.

use apilens_paging::{Answer, Arguments, Extent, Pager, Walk};
use apilens_shape::{Body, Media};
use apilens_spec::{Catalog, Limits};
use serde_json::Value;
use url::Url;

use crate::api::{Api, URL};

pub struct Reading {
    /// `None` when the answer was not taken for a list.
    pub extent: Option<Extent>,
    /// The numbers of the rows, in order.
    pub rows: Vec<usize>,
    pub requests: usize,
}

pub fn read(api: &Api, limit: usize) -> Reading {
    let catalog = Catalog::new(api.document().to_string(), vec![], Limits::default()).unwrap();
    let head = &catalog.outline().heads[0];
    let pager = Pager::new(head, &catalog.operation(head), true);
    let (url, arguments) = (Url::parse(URL).unwrap(), api.first_arguments());

    let (status, headers, first) = api.answer(&arguments);
    let answer = Answer { status, url: &url, headers: &headers, body: Some(&Body::parse(&first, Media::Json)) };
    let Some(mut walk) = Walk::new(&pager, &arguments, answer, limit) else {
        return Reading { extent: None, rows: numbers(&first), requests: 1 };
    };
    let (mut pages, mut requests) = (vec![first.clone()], 1);
    while let Some(step) = walk.next_step() {
        requests += 1;
        let in_link =
            |link: &Url| link.query_pairs().map(|(name, value)| (name.into(), value.into())).collect::<Arguments>();
        let (status, headers, page) = api.answer(&step.link.as_ref().map_or_else(|| step.arguments.clone(), in_link));
        let url = step.link.as_ref().unwrap_or(&url);
        if walk.take(&step, Answer { status, url, headers: &headers, body: Some(&Body::parse(&page, Media::Json)) }) {
            pages.push(page);
        }
    }
    let bodies: Vec<_> = pages.iter().map(|page| Body::parse(page, Media::Json)).collect();
    let joined = if walk.is_one_page() { first.clone() } else { walk.join(&bodies).unwrap() };
    Reading { extent: Some(walk.extent()), rows: numbers(&joined), requests }
}

fn numbers(body: &str) -> Vec<usize> {
    let body: Value = serde_json::from_str(body).unwrap();
    body["orders"].as_array().unwrap().iter().map(|row| row["n"].as_u64().unwrap() as usize).collect()
}
