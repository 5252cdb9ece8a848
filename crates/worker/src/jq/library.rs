//! Chooses the built-in filters: jaq's, less those that reach outside, plus ours.

use std::collections::HashSet;
use std::sync::LazyLock;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{Def, Term};
use jaq_core::native::{self, Fun};
use jaq_core::path::Part;

use super::{Data, natives};

/// jq's ways to reach the environment, other inputs, the terminal or the process.
pub const WITHHELD: &[&str] = &[
    "$ENV",
    "debug",
    "debug_empty",
    "env",
    "halt",
    "halt_error",
    "input",
    "input_filename",
    "input_line_number",
    "inputs",
    "stderr",
    "stderr_empty",
];

/// A definition may use those before it, and hides an earlier one with the same name and arity.
static DEFINITIONS: LazyLock<Vec<Def<&'static str>>> = LazyLock::new(|| {
    let native: Vec<_> = natives::all().into_iter().map(|(name, ..)| name).collect();
    let ours = jaq_core::load::parse(include_str!("library.jq"), |parser| parser.defs()).expect("library.jq parses");
    let all = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(ours);
    all.filter(|definition| !WITHHELD.contains(&definition.name) && !native.contains(&definition.name)).collect()
});

/// The filters that are written in Rust.
pub fn natives() -> impl Iterator<Item = Fun<Data>> {
    let jaq = jaq_core::funs().chain(jaq_std::funs()).filter(|(name, ..)| !WITHHELD.contains(name));
    natives::all().into_iter().map(native::run::<Data>).chain(jaq)
}

/// The definitions that `filter` may reach. Compiling all of them would take most of a small job's time.
pub fn definitions_for(filter: &str) -> Vec<Def<&str>> {
    let words = filter.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let mut reached: HashSet<&str> = words.collect();
    let mut definitions = Vec::new();
    for definition in DEFINITIONS.iter().rev() {
        if reached.contains(definition.name.trim_start_matches('@')) {
            note_calls(&definition.body, &mut reached);
            definitions.push(definition.clone());
        }
    }
    definitions.reverse();
    definitions
}

/// Adds the names that a built-in definition calls. None of them calls a filter from within a pattern.
fn note_calls<'a>(term: &Term<&'a str>, names: &mut HashSet<&'a str>) {
    if let Term::Call(name, _) | Term::Str(Some(name), _) = term {
        names.insert(name.trim_start_matches('@'));
    }
    let mut visit = |term: &Term<&'a str>| note_calls(term, names);
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Var(_) | Term::Break(_) | Term::Arr(None) => {}
        Term::Arr(Some(inner)) | Term::Neg(inner) | Term::Label(_, inner) => visit(inner),
        Term::BinOp(left, _, right) => [&**left, right].into_iter().for_each(visit),
        Term::Call(_, arguments) => arguments.iter().for_each(visit),
        Term::Fold(_, source, _, steps) => steps.iter().chain([&**source]).for_each(visit),
        Term::TryCatch(body, handler) => handler.as_deref().into_iter().chain([&**body]).for_each(visit),
        Term::Def(locals, body) => locals.iter().map(|local| &local.body).chain([&**body]).for_each(visit),
        Term::Obj(members) => members.iter().flat_map(|(key, value)| value.iter().chain([key])).for_each(visit),
        Term::IfThenElse(branches, otherwise) => {
            branches.iter().flat_map(|(test, then)| [test, then]).chain(otherwise.as_deref()).for_each(visit);
        }
        Term::Str(_, parts) => {
            for part in parts {
                if let StrPart::Term(inner) = part {
                    visit(inner);
                }
            }
        }
        Term::Path(start, path) => {
            visit(start);
            for (part, _) in &path.0 {
                match part {
                    Part::Index(index) => visit(index),
                    Part::Range(from, to) => from.iter().chain(to).for_each(&mut visit),
                }
            }
        }
    }
}
