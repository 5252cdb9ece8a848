//! Makes the most of `fields` that do not all exist as they were written.

use indexmap::IndexSet;

use crate::body::{Body, Content};
use crate::json::{Document, Node};
use crate::mark::clip;
use crate::path;
use crate::records::Records;
use crate::request::{Error, MIN_BUDGET, Request, View};
use crate::selection::Selection;
use crate::tokens::count_tokens;

/// Each field is looked for on its own, which may read the whole body.
const MOST_FIELDS: usize = 64;

/// How many paths with one last name are enough to show that it is ambiguous, and what it may mean.
const MOST_PATHS: usize = 6;

/// How much of a body that is read row by row is searched.
const MOST_ROW_BYTES: usize = 1 << 20;

/// What `render` makes of `request`, taking each unknown field for the end of a longer path where only one fits.
///
/// A field that stays unknown is an error. Given the `budget` of a view, that carries the view of the other fields.
pub(crate) fn with_known_fields(
    body: &Body,
    request: &Request,
    budget: Option<usize>,
    render: impl Fn(&Request) -> Result<View, Error>,
) -> Result<View, Error> {
    let first_error = match render(request) {
        Err(error @ Error::UnknownField { .. }) if request.fields.len() <= MOST_FIELDS => error,
        other => return other,
    };
    let rows = match &body.content {
        Content::Rows(rows) => Document::parse(rows.json(0, |_, bytes| bytes < MOST_ROW_BYTES)),
        _ => None,
    };
    let Some(root) = body.root().or(rows.as_ref().map(Document::root)) else { return Err(first_error) };
    let records = Records::find(root);
    let (mut fields, mut unknown) = (Vec::new(), Vec::new());
    for field in request.fields {
        let Err(Error::UnknownField { known, .. }) =
            Selection::new(root, records.as_ref(), std::slice::from_ref(field))
        else {
            fields.push(field.clone());
            continue;
        };
        match &paths_ending_in(field, root, records.as_ref())[..] {
            [only] => fields.push(only.clone()),
            [] => unknown.push((&**field, known)),
            several => unknown.push((&**field, several.join(" "))),
        }
    }
    let Some((_, known)) = unknown.first() else { return render(&Request { fields: &fields, ..*request }) };

    let field = unknown.iter().map(|(field, _)| *field).collect::<Vec<_>>().join(", ");
    let known = clip(known, budget.map_or(usize::MAX, |budget| budget / 3)).into_owned();
    let error = |shown| Error::UnknownField { field: clip(&field, 40).into_owned(), known: known.clone(), shown };
    let spare = budget.and_then(|budget| budget.checked_sub(count_tokens(&error(None).to_string()) + 1));
    let shown = spare
        .filter(|&spare| spare >= MIN_BUDGET && !fields.is_empty())
        .and_then(|spare| render(&Request { fields: &fields, budget: Some(spare), ..*request }).ok());
    Err(error(shown.map(Box::new)))
}

/// The paths that end in the step or steps `ending`: within the records if any do, or else from the root.
fn paths_ending_in(ending: &str, root: Node, records: Option<&Records>) -> Vec<String> {
    let mut paths = IndexSet::new();
    for row in records.into_iter().flat_map(|records| records.rows(0)) {
        gather(ending, row.value, "", &mut paths);
    }
    if paths.is_empty() {
        gather(ending, root, "", &mut paths);
    }
    paths.into_iter().collect()
}

fn gather(ending: &str, node: Node, path: &str, paths: &mut IndexSet<String>) {
    if paths.len() >= MOST_PATHS {
        return;
    }
    node.items().filter(|item| item.is_container()).for_each(|item| gather(ending, item, path, paths));
    for (key, value) in node.members().filter(|(key, value)| value.is_container() || ending.ends_with(&**key)) {
        let path = path::join(path, &key);
        if path.strip_suffix(ending).is_some_and(|before| before.ends_with('.')) && paths.len() < MOST_PATHS {
            paths.insert(path.clone());
        }
        gather(ending, value, &path, paths);
    }
}
