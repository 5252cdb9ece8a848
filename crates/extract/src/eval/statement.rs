//! Control flow.

use oxc_ast::ast::{self, Expression, ForStatementInit, ForStatementLeft, LogicalOperator, Statement, UnaryOperator};
use oxc_span::GetSpan;

use super::declare::Binding;
use super::{Answer, Evaluator, Moment, Scope, Value};

/// Turns of a `for` or `while` loop that are unrolled.
const MAX_TURNS: usize = 2_000;

/// The ways in which a statement may end. With none of them, it throws.
#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    pub goes_on: bool,
    returns: bool,
    breaks: bool,
    continues: bool,
    /// Whether it may return without having answered the request.
    skips: bool,
}

impl Flow {
    const THROWS: Self = Self { goes_on: false, returns: false, breaks: false, continues: false, skips: false };
    const GOES_ON: Self = Self { goes_on: true, ..Self::THROWS };

    fn or(self, other: Self) -> Self {
        Self {
            goes_on: self.goes_on || other.goes_on,
            returns: self.returns || other.returns,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            skips: self.skips || other.skips,
        }
    }

    /// This, followed by `next` where this goes on.
    fn then(self, next: Self) -> Self {
        Self { goes_on: false, ..self }.or(next)
    }

    fn may_jump(self) -> bool {
        self.returns || self.breaks || self.continues
    }

    /// A loop's body, as seen by the next turn.
    fn after_turn(self) -> Self {
        Self { goes_on: self.goes_on || self.continues, continues: false, ..self }
    }

    /// A loop or `switch`, as seen by the statement after it.
    fn after_break(self) -> Self {
        Self { goes_on: self.goes_on || self.breaks, breaks: false, ..self }
    }
}

/// The values that the running function may return.
type Returns<'a> = Vec<Value<'a>>;

impl<'a> Evaluator<'a> {
    /// Runs statements in `scope` itself.
    pub(super) fn execute_all(&self, body: &'a [Statement<'a>], scope: &'a Scope<'a>, out: &mut Returns<'a>) -> Flow {
        self.hoist(body, scope);
        let mut flow = Flow::GOES_ON;
        for statement in body {
            flow = flow.then(self.in_doubt_if(flow.may_jump(), || {
                self.now.set(Moment { is_skippable: self.now().is_skippable || flow.skips, ..self.now() });
                self.execute(statement, scope, out)
            }));
            if !flow.goes_on {
                break;
            }
        }
        flow
    }

    fn block(&self, body: &'a [Statement<'a>], scope: &'a Scope<'a>, out: &mut Returns<'a>) -> Flow {
        if !body.iter().any(Statement::is_declaration) {
            return self.execute_all(body, scope, out);
        }
        let scope = self.inner(scope);
        let flow = self.execute_all(body, scope, out);
        scope.leave();
        flow
    }

    pub(super) fn execute(&self, statement: &'a Statement<'a>, scope: &'a Scope<'a>, out: &mut Returns<'a>) -> Flow {
        let flow = self.step(|| match statement {
            Statement::ExpressionStatement(statement) => {
                self.evaluate(&statement.expression, scope);
                Flow::GOES_ON
            }
            Statement::ReturnStatement(statement) => {
                let value = statement.argument.as_ref().map_or(Value::Undefined, |value| self.evaluate(value, scope));
                out.extend((!self.is_unwinding.get()).then_some(value));
                Flow { returns: true, ..Flow::THROWS }
            }
            Statement::ThrowStatement(statement) => {
                self.throw(self.evaluate(&statement.argument, scope));
                Flow::THROWS
            }
            Statement::BreakStatement(_) => Flow { breaks: true, ..Flow::THROWS },
            Statement::ContinueStatement(_) => Flow { continues: true, ..Flow::THROWS },
            Statement::BlockStatement(block) => self.block(&block.body, scope, out),
            Statement::LabeledStatement(labeled) => self.execute(&labeled.body, scope, out).after_break(),
            Statement::IfStatement(statement) => self.branch(statement, scope, out),
            Statement::SwitchStatement(statement) => self.switch(statement, scope, out),
            Statement::TryStatement(statement) => self.attempt(statement, scope, out),
            Statement::ForOfStatement(each) => {
                self.for_each(&each.left, self.evaluate(&each.right, scope), &each.body, scope, out)
            }
            Statement::ForInStatement(each) => {
                self.for_each(&each.left, self.keys(self.evaluate(&each.right, scope)), &each.body, scope, out)
            }
            Statement::ForStatement(each) => {
                let scope = self.inner(scope);
                match &each.init {
                    Some(ForStatementInit::VariableDeclaration(variables)) => {
                        self.declare_variables(variables, each.span, scope)
                    }
                    Some(init) => _ = self.evaluate(init.to_expression(), scope),
                    None => {}
                }
                self.repeat(each.test.as_ref(), each.update.as_ref(), &each.body, scope, out)
            }
            Statement::WhileStatement(each) => self.repeat(Some(&each.test), None, &each.body, scope, out),
            Statement::DoWhileStatement(each) => self.repeat(None, Some(&each.test), &each.body, scope, out),
            Statement::ExportDefaultDeclaration(export) => {
                self.declare_default(export, scope);
                Flow::GOES_ON
            }
            Statement::TSExportAssignment(export) => {
                self.set(
                    self.global(scope.module, "module"),
                    Some("exports"),
                    self.evaluate(&export.expression, scope),
                );
                Flow::GOES_ON
            }
            other => {
                if let Some(declaration) = super::declare::declaration_in(other) {
                    self.declare(declaration, other.span(), scope);
                }
                Flow::GOES_ON
            }
        });
        flow.filter(|_| !self.is_unwinding.take()).unwrap_or(Flow::THROWS)
    }

    fn branch(&self, statement: &'a ast::IfStatement<'a>, scope: &'a Scope<'a>, out: &mut Returns<'a>) -> Flow {
        let otherwise =
            |out: &mut _| statement.alternate.as_ref().map_or(Flow::GOES_ON, |other| self.execute(other, scope, out));
        let test = &statement.test;
        let is_always_reached = !self.now().in_branch && !self.now().is_skippable;
        match self.holds(self.evaluate(test, scope)) {
            _ if self.is_unwinding.get() => Flow::THROWS,
            Some(true) => self.execute(&statement.consequent, scope, out),
            Some(false) => otherwise(out),
            None => self.under(scope.site(test.span()), || {
                let (taken, if_true) = self.side(out, |out| self.execute(&statement.consequent, scope, out));
                if !taken.goes_on {
                    self.rule_out(test, scope);
                }
                let (other, if_false) = self.side(out, otherwise);
                for (answer, outcome) in [(if_true, true), (if_false, false)] {
                    if answer == Answer::Refusal && is_always_reached {
                        for absent in self.absent_when(test, outcome, scope) {
                            if let Value::Native(native) = absent {
                                native.demand();
                            }
                        }
                    }
                }
                taken.or(other)
            }),
        }
    }

    /// Runs one side of an undecided `if`.
    fn side(&self, out: &mut Returns<'a>, work: impl FnOnce(&mut Returns<'a>) -> Flow) -> (Flow, Answer) {
        let Some(observer) = self.observer.get().filter(|_| self.now().serving) else {
            return (work(out), Answer::Nothing);
        };
        let earlier = self.thrown.borrow().len();
        observer.enter_side();
        let flow = work(out);
        let thrown = self.thrown.borrow().get(earlier..).unwrap_or_default().to_vec();
        let answer = observer.leave_side(!flow.goes_on, &thrown);
        let has_response =
            out.last().is_some_and(|it| it.alternatives().iter().any(|it| matches!(it, Value::Response)));
        (Flow { skips: flow.skips || flow.returns && answer == Answer::Nothing && !has_response, ..flow }, answer)
    }

    /// After `if (!user) return`, `user` is not null.
    fn rule_out(&self, test: &'a Expression<'a>, scope: &'a Scope<'a>) {
        let subject = match test {
            Expression::LogicalExpression(either) if either.operator == LogicalOperator::Or => {
                self.rule_out(&either.left, scope);
                return self.rule_out(&either.right, scope);
            }
            Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => &not.argument,
            Expression::BinaryExpression(equal)
                if matches!(equal.operator.as_str(), "==" | "===") && equal.right.is_null_or_undefined() =>
            {
                &equal.left
            }
            _ => return,
        };
        let Expression::Identifier(id) = subject else { return };
        let Some(value) = self.own_variable(scope, id.name.as_str()) else { return };
        let value = self.present(value);
        if let Some(variable) = scope.variables.borrow_mut().get_mut(id.name.as_str()) {
            variable.value = value;
        }
    }

    fn switch(&self, statement: &'a ast::SwitchStatement<'a>, scope: &'a Scope<'a>, out: &mut Returns<'a>) -> Flow {
        let (subject, scope) = (self.evaluate(&statement.discriminant, scope), self.inner(scope));
        let mut entries = Vec::new();
        let mut is_caught = false;
        for (index, case) in statement.cases.iter().enumerate() {
            let Some(test) = &case.test else { continue };
            let matches = self.equals(subject, self.evaluate(test, scope));
            entries.extend((matches != Some(false)).then_some(index));
            is_caught = matches == Some(true);
            if is_caught {
                break;
            }
        }
        if !is_caught {
            let default = statement.cases.iter().position(|case| case.test.is_none());
            entries.push(default.unwrap_or(statement.cases.len()));
        }
        let mut run = || {
            let mut flow = Flow::THROWS;
            for (index, case) in statement.cases.iter().enumerate() {
                if flow.goes_on || entries.contains(&index) {
                    flow = flow.then(self.execute_all(&case.consequent, scope, out));
                }
            }
            flow.goes_on |= entries.contains(&statement.cases.len());
            flow.after_break()
        };
        if entries.len() > 1 { self.in_branch(run) } else { run() }
    }

    fn attempt(&self, statement: &'a ast::TryStatement<'a>, scope: &'a Scope<'a>, out: &mut Returns<'a>) -> Flow {
        let earlier = self.thrown.borrow().len();
        // Setup is expected to succeed; a request is not.
        let mut flow = self.in_doubt_if(self.now().serving, || self.block(&statement.block.body, scope, out));
        if let Some(handler) = &statement.handler {
            let caught = self.thrown.borrow_mut().split_off(earlier);
            let scope = self.inner(scope);
            let is_sure = self.now().probe.is_some() && !flow.goes_on && !flow.may_jump();
            flow = flow.or(self.in_doubt_if(!is_sure, || {
                if let Some(parameter) = &handler.param {
                    let error = self.either(caught.into_iter().chain([Value::Unknown]));
                    self.bind(&parameter.pattern, error, Binding::CONSTANT, scope);
                }
                self.execute_all(&handler.body.body, scope, out)
            }));
        }
        match statement.finalizer.as_ref().map(|finalizer| self.block(&finalizer.body, scope, out)) {
            Some(last) if last.goes_on => last.then(flow),
            Some(last) => last,
            None => flow,
        }
    }

    fn for_each(
        &self,
        target: &'a ForStatementLeft<'a>,
        collection: Value<'a>,
        body: &'a Statement<'a>,
        scope: &'a Scope<'a>,
        out: &mut Returns<'a>,
    ) -> Flow {
        let (items, exact) = self.items(collection);
        let mut flow = Flow::GOES_ON;
        for item in items {
            let turn = self.in_doubt_if(!exact || flow.may_jump(), || {
                let scope = self.inner(scope);
                match target {
                    ForStatementLeft::VariableDeclaration(variables) => {
                        variables
                            .declarations
                            .iter()
                            .for_each(|each| self.bind(&each.id, item, Binding::CONSTANT, scope));
                    }
                    other => self.store(other.to_assignment_target(), item, scope),
                }
                let turn = self.execute(body, scope, out).after_turn();
                scope.leave();
                turn
            });
            flow = flow.then(if exact { turn } else { turn.or(Flow::GOES_ON) });
            if !flow.goes_on {
                break;
            }
        }
        flow.after_break()
    }

    /// Unrolls a loop while its test is known. Once it is not, one turn in doubt stands for all the rest.
    fn repeat(
        &self,
        test: Option<&'a Expression<'a>>,
        update: Option<&'a Expression<'a>>,
        body: &'a Statement<'a>,
        scope: &'a Scope<'a>,
        out: &mut Returns<'a>,
    ) -> Flow {
        let mut flow = Flow::GOES_ON;
        for turns in 0.. {
            let holds = test.and_then(|test| self.evaluate(test, scope).truthiness());
            if holds == Some(false) || !flow.goes_on {
                break;
            }
            let is_last = holds.is_none() || flow.may_jump() || turns == MAX_TURNS || self.now().serving;
            flow = flow.then(self.in_doubt_if(is_last, || {
                let advance = || update.map(|update| self.evaluate(update, scope));
                if is_last {
                    // The body must not take the counter's first value for its only one.
                    advance();
                }
                let turn = self.execute(body, scope, out).after_turn();
                advance();
                turn
            }));
            if is_last {
                flow.goes_on = true;
                break;
            }
        }
        flow.after_break()
    }
}
