//! Reads a HAR file, and picks the calls to the app's own API from all that the browser fetched.

use std::collections::HashSet;

use apilens_words::Vocabulary;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use crate::Error;
use crate::call::{self, Address, Answer, Body, Call, Content, Field, Inputs, Recording, counted, header, items, text};

const ASSET_ENDINGS: Vocabulary = Vocabulary::new(
    "js mjs cjs jsx ts tsx vue svelte css scss map wasm png jpg jpeg gif webp avif svg ico bmp woff woff2 ttf otf eot \
     mp3 mp4 webm ogg wav m3u8 m4s webmanifest",
);
/// A JSON file in one of these is part of the page.
const ASSET_FOLDERS: Vocabulary = Vocabulary::new("static assets locales locale i18n _next _nuxt _app node_modules");
/// What Chromium calls the requests that may go to an API.
const CALL_TYPES: Vocabulary = Vocabulary::new("xhr fetch eventsource document other");

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    log: Log<'a>,
}

/// Most of a recording is assets, so entries are parsed one at a time.
#[derive(Deserialize)]
struct Log<'a> {
    #[serde(borrow)]
    entries: Vec<&'a RawValue>,
}

/// The calls to the hosts of one registered domain.
#[derive(Default)]
struct Site {
    calls: Vec<Call>,
    /// The pages of this site that were opened, and the requests that they made.
    as_page: usize,
}

pub(crate) fn read(text: &str) -> Result<Recording, Error> {
    let file: File =
        serde_json::from_str(text).map_err(|error| if error.is_data() { Error::NoEntries } else { error.into() })?;
    let mut recording = Recording::default();
    let mut sites: IndexMap<String, Site> = IndexMap::new();
    let mut undescribed = 0;
    for entry in &file.log.entries {
        let entry: Value = serde_json::from_str(entry.get()).unwrap_or_default();
        let request = &entry["request"];
        let Some(url) = request["url"].as_str().and_then(|url| Url::parse(url).ok()) else { continue };
        let is_socket = url.scheme().starts_with("ws") || entry["response"]["status"] == 101;
        let Some(method) = request["method"].as_str().and_then(call::method).filter(|_| !is_socket) else {
            undescribed += 1;
            continue;
        };
        if !url.scheme().starts_with("http") {
            continue;
        }
        let is_asset = is_asset(&entry, method, &url);
        let call = read_call(&entry, method, &url, is_asset);
        // Another site may have been told who the user is.
        recording.values.learn_call(&call);
        for cookie in items(&request["cookies"]).iter().chain(items(&entry["response"]["cookies"])) {
            recording.values.learn_private(&call::text(&cookie["value"]));
        }
        if let Some(page) = page(&entry, &call, &url) {
            sites.entry(site(&page)).or_default().as_page += 1;
        }
        if !is_asset {
            sites.entry(site(&url)).or_default().calls.push(call);
        }
    }

    let own = sites.values().enumerate().rev().max_by_key(|(_, site)| site.rank()).map(|(index, _)| index);
    let own = own.and_then(|index| sites.shift_remove_index(index)).filter(|(_, site)| !site.calls.is_empty());
    let (name, own) = own.ok_or(Error::NoCalls(file.log.entries.len()))?;
    let elsewhere: usize = sites.values().map(|site| site.calls.len()).sum();
    if elsewhere > 0 {
        recording.gaps.push(format!("left out: {} to other sites than {name}", counted(elsewhere, "call")));
    }
    if undescribed > 0 {
        let requests = counted(undescribed, "request");
        recording.gaps.push(format!("left out: {requests} by WebSocket, or by a method that OpenAPI lacks"));
    }
    Ok(Recording { title: name, calls: own.calls, ..recording })
}

impl Site {
    /// The page's own site comes first. Where that only serves files, the API is the site with the most routes.
    fn rank(&self) -> (bool, usize, usize, usize) {
        let is_json = |answer: &Answer| answer.body.as_ref().is_some_and(|body| call::is_json(&body.media_type));
        let with_data = self.calls.iter().filter(|call| call.answers.iter().any(is_json));
        let is_file = |call: &&Call| call.address.segments.len() == 1 && call.address.segments[0].ends_with(".json");
        let routes: HashSet<_> =
            with_data.filter(|call| !is_file(call)).map(|call| (call.method, &call.address.segments)).collect();
        let as_page = if routes.is_empty() { 0 } else { self.as_page };
        (!self.calls.is_empty(), as_page, routes.len(), self.as_page)
    }
}

/// What browsers call a site: a registered domain, or else the host, on any port.
fn site(url: &Url) -> String {
    url.domain().and_then(psl::domain_str).or(url.host_str()).unwrap_or("").into()
}

/// The page that an entry opened, or that made it.
fn page(entry: &Value, call: &Call, url: &Url) -> Option<Url> {
    let mut senders = call.inputs.iter().flat_map(|one| ["referer", "origin"].map(|name| header(&one.headers, name)));
    (senders.find_map(|sender| Url::parse(sender).ok()))
        .or_else(|| (media_type(&entry["response"]) == "text/html").then(|| url.clone()))
}

fn media_type(response: &Value) -> String {
    let stated = call::essence(&text(&response["content"]["mimeType"]));
    if stated.is_empty() { call::essence(header(&fields(&response["headers"]), "content-type")) } else { stated }
}

/// Whether the entry is a page, a part of one, or the browser's own business.
fn is_asset(entry: &Value, method: &str, url: &Url) -> bool {
    let kind = entry["_resourceType"].as_str().unwrap_or("other");
    if method == "options" || !CALL_TYPES.has(kind) {
        return true;
    }
    let media_type = media_type(&entry["response"]);
    let (family, subtype) = media_type.split_once('/').unwrap_or_default();
    let is_part_of_page = matches!(family, "image" | "font" | "audio" | "video")
        || ["html", "css", "script", "wasm", "font", "manifest", "x-component"].iter().any(|it| subtype.contains(it));
    let path = url.path().to_ascii_lowercase();
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_file = match ending {
        "json" => path.ends_with("/manifest.json") || path.split('/').any(|folder| ASSET_FOLDERS.has(folder)),
        "map" => true,
        _ => ASSET_ENDINGS.has(ending) && !call::is_json(&media_type),
    };
    let is_data = call::is_json(&media_type);
    let is_redirect = entry["response"]["status"].as_u64().is_some_and(|status| status / 100 == 3 && status != 304);
    let is_navigation = !is_data && (kind == "document" || is_redirect && kind == "other");
    matches!(method, "get" | "head") && (is_part_of_page || is_file || is_navigation)
}

fn read_call(entry: &Value, method: &'static str, url: &Url, is_asset: bool) -> Call {
    let (request, response) = (&entry["request"], &entry["response"]);
    let mut headers = fields(&request["headers"]);
    if header(&headers, "cookie").is_empty() {
        let cookies = fields(&request["cookies"]).into_iter();
        headers.extend(cookies.map(|cookie| Field::new("cookie", format!("{}={}", cookie.name, cookie.value))));
    }
    let body = request_body(&request["postData"], &headers);
    // A request that got no answer has the status 0, and one that the cache answered has 304.
    let status = response["status"].as_u64().and_then(|status| u16::try_from(status).ok());
    let answer = status.filter(|status| (200..600).contains(status)).map(|status| Answer {
        status: if status == 304 { 200 } else { status },
        name: String::new(),
        headers: fields(&response["headers"]),
        body: if is_asset || status == 204 { None } else { response_body(response) },
    });
    // What follows `;` is a session's id more often than anything else.
    let segments = url.path().split('/').skip(1).map(|segment| call::decoded(segment.split(';').next().unwrap_or("")));
    let segments = segments.map(|segment| segment.replace(['{', '}'], " ")).collect();
    Call {
        method,
        address: Address { origin: url.origin().ascii_serialization(), segments, ..Address::default() },
        inputs: vec![Inputs { query: Field::of_pairs(url.query().unwrap_or("")), headers, body }],
        answers: answer.into_iter().collect(),
        ..Call::default()
    }
}

fn fields(list: &Value) -> Vec<Field> {
    let field = |one: &Value| Field {
        // Chromium leaves the name of a file out, and marks its content so.
        is_file: one["fileName"].is_string() || one["value"] == "(binary)",
        ..Field::new(text(&one["name"]), text(&one["value"]))
    };
    items(list).iter().map(field).collect()
}

fn request_body(data: &Value, headers: &[Field]) -> Option<Body> {
    let stated = data["mimeType"].as_str().filter(|stated| !stated.is_empty());
    let stated = stated.unwrap_or_else(|| header(headers, "content-type"));
    let (content, listed) = (data["text"].as_str().unwrap_or(""), fields(&data["params"]));
    let media_type = call::essence(stated);
    let fields = match media_type.as_str() {
        call::MULTIPART => Some(parts(content)).filter(|parts| !parts.is_empty()).unwrap_or(listed),
        _ if !content.is_empty() => return Some(Body::new(stated, content)),
        _ if listed.is_empty() && header(headers, "content-length").parse().is_ok_and(|length: u64| length > 0) => {
            // Browsers do not record a body that a script has streamed.
            return Some(Body::unrecorded(media_type));
        }
        _ if listed.is_empty() => return None,
        _ => listed.into_iter().map(|one| Field::new(call::decoded(&one.name), call::decoded(&one.value))).collect(),
    };
    let media_type = if media_type == call::MULTIPART { media_type } else { call::FORM.into() };
    Some(Body { media_type, content: Content::Form(fields) })
}

/// The parts of a multipart body. Browsers record it without the content of files, so it need not be well formed.
fn parts(content: &str) -> Vec<Field> {
    let Some(boundary) = content.lines().next().filter(|line| line.len() > 2 && line.starts_with("--")) else {
        return vec![];
    };
    let part = |part: &str| {
        let (head, value) = part.split_once("\r\n\r\n").or_else(|| part.split_once("\n\n")).unwrap_or((part, ""));
        let (name, _) = head.split_once(" name=\"")?.1.split_once('"')?;
        let is_file = head.contains("filename=");
        Some(Field { is_file, ..Field::new(name, if is_file { "" } else { value.trim() }) })
    };
    content.split(boundary).filter_map(part).collect()
}

fn response_body(response: &Value) -> Option<Body> {
    let (content, media_type) = (&response["content"], media_type(response));
    let text = content["text"].as_str().unwrap_or("");
    if text.is_empty() && (media_type.is_empty() || media_type == "x-unknown") {
        return None;
    }
    let bytes = (content["encoding"] == "base64").then(|| BASE64_STANDARD.decode(text).ok()).flatten();
    Some(Body::new(&media_type, &bytes.as_deref().map_or(text.into(), String::from_utf8_lossy)))
}
