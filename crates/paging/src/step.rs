//! A request for another page.

use url::Url;

use crate::controls::Arguments;

/// A request for another page.
pub struct Step {
    /// All the call's arguments, with those that choose the page changed.
    pub arguments: Arguments,
    /// Followed in preference to `arguments`, which may not be able to say the same.
    pub link: Option<Url>,
    pub(crate) way: Way,
    /// Whether the way is a guess that the answer may refute, which then leaves the next guess to be tried.
    pub(crate) is_trial: bool,
    /// What a caller who turns the pages themselves is told to send, as `page=2`.
    pub(crate) advice: Option<String>,
}

/// How one page leads to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Link,
    /// With the dot path or the header that holds the cursor.
    Cursor(String),
    PageNumber,
    Offset,
    /// With the control's index, and the row whose id it takes.
    RowId(usize, End),
}

/// One end of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    First,
    Last,
}

impl End {
    pub fn opposite(self) -> Self {
        if self == Self::First { Self::Last } else { Self::First }
    }
}
