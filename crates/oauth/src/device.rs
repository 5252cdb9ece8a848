//! The device flow (RFC 8628).

use std::time::Duration;

use apilens_http::Client;
use tokio::time::{Instant, sleep_until};

use crate::grant::{Grant, Registration};
use crate::provider::{printable, secure};
use crate::{Error, Prompt, Settings};

/// The RFC's default pause between polls, and what it adds for `slow_down`.
const STEP: Duration = Duration::from_secs(5);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// How long a person has when the provider does not say.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

pub(crate) async fn run(
    http: &Client,
    mut client: Registration,
    settings: &Settings,
    tell: impl Fn(Prompt),
) -> Result<Grant, Error> {
    let endpoint = settings.device_endpoint.as_ref().ok_or(Error::Missing("device authorization endpoint"))?;
    let scope = settings.scope();
    let answer = client.post(http, endpoint, scope.as_deref().map(|scope| ("scope", scope)).as_slice()).await?;
    let form = [
        ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
        ("device_code", answer.required("device_code")?),
    ];

    // The last spelling is from a draft of the RFC, and is still in use.
    let url =
        ["verification_uri_complete", "verification_uri", "verification_url"].iter().find_map(|name| answer.url(name));
    let url = secure(&url.ok_or_else(|| answer.lacks("verification_uri"))?)?.clone();
    tell(Prompt::EnterCode { url, code: printable(answer.required("user_code")?, &[]) });

    let deadline = Instant::now() + answer.seconds("expires_in").unwrap_or(PATIENCE);
    let mut pause = answer.seconds("interval").unwrap_or(STEP).max(SHORTEST_PAUSE);
    loop {
        sleep_until(deadline.min(Instant::now() + pause)).await;
        let late = Instant::now() >= deadline;
        match client.redeem(http, &form).await {
            Err(Error::Refused { code, description }) => match code.as_str() {
                "authorization_pending" if !late => {}
                "slow_down" if !late => pause += STEP,
                "authorization_pending" | "slow_down" | "expired_token" => return Err(Error::TimedOut),
                _ => return Err(Error::Refused { code, description }),
            },
            Err(Error::Unavailable { .. }) if !late => pause *= 2,
            outcome => return outcome,
        }
    }
}
