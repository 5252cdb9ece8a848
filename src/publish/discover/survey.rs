//! From a place to its catalogs, their APIs, and whether their links hold.

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use anyhow::{Result, anyhow};
use apilens_spec::{Catalog, Limits, MediaKind};
use futures_util::StreamExt;
use indexmap::{IndexMap, IndexSet};
use reqwest::{Method, Response, StatusCode};
use url::Url;

use super::web::{Unanswered, Web, content_type, essence};
use super::{Api, Report};
use crate::app::usage;
use crate::publish::site::{CATALOG, CATALOG_PROFILE};
use apilens_http::urls::{is_local, web_url};
use apilens_load::linkset::{DESCRIPTION, ITEM, Link, Linkset, NESTED, OF_API};

const LINKSET: &str = "application/linkset+json";
const MAX_CATALOG_BYTES: usize = 16 << 20;
const MAX_CATALOGS: usize = 50;
const MAX_LINKS: usize = 1000;
const AT_ONCE: usize = 8;

pub struct Survey<'a> {
    web: Web<'a>,
    report: Report,
    apis: IndexMap<String, Api>,
    /// The links to follow, and whether each may lead into the user's own network.
    links: Vec<(Link, bool)>,
    nested: VecDeque<Url>,
}

/// What following a link showed.
enum Verdict {
    Sound,
    /// It is an OpenAPI document, with this title and so many operations.
    Describes(String, usize),
    Doubtful(String),
    Broken(String),
}

impl<'a> Survey<'a> {
    pub async fn run(web: Web<'a>, place: &str, follows_links: bool) -> Result<Report> {
        let mut survey =
            Self { web, report: Report::default(), apis: IndexMap::new(), links: vec![], nested: VecDeque::new() };
        if place.contains("://") {
            let url = web_url(place).ok_or_else(|| usage("the URL must start with http:// or https://"))?;
            survey.find(&url).await;
        } else {
            let text = apilens_load::read_text(Path::new(place), MAX_CATALOG_BYTES)
                .map_err(|reason| anyhow!("cannot read {place}: {reason}. A site's address starts with https://"))?;
            survey.take(&text, place, None);
        }
        if follows_links {
            survey.read_nested().await;
            survey.follow_links().await;
        }
        let Self { mut report, apis, .. } = survey;
        for api in apis.values().filter(|api| api.links.is_empty()) {
            report.warn(
                &api.url,
                "this API has no service-desc or service-doc link, so an agent cannot learn to call it",
            );
        }
        report.apis = apis.into_values().collect();
        Ok(report)
    }

    /// The address may be the catalog's own, a site's below a path, or any page of a site.
    async fn find(&mut self, url: &Url) {
        let path = url.path().trim_end_matches('/');
        let places = match path.ends_with("api-catalog") || path.ends_with(".json") {
            true => vec![Some(url.clone())],
            false => vec![
                url.join(&format!("{path}/{CATALOG}")).ok(),
                (!path.is_empty()).then(|| url.clone()),
                url.join(&format!("/{CATALOG}")).ok(),
            ],
        };
        let mut answers = vec![];
        for place in places.into_iter().flatten().collect::<IndexSet<_>>() {
            let answer = self.web.ask(Method::GET, &place, LINKSET).await;
            let is_json = |response: &Response| MediaKind::of(content_type(response)) == MediaKind::Json;
            if answer.as_ref().is_ok_and(|response| response.status().is_success() && is_json(response)) {
                return self.receive(&place, answer).await;
            }
            answers.push((place, answer));
        }
        if let Some((place, answer)) = answers.into_iter().next() {
            self.receive(&place, answer).await;
        }
    }

    async fn read_nested(&mut self) {
        while let Some(url) = self.nested.pop_front() {
            if self.report.catalogs.contains(&shown(&url)) {
                continue;
            }
            if self.report.catalogs.len() >= MAX_CATALOGS {
                return self.report.warn(shown(&url), format!("only {MAX_CATALOGS} catalogs are read"));
            }
            let answer = self.web.ask(Method::GET, &url, LINKSET).await;
            self.receive(&url, answer).await;
        }
    }

    /// Checks how a catalog was served, and then the catalog.
    async fn receive(&mut self, url: &Url, answer: Result<Response, Unanswered>) {
        let name = shown(url);
        let response = answer.and_then(|response| match response.status() {
            status if status.is_success() => Ok(response),
            status => Err(Unanswered::Status(status)),
        });
        let response = match response {
            Ok(response) => response,
            Err(reason) => {
                self.report.error(&name, format!("there is no catalog: {reason}"));
                return self.report.catalogs.push(name);
            }
        };
        let (media_type, base) = (content_type(&response), response.url().clone());
        if essence(media_type) != LINKSET {
            self.report.error(&name, format!("the Content-Type must be {LINKSET}, not \"{media_type}\""));
        } else if !media_type.contains(CATALOG_PROFILE) {
            self.report.warn(&name, format!("the Content-Type should have profile=\"{CATALOG_PROFILE}\""));
        }
        if base.scheme() == "http" && !is_local(&base) {
            self.report.warn(&name, "the catalog is served over plain HTTP");
        }
        let text = self.web.text(response, MAX_CATALOG_BYTES).await;
        if url.path().ends_with(CATALOG)
            && !self.web.ask(Method::HEAD, url, LINKSET).await.is_ok_and(|head| links_to_catalog(&head))
        {
            self.report.error(&name, format!("HEAD must answer with the header Link: <{name}>; rel=\"api-catalog\""));
        }
        match text {
            Ok(text) => self.take(&text, &name, Some(&base)),
            Err(reason) => self.report.error(&name, reason),
        }
    }

    fn take(&mut self, text: &str, name: &str, base: Option<&Url>) {
        self.report.catalogs.push(name.into());
        let may_be_local = base.is_none_or(is_local);
        let Linkset { links, errors, warnings } = Linkset::read(text, name, base);
        self.report.errors.extend(errors.into_iter().map(Into::into));
        self.report.warnings.extend(warnings.into_iter().map(Into::into));
        for link in links {
            match link.relation.as_str() {
                ITEM => {
                    let api = self.api(&link.href);
                    api.title = api.title.take().or_else(|| link.title.clone());
                }
                relation if OF_API.contains(&relation) => {
                    self.api(subject(&link)).links.entry(relation.into()).or_default().push(link.href.clone());
                }
                NESTED if let Some(url) = reachable(&link, may_be_local) => {
                    self.nested.push_back(url);
                    continue;
                }
                _ => {}
            }
            self.links.push((link, may_be_local));
        }
    }

    fn api(&mut self, url: &str) -> &mut Api {
        self.apis.entry(url.into()).or_insert_with(|| Api { url: url.into(), ..Api::default() })
    }

    async fn follow_links(&mut self) {
        let mut links = std::mem::take(&mut self.links);
        let mut seen = HashSet::new();
        // An API's root often answers 404, so it is asked only when the catalog says nothing else of it.
        links.retain(|(link, _)| link.relation != ITEM || self.apis[&link.href].links.is_empty());
        links.retain(|(link, _)| seen.insert((link.href.clone(), link.relation == DESCRIPTION)));
        if let Some((first, _)) = links.get(MAX_LINKS) {
            self.report.warn(&first.place, format!("only {MAX_LINKS} links are followed"));
        }
        let web = self.web;
        let verdicts = links.iter().take(MAX_LINKS).map(|(link, may_be_local)| follow(web, link, *may_be_local));
        let verdicts: Vec<_> = futures_util::stream::iter(verdicts).buffered(AT_ONCE).collect().await;
        for ((link, _), verdict) in links.iter().zip(verdicts) {
            match verdict {
                Verdict::Sound => {}
                Verdict::Describes(title, operations) => {
                    let api = self.api(subject(link));
                    api.title = api.title.take().or(Some(title).filter(|title| !title.is_empty()));
                    api.operations = Some(operations);
                }
                Verdict::Doubtful(why) => self.report.warn(&link.place, format!("{} {why}", link.href)),
                Verdict::Broken(why) => self.report.error(&link.place, format!("{} {why}", link.href)),
            }
        }
    }
}

async fn follow(web: Web<'_>, link: &Link, may_be_local: bool) -> Verdict {
    let Some(url) = reachable(link, may_be_local) else {
        return match web_url(&link.href) {
            Some(_) => Verdict::Doubtful("was not followed: it is a private address".into()),
            None => Verdict::Sound,
        };
    };
    let promised =
        link.media_type.as_deref().map(essence).filter(|name| name.bytes().all(|byte| byte.is_ascii_graphic()));
    let accept = promised.as_ref().map_or("*/*".into(), |promised| format!("{promised}, */*;q=0.1"));
    let response = match web.ask(Method::GET, &url, &accept).await {
        Ok(response) => response,
        Err(reason) => return Verdict::Broken(format!("cannot be reached: {reason}")),
    };
    match response.status() {
        status if status.is_success() => {}
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) => {
            return Verdict::Doubtful(format!("could not be checked: it answered {status}"));
        }
        // An endpoint that refuses a bare GET is there.
        status if link.relation == ITEM && status.is_client_error() && ![404, 410].contains(&status.as_u16()) => {
            return Verdict::Sound;
        }
        status => return Verdict::Broken(format!("answered {status}")),
    }
    let served = essence(content_type(&response));
    let promised = promised.as_deref();
    let is_data =
        |name: &str| MediaKind::of(name) == MediaKind::Json || name.contains("yaml") || name.contains("openapi");
    if link.relation == DESCRIPTION && promised.map_or(is_data(&served) || served == "text/html", is_data) {
        let text = web.text(response, Limits::default().bytes).await;
        return text.map_or_else(
            |reason| Verdict::Broken(format!("cannot be read: {reason}")),
            |text| description(text, promised),
        );
    }
    match promised.filter(|promised| *promised != served && !(is_data(promised) && is_data(&served))) {
        Some(promised) => Verdict::Doubtful(format!("is served as \"{served}\", though the link says {promised}")),
        None => Verdict::Sound,
    }
}

/// A description may be of another kind than OpenAPI, unless its link says otherwise.
fn description(text: String, promised: Option<&str>) -> Verdict {
    let json = match apilens_spec::to_json(text, Limits::default()) {
        Ok(json) => json,
        Err(error) => return Verdict::Broken(format!("is no description for machines: {error}")),
    };
    match Catalog::new(json, vec![], Limits::default()) {
        Ok(catalog) => Verdict::Describes(catalog.outline().info.title.clone(), catalog.outline().heads.len()),
        Err(error @ apilens_spec::Error::NoOperations) => Verdict::Doubtful(format!("is of no use: {error}")),
        Err(error) if promised.is_some_and(|name| name.contains("openapi")) => {
            Verdict::Broken(format!("is not what the link says: {error}"))
        }
        Err(_) => Verdict::Sound,
    }
}

/// The API that a link tells of.
fn subject(link: &Link) -> &str {
    link.anchor.as_deref().unwrap_or(&link.href)
}

fn reachable(link: &Link, may_be_local: bool) -> Option<Url> {
    web_url(&link.href).filter(|url| may_be_local || !is_local(url))
}

/// An address without the parts where secrets travel.
fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn links_to_catalog(response: &Response) -> bool {
    let links = apilens_http::links(response.headers(), response.url()).unwrap_or_default();
    response.status().is_success() && links.iter().any(|link| link.rel == NESTED)
}
