//! Which part of a list a request asks for, and what the answer says of the rest.

use apilens_http::header::{HeaderMap, HeaderName, HeaderValue, LINK};
use apilens_spec::{Argument, Schema, Type};
use apilens_words::paging::{Role, is_link};
use apilens_words::words;
use serde_json::Value;
use url::Url;

use crate::among;
use crate::asked::Asked;
use crate::controls::Controls;
use crate::records::property;

const USUAL_LENGTH: usize = 20;
const CURSOR_PREFIX: &str = "cur_";
/// Carries the cursor in the links of an operation that declares no argument for it.
const OWN_ARGUMENT: &str = "cursor";

/// A cursor or an id that the mock never gave.
pub(crate) struct UnknownCursor(pub String);

pub(crate) struct Page<'a> {
    asked: &'a Asked<'a>,
    controls: &'a Controls<'a>,
    pub start: usize,
    /// How many records a full page has.
    pub length: usize,
    total: usize,
}

impl<'a> Page<'a> {
    /// All `total` records on one page.
    pub fn whole(asked: &'a Asked, controls: &'a Controls, total: usize) -> Self {
        Self { asked, controls, start: 0, length: total.max(1), total }
    }

    /// `position_of` finds a record by its id.
    pub fn asked_for(
        asked: &'a Asked,
        controls: &'a Controls,
        total: usize,
        position_of: impl Fn(&str) -> Option<usize>,
    ) -> Result<Self, UnknownCursor> {
        let limit = |pick: fn(&Schema) -> Option<u64>| Some(pick(&controls.size?.schema)? as usize).filter(|n| *n > 0);
        let length = asked.number(controls.size).filter(|length| *length > 0);
        let length = length.or(limit(|size| size.default.as_ref()?.as_u64())).unwrap_or(USUAL_LENGTH);
        let length =
            length.min(limit(|size| size.maximum.as_ref()?.value.as_u64()).unwrap_or(length)).min(crate::MAX_SIZE);

        let cursors = controls.cursors.iter().copied().chain(controls.last_id).flat_map(|one| asked.values(one));
        let start = match cursors
            .chain(asked.query(OWN_ARGUMENT))
            .find(|cursor| !among("* 0 -1", cursor) && !cursor.is_empty())
        {
            Some(cursor) => {
                let plain = || cursor.strip_prefix(CURSOR_PREFIX).unwrap_or(&cursor).parse().ok();
                let after_id = || position_of(&cursor).map(|position| position + 1);
                let is_id = controls.last_id.is_some_and(|argument| !asked.values(argument).is_empty());
                is_id.then(after_id).flatten().or_else(plain).ok_or_else(|| UnknownCursor(cursor.clone()))?
            }
            None => {
                let offset = asked.number(controls.offset).map(|n| n.saturating_sub(controls.first_offset));
                let page = asked.number(controls.page).map(|n| n.saturating_sub(controls.first_page));
                offset.or(page.map(|page| page.saturating_mul(length))).unwrap_or(0)
            }
        };
        Ok(Self { asked, controls, start: start.min(total.next_multiple_of(length)), length, total })
    }

    fn next(&self) -> Option<usize> {
        Some(self.start.saturating_add(self.length)).filter(|next| *next < self.total)
    }

    fn previous(&self) -> Option<usize> {
        (self.start > 0).then(|| self.start.saturating_sub(self.length))
    }

    fn number(&self, start: usize) -> usize {
        start / self.length + self.controls.first_page
    }

    fn offset(&self, start: usize) -> usize {
        start + self.controls.first_offset
    }

    fn cursor(&self, start: usize) -> String {
        let is_number = self.controls.cursors.first().is_some_and(|cursor| cursor.schema.is(Type::Integer));
        format!("{}{start}", if is_number { "" } else { CURSOR_PREFIX })
    }

    /// This request, for the page that begins at `start`.
    fn link(&self, start: usize) -> Url {
        let Controls { page, offset, cursors, .. } = self.controls;
        let in_query = |argument: Option<&Argument>| self.asked.query_name(argument?);
        let is_on_boundary = start.is_multiple_of(self.length);
        let (name, value) =
            (in_query(*page).filter(|_| is_on_boundary).map(|name| (name, self.number(start).to_string())))
                .or_else(|| Some((in_query(*offset)?, self.offset(start).to_string())))
                .unwrap_or_else(|| (in_query(cursors.first().copied()).unwrap_or(OWN_ARGUMENT), self.cursor(start)));
        let positions = cursors.iter().copied().chain(*page).chain(*offset).filter_map(|one| in_query(Some(one)));
        let positions: Vec<_> = positions.chain([OWN_ARGUMENT]).collect();
        let kept = self.asked.request.url.query_pairs().filter(|(key, _)| !positions.contains(&&**key));
        let mut link = self.asked.request.url.clone();
        link.query_pairs_mut().clear().extend_pairs(kept).append_pair(name, &value);
        link
    }

    /// The way to the page at `start`, in the form that the field's name and type call for.
    fn pointer(&self, start: usize, key: &str, drafted: &Value, is_number: bool) -> Value {
        let says = |these| words(key).iter().any(|word| among(these, word));
        let Controls { page, offset, cursors, .. } = self.controls;
        let is_counted = cursors.is_empty() || is_number && !cursors[0].schema.is(Type::Integer);
        let text = match () {
            () if says("link url uri href") || drafted.as_str().is_some_and(is_link) => self.link(start).into(),
            () if !is_counted => self.cursor(start),
            () if !is_number && !says("page offset token cursor start") => self.link(start).into(),
            () if page.is_some() && (says("page") || offset.is_none()) => self.number(start).to_string(),
            () if offset.is_some() || is_number => self.offset(start).to_string(),
            () => self.link(start).into(),
        };
        text.parse::<u64>().ok().filter(|_| is_number).map_or_else(|| text.into(), Value::from)
    }

    /// What a field with this role says; `null` where there is no such page.
    fn sign(&self, role: Role, key: &str, drafted: &Value, schema: Option<&Schema>) -> Value {
        let is = |kind| schema.is_some_and(|schema| schema.is(kind));
        let is_number = drafted.is_number() || is(Type::Integer) || is(Type::Number);
        let is_flag = drafted.is_boolean() || is(Type::Boolean);
        let count = |count: usize| if drafted.is_string() { count.to_string().into() } else { count.into() };
        match role {
            Role::More | Role::Next if is_flag => self.next().is_some().into(),
            Role::Last | Role::PageCount if is_flag => self.next().is_none().into(),
            Role::Previous if is_flag => self.previous().is_some().into(),
            Role::Next => self.next().map(|start| self.pointer(start, key, drafted, is_number)).into(),
            Role::Previous => self.previous().map(|start| self.pointer(start, key, drafted, is_number)).into(),
            Role::First if is_flag => self.previous().is_none().into(),
            Role::Cut | Role::Incomplete if is_flag => (role == Role::Cut && self.next().is_some()).into(),
            Role::More | Role::First | Role::Last | Role::Cursor | Role::Cut | Role::Incomplete => drafted.clone(),
            _ if is_flag || drafted.as_str().is_some_and(is_link) => drafted.clone(),
            Role::Total => count(self.total),
            Role::Count => count(self.total.saturating_sub(self.start).min(self.length)),
            Role::Remaining => count(self.total.saturating_sub(self.start + self.length)),
            Role::PageCount => count(self.total.div_ceil(self.length)),
            Role::PageNumber => count(self.number(self.start)),
            Role::Offset => count(self.offset(self.start)),
            Role::Size => count(self.length),
        }
    }

    /// Makes an envelope's totals, flags and cursors true. Tells whether it leads to the next page.
    pub fn describe(&self, envelope: &mut Value, schema: Option<&Schema>, parent: &str) -> bool {
        let Value::Object(members) = envelope else { return false };
        // An example may show a last page, which lacks some of them.
        for choice in schema.map(Schema::choices).unwrap_or_default().iter().take(1) {
            for name in choice.property_names().filter(|name| role_of(name, parent) == Some(Role::Next)) {
                members.entry(name).or_insert(Value::Null);
            }
        }
        let has_total = members.keys().any(|key| role_of(key, parent) == Some(Role::Total));
        let mut leads_on = false;
        members.retain(|key, value| {
            let own = schema.and_then(|schema| property(schema, key));
            let role =
                role_of(key, parent).map(|role| if role == Role::Count && !has_total { Role::Total } else { role });
            let is_absent = role == Some(Role::Next) && self.next().is_none()
                || role == Some(Role::Previous) && self.previous().is_none();
            match role {
                _ if value.is_array() => return true,
                _ if value.is_object() && !is_absent => leads_on |= self.describe(value, own.as_ref(), key),
                Some(role) => {
                    *value = self.sign(role, key, value, own.as_ref());
                    leads_on |= role == Role::Next && !value.is_boolean()
                        || role == Role::More && self.controls.last_id.is_some();
                }
                None => return true,
            }
            let is_required = schema.is_some_and(|schema| schema.required.contains(key));
            match own.filter(|own| value.is_null() && !own.nullable) {
                Some(own) if is_required && own.is(Type::String) => *value = "".into(),
                Some(own) if is_required && own.is(Type::Integer) => *value = 0.into(),
                Some(_) => return is_required,
                None => {}
            }
            true
        });
        leads_on
    }

    /// The declared headers that tell of pages. `Link` is added where nothing else would lead to the next page.
    pub fn headers(&self, declared: &[String], mut leads_on: bool) -> HeaderMap {
        let mut headers = HeaderMap::new();
        for name in declared {
            let Some(role) = role_of(name, "header").filter(|_| !name.to_lowercase().contains("rate")) else {
                continue;
            };
            let drafted = if matches!(role, Role::More | Role::Last) { true.into() } else { Value::Null };
            let value = Some(self.sign(role, name, &drafted, None)).filter(|value| !value.is_null());
            let value = value.and_then(|value| HeaderValue::from_str(&apilens_spec::scalar(&value)).ok());
            headers.extend(HeaderName::try_from(name).ok().zip(value));
            leads_on |= role == Role::Next;
        }
        let can_count = self.controls.page.or(self.controls.offset).is_some();
        if declares_link(declared) || !leads_on && !can_count && !self.controls.cursors.is_empty() {
            let last = self.next().map(|_| (self.total - 1) / self.length * self.length).filter(|_| can_count);
            let relations = [("prev", self.previous()), ("next", self.next()), ("last", last)];
            let links = relations.map(|(relation, start)| Some(format!("<{}>; rel=\"{relation}\"", self.link(start?))));
            let line = links.into_iter().flatten().collect::<Vec<_>>().join(", ");
            headers.extend(HeaderValue::from_str(&line).ok().filter(|line| !line.is_empty()).map(|line| (LINK, line)));
        }
        headers
    }
}

/// The mock gives a cursor only where a page follows, so every cursor is a next.
fn role_of(key: &str, parent: &str) -> Option<Role> {
    Role::of(key, parent).map(|role| if role == Role::Cursor { Role::Next } else { role })
}

pub(crate) fn declares_link(headers: &[String]) -> bool {
    headers.iter().any(|name| name.eq_ignore_ascii_case("link"))
}

/// Whether an envelope has a place for a link to the next page.
pub(crate) fn has_next_link(envelope: &Value, parent: &str) -> bool {
    envelope.as_object().into_iter().flatten().any(|(key, value)| {
        let is_for_link = || words(key).iter().all(|word| among("next odata page link url uri href", word));
        has_next_link(value, key) || role_of(key, parent) == Some(Role::Next) && value.is_string() && is_for_link()
    })
}
