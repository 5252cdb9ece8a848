//! jq's arithmetic. Operands are checked here and then handed to jaq, whose own errors would quote them whole.

use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use jaq_core::ops::Math;
use jaq_core::{Error, ValR};
use jaq_json::{Num, Val};
use jaq_std::ValT as _;

use super::value::Value;

fn calculate(left: Value, operator: Math, right: Value) -> ValR<Value> {
    let defined = matches!(
        (left.kind(), operator, right.kind()),
        ("number", _, "number")
            | ("null", Math::Add, _)
            | (_, Math::Add, "null")
            | ("string", Math::Add | Math::Div, "string")
            | ("array", Math::Add | Math::Sub, "array")
            | ("object", Math::Add | Math::Mul, "object")
            | ("string", Math::Mul, "number")
            | ("number", Math::Mul, "string")
    );
    if !defined {
        return Err(Error::math(left, operator, right));
    }
    let on_integers = operator == Math::Rem || (operator == Math::Mul && left.kind() != right.kind());
    let (left, right) = if on_integers { (truncate(left), truncate(right)) } else { (left, right) };
    if matches!(operator, Math::Div | Math::Rem) && right.as_f64() == Some(0.0) {
        return Err(Error::str(format_args!("cannot divide {left} by zero")));
    }
    if operator == Math::Mul && left.kind() != right.kind() && [&left, &right].contains(&&Value::from(0usize)) {
        return Ok(String::new().into());
    }
    match operator.run(left.0, right.0) {
        Ok(Val::Num(Num::Float(number))) => Ok(number.into()),
        Ok(value) => Ok(Value(value)),
        Err(_) => Err(Error::str("a string cannot be repeated that often")),
    }
}

fn truncate(value: Value) -> Value {
    match value.as_f64() {
        Some(number) if !value.is_int() => number.trunc().into(),
        _ => value,
    }
}

macro_rules! binary_operators {
    ($($operator:ident::$method:ident),*) => {$(
        impl $operator for Value {
            type Output = ValR<Self>;

            fn $method(self, right: Self) -> Self::Output {
                calculate(self, Math::$operator, right)
            }
        }
    )*};
}
binary_operators!(Add::add, Sub::sub, Mul::mul, Div::div, Rem::rem);

impl Neg for Value {
    type Output = ValR<Self>;

    fn neg(self) -> Self::Output {
        match self.0 {
            Val::Num(number) => Ok(Self(Val::Num(-number))),
            _ => Err(Error::typ(self, "number")),
        }
    }
}
