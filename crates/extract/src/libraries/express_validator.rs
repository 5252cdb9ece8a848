//! express-validator, whose chains are middleware that each check some fields.

use std::cell::Cell;

use super::parts;
use super::validator_js::{among, between, text_rule};
use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::eval::{Call, Foreign, Moment, Native, Nature, Package, Registry, Site, Value};
use crate::exchange::{Fact, Place, Test, Tracer};

pub struct ExpressValidator<'a> {
    cx: &'a Tracer<'a>,
    chains: Registry<&'a Chain<'a>>,
}

/// Each of its methods changes it, and returns it.
struct Chain<'a> {
    cx: &'a Tracer<'a>,
    /// Absent for `check`, which looks everywhere.
    place: Option<Place>,
    fields: Value<'a>,
    site: Site<'a>,
    born: Moment,
    rules: Cell<Rules<'a>>,
}

#[derive(Clone, Copy)]
struct Rules<'a> {
    schema: Schema<'a>,
    /// Whether some rule fails for a value that is absent.
    refuses_absence: bool,
    is_optional: bool,
    /// After `not`, until the next rule.
    is_negated: bool,
    /// After `if`.
    is_conditional: bool,
}

/// Chains that run together.
struct Group<'a> {
    chains: &'a [&'a Chain<'a>],
    /// Whether one that passes is enough.
    is_choice: bool,
    cx: &'a Tracer<'a>,
}

impl<'a> Package<'a> for ExpressValidator<'a> {
    fn replaces(&self, specifier: &str) -> bool {
        specifier.split('/').next() == Some("express-validator")
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let (cx, first) = (self.cx, call.arg(0));
        if !self.replaces(callee.package) {
            return None;
        }
        let chain = |place| {
            let chain = self.chain(place, first, call.site);
            self.chains.insert(Value::Native(chain), chain)
        };
        let group = |chains: Vec<_>, is_choice| cx.native(Group { chains: cx.slice(&chains), is_choice, cx });
        Some(match callee.name {
            "body" | "query" => chain(parts::place(callee.name)),
            "param" => chain(Some(Place::Path)),
            "header" => chain(Some(Place::Header)),
            "cookie" => chain(Some(Place::Cookie)),
            "check" => chain(None),
            "checkSchema" => group(self.of_schema(first, call.arg(1), call.site), false),
            "oneOf" => group(cx.listed(first).into_iter().filter_map(|it| self.chains.get(it)).collect(), true),
            "checkExact" if first.is_nullish() => group(vec![], false),
            "checkExact" => first,
            // They read nothing that the chains have not.
            "validationResult" | "matchedData" => Value::Unknown,
            _ => return None,
        })
    }
}

impl<'a> ExpressValidator<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self { cx, chains: Registry::default() }
    }

    fn chain(&self, place: Option<Place>, fields: Value<'a>, site: Site<'a>) -> &'a Chain<'a> {
        let schema = *Schema::ANY;
        let rules =
            Rules { schema, refuses_absence: false, is_optional: false, is_negated: false, is_conditional: false };
        self.cx.alloc(Chain { cx: self.cx, place, fields, site, born: self.cx.now(), rules: Cell::new(rules) })
    }

    /// `{ age: { in: "body", isInt: { options: { min: 0 } } } }`.
    fn of_schema(&self, schema: Value<'a>, usual_places: Value<'a>, site: Site<'a>) -> Vec<&'a Chain<'a>> {
        let cx = self.cx;
        let (fields, unknown) = cx.entries(schema);
        if let Some(unknown) = unknown {
            cx.gap(site, format!("part of this schema is left out: {}", cx.explain(unknown)));
        }
        let chains = fields.into_iter().map(|(name, field)| {
            let places = Some(cx.option(field.value, "in")).filter(|it| !it.is_nullish()).unwrap_or(usual_places);
            let place = if let [only] = cx.listed(places)[..] { only.as_str().and_then(parts::place) } else { None };
            let chain = self.chain(place, Value::Str(name), field.site.unwrap_or(site));
            for (rule, setting) in cx.entries(field.value).0 {
                let is_set = |key| cx.option(setting.value, key).truthiness() != Some(false);
                if matches!(rule, "in" | "errorMessage") || setting.value.truthiness() == Some(false) {
                    continue;
                }
                let options = cx.option(setting.value, "options");
                let is_spread =
                    |items: &Vec<Value<'a>>| rule != "isIn" || matches!(items.first(), Some(Value::Array(_)));
                let args = options.exact_items().filter(is_spread).unwrap_or_else(|| vec![options]);
                for modifier in [("if", "if"), ("negated", "not")].into_iter().filter(|(key, _)| is_set(key)) {
                    chain.add(modifier.1, &Call::at(site, []));
                }
                chain.add(rule, &Call::at(setting.site.unwrap_or(site), args));
            }
            chain
        });
        chains.collect()
    }
}

impl<'a> Chain<'a> {
    fn add(&self, name: &str, call: &Call<'a>) {
        let (cx, mut rules) = (self.cx, self.rules.get());
        let is_negated = rules.is_negated;
        match name {
            "withMessage" | "bail" | "hide" => return,
            "not" => rules.is_negated = true,
            "if" => rules.is_conditional = true,
            "optional" if !matches!(call.arg(0), Value::Bool(false)) => {
                let is_set = |key| cx.option(call.arg(0), key).truthiness() == Some(true);
                let skipped = cx.option(call.arg(0), "values").as_str();
                rules.is_optional = true;
                rules.schema.nullable =
                    is_set("nullable") || is_set("checkFalsy") || matches!(skipped, Some("null" | "falsy"));
            }
            "default" => rules.schema.default = Some(call.arg(0)),
            _ if let Some(kind) = converted_to(name) => {
                if matches!(rules.schema.kind, Kind::Any) {
                    rules.schema.kind = kind;
                }
            }
            _ => {
                let name = if is_negated && name == "isEmpty" { "notEmpty" } else { name };
                let rule = self.rule(rules.schema, name, call).filter(|_| !is_negated || name == "notEmpty");
                let is_certain = !rules.is_conditional && !cx.doubts(self.born);
                rules.refuses_absence |= rule.is_some() && is_certain && self.refuses_absence(name, call);
                rules.schema = rule.unwrap_or_else(|| rules.schema.unexpressed(cx, call.site, name));
                rules.is_negated = false;
            }
        }
        self.rules.set(rules);
    }

    fn rule(&self, schema: Schema<'a>, name: &str, call: &Call<'a>) -> Option<Schema<'a>> {
        let (cx, site, first) = (self.cx, call.site, call.arg(0));
        let bounds = ["min", "max"].map(|end| cx.option(first, end));
        let of = |kind| if matches!(schema.kind, Kind::Enum(_)) { schema } else { Schema { kind, ..schema } };
        let number = |kind| {
            let strict =
                [("gt", "exclusiveMinimum"), ("lt", "exclusiveMaximum")].map(|(key, it)| (it, cx.option(first, key)));
            let given = strict.into_iter().filter(|(_, limit)| !limit.is_nullish());
            given.fold(between(cx, of(kind), bounds, site), |schema, (it, limit)| schema.limited(cx, site, it, limit))
        };
        Some(match (name, schema.kind) {
            ("notEmpty", Kind::String) => schema.with(cx, "minLength", Value::Number(1.0)),
            ("exists" | "notEmpty", _) | ("isArray", Kind::Array(_)) if bounds.iter().all(|it| it.is_nullish()) => {
                schema
            }
            ("isArray", _) => {
                between(cx, Schema { kind: Kind::Array(Schema::ANY), keywords: &[], ..schema }, bounds, site)
            }
            ("isObject", _) => of(Kind::Object { fields: &[], rest: Rest::Ignored }),
            // Any other rule is applied to each item of a list.
            (_, Kind::Array(item)) => of(Kind::Array(cx.alloc(self.rule(*item, name, call)?))),
            ("isInt", _) => number(Kind::Integer),
            ("isFloat" | "isDecimal", _) => number(Kind::Number),
            ("isPort", _) => of(Kind::Integer),
            // Digits may be a number or a code, whose leading zeros matter.
            ("isNumeric", Kind::Any) => {
                of(Kind::Union { options: cx.slice(&[Schema::NUMBER, Schema::STRING]), discriminator: None })
            }
            ("isNumeric", _) | ("isLength", Kind::Integer | Kind::Number) => schema,
            ("isBoolean", _) => of(Kind::Boolean),
            ("isIn", _) => among(cx, &schema, first, site),
            ("equals", _) => among(cx, &schema, cx.array(vec![first], true), site),
            ("isLength", _) if first.as_number().is_some() => between(cx, of(Kind::String), [first, call.arg(1)], site),
            ("isLength", _) => between(cx, of(Kind::String), bounds, site),
            ("isEmpty", _) => return None,
            _ => text_rule(cx, &schema, name, &call.args, site)?,
        })
    }

    /// Most rules see an absent value as empty text.
    fn refuses_absence(&self, name: &str, call: &Call<'a>) -> bool {
        let (cx, first) = (self.cx, call.arg(0));
        match (name, first) {
            ("isLength", _) => first.as_number().or(cx.option(first, "min").as_number()).is_some_and(|min| min > 0.0),
            ("matches", Value::Regex(regex)) => cx.compile(regex).is_some_and(|regex| !regex.is_match("")),
            ("isIn", _) => cx.listed(first).iter().all(|value| value.as_str() != Some("")),
            ("matches" | "isLowercase" | "isUppercase" | "isBase64", _) => false,
            _ => true,
        }
    }

    fn run(&self, may_be_skipped: bool) {
        let (cx, rules) = (self.cx, self.rules.get());
        let optional = may_be_skipped || rules.is_optional || !rules.refuses_absence;
        let schema = cx.alloc(Schema { optional, ..rules.schema });
        for field in if self.fields.is_nullish() { vec![Value::Str("")] } else { cx.listed(self.fields) } {
            let Some(path) = field.as_str() else {
                cx.gap(self.site, format!("this field is left out: {}", cx.explain(field)));
                continue;
            };
            let steps: Vec<_> = path.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
            let name = steps.first().copied().filter(|step| !is_index(step));
            let inner = &steps[usize::from(name.is_some())..];
            let schema = inner.iter().rev().fold(schema, |schema, step| self.holding(step, schema));
            cx.require(self.place.unwrap_or_else(|| self.likely_place(path)), name, schema, self.site);
        }
    }

    /// A wildcard matches nothing in a list that is absent, whereas a named field is checked all the same.
    fn holding(&self, step: &'a str, schema: &'a Schema<'a>) -> &'a Schema<'a> {
        let (kind, optional) = match is_index(step) {
            true => (Kind::Array(schema), true),
            false => (
                Kind::Object { fields: self.cx.slice(&[Field { name: step, schema }]), rest: Rest::Ignored },
                schema.optional,
            ),
        };
        self.cx.alloc(Schema { optional, ..Schema::of(kind) })
    }

    fn likely_place(&self, name: &str) -> Place {
        let is = |fact, test| self.cx.decide(fact, test) == Some(true);
        let [within, last] = [format!(":{name}/"), format!(":{name}")].map(|text| self.cx.text(&text));
        match () {
            () if is(Fact::Path, Test::Contains(within)) || is(Fact::Path, Test::EndsWith(last)) => Place::Path,
            () if is(Fact::Method, Test::Equals("GET")) || is(Fact::Method, Test::Equals("DELETE")) => Place::Query,
            () => Place::Json,
        }
    }
}

fn is_index(step: &str) -> bool {
    step.bytes().all(|byte| byte == b'*' || byte.is_ascii_digit())
}

/// What a sanitizer shows a value to be meant as. It refuses nothing.
fn converted_to<'a>(sanitizer: &str) -> Option<Kind<'a>> {
    Some(match sanitizer {
        "toInt" => Kind::Integer,
        "toFloat" => Kind::Number,
        "toBoolean" => Kind::Boolean,
        "toDate" => Kind::Date,
        "normalizeEmail" | "toLowerCase" | "toUpperCase" | "escape" => Kind::String,
        "trim" | "ltrim" | "rtrim" | "unescape" | "stripLow" | "whitelist" | "blacklist" | "replace" | "toArray"
        | "customSanitizer" | "optional" => Kind::Any,
        _ => return None,
    })
}

impl<'a> Native<'a> for Chain<'a> {
    fn nature(&self) -> Nature {
        Nature::Function
    }

    fn call(&'a self, _: &Call<'a>) -> Value<'a> {
        self.run(false);
        self.cx.pass_on();
        Value::Undefined
    }

    fn call_method(&'a self, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if name == "run" {
            self.run(false);
            return Some(Value::Unknown);
        }
        self.add(name, call);
        Some(Value::Native(self))
    }
}

impl<'a> Native<'a> for Group<'a> {
    fn nature(&self) -> Nature {
        Nature::Function
    }

    fn call(&'a self, call: &Call<'a>) -> Value<'a> {
        self.call_method("run", call);
        self.cx.pass_on();
        Value::Undefined
    }

    fn call_method(&'a self, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        let run = || self.chains.iter().for_each(|chain| chain.run(self.is_choice));
        (name == "run").then(|| {
            if self.is_choice {
                self.cx.in_doubt(run)
            } else {
                run()
            }
            Value::Unknown
        })
    }
}
