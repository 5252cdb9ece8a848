//! The type of an evaluated value, as JSON would carry it.

use indexmap::IndexMap;

use super::{Field, Kind, Rest, Schema};
use crate::eval::{Evaluator, Foreign, Object, Site, Value};

const MAX_DEPTH: usize = 10;
/// Values looked at for one type. Objects may refer to each other in circles.
const MAX_NODES: usize = 2_000;

impl<'a> Evaluator<'a> {
    /// Literals count as their type alone: the same code may well produce other values.
    pub fn type_of(&self, value: Value<'a>) -> &'a Schema<'a> {
        Inference { ev: self, nodes_left: MAX_NODES }.infer(value, 0)
    }

    /// `A | B`.
    pub fn union_of(&self, options: impl IntoIterator<Item = &'a Schema<'a>>) -> &'a Schema<'a> {
        self.join(options.into_iter().collect(), 0)
    }

    /// Like [`Self::union_of`], but objects without a name become one object in which some fields are optional.
    pub fn merged(&self, options: Vec<&'a Schema<'a>>) -> &'a Schema<'a> {
        self.join(options, MAX_DEPTH)
    }

    fn join(&self, options: Vec<&'a Schema<'a>>, merge_depth: usize) -> &'a Schema<'a> {
        if let [only] = options[..] {
            return only;
        }
        let (mut optional, mut nullable) = (false, false);
        let mut kept: Vec<&'a Schema<'a>> = Vec::new();
        for option in options.into_iter().map(|option| self.resolved(option)) {
            optional |= option.optional;
            nullable |= option.nullable || matches!(option.kind, Kind::Null);
            match option.kind {
                Kind::Any => return Schema::ANY,
                Kind::Never | Kind::Null => {}
                _ => {
                    match kept.iter_mut().find_map(|earlier| Some((self.unify(earlier, option, merge_depth)?, earlier)))
                    {
                        Some((both, earlier)) => *earlier = both,
                        None => kept.push(option),
                    }
                }
            }
        }
        let whole = match kept[..] {
            [] if nullable => return self.alloc(Schema { optional, ..Schema::of(Kind::Null) }),
            [] => Schema::of(Kind::Never),
            [only] if (only.optional, only.nullable) == (optional, nullable) => return only,
            [only] => *only,
            _ => Schema::of(Kind::Union { options: self.slice(&kept), discriminator: None }),
        };
        self.alloc(Schema { optional, nullable, ..whole })
    }

    /// One schema that covers both, where there is a natural one.
    fn unify(&self, a: &'a Schema<'a>, b: &'a Schema<'a>, depth: usize) -> Option<&'a Schema<'a>> {
        let same_name = a.named.zip(b.named).is_some_and(|(a, b)| std::ptr::eq(a, b));
        let all = |values: &[Value<'a>], of: Value<'a>| values.iter().all(|value| value.widened().is_same(of));
        let kind = match (a.kind, b.kind) {
            _ if std::ptr::eq(a, b) || same_name => return Some(a),
            (Kind::Enum(a), Kind::Enum(b)) => {
                let new = b.iter().filter(|value| !a.iter().any(|known| known.is_same(**value)));
                Kind::Enum(self.slice(&a.iter().chain(new).copied().collect::<Vec<_>>()))
            }
            (Kind::String, Kind::Enum(values)) | (Kind::Enum(values), Kind::String) if all(values, Value::STRING) => {
                Kind::String
            }
            (Kind::Boolean, Kind::Enum(values)) | (Kind::Enum(values), Kind::Boolean)
                if all(values, Value::BOOLEAN) =>
            {
                Kind::Boolean
            }
            (Kind::String, Kind::String | Kind::Date) | (Kind::Date, Kind::String) => Kind::String,
            (Kind::Date, Kind::Date) | (Kind::Boolean, Kind::Boolean) | (Kind::Integer, Kind::Integer) => a.kind,
            (Kind::Number | Kind::Integer, Kind::Number | Kind::Integer) => Kind::Number,
            _ if depth == 0 => return None,
            (Kind::Array(a), Kind::Array(b)) => Kind::Array(self.join(vec![a, b], depth - 1)),
            (Kind::Object { fields: ours, .. }, Kind::Object { fields: theirs, .. })
                if a.named.or(b.named).is_none() =>
            {
                let mut all: IndexMap<&str, Vec<_>> = IndexMap::new();
                ours.iter().chain(theirs).for_each(|field| all.entry(field.name).or_default().push(field.schema));
                let fields = all.into_iter().map(|(name, mut options)| {
                    options.resize(2, Schema::ABSENT);
                    Field { name, schema: self.join(options, depth - 1) }
                });
                Kind::Object { fields: self.slice(&fields.collect::<Vec<_>>()), rest: Rest::Ignored }
            }
            _ => return None,
        };
        Some(match kind {
            Kind::String => Schema::STRING,
            Kind::Number => Schema::NUMBER,
            Kind::Boolean => Schema::BOOLEAN,
            _ => self.alloc(Schema::of(kind)),
        })
    }
}

struct Inference<'e, 'a> {
    ev: &'e Evaluator<'a>,
    nodes_left: usize,
}

impl<'a> Inference<'_, 'a> {
    fn infer(&mut self, value: Value<'a>, depth: usize) -> &'a Schema<'a> {
        let ev = self.ev;
        self.nodes_left = self.nodes_left.saturating_sub(1);
        if depth > MAX_DEPTH || self.nodes_left == 0 {
            return Schema::ANY;
        }
        let stated = value.notes().and_then(|notes| notes.stated.get()).map(|stated| ev.resolved(stated));
        let kind = match (value, stated.map(|stated| (stated, stated.kind))) {
            (Value::Object(_), Some((stated, Kind::Object { fields: [_, ..], .. }))) => {
                return ev.alloc(Schema { optional: false, nullable: false, ..*stated });
            }
            (Value::Array(_), Some((_, Kind::Array(item)))) if !matches!(ev.resolved(item).kind, Kind::Any) => {
                Kind::Array(item)
            }
            (Value::Undefined | Value::Function(_), _) => return Schema::ABSENT,
            (Value::Null, _) => Kind::Null,
            (Value::Bool(_) | Value::Number(_) | Value::Str(_), _) => return self.infer(value.widened(), depth),
            (Value::Typed(schema), _) => return schema,
            (Value::Either(each @ [_, ..]), _) => {
                let data = each.iter().filter(|it| !matches!(it, Value::Response));
                return ev.merged(data.map(|&it| self.infer(it, depth)).collect());
            }
            (Value::Array(array), _) if !array.is_set => {
                let items = array.items.borrow().clone();
                Kind::Array(ev.merged(items.into_iter().map(|item| self.infer(item, depth + 1)).collect()))
            }
            (Value::Object(object), _) if object.class.get().is_none() => self.object(object, depth),
            (Value::Native(native), _) => return native.data_type().unwrap_or(Schema::ANY),
            (Value::Object(object), _) if let Some(Value::Class(class)) = object.class.get() => {
                match ev.class_schema(class) {
                    Some(Schema { kind: Kind::Object { fields: [_, ..], .. }, .. }) => Kind::Instance(class),
                    _ if class.parent.is_none() => self.object(object, depth),
                    _ => return Schema::ANY,
                }
            }
            (Value::Foreign(Foreign { package: "", name: "stringify", .. }), _) => Kind::String,
            _ => return Schema::ANY,
        };
        ev.alloc(Schema::of(kind))
    }

    fn object(&mut self, object: &'a Object<'a>, depth: usize) -> Kind<'a> {
        let ev = self.ev;
        let fields = ev.entries(Value::Object(object)).0.into_iter().map(|(name, property)| {
            let schema = self.infer(ev.member(Value::Object(object), name), depth + 1);
            let comment = property.site.and_then(Site::comment).map(|it| ev.text(&it));
            Field { name, schema: if comment.is_some() { ev.alloc(Schema { comment, ..*schema }) } else { schema } }
        });
        Kind::Object { fields: ev.slice(&fields.collect::<Vec<_>>()), rest: Rest::Ignored }
    }
}
