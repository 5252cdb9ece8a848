//! The tools as a model sees them: their definitions, the reading of their arguments, and what each does.

mod call;
mod definitions;
mod dispatch;
mod list;
mod read;
mod search;
mod tool;

pub(crate) use call::{call, run_script};
pub(crate) use dispatch::{refuse_unlisted, use_tool};
pub use list::ToolList;
pub(crate) use read::read;
pub(crate) use search::{describe, hits, search};
pub use tool::{Annotations, Tool};
