//! Keeps a view from depending on how many tokens its random handle happens to have.

use crate::request::View;

/// A text as long as a handle, with which a view is made before the handle takes its place.
pub(crate) struct Placeholder<'r> {
    handle: &'r str,
    pub text: String,
}

impl<'r> Placeholder<'r> {
    /// Digits and letters in turn are a token each, so no handle of this length costs more.
    pub fn new(handle: &'r str) -> Self {
        Self { handle, text: "7q".chars().cycle().take(handle.len()).collect() }
    }

    /// Puts the handle in the first line of a text view.
    pub fn replace_in_heading(&self, view: View) -> View {
        let at = view.text.lines().next().and_then(|heading| heading.rfind(&self.text));
        self.replace_at(view, at)
    }

    /// Puts the handle in the member `result` of a JSON export, which comes after the data.
    pub fn replace_in_json(&self, view: View) -> View {
        const KEY: &str = r#""result":""#;
        let at = view.truncated.then(|| view.text.rfind(&[KEY, &self.text].concat())).flatten();
        self.replace_at(view, at.map(|at| at + KEY.len()))
    }

    fn replace_at(&self, mut view: View, at: Option<usize>) -> View {
        if let Some(at) = at {
            view.text.replace_range(at..at + self.text.len(), self.handle);
        }
        view
    }
}
