//! Copies what a document refers to in other files into the document, so that every reference is a local pointer.

use std::collections::{HashMap, VecDeque};

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use crate::Finding;
use crate::json::{escape_step, references};

/// The root key under which referred nodes are kept.
const BUNDLED: &str = "x-bundled";
/// How a schema that was written to stand alone refers to its own parts.
const OWN_PARTS: &str = "#/$defs/";

/// Keys whose members are named by the author, so that `example` or `x-limit` there is a name and no keyword.
const NAME_MAPS: [&str; 9] = [
    "properties",
    "headers",
    "schemas",
    "parameters",
    "definitions",
    "$defs",
    "responses",
    "requestBodies",
    "examples",
];

/// A document whose outside references are being gathered. It does no I/O: the caller reads each
/// [`wanted`](Self::wanted) file and [`supplies`](Self::supply) it.
pub struct Bundle {
    root: Value,
    root_url: Url,
    files: HashMap<Url, Option<Value>>,
    /// Nodes with an `$id` or `$anchor`, by that name.
    named: HashMap<Url, Url>,
    keys: HashMap<Url, String>,
    pending: VecDeque<Url>,
    bundled: Map<String, Value>,
    findings: Vec<Finding>,
}

impl Bundle {
    /// Whether JSON text holds any reference that is not a pointer from its root.
    pub fn is_needed(json: &str) -> bool {
        references(json).any(|(_, target)| !target.starts_with("#/") || target.starts_with(OWN_PARTS))
    }

    /// `root_url` is what the root's references are relative to.
    pub fn new(mut root: Value, root_url: Url) -> Self {
        let mut bundle = Self {
            root: Value::Null,
            root_url: root_url.clone(),
            files: HashMap::new(),
            named: HashMap::new(),
            keys: HashMap::new(),
            pending: VecDeque::new(),
            bundled: Map::new(),
            findings: vec![],
        };
        root_own_parts(&mut root, &mut String::new(), None);
        bundle.index(&root, &root_url, &mut String::new());
        // Swagger 2 authors write `$ref: Pet` for a definition.
        for name in root["definitions"].as_object().into_iter().flat_map(Map::keys) {
            bundle.name(name, &root_url, &format!("/definitions/{}", escape_step(name)));
        }
        if let Some(own_name) = root["$self"].as_str() {
            bundle.name(own_name, &root_url, "");
        }
        bundle.rewrite(&mut root, &root_url, false);
        bundle.root = root;
        bundle
    }

    /// The next file that must be supplied.
    pub fn wanted(&mut self) -> Option<Url> {
        while let Some(target) = self.pending.front().cloned() {
            let file = file_of(&target);
            let Some(content) = self.files.get(&file) else { return Some(file) };
            self.pending.pop_front();
            let pointer = pointer_of(self.named.get(&target).unwrap_or(&target));
            if let Some(mut node) = content.as_ref().and_then(|content| content.pointer(&pointer)).cloned() {
                self.rewrite(&mut node, &file, false);
                self.bundled.insert(self.keys[&target].clone(), node);
            }
        }
        None
    }

    /// Gives a wanted file's content, or the reason that it cannot be had.
    pub fn supply(&mut self, file: Url, content: Result<Value, String>) {
        match &content {
            Ok(content) => self.index(content, &file, &mut String::new()),
            Err(reason) => self.findings.push(Finding::new(&file, reason)),
        }
        self.files.insert(file, content.ok());
    }

    /// The self-contained document, and the files that could not be read.
    pub fn finish(mut self) -> (Value, Vec<Finding>) {
        if let Some(root) = self.root.as_object_mut().filter(|_| !self.bundled.is_empty()) {
            root.insert(BUNDLED.into(), self.bundled.into());
        }
        (self.root, self.findings)
    }

    fn index(&mut self, node: &Value, file: &Url, pointer: &mut String) {
        if let Some(id) = node["$id"].as_str() {
            self.name(id, file, pointer);
        }
        if let Some(anchor) = node["$anchor"].as_str() {
            self.name(&format!("#{anchor}"), file, pointer);
        }
        for (key, child) in node.as_object().into_iter().flatten().filter(|(_, child)| child.is_object()) {
            let length = pointer.len();
            pointer.push('/');
            pointer.push_str(&escape_step(key));
            self.index(child, file, pointer);
            pointer.truncate(length);
        }
    }

    fn name(&mut self, name: &str, file: &Url, pointer: &str) {
        if let Ok(name) = file.join(name) {
            let mut place = file.clone();
            place.set_fragment(Some(pointer));
            self.named.entry(name).or_insert(place);
        }
    }

    fn rewrite(&mut self, node: &mut Value, base: &Url, holds_names: bool) {
        match node {
            Value::Array(items) => items.iter_mut().for_each(|item| self.rewrite(item, base, false)),
            Value::Object(members) => {
                for (key, child) in members {
                    let is_data = key == "example" || (key.starts_with("x-") && key != "x-ms-paths");
                    match child {
                        Value::String(reference) if key == "$ref" => self.localize(reference, base),
                        _ if is_data && !holds_names => {}
                        _ => self.rewrite(child, base, !holds_names && NAME_MAPS.contains(&key.as_str())),
                    }
                }
            }
            _ => {}
        }
    }

    fn localize(&mut self, reference: &mut String, base: &Url) {
        if *base == self.root_url && reference.starts_with("#/") {
            return;
        }
        let Ok(mut target) = base.join(reference) else { return };
        if let Some(place) = self.named.get(&target) {
            target = place.clone();
        } else if let Some(place) = self.named.get(&file_of(&target)) {
            let pointer = format!("{}{}", place.fragment().unwrap_or(""), target.fragment().unwrap_or(""));
            target = place.clone();
            target.set_fragment(Some(&pointer));
        }
        *reference = if file_of(&target) == self.root_url {
            format!("#{}", target.fragment().unwrap_or(""))
        } else {
            format!("#/{BUNDLED}/{}", self.key_for(target))
        };
    }

    fn key_for(&mut self, target: Url) -> String {
        let number = self.keys.len() + 1;
        let entry = self.keys.entry(target).or_insert_with_key(|target| {
            self.pending.push_back(target.clone());
            let last_step = target.as_str().rsplit('/').next().unwrap_or("");
            format!("{}_{number}", crate::names::portable(last_step))
        });
        entry.clone()
    }
}

/// Makes `#/$defs/…` within an embedded schema a pointer from the root. `owner` is the length of that schema's pointer.
fn root_own_parts(node: &mut Value, pointer: &mut String, mut owner: Option<usize>) {
    if node.get("$defs").is_some() && (owner.is_none() || node.get("$id").is_some()) {
        owner = Some(pointer.len());
    }
    if let (Some(owner), Some(Value::String(reference))) = (owner, node.get_mut("$ref"))
        && reference.starts_with(OWN_PARTS)
    {
        reference.insert_str(1, &pointer[..owner]);
    }
    let mut visit = |step: &str, child: &mut Value| {
        let length = pointer.len();
        pointer.extend(["/", step]);
        root_own_parts(child, pointer, owner);
        pointer.truncate(length);
    };
    match node {
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(index, item)| visit(&index.to_string(), item)),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| visit(&escape_step(key), member)),
        _ => {}
    }
}

fn file_of(target: &Url) -> Url {
    let mut file = target.clone();
    file.set_fragment(None);
    file
}

fn pointer_of(target: &Url) -> String {
    percent_decode_str(target.fragment().unwrap_or("")).decode_utf8_lossy().into_owned()
}
