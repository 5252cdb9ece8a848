//! Extracts an OpenAPI document from TypeScript source, without running any of it.
//!
//! | Module | Its job | Must not know |
//! |---|---|---|
//! | `project` | Find and read files; resolve imports | Syntax trees |
//! | `eval` | Evaluate as much of the program as its text decides | Any framework or schema library |
//! | `models` | Stand in for Hono, zod and other packages | The document's layout |
//! | `schema` | One model for validators and TypeScript types | Any framework |
//! | `openapi` | Write endpoints as a document | Any framework or schema library |
//!
//! What cannot be known is left out of the document and reported as a [`Gap`].

mod changes;
mod comments;
mod eval;
mod libraries;
mod openapi;
mod project;
mod report;
mod schema;

use std::path::{Path, PathBuf};

pub use changes::changes;
pub use report::{Coverage, Error, Gap};

use eval::{Evaluator, Heap};
use project::Project;

/// Parsing and evaluation recurse as deeply as the source nests. Only the pages in use take memory.
const STACK_BYTES: usize = 512 << 20;

/// A document, and an account of how complete it is.
#[derive(Debug, Clone)]
pub struct Extraction {
    /// OpenAPI 3.1, which depends on the project's content alone and not on where it is kept.
    pub document: serde_json::Value,
    /// What the document leaves out, by file and line. Includes the syntax errors.
    pub gaps: Vec<Gap>,
    /// How much was understood.
    pub coverage: Coverage,
    /// Every file that was read, as sorted absolute paths.
    pub files: Vec<PathBuf>,
    /// Files that could not be read or parsed. When there are any, the document may be too small.
    pub syntax_errors: Vec<Gap>,
}

/// Whether `path` is something that [`extract`] takes: a folder, or a TypeScript or JavaScript file.
pub fn is_source(path: &Path) -> bool {
    project::is_script(path) || path.is_dir()
}

/// Describes the API that a project folder or an entry file serves.
///
/// # Errors
///
/// When `source` cannot be read, or holds no routes.
pub fn extract(source: &Path) -> Result<Extraction, Error> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || run(source))
            .map_err(|cause| Error::Io { path: source.into(), cause })?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn run(source: &Path) -> Result<Extraction, Error> {
    let project = Project::open(source)?;
    let starts = project.starts(libraries::hono::is_mentioned);
    let allocator = oxc_allocator::Allocator::default();
    let heap = Heap::default();
    let ev = Evaluator::new(&project, &allocator, &heap);

    let api = libraries::hono::discover(&ev, &starts);

    if api.endpoints.is_empty() {
        let tried = starts.iter().map(|start| project.relative(&start.path)).collect();
        return Err(Error::NoRoutes { path: source.to_owned(), tried, gaps: ev.findings().gaps });
    }
    let (document, mut coverage) = openapi::document(&ev, &api);
    let findings = ev.findings();
    coverage.gaps = findings.gaps.len();
    Ok(Extraction {
        document,
        gaps: findings.gaps,
        coverage,
        files: project.files_read(),
        syntax_errors: findings.syntax_errors,
    })
}
