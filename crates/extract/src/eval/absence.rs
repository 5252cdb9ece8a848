//! Finds the values that a condition tests for being there.

use oxc_ast::ast::{BinaryExpression, ChainElement, Expression, LogicalOperator, UnaryOperator};

use super::{Evaluator, Scope, Value};

impl<'a> Evaluator<'a> {
    /// The values whose absence is enough to make `test` come out as `outcome`.
    pub(super) fn absent_when(&self, test: &'a Expression<'a>, outcome: bool, scope: &'a Scope<'a>) -> Vec<Value<'a>> {
        let subject = match test.get_inner_expression() {
            Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => {
                return self.absent_when(&not.argument, !outcome, scope);
            }
            Expression::LogicalExpression(both) => {
                let decisive = if outcome { LogicalOperator::Or } else { LogicalOperator::And };
                let sides = [&both.left, &both.right].into_iter().filter(|_| both.operator == decisive);
                return sides.flat_map(|side| self.absent_when(side, outcome, scope)).collect();
            }
            Expression::BinaryExpression(comparison) => {
                compared(comparison).filter(|(_, when_absent)| *when_absent == outcome).map(|(subject, _)| subject)
            }
            _ if outcome => None,
            Expression::CallExpression(call) if call.callee.is_specific_member_access("Array", "isArray") => {
                call.arguments.first().and_then(|argument| argument.as_expression())
            }
            // `name?.trim()`, `ids?.length`.
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => call.callee.as_member_expression(),
                other => other.as_member_expression().filter(|it| it.static_property_name() == Some("length")),
            }
            .map(|member| member.object()),
            other => Some(other),
        };
        Vec::from_iter(subject.filter(|subject| is_name(subject)).map(|subject| self.evaluate(subject, scope)))
    }

    /// The truth of `value` as a condition, given what is supposed of the settings.
    pub(super) fn holds(&self, value: Value<'a>) -> Option<bool> {
        let is_off = |it: &Value<'a>| it.is_setting() || it.truthiness() == Some(false);
        if self.now().probe == Some(super::Probe::WithoutSettings) && value.alternatives().iter().all(is_off) {
            return Some(false);
        }
        value.truthiness()
    }
}

/// What a comparison is about, and how it comes out when that is absent.
fn compared<'a>(comparison: &'a BinaryExpression<'a>) -> Option<(&'a Expression<'a>, bool)> {
    let is_equality = match comparison.operator.as_str() {
        "instanceof" => return Some((&comparison.left, false)),
        "==" | "===" => true,
        "!=" | "!==" => false,
        _ => return None,
    };
    match (&comparison.left, &comparison.right) {
        (Expression::UnaryExpression(of), Expression::StringLiteral(name)) if of.operator == UnaryOperator::Typeof => {
            Some((&of.argument, is_equality == (name.value == "undefined")))
        }
        // A field that is left out is undefined, so `=== null` tells nothing about it.
        (subject, nothing)
            if nothing.is_undefined() || nothing.is_null() && comparison.operator.as_str().len() == 2 =>
        {
            Some((subject, is_equality))
        }
        _ => None,
    }
}

/// Whether evaluating it once more changes nothing.
fn is_name(expression: &Expression<'_>) -> bool {
    match expression.get_inner_expression() {
        Expression::Identifier(_) => true,
        other => {
            other.as_member_expression().is_some_and(|it| it.static_property_name().is_some() && is_name(it.object()))
        }
    }
}
