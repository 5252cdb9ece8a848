//! Walks the tree of a parsed filter.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{self, BinaryOp, Pattern};
use jaq_core::path::Part;

pub type Term<'a> = parse::Term<&'a str>;

/// The terms directly inside `term`, from left to right.
pub fn children<'t, 'a>(term: &'t mut Term<'a>) -> Vec<&'t mut Term<'a>> {
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Var(_) | Term::Break(_) | Term::Arr(None) => Vec::new(),
        Term::Arr(Some(inner)) | Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::BinOp(left, BinaryOp::Pipe(Some(pattern)), right) => {
            [&mut **left].into_iter().chain(keys(pattern)).chain([&mut **right]).collect()
        }
        Term::BinOp(left, _, right) => vec![left, right],
        Term::Call(_, arguments) => arguments.iter_mut().collect(),
        Term::Fold(_, source, pattern, steps) => {
            [&mut **source].into_iter().chain(keys(pattern)).chain(steps).collect()
        }
        Term::TryCatch(body, handler) => [&mut **body].into_iter().chain(handler.as_deref_mut()).collect(),
        Term::Def(locals, body) => locals.iter_mut().map(|local| &mut local.body).chain([&mut **body]).collect(),
        Term::Obj(members) => members.iter_mut().flat_map(|(key, value)| [key].into_iter().chain(value)).collect(),
        Term::IfThenElse(branches, otherwise) => {
            branches.iter_mut().flat_map(|(test, then)| [test, then]).chain(otherwise.as_deref_mut()).collect()
        }
        Term::Str(_, parts) => parts
            .iter_mut()
            .filter_map(|part| if let StrPart::Term(inner) = part { Some(inner) } else { None })
            .collect(),
        Term::Path(start, path) => {
            let indices = path.0.iter_mut().flat_map(|(part, _)| match part {
                Part::Index(index) => [Some(index), None],
                Part::Range(from, to) => [from.as_mut(), to.as_mut()],
            });
            [&mut **start].into_iter().chain(indices.flatten()).collect()
        }
    }
}

/// The terms that name the keys which `pattern` takes apart.
fn keys<'t, 'a>(pattern: &'t mut Pattern<&'a str>) -> Vec<&'t mut Term<'a>> {
    match pattern {
        Pattern::Var(_) => Vec::new(),
        Pattern::Arr(items) => items.iter_mut().flat_map(keys).collect(),
        Pattern::Obj(members) => {
            members.iter_mut().flat_map(|(key, inner)| [key].into_iter().chain(keys(inner))).collect()
        }
    }
}
