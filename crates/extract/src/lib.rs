//! Extracts an OpenAPI document from TypeScript or JavaScript source, without running any of it.
//!
//! Imports run down this table, never up.
//!
//! | Module | Its job | Must not know |
//! |---|---|---|
//! | `openapi` | Write endpoints as a document | Any framework or schema library |
//! | `frameworks` | Stand in for Hono, Express, Fastify, NestJS and Next.js | Any schema library |
//! | `libraries` | Stand in for zod and other packages | Any framework |
//! | `platform` | Stand in for the runtime: requests, responses, files | Any package |
//! | `routing` | Routers, the order of middleware, and guards | Any framework |
//! | `exchange` | Record what one handler reads and answers | Routers |
//! | `eval` | Evaluate as much of the program as its text decides, and model its types | Any package |
//! | `project` | Find and read files; resolve imports | Syntax trees |
//!
//! What cannot be known is left out of the document and reported as a [`Gap`].

mod changes;
mod comments;
mod eval;
mod exchange;
mod frameworks;
mod libraries;
mod openapi;
mod platform;
mod project;
mod report;
mod routing;
mod unsupported;

use std::path::{Path, PathBuf};

pub use changes::changes;
pub use report::{Coverage, Error, Gap, OtherFramework};

use eval::{Evaluator, Heap, Package};
use exchange::Tracer;
use frameworks::Frameworks;
use libraries::Libraries;
use platform::files::Files;
use platform::web::Web;
use platform::worker::Worker;
use project::Project;
use routing::Routers;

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
    extract_under(source, None)
}

/// [`extract`], for an API whose paths begin with `prefix`, whatever the source leaves open about that.
///
/// # Errors
///
/// As [`extract`].
pub fn extract_under(source: &Path, prefix: Option<&str>) -> Result<Extraction, Error> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || {
                let mut extraction = run(source, prefix)?;
                openapi::unpack(&mut extraction.document);
                Ok(extraction)
            })
            .map_err(|cause| Error::Io { path: source.into(), cause })?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn run(source: &Path, prefix: Option<&str>) -> Result<Extraction, Error> {
    let project = Project::open(source)?;
    let (allocator, heap) = (oxc_allocator::Allocator::default(), Heap::default());
    let ev = Evaluator::new(&project, &allocator, &heap);
    let (cx, routers, worker) = (Tracer::new(&ev), Routers::new(&ev), Worker::new(&ev));
    let (web, files) = (Web(&cx), Files(&ev));
    let (libraries, frameworks) = (Libraries::new(&cx), Frameworks::new(&cx, &routers, &worker));
    let platform: Vec<&dyn Package> = vec![&worker, &web, &files];
    ev.attach(&cx, &[platform, frameworks.packages(), libraries.packages()].concat());

    let all = frameworks.all();
    let starts = project.starts(&|path, text| all.iter().any(|framework| framework.is_mentioned(path, text)));
    let mut api = routing::discover(&cx, &routers, &all, &starts, &|| worker.request(), prefix);
    if api.endpoints.is_empty() {
        let (path, documents) = (source.to_owned(), unsupported::documents(&project));
        let tried = starts.iter().map(|start| project.relative(&start.path)).collect();
        return Err(match (ev.findings(), unsupported::framework(&project)) {
            (findings, Some(framework)) if findings.syntax_errors.is_empty() => {
                Error::Unsupported { path, framework, documents }
            }
            (found, _) => {
                Error::NoRoutes { path, tried, gaps: found.gaps, syntax_errors: found.syntax_errors, documents }
            }
        });
    }
    api.declared.extend(libraries.declared());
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
