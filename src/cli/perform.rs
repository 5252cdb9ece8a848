//! What each command does with a gateway. A team's server runs the same code for its callers.

use apilens_gateway::{Attachment, Caller, Fault, Gateway, Reply, ScriptRequest, ScriptRights, SearchRequest};

use super::dump::Listed;
use crate::team::wire::{Command, Output};

/// `rights` are those of a script, if the caller may run one.
pub async fn perform(gateway: &Gateway, caller: &Caller, command: Command, rights: Option<ScriptRights>) -> Output {
    match command {
        Command::Search { query, tag, limit, json: true } => {
            let registry = gateway.registry_for(caller);
            let hits = gateway.hits(&registry, &query, tag.as_deref(), limit).await;
            of_json(hits.map(|hits| hits.into_iter().map(Listed::new).collect::<Vec<_>>()))
        }
        Command::Search { query, tag, limit, json: false } => {
            of_reply(gateway.search(caller, &SearchRequest { queries: vec![query], tag, limit }).await)
        }
        Command::Describe { operation, json: true, .. } => {
            of_json(gateway.registry_for(caller).find(&operation).map(Listed::detailed))
        }
        Command::Describe { operation, field, .. } => of_reply(gateway.describe(caller, &operation, field.as_deref())),
        Command::Call(request) => of_reply(gateway.call(caller, request).await),
        Command::Read(request) => {
            let handle = request.result.trim().rsplit('/').next().unwrap_or("").to_owned();
            let reply = gateway.read(caller, request).await;
            let lacks_result = reply.is_error() && gateway.stored(caller, &handle).await.is_err();
            Output { lacks_result, ..of_reply(reply) }
        }
        Command::Run { code, shaping } => match rights {
            Some(rights) => of_reply(gateway.run_script(caller, ScriptRequest { code, rights, shaping }).await),
            None => Output::failed("this server runs no scripts"),
        },
    }
}

fn of_json(found: Result<impl serde::Serialize, Fault>) -> Output {
    match found.map(|found| serde_json::to_string_pretty(&found)) {
        Ok(Ok(json)) => Output { text: Some(json), ..Output::default() },
        Ok(Err(cause)) => Output::failed(cause),
        Err(fault) => Output::failed(fault),
    }
}

/// What the API answered is data, even when it is an error.
fn of_reply(reply: Reply) -> Output {
    let (text, failure) = match (reply.is_error(), reply.status) {
        (true, None) => (None, Some(reply.text)),
        (true, Some(status)) => (Some(reply.text), Some(format!("the API answered {status}"))),
        (false, _) => (Some(reply.text), None),
    };
    let raw = match reply.attachment {
        Some(Attachment::Raw(bytes)) => Some(bytes),
        _ => None,
    };
    Output { text, raw, remarks: reply.remarks, failure, lacks_result: false }
}
