//! Chooses the built-in filters: jaq's, less those that reach outside, plus ours.

use std::collections::HashSet;
use std::sync::LazyLock;

use jaq_core::load::parse::Def;
use jaq_core::native::{self, Fun};

use super::syntax::{Term, children};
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

/// The definitions that `main` may reach, and then `main`. Compiling all would take most of a small job's time.
pub fn definitions_for(mut main: Def<&str>) -> Vec<Def<&str>> {
    let mut reached = HashSet::new();
    note_calls(&mut main.body, &mut reached);
    let mut definitions = vec![main];
    for definition in DEFINITIONS.iter().rev() {
        if reached.contains(definition.name) {
            note_calls(&mut definitions.push_mut(definition.clone()).body, &mut reached);
        }
    }
    definitions.reverse();
    definitions
}

fn note_calls<'a>(term: &mut Term<'a>, names: &mut HashSet<&'a str>) {
    if let Term::Call(name, _) | Term::Str(Some(name), _) = term {
        names.insert(name);
    }
    children(term).into_iter().for_each(|child| note_calls(child, names));
}
