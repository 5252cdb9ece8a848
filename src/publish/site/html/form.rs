//! The form that makes a call, and what an agent would get from it.

use apilens_gateway::{Attachment, Entry, Reply};
use apilens_spec::{Argument, Operation, Place, Type, scalar};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{Markup, html};

use crate::app::units::counted;
use crate::publish::site::form::{
    APPROVAL, Entered, FIELDS, JQ, OTHERS, Outcome, PAGES, input_name, media_choices, takes_json,
};
use crate::publish::site::{Attempt, Contents, Hosting, Listed, redact};

/// Optional arguments are shown until there are this many inputs, and the rest are folded away.
const INPUTS_SHOWN: usize = 5;
const MAX_OPTIONS: usize = 100;

pub fn form(
    contents: &Contents,
    hosting: &Hosting,
    listed: &Listed,
    (entry, operation): (&Entry, &Operation),
    attempt: Option<&Attempt>,
) -> Markup {
    let nothing = Entered::default();
    let entered = attempt.map_or(&nothing, |attempt| &attempt.entered);
    let (required, optional): (Vec<_>, Vec<_>) = operation.arguments.iter().partition(|argument| argument.required);
    let (shown, folded) = optional.split_at(INPUTS_SHOWN.saturating_sub(required.len()).min(optional.len()));
    let media: Vec<_> = media_choices(operation).collect();
    let folded_names = folded.iter().map(|argument| &argument.alias).chain(media.iter().map(|choice| &choice.name));
    let folded_names: Vec<_> = folded_names.map(|name| input_name(name)).chain([OTHERS.into()]).collect();
    let clean = |text: &str| redact(&contents.registry, text).into_owned();
    let input = |argument| input(contents, argument, entered);
    let is_stranger = hosting.visitor.is_none() && hosting.needs_token();
    html! {
        form #try .card method="post" action={ "../" (listed.stem) ".html#outcome" } autocomplete="off" {
            h2 { "Try it" }
            @for argument in required.iter().chain(shown) { (input(argument)) }
            details open[folded_names.iter().any(|name| !entered.get(name).is_empty())] {
                summary {
                    @if folded.is_empty() { "Other arguments" } @else { (counted(folded.len(), "more argument")) }
                }
                @for argument in folded { (input(argument)) }
                @for choice in &media {
                    @let offers: Vec<_> = choice.distinct().into_iter().map(clean).collect();
                    label { code { (choice.name) } (select(&input_name(&choice.name), &offers, entered, false)) }
                }
                label {
                    small { "Any others, as one JSON object" }
                    textarea name=(OTHERS) rows="1" placeholder=r#"{"note": null}"# spellcheck="false" {
                        (entered.get(OTHERS))
                    }
                }
            }
            details open[[FIELDS, JQ, PAGES].iter().any(|name| !entered.get(name).is_empty())] {
                summary { "Shape the result" }
                label {
                    code { (FIELDS) } input name=(FIELDS) value=(entered.get(FIELDS)) placeholder="id, owner.name";
                }
                label { code { (JQ) } input name=(JQ) value=(entered.get(JQ)) placeholder="length"; }
                @if entry.is_read {
                    label { code { (PAGES) } input name=(PAGES) value=(entered.get(PAGES)) placeholder="3, or all"; }
                }
            }
            p.actions {
                button { @if entry.is_read { "Send" } @else { "Review the request" } }
                @if is_stranger { small { "You will be asked for your token, as the password." } }
            }
            div #outcome aria-live="polite" {
                @match attempt.map(|attempt| &attempt.outcome) {
                    Some(Outcome::Question(request)) => (question(request, entered)),
                    Some(Outcome::Answer(reply)) => (answer(reply)),
                    Some(Outcome::Mistake(mistake)) => p.banner { (mistake) ". Nothing was sent." },
                    None => {},
                }
            }
        }
    }
}

fn input(contents: &Contents, argument: &Argument, entered: &Entered) -> Markup {
    let clean = |text: &str| redact(&contents.registry, text).into_owned();
    let (name, schema) = (input_name(&argument.alias), &argument.schema);
    let (value, is_json) = (entered.get(&name), takes_json(argument));
    // A field of a body that is optional is required only once any of that body is given.
    let is_needed = argument.required && !matches!(argument.place, Place::BodyField(_));
    let hint = match &schema.default {
        Some(default) => clean(&scalar(default)),
        None if schema.is_binary() => r#"{"text": "…", "name": "a.txt"}"#.into(),
        None if schema.is(Type::Array) => "JSON list".into(),
        None if is_json => "JSON".into(),
        None => clean(schema.format.as_deref().or(schema.types.first().map(|kind| kind.as_str())).unwrap_or("")),
    };
    let options: Vec<_> = match () {
        () if schema.types == [Type::Boolean] => vec!["true".into(), "false".into()],
        () if schema.values_are_open || schema.values.len() > MAX_OPTIONS => vec![],
        () => schema.values.iter().map(|value| clean(&scalar(value))).collect(),
    };
    let may_have_lines = !matches!(argument.place, Place::Parameter(_)) && schema.is(Type::String);
    html! {
        label {
            code { (clean(&argument.name)) }
            @if argument.required { " " small.required { "required" } }
            @if !options.is_empty() {
                (select(&name, &options, entered, is_needed))
            } @else if is_json || may_have_lines {
                textarea name=(name) rows="1" placeholder=(hint) required[is_needed] spellcheck="false" {
                    @if value.starts_with('\n') { "\n" } (value)
                }
            } @else {
                input name=(name) value=(value) placeholder=(hint) required[is_needed] spellcheck="false";
            }
        }
    }
}

fn select(name: &str, options: &[String], entered: &Entered, is_needed: bool) -> Markup {
    html! {
        select name=(name) required[is_needed] {
            option value="" {}
            @for one in options { option value=(one) selected[one == entered.get(name)] { (one) } }
        }
    }
}

fn question(request: &str, entered: &Entered) -> Markup {
    html! {
        div.question {
            p { b { "Send this request?" } " It can change data. Nothing has been sent yet." }
            pre { (request.trim_end()) }
            p.actions {
                button.danger name=(APPROVAL) value=(entered.new_approval()) { "Yes, send it" }
                a href="" { "Cancel" }
            }
        }
    }
}

fn answer(reply: &Reply) -> Markup {
    html! {
        div.answer.failed[reply.is_error()] {
            p {
                b { @if reply.is_error() { "An agent gets this error" } @else { "An agent gets this" } }
                span.tag { (counted(apilens_shape::count_tokens(&reply.text), "token")) }
            }
            // HTML drops a first line break here.
            pre.table[reply.text.contains('\t')] { "\n" (reply.text) }
            @if let Some(Attachment::Image { media_type, bytes }) = &reply.attachment {
                img alt="The picture that comes with the text"
                    src={ "data:" (media_type) ";base64," (BASE64_STANDARD.encode(bytes)) };
            }
        }
    }
}
