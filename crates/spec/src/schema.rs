//! A schema with its references followed and its `allOf` merged, one level at a time.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Number, Value};

use crate::document::{Document, Span};
use crate::lower::{self, Discriminator};

/// Unions are flattened up to this many members; the rest stand as one member that takes anything.
const MAX_CHOICES: usize = 256;

/// A handle on one schema. Its children are lowered when they are asked for, so recursion costs nothing.
#[derive(Clone)]
pub struct Schema {
    document: Arc<Document>,
    facts: Arc<Facts>,
}

/// What a schema says of a value.
#[derive(Clone, Default)]
pub struct Facts {
    /// Empty when any type will do.
    pub types: Vec<Type>,
    pub nullable: bool,
    pub format: Option<String>,
    /// The media type of a string's content.
    pub content_type: Option<String>,
    pub title: Option<String>,
    pub description: String,
    /// The `enum` or `const`.
    pub values: Vec<Value>,
    /// Whether `values` are only the known ones.
    pub values_are_open: bool,
    pub default: Option<Value>,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    pub min_items: Option<u64>,
    pub max_items: Option<u64>,
    pub pattern: Option<String>,
    pub read_only: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub required: Vec<String>,
    pub(crate) example: Option<Span>,
    pub(crate) properties: IndexMap<String, Link>,
    pub(crate) extra: Extra<Link>,
    pub(crate) items: Option<Link>,
    pub(crate) variants: Vec<Link>,
    pub(crate) discriminator: Option<Span>,
}

/// The way to a child schema.
#[derive(Clone)]
pub(crate) enum Link {
    At(Span),
    Made(Arc<Facts>),
    Both(Arc<[Link; 2]>),
}

impl Link {
    /// A schema that takes any value.
    pub fn any() -> Self {
        Self::Made(Arc::default())
    }

    fn hash_target(&self, state: &mut DefaultHasher) {
        match self {
            Self::At(span) => span.hash(state),
            Self::Made(facts) => Arc::as_ptr(facts).hash(state),
            Self::Both(both) => both.iter().for_each(|link| link.hash_target(state)),
        }
    }
}

/// A JSON type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

/// A number's minimum or maximum.
#[derive(Clone, Debug)]
pub struct Bound {
    pub value: Number,
    pub exclusive: bool,
}

/// What an object says of properties that it does not name.
#[derive(Clone, Default)]
pub enum Extra<T = Schema> {
    #[default]
    Unstated,
    Refused,
    Allowed(T),
}

/// Requests leave out `readOnly` properties, and responses `writeOnly` ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Request,
    Response,
}

/// A named property of an object.
#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub required: bool,
    pub schema: Schema,
}

impl Type {
    pub const ALL: [Self; 7] =
        [Self::String, Self::Integer, Self::Number, Self::Boolean, Self::Array, Self::Object, Self::Null];

    /// JSON Schema's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Array => "array",
            Self::Object => "object",
            Self::Null => "null",
        }
    }
}

impl Facts {
    /// Whether this type is among the stated ones.
    pub fn is(&self, kind: Type) -> bool {
        self.types.contains(&kind)
    }

    /// Whether the value is the content of a file.
    pub fn is_binary(&self) -> bool {
        self.format.as_deref() == Some("binary")
    }

    /// Whether it names any property, those of a union's members aside.
    pub fn has_properties(&self) -> bool {
        !self.properties.is_empty()
    }

    /// In the document's order, inherited ones first.
    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.properties.keys().map(String::as_str)
    }

    /// Whether it has members; see [`Schema::choices`].
    pub fn is_union(&self) -> bool {
        !self.variants.is_empty()
    }

    /// Whether `{}` is the only value.
    pub(crate) fn is_empty_object(&self) -> bool {
        matches!(self.extra, Extra::Refused) && !self.has_properties() && !self.is_union()
    }
}

impl Deref for Schema {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}

impl Schema {
    /// One that takes any value, for what no document declares.
    pub fn any() -> Self {
        Self { document: Arc::new(Document::new(String::new().into(), Default::default())), facts: Arc::default() }
    }

    pub(crate) fn new(document: &Arc<Document>, link: &Link) -> Self {
        Self { document: Arc::clone(document), facts: lower::facts(document, link) }
    }

    fn child(&self, link: &Link) -> Self {
        Self::new(&self.document, link)
    }

    pub(crate) fn made(&self, facts: Facts) -> Self {
        self.child(&Link::Made(facts.into()))
    }

    /// The same object, where this property may be left out.
    pub fn without_need_for(&self, name: &str) -> Self {
        let mut facts = Facts::clone(self);
        facts.required.retain(|required| required != name);
        self.made(facts)
    }

    /// Whether both are the same place in the document, which is how recursion shows.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.facts, &other.facts)
    }

    /// Equal for schemas that hold the same fields, members, items and values, whatever else they say, as two references
    /// with their own descriptions do. It can be compared only while both schemas are kept.
    pub fn contents_id(&self) -> u64 {
        let mut state = DefaultHasher::new();
        let Facts { properties, variants, items, extra, required, values, .. } = &*self.facts;
        (Arc::as_ptr(&self.document), required, values, variants.len(), items.is_some()).hash(&mut state);
        properties.keys().for_each(|name| name.hash(&mut state));
        let extra = if let Extra::Allowed(link) = extra { Some(link) } else { None };
        properties.values().chain(variants).chain(items).chain(extra).for_each(|link| link.hash_target(&mut state));
        state.finish()
    }

    /// Its `example`, or the first of its `examples`.
    pub fn example(&self) -> Option<Value> {
        self.document.at(self.facts.example?).value()
    }

    /// The schema of a named property.
    pub fn property(&self, name: &str) -> Option<Self> {
        self.properties.get(name).map(|link| self.child(link))
    }

    /// The schema of an array's items.
    pub fn items(&self) -> Option<Self> {
        self.facts.items.as_ref().map(|link| self.child(link))
    }

    /// What it says of properties that it does not name.
    pub fn extra(&self) -> Extra {
        match &self.facts.extra {
            Extra::Unstated => Extra::Unstated,
            Extra::Refused => Extra::Refused,
            Extra::Allowed(link) => Extra::Allowed(self.child(link)),
        }
    }

    /// The description, with those that stand on a union's plain members or on an array's items.
    pub fn meaning(&self) -> String {
        const MOST_PARTS: usize = 30;
        let mut meaning = self.description.clone();
        let members = self.variants.iter().take(MOST_PARTS).map(|link| self.child(link));
        for part in members.chain([self.clone()]).flat_map(|member| [member.items(), Some(member)]).flatten() {
            let is_wanted =
                !part.values.is_empty() || self.description.is_empty() && !(self.is_union() && part.has_properties());
            if is_wanted && !meaning.contains(&part.description) {
                let label = match part.values.as_slice() {
                    [only] => format!("{only}: "),
                    _ => String::new(),
                };
                meaning = format!("{meaning} {label}{}", part.description).trim_start().to_owned();
            }
        }
        meaning
    }

    /// The members of a union, each with what the union itself says and none a union again; else just this schema.
    pub fn choices(&self) -> Vec<Self> {
        if !self.is_union() {
            return vec![self.clone()];
        }
        // `seen` holds on to each union, or a later one could be given its address.
        let (mut choices, mut seen) = (vec![], HashMap::new());
        let mut pending = vec![self.clone()];
        while let Some(schema) = pending.pop() {
            if !schema.is_union() {
                choices.push(schema);
                continue;
            }
            let common = Facts { variants: vec![], title: None, description: String::new(), ..Facts::clone(&schema) };
            if choices.len() + pending.len() > MAX_CHOICES || seen.len() > MAX_CHOICES {
                choices.push(self.made(Facts { extra: Extra::Allowed(Link::any()), ..common }));
                continue;
            }
            for variant in schema.variants.iter().rev().map(|link| lower::facts(&self.document, link)) {
                // A union that holds itself adds nothing.
                if variant.is_union() && seen.insert(Arc::as_ptr(&variant), Arc::clone(&variant)).is_some() {
                    continue;
                }
                pending.push(match common.adds_to(&variant) {
                    true => self.made(common.clone().and(&variant)),
                    false => self.child(&Link::Made(variant)),
                });
            }
        }
        if choices.is_empty() { vec![self.made(Facts::default())] } else { choices }
    }

    fn discriminator(&self) -> Option<Discriminator<'_>> {
        Discriminator::at(&self.document, self.facts.discriminator?)
    }

    /// This schema as an object's discriminating field narrows it. `field` gives the object's fields.
    pub fn subtype<'v>(&self, field: impl FnOnce(&str) -> Option<&'v Value>) -> Option<Self> {
        let discriminator = self.discriminator()?;
        let tag = field(&discriminator.property)?;
        let name = tag.as_str()?;
        let at = |span| self.child(&Link::At(span));
        let is_kin = |named: &Self| match self.is_union() {
            true => self.variants.iter().any(|link| self.child(link).is_same(named)),
            false => named.facts.discriminator == self.facts.discriminator,
        };
        let subtype = discriminator.mapped(name).map(at).or_else(|| discriminator.named(name).map(at).filter(is_kin));
        // A mapping is sometimes wrong, and the subtype's own word counts for more.
        let agrees = |subtype: &Self| {
            subtype
                .property(&discriminator.property)
                .is_none_or(|own| own.values.is_empty() || own.values.contains(tag))
        };
        let base = Facts { variants: vec![], ..Facts::clone(self) };
        match subtype.filter(agrees) {
            Some(subtype) => Some(self.made(base.and(&subtype))),
            None if self.is_union() => None,
            // A subtype that cannot be found may have any fields.
            None => Some(self.made(Facts { extra: Extra::Allowed(Link::any()), ..base })),
        }
    }

    /// Gives a union's discriminating field the values that only its mapping lists.
    fn list_tags(&self, fields: &mut [Field]) {
        let Some(discriminator) = self.discriminator().filter(|_| self.is_union()) else { return };
        let is_unlisted = |field: &Field| field.schema.choices().iter().all(|form| form.values.is_empty());
        if let Some(field) = fields.iter_mut().find(|field| field.name == discriminator.property && is_unlisted(field))
        {
            let form = field.schema.choices().swap_remove(0);
            field.schema =
                self.made(Facts { values: discriminator.tags(), values_are_open: true, ..Facts::clone(&form) });
        }
    }

    /// Whether every value is an object, `null` aside.
    pub(crate) fn is_only_object(&self) -> bool {
        self.choices().iter().all(|choice| choice.types == [Type::Object] || choice.types == [Type::Null])
    }

    /// An object's properties. Of a union, those of all its objects: required where all require them.
    pub fn fields(&self, side: Side) -> Vec<Field> {
        let objects: Vec<_> = self.choices().into_iter().filter(|choice| choice.is(Type::Object)).collect();
        let mut forms: IndexMap<&str, Vec<Self>> = IndexMap::new();
        for (name, link) in objects.iter().flat_map(|object| &object.properties) {
            let (form, known) = (self.child(link), forms.entry(name).or_default());
            let is_hidden = if side == Side::Request { form.read_only } else { form.write_only };
            if !is_hidden && !known.iter().any(|other| other.is_same(&form)) {
                known.push(form);
            }
        }
        let required: Vec<HashSet<_>> =
            objects.iter().map(|object| object.required.iter().map(|name| &**name).collect()).collect();
        let fields = forms.into_iter().filter_map(|(name, forms)| {
            let schema = match forms.as_slice() {
                [] => return None,
                [only] => only.clone(),
                several => self.made(Facts {
                    description: several.iter().map(Self::meaning).find(|text| !text.is_empty()).unwrap_or_default(),
                    variants: several.iter().map(|form| Link::Made(Arc::clone(&form.facts))).collect(),
                    ..Facts::default()
                }),
            };
            Some(Field { name: name.to_owned(), required: required.iter().all(|names| names.contains(name)), schema })
        });
        let mut fields: Vec<_> = fields.collect();
        self.list_tags(&mut fields);
        fields
    }

    /// The schema of the records within: through arrays, or else this one.
    pub fn element(&self) -> Self {
        let mut element = self.clone();
        // The bound ends arrays that hold themselves.
        for _ in 0..4 {
            match element.choices().iter().find_map(Self::items) {
                Some(items) => element = items,
                None => break,
            }
        }
        element
    }
}
