//! Classes that describe data: their fields' types, what decorators add, and the classes that are derived from them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::class_validator;
use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::eval::{Call, Class, Decorator, Evaluator, Foreign, Member, Package, Site, Value};

/// What the options of Swagger's decorators share with JSON Schema.
const KEYWORDS: &[&str] = &[
    "format",
    "pattern",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "multipleOf",
    "deprecated",
    "readOnly",
    "writeOnly",
];

pub struct Classes<'a> {
    ev: &'a Evaluator<'a>,
    /// By the class's identity. Absent while it is being worked out.
    schemas: RefCell<FxHashMap<usize, Option<&'a Schema<'a>>>>,
}

impl<'a> Classes<'a> {
    pub fn new(ev: &'a Evaluator<'a>) -> Self {
        Self { ev, schemas: RefCell::default() }
    }

    fn describe(&self, class: &'a Class<'a>) -> Schema<'a> {
        let ev = self.ev;
        let inherited = match class.parent {
            Some(Value::Class(parent)) => ev.class_schema(parent).copied(),
            Some(Value::Schema(schema)) => Some(*ev.resolved(schema)),
            Some(Value::Foreign(base)) if base.args.is_some() => {
                let unknown = Schema::of(Kind::Object { fields: &[], rest: Rest::Unknown });
                Some(unknown.lacking(ev, class.site(), "what this class inherits", Value::Foreign(base)))
            }
            _ => None,
        };
        let base = inherited.unwrap_or(Schema::of(Kind::Object { fields: &[], rest: Rest::Ignored }));
        let fields: Vec<_> = ev.fields(class).iter().filter_map(|member| field(ev, member)).collect();
        let schema = if fields.is_empty() { base } else { base.extended(ev, &fields) };
        class.name().map_or(schema, |name| schema.renamed(ev, name))
    }
}

impl<'a> Package<'a> for Classes<'a> {
    fn class_schema(&'a self, class: &'a Class<'a>) -> Option<&'a Schema<'a>> {
        let identity = Value::Class(class).identity()?;
        if let Some(known) = self.schemas.borrow().get(&identity) {
            return *known;
        }
        self.schemas.borrow_mut().insert(identity, None);
        let schema = Some(self.ev.alloc(self.ev.apart(class.site(), || self.describe(class))));
        self.schemas.borrow_mut().insert(identity, schema);
        schema
    }

    fn schema_for(&'a self, value: Value<'a>, _: Site<'a>) -> Option<&'a Schema<'a>> {
        if let Value::Class(class) = value { self.class_schema(class) } else { None }
    }

    /// The functions that make a class to extend. The schema stands for that class.
    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let ev = self.ev;
        if !callee.package.contains("nest") {
            return None;
        }
        let schema = |index| ev.resolved(ev.schema_in(call.arg(index), call.site));
        let is_listed = |name| ev.items(call.arg(1)).0.iter().any(|key| key.as_str() == Some(name));
        Some(
            ev.schema(match callee.name {
                "createZodDto" | "createArkDto" | "createValibotDto" | "createTypeboxDto" => *schema(0),
                "PartialType" => schema(0).with_fields(ev, |field| Some(Schema { optional: true, ..*field.schema })),
                name @ ("PickType" | "OmitType") => {
                    schema(0).with_fields(ev, |it| (is_listed(it.name) == (name == "PickType")).then_some(*it.schema))
                }
                "IntersectionType" => (1..call.args.len())
                    .fold(*schema(0), |all, index| all.extended(ev, schema(index).fields().unwrap_or_default())),
                _ => return None,
            }),
        )
    }
}

/// Absent for a field that is hidden from callers.
fn field<'a>(ev: &Evaluator<'a>, member: &Member<'a>) -> Option<Field<'a>> {
    let find = |names: &[&str]| member.decorators.iter().find(|it| names.contains(&it.call.name));
    if find(&["ApiHideProperty", "Exclude"]).is_some() || matches!(member.default, Some(Value::Function(_))) {
        return None;
    }
    let comment = member.site.comment().map(|comment| ev.text(&comment));
    let typed = Schema { comment, ..typed(ev, member) };
    let mut schema = class_validator::field(ev, typed, member.decorators);
    let mut name = member.name;
    if let Some(&Decorator { call, site }) = find(&["ApiProperty", "ApiPropertyOptional"]) {
        schema = documented(ev, schema, call.arg(0), site);
        schema.optional |= call.name == "ApiPropertyOptional";
        name = ev.option(call.arg(0), "name").as_str().unwrap_or(name);
    }
    name = find(&["Expose"]).and_then(|expose| ev.option(expose.call.arg(0), "name").as_str()).unwrap_or(name);
    Some(Field { name, schema: ev.alloc(schema) })
}

/// What the annotation and the initial value of a field or a parameter say about it.
pub fn typed<'a>(ev: &Evaluator<'a>, member: &Member<'a>) -> Schema<'a> {
    let schema = ev.resolved(member.stated.or(member.default.map(|it| ev.type_of(it))).unwrap_or(Schema::ANY));
    let default = member.default.filter(|default| !default.is_nullish());
    Schema { optional: schema.optional || member.is_optional || member.default.is_some(), default, ..*schema }
}

/// `schema`, with what the options of `@ApiProperty`, `@ApiQuery` or `@ApiResponse` say.
pub fn documented<'a>(ev: &Evaluator<'a>, schema: Schema<'a>, options: Value<'a>, site: Site<'a>) -> Schema<'a> {
    let option = |key| Some(ev.option(options, key)).filter(|value| !matches!(value, Value::Undefined));
    let flag = |key| option(key).and_then(Value::truthiness);
    let was_list = matches!(schema.kind, Kind::Array(_));
    let listed = option("enum").and_then(|values| ev.enum_of(result_of(ev, values, site))).map(|it| it.kind);
    let kind = match listed.or_else(|| kind_named(ev, option("type")?, site)) {
        // A validator, or the field's own type, may say more than `Number` or `Object` does.
        Some(Kind::Number) if matches!(schema.kind, Kind::Integer) => schema.kind,
        Some(Kind::String) if matches!(schema.kind, Kind::Enum(_)) => schema.kind,
        Some(kind @ Kind::Array(_)) => kind,
        Some(kind) if was_list || flag("isArray") == Some(true) => Kind::Array(ev.alloc(Schema::of(kind))),
        Some(kind) => kind,
        None if flag("isArray") == Some(true) && !was_list => Kind::Array(Schema::ANY),
        None => schema.kind,
    };
    let keywords = KEYWORDS.iter().filter_map(|key| Some((*key, option(key)?)));
    let example = option("example").map(|example| ("examples", ev.array(vec![example], true)));
    let schema = Schema {
        kind,
        named: schema.named.filter(|_| option("type").is_none()),
        optional: schema.optional || flag("required") == Some(false),
        nullable: schema.nullable || flag("nullable") == Some(true),
        default: schema.default.or(option("default")),
        description: option("description").and_then(Value::as_str).or(schema.description),
        ..schema
    };
    keywords.chain(example).fold(schema, |schema, (keyword, value)| schema.with(ev, keyword, value))
}

/// What `type: X` names: a class, a constructor such as `String`, a word, or a list of one of these.
pub fn kind_named<'a>(ev: &Evaluator<'a>, named: Value<'a>, site: Site<'a>) -> Option<Kind<'a>> {
    let word = match result_of(ev, named, site) {
        Value::Class(class) => return Some(Kind::Instance(class)),
        Value::Schema(schema) => return Some(schema.kind),
        list @ Value::Array(_) => {
            let item = ev.listed(list).first().and_then(|item| kind_named(ev, *item, site));
            return Some(Kind::Array(ev.alloc(Schema::of(item.unwrap_or(Kind::Any)))));
        }
        Value::Foreign(Foreign { package: "", name, .. }) => name,
        other => other.as_str()?,
    };
    Some(match &*word.to_ascii_lowercase() {
        "string" => Kind::String,
        "number" => Kind::Number,
        "integer" => Kind::Integer,
        "boolean" => Kind::Boolean,
        "date" => Kind::Date,
        "file" => Kind::File,
        _ => return None,
    })
}

/// `() => X` puts off naming a class that is declared later.
fn result_of<'a>(ev: &Evaluator<'a>, value: Value<'a>, site: Site<'a>) -> Value<'a> {
    if let Value::Function(_) = value { ev.call(value, &Call::at(site, [])) } else { value }
}
