//! Calls, and the policy that decides which are worth following.

use oxc_ast::ast::{self, Argument, ArrowFunctionBody, Expression};
use oxc_span::GetSpan;

use super::declare::Binding;
use super::value::Code;
use super::{Evaluator, Foreign, Function, Scope, Site, Value};
use crate::models::{self, Native};
use crate::schema::{Kind, Schema};

const MAX_CALL_DEPTH: usize = 64;
/// How often one function may be on the stack. Wrappers wrap themselves, and route trees are walked recursively.
const MAX_REENTRIES: usize = 5;
/// Steps that a handler spends on a call that cannot touch the request, for the sake of its result and its errors.
const SIDE_FUEL: u32 = 1_500;
/// A setup call that takes more steps than this and tells nothing is not followed again.
const BARREN_STEPS: u32 = 2_000;

/// The arguments of a call, and where it is written.
pub struct Call<'a> {
    pub args: Vec<Value<'a>>,
    /// For a method, the place of its name.
    pub site: Site<'a>,
    /// Absent when a built-in or a model makes the call.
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

pub(super) struct Frame<'a> {
    code: usize,
    called_from: Site<'a>,
}

impl<'a> Function<'a> {
    pub fn site(&self) -> Site<'a> {
        self.scope.site(match self.code {
            Code::Plain(function) => function.span,
            Code::Arrow(arrow) => arrow.span,
        })
    }

    fn address(&self) -> usize {
        match self.code {
            Code::Plain(function) => std::ptr::from_ref(function).addr(),
            Code::Arrow(arrow) => std::ptr::from_ref(arrow).addr(),
        }
    }

    pub(super) fn parameters(&self) -> &'a ast::FormalParameters<'a> {
        match self.code {
            Code::Plain(function) => &function.params,
            Code::Arrow(arrow) => &arrow.params,
        }
    }

    pub(super) fn return_type(&self) -> Option<&'a ast::TSTypeAnnotation<'a>> {
        match self.code {
            Code::Plain(function) => function.return_type.as_deref(),
            Code::Arrow(arrow) => arrow.return_type.as_deref(),
        }
    }

    /// Arguments for a call that the source does not show: unknown where one is required.
    pub fn unknown_arguments(&self) -> Vec<Value<'a>> {
        let required = self.parameters().items.iter().take_while(|it| !it.optional && it.initializer.is_none());
        required.map(|_| Value::Unknown).collect()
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
        if member.optional() && target.is_nullish() {
            return Value::Undefined;
        }
        let selector = self.selector(member, scope);
        let call = call(member.static_property_info().map_or(member.span(), |(span, _)| span));
        let result = match (member.object(), selector) {
            (Expression::Super(_), Value::Str(name)) => self.call_super(scope, Some(name), &call),
            (_, Value::Str(name)) => self.call_method(target, name, &call),
            _ if let Value::Native(native) = target => models::call_unknown_method(self, native, &call),
            _ => self.call(self.select(target, selector), &call),
        };
        self.with_origin(result, selector.as_str(), &call)
    }

    pub(super) fn arguments(&self, arguments: &'a [Argument<'a>], scope: &'a Scope<'a>) -> Vec<Value<'a>> {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            match argument {
                Argument::SpreadElement(spread) => values.extend(self.items(self.evaluate(&spread.argument, scope)).0),
                other => values.push(self.evaluate(other.to_expression(), scope)),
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
            Value::Native(native) => models::call(self, native, call),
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

    fn for_each_present(&self, each: &[Value<'a>], work: impl Fn(Value<'a>) -> Value<'a>) -> Value<'a> {
        let present: Vec<_> = each.iter().copied().filter(|it| !it.is_nullish()).collect();
        self.in_doubt_if(present.len() > 1, || self.either(present.iter().map(|&it| work(it))))
    }

    pub fn call_method(&self, target: Value<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        let result = self.step(|| match (target, name) {
            (Value::Native(native @ Native::Schema(_)), _) => models::call_method(self, native, name, call),
            (_, "then") => self.call(call.arg(0), &Call::at(call.site, [models::awaited(self, target)])),
            (_, "catch") => {
                let fallback = self.in_doubt(|| self.call(call.arg(0), &Call::at(call.site, [Value::Unknown])));
                self.either([models::awaited(self, target), fallback])
            }
            (_, "finally") => target,
            (Value::Either(each), _) => self.for_each_present(each, |target| self.call_method(target, name, call)),
            (Value::Native(native), _) => models::call_method(self, native, name, call),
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
            Value::Foreign(foreign) if !models::stands_in_for(foreign.package) => Kind::Any,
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
        let known = models::call_foreign(self, callee, call).or_else(|| self.call_global(callee, call));
        known.unwrap_or_else(|| {
            self.call_unknown(if callee.package.is_empty() && callee.name == "parse" { "" } else { callee.name }, call);
            let link =
                if callee.args.is_some() { Foreign { name: "", owner: Some(callee), ..*callee } } else { *callee };
            Value::Foreign(self.alloc(Foreign { args: Some(self.slice(&call.args)), ..link }))
        })
    }

    /// A call into code that cannot be seen, which may in turn call the functions that it is given.
    pub fn call_unknown(&self, name: &str, call: &Call<'a>) -> Value<'a> {
        models::escape(self, name, call);
        if self.now().serving {
            for argument in &call.args {
                if let Value::Function(callback) = *argument {
                    self.in_doubt(|| {
                        self.invoke(callback, Value::Unknown, &Call::at(call.site, callback.unknown_arguments()))
                    });
                }
            }
        }
        Value::Unknown
    }

    /// Calls a function of the project, as far as that is worth its cost.
    pub(super) fn invoke(&self, function: &'a Function<'a>, this: Value<'a>, call: &Call<'a>) -> Value<'a> {
        let (code, serving) = (function.address(), self.now().serving);
        let stated = self.annotation(function.return_type(), function.scope);
        let matters = call.args.iter().any(|argument| self.may_matter(*argument, 2))
            || serving && function.scope.chain().any(Scope::holds_request);
        let skipped = stated.map_or(Value::Unknown, Value::Typed);
        let (depth, reentries) = {
            let stack = self.stack.borrow();
            (stack.len(), stack.iter().filter(|frame| frame.code == code).count())
        };
        let is_recursing = reentries >= if matters || !serving { MAX_REENTRIES } else { 1 };
        if depth >= MAX_CALL_DEPTH || is_recursing || !matters && self.barren.borrow().contains(&code) {
            return skipped;
        }

        let (fuel, effects) = (self.fuel.get(), self.effects.get());
        let allowance = if serving && !matters { fuel.min(SIDE_FUEL) } else { fuel };
        self.fuel.set(allowance);
        self.entered.borrow_mut().insert(code);
        self.stack.borrow_mut().push(Frame { code, called_from: call.site });
        let result = self.run_body(function, function.this.unwrap_or(this), call);
        self.stack.borrow_mut().pop();
        let (spent, ran_out) = (allowance - self.fuel.get(), self.is_spent());
        self.fuel.set(fuel - spent);

        let tells_nothing = result.alternatives().iter().all(|each| each.is_opaque() || each.is_nullish());
        if !serving && !matters && spent > BARREN_STEPS && tells_nothing && effects == self.effects.get() {
            self.barren.borrow_mut().insert(code);
        }
        if ran_out { skipped } else { self.annotated(result, stated) }
    }

    /// Whether a function that is given `value` could register a route or touch the request with it.
    fn may_matter(&self, value: Value<'a>, depth: usize) -> bool {
        match value {
            Value::Native(_) | Value::Method(_) => true,
            Value::Function(function) => !self.now().serving || function.scope.chain().any(Scope::holds_request),
            Value::Either(each) => each.iter().any(|it| self.may_matter(*it, depth)),
            Value::Object(object) if depth > 0 => {
                let properties = object.properties.borrow();
                properties
                    .values()
                    .take(64)
                    .map(|it| it.value)
                    .chain(object.rest.get())
                    .any(|it| self.may_matter(it, depth - 1))
            }
            _ => false,
        }
    }

    fn run_body(&self, function: &'a Function<'a>, this: Value<'a>, call: &Call<'a>) -> Value<'a> {
        let scope = self.enter(function, this, call);
        let body = match function.code {
            Code::Plain(plain) => plain.body.as_deref(),
            Code::Arrow(arrow) => match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => Some(&**body),
                expression => return self.evaluate(expression.to_expression(), scope),
            },
        };
        let Some(body) = body else { return Value::Unknown };
        let mut returns = Vec::new();
        if self.execute_all(&body.statements, scope, &mut returns).goes_on {
            returns.push(Value::Undefined);
        }
        if matches!(function.code, Code::Plain(plain) if plain.generator) {
            Value::Unknown
        } else {
            self.either(returns)
        }
    }

    /// The scope of one call, with `this` and the parameters bound.
    fn enter(&self, function: &'a Function<'a>, this: Value<'a>, call: &Call<'a>) -> &'a Scope<'a> {
        let scope = self.inner(function.scope);
        let type_parameters = match function.code {
            Code::Plain(plain) => {
                self.define(scope, "this", this);
                &plain.type_parameters
            }
            Code::Arrow(arrow) => &arrow.type_parameters,
        };
        if let Some(parameters) = type_parameters {
            let given = (0..parameters.params.len()).map_while(|index| self.type_argument(call, index));
            self.bind_type_parameters(parameters, &given.collect::<Vec<_>>(), scope);
        }
        let parameters = function.parameters();
        for (index, parameter) in parameters.items.iter().enumerate() {
            let mut value = call.arg(index);
            if value.is_opaque() {
                value = self.annotated(value, self.annotation(parameter.type_annotation.as_deref(), scope));
            }
            if let Some(default) = &parameter.initializer {
                value = self.or_default(value, default, scope);
            }
            if parameter.accessibility.is_some() || parameter.readonly {
                self.set(this, parameter.pattern.get_identifier_name().map(|name| name.as_str()), value);
            }
            self.bind(&parameter.pattern, value, Binding::CONSTANT, scope);
        }
        if let Some(rest) = &parameters.rest {
            let others = call.args.get(parameters.items.len()..).unwrap_or_default();
            self.bind(&rest.rest.argument, self.array(others.to_vec(), true), Binding::CONSTANT, scope);
        }
        if call.args.iter().any(|argument| self.now().serving && self.may_matter(*argument, 1)) {
            scope.has_request.set(true);
        }
        scope
    }

    pub fn was_entered(&self, function: &Function<'a>) -> bool {
        self.entered.borrow().contains(&function.address())
    }

    /// Where the running function was called.
    pub fn caller(&self) -> Option<Site<'a>> {
        self.stack.borrow().last().map(|frame| frame.called_from)
    }
}
