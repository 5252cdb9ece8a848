//! One schema for what two validators of the same value demand together.

use std::mem::discriminant;

use super::{Field, Kind, Schema};
use crate::eval::Evaluator;

impl<'a> Schema<'a> {
    /// Where their types disagree, this one's is kept.
    pub fn combined(&self, ev: &Evaluator<'a>, other: &Self) -> Self {
        let kind = match (self.kind, other.kind) {
            (Kind::Any, kind) | (Kind::String, kind @ Kind::Enum(_)) | (Kind::Number, kind @ Kind::Integer) => kind,
            (Kind::Array(ours), Kind::Array(theirs)) => Kind::Array(ev.alloc(ours.combined(ev, theirs))),
            (Kind::Object { fields: ours, .. }, Kind::Object { fields: theirs, .. }) => {
                let both = theirs.iter().map(|field| match ours.iter().find(|it| it.name == field.name) {
                    Some(own) => Field { schema: ev.alloc(own.schema.combined(ev, field.schema)), ..*field },
                    None => *field,
                });
                self.extended(ev, &both.collect::<Vec<_>>()).kind
            }
            (kind, _) => kind,
        };
        let is_alike = matches!(other.kind, Kind::Any) || discriminant(&kind) == discriminant(&other.kind);
        Self {
            kind,
            optional: self.optional && other.optional,
            nullable: self.nullable && other.nullable,
            default: self.default.or(other.default),
            keywords: ev.slice(&[self.keywords, if is_alike { other.keywords } else { &[] }].concat()),
            description: self.description.or(other.description),
            notes: ev.slice(&[self.notes, other.notes].concat()),
            flaws: ev.slice(&[self.flaws, other.flaws].concat()),
            named: None,
            ..*self
        }
    }
}
