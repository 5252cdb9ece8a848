//! Turns what a script threw into an error that says where and why.

use rquickjs::convert::{Coerced, List};
use rquickjs::{Object, Value};

use super::{FILE, OPENING, invoke};
use crate::Error;
use crate::error::abridge;

const MESSAGE_LIMIT: usize = 2000;
/// The bytes of code to show before and after a place. The engine points at about the start of an expression.
const AROUND: (usize, usize) = (15, 45);

pub fn without_place(cause: &impl ToString) -> Error {
    Error::Script { line: None, near: None, message: cause.to_string() }
}

pub fn explain<'js>(bridge: &Object<'js>, thrown: Value<'js>, code: &str) -> Error {
    let explained: rquickjs::Result<List<(String, Coerced<String>, bool)>> = invoke(bridge, "explain", (thrown,));
    let Ok(List((message, Coerced(stack), needs_code))) = explained else {
        return without_place(&"it threw a value that cannot be shown");
    };
    let place = place(&stack);
    Error::Script {
        // An unclosed bracket is only noticed in the wrapper, after the last line.
        line: place.map(|(line, _)| line.min(code.lines().count().max(1))),
        near: place.filter(|_| needs_code).and_then(|(line, column)| excerpt(code, line, column)),
        message: abridge(&message, MESSAGE_LIMIT),
    }
}

/// The line and column of the innermost frame that is in the user's code.
fn place(stack: &str) -> Option<(usize, usize)> {
    let (_, place) = stack.split_once(&format!("{FILE}:"))?;
    let mut numbers = place.split(|character: char| !character.is_ascii_digit()).map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}

/// Models often write a script on one line, whose number then says nothing.
fn excerpt(code: &str, line: usize, column: usize) -> Option<String> {
    let text = code.lines().nth(line.checked_sub(1)?)?;
    let at = column.saturating_sub(if line == 1 { OPENING.len() + 1 } else { 1 }).min(text.len());
    let shown =
        text[text.floor_char_boundary(at.saturating_sub(AROUND.0))..text.ceil_char_boundary(at + AROUND.1)].trim();
    (!shown.is_empty()).then(|| shown.to_owned())
}
