//! The arguments by which an operation chooses a page and its size.

use apilens_spec::names::words;
use apilens_spec::{Argument, Location, Operation, Place, Type};
use serde_json::Value;

use super::vocabulary::{CURSORS, LAST_IDS, OFFSETS, OFFSETS_BESIDE_A_SIZE, PAGE_NUMBERS, SIZES, among, folded};
use crate::Entry;
use crate::bind::{Bound, scalar};
use crate::config::{PagingRule, PagingStyle};

/// The arguments of an operation that have to do with pages.
#[derive(Default)]
pub(crate) struct Controls<'a> {
    pub page: Option<&'a Argument>,
    pub offset: Option<&'a Argument>,
    pub size: Option<&'a Argument>,
    pub last_id: Option<&'a Argument>,
    pub cursors: Vec<&'a Argument>,
}

impl<'a> Controls<'a> {
    /// Those that their names give away.
    pub fn of(operation: &'a Operation) -> Self {
        let is_in_path = |argument: &Argument| match argument.place {
            Place::Parameter(index) => operation.parameters[index].location == Location::Path,
            _ => false,
        };
        let is_control = |argument: &&Argument| !is_in_path(argument) && !argument.schema.is(Type::Boolean);
        let bare = |name: &'a str| {
            ["query.", "body.", "header."].iter().find_map(|place| name.strip_prefix(place)).unwrap_or(name)
        };
        let named: Vec<_> =
            operation.arguments.iter().filter(is_control).map(|one| (folded(bare(&one.name)), one)).collect();
        let first = |names: &str| {
            let mut plain = named.iter().filter(|(_, one)| {
                !one.schema.is(Type::Object)
                    && !one.schema.format.as_ref().is_some_and(|format| format.contains("date"))
            });
            plain.find(|(name, _)| among(names, name)).map(|(_, argument)| *argument)
        };
        let size = first(SIZES);
        let is_cursor = |name: &str| {
            among(CURSORS, name) || name.contains("continuation") || name.contains("cursor") && !name.contains("before")
        };
        Self {
            page: first(PAGE_NUMBERS),
            offset: first(OFFSETS)
                .or_else(|| first(OFFSETS_BESIDE_A_SIZE).filter(|one| size.is_some() && one.schema.is(Type::Integer))),
            size,
            last_id: first(LAST_IDS),
            cursors: named.iter().filter(|(name, _)| is_cursor(name)).map(|(_, argument)| *argument).collect(),
        }
    }

    /// With those that the operator named in place of those that were recognised.
    pub fn of_entry(entry: &'a Entry) -> Self {
        let mut controls = Self::of(entry.operation());
        let Some(rule) = rule(entry) else { return controls };
        let named = |name: &Option<String>| {
            entry.operation().arguments.iter().find(|argument| Some(&argument.name) == name.as_ref())
        };
        controls.size = named(&rule.size).or(controls.size);
        match (rule.style, named(&rule.argument)) {
            (PagingStyle::Cursor, Some(argument)) => controls.cursors = vec![argument],
            (PagingStyle::LastId, Some(argument)) => controls.last_id = Some(argument),
            (PagingStyle::Page, Some(argument)) => controls.page = Some(argument),
            (PagingStyle::Offset, Some(argument)) => controls.offset = Some(argument),
            _ => {}
        }
        controls
    }

    /// Whether any of them chooses a page.
    pub fn can_turn(&self) -> bool {
        self.page.or(self.offset).is_some() || !self.cursors.is_empty()
    }

    pub fn includes(&self, argument: &Argument) -> bool {
        let single = [self.page, self.offset, self.size, self.last_id];
        single.iter().flatten().chain(&self.cursors).any(|control| control.name == argument.name)
    }

    /// The argument that takes a cursor which came under `key`: the one that shares most of its words.
    pub fn taker(&self, key: &str, value: &Value) -> Option<&'a Argument> {
        let key = words(key);
        let shared = |argument: &Argument| words(&argument.name).iter().filter(|word| key.contains(word)).count();
        let counters = self.page.into_iter().chain(self.offset);
        let mut candidates: Vec<_> = self.cursors.iter().copied().chain(counters).collect();
        // An opaque cursor goes to a counter only when their names agree.
        candidates.retain(|one| {
            shared(one) > 0
                || self.cursors.iter().any(|cursor| cursor.name == one.name)
                || value.is_number() && key == ["next"]
        });
        candidates.into_iter().rev().max_by_key(|argument| shared(argument))
    }
}

/// The number of the first page. Taking 1 for an API that counts from 0 would skip one, so every sign is heeded.
pub(crate) fn first_page(argument: Option<&Argument>) -> u64 {
    let Some(Argument { schema, description, .. }) = argument else { return 1 };
    let text = description.to_lowercase().replace('-', " ").replace("zero", "0");
    let says_zero = ["0 based", "0 index", "from 0", "at 0", "with 0", "(0.."].iter().any(|sign| text.contains(sign));
    let stated = schema.default.as_ref().and_then(Value::as_u64).or(says_zero.then_some(0));
    stated
        .or_else(|| schema.minimum.as_ref().filter(|minimum| !minimum.exclusive)?.value.as_u64())
        .map_or(1, |first| first.min(1))
}

/// The offset of the first record.
pub(crate) fn first_offset(argument: Option<&Argument>) -> u64 {
    let stated = |argument: &Argument| {
        argument
            .schema
            .default
            .as_ref()
            .and_then(Value::as_u64)
            .or_else(|| argument.schema.minimum.as_ref()?.value.as_u64())
    };
    argument.and_then(stated).map_or(0, |first| first.min(1))
}

/// Digits as the type that the argument declares.
pub(super) fn typed(argument: &Argument, value: Value) -> Value {
    match &value {
        Value::String(text) if argument.schema.is(Type::Integer) || argument.schema.is(Type::Number) => {
            text.parse().map_or(value, Value::Number)
        }
        Value::Number(number) if argument.schema.types == [Type::String] => number.to_string().into(),
        _ => value,
    }
}

/// What the operator says of an operation's pages.
pub(super) fn rule(entry: &Entry) -> Option<&PagingRule> {
    entry.tuning.as_ref()?.paging.as_ref()
}

/// Whether an operation's arguments suggest that it answers in pages.
pub(crate) fn is_pageable(operation: &Operation) -> bool {
    let controls = Controls::of(operation);
    controls.can_turn() || controls.size.is_some()
}

/// Applies the operator's `max_page_size`, also where the API's default is above it.
pub(crate) fn cap_page_size(entry: &Entry, bound: &mut Bound) {
    let Some(cap) = entry.tuning.as_ref().and_then(|tuning| tuning.max_page_size) else { return };
    let Some(argument) = Controls::of_entry(entry).size else { return };
    let size =
        bound.get(argument).or(argument.schema.default.as_ref()).and_then(|size| scalar(size).parse::<f64>().ok());
    // APIs take zero or less for "all".
    if size.is_some_and(|size| size > cap as f64 || size <= 0.0) {
        bound.set(argument, typed(argument, cap.into()));
        bound.notes.push(format!("{} was capped at {cap}", argument.name));
    }
}
