//! Reads one setting at a time out of the layers that may state it.

use std::time::Duration;

use apilens_ai::EndpointSettings;
use apilens_gateway::Error;
use apilens_gateway::settings::{AiSettings, Filter, ResultSettings};
use apilens_http::{is_secret_header_line, urls};
use apilens_shape::MIN_BUDGET;
use apilens_words::secrets::is_secret_name;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::Options;

const USUAL_MAX_BUDGET: usize = 8000;
const USUAL_AI_ENDPOINT: &str = "https://api.openai.com/v1";
/// A model on a laptop takes minutes over one batch.
const USUAL_AI_TIMEOUT: Duration = Duration::from_secs(300);
const USUAL_BATCH_SIZE: usize = 10;

/// The layers that bear on a setting. An earlier one wins.
#[derive(Clone, Copy)]
pub struct Layers<'a>(pub &'a [&'a Options]);

pub fn invalid<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Error::Usage(message.into()))
}

impl Layers<'_> {
    pub fn first<T: Clone>(self, option: impl Fn(&Options) -> &Option<T>) -> Option<T> {
        self.0.iter().find_map(|layer| option(layer).clone())
    }

    pub fn is_on(self, switch: impl Fn(&Options) -> &Option<bool>) -> bool {
        self.first(switch).unwrap_or(false)
    }

    /// The items of every layer, with those of the one that wins last.
    pub fn all<T: Clone>(self, list: impl Fn(&Options) -> &Vec<T>) -> Vec<T> {
        self.0.iter().rev().flat_map(|layer| list(layer).clone()).collect()
    }

    pub fn seconds(self, option: impl Fn(&Options) -> &Option<f64>, usual: Duration) -> Result<Duration, Error> {
        match self.first(option) {
            Some(seconds) if seconds > 0.0 && seconds < 1e7 => Ok(Duration::from_secs_f64(seconds)),
            Some(_) => invalid("a timeout must be above 0 and below 10,000,000 seconds"),
            None => Ok(usual),
        }
    }

    pub fn bytes(self, megabytes: impl Fn(&Options) -> &Option<usize>, usual: usize) -> usize {
        self.first(megabytes).map_or(usual, |megabytes| megabytes.saturating_mul(1 << 20))
    }

    pub fn document_limits(self) -> apilens_spec::Limits {
        let usual = apilens_spec::Limits::default();
        let nesting = self.first(|layer| &layer.max_nesting).unwrap_or(usual.nesting);
        apilens_spec::Limits { bytes: self.bytes(|layer| &layer.max_document, usual.bytes), nesting }
    }

    pub fn results(self) -> Result<ResultSettings, Error> {
        let budget = self.first(|layer| &layer.budget);
        let max_budget = self.first(|layer| &layer.max_budget).unwrap_or(USUAL_MAX_BUDGET.max(budget.unwrap_or(0)));
        check_budgets([budget, Some(max_budget)])?;
        Ok(ResultSettings { budget, max_budget, files: self.first(|layer| &layer.files) })
    }

    pub fn ai(self) -> Result<AiSettings, Error> {
        let url = self.first(|layer| &layer.ai_endpoint).or_else(|| Url::parse(USUAL_AI_ENDPOINT).ok());
        let Some(url) = url.filter(urls::is_web) else {
            return invalid("--ai-endpoint must start with http:// or https://");
        };
        let batch_size = self.first(|layer| &layer.ai_batch_size).unwrap_or(USUAL_BATCH_SIZE);
        if batch_size == 0 {
            return invalid("--ai-batch-size must be at least 1");
        }
        let timeout = self.seconds(|layer| &layer.ai_timeout, USUAL_AI_TIMEOUT)?;
        Ok(AiSettings {
            endpoint: EndpointSettings { url, key: self.first(|layer| &layer.ai_api_key), timeout },
            chat_model: self.first(|layer| &layer.ai_model),
            folder: self.first(|layer| &layer.ai_cache),
            batch_size,
            keeps_names: self.is_on(|layer| &layer.ai_keep_names),
        })
    }
}

pub fn check_budgets(budgets: impl IntoIterator<Item = Option<usize>>) -> Result<(), Error> {
    match budgets.into_iter().flatten().any(|budget| budget < MIN_BUDGET) {
        true => invalid(format!("a budget must be at least {MIN_BUDGET} tokens")),
        false => Ok(()),
    }
}

impl Options {
    /// `--max-document` and `--max-nesting`, or their defaults.
    pub fn document_limits(&self) -> apilens_spec::Limits {
        Layers(&[self]).document_limits()
    }

    pub(super) fn filter(&self) -> Filter {
        Filter { tags: self.tag.clone(), allow: self.allow.clone(), deny: self.deny.clone() }
    }

    /// Removes what proves an identity to one API, and says whether there was any.
    pub(super) fn take_credentials(&mut self) -> bool {
        let headers = self.header.extract_if(.., |line| is_secret_header_line(line.expose_secret())).count();
        let secrets = [
            &mut self.bearer_token,
            &mut self.api_key,
            &mut self.basic_auth,
            &mut self.oauth_client_secret,
            &mut self.oauth_user,
        ];
        let is_secret = |pair: &mut SecretString| is_secret_name(pair.expose_secret().split('=').next().unwrap_or(""));
        let parameters = self.oauth_param.extract_if(.., is_secret).count();
        let files = [&mut self.client_cert, &mut self.client_key, &mut self.bearer_token_file];
        let others = [&mut self.bearer_token_command, &mut self.aws_sigv4];
        let taken = secrets.into_iter().filter_map(Option::take).count()
            + files.into_iter().filter_map(Option::take).count()
            + others.into_iter().filter_map(Option::take).count();
        headers + parameters + taken + self.credential.drain(..).count() > 0
    }
}
