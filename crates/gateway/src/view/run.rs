//! A call of a view.

use apilens_shape::{Format, Media};
use apilens_spec::Argument;
use serde_json::{Map, Value};

use super::View;
use super::template::fill;
use crate::bind::bind;
use crate::call::{Content, Ending, Fetched, More, Rights, Scope};
use crate::config::ViewDefinition;
use crate::entry::Access;
use crate::error::Fault;
use crate::{Entry, Registry};

/// How many pages a view with `jq` follows unless it says: an answer computed from one page would mislead.
const ALL_PAGES: usize = 100;

impl View {
    /// The view's own arguments, checked. One that was left out has its default, or else is null.
    fn values(entry: &Entry, arguments: &Map<String, Value>) -> Result<Map<String, Value>, Fault> {
        let bound = bind(&entry.name, entry.operation(), arguments, &entry.api.options)?;
        let value =
            |argument: &Argument| bound.get(argument).or(argument.schema.default.as_ref()).cloned().unwrap_or_default();
        Ok(entry.operation().arguments.iter().map(|argument| (argument.name.clone(), value(argument))).collect())
    }

    /// The operation behind the view, and the arguments that it gets.
    pub fn inner_call<'r>(
        &self,
        registry: &'r Registry,
        entry: &Entry,
        arguments: &Map<String, Value>,
    ) -> Result<(&'r Entry, Map<String, Value>), Fault> {
        let target =
            &registry.all[self.target.ok_or_else(|| Fault::arguments("a script has no one request to show"))?];
        let values = Self::values(entry, arguments)?;
        let is_passed_on = |name: &String| target.operation().arguments.iter().any(|argument| argument.name == *name);
        let passed = values
            .iter()
            .filter(|(name, value)| is_passed_on(name) && !value.is_null())
            .map(|(name, value)| (name.clone(), value.clone()));
        let fixed = self
            .definition
            .arguments
            .iter()
            .map(|(name, template)| (name.clone(), fill(template, &values)))
            .filter(|(_, value)| !value.is_null());
        Ok((target, passed.chain(fixed).collect()))
    }

    /// The view's answer. One that was computed from part of a collection is refused, unless the view allows that.
    pub async fn run<'e>(
        &self,
        scope: &Scope<'_>,
        entry: &'e Entry,
        arguments: &Map<String, Value>,
    ) -> Result<Fetched<'e>, Fault> {
        let ViewDefinition { script, jq, pages, partial, .. } = &self.definition;
        let values = Self::values(entry, arguments)?;
        let fetched = match script {
            Some(script) => {
                let rights = Rights { access: Access::Views, may_write: !entry.is_read, home: Some(&entry.api) };
                scope.script(script, &values.clone().into(), rights).await?
            }
            None => {
                let (target, arguments) = self.inner_call(&scope.registry, entry, arguments)?;
                let usual = if jq.is_some() && !partial && target.is_read { ALL_PAGES } else { 1 };
                scope.fetch(target, &arguments, pages.unwrap_or(usual)).await?
            }
        };
        if fetched.is_failure() {
            return Err(fetched.failure(&entry.name));
        }
        let ending = fetched.ending(fetched.content.parse().as_ref());
        let partiality = ending.partiality();
        let is_computed = jq.is_some() || script.is_some();
        let is_incomplete = ending.more == More::Yes || ending.more == More::Maybe && script.is_none();
        if is_computed && is_incomplete && !partial && entry.is_read {
            let causes: String = ending.notes.iter().map(|note| format!(" ({note})")).collect();
            let name = &entry.name;
            return Err(Fault::failed(format!("{name} has no answer, because it could not see every page{causes}.")));
        }
        let mut notes: Vec<_> = fetched.notes.iter().cloned().chain(partiality).collect();
        let content = match self.compute(scope, &fetched.content, &values).await {
            Ok(content) => content,
            Err(fault) if entry.is_read => {
                return Err(Fault::failed(format!("the view {} is faulty: {fault}", entry.name)));
            }
            Err(fault) => {
                notes.push(format!("the call succeeded, so do not repeat it; but the view is faulty: {fault}"));
                Content::made(String::new(), Media::Text)
            }
        };
        // A script that calls this view must learn that it is partial, but the operation's hints are of no use to it.
        let ending = Ending { more: ending.more, ..Ending::default() };
        Ok(Fetched::made(fetched.status, content, fetched.received, notes, ending))
    }

    /// Applies `jq` and `fields` for good: a caller's own filter sees only what they leave.
    async fn compute(
        &self,
        scope: &Scope<'_>,
        content: &Content,
        values: &Map<String, Value>,
    ) -> Result<Content, String> {
        let ViewDefinition { jq, fields, .. } = &self.definition;
        let mut content = content.clone();
        if let Some(filter) = jq {
            let input = content.parse().ok_or("jq needs text")?.json();
            let output = scope.gateway.environment.workers.jq(filter, &input, values).await;
            content = Content::of_values(output.map_err(|error| error.to_string())?);
        }
        if fields.is_empty() {
            return Ok(content);
        }
        let body = content.parse().ok_or("`fields` needs text")?;
        let request = apilens_shape::Request { fields, ..Default::default() };
        let exported = apilens_shape::export(&body, &request, Format::Json).map_err(|error| error.to_string())?;
        let exported: Value = serde_json::from_str(&exported.text).map_err(|error| error.to_string())?;
        Ok(Content::made(exported["data"].to_string(), Media::Json))
    }
}
