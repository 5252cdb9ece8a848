//! Reads a Postman collection of version 2.0 or 2.1.

mod address;
mod auth;
mod body;
mod variables;

use serde_json::Value;

use self::variables::Variables;
use crate::Error;
use crate::call::{self, Answer, Auth, Body, Call, Field, Inputs, Recording, counted, header, items, text};

/// What a folder hands down to its items.
struct Inherited<'a> {
    variables: &'a Variables<'a>,
    auth: &'a Value,
    folder: String,
}

#[derive(Default)]
struct Reader {
    recording: Recording,
    without_url: usize,
    other_methods: usize,
    preparing_scripts: usize,
}

pub(crate) fn read(text: &str) -> Result<Recording, Error> {
    let file: Value = serde_json::from_str(text)?;
    // Postman's own API wraps the collection.
    let collection = file.get("collection").unwrap_or(&file);
    let mut reader = Reader::default();
    let nothing = Inherited { variables: &Variables::default(), auth: &Value::Null, folder: String::new() };
    reader.item(collection, &nothing);

    let Reader { mut recording, without_url, other_methods, preparing_scripts } = reader;
    if recording.calls.is_empty() {
        return Err(Error::NoRequests);
    }
    let omissions = [
        (without_url, "request", "with no URL"),
        (other_methods, "request", "by a method that OpenAPI lacks"),
        (preparing_scripts, "pre-request script", "that may add to a request"),
    ];
    for (count, noun, reason) in omissions.into_iter().filter(|(count, ..)| *count > 0) {
        recording.gaps.push(format!("left out: {} {reason}", counted(count, noun)));
    }
    let info = &collection["info"];
    let (title, version) = (call::text(&info["name"]), version(&info["version"]));
    Ok(Recording { title, version, description: description(info), is_authored: true, ..recording })
}

impl Reader {
    /// The collection, a folder or a request.
    fn item(&mut self, item: &Value, outer: &Inherited) {
        if item["disabled"] == true {
            return;
        }
        let variables = Variables::within(outer.variables, &item["variable"], &mut self.recording.values);
        let is_stated = |auth: &&Value| auth["type"].as_str().is_some_and(|kind| kind != "inherit");
        let stated = [&item["request"]["auth"], &item["auth"]].into_iter().find(is_stated);
        let mut inner =
            Inherited { variables: &variables, auth: stated.unwrap_or(outer.auth), folder: outer.folder.clone() };
        stated.inspect(|auth| auth::learn(auth, &variables, &mut self.recording.values));
        self.preparing_scripts += items(&item["event"]).iter().filter(|event| prepares_request(event)).count();

        if !item["request"].is_null() {
            return self.request(item, &inner);
        }
        if let Some(name) = item["name"].as_str().filter(|name| !name.trim().is_empty()) {
            inner.folder = if outer.folder.is_empty() { name.into() } else { format!("{} / {name}", outer.folder) };
            self.recording.folders.push((inner.folder.clone(), description(item)));
        }
        items(&item["item"]).iter().for_each(|child| self.item(child, &inner));
    }

    fn request(&mut self, item: &Value, Inherited { variables, auth, folder }: &Inherited) {
        let request = &item["request"];
        let Some(address) = address::address(url(request), variables) else { return self.without_url += 1 };
        let Some(method) = call::method(request["method"].as_str().unwrap_or("GET")) else {
            return self.other_methods += 1;
        };
        // Postman keeps the body of such a request, and sends it only when it is told to.
        let sends_body =
            !matches!(method, "get" | "head") || item["protocolProfileBehavior"]["disableBodyPruning"] == true;
        let inputs = |request: &Value| {
            let headers = headers(&request["header"], variables);
            let body = body::body(&request["body"], header(&headers, "content-type"), variables);
            Inputs { query: address::query(url(request), variables), headers, body: body.filter(|_| sends_body) }
        };
        let mut call = Call {
            method,
            address,
            name: text(&item["name"]),
            description: Some(description(request)).filter(|own| !own.is_empty()).unwrap_or_else(|| description(item)),
            folder: folder.clone(),
            auth: auth::auth(auth, variables).unwrap_or_else(|kind| {
                self.recording.gaps.push(format!("left out: {kind} authentication, which OpenAPI cannot describe"));
                Auth::Unstated
            }),
            inputs: vec![inputs(request)],
            answers: vec![],
        };
        for example in items(&item["response"]) {
            let (answer, original) = (answer(example, variables), &example["originalRequest"]);
            auth::learn(&original["auth"], variables, &mut self.recording.values);
            // An example of a refusal may show what is wrong on purpose.
            match inputs(original) {
                shown if answer.is_success() => call.inputs.push(shown),
                shown => self.recording.values.learn_inputs(&shown),
            }
            call.answers.push(answer);
        }
        self.recording.values.learn_call(&call);
        self.recording.calls.push(call);
    }
}

/// A request may be no more than its URL.
fn url(request: &Value) -> &Value {
    if request.is_string() { request } else { &request["url"] }
}

fn answer(example: &Value, variables: &Variables) -> Answer {
    let headers = headers(&example["header"], variables);
    let content = example["body"].as_str().filter(|content| !content.trim().is_empty());
    let media_type = match header(&headers, "content-type") {
        "" => body::media_type_of(&example["_postman_previewlanguage"]),
        stated => stated,
    };
    let body: Option<Body> = content.map(|content| body::raw(media_type, content, variables));
    let status =
        text(&example["code"]).trim_end_matches(".0").parse().ok().filter(|status| (100..600).contains(status));
    Answer { status: status.unwrap_or(200), name: text(&example["name"]), headers, body }
}

/// A list, or the lines as they are sent.
fn headers(headers: &Value, variables: &Variables) -> Vec<Field> {
    let lines = headers.as_str().into_iter().chain(items(headers).iter().filter_map(Value::as_str));
    let pairs = lines.flat_map(str::lines).filter_map(|line| line.split_once(':'));
    let written = pairs.map(|(name, value)| Field::new(name.trim(), variables.fill(value.trim())));
    fields(headers, variables).into_iter().chain(written).collect()
}

/// Headers, query parameters, path variables or the fields of a form.
fn fields(list: &Value, variables: &Variables) -> Vec<Field> {
    let field = |one: &Value| Field {
        name: variables.fill(text(one.get("key").unwrap_or(&one["id"])).trim()),
        value: variables.fill(&text(&one["value"])),
        description: description(one),
        is_file: one["type"] == "file",
        is_disabled: is_disabled(one),
    };
    items(list).iter().map(field).filter(|field| !field.name.is_empty()).collect()
}

fn is_disabled(one: &Value) -> bool {
    one["disabled"] == true || one["enabled"] == false
}

fn description(holder: &Value) -> String {
    let description = &holder["description"];
    text(description.get("content").unwrap_or(description))
}

fn version(version: &Value) -> String {
    match version.is_object() {
        true => ["major", "minor", "patch"].map(|part| version[part].as_u64().unwrap_or(0).to_string()).join("."),
        false => text(version),
    }
}

fn prepares_request(event: &Value) -> bool {
    let code = &event["script"]["exec"];
    let mut lines = code.as_str().into_iter().chain(items(code).iter().filter_map(Value::as_str));
    event["listen"] == "prerequest" && !is_disabled(event) && lines.any(|line| line.contains("pm.request."))
}
