//! What a reader is told of media types, of the other shapes of a body, and of uploads.

use apilens_words::{Name, words};

use super::needs::first_few;
use crate::{Body, MediaChoice, MediaKind, Operation, Type, subtype};

const MOST_OFFERS: usize = 8;

/// A shape that `body` may have besides the one that the arguments show.
#[derive(Clone, Copy)]
pub(super) enum OtherShape {
    JsonPatch,
    Text,
}

impl OtherShape {
    pub fn of(operation: &Operation) -> Vec<Self> {
        let Some(usual) = &operation.body else { return vec![] };
        let choice = operation.content_type_choice();
        let distinct = choice.distinct();
        let is_patch = |body: &Body| body.is_json_patch() && distinct.contains(&&*body.media_type);
        let is_text = |body: &Body| body.kind == MediaKind::Text && !body.is_xml();
        let takes_patch = !usual.takes(Type::Array) && operation.other_bodies.iter().any(is_patch);
        let takes_text = !usual.takes(Type::String) && (usual.xml.is_some() || operation.bodies().any(is_text));
        takes_patch.then_some(Self::JsonPatch).into_iter().chain(takes_text.then_some(Self::Text)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JsonPatch => "a JSON Patch array",
            Self::Text => "text",
        }
    }
}

/// The choices that are worth naming, each with its offers.
pub(super) fn choices(operation: &Operation) -> impl Iterator<Item = (String, Vec<String>)> {
    let named = |choice: MediaChoice| (choice.name.clone(), choice.distinct().into_iter().map(Into::into).collect());
    let all: [(String, Vec<String>); 2] = [operation.content_type_choice(), operation.accept_choice()].map(named);
    all.into_iter().filter(|(_, offers)| !offers.is_empty())
}

/// The lines that follow the arguments in a signature.
pub(super) fn lines(operation: &Operation) -> Vec<String> {
    let shapes: Vec<_> = OtherShape::of(operation).into_iter().map(OtherShape::name).collect();
    let mut lines = Vec::from_iter((!shapes.is_empty()).then(|| format!("body may also be {}", shapes.join(" or "))));
    lines.extend(choices(operation).map(|(name, offers)| argument(&name, &offers)));
    lines.extend(upload(operation).map(Into::into));
    lines
}

/// A hit names a choice only where the query names one of its offers, or where they are kinds of patch, which give one
/// body different meanings.
pub(super) fn briefs(operation: &Operation, asked: &Name) -> Vec<String> {
    let is_asked = |offer: &String| words(&subtype(offer)).first().is_some_and(|word| asked.mentions(word));
    let briefs = choices(operation).filter_map(|(name, offers)| {
        let are_patches = offers.iter().filter(|offer| offer.contains("patch")).count() > 1;
        (are_patches || offers[1..].iter().any(is_asked)).then(|| argument(&name, &offers))
    });
    briefs.collect()
}

/// `accept?: json|text/csv`
fn argument(name: &str, offers: &[String]) -> String {
    format!("{name}?: {}", first_few(offers.iter().map(|offer| MediaChoice::short(offer).into()), MOST_OFFERS, "|"))
}

/// How a file is given, if the operation takes one.
pub(super) fn upload(operation: &Operation) -> Option<&'static str> {
    let takes_file = operation.body.is_some()
        && operation
            .arguments
            .iter()
            .any(|argument| argument.schema.element().choices().iter().any(|one| one.is_binary()));
    takes_file.then_some("file = {name, text|base64}")
}
