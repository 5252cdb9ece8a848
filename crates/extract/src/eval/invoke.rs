//! Runs the project's own functions, as far as each call is worth its cost.
//!
//! Taking both branches of every condition through every call would take exponential time. So a call gets fuel by
//! what it could reveal, and one whose outcome would be the same next time is summarised.

use oxc_ast::ast::{self, ArrowFunctionBody};

use super::declare::Binding;
use super::value::Code;
use super::{Call, Evaluator, Function, Object, Reach, Scope, Site, Value};

const MAX_CALL_DEPTH: usize = 64;
/// How often one closure may be on the stack. Setup walks trees of routes; a request nests a transaction at most.
const MAX_REENTRIES_IN_SETUP: usize = 6;
const MAX_REENTRIES_IN_REQUEST: usize = 2;
/// Steps that a handler spends on a call for the sake of its result and its errors alone.
const RESULT_FUEL: u32 = 1_000;
/// Steps that it spends on a call that may validate what the request holds.
const INPUT_FUEL: u32 = 5_000;
/// Steps that setup spends at the least on a call that is given no app, until the call makes one.
const SETUP_FUEL: u32 = 20_000;
/// A setup call that takes more steps than this and tells nothing is not followed again.
const BARREN_STEPS: u32 = 2_000;

/// What any call of a function comes to.
pub(super) struct Summary<'a> {
    result: Value<'a>,
    thrown: Vec<Value<'a>>,
}

pub(super) struct Frame<'a> {
    function: &'a Function<'a>,
    called_from: Site<'a>,
}

impl<'a> Function<'a> {
    pub fn site(&self) -> Site<'a> {
        self.scope.site(match self.code {
            Code::Plain(function) => function.span,
            Code::Arrow(arrow) => arrow.span,
        })
    }

    /// Whether it was made inside a call that was given the request.
    pub fn holds_request(&self) -> bool {
        self.scope.chain().any(|scope| scope.has_request.get())
    }

    /// How many parameters it declares.
    pub fn arity(&self) -> usize {
        self.parameters().items.len()
    }

    /// The comment that its body begins with, unless that is about the first statement alone.
    pub fn opening_comment(&self) -> Option<String> {
        let body = self.body()?;
        let end = body.statements.first().map_or(body.span.end, |first| oxc_span::GetSpan::span(first).start);
        crate::comments::opening(self.scope.module.program, oxc_span::Span::new(body.span.start, end))
    }

    fn body(&self) -> Option<&'a ast::FunctionBody<'a>> {
        match self.code {
            Code::Plain(plain) => plain.body.as_deref(),
            Code::Arrow(arrow) => {
                if let ArrowFunctionBody::FunctionBody(body) = &arrow.body {
                    Some(body)
                } else {
                    None
                }
            }
        }
    }

    pub fn is_async(&self) -> bool {
        match self.code {
            Code::Plain(function) => function.r#async,
            Code::Arrow(arrow) => arrow.r#async,
        }
    }

    pub(super) fn address(&self) -> usize {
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
    pub fn invoke(&self, function: &'a Function<'a>, this: Value<'a>, call: &Call<'a>) -> Value<'a> {
        let given = call.args.iter().chain([&this]).map(|argument| self.reach(*argument, 2)).max();
        self.invoke_as(given.unwrap_or(Reach::Result), function, this, call)
    }

    /// Calls a method that handles the request, and so is worth following in full whatever it is given.
    pub fn follow_method(&self, target: Value<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        match self.member(target, name) {
            Value::Function(method) => self.invoke_as(Reach::Framework, method, target, call),
            other => self.call(other, call),
        }
    }

    fn invoke_as(&self, given: Reach, function: &'a Function<'a>, this: Value<'a>, call: &Call<'a>) -> Value<'a> {
        let (code, serving) = (function.address(), self.now().serving);
        let stated = self.annotation(function.return_type(), function.scope);
        let skipped = stated.map_or(Value::Unknown, Value::Typed);
        let reach = if serving && function.holds_request() { Reach::Framework } else { given };
        if self.is_too_deep(function, reach) {
            return skipped;
        }
        // What a service returns hardly depends on its arguments, so it is run without them, once.
        let is_service = serving
            && reach == Reach::Result
            && function.is_async()
            && !call.args.iter().any(|it| it.as_number().is_some());
        if let (Reach::Result, Some(summary)) = (reach, self.summaries.borrow().get(&(code, serving))) {
            self.thrown.borrow_mut().extend(&summary.thrown);
            return summary.result;
        }
        let key = self.repeat_key(function, function.this.unwrap_or(this), &call.args);
        if let Some(result) = key.and_then(|key| self.repeated(key)) {
            return result;
        }
        let blind = is_service.then(|| Call::at(call.site, vec![Value::Unknown; function.parameters().items.len()]));

        let (fuel, effects, earlier) = (self.fuel.get(), self.effects.get(), self.thrown.borrow().len());
        let allowance = fuel.min(match reach {
            Reach::Result if serving => RESULT_FUEL,
            Reach::Result => (fuel / 3).max(SETUP_FUEL),
            Reach::Input => INPUT_FUEL,
            Reach::Framework => fuel,
        });
        self.fuel.set(allowance);
        self.reserve.set(self.reserve.get() + fuel - allowance);
        if !serving {
            self.entered.borrow_mut().insert(code);
        }
        self.stack.borrow_mut().push(Frame { function, called_from: call.site });
        let scope = self.enter(function, function.this.unwrap_or(this), blind.as_ref().unwrap_or(call));
        scope.has_request.set(serving && given == Reach::Framework);
        if let (true, Some(observer)) = (scope.has_request.get(), self.observer.get()) {
            observer.enter_function(function.site());
        }
        let result = self.run_body(function, scope);
        scope.leave();
        self.stack.borrow_mut().pop();
        let (spent, ran_out) = (allowance.saturating_sub(self.fuel.get()), self.is_spent());
        let returned = self.reserve.get().min(fuel - allowance);
        self.reserve.set(self.reserve.get() - returned);
        self.fuel.set(self.fuel.get() + returned);

        if ran_out || reach == Reach::Result && is_service {
            self.is_unwinding.set(false);
        }
        let mut result = if ran_out { skipped } else { self.annotated(result, stated) };
        if let Some(key) = key.filter(|_| !ran_out || spent == RESULT_FUEL) {
            let thrown = self.thrown.borrow().get(earlier..).unwrap_or_default().to_vec();
            self.note_repeat(key, effects != self.effects.get(), result, skipped, &thrown);
        }
        let is_settled = match serving {
            true => self.now().probe.is_none() && (spent == RESULT_FUEL || is_service && !ran_out),
            false => spent > BARREN_STEPS && result.alternatives().iter().all(|it| it.is_opaque() || it.is_nullish()),
        };
        if is_settled && reach == Reach::Result && effects == self.effects.get() {
            result = if serving { self.frozen(result) } else { result };
            let thrown = self.thrown.borrow()[earlier..].to_vec();
            self.summaries
                .borrow_mut()
                .insert((code, serving), Summary { result: if serving { result } else { skipped }, thrown });
        }
        result
    }

    /// A result for requests to share. Plain data becomes its type, so that none of them can add to it.
    fn frozen(&self, result: Value<'a>) -> Value<'a> {
        // A number may be a status.
        let is_more_than_data = |value: Value<'a>| {
            self.entries(value).0.iter().any(|(_, it)| {
                matches!(
                    it.value,
                    Value::Function(_)
                        | Value::Native(_)
                        | Value::Schema(_)
                        | Value::Response
                        | Value::Number(100.0..600.0)
                )
            })
        };
        self.either(result.alternatives().iter().map(|&value| match value {
            Value::Object(object) if object.class.get().is_some() || is_more_than_data(value) => {
                self.keep_leftovers();
                value
            }
            Value::Function(_) | Value::Foreign(_) => {
                self.keep_leftovers();
                value
            }
            Value::Object(_) | Value::Array(_) => Value::Typed(self.type_of(value)),
            _ => value,
        }))
    }

    fn is_too_deep(&self, function: &Function<'a>, reach: Reach) -> bool {
        let stack = self.stack.borrow();
        let is_same = |frame: &&Frame<'a>| {
            frame.function.address() == function.address() && std::ptr::eq(frame.function.scope, function.scope)
        };
        let limit = match (self.now().serving, reach) {
            (false, _) => MAX_REENTRIES_IN_SETUP,
            (true, Reach::Framework) => MAX_REENTRIES_IN_REQUEST,
            (true, _) => 1,
        };
        stack.len() >= MAX_CALL_DEPTH || stack.iter().filter(is_same).count() >= limit
    }

    pub fn reach(&self, value: Value<'a>, depth: usize) -> Reach {
        let serving = self.now().serving;
        let furthest = match value {
            Value::Native(native) => Some(native.reach(serving)),
            Value::Schema(_) | Value::Response => (!serving).then_some(Reach::Framework),
            Value::Method(_) => Some(Reach::Framework),
            Value::Function(function) => (!serving || function.holds_request()).then_some(Reach::Framework),
            Value::Either(each) => each.iter().map(|it| self.reach(*it, depth)).max(),
            Value::Object(object) if depth > 0 && !self.is_shared(object.notes.born) => {
                let properties = object.properties.borrow();
                let parts = properties.values().take(64).map(|it| it.value).chain(object.rest.get());
                parts.map(|it| self.reach(it, depth - 1)).max()
            }
            _ => None,
        };
        furthest.unwrap_or(Reach::Result)
    }

    fn run_body(&self, function: &'a Function<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let Some(body) = function.body() else {
            let Code::Arrow(arrow) = function.code else { return Value::Unknown };
            return self.evaluate(arrow.body.to_expression(), scope);
        };
        let mut returns = Vec::new();
        if self.execute_all(&body.statements, scope, &mut returns).goes_on {
            returns.push(Value::Undefined);
        } else if returns.is_empty() {
            self.unwind();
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
            if value.is_opaque() || matches!(value, Value::Native(_)) {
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
        scope
    }

    /// What has been assigned to a function's properties. Naming a function copies it, so they are kept apart.
    pub(super) fn properties_of(&self, function: &Function<'a>) -> &'a Object<'a> {
        let key = (function.address(), std::ptr::from_ref(function.scope).addr());
        self.function_properties.borrow_mut().entry(key).or_insert_with(|| self.object([]))
    }

    /// The function whose code is running.
    pub fn running(&self) -> Option<Site<'a>> {
        self.stack.borrow().last().map(|frame| frame.function.site())
    }

    /// Where the function whose code is running was called.
    pub fn caller(&self) -> Option<Site<'a>> {
        self.stack.borrow().last().map(|frame| frame.called_from)
    }

    pub fn was_entered(&self, function: &Function<'a>) -> bool {
        self.entered.borrow().contains(&function.address())
    }
}
