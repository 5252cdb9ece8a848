//! Turns media other than JSON into something that a view can fit: JSON or Markdown.

pub(crate) mod html;
pub(crate) mod non_finite;
pub(crate) mod rows;
pub(crate) mod xml;
