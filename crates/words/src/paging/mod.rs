//! The names that APIs give to their paging arguments and fields.

mod counts;
mod fields;

pub use counts::Count;
pub use fields::{is_paging_field, mentions_paging};
