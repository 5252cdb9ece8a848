//! Compiles and runs jq filters on jaq, made to behave as jq does.

mod digits;
mod json;
mod keys;
mod library;
mod natives;
mod operators;
mod pattern;
mod regex;
mod rewrite;
mod syntax;
mod value;

use jaq_core::compile::Undefined;
use jaq_core::data::JustLut;
use jaq_core::load::parse::Def;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Exn, Filter, Vars};

use self::syntax::Term;
use self::value::Value;
use crate::error::abridge;
use crate::{Error, MissingKey};

type Data = JustLut<Value>;

/// How much more than twice its input a filter may put out.
const OUTPUT_ALLOWANCE: usize = 16 << 20;
const MESSAGE_LIMIT: usize = 400;

/// Compiles `filter` without running it.
pub fn check(filter: &str, variables: &[String]) -> Result<(), Error> {
    compile(parse(filter)?, variables.iter()).map(drop)
}

/// What a filter leaves behind, also when it fails.
#[derive(Default)]
pub struct Remains {
    pub missing_keys: Vec<MissingKey>,
    /// Freeing it takes almost as long as reading it did, so that is left until the output is on its way.
    _input: Option<Value>,
}

/// Runs `filter` on `input`, and gives a line of JSON for each output.
pub fn run(
    filter: &str,
    variables: Vec<(String, String)>,
    input: String,
    remains: &mut Remains,
) -> Result<String, Error> {
    let mut tree = parse(filter)?;
    let written = keys::written_in(&mut tree);
    let filter = compile(tree, variables.iter().map(|(name, _)| name))?;
    let limit = OUTPUT_ALLOWANCE + 2 * input.len();
    let read = |text| json::parse(text).map_err(Error::InvalidInput);
    let values = variables.into_iter().map(|(_, value)| read(value)).collect::<Result<Vec<_>, _>>()?;
    let input = read(input)?;
    let (output, misses) = keys::watch(written, || evaluate(&filter, values, input.clone(), limit));
    let missing_keys = if misses.is_empty() { Vec::new() } else { keys::shapes(&input.0).confirm(misses) };
    *remains = Remains { missing_keys, _input: Some(input) };
    output
}

fn evaluate(filter: &Filter<Data>, values: Vec<Value>, value: Value, limit: usize) -> Result<String, Error> {
    let mut lines = Vec::new();
    for output in filter.id.run((Ctx::<Data>::new(&filter.lut, Vars::new(values)), value)) {
        json::write(&output.map_err(explain_exception)?.0, &mut lines, limit).map_err(|_| Error::Output(limit))?;
        lines.push(b'\n');
    }
    String::from_utf8(lines).map_err(|error| Error::Worker(error.to_string()))
}

fn parse(filter: &str) -> Result<Term<'_>, Error> {
    let code = if filter.trim().is_empty() { "." } else { filter };
    load::parse(code, |parser| parser.term()).ok_or_else(|| {
        // Only the loader tells what is wrong. What it takes beyond a term is a module's header.
        let arena = Arena::default();
        let errors = Loader::new([]).load(&arena, File { code, path: () }).err().unwrap_or_default();
        invalid(errors.first().map_or_else(|| Some(unavailable("import")), |(_, error)| explain_syntax(error)))
    })
}

fn compile<'a>(filter: Term<'_>, variables: impl Iterator<Item = &'a String>) -> Result<Filter<Data>, Error> {
    let variables: Vec<_> = variables.map(|name| format!("${name}")).collect();
    let arena = Arena::default();
    // The loader takes a tree only as a definition.
    let mut main = Def { name: "_main", args: Vec::new(), body: filter };
    rewrite::as_jq_reads(&mut main.body, &arena);
    let file = File { code: main.name, path: () };
    let modules = Loader::new(library::definitions_for(main)).load(&arena, file).map_err(|_| invalid(None))?;
    Compiler::default()
        .with_funs(library::natives())
        .with_global_vars(variables.iter().map(String::as_str))
        .compile(modules)
        .map_err(|errors| invalid(errors.iter().flat_map(|(_, names)| names).next().map(explain_undefined)))
}

fn invalid(problem: Option<String>) -> Error {
    Error::InvalidFilter(abridge(&problem.unwrap_or_default(), MESSAGE_LIMIT))
}

fn explain_syntax(error: &load::Error<&str>) -> Option<String> {
    let (expected, found) = match error {
        load::Error::Io(_) => return Some(unavailable("include or import")),
        load::Error::Lex(errors) => errors.first().map(|(expected, found)| (expected.as_str(), *found))?,
        load::Error::Parse(errors) => errors.first().map(|(expected, found)| (expected.as_str(), *found))?,
    };
    let place = if found.is_empty() { "the end".to_owned() } else { format!("`{}`", abridge(found, 30)) };
    let hint = match found.chars().next() {
        Some('\'') => "; strings take double quotes",
        Some('&') => "; write `and`",
        Some(first) if !first.is_ascii() => "; quote such a key, as in .\"key\"",
        _ => "",
    };
    Some(format!("expected {expected} at {place}{hint}"))
}

fn explain_undefined((name, kind): &(&str, Undefined)) -> String {
    match kind {
        _ if library::WITHHELD.contains(name) => unavailable(name),
        Undefined::Filter(0) => {
            format!("{name}/0 is not defined; a field is written .{name}, and a key with a hyphen .\"like-this\"")
        }
        Undefined::Filter(arity) => format!("{name}/{arity} is not defined; arguments are separated by `;`"),
        _ => format!("the {} {name} is not defined", kind.as_str()),
    }
}

fn unavailable(name: &str) -> String {
    format!("{name} is not available: a filter reads only its one input, `.`, and gives only its outputs")
}

fn explain_exception(exception: Exn<'_, Value>) -> Error {
    let message = match exception.get_err().map(jaq_core::Error::into_val) {
        Ok(value) => value.text().map_or_else(|| json::excerpt(&value.0, MESSAGE_LIMIT), String::from),
        Err(_) => "it stopped without a result".to_owned(),
    };
    Error::Filter(abridge(&message, MESSAGE_LIMIT))
}
