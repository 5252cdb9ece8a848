//! `discover`: what a site's RFC 9727 catalog offers, and what is wrong with it.

mod survey;
mod web;

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use apilens_http::Client;
use apilens_load::linkset::Problem;
use apilens_spec::prose::{one_line, visible};
use indexmap::IndexMap;
use serde::Serialize;

use crate::app::units::counted;
use crate::app::{Outcome, print, print_json};
use survey::Survey;
use web::Web;

#[derive(clap::Args)]
pub struct Args {
    /// A site, its catalog's URL, or a catalog in a file
    #[arg(value_name = "URL_OR_FILE")]
    place: String,
    /// Do not follow the catalog's links
    #[arg(long)]
    no_links: bool,
    /// Seconds that each request may take
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE", env = "APILENS_CA_CERT")]
    ca_cert: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    catalogs: Vec<String>,
    apis: Vec<Api>,
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
}

#[derive(Default, Serialize)]
struct Api {
    url: String,
    title: Option<String>,
    /// How many its OpenAPI document has, if that was read.
    operations: Option<usize>,
    /// Targets by relation.
    links: IndexMap<String, Vec<String>>,
}

#[derive(Serialize)]
struct Finding {
    place: String,
    message: String,
    /// The JSON that should stand there.
    #[serde(skip_serializing_if = "Option::is_none")]
    right_form: Option<serde_json::Value>,
}

impl Args {
    pub async fn run(self) -> Outcome {
        let http = Client::trusting(self.ca_cert);
        let client = http.get()?;
        let web = Web { client, timeout: Duration::from_secs(self.timeout.into()) };
        let report = Survey::run(web, &self.place, !self.no_links).await?;
        if self.json { print_json(&report) } else { print(visible(&report.to_string())) }?;
        Ok(if report.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Report {
    fn error(&mut self, place: impl Display, message: impl Display) {
        self.errors.push(Finding::new(place, message));
    }

    fn warn(&mut self, place: impl Display, message: impl Display) {
        self.warnings.push(Finding::new(place, message));
    }
}

impl Finding {
    fn new(place: impl Display, message: impl Display) -> Self {
        Self { place: one_line(&place.to_string()), message: one_line(&message.to_string()), right_form: None }
    }
}

impl From<Problem> for Finding {
    fn from(Problem { place, message, right_form }: Problem) -> Self {
        Self { right_form, ..Self::new(place, message) }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for api in &self.apis {
            let parts =
                [Some(api.url.clone()), api.title.clone(), api.operations.map(|count| counted(count, "operation"))];
            writeln!(f, "{}", parts.into_iter().flatten().map(|part| one_line(&part)).collect::<Vec<_>>().join("  "))?;
            for (relation, targets) in &api.links {
                targets.iter().try_for_each(|target| writeln!(f, "  {relation:<13} {}", one_line(target)))?;
            }
        }
        for (level, findings) in [("error", &self.errors), ("warning", &self.warnings)] {
            for Finding { place, message, right_form } in findings {
                writeln!(f, "{level}: {place}: {message}")?;
                right_form.iter().try_for_each(|json| writeln!(f, "{json:#}"))?;
            }
        }
        let counts = [(self.apis.len(), "API"), (self.errors.len(), "error"), (self.warnings.len(), "warning")];
        write!(f, "{}", counts.map(|(count, noun)| counted(count, noun)).join(", "))
    }
}
