//! Finds the values in recorded paths, and turns them into variables.

use std::collections::{BTreeSet, HashMap, HashSet};

use apilens_words::{Vocabulary, words};
use indexmap::IndexMap;
use serde_json::Value;

use crate::call::{Call, Content, Recording};
use crate::privacy::RecordedValues;
use crate::privacy::words::{
    has_number, is_about_people, is_command, is_common, is_mostly_common, is_name, is_plural, is_version, runs,
    singular,
};

/// Stands for a variable whose name is not yet chosen.
const BLANK: &str = "{}";
/// What stands before the first resource.
const PREFIXES: Vocabulary = Vocabulary::new("api apis rest rpc public internal service services");
/// Words that name the variable after them as they are.
const KEYS: Vocabulary = Vocabulary::new("id uid uuid name username slug email key code number date token");
const FORMATS: Vocabulary = Vocabulary::new("json xml csv pdf txt yaml yml html zip ics atom rss diff patch");

/// A path with its variables.
#[derive(Clone, Default)]
pub(crate) struct Template {
    /// What belongs to the base URL, with its first slash.
    pub base: String,
    pub path: String,
    /// The name of each variable, and the value that this call gave it.
    pub variables: Vec<(String, String)>,
    /// Whether a plain word was taken for a value, though it may be part of the route.
    pub is_guessed: bool,
}

#[derive(Clone, Default)]
struct Segment {
    /// With `{}` for each variable.
    form: String,
    /// The author's names for the variables; none where a value was found.
    names: Vec<String>,
    value: String,
    is_guessed: bool,
}

/// A template for each call. The words that turn out to be values are added to the recording's.
pub(crate) fn templates(recording: &mut Recording) -> Vec<Template> {
    let Recording { calls, values, is_authored, .. } = recording;
    calls.iter().for_each(|call| values.forget_host(&call.address.origin));
    let mut paths: Vec<_> = calls.iter().map(|call| segments(call, values, *is_authored)).collect();
    if !*is_authored {
        compare_siblings(calls, &mut paths);
    }
    for segment in paths.iter().flatten().filter(|segment| !segment.is_guessed || *is_authored) {
        if runs(&segment.value).count() == 1 {
            values.learn_private(&segment.value);
        }
    }

    // OpenAPI allows one spelling of a template, and the author's is the best.
    let mut names: HashMap<Vec<&str>, &[Segment]> = HashMap::new();
    let marked = |path: &[Segment]| path.iter().map(|segment| segment.names.len()).sum::<usize>();
    for path in &paths {
        let best = names.entry(forms(path)).or_insert(path);
        if marked(path) > marked(best) {
            *best = path;
        }
    }
    calls.iter().zip(&paths).map(|(call, path)| template(call, path, names[&forms(path)])).collect()
}

fn forms(path: &[Segment]) -> Vec<&str> {
    path.iter().map(|segment| segment.form.as_str()).collect()
}

fn is_prefix(segment: &str) -> bool {
    PREFIXES.has(&segment.to_ascii_lowercase()) || is_version(segment) || is_bare_version(segment)
}

/// `2`, `1.1` or `2010-04-01`.
fn is_bare_version(segment: &str) -> bool {
    let lengths: Vec<_> = segment.split(['.', '-']).map(str::len).collect();
    segment.chars().all(|c| c.is_ascii_digit() || ".-".contains(c))
        && matches!(lengths[..], [1] | [1 | 2, 1 | 2] | [4, 2] | [4, 2, 2])
}

/// The first resource that a path names.
pub(crate) fn resource(path: &str) -> Option<&str> {
    path.split('/').find(|segment| !segment.is_empty() && !segment.contains('{') && !is_prefix(segment))
}

/// Judges each segment by itself and by the one before it.
fn segments(call: &Call, values: &RecordedValues, is_authored: bool) -> Vec<Segment> {
    let written = &call.address.segments;
    let mut segments: Vec<Segment> = vec![];
    for (index, text) in written.iter().enumerate() {
        let previous = segments.last().map_or("api", |segment| &segment.form);
        let follows_prefix = is_prefix(previous) && !is_bare_version(previous);
        let is_version = is_bare_version(text) && index + 1 < written.len() && (follows_prefix || text.contains('.'));
        segments.push(match marked(text, values) {
            Some(segment) => segment,
            None if text.is_empty() || is_version => Segment { form: text.clone(), ..Segment::default() },
            None => {
                let (before, core, after) = core(text);
                let is_base = index < call.address.base_length;
                match judge(core, if is_base { "api" } else { previous }, values, is_authored) {
                    Judgement::Name => Segment { form: text.clone(), ..Segment::default() },
                    judgement => variable(before, core, after, judgement == Judgement::LikelyValue),
                }
            }
        });
    }
    segments
}

fn variable(before: &str, value: &str, after: &str, is_guessed: bool) -> Segment {
    Segment { form: format!("{before}{BLANK}{after}"), names: vec![], value: value.into(), is_guessed }
}

/// A segment in which the author marked variables.
fn marked(text: &str, values: &RecordedValues) -> Option<Segment> {
    let (mut segment, mut rest) = (Segment::default(), text);
    while let Some((before, (name, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) {
        segment.form.extend([before, BLANK]);
        segment.names.push(name.into());
        rest = after;
    }
    segment.form.push_str(rest);
    let is_open = |text: &str| values.admits_name(text) && !text.contains('/');
    let is_sound = segment.names.iter().all(|name| is_open(name))
        && runs(&segment.form).all(is_open)
        && !segment.form.replace(BLANK, "").contains(['{', '}', '@', '/', '?', '#']);
    (!segment.names.is_empty()).then(|| if is_sound { segment } else { variable("", "", "", false) })
}

/// The part that may be a value in `42.json`, `42:cancel`, `@ada` and `Orders(42)`, and what stands around it.
fn core(text: &str) -> (&str, &str, &str) {
    let is_word = |text: &str| text.chars().all(char::is_alphabetic) && is_common(text);
    let is_ending = |at: &usize| match text.split_at(*at + 1) {
        (head, ending) if head.ends_with('.') => FORMATS.has(ending),
        (_, verb) => is_word(verb),
    };
    let key = text.find('(').filter(|at| text.ends_with(')') && is_word(&text[..*at]) && at + 2 < text.len());
    let (start, end) = match key {
        Some(at) => (at + 1, text.len() - 1),
        None => {
            let start = usize::from(text.starts_with(['@', '~']));
            (start, text.rfind(['.', ':']).filter(|at| *at > start).filter(is_ending).unwrap_or(text.len()))
        }
    };
    (&text[..start], &text[start..end], &text[end..])
}

#[derive(PartialEq)]
enum Judgement {
    Name,
    Value,
    LikelyValue,
}

fn judge(text: &str, previous: &str, values: &RecordedValues, is_authored: bool) -> Judgement {
    // `/user/vouchers` are those of the caller.
    let is_listed = !is_prefix(previous) && (is_plural(previous) || is_about_people(previous) && !is_plural(text));
    // `/d2l/api` and `/b2b/orders` begin with a name.
    let is_abbreviation =
        !is_listed && text.len() < 5 && text.starts_with(char::is_alphabetic) && text.ends_with(char::is_alphabetic);
    let is_spelt = text.is_ascii() && is_name(text) && !text.contains([' ', '/', '#']);
    if is_version(text) {
        return Judgement::Name;
    }
    if !is_spelt || has_number(text) && !is_abbreviation || is_listed && values.gives_away(text) {
        return Judgement::Value;
    }
    // An account in an example may be named after a route.
    if values.reveals(text) {
        return Judgement::LikelyValue;
    }
    if is_common(text) {
        let is_person = is_about_people(previous) && values.has_private(text) && !is_plural(text);
        return if is_person && !is_authored && text != "me" { Judgement::Value } else { Judgement::Name };
    }
    let names_resource = if is_authored { !is_listed } else { is_prefix(previous) && is_plural(text) };
    if values.has(text) && !names_resource {
        return if is_listed { Judgement::Value } else { Judgement::LikelyValue };
    }
    let follows_key = words(previous).first().is_some_and(|word| word == "by") && previous != "by";
    let expects_value = follows_key || is_listed && (!is_authored || is_about_people(previous));
    if expects_value && !is_mostly_common(text) && !is_command(text) { Judgement::LikelyValue } else { Judgement::Name }
}

/// An uncommon word is a value where another call has a value, or where another word gets the same kind of answer.
fn compare_siblings(calls: &[Call], paths: &mut [Vec<Segment>]) {
    let answers: Vec<_> = calls.iter().map(answer_fields).collect();
    // Each group shares all the segments before `depth`.
    let mut groups = vec![(0, Vec::from_iter(0..paths.len()))];
    while let Some((depth, mut group)) = groups.pop() {
        group.retain(|index| depth < paths[*index].len());
        if group.len() < 2 {
            continue;
        }
        let is_open =
            |form: &str| !form.is_empty() && !form.contains('{') && !is_mostly_common(form) && !is_prefix(form);
        let mut alike: HashMap<_, HashSet<&str>> = HashMap::new();
        for &index in group.iter().filter(|index| answers[**index].len() > 1) {
            let (form, rest) = (&paths[index][depth].form, forms(&paths[index][depth + 1..]));
            alike.entry((rest, &answers[index])).or_default().insert(form);
        }
        let twins =
            alike.into_values().filter(|forms| forms.iter().filter(|it| is_open(it) || **it == BLANK).count() > 1);
        let twins: HashSet<String> = twins.flatten().map(Into::into).collect();
        let has_value = group.iter().any(|index| paths[*index][depth].form == BLANK);

        let mut next: IndexMap<String, Vec<usize>> = IndexMap::new();
        for index in group {
            let follows_prefix = depth == 0 || is_prefix(&paths[index][depth - 1].form);
            let segment = &mut paths[index][depth];
            let is_like_value = twins.contains(&segment.form) || has_value && !follows_prefix;
            let names_resource = is_plural(&segment.form) && !(has_value && twins.contains(&segment.form));
            if is_like_value && is_open(&segment.form) && !names_resource && !is_command(&segment.form) {
                *segment = variable("", &segment.form, "", true);
            }
            next.entry(segment.form.clone()).or_default().push(index);
        }
        groups.extend(next.into_values().map(|group| (depth + 1, group)));
    }
}

/// The names of the fields in the answer to a read, down to those of its records.
fn answer_fields(call: &Call) -> BTreeSet<&str> {
    fn collect<'a>(value: &'a Value, depth: usize, names: &mut BTreeSet<&'a str>) {
        match value {
            Value::Array(items) => items.first().into_iter().for_each(|first| collect(first, depth, names)),
            Value::Object(members) if depth > 0 => {
                names.extend(members.keys().map(String::as_str));
                members.values().for_each(|member| collect(member, depth - 1, names));
            }
            _ => {}
        }
    }
    let mut names = BTreeSet::new();
    let successes = call.answers.iter().filter(|answer| call.method == "get" && answer.is_success());
    for body in successes.filter_map(|answer| answer.body.as_ref()) {
        if let Content::Json(value) = &body.content {
            collect(value, 2, &mut names);
        }
    }
    names
}

/// `named` is the path of the same form whose names are used.
fn template(call: &Call, path: &[Segment], named: &[Segment]) -> Template {
    let base = &path[..call.address.base_length];
    let base_length = base.iter().take_while(|segment| !segment.form.contains('{')).count();
    let mut template = Template { is_guessed: path.iter().any(|segment| segment.is_guessed), ..Template::default() };
    for (index, (segment, named)) in path.iter().zip(named).enumerate() {
        let mut pieces = segment.form.split(BLANK);
        let mut text = format!("/{}", pieces.next().unwrap_or(""));
        for (number, piece) in pieces.enumerate() {
            let wanted = named.names.get(number).cloned().unwrap_or_else(|| name_after(&path[..index], &text));
            let is_free = |name: &String| template.variables.iter().all(|(taken, _)| taken != name);
            let numbered = (2..).map(|number| format!("{wanted}{number}"));
            let name = std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default();
            text.push_str(&format!("{{{name}}}{piece}"));
            template.variables.push((name, segment.value.clone()));
        }
        (if index < base_length { &mut template.base } else { &mut template.path }).push_str(&text);
    }
    if template.path.is_empty() {
        template.path.push('/');
    }
    template
}

/// `user_id` after `/users`, or after the `opening` of `/Users(`.
fn name_after(before: &[Segment], opening: &str) -> String {
    let previous = Some(opening).filter(|opening| opening.ends_with('(')).or(before.last().map(|it| &*it.form));
    let mut words = previous.filter(|form| !form.contains('{') && !is_prefix(form)).map(words).unwrap_or_default();
    if words.len() > 1 && words[0] == "by" {
        return words[1..].join("_");
    }
    if let Some(last) = words.last_mut() {
        *last = singular(last);
    }
    if words.last().is_none_or(|last| !KEYS.has(last)) {
        words.push("id".into());
    }
    words.join("_")
}
