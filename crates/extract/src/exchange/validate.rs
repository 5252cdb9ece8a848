//! Ties schemas to the parts of the request that they are applied to.

use super::input::Input;
use super::route::{Fact, Test};
use super::trace::{Evidence, Place};
use super::tracer::Tracer;
use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::eval::{Evaluator, Foreign, Site, Value};

impl<'a> Tracer<'a> {
    /// Records that `value` must satisfy `schema`, for whatever parts of it come from the request. Says whether any do.
    pub fn validate(&'a self, schema: &'a Schema<'a>, value: Value<'a>) -> bool {
        self.apply(schema, value, false)
    }

    /// [`Self::validate`] for `safeParse`. The code may well do without a single value that fails.
    pub fn try_parse(&'a self, schema: &'a Schema<'a>, value: Value<'a>) {
        self.in_doubt(|| self.apply(schema, value, true));
    }

    /// What `schema.parse(value)` gives, after noting the error that it throws for bad input.
    pub fn parse(&'a self, schema: &'a Schema<'a>, value: Value<'a>, error: &'a str, site: Site<'a>) -> Value<'a> {
        if self.validate(schema, value) {
            let class = Foreign { package: "zod", name: error, owner: None, args: None, importer: site.module };
            let thrown = self.object([("name", Value::Str(error)), ("message", Value::STRING)]);
            thrown.class.set(Some(Value::Foreign(self.alloc(class))));
            self.throw(Value::Object(thrown));
        }
        Value::Typed(schema)
    }

    fn apply(&'a self, schema: &'a Schema<'a>, value: Value<'a>, may_fail: bool) -> bool {
        if !self.now().serving {
            return false;
        }
        let each = value.alternatives();
        let has_fallback = each.iter().any(|it| it.is_primitive() && !it.is_nullish());
        let is_empty = |it: &Value<'a>| matches!(it, Value::Object(object) if object.properties.borrow().is_empty() && object.rest.get().is_none());
        let inputs = self.in_use(each.iter().filter_map(|it| self.input(*it)).collect());
        let has_choice = inputs.iter().any(|it| (it.place, it.name) != (inputs[0].place, inputs[0].name));
        for input in &inputs {
            let schema = if self.now().in_branch || has_choice || (has_fallback || may_fail) && input.name.is_some() {
                loosened(self, input, schema)
            } else if each.iter().any(is_empty) && input.is_whole(Place::Json) && requires_no_field(self, schema) {
                self.alloc(Schema { optional: true, ..*schema })
            } else {
                schema
            };
            input.record(schema, Evidence::Validator);
        }
        let objects = each.iter().filter(|it| matches!(it, Value::Object(_)));
        objects.filter(|object| self.validate_assembled(schema, **object)).count() + inputs.len() > 0
    }

    /// Of a whole body and a whole query that stand in for each other, the one that suits the method.
    fn in_use(&self, mut inputs: Vec<&'a Input<'a>>) -> Vec<&'a Input<'a>> {
        let is_body = |input: &Input<'a>| input.name.is_none() && input.place.is_body();
        if inputs.iter().any(|it| is_body(it)) && inputs.iter().any(|it| it.is_whole(Place::Query)) {
            let is_get = self.decide(Fact::Method, Test::Equals("GET")) == Some(true);
            inputs.retain(|input| if is_get { !is_body(input) } else { !input.is_whole(Place::Query) });
        }
        inputs
    }

    /// `schema.parse({ ...body, id: c.req.param("id") })`.
    fn validate_assembled(&'a self, schema: &'a Schema<'a>, object: Value<'a>) -> bool {
        let (given, rest) = self.entries(object);
        let mut whole = self.resolved(schema);
        while let Kind::Pipe { input, .. } = whole.kind {
            whole = self.resolved(input);
        }
        let Some(fields) = whole.fields() else { return rest.is_some_and(|rest| self.validate(schema, rest)) };
        let value_of = |field: &Field<'a>| given.iter().find(|(name, _)| *name == field.name).map(|(_, it)| it.value);
        let found = fields
            .iter()
            .filter(|field| value_of(field).is_some_and(|value| self.validate(field.schema, value)))
            .count();
        let Some(rest) = rest else { return found > 0 };

        // With `{ ...params, ...body }` a field may come from either, so neither can be said to require it.
        let is_mixed = rest.alternatives().iter().filter(|it| matches!(it, Value::Native(_))).count() > 1;
        let others = whole.with_fields(self, |field| {
            value_of(field).is_none().then_some(Schema { optional: field.schema.optional || is_mixed, ..*field.schema })
        });
        self.validate(self.alloc(if is_mixed { others.with_rest(Rest::Ignored) } else { others }), rest) || found > 0
    }
}

/// `schema`, for a caller who may leave this input out. A body's schema stays as it is: it describes one choice.
fn loosened<'a>(ev: &Evaluator<'a>, input: &Input<'a>, schema: &'a Schema<'a>) -> &'a Schema<'a> {
    let optional = |schema: &Schema<'a>| Schema { optional: true, ..*schema };
    match input.name {
        Some(_) => ev.alloc(optional(schema)),
        None if input.place.is_body() || schema.fields().is_none() => schema,
        None => ev.alloc(schema.with_fields(ev, |field| Some(optional(field.schema)))),
    }
}

/// Whether `schema` is sure to accept `{}`. A refinement may well ask for one field of several.
fn requires_no_field<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> bool {
    let schema = ev.resolved(schema);
    let is_optional = |field: &Field<'a>| field.schema.optional || field.schema.default.is_some();
    schema.flaws.is_empty() && schema.fields().is_some_and(|fields| fields.iter().all(is_optional))
}
