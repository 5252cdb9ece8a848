//! A registry with its tools, for everyone or for callers with limits of their own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::ToolList;
use crate::catalog::Registry;

/// A registry, and the tools that are listed for it.
pub(crate) struct Served {
    pub registry: Arc<Registry>,
    tools: OnceLock<Arc<ToolList>>,
    /// Made when the first caller with these groups comes.
    parts: Mutex<HashMap<Arc<[String]>, Arc<Served>>>,
}

impl Served {
    pub fn new(registry: Registry) -> Arc<Self> {
        Arc::new(Self { registry: registry.into(), tools: OnceLock::new(), parts: Mutex::default() })
    }

    pub fn tools(&self) -> &Arc<ToolList> {
        self.tools.get_or_init(|| ToolList::of(&self.registry).into())
    }

    /// What the callers of these groups get. With none, that is everything.
    pub fn for_groups(self: Arc<Self>, groups: &Arc<[String]>) -> Arc<Self> {
        if groups.is_empty() {
            return self;
        }
        let mut parts = self.parts.lock().unwrap_or_else(PoisonError::into_inner);
        let part = parts.entry(Arc::clone(groups)).or_insert_with(|| {
            let part = Self::new(self.registry.for_groups(groups));
            // One mode for all, since the server's instructions speak of it.
            part.tools.get_or_init(|| ToolList::in_mode(&part.registry, self.tools().mode).into());
            part
        });
        Arc::clone(part)
    }
}
