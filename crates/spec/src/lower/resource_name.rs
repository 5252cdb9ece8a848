//! Tells a path value whose slashes are the path's own, such as `projects/7/topics/news`, from one that must have them
//! escaped, such as a package's `@scope/name`.

use apilens_words::{Name, Vocabulary};

use super::parameter::Declared;
use crate::json::Object;
use crate::{Parameter, ResourceName};

const EXTENSIONS: [&str; 2] = ["x-multi-segment", "x-reservedExpansion"];
/// What stands for a whole resource when no collection comes before it in the path.
const OWNERS: Vocabulary = Vocabulary::new("parent resource scope");
const URLS: Vocabulary = Vocabulary::new("url link");
/// Every operation that is served by gRPC transcoding, as Google describes it, has this parameter.
const TRANSCODING_PARAMETER: &str = "$.xgafv";
/// How a description says that the value is escaped.
const ESCAPING: [&str; 3] = ["encod", "escap", "%2f"];

/// One variable of a path, and what the document says around it.
pub(super) struct Variable<'a> {
    pub parameter: &'a Parameter,
    pub declaration: Option<&'a Object<'a>>,
    pub siblings: &'a [Declared<'a>],
    /// The literal text just before it, unless that is no whole segment.
    pub segment_before: Option<&'a str>,
}

impl Variable<'_> {
    pub fn resource_name(&self) -> Option<ResourceName> {
        let is_marked = self.declaration.is_some_and(|object| EXTENSIONS.iter().any(|key| object.is_true(key)));
        let is_stated = is_marked || self.parameter.serialization.allow_reserved;
        let description = format!("{} {}", self.parameter.description, self.parameter.schema.description);
        let is_escaped = ESCAPING.iter().any(|word| description.to_lowercase().contains(word));
        let is_url = Name::new(&self.parameter.name).ends_with(URLS);
        let forms = match self.parameter.schema.pattern.as_deref().and_then(form_of_pattern) {
            Some(form) => vec![form],
            None if is_stated => vec![],
            None => self.forms_in(&description),
        };
        let is_shown = !forms.is_empty() || self.stands_for_a_resource(&description);
        (is_stated || is_shown && !is_escaped && !is_url).then_some(ResourceName { forms })
    }

    /// As in `/v1/{parent}/topics`, where nothing before the variable says what kind of thing it names.
    fn stands_for_a_resource(&self, description: &str) -> bool {
        let is_version =
            |segment: &str| segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
        self.segment_before.is_some_and(|segment| segment.is_empty() || is_version(segment))
            && (Name::new(&self.parameter.name).starts_with(OWNERS)
                || self.parameter.name == "name" && description.to_lowercase().contains("resource")
                || self.siblings.iter().any(|sibling| sibling.name == TRANSCODING_PARAMETER))
    }

    fn forms_in(&self, description: &str) -> Vec<String> {
        let words = description.split(|c: char| c.is_whitespace() || "`'\",;()".contains(c));
        let forms = words.filter_map(|word| form_of_example(word.trim_end_matches('.')));
        // Beside `/topics/{topic}`, `projects/*/topics/*` describes the whole path and not the value.
        forms.filter(|form| form.split('/').all(|step| Some(step) != self.segment_before)).collect()
    }
}

/// `shelves/*` for `^shelves/[^/]+$`. A slash that a class merely allows, or one in an ARN or a URL, is data.
fn form_of_pattern(pattern: &str) -> Option<String> {
    let pattern = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')).unwrap_or(pattern);
    let mut parts = pattern.split('[');
    let mut outside_classes = parts.next()?.to_owned();
    outside_classes.extend(parts.flat_map(|part| ["?", part.split_once(']').map_or("", |(_, after)| after)]));
    let bare = outside_classes.replace("(?:", "(").replace('\\', "");
    let steps = bare.trim_matches(['^', '$']).split('/').map(|step| match step {
        ".*" | ".+" => "**",
        word if is_word(word) => word,
        _ => "*",
    });
    (bare.contains('/') && !bare.contains(':')).then(|| steps.collect::<Vec<_>>().join("/"))
}

/// `shelves/*/books/*` for `shelves/{shelf}/books/{book}` and for `shelves/7/books/odyssey`.
fn form_of_example(example: &str) -> Option<String> {
    let steps: Vec<_> = example.split('/').collect();
    let is_collection = is_word(steps[0]) && steps[0].ends_with('s');
    let has_placeholders = example.contains(['{', '[', '<', '*']) || example.contains("//");
    // Prose has pairs such as `users/groups` too.
    let is_name = has_placeholders || steps.len() >= 4 || steps.get(1).is_some_and(|id| !is_word(id));
    let step = |(at, step): (usize, &&'_ str)| match is_word(step) && (has_placeholders || at % 2 == 0) {
        true => (*step).to_owned(),
        false => if *step == "**" { "**" } else { "*" }.to_owned(),
    };
    (steps.len() > 1 && is_collection && is_name)
        .then(|| steps.iter().enumerate().map(step).collect::<Vec<_>>().join("/"))
}

fn is_word(step: &str) -> bool {
    step.starts_with(|c: char| c.is_ascii_lowercase()) && step.bytes().all(|byte| byte.is_ascii_alphabetic())
}
