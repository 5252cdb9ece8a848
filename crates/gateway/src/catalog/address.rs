//! Which operation a path addresses, where a value may hold slashes and so look like more of the path.

use apilens_spec::template::{self, Piece};
use percent_encoding::percent_decode_str;

use super::{Entry, Registry};

/// Whether the values have the forms that the document shows for them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Misfit,
    Unknown,
    Fits,
}

/// A path as an address of one operation.
pub(super) struct Reading<'p> {
    pub values: Vec<&'p str>,
    pub fit: Fit,
}

impl<'p> Reading<'p> {
    /// `template` is the operation's own, in the same spelling as `path`.
    pub fn of(entry: &Entry, template: &str, path: &'p str) -> Option<Self> {
        // Only an operation that could match at all is read from the document.
        template::values_spanning(template, path, |_| true)?;
        let names = entry.operation().resource_names(&entry.head().path);
        let values = template::values_spanning(template, path, |at| names.get(at).is_some_and(Option::is_some))?;
        let fits = names.iter().zip(&values).filter_map(|(name, value)| {
            let forms = &name.filter(|name| !name.forms.is_empty())?.forms;
            Some(if forms.iter().any(|form| template::has_form(value, form)) { Fit::Fits } else { Fit::Misfit })
        });
        Some(Self { fit: fits.min().unwrap_or(Fit::Unknown), values })
    }
}

/// The stricter operation that `path` really addresses, as `/users/{id}` with `purge` may address `/users/purge`, and
/// `/v1/{name}` with `vaults/7/secrets` may address `/v1/{parent}/secrets`.
pub(crate) fn stricter_match<'r>(registry: &'r Registry, entry: &Entry, path: &str) -> Option<&'r Entry> {
    let look_alikes = entry.look_alikes.get_or_init(|| {
        let own = Route::of(entry);
        let is_alike = |other: &Entry| {
            let hides_more = || other.hidden_fields().any(|path| entry.hidden_fields().all(|own| own != path));
            let is_stricter = other.access < entry.access || entry.is_read && !other.is_read || hides_more();
            is_stricter
                && other.belongs_to(&entry.api)
                && other.head().method == entry.head().method
                && own.could_become(&Route::of(other))
        };
        (0..registry.all.len()).filter(|&index| is_alike(&registry.all[index])).collect()
    });
    if look_alikes.is_empty() {
        return None;
    }
    // Some servers route by the path as it came, and others undo `%2F` first.
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let spellings = [
        as_routed(path.split('/').map(|segment| decoded(segment).replace('/', "%2f"))),
        as_routed(decoded(path).split(['/', '\\'])),
    ];
    let own = Route::of(entry);
    let mut others = look_alikes.iter().map(|&index| Route::of(&registry.all[index]));
    others.find(|other| spellings.iter().any(|path| own.gives_way_to(other, path))).map(|other| other.entry)
}

/// As the most lenient router reads a path: in any case, and without empty segments, `.` and `;parameters`.
fn as_routed(segments: impl Iterator<Item = impl AsRef<str>>) -> String {
    let segments = segments.map(|segment| segment.as_ref().split(';').next().unwrap_or("").to_lowercase());
    segments.filter(|segment| !["", "."].contains(&&**segment)).flat_map(|segment| ["/".into(), segment]).collect()
}

/// An operation's template, as a router reads it.
struct Route<'e> {
    entry: &'e Entry,
    template: String,
    /// The query or fragment by which operations on one path are told apart.
    marks: &'e str,
    /// How much literal text it has in all, and before its first variable.
    literal: usize,
    opening: usize,
}

impl<'e> Route<'e> {
    fn of(entry: &'e Entry) -> Self {
        let written = &entry.head().path;
        let (path, marks) = written.split_at(written.find(['?', '#']).unwrap_or(written.len()));
        let template = as_routed(path.trim_end_matches('{').split('/'));
        let length = |piece: &Piece| if let Piece::Literal(text) = piece { text.len() } else { 0 };
        let literal = template::pieces(&template).iter().map(length).sum();
        Self { entry, marks, literal, opening: template.find('{').unwrap_or(template.len()), template }
    }

    fn could_become(&self, other: &Self) -> bool {
        let shared = self.opening.min(other.opening);
        self.opening < self.template.len() && self.template.as_bytes()[..shared] == other.template.as_bytes()[..shared]
    }

    /// Whether a server may give `path`, which was made for this route, to the other.
    fn gives_way_to(&self, other: &Self, path: &str) -> bool {
        let Some(theirs) = Reading::of(other.entry, &other.template, path) else { return false };
        if other.literal > self.literal || other.opening > self.opening {
            return true;
        }
        // Routes that are alike, or less telling, are told apart only by the forms of their resource names.
        let own = Reading::of(self.entry, &self.template, path);
        let spans = |reading: &Reading| reading.values.iter().any(|value| value.contains('/'));
        if own.is_none() && !spans(&theirs) {
            return true;
        }
        let has_slashes = own.as_ref().is_none_or(spans);
        let own_fit = own.map_or(Fit::Unknown, |own| own.fit);
        let is_theirs = match other.literal == self.literal {
            true => theirs.fit >= own_fit,
            false => theirs.fit == Fit::Fits && own_fit != Fit::Fits,
        };
        has_slashes && other.marks == self.marks && is_theirs
    }
}
