//! What a request asks for, read back from its wire form as a server would read it.

use apilens_http::header::CONTENT_TYPE;
use apilens_spec::{Argument, Location, MediaKind, Operation, Place};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::meaning::noun;
use apilens_http::Request;
use apilens_spec::scalar;

pub(crate) struct Asked<'a> {
    pub operation: &'a Operation,
    pub request: &'a Request,
    /// The path's variables, in order.
    pub path: Vec<(&'a str, String)>,
    /// `null` unless it is JSON or a form.
    pub body: Value,
}

impl<'a> Asked<'a> {
    pub fn new(operation: &'a Operation, request: &'a Request, path: &[(&'a str, &str)]) -> Self {
        let media = request.headers.get(CONTENT_TYPE).and_then(|media| media.to_str().ok()).map(MediaKind::of);
        let bytes = request.body.as_deref().unwrap_or_default();
        // Clients such as curl call any body a form unless they are told otherwise.
        let body = serde_json::from_slice(bytes).ok().or_else(|| (media == Some(MediaKind::Form)).then(|| form(bytes)));
        let path = path.iter().map(|(name, value)| (*name, percent_decode_str(value).decode_utf8_lossy().into()));
        Self { operation, request, path: path.collect(), body: body.unwrap_or_default() }
    }

    /// The argument's name in the query, if that is where it goes.
    pub fn query_name(&self, argument: &Argument) -> Option<&'a str> {
        let Place::Parameter(index) = argument.place else { return None };
        let parameter = &self.operation.parameters[index];
        (parameter.location == Location::Query).then_some(&*parameter.name)
    }

    pub fn query(&self, name: &str) -> impl Iterator<Item = String> {
        self.request.url.query_pairs().filter(move |(key, _)| key == name).map(|(_, value)| value.into())
    }

    /// The values that were given for an argument outside the path.
    pub fn values(&self, argument: &Argument) -> Vec<String> {
        let mut values: Vec<String> = match &argument.place {
            Place::Parameter(index) => {
                let parameter = &self.operation.parameters[*index];
                let header = || self.request.headers.get(&parameter.name)?.to_str().ok().map(Into::into);
                match parameter.location {
                    Location::Query => self.query(&parameter.name).collect(),
                    Location::Header => header().into_iter().collect(),
                    _ => vec![],
                }
            }
            Place::BodyField(name) => match &self.body[name] {
                Value::Null | Value::Object(_) => vec![],
                Value::Array(items) => items.iter().map(|item| scalar(item).into()).collect(),
                value => vec![scalar(value).into()],
            },
            Place::Body => vec![],
        };
        values.retain(|value| !value.is_empty());
        values
    }

    pub fn number(&self, argument: Option<&Argument>) -> Option<usize> {
        self.values(argument?).first()?.parse().ok()
    }

    /// The records that the path and the body name, as pairs of a kind and an id.
    pub fn named(&self) -> Vec<(String, String)> {
        fn gather(name: &str, value: &Value, named: &mut Vec<(String, String)>) {
            match value {
                Value::Object(members) => members.iter().for_each(|(name, member)| gather(name, member, named)),
                Value::Array(items) => items.iter().for_each(|item| gather(name, item, named)),
                _ => named.push((noun(name), scalar(value).into())),
            }
        }
        let mut named = self.path.iter().map(|(name, id)| (noun(name), id.clone())).collect();
        gather("", &self.body, &mut named);
        named
    }
}

/// A form's fields, with `name[key]` as a member of `name`.
fn form(bytes: &[u8]) -> Value {
    let mut fields = Map::new();
    for (name, value) in url::form_urlencoded::parse(bytes) {
        match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((_, key)) if key.contains('[') => {}
            Some((name, key)) => {
                let members = fields.entry(name).or_insert_with(|| Map::new().into()).as_object_mut();
                members.map(|members| members.insert(key.into(), value.into()));
            }
            None => drop(fields.insert(name.into(), value.into())),
        }
    }
    fields.into()
}
