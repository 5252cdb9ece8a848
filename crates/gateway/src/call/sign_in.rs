//! A call as signing in needs to know it, and what the model is told when that fails.

use apilens_signin::{Error, Purpose, Reach, Refusal};
use url::Origin;

use super::Context;
use crate::Fault;
use crate::catalog::{Api, Entry};
use crate::note::Note;

pub(super) fn purpose<'a>(context: &'a Context<'a>, entry: &'a Entry, origin: Origin) -> Purpose<'a> {
    let (api, operation) = (&entry.api, entry.operation());
    let is_for_api = |name: &Option<String>| {
        name.as_ref().map_or(!context.registry.has_several_apis(), |name| name.eq_ignore_ascii_case(&api.name))
    };
    let own = context.caller.credentials.iter().find(|credential| is_for_api(&credential.api));
    Purpose {
        client: &api.client,
        reach: match api.settings.mock {
            _ if !api.is_trusted(&origin) => Reach::Untrusted,
            Some(_) => Reach::Mocked,
            None => Reach::Trusted,
        },
        origin,
        caller: &context.caller.id,
        own_credential: own.map(|own| &own.secret),
        operation: &entry.name,
        security: Some(&operation.security),
        blanks: api.supply.blanks(operation, entry.head(), &api.catalog),
    }
}

pub(super) fn fault(context: &Context, api: &Api, error: Error) -> Fault {
    match error {
        Error::Credentials(cause) => Fault::Credentials(cause),
        Error::OAuth(cause @ apilens_oauth::Error::LoginNeeded { .. }) => {
            Fault::LoginNeeded { cause, advice: context.login_advice(api) }
        }
        other => Fault::NotSignedIn(other),
    }
}

pub(super) fn note(context: &Context, api: &Api, refusal: Refusal) -> Note {
    match refusal {
        Refusal::LoginNeeded { lacks_client } => {
            let client = "\nIt needs --oauth-client-id, the id of an application that the provider knows.";
            Note::Refused(context.login_advice(api) + if lacks_client { client } else { "" })
        }
        other => Note::Refused(other.to_string()),
    }
}
