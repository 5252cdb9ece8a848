//! Fields as a tree that opens. It needs no script; with one, what is on another page opens in place too.

use maud::{Markup, html};

use crate::publish::description::Description;
use crate::publish::site::fields::{Field, Inside, Members, Role, Values};

pub fn fields(fields: &[Field]) -> Markup {
    html! { ul.fields { @for field in fields { (row(field, false)) } } }
}

/// The first success is open from the start.
pub fn responses(responses: &[Field]) -> Markup {
    let success = responses.iter().position(|one| one.name.starts_with('2') && matches!(one.inside, Inside::Open(_)));
    html! {
        ul.fields {
            @for (position, response) in responses.iter().enumerate() { (row(response, success == Some(position))) }
        }
    }
}

pub fn members(members: &Members) -> Markup {
    html! {
        div.members {
            @match members {
                Members::Fields(none) if none.is_empty() => p.faint lang="en" { "No fields." },
                Members::Fields(own) => (fields(own)),
                Members::OneOf(options) => { p.either lang="en" { "One of" } (fields(options)) },
                Members::Values(listed) => (values(listed)),
            }
        }
    }
}

fn row(field: &Field, is_open: bool) -> Markup {
    let inside = match &field.inside {
        Inside::Nothing | Inside::Closed(_) => None,
        Inside::Open(own) => Some(members(own)),
        Inside::Elsewhere(address) => Some(html! { a.onward href=(address) { "Show them" } }),
    };
    html! {
        li {
            (head(field))
            (about(field))
            @if let Some(inside) = inside { details open[is_open] { summary { (field.holds) } (inside) } }
        }
    }
}

fn head(field: &Field) -> Markup {
    html! {
        @match field.role {
            Role::Response => b data-status=(field.name.get(..1).unwrap_or("")) { (field.name) },
            Role::Unnamed => strong { (field.name) },
            Role::Argument(_) | Role::Property => b { (field.name) },
        }
        @if field.kind != field.name { " " i { (field.kind) } }
        @if let Role::Argument(place) = field.role { @if !place.is_empty() { " " small.tag { (place) } } }
        @if field.is_required { " " small.required { "required" } }
        @if field.is_deprecated { " " small.tag.warning { "deprecated" } }
    }
}

fn about(field: &Field) -> Markup {
    html! {
        (Description::new(&field.description))
        (values(&field.values))
        @if !field.facts.is_empty() {
            p.limits { @for (label, fact) in &field.facts { span { (label) " " code { (fact) } } " " } }
        }
    }
}

fn values(Values { listed, are_open }: &Values) -> Markup {
    html! {
        @if !listed.is_empty() {
            p.limits {
                @if *are_open { "Values include" } @else if listed.len() == 1 { "Always" } @else { "Allowed values" }
                @for value in listed { " " code { (value) } }
            }
        }
    }
}
