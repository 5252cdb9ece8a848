//! One tool call in progress.

use std::sync::{Arc, Mutex, PoisonError};

use apilens_http::Redactor;
use apilens_store::Outcome;
use secrecy::ExposeSecret;

use super::Trace;
use super::audit::record_refusal;
use super::writes::Writes;
use crate::catalog::{Api, Registry};
use crate::{Caller, Environment, Fault, Reply};

/// The budget for a message, unless the caller set one.
pub(crate) const MESSAGE_BUDGET: usize = 1000;

/// What everything within one tool call shares.
pub(crate) struct Context<'a> {
    pub environment: &'a Environment,
    pub registry: Arc<Registry>,
    pub caller: &'a Caller,
    pub writes: Arc<Writes>,
    /// Secrets that the settings do not hold, such as the token of a login.
    met_secrets: Mutex<Redactor>,
}

impl<'a> Context<'a> {
    pub fn new(environment: &'a Environment, registry: Arc<Registry>, caller: &'a Caller) -> Self {
        Self { environment, registry, caller, writes: Arc::default(), met_secrets: Mutex::default() }
    }

    /// Begins the history's record of a call.
    pub fn trace(&self, tool: &str) -> Trace {
        Trace::new(tool, self.caller, self.environment, &self.registry)
    }

    /// Turns a fault into a reply within the budget, and records the call.
    pub fn finish(&self, mut trace: Trace, outcome: Result<Reply, Fault>, budget: Option<usize>) -> Reply {
        let mut reply = outcome.unwrap_or_else(|fault| {
            self.audit(&mut trace, &fault);
            let most = self.registry.settings.results.max_budget;
            let budget = budget.unwrap_or(MESSAGE_BUDGET).min(most).max(apilens_shape::MIN_BUDGET / 5);

            Reply { outcome: fault.outcome(), ..Reply::ok(apilens_shape::clip(&self.message(&fault), budget)) }
        });
        reply.wrote = !self.writes.is_empty();
        trace.end(reply.outcome, &reply.text);
        reply
    }

    /// Puts a call in the audit file if its fault is a refusal.
    pub(super) fn audit(&self, trace: &mut Trace, fault: &Fault) {
        if let Some(asked) = trace.asked.take().filter(|_| fault.outcome() == Outcome::Refused) {
            record_refusal(self, asked, fault);
        }
    }

    pub(super) fn also_hide(&self, secrets: &Redactor) {
        self.met_secrets.lock().unwrap_or_else(PoisonError::into_inner).extend(secrets);
    }

    /// What hides every secret that this call knows of.
    pub fn redactor(&self) -> Redactor {
        let mut all = self.registry.redactor();
        all.extend(&self.met_secrets.lock().unwrap_or_else(PoisonError::into_inner));
        self.caller
            .credentials
            .iter()
            .for_each(|own| all.add(own.secret.expose_secret().rsplit(' ').next().unwrap_or("")));
        all
    }

    /// A fault in words, with every API's secrets hidden.
    pub fn message(&self, fault: &Fault) -> String {
        self.redactor().prose(&fault.to_string()).into()
    }

    /// The command that only the user can run.
    pub(super) fn login_advice(&self, api: &Api) -> String {
        let settings = &self.registry.settings;
        let which = if self.registry.has_several_apis() { format!(" --api {}", api.name) } else { String::new() };
        let secret = if settings.login_needs_secret { "\nIt needs APILENS_OAUTH_CLIENT_SECRET set." } else { "" };
        format!("Ask the user to run: {}{which}{secret}", settings.login_command)
    }
}
