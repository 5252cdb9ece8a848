//! What is known of an operation's pages before it is called.

use std::borrow::Cow;

use apilens_spec::{Head, Operation, PagingStyle, Schema, Side, StatedPaging, Type, scalar};
use apilens_words::paging::{Purpose, Role};
use apilens_words::{Name, suggestion};

use crate::controls::{Arguments, Control, Controls};
use crate::graphql;

/// How deep in a response's schema cursors are looked for.
const DEEPEST: usize = 3;
/// A document may allow pages so large that one would not come in time.
const LARGEST_PAGE: u64 = 1000;

/// An operation's controls, the rule that its document or the operator states, and what its response declares.
#[derive(Clone)]
pub struct Pager {
    pub controls: Controls,
    pub(crate) rule: Option<StatedPaging>,
    pub(crate) declared: Vec<DeclaredField>,
    /// The last word of the path, which often names the records.
    pub(crate) noun: Name,
    pub(crate) repeating: Repeating,
    /// Variables of the path with a counter's name. They count only in a call that gives them a number.
    counters_in_path: Vec<Control>,
    /// Whether any argument could take a date.
    pub(crate) takes_dates: bool,
}

/// Whether an operation may be sent again for another page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeating {
    /// It is a read.
    Freely,
    /// It is a POST, which may be a list or a write: only an answer that hands out a cursor shows it to be a list.
    WithCursor,
    Never,
}

/// A field beside the records, or a header, that the document declares.
#[derive(Clone)]
pub(crate) struct DeclaredField {
    pub path: String,
    pub key: String,
    pub role: Option<Role>,
    pub description: String,
    pub is_text: bool,
}

/// A paging rule names something that the operation does not take.
#[derive(Debug)]
pub struct UnknownArgument {
    name: String,
    hint: String,
}

impl std::fmt::Display for UnknownArgument {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "its paging rule names `{}`, which is no argument that can choose a page.{}",
            self.name, self.hint
        )
    }
}

impl std::error::Error for UnknownArgument {}

impl Pager {
    /// From the document alone. A rule of its own that names no argument is passed over.
    pub fn new(head: &Head, operation: &Operation, is_read: bool) -> Self {
        let mut declared = vec![];
        if let Some(success) = operation.success() {
            success.schema.iter().for_each(|schema| declare(schema, "", "", 1, &mut declared));
            declared.extend(success.headers.iter().map(|name| DeclaredField {
                path: name.to_lowercase(),
                key: name.clone(),
                role: if name.eq_ignore_ascii_case("link") { Some(Role::Next) } else { Role::of_header(name) },
                description: String::new(),
                is_text: true,
            }));
        }
        let literal = head
            .path
            .split(['?', '#'])
            .next()
            .and_then(|path| path.rsplit('/').find(|step| !step.is_empty() && !step.contains('{')));
        let repeating = match head.method.as_str() {
            _ if is_read => Repeating::Freely,
            "POST" => Repeating::WithCursor,
            _ => Repeating::Never,
        };
        let (mut counters_in_path, others): (Vec<_>, Vec<_>) =
            Control::candidates(operation).partition(Control::is_in_path);
        counters_in_path.retain(|control| Purpose::of_name(&control.name).is_some_and(Purpose::is_counter));
        let takes_date = |control: &Control| {
            !control.is_number() && !control.schema.is(Type::Boolean) && control.schema.values.is_empty()
        };
        let pager = Self {
            counters_in_path,
            takes_dates: others.iter().any(takes_date),
            controls: Controls::of(operation),
            rule: None,
            declared,
            noun: Name::new(literal.unwrap_or("")),
            repeating,
        };
        operation.paging.as_ref().and_then(|rule| pager.clone().with_rule(rule, operation).ok()).unwrap_or(pager)
    }

    /// With a rule in place of what names and descriptions suggest.
    pub fn with_rule(mut self, rule: &StatedPaging, operation: &Operation) -> Result<Self, UnknownArgument> {
        let turning = match rule.style {
            PagingStyle::Cursor => Some(Purpose::Cursor),
            PagingStyle::LastId => Some(Purpose::After),
            PagingStyle::Page => Some(Purpose::PageNumber),
            PagingStyle::Offset => Some(Purpose::Offset),
            PagingStyle::Link | PagingStyle::None => None,
        };
        for (name, purpose) in [(&rule.argument, turning), (&rule.size, Some(Purpose::Size))] {
            let Some(name) = name else { continue };
            let mut control = Control::named(name, operation).ok_or_else(|| {
                let hint = suggestion(name, operation.arguments.iter().map(|argument| &*argument.name));
                UnknownArgument { name: name.clone(), hint }
            })?;
            if purpose.is_some() {
                self.controls.0.retain(|other| other.path != control.path && other.purpose != purpose);
                control.purpose = purpose;
                self.controls.0.push(control);
            }
        }
        Ok(Self { rule: Some(rule.clone()), ..self })
    }

    /// With the controls that only this call shows.
    pub(crate) fn for_call(&self, arguments: &Arguments) -> Cow<'_, Self> {
        let mut pager = Cow::Borrowed(self);
        let in_path =
            self.counters_in_path.iter().filter(|counter| self.rule.is_none() && counter.number(arguments).is_some());
        for control in self.controls.only_in(arguments).into_iter().chain(in_path.cloned()) {
            pager.to_mut().controls.0.push(control);
        }
        if self.repeating == Repeating::WithCursor && graphql::document(arguments).is_some_and(graphql::is_mutation) {
            pager.to_mut().repeating = Repeating::Never;
        }
        pager
    }

    pub(crate) fn style(&self) -> Option<PagingStyle> {
        self.rule.as_ref().map(|rule| rule.style)
    }

    /// The rule's dot path or header for this style.
    pub(crate) fn stated_source(&self, style: PagingStyle) -> Option<&str> {
        self.rule.as_ref().filter(|rule| rule.style == style)?.from.as_deref()
    }

    /// Whether the operation is known to answer in pages.
    pub fn has_pages(&self) -> bool {
        self.style().map_or_else(|| self.controls.known().next().is_some(), |style| style != PagingStyle::None)
    }

    /// Whether `pages` can get more of it.
    pub fn can_follow(&self) -> bool {
        match self.repeating {
            Repeating::Freely => self.has_pages(),
            Repeating::WithCursor => {
                self.controls.known().any(|control| matches!(control.purpose, Some(Purpose::Cursor | Purpose::After)))
            }
            Repeating::Never => false,
        }
    }

    /// Lowers the page size to `cap`, also where the API's default is above it. Gives the control if that was needed.
    pub fn cap_size(&self, arguments: &mut Arguments, cap: u64) -> Option<&Control> {
        let control = self.controls.get(Purpose::Size)?;
        let size: f64 = scalar(control.value(arguments).or(control.schema.default.as_ref())?).parse().ok()?;
        // APIs take zero or less for "all".
        (size > cap as f64 || size <= 0.0).then(|| control.set(arguments, cap.into()))?;
        Some(control)
    }

    /// Asks for the largest pages that the document allows, unless the caller has chosen a size or a page.
    pub fn maximise_size(&self, arguments: &mut Arguments, cap: Option<u64>) {
        let is_open = self.repeating == Repeating::Freely
            && self.controls.known().all(|control| control.value(arguments).is_none());
        if let Some(control) =
            self.controls.get(Purpose::Size).filter(|size| is_open && Purpose::of_name(&size.name).is_some())
            && let Some(largest) = control.stated_maximum()
        {
            control.set(arguments, largest.min(cap.unwrap_or(LARGEST_PAGE)).into());
        }
    }

    /// The arguments that name the collection, whichever page of it is read.
    pub fn collection(&self, arguments: &Arguments) -> Arguments {
        let mut collection = arguments.clone();
        // A GraphQL document may hold a size, and names the collection all the same.
        let is_document = |control: &Control| {
            control
                .value(arguments)
                .and_then(|value| value.as_str())
                .is_some_and(|text| Some(text) == graphql::document(arguments))
        };
        for control in self.for_call(arguments).controls.known().filter(|control| !is_document(control)) {
            control.set(&mut collection, serde_json::Value::Null);
        }
        collection.retain(|_, value| !value.is_null());
        collection.sort_keys();
        collection
    }
}

fn declare(schema: &Schema, path: &str, parent: &str, depth: usize, declared: &mut Vec<DeclaredField>) {
    if schema.is(Type::Array) || depth > DEEPEST {
        return;
    }
    for field in schema.fields(Side::Response) {
        let path = if path.is_empty() { field.name.clone() } else { format!("{path}.{}", field.name) };
        let role = Role::of(&field.name, parent);
        // The objects of a record are many, and hold no cursors.
        if depth == 1 || role.is_some() || apilens_words::paging::mentions_paging(&Name::new(&field.name)) {
            declare(&field.schema, &path, &field.name, depth + 1, declared);
        }
        let (description, is_text) = (field.schema.description.clone(), field.schema.is(Type::String));
        declared.push(DeclaredField { path, key: field.name, role, description, is_text });
    }
}
