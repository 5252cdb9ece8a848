//! A strict reader of RFC 9264's JSON form.

use std::collections::HashSet;

use apilens_http::urls::is_local;
use serde_json::{Map, Value, json};
use url::Url;

pub const ITEM: &str = "item";
pub const NESTED: &str = "api-catalog";
pub const DESCRIPTION: &str = "service-desc";
/// The relations that tell of the API at their anchor.
pub const OF_API: [&str; 4] = [DESCRIPTION, "service-doc", "service-meta", "status"];

/// What a conforming parser finds in a catalog, and what is wrong with the rest.
#[derive(Default)]
pub struct Linkset {
    pub links: Vec<Link>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

pub struct Link {
    /// Where it stands in the catalog.
    pub place: String,
    /// Which member of the linkset it is in.
    pub context: usize,
    pub anchor: Option<String>,
    pub relation: String,
    /// Absolute, unless the catalog is a file.
    pub href: String,
    pub media_type: Option<String>,
    pub title: Option<String>,
}

/// A departure from the standard.
pub struct Problem {
    pub place: String,
    pub message: String,
    /// What should stand there, where that can be told.
    pub right_form: Option<Value>,
}

impl Linkset {
    /// `name` starts every place.
    pub fn read(text: &str, name: &str, base: Option<&Url>) -> Self {
        let mut reader = Reader { base, found: Self::default(), context: 0, seen: HashSet::new() };
        match serde_json::from_str(text) {
            Ok(root) => reader.root(&root, name),
            Err(error) => reader.error(name, format!("it is not JSON: {error}")),
        }
        reader.found
    }
}

struct Reader<'a> {
    base: Option<&'a Url>,
    found: Linkset,
    context: usize,
    seen: HashSet<[String; 4]>,
}

impl Reader<'_> {
    fn error(&mut self, place: impl Into<String>, message: impl Into<String>) {
        self.found.errors.push(Problem { place: place.into(), message: message.into(), right_form: None });
    }

    fn warn(&mut self, place: impl Into<String>, message: impl Into<String>) {
        self.found.warnings.push(Problem { place: place.into(), message: message.into(), right_form: None });
    }

    fn mistake(&mut self, place: &str, message: &str, right_form: Option<Value>) {
        let message = format!("{message}{}", if right_form.is_some() { ". Write:" } else { "" });
        self.found.errors.push(Problem { place: place.into(), message, right_form });
    }

    fn root(&mut self, root: &Value, name: &str) {
        if root.as_object().is_none_or(|members| members.len() > 1) || !root["linkset"].is_array() {
            let message = "the root must be an object whose only member is the array \"linkset\"";
            let right_form = root.as_object().and_then(mended).map(|context| json!({"linkset": [context]}));
            self.mistake(name, message, right_form);
        }
        for (index, context) in root["linkset"].as_array().into_iter().flatten().enumerate() {
            let place = format!("{name}#/linkset/{index}");
            self.context = index;
            match context.as_object() {
                Some(context) => self.context(context, &place),
                None => self.error(place, "each member of \"linkset\" must be an object"),
            }
        }
        let is_telling = |link: &Link| [ITEM, NESTED].iter().chain(&OF_API).any(|known| *known == link.relation);
        if !self.found.links.iter().any(is_telling) {
            let message = "a conforming parser finds no API here: there is no item, service-desc, service-doc or api-catalog link";
            self.error(name, message);
        }
    }

    fn context(&mut self, context: &Map<String, Value>, place: &str) {
        let right_form = mended(context);
        if right_form.is_some() {
            let message = "a linkset has no \"links\" or \"rel\" member, so a conforming parser learns nothing from this: \
                           each relation must be a key";
            self.mistake(place, message, right_form);
        }
        let anchor = context.get("anchor").and_then(Value::as_str).and_then(|anchor| self.resolve(anchor, place));
        match context.get("anchor") {
            None => self.warn(place, "there is no \"anchor\" to say what these links are about"),
            Some(Value::String(_)) => {}
            Some(_) => self.error(place, "\"anchor\" must be a string"),
        }
        let is_reported = |key: &str, value| context.contains_key("rel") || is_list_of_rel(key, value);
        for (relation, targets) in context.iter().filter(|(key, value)| *key != "anchor" && !is_reported(key, value)) {
            let place = format!("{place}/{relation}");
            self.relation_name(relation, &place);
            let Some(targets) = targets.as_array().filter(|targets| targets.iter().all(Value::is_object)) else {
                let right_form = json!({relation: as_targets(targets)});
                self.mistake(&place, "a relation's value must be an array of objects", Some(right_form));
                continue;
            };
            for (index, target) in targets.iter().enumerate() {
                self.target(anchor.as_deref(), relation, target, format!("{place}/{index}"));
            }
        }
    }

    fn relation_name(&mut self, name: &str, place: &str) {
        let is_token = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '.' || c == '-');
        let known = || [ITEM, NESTED].into_iter().chain(OF_API);
        let is_near = |other: &&str| {
            name.starts_with(other) || name.len() < 20 && strsim::levenshtein(&name.to_lowercase(), other) <= 1
        };
        let hint = known().find(is_near).filter(|_| known().all(|other| other != name));
        let hint = hint.map(|other| format!("; did you mean \"{other}\"?"));
        if !is_token && Url::parse(name).is_err() {
            self.error(place, format!("a relation must be a lower-case token or a URI{}", hint.unwrap_or_default()));
        } else if let Some(hint) = hint {
            self.warn(place, format!("this relation means nothing in a catalog{hint}"));
        }
    }

    fn target(&mut self, anchor: Option<&str>, relation: &str, target: &Value, place: String) {
        let is_tagged = |text: &Value| text["value"].is_string() && text.get("language").is_none_or(Value::is_string);
        for (key, value) in target.as_object().into_iter().flatten().filter(|(key, _)| *key != "href") {
            let is_array_of =
                |fits: &dyn Fn(&Value) -> bool| value.as_array().is_some_and(|items| items.iter().all(fits));
            let (is_right, form) = match key.as_str() {
                "type" | "media" | "title" => (value.is_string(), "a string"),
                _ if key.ends_with('*') => (is_array_of(&is_tagged), "an array of {\"value\", \"language\"} objects"),
                _ => (is_array_of(&Value::is_string), "an array of strings"),
            };
            if !is_right {
                self.error(&place, format!("\"{key}\" must be {form}"));
            }
        }
        let Some(href) = target["href"].as_str() else {
            return self.error(place, "\"href\" must be given, as a string");
        };
        let Some(href) = self.resolve(href, &place) else { return };
        let text = |value: &Value| value.as_str().map(String::from);
        let (media_type, title) =
            (text(&target["type"]), text(&target["title"]).or_else(|| text(&target["title*"][0]["value"])));
        if self
            .seen
            .insert([anchor.unwrap_or(""), relation, &href, media_type.as_deref().unwrap_or("")].map(Into::into))
        {
            self.found.links.push(Link {
                context: self.context,
                place,
                anchor: anchor.map(Into::into),
                relation: relation.into(),
                href,
                media_type,
                title,
            });
        } else {
            self.warn(place, "this link is given twice");
        }
    }

    fn resolve(&mut self, reference: &str, place: &str) -> Option<String> {
        match Url::parse(reference) {
            Ok(url) => {
                if url.scheme() == "http" && !is_local(&url) {
                    self.warn(place, format!("{reference} is plain HTTP"));
                }
                Some(url.into())
            }
            Err(url::ParseError::RelativeUrlWithoutBase) => {
                self.warn(place, format!("\"{reference}\" is relative, and breaks when the catalog is copied"));
                Some(self.base.and_then(|base| base.join(reference).ok()).map_or(reference.into(), String::from))
            }
            Err(error) => {
                self.error(place, format!("\"{reference}\" is not a URI: {error}"));
                None
            }
        }
    }
}

/// Whether a member is in the form of HAL, Atom or WebFinger, where each link names its own relation.
fn is_list_of_rel(key: &str, value: &Value) -> bool {
    let is_known = [ITEM, NESTED].iter().chain(&OF_API).any(|known| *known == key);
    matches!(key, "links" | "_links")
        || !is_known && value.as_array().is_some_and(|links| links.iter().any(|link| link.get("rel").is_some()))
}

/// The right form of a context that names its relations with `rel`. `None` for one that does not.
fn mended(context: &Map<String, Value>) -> Option<Value> {
    let (mut right, mut links) = (Map::new(), vec![]);
    right.extend(context.get("anchor").map(|anchor| ("anchor".into(), anchor.clone())));
    let mut is_mistaken = context.contains_key("rel");
    if is_mistaken {
        links.push(context.clone());
    } else {
        for (key, value) in context {
            match (is_list_of_rel(key, value) && key != "linkset", value) {
                (false, _) => drop(right.insert(key.clone(), value.clone())),
                (true, Value::Object(by_relation)) if !by_relation.contains_key("rel") => {
                    right.extend(by_relation.iter().map(|(relation, targets)| (relation.clone(), as_targets(targets))));
                }
                (true, listed) => links.extend(listed_or_lone(listed).iter().filter_map(Value::as_object).cloned()),
            }
            is_mistaken |= is_list_of_rel(key, value) && key != "linkset";
        }
    }
    for mut link in links {
        link.shift_remove("anchor");
        let relations = link.shift_remove("rel").unwrap_or_else(|| DESCRIPTION.into());
        for relation in listed_or_lone(&relations).iter().filter_map(Value::as_str).flat_map(str::split_whitespace) {
            if let Value::Array(targets) = right.entry(relation).or_insert_with(|| json!([])) {
                targets.push(link.clone().into());
            }
        }
    }
    is_mistaken.then(|| right.into())
}

fn listed_or_lone(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn as_targets(value: &Value) -> Value {
    let target =
        |one: &Value| if one.is_object() { one.clone() } else { json!({"href": one.as_str().unwrap_or("URL")}) };
    listed_or_lone(value).iter().map(target).collect()
}
