//! Expressions.

use oxc_ast::ast::{
    self, ArrayExpressionElement, AssignmentTarget, AssignmentTargetProperty, ChainElement, Expression,
    MemberExpression, ObjectPropertyKind, PropertyKey, PropertyKind, SimpleAssignmentTarget,
};

use oxc_span::GetSpan;

use super::value::Code;
use super::{Evaluator, Function, Property, Regex, Scope, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate(&self, expression: &'a Expression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        self.step(|| self.value_of(expression, scope)).unwrap_or(Value::Unknown)
    }

    fn value_of(&self, expression: &'a Expression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match expression {
            Expression::NullLiteral(_) => Value::Null,
            Expression::BooleanLiteral(literal) => Value::Bool(literal.value),
            Expression::NumericLiteral(literal) => Value::Number(literal.value),
            Expression::StringLiteral(literal) => Value::Str(literal.value.as_str()),
            Expression::RegExpLiteral(literal) => {
                let flags = self.text(&literal.regex.flags.to_string());
                Value::Regex(self.alloc(Regex { source: literal.regex.pattern.text.as_str(), flags }))
            }
            Expression::TemplateLiteral(template) => self.template(template, scope),
            Expression::Identifier(id) => self.lookup(scope, id.name.as_str()),
            Expression::ImportMeta(_) => self.global(scope.module, "import.meta"),
            Expression::ThisExpression(_) => self.lookup(scope, "this"),
            Expression::ArrayExpression(array) => self.array_literal(array, scope),
            Expression::ObjectExpression(object) => self.object_literal(object, scope),
            Expression::ArrowFunctionExpression(arrow) => self.closure(Code::Arrow(arrow), scope),
            Expression::FunctionExpression(function) => self.closure(Code::Plain(function), scope),
            Expression::ClassExpression(class) => self.class(class, scope),
            Expression::CallExpression(call) => self.call_expression(call, scope),
            Expression::NewExpression(new) => self.new_expression(new, scope),
            Expression::ChainExpression(chain) => self.optional_chain(&chain.expression, scope),
            Expression::UnaryExpression(unary) => self.unary(unary, scope),
            Expression::BinaryExpression(binary) => {
                self.binary(binary.operator, self.evaluate(&binary.left, scope), self.evaluate(&binary.right, scope))
            }
            Expression::LogicalExpression(logical) => {
                self.logical(logical.operator, self.evaluate(&logical.left, scope), || {
                    self.evaluate(&logical.right, scope)
                })
            }
            Expression::ConditionalExpression(choice) => match self.holds(self.evaluate(&choice.test, scope)) {
                Some(true) => self.evaluate(&choice.consequent, scope),
                Some(false) => self.evaluate(&choice.alternate, scope),
                None => self.under(scope.site(choice.test.span()), || {
                    self.either([&choice.consequent, &choice.alternate].map(|it| self.evaluate(it, scope)))
                }),
            },
            Expression::AssignmentExpression(assignment) => self.assignment(assignment, scope),
            Expression::UpdateExpression(update) => {
                let old = self.current(&update.argument, scope);
                let change = if update.operator == ast::UpdateOperator::Increment { 1.0 } else { -1.0 };
                let new = old.as_number().map_or(Value::NUMBER, |number| Value::Number(number + change));
                self.store_simple(&update.argument, new, scope);
                if update.prefix { new } else { old }
            }
            Expression::SequenceExpression(sequence) => {
                sequence.expressions.iter().fold(Value::Undefined, |_, each| self.evaluate(each, scope))
            }
            Expression::ImportExpression(import) => {
                let specifier = self.evaluate(&import.source, scope).as_str();
                let module = specifier.map_or(Value::Unknown, |specifier| self.dependency(scope.module, specifier));
                if !self.now().serving {
                    self.run_for_effect(module);
                }
                module
            }
            Expression::AwaitExpression(promise) => self.awaited(self.evaluate(&promise.argument, scope)),
            Expression::TSAsExpression(cast) => self.cast(&cast.expression, &cast.type_annotation, scope),
            Expression::TSTypeAssertion(cast) => self.cast(&cast.expression, &cast.type_annotation, scope),
            Expression::TSSatisfiesExpression(check) => self.cast(&check.expression, &check.type_annotation, scope),
            Expression::TSNonNullExpression(inner) => self.present(self.evaluate(&inner.expression, scope)),
            Expression::TSInstantiationExpression(inner) => self.evaluate(&inner.expression, scope),
            other => {
                other.as_member_expression().map_or(Value::Unknown, |member| self.member_expression(member, scope))
            }
        }
    }

    pub(super) fn closure(&self, code: Code<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        self.capture(scope);
        Value::Function(self.alloc(Function { code, scope, this: None, name: None, comment: None, origin: None }))
    }

    fn cast(&self, expression: &'a Expression<'a>, to: &'a ast::TSType<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let value = self.evaluate(expression, scope);
        if to.is_const_type_reference() { value } else { self.annotated(value, Some(self.deferred_type(to, scope))) }
    }

    fn template(&self, template: &'a ast::TemplateLiteral<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let mut whole = Value::Str("");
        for (index, quasi) in template.quasis.iter().enumerate() {
            whole = self.concatenate(whole, Value::Str(quasi.value.cooked.unwrap_or(quasi.value.raw).as_str()));
            if let Some(expression) = template.expressions.get(index) {
                whole = self.concatenate(whole, self.evaluate(expression, scope));
            }
        }
        whole
    }

    fn array_literal(&self, array: &'a ast::ArrayExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let (mut items, mut exact, mut comment) = (Vec::new(), true, None);
        for element in &array.elements {
            match element {
                ArrayExpressionElement::Elision(_) => items.push(Value::Undefined),
                ArrayExpressionElement::SpreadElement(spread) => {
                    let source = self.evaluate(&spread.argument, scope);
                    let (more, all) = self.items(source);
                    // In `[...(isOn ? [Plugin] : [])]`, it is this item and not its neighbours that may be absent.
                    let is_doubtful = |it: Value<'a>| source.alternatives().len() > 1 && matches!(it, Value::Class(_));
                    items.extend(
                        more.into_iter()
                            .map(|it| if is_doubtful(it) { self.either([it, Value::Undefined]) } else { it }),
                    );
                    exact &= all;
                    comment = comment.or(source.comment());
                }
                other => items.push(self.evaluate(other.to_expression(), scope)),
            }
        }
        self.derived(self.array(items, exact), comment)
    }

    /// Lets a list that is made from a constant keep the constant's comment.
    pub(super) fn derived(&self, list: Value<'a>, comment: Option<&'a str>) -> Value<'a> {
        if let Some(notes) = list.notes() {
            notes.comment.set(comment);
        }
        list
    }

    fn object_literal(&self, literal: &'a ast::ObjectExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let object = self.object([]);
        self.leftovers.borrow_mut().objects.extend(self.now().serving.then_some(object));
        object.properties.borrow_mut().reserve_exact(literal.properties.len());
        for property in &literal.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(spread) => {
                    self.spread(object, self.evaluate(&spread.argument, scope))
                }
                ObjectPropertyKind::ObjectProperty(property) if property.kind == PropertyKind::Set => {}
                ObjectPropertyKind::ObjectProperty(property) => {
                    let key = self.key(&property.key, scope);
                    let mut value = self.evaluate(&property.value, scope);
                    if !matches!(property.value, Expression::Identifier(_)) {
                        value = self.labelled_function(value, key, scope.site(property.span));
                    }
                    let (site, is_getter) = (Some(scope.site(property.span)), property.kind == PropertyKind::Get);
                    match key {
                        Some(key) => {
                            _ = object.properties.borrow_mut().insert(key, Property { value, site, is_getter })
                        }
                        None => object.rest.set(Some(Value::Unknown)),
                    }
                }
            }
        }
        Value::Object(object)
    }

    pub(super) fn key(&self, key: &'a PropertyKey<'a>, scope: &'a Scope<'a>) -> Option<&'a str> {
        match key {
            PropertyKey::StaticIdentifier(id) => Some(id.name.as_str()),
            PropertyKey::PrivateIdentifier(id) => Some(id.span.source_text(scope.module.program.source_text)),
            computed => self.as_key(self.evaluate(computed.to_expression(), scope)),
        }
    }

    pub(super) fn as_key(&self, value: Value<'a>) -> Option<&'a str> {
        value.as_str().or_else(|| Some(self.text(&value.to_text()?)))
    }

    /// What stands after the dot, or between the brackets.
    pub(super) fn selector(&self, member: &'a MemberExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match member {
            MemberExpression::StaticMemberExpression(member) => Value::Str(member.property.name.as_str()),
            MemberExpression::ComputedMemberExpression(member) => match self.evaluate(&member.expression, scope) {
                Value::Native(native) if let Some(text) = native.text() => Value::Str(text),
                other => other,
            },
            MemberExpression::PrivateFieldExpression(member) => {
                Value::Str(member.field.span.source_text(scope.module.program.source_text))
            }
        }
    }

    fn member_expression(&self, member: &'a MemberExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let target = self.evaluate(member.object(), scope);
        if target.is_nullish() && is_optional(member) {
            return Value::Undefined;
        }
        let value = self.select(target, self.selector(member, scope));
        let may_be_absent = member.optional() && target.alternatives().iter().any(|each| each.is_nullish());
        if may_be_absent { self.either([value, Value::Undefined]) } else { value }
    }

    fn optional_chain(&self, chain: &'a ChainElement<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let value = match chain {
            ChainElement::CallExpression(call) => self.call_expression(call, scope),
            ChainElement::TSNonNullExpression(inner) => self.evaluate(&inner.expression, scope),
            member => self.member_expression(member.to_member_expression(), scope),
        };
        if matches!(value, Value::Typed(_) | Value::Either(_)) { self.either([value, Value::Undefined]) } else { value }
    }

    fn assignment(&self, assignment: &'a ast::AssignmentExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let right = || self.evaluate(&assignment.right, scope);
        let old = || assignment.left.as_simple_assignment_target().map_or(Value::Unknown, |it| self.current(it, scope));
        let value = match (assignment.operator.to_binary_operator(), assignment.operator.to_logical_operator()) {
            (Some(operator), _) => self.binary(operator, old(), right()),
            (_, Some(operator)) => self.logical(operator, old(), right),
            _ => right(),
        };
        let name = assignment.left.as_simple_assignment_target().and_then(|target| target.get_identifier_name());
        let value = self.labelled_function(value, name, scope.site(assignment.span));
        self.store(&assignment.left, value, scope);
        value
    }

    fn current(&self, target: &'a SimpleAssignmentTarget<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(id) => self.lookup(scope, id.name.as_str()),
            other => {
                other.as_member_expression().map_or(Value::Unknown, |member| self.member_expression(member, scope))
            }
        }
    }

    pub(super) fn store(&self, target: &'a AssignmentTarget<'a>, value: Value<'a>, scope: &'a Scope<'a>) {
        let store_part = |target: &'a ast::AssignmentTargetMaybeDefault<'a>, value| match target {
            ast::AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(target) => {
                self.store(&target.binding, self.or_default(value, &target.init, scope), scope);
            }
            plain => self.store(plain.to_assignment_target(), value, scope),
        };
        match target {
            AssignmentTarget::ArrayAssignmentTarget(pattern) => {
                for (index, element) in pattern.elements.iter().enumerate() {
                    element.iter().for_each(|element| store_part(element, self.item(value, index)));
                }
            }
            AssignmentTarget::ObjectAssignmentTarget(pattern) => {
                for property in &pattern.properties {
                    match property {
                        AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(property) => {
                            let name = property.binding.name.as_str();
                            self.assign(scope, name, self.member(value, name));
                        }
                        AssignmentTargetProperty::AssignmentTargetPropertyProperty(property) => {
                            let part =
                                self.key(&property.name, scope).map_or(Value::Unknown, |key| self.member(value, key));
                            store_part(&property.binding, part);
                        }
                    }
                }
            }
            simple => self.store_simple(simple.to_simple_assignment_target(), value, scope),
        }
    }

    fn store_simple(&self, target: &'a SimpleAssignmentTarget<'a>, value: Value<'a>, scope: &'a Scope<'a>) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(id) = target {
            self.assign(scope, id.name.as_str(), value);
        } else if let Some(member) = target.as_member_expression() {
            self.set(self.evaluate(member.object(), scope), self.as_key(self.selector(member, scope)), value);
        }
    }
}

/// Whether a `?.` here or earlier in the chain skips this member when there is nothing to take it from.
pub(super) fn is_optional(member: &MemberExpression<'_>) -> bool {
    let earlier = match member.object() {
        Expression::CallExpression(call) => call.callee.as_member_expression(),
        other => other.as_member_expression(),
    };
    member.optional() || earlier.is_some_and(is_optional)
}
