//! ArkType, whose definitions are strings, objects and tuples, and whose types are called to validate.

mod syntax;

use syntax::{bounded, keyword, union};

use crate::eval::schema::{Field, Kind, Library, Rest, Schema};
use crate::eval::{Call, Foreign, Package, Site, Value};
use crate::exchange::Tracer;

static ARKTYPE: Library = Library("arktype");
const MAX_DEPTH: usize = 24;

pub struct ArkType<'a> {
    cx: &'a Tracer<'a>,
}

impl<'a> Package<'a> for ArkType<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier == ARKTYPE.0
    }

    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        let is_ours = owner.package == ARKTYPE.0 && owner.name == "type";
        is_ours.then(|| keyword(self.cx, name, owner.importer.site()))?.map(|schema| self.made(schema))
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site) = (self.cx, call.site);
        let all = || cx.array(call.args.to_vec(), true);
        let each = || call.args.iter().map(|it| self.read(*it, site, 0)).collect::<Vec<_>>();
        Some(self.made(match (callee.package == ARKTYPE.0).then_some(callee.name)? {
            "type" | "raw" => self.read(if call.args.len() > 1 { all() } else { call.arg(0) }, site, 0),
            "enumerated" | "unit" => cx.enum_schema(all(), Schema::ANY, site),
            "valueOf" => cx.enum_schema(call.arg(0), Schema::ANY, site),
            "or" => union(cx, &each()),
            "and" | "merge" => each().into_iter().reduce(|all, next| self.operate(&all, callee.name, &next))?,
            _ => return None,
        }))
    }

    fn schema_method(&'a self, schema: &'a Schema<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        if schema.library != Some(&ARKTYPE) {
            return None;
        }
        let is_listed = |key| call.args.iter().any(|it| it.as_str() == Some(key));
        let bound = |comparator| bounded(cx, schema, comparator, first, site);
        Some(self.made(match name {
            "assert" | "from" => return Some(cx.parse(schema, first, "TraversalError", site)),
            "" | "allows" => {
                cx.try_parse(schema, first);
                return Some(if name.is_empty() { Value::Typed(schema) } else { Value::BOOLEAN });
            }
            "toJsonSchema" | "brand" | "readonly" | "configure" | "as" => *schema,
            "or" | "and" | "merge" | "to" => self.operate(schema, name, &self.read(first, site, 0)),
            "pipe" => schema.piped(cx, Schema::ANY),
            "array" => Schema::of(Kind::Array(schema)),
            "optional" => Schema { optional: true, ..*schema },
            "default" => Schema { default: Some(first), ..*schema },
            "describe" => Schema { description: first.as_str(), ..*schema },
            "partial" | "required" => {
                schema.with_fields(cx, |it| Some(Schema { optional: name == "partial", ..*it.schema }))
            }
            "pick" | "omit" => {
                schema.with_fields(cx, |it| (is_listed(it.name) == (name == "pick")).then_some(*it.schema))
            }
            "get" if let Value::Str(key) = first => *cx.schema_in(cx.member(cx.shape_of(schema), key), site),
            "keyof" => schema.keys(cx),
            "onUndeclaredKey" | "onDeepUndeclaredKey" => schema.with_rest(rest_of(first)),
            "matching" => schema.matching(cx, site, first),
            "divisibleBy" => schema.limited(cx, site, "multipleOf", first),
            "atLeast" | "atLeastLength" => bound(">="),
            "atMost" | "atMostLength" => bound("<="),
            "moreThan" | "moreThanLength" => bound(">"),
            "lessThan" | "lessThanLength" => bound("<"),
            "exactlyLength" => bound("=="),
            _ => schema.unexpressed(cx, site, name),
        }))
    }
}

impl<'a> ArkType<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { cx }
    }

    fn made(&self, schema: Schema<'a>) -> Value<'a> {
        self.cx.schema(Schema { library: Some(&ARKTYPE), ..schema })
    }

    fn read(&self, definition: Value<'a>, site: Site<'a>, depth: usize) -> Schema<'a> {
        let cx = self.cx;
        match definition {
            _ if depth > MAX_DEPTH || cx.is_spent() => *Schema::ANY,
            Value::Str(text) => syntax::parse(cx, text, site),
            Value::Regex(_) => Schema::STRING.matching(cx, site, definition),
            Value::Object(_) => self.object(definition, site, depth + 1),
            Value::Function(function) => *cx.deferred_schema(function),
            _ if let Some(items) = definition.exact_items() => self.tuple(&items, site, depth + 1),
            _ => *cx.schema_in(definition, site),
        }
    }

    fn object(&self, definition: Value<'a>, site: Site<'a>, depth: usize) -> Schema<'a> {
        let cx = self.cx;
        let (entries, unknown) = cx.entries(definition);
        let (mut base, mut fields) = (Schema::of(Kind::Object { fields: &[], rest: Rest::Ignored }), vec![]);
        for (key, property) in entries {
            let read = || self.read(property.value, property.site.unwrap_or(site), depth);
            match key {
                "+" => base = base.with_rest(rest_of(property.value)),
                "..." => base = self.operate(&base, "merge", &read()),
                _ if key.starts_with('[') => base = base.with_rest(Rest::Typed(cx.alloc(read()))),
                _ => {
                    let (schema, comment) = (read(), property.site.and_then(Site::comment).map(|it| cx.text(&it)));
                    let (optional, comment) = (schema.optional || key.ends_with('?'), comment.or(schema.comment));
                    fields.push(Field {
                        name: key.trim_end_matches('?'),
                        schema: cx.alloc(Schema { optional, comment, ..schema }),
                    });
                }
            }
        }
        let object = base.extended(cx, &fields);
        unknown
            .map_or(object, |source| object.with_rest(Rest::Unknown).lacking(cx, site, "part of this object", source))
    }

    /// An expression such as `[A, "|", B]`, or else a tuple.
    fn tuple(&self, items: &[Value<'a>], site: Site<'a>, depth: usize) -> Schema<'a> {
        let cx = self.cx;
        let read = |definition| self.read(definition, site, depth);
        match *items {
            [Value::Str("==="), ..] => cx.enum_schema(cx.array(items[1..].to_vec(), true), Schema::ANY, site),
            [Value::Str("keyof"), object] => read(object).keys(cx),
            [Value::Str("instanceof"), ..] => Schema::ANY.unexpressed(cx, site, "instanceof"),
            [item, Value::Str("[]")] => Schema::of(Kind::Array(cx.alloc(read(item)))),
            [inner, Value::Str("?")] => Schema { optional: true, ..read(inner) },
            [inner, Value::Str("="), default] => Schema { default: Some(default), ..read(inner) },
            [inner, Value::Str("@"), about] => Schema { description: about.as_str(), ..read(inner) },
            [inner, Value::Str("=>"), _] => read(inner).piped(cx, Schema::ANY),
            [inner, Value::Str(":"), _] => read(inner).unexpressed(cx, site, "narrow"),
            [left, Value::Str(operator @ ("|" | "&" | "|>")), right] => {
                self.operate(&read(left), operator, &read(right))
            }
            _ if items.iter().any(|item| item.as_str() == Some("...")) => {
                Schema::of(Kind::Array(Schema::ANY)).unexpressed(cx, site, "...")
            }
            _ => {
                let items: Vec<_> = items.iter().map(|item| cx.alloc(read(*item))).collect();
                Schema::of(Kind::Tuple { items: cx.slice(&items), rest: None })
            }
        }
    }

    fn operate(&self, left: &Schema<'a>, operator: &str, right: &Schema<'a>) -> Schema<'a> {
        let cx = self.cx;
        let is_union = |schema: &Schema<'a>| matches!(schema.kind, Kind::Union { .. });
        match (operator, right.fields()) {
            ("or" | "|", _) => union(cx, &[*left, *right]),
            ("to" | "|>", _) => left.piped(cx, cx.alloc(*right)),
            ("merge", Some(fields)) => left.extended(cx, fields),
            _ if is_union(left) || is_union(right) => {
                Schema::of(Kind::Intersection(cx.slice(&[cx.alloc(*left), cx.alloc(*right)])))
            }
            _ => left.combined(cx, right),
        }
    }
}

fn rest_of<'a>(on_undeclared_key: Value<'a>) -> Rest<'a> {
    if on_undeclared_key.as_str() == Some("reject") { Rest::Refused } else { Rest::Ignored }
}
