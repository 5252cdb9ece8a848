//! Has each API's chat model write the rewrites that its operations lack.

use std::collections::HashSet;

use apilens_ai::{Endpoint, Progress, Rewriter, Wanted};
use apilens_store::Home;

use super::{Entry, Registry};

/// `asked` gathers the operations that a model has been paid for, and those are not asked about again.
pub(crate) async fn rewrite_where(
    registry: &Registry,
    home: &Home,
    is_wanted: impl Fn(&Entry) -> bool,
    asked: &mut HashSet<u128>,
    mut report: impl FnMut(&Progress),
) -> Progress {
    let eligible = registry.entries().filter(|entry| entry.api.settings.ai.chat_model.is_some() && !entry.is_view());
    let missing: Vec<_> = eligible.clone().filter(|entry| is_wanted(entry)).collect();
    let mut progress =
        Progress { cached: eligible.count() - missing.len(), missing: missing.len(), ..Progress::default() };
    for api in &registry.apis {
        let own = missing.iter().filter(|entry| entry.belongs_to(api));
        let wanted: Vec<_> =
            own.map(|entry| Wanted { head: entry.head(), asks_again: entry.rewrite.is_some() }).collect();
        let ai = &api.settings.ai;
        let Some((model, stored)) =
            ai.chat_model.as_ref().zip(api.stored_rewrites(home)).filter(|_| !wanted.is_empty())
        else {
            continue;
        };
        report(&progress);
        let endpoint = Endpoint::new(model, &ai.endpoint, &api.client, registry.redactor());
        let rewriter = Rewriter {
            catalog: &api.catalog,
            title: api.title(),
            endpoint,
            stored,
            batch_size: ai.batch_size,
            asked,
            progress: &mut progress,
        };
        let outcome = rewriter.run(&wanted, &mut report).await;
        progress.faults.extend(outcome.err().map(|error| error.to_string()));
    }
    progress
}
