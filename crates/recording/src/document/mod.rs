//! Gathers calls into operations, and writes the document.

mod inputs;
mod responses;

use std::collections::HashSet;

use apilens_words::words;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use crate::Conversion;
use crate::call::{Auth, Body, Call, Field, Recording, counted};
use crate::credentials::{self, Scheme};
use crate::paths::{self, Template};
use crate::privacy::RecordedValues;

/// Query parameters that name what a call does. Each of their values is an operation, which may be a write by GET.
const COMMANDS: [&str; 4] = ["action", "cmd", "command", "op"];
const INFERRED: &str = "Inferred from recorded requests, so operations, inputs and fields may be missing.";

/// The calls of one operation.
type Samples<'a> = Vec<(&'a Call, &'a Template)>;

struct Writer<'a> {
    recording: &'a Recording,
    values: &'a RecordedValues,
    server: String,
    /// With their names in the document.
    schemes: IndexMap<Scheme, String>,
    ids: HashSet<String>,
    gaps: IndexSet<String>,
}

pub(crate) fn write(mut recording: Recording) -> Conversion {
    let templates = paths::templates(&mut recording);
    let (recording, values) = (&recording, &recording.values);
    let samples: Samples = recording.calls.iter().zip(&templates).collect();
    let mut writer = Writer {
        recording,
        values,
        server: most_common(samples.iter().map(server)),
        schemes: IndexMap::new(),
        ids: HashSet::new(),
        gaps: recording.gaps.iter().cloned().collect(),
    };
    samples.iter().flat_map(|(call, _)| credentials::of_call(call, values)).for_each(|scheme| writer.name(scheme));

    let (mut paths, mut requests, mut operations) = (Map::new(), 0, 0);
    for ((path, method), samples) in writer.gather(samples) {
        let operation = writer.operation(&format!("{} {path}", method.to_uppercase()), &samples);
        paths.entry(path).or_insert_with(|| json!({}))[method] = operation;
        (requests, operations) = (requests + samples.len(), operations + 1);
    }
    let document = writer.document(paths);
    Conversion { document, gaps: writer.gaps.into_iter().collect(), requests, operations }
}

fn server((call, template): &(&Call, &Template)) -> String {
    format!("{}{}", call.address.origin, template.base)
}

fn most_common(texts: impl Iterator<Item = String>) -> String {
    let mut counts: IndexMap<String, usize> = IndexMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(text, _)| text).unwrap_or_default()
}

/// Sets a member, unless there is nothing to say.
fn put(object: &mut Value, key: &str, value: impl Into<Value>) {
    let value = value.into();
    if !(value.is_null() || value == "" || value == json!([]) || value == json!({})) {
        object[key] = value;
    }
}

impl<'a> Writer<'a> {
    fn name(&mut self, scheme: Scheme) {
        if !self.schemes.contains_key(&scheme) {
            let is_taken = self.schemes.values().any(|name| *name == scheme.name());
            let name = if is_taken { format!("{}_{}", scheme.name(), self.schemes.len() + 1) } else { scheme.name() };
            self.schemes.insert(scheme, name);
        }
    }

    /// By path and method. A `#fragment` tells apart the operations that share both.
    fn gather(&mut self, samples: Samples<'a>) -> IndexMap<(String, &'static str), Samples<'a>> {
        let mut operations: IndexMap<_, Samples> = IndexMap::new();
        let mut servers: IndexSet<String> = [self.server.clone()].into();
        for sample @ (call, template) in samples {
            let mut path = template.path.clone();
            if let Some(command) = self.command(call) {
                path = format!("{path}?{}={}", command.name, command.value);
            }
            if let Some(variant) = call.inputs.first().and_then(|inputs| self.variant(call, inputs.body.as_ref()?)) {
                path = format!("{path}#{variant}");
            }
            let is_elsewhere = |known: &Samples| server(&known[0]) != server(&sample);
            if operations.get(&(path.clone(), call.method)).is_some_and(is_elsewhere) {
                path = format!("{path}#server{}", servers.insert_full(server(&sample)).0 + 1);
            }
            operations.entry((path, call.method)).or_default().push(sample);
        }

        let is_unknown = |call: &Call| matches!(&call.answers[..], [one] if matches!(one.status, 404 | 405));
        let is_absent =
            |samples: &Samples| samples.iter().all(|(call, _)| is_unknown(call)) && samples[0].1.variables.is_empty();
        let absent = operations.values().filter(|samples| is_absent(samples)).count();
        if !self.recording.is_authored && (1..operations.len()).contains(&absent) {
            operations.retain(|_, samples| !is_absent(samples));
            self.gaps.insert(format!("left out: {} that the server did not have", counted(absent, "route")));
        }
        operations
    }

    fn command<'c>(&self, call: &'c Call) -> Option<&'c Field> {
        call.inputs.first()?.query.iter().find(|Field { name, value, is_disabled, .. }| {
            COMMANDS.iter().any(|command| command.eq_ignore_ascii_case(name))
                && !is_disabled
                && self.values.admits_value(name, value)
                && value.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        })
    }

    /// The name of a GraphQL or SOAP request, all of which go to one path.
    fn variant(&self, call: &Call, body: &Body) -> Option<String> {
        let outline = inputs::outline(body, self.values)?;
        let is_graphql = body.graphql().is_some();
        let name = match self.id(call) {
            id if !id.is_empty() => id,
            _ => {
                let mut names = outline.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                let is_keyword = |name: &str| matches!(name, "" | "query" | "mutation" | "subscription");
                names.find(|name| !is_keyword(name)).filter(|_| is_graphql)?.into()
            }
        };
        (is_graphql || outline.contains("Envelope")).then_some(name)
    }

    /// `list_users` for "List users".
    fn id(&self, call: &Call) -> String {
        let words = words(&self.values.scrub(&call.name));
        // Postman names a request by its URL until someone names it.
        let is_usable =
            words.iter().all(|word| word.is_ascii()) && !call.name.contains("://") && !call.name.contains("{{");
        if is_usable { words.join("_") } else { String::new() }
    }

    fn operation(&mut self, route: &str, samples: &Samples) -> Value {
        let (first, template) = samples[0];
        let values = self.values;
        let mut operation = json!({});
        let id = self.id(first);
        if !id.is_empty() {
            let in_folder = words(&values.scrub(first.folder.rsplit(" / ").next().unwrap_or(""))).join("_") + "_" + &id;
            let free = [id, in_folder].into_iter().find(|id| id.is_ascii() && self.ids.insert(id.clone()));
            put(&mut operation, "operationId", free);
        }
        let names: IndexSet<_> = samples.iter().map(|(call, _)| values.scrub(&call.name)).collect();
        let mut names = names.into_iter().filter(|name| !name.is_empty());
        put(&mut operation, "summary", names.next());
        let others = Some(Vec::from_iter(names).join("; ")).filter(|others| !others.is_empty());
        let descriptions = samples.iter().map(|(call, _)| values.scrub(&call.description)).filter(|it| !it.is_empty());
        let paragraphs: IndexSet<_> = descriptions.chain(others.map(|others| format!("Also: {others}"))).collect();
        put(&mut operation, "description", Vec::from_iter(paragraphs).join("\n\n"));
        let tag = match self.recording.is_authored {
            true => Some(values.scrub(&first.folder)).filter(|folder| !folder.is_empty()),
            false => paths::resource(&template.path).map(Into::into),
        };
        put(&mut operation, "tags", Vec::from_iter(tag));
        if server(&samples[0]) != self.server {
            operation["servers"] = self.servers(&server(&samples[0]));
        }

        let used: IndexSet<_> = samples.iter().map(|(call, _)| credentials::of_call(call, values)).collect();
        let schemes: Vec<_> = used.iter().flatten().collect();
        let fixed = self.command(first).map_or("", |command| &command.name);
        let mut gap = |reason: &str| self.gaps.extend([format!("{route}: {reason}")]);
        if samples.iter().all(|(_, template)| template.is_guessed) {
            gap("a word in the path was taken for a value, and may be part of the route");
        }
        put(&mut operation, "parameters", inputs::parameters(samples, &schemes, fixed, values));
        put(&mut operation, "requestBody", inputs::body(samples, values, &mut gap));
        put(&mut operation, "responses", responses::responses(samples, values));
        if let Some(security) = self.security(samples, &used) {
            operation["security"] = security;
        }
        operation["x-inferred"] = true.into();
        operation
    }

    /// A call that was recorded with no credential does not show that none is taken, unless its author says so.
    fn security(&self, samples: &Samples, used: &IndexSet<Vec<Scheme>>) -> Option<Value> {
        let together = |all: &Vec<Scheme>| all.iter().map(|one| (self.schemes[one].clone(), json!([]))).collect();
        let alternatives: Vec<Value> = used.iter().filter(|all| !all.is_empty()).map(together).collect();
        let is_exempt = !self.schemes.is_empty() && samples.iter().all(|(call, _)| matches!(call.auth, Auth::None));
        (is_exempt || !alternatives.is_empty()).then(|| alternatives.into())
    }

    fn servers(&mut self, url: &str) -> Value {
        let mut server = json!({"url": url});
        for (name, _) in url.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
            // OpenAPI wants a default, and any real one would send calls to a host that nobody named.
            server["variables"][name] = json!({"default": format!("{{{name}}}")});
            self.gaps.insert(format!("the collection has no open value for {{{{{name}}}}}, so calls need --base-url"));
        }
        json!([server])
    }

    fn document(&mut self, paths: Map<String, Value>) -> Value {
        let Self { recording, values, .. } = *self;
        let or = |text: String, usual: &str| if text.is_empty() { usual.into() } else { text };
        let title = if recording.is_authored { values.scrub(&recording.title) } else { recording.title.clone() };
        let info = json!({
            "title": or(title, "API"),
            "version": or(values.scrub(&recording.version), "0"),
            "description": format!("{}\n\n{INFERRED}", values.scrub(&recording.description)).trim(),
        });
        let mut document = json!({"openapi": "3.1.0", "info": info, "servers": self.servers(&self.server.clone())});

        let folders: IndexMap<_, _> =
            recording.folders.iter().map(|(name, about)| (values.scrub(name), values.scrub(about))).collect();
        let described = folders.into_iter().filter(|(_, description)| !description.is_empty());
        let tags = described.map(|(name, description)| json!({"name": name, "description": description}));
        put(&mut document, "tags", Vec::from_iter(tags));
        document["paths"] = paths.into();
        for (scheme, name) in &self.schemes {
            document["components"]["securitySchemes"][name] = scheme.to_json(values);
        }
        if self.schemes.is_empty() && !recording.is_authored {
            self.gaps.insert("no credential was recognised; browsers leave them out of an export by default".into());
        }
        document
    }
}
