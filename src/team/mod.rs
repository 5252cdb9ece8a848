//! A team's server as `SOURCE`: telling it from other addresses, and talking to it.

mod connection;
mod greeting;
mod options;
mod visits;
pub mod wire;

use anyhow::{Result, bail};
use apilens_gateway::{Api, Gateway};
use apilens_http::urls::web_url;

pub use connection::{TOKEN_VARIABLE, Team};
pub use greeting::{Greeted, Server, greet, is_private};
pub use options::{check_options, is_for_connection};
pub use visits::Visit;

use crate::app::given::{Given, GivenSource};
use crate::app::{SourceArgs, usage};

/// Where a command does its work.
pub enum Reached {
    Team(Box<Team>),
    Here(Box<Gateway>),
}

/// Connects to `SOURCE` if it is a team's server, and opens it here if not.
/// `is_taken` says which options the command can honour through a server, beside those of the connection.
pub async fn reach(source: &GivenSource, is_taken: impl Fn(&Given) -> bool) -> Result<Reached> {
    let doubt = match greet(&source.parsed).await? {
        Greeted::Team(server) => {
            check_options(source, &server, |option| is_for_connection(option) || is_taken(option))?;
            let team = Team::new(server)?;
            Visit::record(&team, &source.parsed.options)?;
            return Ok(Reached::Team(team.into()));
        }
        Greeted::Other => None,
        Greeted::Silent(cause) => Some(cause),
    };
    let gateway = source.parsed.open().await?;
    let registry = gateway.registry();
    // A team's server has a catalog too, which leads past it to the real API.
    let leads_elsewhere =
        |api: &Api| api.settings.site.is_some() && api.settings.mock.is_none() && api.login_origin().is_err();
    if registry.apis.iter().any(|api| leads_elsewhere(api)) {
        if let Some(cause) = doubt {
            bail!("cannot tell whether SOURCE is a team's server, so the API is not called past it: {cause}");
        }
        refuse_a_page(&source.parsed).await?;
    }
    Ok(Reached::Here(gateway.into()))
}

/// Any address on a team's server leads to its catalog, but only the catalog's own says that this was meant.
async fn refuse_a_page(source: &SourceArgs) -> Result<()> {
    let url = web_url(&source.source).filter(|url| url.path() != "/" && !url.path().ends_with("/api-catalog"));
    let Some(root) = url.and_then(|url| url.join("/").ok()) else { return Ok(()) };
    match greet(&SourceArgs { source: root.into(), ..source.clone() }).await? {
        Greeted::Team(Server { address, .. }) => {
            Err(usage(format!("SOURCE is a page of the team's server at {address}; name that address")))
        }
        Greeted::Other | Greeted::Silent(_) => Ok(()),
    }
}
