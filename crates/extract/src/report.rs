//! What extraction tells its user besides the document.

use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::Serialize;

/// Something in the source that the document leaves out.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    /// Relative to the project folder (for an entry file, to its package), with `/` between names.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// What is missing, and why.
    pub reason: String,
}

impl Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.reason)
    }
}

/// How much of an API was understood.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Operations in the document.
    pub routes: usize,
    /// Files that register them.
    pub route_files: usize,
    /// Operations with a summary or description.
    pub described: usize,
    /// Operations that take a body.
    pub bodies: usize,
    /// Those of them whose body has a schema or a stated type.
    pub typed_bodies: usize,
    /// Places where a schema, or a part of one, could not be evaluated.
    pub unresolved_schemas: usize,
    /// Operations that answer a success with JSON.
    pub json_responses: usize,
    /// Those of them whose top-level keys or type are known.
    pub envelopes: usize,
    /// Gaps reported.
    pub gaps: usize,
}

impl Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let routes = counted(self.routes, "route");
        let files = counted(self.route_files, "file");
        writeln!(f, "{routes} in {files}, {} described; {}", self.described, counted(self.gaps, "gap"))?;
        write!(f, "request bodies typed: {} of {}; ", self.typed_bodies, self.bodies)?;
        write!(f, "JSON response envelopes found: {} of {}; ", self.envelopes, self.json_responses)?;
        write!(f, "schemas unresolved: {}", self.unresolved_schemas)
    }
}

/// Why there is no document.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source could not be opened.
    #[error("cannot open {}: {cause}", path.display())]
    Io {
        /// As it was given.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The source is some other kind of file.
    #[error("{} is neither a folder nor a TypeScript or JavaScript file", .0.display())]
    NotSource(PathBuf),
    /// The source was read, and registers no route that could be followed.
    #[error("no routes found in {}\n{}{}", .path.display(), attempts(.tried, .gaps), offer(.documents))]
    NoRoutes {
        /// The source as it was given.
        path: PathBuf,
        /// The files that evaluation started from.
        tried: Vec<String>,
        /// What stood in the way, syntax errors included.
        gaps: Vec<Gap>,
        /// The files that could not be read or parsed.
        syntax_errors: Vec<Gap>,
        /// The files in the project that may be its document.
        documents: Vec<String>,
    },
    /// The project is written in a framework that is not read.
    #[error(
        "{} uses {}, and only {SUPPORTED} are read from source\ngive its OpenAPI document as SOURCE: {}{}",
        .path.display(), .framework.name, .framework.document, offer(.documents)
    )]
    Unsupported {
        /// The source as it was given.
        path: PathBuf,
        /// What it is written in.
        framework: OtherFramework,
        /// The files in the project that may be its document.
        documents: Vec<String>,
    },
}

/// A framework that is not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OtherFramework {
    /// As its makers write it.
    pub name: &'static str,
    /// Where its document usually is.
    pub document: &'static str,
}

const SUPPORTED: &str = "Hono, Express, Fastify, NestJS and Next.js";

fn offer(documents: &[String]) -> String {
    documents
        .iter()
        .take(3)
        .map(|document| format!("\nthe project has {document}, which may be its document"))
        .collect()
}

fn attempts(tried: &[String], gaps: &[Gap]) -> String {
    const SHOWN: usize = 10;
    let mut lines = vec![match tried.len() {
        0 => "no file there mentions a framework or has the name of an entry file, such as src/index.ts".to_owned(),
        1..=SHOWN => format!("tried {}", tried.join(", ")),
        all => format!("tried {} and {} more", tried[..SHOWN].join(", "), all - SHOWN),
    }];
    lines.extend(gaps.iter().take(SHOWN).map(Gap::to_string));
    lines
        .push(format!("name the file that creates or serves the app, or a folder that holds it; {SUPPORTED} are read"));
    lines.join("\n")
}

/// `1 route`, `2 routes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
