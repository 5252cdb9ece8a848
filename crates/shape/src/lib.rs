//! Fits a response body to a token budget.
//!
//! [`view`] shows what a reader most likely needs, marks and names what it left out, and says how to read
//! on. It chooses by general signs (a field's name, values, depth, variety and cost) and knows
//! nothing of any API, nor of OpenAPI or HTTP.
//!
//! ```
//! use apilens_shape::{Body, Media, Request, view};
//!
//! let body = Body::parse(r#"[{"id": 1, "name": "Ada"}, {"id": 2, "name": "Aoi"}]"#, Media::Json);
//! let request = Request { status: "200 OK", fields: &["name".to_owned()], ..Request::default() };
//! assert_eq!(view(&body, &request)?.text, "200 OK · rows 1-2 of 2\nname\nAda\nAoi");
//! # Ok::<(), apilens_shape::Error>(())
//! ```

mod body;
mod export;
mod find;
mod goal;
mod handle;
mod json;
mod lookup;
mod malformed;
mod mark;
mod mask;
mod media;
mod pages;
mod path;
mod rank;
mod readable;
mod records;
mod render;
mod request;
mod selection;
mod size;
mod tokens;
mod view;

pub use body::{Body, Media};
pub use export::{Format, export, joined_headers};
pub use malformed::{Cause, Malformed, Repair};
pub use mark::{clip, has_cut_mark};
pub use mask::{Masked, mask};
pub use pages::{List, Page, join};
pub use request::{Completeness, Error, Hints, MIN_BUDGET, Request, View};
pub use tokens::{count_tokens, fits};
pub use view::view;
