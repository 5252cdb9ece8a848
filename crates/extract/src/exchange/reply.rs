//! Records responses.

use super::trace::{JSON, Reply, TEXT};
use super::tracer::{Preset, Tracer};
use crate::eval::schema::{Kind, Schema};
use crate::eval::{Foreign, Site, Value};

impl<'a> Tracer<'a> {
    /// Records a response with each status that `status` may be, or `default` if none is given or was set.
    pub fn reply(
        &self,
        status: Value<'a>,
        default: u16,
        content: Option<(&'a str, &'a Schema<'a>)>,
        site: Site<'a>,
    ) -> Value<'a> {
        if self.now().serving && !self.is_unwinding() {
            self.current.borrow_mut().has_answered |= self.now().doubt == 0;
            let preset = self.current.borrow_mut().status.take();
            let status = match (status, preset) {
                (Value::Undefined, Some(preset)) if preset.doubt <= self.now().doubt => preset.status,
                (Value::Undefined, Some(preset)) => self.either([preset.status, Value::Undefined]),
                _ => status,
            };
            let statuses = self.statuses(status, default);
            self.recording().replies.extend(statuses.into_iter().map(|status| Reply { status, content, site }));
        }
        Value::Response
    }

    pub fn reply_with_json(&self, body: Value<'a>, status: Value<'a>, default: u16, site: Site<'a>) -> Value<'a> {
        self.reply(status, default, Some((JSON, self.type_of(body))), site)
    }

    /// The content of a body that is sent as it is, with the media type that is `stated` or was set earlier.
    pub fn raw_content(&self, body: Value<'a>, stated: Option<&'a str>) -> Option<(&'a str, &'a Schema<'a>)> {
        let stated = stated.or(self.current.borrow_mut().media_type.take());
        match (body, stated.and_then(|stated| stated.split(';').next()).map(str::trim)) {
            (Value::Null | Value::Undefined, _) => None,
            (Value::Foreign(text @ Foreign { package: "", name: "stringify", .. }), Some(JSON)) => {
                Some((JSON, self.type_of(text.arg(0))))
            }
            (_, Some(media_type)) => {
                Some((media_type, if media_type.starts_with("text/") { Schema::STRING } else { Schema::ANY }))
            }
            _ if matches!(self.type_of(body).kind, Kind::String) => Some((TEXT, Schema::STRING)),
            _ => Some(("*/*", Schema::ANY)),
        }
    }

    /// The content of a body that the framework writes as JSON unless it is text or has a media type already.
    pub fn content(&self, body: Value<'a>, text_type: &'a str) -> Option<(&'a str, &'a Schema<'a>)> {
        let schema = self.type_of(body);
        let is_text = matches!(self.resolved(schema).kind, Kind::String);
        match self.current.borrow().media_type {
            _ if matches!(self.resolved(schema).kind, Kind::Never) => return None,
            None if is_text => return Some((text_type, Schema::STRING)),
            Some(stated) if is_text || !stated.starts_with(JSON) => {}
            _ => return Some((JSON, schema)),
        }
        self.raw_content(body, None)
    }

    pub fn set_status(&self, status: Value<'a>, site: Site<'a>) {
        let (earlier, doubt) = (self.current.borrow().status, self.now().doubt);
        let earlier = earlier.filter(|earlier| earlier.doubt > 0 || doubt > 0).map(|earlier| earlier.status);
        let status = self.either(earlier.into_iter().chain([status]));
        self.current.borrow_mut().status = Some(Preset { status, doubt, site });
    }

    /// Notes a header of the next response, of which only the media type matters.
    pub fn set_header(&self, name: Value<'a>, value: Value<'a>) {
        if name.as_str().is_some_and(|name| name.eq_ignore_ascii_case("content-type")) {
            self.current.borrow_mut().media_type = Some(value.as_str().unwrap_or("*/*"));
        }
    }

    pub fn set_headers(&self, headers: Value<'a>) {
        self.entries(headers).0.into_iter().for_each(|(name, it)| self.set_header(Value::Str(name), it.value));
    }

    pub fn statuses(&self, status: Value<'a>, default: u16) -> Vec<Option<u16>> {
        let each = status.alternatives().iter().flat_map(|status| match *status {
            Value::Undefined => vec![Some(default)],
            Value::Number(code) if (100.0..600.0).contains(&code) => vec![Some(code as u16)],
            Value::Typed(schema) if let Kind::Enum(codes) = self.resolved(schema).kind => {
                self.statuses(Value::Either(codes), default)
            }
            _ => vec![None],
        });
        each.collect()
    }

    /// The error statuses that a thrown value says it has.
    pub fn statuses_of_error(&self, error: Value<'a>) -> Vec<u16> {
        let stated = ["status", "statusCode"].into_iter().flat_map(|key| self.statuses(self.member(error, key), 0));
        let mut statuses: Vec<_> = stated.flatten().filter(|status| *status >= 400).collect();
        statuses.dedup();
        statuses
    }

    /// An error that a package makes, for a framework to answer with `status`.
    pub fn http_error(&self, status: Value<'a>, class: Option<&'a Foreign<'a>>) -> Value<'a> {
        let error = self.object([
            ("status", status),
            ("statusCode", status),
            ("message", Value::STRING),
            ("name", Value::STRING),
        ]);
        error.class.set(class.map(Value::Foreign));
        Value::Object(error)
    }
}

/// Whether an error holds `status`, under whatever name its project has for that.
pub fn has_code(error: Value<'_>, status: u16) -> bool {
    let Value::Object(error) = error else { return false };
    let is_it = |value: Value<'_>| value.as_number() == Some(status.into());
    error.properties.borrow().values().any(|it| is_it(it.value))
        || matches!(error.rest.get(), Some(Value::Object(base)) if base.properties.borrow().values().any(|it| is_it(it.value)))
}
