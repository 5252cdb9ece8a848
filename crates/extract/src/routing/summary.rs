//! Finds the comment that says what a route does.

use oxc_ast::ast::{Argument, Expression};
use oxc_span::{GetSpan, Span};

use crate::comments;
use crate::eval::{Call, Evaluator, Site, Value};

/// The comment on the call that registers a route, or else that of its handler.
pub fn comment_on<'a>(ev: &Evaluator<'a>, call: Option<&Call<'a>>, handler: Option<Value<'a>>) -> Option<&'a str> {
    let written = call.and_then(|call| on_call(ev, call)).map(|comment| ev.text(&comment));
    written.or_else(|| handler?.comment()).or_else(|| opening(handler?, 0).map(|comment| ev.text(&comment)))
}

fn on_call<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Option<String> {
    let (node, scope) = call.syntax?;
    let receiver = node.callee.as_member_expression().map(|member| member.object());
    let starts_chain = match receiver {
        Some(Expression::CallExpression(earlier)) => {
            earlier.callee.as_member_expression().is_some_and(|it| it.static_property_name() == Some("route"))
                && earlier.arguments.len() == 1
        }
        other => !matches!(other, Some(Expression::NewExpression(_))),
    };
    // A project's own wrapper is given the path, and the comment is above the call to it.
    let is_wrapped = matches!(node.arguments.first(), Some(Argument::Identifier(_))) && call.arg(0).as_str().is_some();
    let whole = scope.site(node.span());
    let above = call.site.comment_above_line().or_else(|| whole.comment_above_line().filter(|_| starts_chain));
    let above = above.or_else(|| ev.caller().filter(|_| is_wrapped)?.comment_above_line());
    let above = above.filter(|comment| !comments::is_heading(comment, has_uncommented_neighbour(whole)));
    above.or_else(|| scope.site(Span::new(call.site.span.start, node.span.end)).comment_beside())
}

/// Whether the line after `call` goes on with the same receiver.
fn has_uncommented_neighbour(call: Site<'_>) -> bool {
    let receiver = call.source().split(['.', '\n']).next().unwrap_or_default();
    let next_line = call.module.program.source_text[call.span.end as usize..].lines().nth(1).unwrap_or_default();
    next_line.trim_start().strip_prefix(receiver).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The comment that opens a handler, or the function that a wrapper was given.
fn opening(handler: Value<'_>, depth: usize) -> Option<String> {
    let wrapped = match handler {
        Value::Function(function) => match function.origin {
            None => return function.opening_comment(),
            Some((_, arguments)) => arguments,
        },
        Value::Foreign(wrapper) => wrapper.args?,
        _ => return None,
    };
    let inner = wrapped.iter().rfind(|it| matches!(it, Value::Function(_))).filter(|_| depth < 4)?;
    inner.comment().map(str::to_owned).or_else(|| opening(*inner, depth + 1))
}
