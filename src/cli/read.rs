//! `read`, which must find out where a result is kept.

use std::path::PathBuf;

use anyhow::{Result, bail};
use apilens_gateway::{Gateway, ReadRequest, Shaping};
use url::Url;

use super::call::OutputArgs;
use super::route::{here, show, through};
use crate::app::{Outcome, SourceArgs, local_environment, usage};
use crate::options::{Options, settings_without_source};
use crate::team::wire::{Command, Output};
use crate::team::{Greeted, Team, Visit, greet};

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Read {
    /// The team's server that has the result [default: this machine, then the servers that were used from it]
    server: Option<Url>,
    /// The handle that a result named, such as r_k3v9q2m7x4c1d
    result: String,
    #[command(flatten)]
    output: OutputArgs,
    /// Rows of a list, or characters of a text, to skip
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with_all = ["raw", "save"])]
    offset: usize,
    /// Show the places in long text that hold these words
    #[arg(long, value_name = "WORDS", conflicts_with_all = ["raw", "save"])]
    find: Option<String>,
    /// Tokens that the answer may take
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// The largest budget [default: 8000]
    #[arg(long, value_name = "TOKENS")]
    max_budget: Option<usize>,
    /// The folder that --save writes to
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
}

impl Read {
    pub async fn run(self) -> Outcome {
        let shaping = Shaping { offset: self.offset, find: self.find.clone(), ..self.output.shaping(self.budget) };
        let command = Command::Read(ReadRequest { result: self.result.clone(), shaping });
        if let Some(address) = &self.server {
            return show(self.on_server(&connect(address).await?, command).await?);
        }
        let mut options = Options::default();
        (options.budget, options.max_budget, options.files) = (self.budget, self.max_budget, self.files.clone());
        let settings = settings_without_source(&options)?;
        let environment = local_environment(&settings.server)?;
        let output = here(&Gateway::without_apis(settings, environment), command.clone()).await;
        if !output.lacks_result {
            return show(output);
        }
        let mut unasked = vec![];
        for visit in Visit::recent()? {
            match visit.repeat().await {
                Ok(team) => match self.on_server(&team, command.clone()).await? {
                    Output { lacks_result: true, .. } => {}
                    output => return show(output),
                },
                Err(cause) => unasked.push(format!("{} was not asked for the result: {cause:#}", visit.address)),
            }
        }
        show(Output { remarks: unasked, ..output })
    }

    async fn on_server(&self, team: &Team, command: Command) -> Result<Output> {
        let output = through(team, command, self.files.as_deref()).await?;
        if self.max_budget.is_some() && !output.lacks_result {
            tracing::warn!("--max-budget is not used, since the team's server has its own");
        }
        Ok(output)
    }
}

async fn connect(address: &Url) -> Result<Team> {
    if let Some(visit) = Visit::recent()?.into_iter().find(|visit| visit.is_to(address)) {
        return visit.repeat().await;
    }
    let mut source = SourceArgs::new(address.as_str(), Options::default());
    source.options.ca_cert = std::env::var_os("APILENS_CA_CERT").map(Into::into);
    match greet(&source).await? {
        Greeted::Team(server) => Team::new(server),
        Greeted::Silent(cause) => bail!(cause),
        Greeted::Other => Err(usage("SERVER is no team's server; leave it out to read a result of this machine")),
    }
}
