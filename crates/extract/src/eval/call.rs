//! Calls: finds out what is called, and hands it to the function, built-in or stand-in.

use oxc_ast::ast::{self, Argument, Expression};
use oxc_span::GetSpan;

use super::schema::{Kind, Schema};
use super::{Evaluator, Foreign, Function, Nature, Scope, Site, Value};

/// The arguments of a call, and where it is written.
pub struct Call<'a> {
    pub args: Vec<Value<'a>>,
    /// For a method, the place of its name.
    pub site: Site<'a>,
    /// Absent when a built-in or a stand-in makes the call.
    pub syntax: Option<(&'a ast::CallExpression<'a>, &'a Scope<'a>)>,
}

impl<'a> Call<'a> {
    pub fn at(site: Site<'a>, args: impl Into<Vec<Value<'a>>>) -> Self {
        Self { args: args.into(), site, syntax: None }
    }

    pub fn arg(&self, index: usize) -> Value<'a> {
        self.args.get(index).copied().unwrap_or(Value::Undefined)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn call_expression(&self, node: &'a ast::CallExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let call = |span| Call {
            args: self.arguments(&node.arguments, scope),
            site: scope.site(span),
            syntax: Some((node, scope)),
        };
        if let Expression::Super(_) = node.callee {
            return self.call_super(scope, None, &call(node.span));
        }
        let Some(member) = node.callee.as_member_expression() else {
            let callee = self.evaluate(&node.callee, scope);
            if node.optional && callee.is_nullish() {
                return Value::Undefined;
            }
            let call = call(node.span);
            return self.with_origin(
                self.call(callee, &call),
                node.callee.get_identifier_reference().map(|id| id.name.as_str()),
                &call,
            );
        };
        let target = self.evaluate(member.object(), scope);
        if target.is_nullish() && super::expression::is_optional(member) {
            return Value::Undefined;
        }
        match member.static_property_name() {
            Some("catch") => self.is_unwinding.set(false),
            _ if matches!(target, Value::Undefined) => self.unwind(),
            _ => {}
        }
        let selector = self.selector(member, scope);
        let call = call(member.static_property_info().map_or(member.span(), |(span, _)| span));
        let result = match (member.object(), selector) {
            (Expression::Super(_), Value::Str(name)) => self.call_super(scope, Some(name), &call),
            (_, Value::Str(name)) => self.call_method(target, name, &call),
            _ if let Value::Native(native) = target => {
                native.call_computed_method(&call);
                Value::Unknown
            }
            _ => self.call(self.select(target, selector), &call),
        };
        self.with_origin(result, selector.as_str(), &call)
    }

    pub(super) fn arguments(&self, arguments: &'a [Argument<'a>], scope: &'a Scope<'a>) -> Vec<Value<'a>> {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            match argument {
                Argument::SpreadElement(spread) => values.extend(self.items(self.evaluate(&spread.argument, scope)).0),
                other => {
                    let value = self.evaluate(other.to_expression(), scope);
                    if matches!(other, Argument::ArrayExpression(_)) && !self.now().serving {
                        self.explain_members(value, self.members_written(other.to_expression(), scope));
                    }
                    values.push(value);
                }
            }
        }
        values
    }

    /// Remembers which call made a function, so that a guard can be documented with its arguments.
    fn with_origin(&self, result: Value<'a>, callee: Option<&'a str>, call: &Call<'a>) -> Value<'a> {
        match (result, callee) {
            (Value::Function(function), Some(name)) if !self.now().serving && name != "bind" => {
                Value::Function(self.alloc(Function { origin: Some((name, self.slice(&call.args))), ..*function }))
            }
            _ => result,
        }
    }

    pub fn call(&self, callee: Value<'a>, call: &Call<'a>) -> Value<'a> {
        let result = self.step(|| match callee {
            Value::Function(function) => self.invoke(function, Value::Unknown, call),
            Value::Method(&(target, name)) => self.call_method(target, name, call),
            Value::Native(native) => native.call(call),
            Value::Schema(schema) => self.ask(|it| it.schema_method(schema, "", call)).unwrap_or(Value::Unknown),
            Value::Foreign(foreign) => self.call_foreign(foreign, call),
            Value::Either(each) => self.for_each_present(each, |callee| self.call(callee, call)),
            Value::Typed(schema) if let Kind::Function { returns } = self.resolved(schema).kind => {
                self.call_unknown("", call);
                Value::Typed(returns)
            }
            _ => self.call_unknown("", call),
        });
        result.unwrap_or(Value::Unknown)
    }

    pub(super) fn for_each_present(&self, each: &[Value<'a>], work: impl Fn(Value<'a>) -> Value<'a>) -> Value<'a> {
        let present: Vec<_> = each.iter().copied().filter(|it| it.is_usable()).collect();
        self.in_doubt_if(present.len() > 1, || self.either(present.iter().map(|&it| work(it))))
    }

    pub fn call_method(&self, target: Value<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        let result = self.step(|| match (target, name) {
            (Value::Schema(schema), _) => {
                self.ask(|it| it.schema_method(schema, name, call)).unwrap_or_else(|| self.call_unknown(name, call))
            }
            (_, "then") => self.call(call.arg(0), &Call::at(call.site, [self.awaited(target)])),
            (_, "catch") => {
                let fallback = self.in_doubt(|| self.call(call.arg(0), &Call::at(call.site, [Value::Unknown])));
                self.either([self.awaited(target), fallback])
            }
            (_, "finally") => target,
            (Value::Either(each), _) => self.for_each_present(each, |target| self.call_method(target, name, call)),
            (Value::Native(native), _) if let Some(result) = native.call_method(name, call) => result,
            (Value::Native(native), "bind" | "call" | "apply") if native.nature() == Nature::Function => {
                self.call_indirectly(target, name, call)
            }
            (Value::Native(_) | Value::Response, _) => self.call_unknown(name, call),
            (Value::Regex(regex), "exec") => self.regex_exec(regex, call.arg(0)),
            (Value::Function(_) | Value::Method(_), "bind" | "call" | "apply") => {
                self.call_indirectly(target, name, call)
            }
            (Value::Array(_), _) => self.array_method(target, name, call),
            (Value::Str(text), _) => self.string_method(text, name, call),
            (Value::Regex(regex), "test") => Value::answer(self.regex_test(regex, call.arg(0))),
            (Value::Object(object), _) if super::globals::is_map(object) => self.map_method(object, name, call),
            (Value::Typed(schema), _) if let Kind::Instance(class) = self.resolved(schema).kind => {
                self.call_method(self.typical_instance(class), name, call)
            }
            (Value::Foreign(foreign), "resolve" | "get")
                if let (Value::Class(class), false) = (call.arg(0), foreign.package.is_empty()) =>
            {
                // A dependency-injection container.
                self.typical_instance(class)
            }
            _ if let Some(result) = self.opaque_method(target, name, call) => result,
            _ => match self.member(target, name) {
                Value::Function(function) => self.invoke(function, target, call),
                Value::Unknown => self.call_unknown(name, call),
                callee => self.call(callee, call),
            },
        });
        result.unwrap_or(Value::Unknown)
    }

    /// A built-in method on a value that is known by its type at most.
    fn opaque_method(&self, target: Value<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let kind = match target {
            Value::Typed(schema) => self.resolved(schema).kind,
            Value::Unknown | Value::Number(_) => Kind::Any,
            Value::Foreign(foreign) if !self.is_replaced(foreign.package) => Kind::Any,
            _ => return None,
        };
        let takes_function = matches!(call.arg(0), Value::Function(_));
        match (kind, name) {
            (Kind::Array(_), _) => Some(self.array_method(target, name, call)),
            (Kind::Any, "map" | "flatMap" | "forEach" | "filter") if takes_function => {
                Some(self.array_method(target, name, call))
            }
            (Kind::String | Kind::Enum(_), _) => Some(super::strings::result_type(self, name)),
            (_, "toISOString") => Some(Value::Typed(Schema::DATE)),
            (_, "toString" | "toFixed" | "toLowerCase" | "toUpperCase" | "trim") => Some(Value::STRING),
            (_, "getTime") => Some(Value::NUMBER),
            _ => None,
        }
    }

    fn call_indirectly(&self, callee: Value<'a>, how: &str, call: &Call<'a>) -> Value<'a> {
        let bound = match callee {
            Value::Function(function) => {
                Value::Function(self.alloc(Function { this: function.this.or(Some(call.arg(0))), ..*function }))
            }
            other => other,
        };
        match how {
            "bind" if call.args.len() > 1 => Value::Unknown,
            "bind" => bound,
            "call" => self.call(bound, &Call::at(call.site, call.args.get(1..).unwrap_or_default())),
            _ => self.call(bound, &Call::at(call.site, self.items(call.arg(1)).0)),
        }
    }

    fn call_foreign(&self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Value<'a> {
        self.note_application(callee, call);
        let known = self.ask(|it| it.call(callee, call)).or_else(|| self.call_global(callee, call));
        known.unwrap_or_else(|| {
            let name = if callee.package.is_empty() && callee.name == "parse" { "" } else { callee.name };
            let result = self.call_unknown(name, call);
            if !matches!(result, Value::Unknown) {
                return result;
            }
            let link =
                if callee.args.is_some() { Foreign { name: "", owner: Some(callee), ..*callee } } else { *callee };
            Value::Foreign(self.alloc(Foreign { args: Some(self.slice(&call.args)), ..link }))
        })
    }

    /// A call into code that cannot be seen, which may in turn call the functions that it is given.
    pub fn call_unknown(&self, name: &str, call: &Call<'a>) -> Value<'a> {
        if let Some(result) = self.ask(|it| it.unseen_call(name, call)) {
            return result;
        }
        // A listener that a service adds to its own connection has nothing to do with the request.
        let is_listener = matches!(name, "on" | "once");
        if self.now().serving {
            for argument in &call.args {
                if let Value::Function(callback) = *argument
                    && (!is_listener || callback.holds_request())
                {
                    self.in_doubt(|| {
                        self.invoke(callback, Value::Unknown, &Call::at(call.site, callback.unknown_arguments()))
                    });
                }
            }
        }
        Value::Unknown
    }
}
