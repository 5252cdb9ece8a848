//! Turns media other than JSON into something that a view can fit: JSON, Markdown or plain text.

pub(crate) mod html;
pub(crate) mod html_text;
pub(crate) mod non_finite;
pub(crate) mod rows;
pub(crate) mod xml;
