//! The part of a registry that callers with limits of their own get.

use super::select::idle_in;
use super::{Access, Entry, Registry};
use crate::settings::{CallerGroup, Proof};

/// Notes what each group may do with each operation, and warns of patterns that match none.
pub(super) fn grant(registry: &mut Registry) {
    for group in &registry.settings.callers {
        if let Proof::Unknown(reason) = &group.proof {
            registry.warnings.push(format!("[caller.{}] admits nobody: {reason}", group.name));
        }
        let idle = idle_in(&group.filter, &registry.all);
        let warning = |(key, pattern)| format!("{key} {pattern} in [caller.{}] matches no operation", group.name);
        registry.warnings.extend(idle.map(warning));
        registry.grants.push(registry.all.iter().map(|entry| access(group, entry, &registry.all)).collect());
    }
}

fn access(group: &CallerGroup, entry: &Entry, all: &[Entry]) -> Access {
    let is_forbidden = |entry: &Entry| group.read_only && !entry.is_read || group.filter.denies(entry);
    let target = entry.view.as_ref().and_then(|view| view.target).map(|target| &all[target]);
    match group.filter.admits(entry) {
        _ if is_forbidden(entry) || target.is_some_and(is_forbidden) => Access::Nobody,
        true => Access::Callers,
        false if entry.is_view() => Access::Nobody,
        false => Access::Views,
    }
}

impl Registry {
    /// The same APIs, for other callers.
    pub(crate) fn with_callers(&self, callers: Vec<CallerGroup>) -> Self {
        let mut registry = self.with_entries(self.all.clone(), false);
        (registry.settings.callers, registry.settings_file) = (callers, self.settings_file.clone());
        grant(&mut registry);
        registry
    }

    /// What any of these groups may do. A name that is no longer in the settings allows nothing.
    pub(crate) fn for_groups(&self, names: &[String]) -> Self {
        let groups = self.settings.callers.iter().zip(&self.grants).filter(|(group, _)| names.contains(&group.name));
        let entries = self.all.iter().enumerate().map(|(index, entry)| {
            // Someone who denies the rewritten name that they see means this operation.
            let heeded = groups.clone().filter(|(group, _)| !group.filter.deny.contains(&entry.name));
            let granted = heeded.map(|(_, grants)| grants[index]).max().unwrap_or(Access::Nobody);
            entry.with_access(entry.access.min(granted))
        });
        let is_read_only = groups.clone().all(|(group, _)| group.read_only);
        self.with_entries(entries.collect(), is_read_only)
    }
}
