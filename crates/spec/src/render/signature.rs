//! What `describe_operation` answers: the richest signature that fits.

use apilens_words::Name;

use super::media;
use super::needs::{credential, either_or};
use super::returns::Returns;
use super::types::Types;
use crate::prose::{first_sentence, one_line, plain, shorten, visible};
use crate::{Field, Head, Operation, Schema, Scheme, Side};

const MAX_TOKENS: usize = 1500;
/// How much of the operation's own description is shown unasked.
const DESCRIPTION_BYTES: usize = 240;
/// How many fields of the response are named unasked.
const RESPONSE_NAMES: usize = 48;
const CLOSING_BYTES: usize = 1000;
const RESPONSE: &str = "returns";
const DOCS: &str = "docs";

/// One level of detail, and the most tokens that it is worth.
#[derive(Clone, Copy)]
struct Detail {
    depth: usize,
    max_values: usize,
    notes: Notes,
    max_tokens: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Notes {
    /// Whole, and those of nested fields too.
    Nested,
    Whole,
    Within(usize),
    None,
}

/// Structure and long enums give way before any argument's description does.
const DETAILS: [Detail; 9] = [
    Detail { depth: 3, max_values: 300, notes: Notes::Nested, max_tokens: 600 },
    Detail { depth: 3, max_values: 60, notes: Notes::Whole, max_tokens: 800 },
    Detail { depth: 1, max_values: 60, notes: Notes::Whole, max_tokens: MAX_TOKENS },
    Detail { depth: 0, max_values: 20, notes: Notes::Whole, max_tokens: MAX_TOKENS },
    Detail { depth: 0, max_values: 12, notes: Notes::Within(400), max_tokens: MAX_TOKENS },
    Detail { depth: 0, max_values: 12, notes: Notes::Within(200), max_tokens: MAX_TOKENS },
    Detail { depth: 0, max_values: 8, notes: Notes::Within(100), max_tokens: MAX_TOKENS },
    Detail { depth: 0, max_values: 6, notes: Notes::Within(50), max_tokens: MAX_TOKENS },
    Detail { depth: 0, max_values: 4, notes: Notes::None, max_tokens: MAX_TOKENS },
];

/// `field` names nothing.
#[derive(Debug, thiserror::Error)]
#[error("there is no field `{field}`. Use one of: {}", .known.join(", "))]
pub struct UnknownField {
    field: String,
    known: Vec<String>,
}

/// Renders one operation within 1,500 tokens.
pub struct Signature<'a> {
    pub name: &'a str,
    pub head: &'a Head,
    pub summary: &'a str,
    pub operation: &'a Operation,
    /// Whether the description was written for a model, and so is worth showing whole.
    pub whole_description: bool,
    /// The document's ways to authenticate, which the operation refers to by name.
    pub schemes: &'a [Scheme],
    /// Lines that end the signature.
    pub remarks: &'a [String],
    /// Whether a text is within so many tokens.
    pub fits: fn(&str, usize) -> bool,
}

/// Something to list: an operation's arguments, or the fields of one of them.
struct Listing {
    path: String,
    opening: Vec<String>,
    fields: Vec<(Field, String)>,
    closing: Vec<String>,
    side: Side,
}

impl Listing {
    fn text(&self, lines: &[String], is_abridged: bool) -> String {
        let hint = is_abridged.then(|| match self.path.as_str() {
            "" => "… expands with field=NAME".to_owned(),
            path => format!("… expands with field={path}.NAME"),
        });
        let all = self.opening.iter().chain(lines).chain(&self.closing).chain(&hint);
        all.map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

impl Signature<'_> {
    /// The whole operation, or one `field`: a dot path into an argument or into `returns`, or `docs`.
    /// A listing that is too long says how to read on with `path+N`.
    pub fn render(&self, field: Option<&str>) -> Result<String, UnknownField> {
        let field = field.unwrap_or("").trim();
        let numbered = field.rsplit_once('+').and_then(|(path, skip)| Some((path, skip.parse().ok()?)));
        let (path, skip) = numbered.unwrap_or((field, 0));
        let text = match self.find(path) {
            _ if path.is_empty() => self.list(&self.whole(), skip),
            Ok((found, meaning, side)) => self.expand(path, &found, &meaning, side, skip),
            Err(_) if path == DOCS => self.page(path, &[], passages(&self.operation.description), skip),
            Err(unknown) => return Err(unknown),
        };
        Ok(visible(&text))
    }

    fn arguments(&self) -> Vec<(Field, String)> {
        let arguments = self.operation.arguments.iter();
        let field =
            |name: &str, required, schema: &Schema| Field { name: name.into(), required, schema: schema.clone() };
        arguments.map(|one| (field(&one.name, one.required, &one.schema), one.description.clone())).collect()
    }

    fn whole(&self) -> Listing {
        let Self { name, head, operation, .. } = self;
        let title =
            format!("{name}  {}{}", shorten(&head.route(), 400), if head.deprecated { "  (deprecated)" } else { "" });
        let (summary, description) = (self.summary.trim_end_matches(['.', '…']), plain(&operation.description));
        let room = if self.whole_description { 10 * DESCRIPTION_BYTES } else { DESCRIPTION_BYTES };
        let shown = shorten(&description, room.max(first_sentence(&description, 400).len()));
        let about = match () {
            () if shown.is_empty() => self.summary.to_owned(),
            () if shown.to_lowercase().contains(&summary.to_lowercase()) => shown.clone(),
            () if summary.ends_with(['!', '?', '。', '！', '？']) => format!("{summary} {shown}"),
            () => format!("{summary}. {shown}"),
        };
        let about = if shown == description { about } else { format!("{about}(field={DOCS})") };
        let returns = |response| {
            Returns { most_names: RESPONSE_NAMES, asked: &Name::default(), opens_records: false }.line(response)
        };
        Listing {
            path: String::new(),
            opening: [title, about].into_iter().filter(|line| !line.is_empty()).collect(),
            fields: self.arguments(),
            closing: (media::lines(operation).into_iter())
                .chain(either_or(operation))
                .chain(
                    operation
                        .is_inferred
                        .then(|| "inferred: it may take or need more, and arguments are sent as given".into()),
                )
                .chain(operation.success().map(returns))
                .chain(credential(&operation.security, self.schemes))
                .map(|line| shorten(&one_line(&line), CLOSING_BYTES))
                .chain(self.remarks.iter().cloned())
                .collect(),
            side: Side::Request,
        }
    }

    /// An argument wins over a response field of the same name, which `returns.name` always reaches.
    fn find(&self, path: &str) -> Result<(Field, String, Side), UnknownField> {
        let path = path.replace("[]", "");
        let success = self.operation.success();
        let response =
            success.and_then(|success| success.schema.clone().map(|schema| (schema, success.description.clone())));
        let root = |name: &str| {
            response.clone().map(|(schema, meaning)| (Field { name: name.into(), required: true, schema }, meaning))
        };
        let returned = response.as_ref().map(|(schema, _)| described(schema, Side::Response)).unwrap_or_default();
        let body = self.operation.body.as_ref().map(|body| {
            (
                Field { name: "body".into(), required: body.required, schema: body.schema.clone() },
                body.description.clone(),
            )
        });

        let scopes = [
            (self.arguments(), Side::Request),
            (body.into_iter().collect(), Side::Request),
            (root(RESPONSE).into_iter().chain(root("response")).chain(returned).collect(), Side::Response),
        ];
        let mut known: Vec<_> = self.operation.arguments.iter().map(|argument| argument.name.clone()).collect();
        known.extend([RESPONSE.into(), DOCS.into()]);
        let mut deepest = None;
        for (fields, side) in scopes {
            match descend(fields, &path, side) {
                Ok((field, meaning)) => return Ok((field, meaning, side)),
                Err(names) => deepest = deepest.or(names),
            }
        }
        Err(UnknownField { field: path, known: deepest.unwrap_or(known) })
    }

    fn expand(&self, path: &str, field: &Field, meaning: &str, side: Side, skip: usize) -> String {
        let element = field.schema.element();
        let fields = described(&element, side);
        let named = Field { name: path.into(), ..field.clone() };
        if fields.is_empty() {
            let whole = format!("{}{}", Types::new(side, usize::MAX).member(&named, 3), note(&plain(meaning)));
            if (self.fits)(&whole, MAX_TOKENS) {
                return whole;
            }
            let values =
                element.choices().into_iter().flat_map(|choice| choice.values.clone()).map(|value| value.to_string());
            let lines = passages(meaning).into_iter().chain(values).collect();
            return self.page(path, &[shorten(&Types::new(side, 0).member(&named, 0), 400)], lines, skip);
        }
        let opening = format!("{}{}", Types::new(side, 12).member(&named, 0), note(&shorten(&plain(meaning), 1500)));
        self.list(&Listing { path: path.into(), opening: vec![opening], fields, closing: vec![], side }, skip)
    }

    fn list(&self, listing: &Listing, skip: usize) -> String {
        let meanings: Vec<_> = listing.fields.iter().map(|(field, meaning)| meaning_of(field, meaning)).collect();
        let mut lines = vec![];
        for detail in DETAILS {
            let mut types = Types::new(listing.side, detail.max_values);
            let mut abridged = false;
            lines.clear();
            for ((field, _), meaning) in listing.fields.iter().zip(&meanings) {
                let shown = match detail.notes {
                    Notes::Nested | Notes::Whole => meaning.clone(),
                    Notes::Within(bytes) => shorten(meaning, bytes),
                    Notes::None => String::new(),
                };
                abridged |= shown != *meaning;
                lines.push(format!("{}{}", types.member(field, detail.depth), note(&shown)));
                if detail.notes == Notes::Nested {
                    nested_notes(&field.name, &field.schema, listing.side, detail.depth, &mut lines);
                }
            }
            let text = listing.text(&lines, abridged || types.abridged);
            if skip == 0 && (self.fits)(&text, detail.max_tokens) {
                return text;
            }
        }
        let names =
            listing.fields.iter().map(|(field, _)| format!("{}{}", field.name, if field.required { "" } else { "?" }));
        let text = listing.text(&[names.collect::<Vec<_>>().join(" ")], true);
        if skip == 0 && (self.fits)(&text, MAX_TOKENS) {
            return text;
        }
        let (required, optional): (Vec<_>, Vec<_>) =
            lines.into_iter().zip(&listing.fields).partition(|(_, (field, _))| field.required);
        let lines = required.into_iter().chain(optional).map(|(line, _)| line).chain(listing.closing.iter().cloned());
        self.page(&listing.path, &listing.opening, lines.collect(), skip)
    }

    /// As many lines as fit, from the `skip`th on.
    fn page(&self, path: &str, opening: &[String], lines: Vec<String>, skip: usize) -> String {
        let rest = lines.get(skip..).unwrap_or_default();
        let first = |count: usize| {
            let more = (count < rest.len())
                .then(|| format!("… {} more lines: field={path}+{}", rest.len() - count, skip + count));
            let shown = rest[..count].iter().map(|line| shorten(line, 800));
            opening.iter().cloned().chain(shown).chain(more).collect::<Vec<_>>().join("\n")
        };
        let counts: Vec<_> = (1..=rest.len().min(MAX_TOKENS)).collect();
        let fitting = counts.partition_point(|&count| (self.fits)(&first(count), MAX_TOKENS));
        Some(first(fitting.max(1).min(rest.len())))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| "The document says no more.".into())
    }
}

fn described(schema: &Schema, side: Side) -> Vec<(Field, String)> {
    let fields = schema.element().fields(side).into_iter();
    fields.map(|field| (field.schema.meaning(), field)).map(|(meaning, field)| (field, meaning)).collect()
}

/// Follows a dot path whose steps may hold dots themselves. On a miss below the top, gives the names found there.
fn descend(
    mut fields: Vec<(Field, String)>,
    mut path: &str,
    side: Side,
) -> Result<(Field, String), Option<Vec<String>>> {
    let mut is_top = true;
    loop {
        let leads = |name: &str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let Some(found) = fields
            .iter()
            .filter(|(field, _)| leads(&field.name.replace("[]", "")))
            .max_by_key(|(field, _)| field.name.len())
        else {
            return Err((!is_top).then(|| fields.into_iter().map(|(field, _)| field.name).collect()));
        };
        let Some(rest) = path[found.0.name.replace("[]", "").len()..].strip_prefix('.') else {
            return Ok(found.clone());
        };
        (fields, path, is_top) = (described(&found.0.schema, side), rest, false);
    }
}

fn meaning_of(field: &Field, description: &str) -> String {
    let meaning = plain(description);
    if field.schema.deprecated && !meaning.to_lowercase().contains("deprecated") {
        format!("Deprecated. {meaning}").trim_end().to_owned()
    } else {
        meaning
    }
}

fn note(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("  // {text}") }
}

fn nested_notes(path: &str, schema: &Schema, side: Side, depth: usize, lines: &mut Vec<String>) {
    const HOPELESS_LINES: usize = 200;
    if depth == 0 || lines.len() > HOPELESS_LINES {
        return;
    }
    let element = schema.element();
    for (field, meaning) in described(&element, side) {
        let path = format!("{path}.{}", field.name);
        lines.extend((!meaning.is_empty()).then(|| format!("  {path}{}", note(&plain(&meaning)))));
        if !field.schema.element().is_same(&element) {
            nested_notes(&path, &field.schema, side, depth - 1, lines);
        }
    }
}

/// A long description as lines that are short enough to page through.
fn passages(markup: &str) -> Vec<String> {
    const MAX_BYTES: usize = 700;
    let mut passages = vec![];
    for line in markup.lines().map(plain) {
        let mut rest = line.as_str();
        while !rest.is_empty() {
            let limit = rest.floor_char_boundary(MAX_BYTES);
            let end =
                if limit < rest.len() { rest[..limit].rfind(' ').map_or(limit, |space| space + 1) } else { limit };
            passages.push(rest[..end].trim_end().to_owned());
            rest = &rest[end..];
        }
    }
    passages
}
