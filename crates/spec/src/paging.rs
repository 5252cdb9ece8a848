//! What a document states of how a list is paged.

use serde::Deserialize;

/// How an operation's pages are reached, as an extension of the document says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatedPaging {
    pub style: PagingStyle,
    /// The wire name or dot path in the request that chooses the page.
    pub argument: Option<String>,
    /// The dot path in the response to the cursor or link. For [`PagingStyle::LastId`], the field of the last record.
    pub from: Option<String>,
    /// The wire name or dot path in the request that sets the size of a page.
    pub size: Option<String>,
    /// The dot path to the rows. It is empty when the response itself is the list.
    pub records: Option<String>,
    /// The dot path to the flag that says whether more follows.
    pub has_more: Option<String>,
}

/// What chooses the next page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PagingStyle {
    /// One response holds the whole list.
    None,
    /// A URL in the response.
    Link,
    /// A value in the response.
    Cursor,
    /// A field of the last record.
    LastId,
    /// A count of pages.
    Page,
    /// A count of records.
    Offset,
}

impl From<PagingStyle> for StatedPaging {
    fn from(style: PagingStyle) -> Self {
        Self { style, argument: None, from: None, size: None, records: None, has_more: None }
    }
}
