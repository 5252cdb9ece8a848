//! `allOf`: what two schemas say together.
//!
//! Where they contradict each other the result is the more lenient reading, since authors use `allOf`
//! for inheritance and the API, not the document, has the last word.

use std::collections::HashSet;
use std::sync::Arc;

use crate::schema::{Extra, Facts, Link, Type};

impl Link {
    pub(super) fn and(self, other: &Self) -> Self {
        match (&self, other) {
            (Self::At(a), Self::At(b)) if a == b => self,
            _ if self.depth().max(other.depth()) >= 8 => self,
            _ => Self::Both(Arc::new([self, other.clone()])),
        }
    }

    /// Bounded by [`Self::and`], or diamond inheritance would double the work at each level.
    fn depth(&self) -> usize {
        match self {
            Self::Both(both) => 1 + both[0].depth().max(both[1].depth()),
            _ => 0,
        }
    }
}

impl Facts {
    /// Whether [`Self::and`] would say more of a value than `other` does alone.
    pub(crate) fn adds_to(&self, other: &Self) -> bool {
        (other.types.is_empty() && !self.types.is_empty())
            || self.has_properties()
            || self.items.is_some()
            || !self.required.is_empty()
            || !self.values.is_empty()
    }

    /// Both together. This one's description and limits come first.
    pub(crate) fn and(mut self, other: &Self) -> Self {
        let shared: Vec<_> = self.types.iter().copied().filter(|kind| other.is(*kind)).collect();
        if !shared.is_empty() {
            self.types = shared;
        } else if self.types.is_empty() || other.types != [Type::Object] && !other.types.is_empty() {
            self.types.clone_from(&other.types);
        }
        if self.values.is_empty() {
            self.values.clone_from(&other.values);
        } else {
            let theirs: HashSet<_> = other.values.iter().collect();
            if self.values.iter().any(|value| theirs.contains(value)) {
                self.values.retain(|value| theirs.contains(value));
            }
        }
        if self.description.is_empty() {
            self.description.clone_from(&other.description);
        }

        self.nullable |= other.nullable;
        self.values_are_open |= other.values_are_open;
        self.read_only |= other.read_only;
        self.write_only |= other.write_only;
        self.deprecated |= other.deprecated;
        fill(&mut self.title, &other.title);
        fill(&mut self.format, &other.format);
        fill(&mut self.content_type, &other.content_type);
        fill(&mut self.discriminator, &other.discriminator);
        fill(&mut self.default, &other.default);
        fill(&mut self.example, &other.example);
        fill(&mut self.pattern, &other.pattern);
        fill(&mut self.minimum, &other.minimum);
        fill(&mut self.maximum, &other.maximum);
        fill(&mut self.min_length, &other.min_length);
        fill(&mut self.max_length, &other.max_length);
        fill(&mut self.min_items, &other.min_items);
        fill(&mut self.max_items, &other.max_items);

        let known: HashSet<_> = self.required.iter().collect();
        let newly_required: Vec<_> = other.required.iter().filter(|name| !known.contains(name)).cloned().collect();
        self.required.extend(newly_required);
        for (name, link) in &other.properties {
            // The later schema refines the earlier one, so its words come first.
            let merged = self.properties.get(name).map_or_else(|| link.clone(), |earlier| link.clone().and(earlier));
            self.properties.insert(name.clone(), merged);
        }
        if matches!(self.extra, Extra::Unstated) || matches!(other.extra, Extra::Allowed(_)) {
            self.extra = other.extra.clone();
        }
        self.items = match (self.items.take(), &other.items) {
            (Some(own), Some(theirs)) => Some(own.and(theirs)),
            (own, theirs) => own.or_else(|| theirs.clone()),
        };
        if self.variants.is_empty() {
            self.variants.clone_from(&other.variants);
        } else if other.is_union() {
            let theirs = Link::Made(Self { variants: other.variants.clone(), ..Self::default() }.into());
            self.variants = self.variants.into_iter().map(|own| own.and(&theirs)).collect();
        }
        self
    }
}

fn fill<T: Clone>(own: &mut Option<T>, theirs: &Option<T>) {
    if own.is_none() {
        own.clone_from(theirs);
    }
}
