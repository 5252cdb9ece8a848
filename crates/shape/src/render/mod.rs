//! Writes views.

pub(crate) mod columns;
pub(crate) mod frame;
pub(crate) mod listing;
pub(crate) mod omitted;
mod pruned;
pub(crate) mod record;
pub(crate) mod table;
pub(crate) mod text;
pub(crate) mod value;
