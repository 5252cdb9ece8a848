//! The login operation of the `.toml` file: its request, made once, and its absence from all that is served.

use std::sync::Arc;

use apilens_http::Request;
use apilens_signin::{LoginOperation, SignIn};
use apilens_store::Home;
use apilens_words::suggestion;

use super::{Access, Api, Entry};
use crate::Error;
use crate::bind::{Binder, Given, Problem};

/// Lets the API sign in by its login operation, if it has one, which then nobody else can call.
pub(super) fn reserve(entries: &mut [Entry], api: &Arc<Api>, home: &Home) -> Result<(), Error> {
    let Some(login) = &api.settings.login.operation else { return Ok(()) };
    let mistake = |cause: String| Error::Usage(format!("[api.{}.login]: {}", api.name, api.redactor().message(&cause)));
    let hint = suggestion(&login.operation, entries.iter().map(|entry| &*entry.head().name));
    let declared = entries.iter_mut().find(|entry| is_named(entry, login.operation.trim()));
    let declared = declared.map(|entry| {
        entry.access = Access::Nobody;
        &*entry
    });
    // Without an address no call can be made, and each says so.
    let Ok(base) = api.base_url(declared.map(|entry| &**entry.operation())) else { return Ok(()) };
    let request = match declared {
        Some(entry) => declared_request(entry, login, base.clone())
            .map_err(|problems| mistake(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")))?,
        None => login.undeclared_request(&base).map_err(|cause| mistake(format!("{cause}.{hint}")))?,
    };
    if api.is_trusted(&base.origin()) {
        let sign_in = SignIn::by_operation(api.credentials.clone(), login, request, &base, home);
        let sign_in = sign_in.map_err(|cause| mistake(cause.to_string()))?;
        api.sign_in.get_or_init(|| sign_in);
    }
    Ok(())
}

fn is_named(entry: &Entry, name: &str) -> bool {
    entry.spellings().any(|spelling| spelling == name) || entry.head().route().eq_ignore_ascii_case(name)
}

fn declared_request(entry: &Entry, login: &LoginOperation, base: url::Url) -> Result<Request, Vec<Problem>> {
    let binder = Binder::new(entry.operation(), &entry.api.settings);
    Ok(binder.write(entry.head(), base, &binder.bind(Given::json(&login.arguments))?)?.request)
}
