//! Operators.

use oxc_ast::ast::{self, BinaryOperator, LogicalOperator, UnaryOperator};

use super::schema::{Kind, Schema};
use super::{Evaluator, Nature, Scope, Value};

/// Longer strings are kept only as their type, so that doubling one in a loop ends.
pub(super) const MAX_STRING_BYTES: usize = 16 << 10;

impl<'a> Evaluator<'a> {
    pub(super) fn unary(&self, unary: &'a ast::UnaryExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        if unary.operator == UnaryOperator::Delete {
            if let Some(member) = unary.argument.get_member_expr() {
                self.delete(self.evaluate(member.object(), scope), self.as_key(self.selector(member, scope)));
            }
            return Value::BOOLEAN;
        }
        let operand = self.evaluate(&unary.argument, scope);
        match (unary.operator, operand) {
            (UnaryOperator::LogicalNot, _) => Value::answer(self.holds(operand).map(|truthy| !truthy)),
            (UnaryOperator::Void, _) => Value::Undefined,
            (UnaryOperator::Typeof, _) => type_name(operand).map_or(Value::STRING, Value::Str),
            (UnaryOperator::UnaryNegation, Value::Number(number)) => Value::Number(-number),
            (UnaryOperator::UnaryPlus, Value::Number(_)) => operand,
            _ => Value::NUMBER,
        }
    }

    pub(super) fn binary(&self, operator: BinaryOperator, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        use BinaryOperator as Op;
        let loosely = || if left.is_nullish() && right.is_nullish() { Some(true) } else { self.equals(left, right) };
        match (operator, left, right) {
            (Op::StrictEquality, ..) => Value::answer(self.equals(left, right)),
            (Op::StrictInequality, ..) => Value::answer(self.equals(left, right).map(|equal| !equal)),
            (Op::Equality, ..) => Value::answer(loosely()),
            (Op::Inequality, ..) => Value::answer(loosely().map(|equal| !equal)),
            (Op::Instanceof, ..) => Value::answer(self.is_instance(left, right)),
            (Op::In, Value::Native(native), _) if let Some(key) = native.text() => Value::answer(self.has(right, key)),
            (Op::In, Value::Str(key), _) => Value::answer(self.has(right, key)),
            (_, Value::Number(a), Value::Number(b)) => match operator {
                Op::Addition => Value::Number(a + b),
                Op::Subtraction => Value::Number(a - b),
                Op::Multiplication => Value::Number(a * b),
                Op::Division => Value::Number(a / b),
                Op::Remainder => Value::Number(a % b),
                Op::Exponential => Value::Number(a.powf(b)),
                Op::ShiftLeft => Value::Number(f64::from((a as i32).wrapping_shl(b as u32))),
                Op::LessThan => Value::Bool(a < b),
                Op::LessEqualThan => Value::Bool(a <= b),
                Op::GreaterThan => Value::Bool(a > b),
                Op::GreaterEqualThan => Value::Bool(a >= b),
                _ => Value::NUMBER,
            },
            (Op::Addition, ..) => {
                let is =
                    |value: Value<'a>, name| value.alternatives().iter().all(|each| type_name(*each) == Some(name));
                if is(left, "number") && is(right, "number") {
                    Value::NUMBER
                } else if is(left, "string") || is(right, "string") {
                    self.concatenate(left, right)
                } else {
                    Value::Unknown
                }
            }
            _ if operator.is_compare() || operator.is_relational() => Value::BOOLEAN,
            _ => Value::NUMBER,
        }
    }

    pub(super) fn concatenate(&self, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        match (left, right) {
            (Value::Str(""), Value::Str(_)) => right,
            (Value::Str(_), Value::Str("")) => left,
            // Keeps the default in `${process.env.PREFIX ?? "/api"}/users`.
            (Value::Either(each), _) if (2..=4).contains(&each.len()) => {
                self.either(each.iter().map(|&left| self.concatenate(left, right)))
            }
            (_, Value::Either(each @ [_, _])) => self.either(each.iter().map(|&right| self.concatenate(left, right))),
            _ if left.is_primitive() && right.is_primitive() => {
                self.string(&[left, right].into_iter().filter_map(Value::to_text).collect::<String>())
            }
            (Value::Str(""), Value::Foreign(_) | Value::Typed(_))
                if self.ending(right).is_some() || right.is_setting() =>
            {
                right
            }
            (_, Value::Str("")) if self.ending(left).is_some() || left.is_setting() => left,
            (_, Value::Str(end)) if !self.now().serving => match self.ending(left) {
                Some(earlier) => self.ending_with(&format!("{earlier}{end}")),
                None if end.starts_with('/') => self.ending_with(end),
                None => Value::STRING,
            },
            _ => Value::STRING,
        }
    }

    /// The rest of a string that begins with something unknown, as `${process.env.PREFIX}/users` does.
    pub fn ending(&self, text: Value<'a>) -> Option<&'a str> {
        let Value::Typed(_) = text else { return None };
        self.endings.borrow().get(&text.identity()?).copied()
    }

    fn ending_with(&self, end: &str) -> Value<'a> {
        let Value::Str(end) = self.string(end) else { return Value::STRING };
        let text = Value::Typed(self.alloc(*Schema::STRING));
        self.endings.borrow_mut().extend(text.identity().map(|identity| (identity, end)));
        text
    }

    pub fn string(&self, text: &str) -> Value<'a> {
        self.spend(text.len() / 16);
        if text.len() > MAX_STRING_BYTES { Value::STRING } else { Value::Str(self.text(text)) }
    }

    pub(super) fn logical(
        &self,
        operator: LogicalOperator,
        left: Value<'a>,
        right: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        let is_kept = |value: Value<'a>| match operator {
            LogicalOperator::Or => self.holds(value),
            LogicalOperator::And => self.holds(value).map(|truthy| !truthy),
            LogicalOperator::Coalesce => (!value.is_opaque()).then_some(!value.is_nullish()),
        };
        if operator != LogicalOperator::And && matches!(left, Value::Native(native) if native.text().is_some()) {
            return left;
        }
        let each = left.alternatives();
        if each.iter().all(|value| is_kept(*value) == Some(true)) {
            return left;
        }
        if each.iter().all(|value| is_kept(*value) == Some(false)) {
            return right();
        }
        let right = self.in_branch(right);
        let kept = each.iter().filter(|value| is_kept(**value) != Some(false)).map(|&value| match (operator, value) {
            (LogicalOperator::And, _) if value.is_same(Value::BOOLEAN) => Value::Bool(false),
            (LogicalOperator::And, _) => value,
            (LogicalOperator::Or, _) if value.is_same(Value::BOOLEAN) => Value::Bool(true),
            _ => self.present(value),
        });
        self.either(kept.chain([right]))
    }

    /// `value`, given that it is neither null nor undefined.
    pub fn present(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Either(each) => self.either(each.iter().filter(|it| !it.is_nullish()).map(|&it| self.present(it))),
            Value::Typed(schema) => match self.resolved(schema) {
                loose @ Schema {
                    kind: Kind::String,
                    keywords: [],
                    comment: None,
                    description: None,
                    default: None,
                    ..
                } if loose.optional || loose.nullable => Value::STRING,
                loose if loose.optional || loose.nullable => {
                    Value::Typed(self.alloc(Schema { optional: false, nullable: false, ..*loose }))
                }
                _ => value,
            },
            other => other,
        }
    }

    /// `left === right`, if that can be known.
    pub(super) fn equals(&self, left: Value<'a>, right: Value<'a>) -> Option<bool> {
        match (left, right) {
            (Value::Native(native), Value::Str(text)) | (Value::Str(text), Value::Native(native))
                if native.nature() == Nature::Data =>
            {
                native.equals(text)
            }
            // A secret that a missing credential is compared with is taken to be set.
            (Value::Undefined, _) if right.is_opaque() && self.now().probe.is_some() => Some(false),
            _ if left.is_opaque() || right.is_opaque() => None,
            _ if left.is_primitive() || right.is_primitive() => Some(left.is_same(right)),
            // Naming a function or a schema copies it, so different addresses prove nothing.
            _ => left.is_same(right).then_some(true),
        }
    }
}

/// What `typeof` gives.
fn type_name(value: Value<'_>) -> Option<&'static str> {
    Some(match value {
        Value::Undefined => "undefined",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Str(_) => "string",
        Value::Function(_) | Value::Class(_) | Value::Method(_) => "function",
        Value::Native(native) if native.nature() == Nature::Function => "function",
        Value::Typed(Schema { optional: false, nullable: false, kind, .. }) => match kind {
            Kind::String => "string",
            Kind::Number | Kind::Integer => "number",
            _ => return None,
        },
        _ if value.is_opaque() => return None,
        _ => "object",
    })
}
