//! The names that APIs give to their paging arguments and fields.
//!
//! They tell what to try, and what counts as a sign of more. That a list is complete never follows from them alone.

mod arguments;
mod counts;
mod fields;
mod roles;

pub use arguments::Purpose;
pub use counts::Count;
pub use fields::{is_paging_field, mentions_paging};
pub use roles::{Role, is_link};
