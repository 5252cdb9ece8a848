//! Rewrites a parsed filter so that jaq gives the outputs that jq would, in jq's order.
//!
//! The two agree as long as every part of a filter has exactly one output. They part ways in folds, in updates, and in
//! which of two generators runs as the outer loop.

use std::mem::{replace, take};

use jaq_core::load::Arena;
use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern};
use jaq_core::path::{Opt, Part, Path};

use super::syntax::{Term, children};

/// Rewrites `term` and everything in it. `names` holds the variables that this adds.
pub fn as_jq_reads<'a>(term: &mut Term<'a>, names: &'a Arena) {
    children(term).into_iter().for_each(|child| as_jq_reads(child, names));
    match term {
        Term::Fold(kind, _, _, steps) => follow_last_output(kind, steps),
        Term::BinOp(left, BinaryOp::Math(_) | BinaryOp::Cmp(_), right) if !has_one_output(left) => {
            let bindings = bind_generators(vec![right], names);
            enclose(term, bindings);
        }
        Term::Str(..) | Term::Path(..) => {
            let bindings = bind_generators(operands(term), names);
            enclose(term, bindings);
        }
        Term::BinOp(targets, ..) if !is_plain_path(targets) => update_by_paths(term, names),
        _ => {}
    }
}

/// jq goes on from a step's last output, or from `null` if it has none. jaq would go on from each output.
fn follow_last_output<'a>(kind: &str, steps: &mut Vec<Term<'a>>) {
    let collect = |term| Term::Arr(Some(Box::new(term)));
    match (kind, steps.as_mut_slice()) {
        ("reduce", [_, step]) => *step = Term::Call("_last_or_null", vec![take(step)]),
        // The state becomes the array of a step's outputs.
        ("foreach", [start, step, extract @ ..]) if extract.len() <= 1 => {
            let part = |part| Term::Path(Box::new(Term::Id), Path(vec![(part, Opt::Essential)]));
            let last = part(Part::Index(Term::Neg(Box::new(Term::Num("1")))));
            *steps = vec![
                pipe(take(start), collect(Term::Id)),
                collect(pipe(last, take(step))),
                pipe(part(Part::Range(None, None)), extract.first_mut().map(take).unwrap_or_default()),
            ];
        }
        _ => {}
    }
}

/// jq finds every path before it changes any, and deletes last. jaq changes the value while it walks through it.
fn update_by_paths<'a>(term: &mut Term<'a>, names: &'a Arena) {
    let Term::BinOp(targets, operator, right) = term else { return };
    let combine = |operator, value| Term::BinOp(Box::new(Term::Id), operator, Box::new(value));
    let mut bindings = Vec::new();
    let mut value = || {
        bindings.push(bind(right, names));
        take(&mut **right)
    };
    let update = match operator {
        BinaryOp::Assign => value(),
        BinaryOp::UpdateMath(math) => combine(BinaryOp::Math(*math), value()),
        BinaryOp::UpdateAlt => combine(BinaryOp::Alt, value()),
        BinaryOp::Update => take(&mut **right),
        _ => return,
    };
    *term = Term::Call("_update", vec![take(targets), update]);
    enclose(term, bindings);
}

/// Whether `term` is like `.a[].b`, which names no place twice. jaq updates those as jq does, and without a copy.
fn is_plain_path(term: &Term<'_>) -> bool {
    let is_plain = |(part, optional): &(Part<Term<'_>>, Opt)| match part {
        Part::Index(index) => has_one_output(index) && matches!(optional, Opt::Essential),
        Part::Range(from, to) => from.is_none() && to.is_none() && matches!(optional, Opt::Essential),
    };
    matches!(term, Term::Path(start, path) if matches!(**start, Term::Id) && path.0.iter().all(is_plain))
}

/// Whether `term` is sure to have no second output.
fn has_one_output(term: &Term<'_>) -> bool {
    match term {
        Term::Id | Term::Num(_) | Term::Var(_) | Term::Arr(_) => true,
        Term::Neg(inner) => has_one_output(inner),
        Term::Str(_, parts) => parts.iter().all(|part| !matches!(part, StrPart::Term(_))),
        Term::Path(start, path) => {
            has_one_output(start)
                && path.0.iter().all(|(part, _)| matches!(part, Part::Index(index) if has_one_output(index)))
        }
        _ => false,
    }
}

/// The interpolations of a string, or the indices of a path. A path's start is the inner loop already.
fn operands<'t, 'a>(term: &'t mut Term<'a>) -> Vec<&'t mut Term<'a>> {
    let skipped = usize::from(matches!(term, Term::Path(..)));
    children(term).split_off(skipped)
}

type Binding<'a> = (&'a str, Term<'a>);

/// Puts variables in place of the `operands` that may have several outputs, so that their order can be chosen.
fn bind_generators<'a>(operands: Vec<&mut Term<'a>>, names: &'a Arena) -> Vec<Binding<'a>> {
    operands.into_iter().filter(|operand| !has_one_output(operand)).map(|operand| bind(operand, names)).collect()
}

fn bind<'a>(term: &mut Term<'a>, names: &'a Arena) -> Binding<'a> {
    // No filter can spell this name.
    let name = names.alloc(format!("$#{}", names.len())).as_str();
    (name, replace(term, Term::Var(name)))
}

/// Defines `bindings` around `term`, with the last one as the outermost loop.
fn enclose<'a>(term: &mut Term<'a>, bindings: Vec<Binding<'a>>) {
    for (name, source) in bindings {
        *term = Term::BinOp(Box::new(source), BinaryOp::Pipe(Some(Pattern::Var(name))), Box::new(take(term)));
    }
}

fn pipe<'a>(left: Term<'a>, right: Term<'a>) -> Term<'a> {
    Term::BinOp(Box::new(left), BinaryOp::Pipe(None), Box::new(right))
}
