//! One model for what validators accept and what TypeScript types state.

mod combine;
mod infer;
mod pattern;

pub use pattern::escape;

use crate::eval::{Class, Deferred, Evaluator, Regex, Site, Value};

#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub kind: Kind<'a>,
    pub optional: bool,
    pub nullable: bool,
    /// Filled in when the value is absent. It may be unknown.
    pub default: Option<Value<'a>>,
    /// JSON Schema keywords, in the order that they were added.
    pub keywords: &'a [(&'a str, Value<'a>)],
    /// Set in code, as by `.describe()`. It is preferred to `comment`.
    pub description: Option<&'a str>,
    pub comment: Option<&'a str>,
    /// Said in addition: the comment on an enum's constant, and rules that have no keyword.
    pub notes: &'a [&'a str],
    /// Reported if the schema ends up in the document.
    pub flaws: &'a [Flaw<'a>],
    /// The declared schema whose structure this one still has.
    pub named: Option<&'a Named<'a>>,
    /// Whose methods it has. Absent for one that any library may take for its own.
    pub library: Option<&'static Library>,
    /// Made by an earlier version of its library, whose rules differ in places.
    pub is_legacy: bool,
}

/// Tells apart the schemas of libraries that give their methods the same names.
#[derive(PartialEq, Eq)]
pub struct Library(pub &'static str);

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Any,
    Never,
    Null,
    Boolean,
    Number,
    Integer,
    String,
    Date,
    File,
    /// One or more primitives.
    Enum(&'a [Value<'a>]),
    Array(&'a Schema<'a>),
    Tuple {
        items: &'a [&'a Schema<'a>],
        rest: Option<&'a Schema<'a>>,
    },
    Object {
        fields: &'a [Field<'a>],
        rest: Rest<'a>,
    },
    /// When `exhaustive`, every member of an enum `key` must be present.
    Record {
        key: &'a Schema<'a>,
        value: &'a Schema<'a>,
        exhaustive: bool,
    },
    Union {
        options: &'a [&'a Schema<'a>],
        discriminator: Option<&'a str>,
    },
    Intersection(&'a [&'a Schema<'a>]),
    /// Accepts `input` and turns it into `output`.
    Pipe {
        input: &'a Schema<'a>,
        output: &'a Schema<'a>,
    },
    Deferred(&'a Deferred<'a>),
    Function {
        returns: &'a Schema<'a>,
    },
    Instance(&'a Class<'a>),
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub schema: &'a Schema<'a>,
}

/// What an object does with properties that it does not list.
#[derive(Clone, Copy)]
pub enum Rest<'a> {
    Ignored,
    Refused,
    Typed(&'a Schema<'a>),
    /// Some of its fields could not be evaluated, so no property may be called unlisted.
    Unknown,
}

pub struct Named<'a> {
    pub name: &'a str,
    pub schema: Schema<'a>,
}

/// A way in which a schema says less than its source.
#[derive(Clone, Copy)]
pub struct Flaw<'a> {
    pub site: Site<'a>,
    pub reason: &'a str,
    /// Evaluation failed, as opposed to JSON Schema having no way to say it.
    pub is_unresolved: bool,
}

impl<'a> Schema<'a> {
    pub const ANY: &'a Self = &Self::of(Kind::Any);
    pub const STRING: &'a Self = &Self::of(Kind::String);
    pub const NUMBER: &'a Self = &Self::of(Kind::Number);
    pub const INTEGER: &'a Self = &Self::of(Kind::Integer);
    pub const BOOLEAN: &'a Self = &Self::of(Kind::Boolean);
    pub const DATE: &'a Self = &Self::of(Kind::Date);
    pub const ABSENT: &'a Self = &Self { optional: true, ..Self::of(Kind::Never) };

    pub const fn of(kind: Kind<'a>) -> Self {
        Self {
            kind,
            optional: false,
            nullable: false,
            default: None,
            keywords: &[],
            description: None,
            comment: None,
            notes: &[],
            flaws: &[],
            named: None,
            library: None,
            is_legacy: false,
        }
    }

    pub fn fields(&self) -> Option<&'a [Field<'a>]> {
        if let Kind::Object { fields, .. } = self.kind { Some(fields) } else { None }
    }

    /// Another structure, to which this one's name and prose no longer apply.
    pub fn changed(&self, kind: Kind<'a>) -> Self {
        Self { kind, named: None, description: None, comment: None, ..*self }
    }

    pub fn declared_as(&self, ev: &Evaluator<'a>, name: &'a str, comment: Option<&'a str>) -> Self {
        let commented = match self.kind {
            // It explains the values, so it is kept whatever a field says about itself.
            Kind::Enum(_) => Self { notes: ev.slice(&[comment.as_slice(), self.notes].concat()), ..*self },
            _ => Self { comment: comment.or(self.comment), ..*self },
        };
        if self.named.is_some() { commented } else { commented.renamed(ev, name) }
    }

    pub fn renamed(&self, ev: &Evaluator<'a>, name: &'a str) -> Self {
        let schema = Self { optional: false, nullable: false, default: None, named: None, ..*self };
        Self { named: Some(ev.alloc(Named { name, schema })), ..*self }
    }

    /// `inner` in the place of this deferred schema, with whatever was added to the latter.
    pub fn around(&self, ev: &Evaluator<'a>, inner: &'a Self) -> &'a Self {
        let is_bare = !self.optional
            && !self.nullable
            && self.default.is_none()
            && self.named.is_none()
            && self.description.or(self.comment).is_none()
            && self.keywords.len() + self.notes.len() + self.flaws.len() == 0;
        if is_bare {
            return inner;
        }
        ev.alloc(Self {
            optional: self.optional || inner.optional,
            nullable: self.nullable || inner.nullable,
            default: self.default.or(inner.default),
            keywords: ev.slice(&[inner.keywords, self.keywords].concat()),
            description: self.description.or(inner.description),
            comment: self.comment.or(inner.comment),
            notes: ev.slice(&[inner.notes, self.notes].concat()),
            flaws: ev.slice(&[inner.flaws, self.flaws].concat()),
            named: inner.named.or(self.named),
            ..*inner
        })
    }

    pub fn with(&self, ev: &Evaluator<'a>, keyword: &'a str, value: Value<'a>) -> Self {
        Self { keywords: ev.slice(&[self.keywords, &[(keyword, value)]].concat()), named: None, ..*self }
    }

    pub fn noting(&self, ev: &Evaluator<'a>, note: Option<&'a str>) -> Self {
        Self { notes: ev.slice(&[self.notes, note.as_slice()].concat()), ..*self }
    }

    /// With a rule that the document cannot express.
    pub fn inexact(&self, ev: &Evaluator<'a>, site: Site<'a>, reason: &str) -> Self {
        self.flawed(ev, Flaw { site, reason: ev.text(reason), is_unresolved: false })
    }

    /// [`Self::inexact`], for the function or keyword called `rule`.
    pub fn unexpressed(&self, ev: &Evaluator<'a>, site: Site<'a>, rule: &str) -> Self {
        self.inexact(ev, site, &format!("the rule in `{rule}` is not expressed in the schema"))
    }

    /// With a part, named by `what`, that `value` should have given and does not.
    pub fn lacking(&self, ev: &Evaluator<'a>, site: Site<'a>, what: &str, value: Value<'a>) -> Self {
        let reason = ev.text(&format!("{what} is left out: {}", ev.explain(value)));
        self.flawed(ev, Flaw { site, reason, is_unresolved: true })
    }

    fn flawed(&self, ev: &Evaluator<'a>, flaw: Flaw<'a>) -> Self {
        Self { flaws: ev.slice(&[self.flaws, &[flaw]].concat()), named: None, ..*self }
    }

    /// With a lower or upper bound (`min` or `max`) on whatever measures this kind of value.
    pub fn bounded(&self, ev: &Evaluator<'a>, site: Site<'a>, end: &str, bound: Value<'a>) -> Self {
        let keyword = match (self.kind, end) {
            (Kind::String, "min") => "minLength",
            (Kind::String, _) => "maxLength",
            (Kind::Array(_), "min") => "minItems",
            (Kind::Array(_), _) => "maxItems",
            (Kind::Number | Kind::Integer, "min") => "minimum",
            (Kind::Number | Kind::Integer, _) => "maximum",
            _ => return self.inexact(ev, site, "this bound has no JSON Schema keyword, and is left out"),
        };
        self.limited(ev, site, keyword, bound)
    }

    /// With a keyword whose value must be a known number.
    pub fn limited(&self, ev: &Evaluator<'a>, site: Site<'a>, keyword: &'a str, limit: Value<'a>) -> Self {
        match limit {
            Value::Number(number) if number.is_finite() => self.with(ev, keyword, limit),
            Value::Number(_) => *self,
            _ => self.lacking(ev, site, &format!("`{keyword}`"), limit),
        }
    }

    pub fn matching(&self, ev: &Evaluator<'a>, site: Site<'a>, regex: Value<'a>) -> Self {
        let Value::Regex(Regex { source, flags }) = regex else { return self.lacking(ev, site, "the pattern", regex) };
        match pattern::without_flags(source, flags) {
            Some(pattern) => self.with(ev, "pattern", Value::Str(ev.text(&pattern))),
            None => self.noting(ev, Some(ev.text(&format!("Must match /{source}/{flags}.")))).inexact(
                ev,
                site,
                "JSON Schema patterns have no flags, so this one is only described",
            ),
        }
    }

    /// An object with each field replaced or dropped. Anything else becomes unknown.
    pub fn with_fields(&self, ev: &Evaluator<'a>, change: impl Fn(&Field<'a>) -> Option<Self>) -> Self {
        let Kind::Object { fields, rest } = self.kind else { return self.changed(Kind::Any) };
        let changed: Vec<_> =
            fields.iter().filter_map(|it| Some(Field { name: it.name, schema: ev.alloc(change(it)?) })).collect();
        self.changed(Kind::Object { fields: ev.slice(&changed), rest })
    }

    /// An object with more fields, which replace those of the same names.
    pub fn extended(&self, ev: &Evaluator<'a>, more: &[Field<'a>]) -> Self {
        let (own, rest) =
            if let Kind::Object { fields, rest } = self.kind { (fields, rest) } else { (&[][..], Rest::Unknown) };
        let all: indexmap::IndexMap<_, _> = own.iter().chain(more).map(|field| (field.name, *field)).collect();
        Self {
            optional: false,
            ..self.changed(Kind::Object { fields: ev.slice(&Vec::from_iter(all.into_values())), rest })
        }
    }

    /// An object with another rule for unlisted properties.
    pub fn with_rest(&self, rest: Rest<'a>) -> Self {
        match self.kind {
            Kind::Object { rest: Rest::Unknown, .. } => *self,
            Kind::Object { fields, .. } => Self { kind: Kind::Object { fields, rest }, named: None, ..*self },
            _ => *self,
        }
    }

    /// The enum of an object's field names.
    pub fn keys(&self, ev: &Evaluator<'a>) -> Self {
        match self.kind {
            Kind::Object { fields: fields @ [_, ..], rest: Rest::Ignored | Rest::Refused } => {
                Self::of(Kind::Enum(ev.slice(&fields.iter().map(|field| Value::Str(field.name)).collect::<Vec<_>>())))
            }
            _ => *Self::STRING,
        }
    }

    /// Followed by a conversion into `output`.
    pub fn piped(&self, ev: &Evaluator<'a>, output: &'a Self) -> Self {
        let input = ev.alloc(Self { description: None, comment: None, notes: &[], ..*self });
        Self { kind: Kind::Pipe { input, output }, nullable: false, keywords: &[], flaws: &[], named: None, ..*self }
    }
}

/// Building schemas from evaluated arguments, as every schema library needs to.
impl<'a> Evaluator<'a> {
    pub fn schema(&self, schema: Schema<'a>) -> Value<'a> {
        // Its default and its examples are written when the document is.
        self.keep_leftovers();
        Value::Schema(self.alloc(schema))
    }

    /// The schema that `value` is. If it is not known to be one, a schema that accepts anything and says why.
    pub fn schema_in(&self, value: Value<'a>, site: Site<'a>) -> &'a Schema<'a> {
        match self.present(value) {
            Value::Schema(schema) => schema,
            Value::Either(each @ [_, ..]) if each.iter().all(|it| matches!(it, Value::Schema(_))) => {
                let options: Vec<_> = each.iter().map(|&option| self.schema_in(option, site)).collect();
                let optional = options.iter().any(|option| option.optional || option.default.is_some());
                self.alloc(Schema {
                    optional,
                    ..Schema::of(Kind::Union { options: self.slice(&options), discriminator: None })
                })
            }
            other if let Some(schema) = self.ask(|package| package.schema_for(other, site)) => schema,
            _ => self.alloc(Schema { optional: true, ..Schema::ANY.lacking(self, site, "this schema", value) }),
        }
    }

    /// A schema made by `build` from a list of schemas, if the list is known.
    pub fn schema_of_list(
        &self,
        list: Value<'a>,
        site: Site<'a>,
        build: impl FnOnce(&'a [&'a Schema<'a>]) -> Kind<'a>,
    ) -> Schema<'a> {
        match list.exact_items() {
            Some(items) => {
                Schema::of(build(self.slice(&items.into_iter().map(|it| self.schema_in(it, site)).collect::<Vec<_>>())))
            }
            None => Schema::ANY.lacking(self, site, "this list of schemas", list),
        }
    }

    /// The object schema for `{ name: schema }`, with the comment on each property.
    pub fn object_schema(&self, shape: Value<'a>, site: Site<'a>) -> Schema<'a> {
        let (entries, unknown) = self.entries(shape);
        let fields = entries.into_iter().map(|(name, property)| {
            let schema = match property.value {
                Value::Function(getter) if property.is_getter => self.deferred_schema(getter),
                // Spread in under a condition.
                Value::Either(each) if each.iter().any(|it| it.is_nullish()) => {
                    self.alloc(Schema { optional: true, ..*self.schema_in(property.value, site) })
                }
                value => self.schema_in(value, property.site.unwrap_or(site)),
            };
            let comment = property.site.and_then(Site::comment).map(|comment| self.text(&comment));
            Field { name, schema: if comment.is_some() { self.alloc(Schema { comment, ..*schema }) } else { schema } }
        });
        let fields = self.slice(&fields.collect::<Vec<_>>());
        match unknown {
            None => Schema::of(Kind::Object { fields, rest: Rest::Ignored }),
            Some(source) => Schema::of(Kind::Object { fields, rest: Rest::Unknown }).lacking(
                self,
                site,
                "part of this object",
                source,
            ),
        }
    }

    /// The reverse of [`Self::object_schema`].
    pub fn shape_of(&self, schema: &'a Schema<'a>) -> Value<'a> {
        let Kind::Object { fields, rest } = self.resolved(schema).kind else { return Value::Unknown };
        let shape = self.object(fields.iter().map(|field| (field.name, Value::Schema(field.schema))));
        shape.rest.set(matches!(rest, Rest::Unknown).then_some(Value::Unknown));
        Value::Object(shape)
    }

    /// The enum of an array's items or an object's values, with the comment on that constant.
    pub fn enum_of(&self, constant: Value<'a>) -> Option<Schema<'a>> {
        let values = match self.entries(constant) {
            (entries, None) if matches!(constant, Value::Object(_)) => {
                entries.into_iter().map(|(_, it)| it.value).collect()
            }
            _ => constant.exact_items()?,
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut distinct = Vec::new();
        for value in values {
            if seen.insert((std::mem::discriminant(&value), value.to_text()?)) {
                distinct.push(value);
            }
        }
        let kind = if distinct.is_empty() { Kind::Never } else { Kind::Enum(self.slice(&distinct)) };
        Some(Schema::of(kind).noting(self, constant.comment()))
    }

    /// [`Self::enum_of`], or else `otherwise` and a gap.
    pub fn enum_schema(&self, constant: Value<'a>, otherwise: &Schema<'a>, site: Site<'a>) -> Schema<'a> {
        self.enum_of(constant).unwrap_or_else(|| {
            let cause = self.items(constant).0.into_iter().find(|item| !item.is_primitive()).unwrap_or(constant);
            otherwise.lacking(self, site, "the list of allowed values", cause)
        })
    }
}
