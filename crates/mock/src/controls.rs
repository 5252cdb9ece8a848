//! The arguments by which the mock is asked for a page.

use apilens_spec::{Argument, Operation};
use apilens_words::paging::Purpose;

/// Those of an operation's paging controls that are whole arguments, and lead forward.
pub(crate) struct Controls<'a> {
    pub page: Option<&'a Argument>,
    pub offset: Option<&'a Argument>,
    pub size: Option<&'a Argument>,
    pub last_id: Option<&'a Argument>,
    pub cursors: Vec<&'a Argument>,
    /// The numbers of the first page and of the first record.
    pub first_page: usize,
    pub first_offset: usize,
    all: Vec<&'a Argument>,
}

impl<'a> Controls<'a> {
    pub fn of(operation: &'a Operation) -> Self {
        let controls = apilens_paging::Controls::of(operation);
        let argument = |control: &apilens_paging::Control| {
            operation.arguments.iter().find(|one| control.path == [one.name.as_str()])
        };
        let get = |purpose| controls.get(purpose).and_then(argument);
        let origin = |purpose| controls.get(purpose)?.stated_origin().map(|origin| origin as usize);
        let cursors = controls.with_purpose(Purpose::Cursor).chain(controls.with_purpose(Purpose::After));
        Self {
            page: get(Purpose::PageNumber),
            offset: get(Purpose::Offset),
            size: get(Purpose::Size),
            last_id: get(Purpose::After),
            cursors: cursors.filter_map(argument).collect(),
            first_page: origin(Purpose::PageNumber).unwrap_or(1),
            first_offset: origin(Purpose::Offset).unwrap_or(0),
            all: controls.known().filter_map(argument).collect(),
        }
    }

    pub fn includes(&self, argument: &Argument) -> bool {
        self.all.iter().any(|control| control.name == argument.name)
    }

    /// Whether the operation answers in pages.
    pub fn are_any(&self) -> bool {
        self.page.or(self.offset).or(self.size).is_some() || !self.cursors.is_empty()
    }
}
