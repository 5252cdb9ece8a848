//! What a search says of its best hit: enough to call it without describing it.

use apilens_words::verbs::Verb;
use apilens_words::{Name, split, words};

use super::brief::{Extent, brief, is_asked};
use super::media;
use super::needs::either_or;
use super::returns::Returns;
use crate::prose::{first_sentence, one_line};
use crate::{Argument, Field, Head, Location, Operation, Place};

const SUMMARY_BYTES: usize = 80;
/// The counts of response fields that are tried for a read, until one fits.
const READ_NAMES: [usize; 8] = [40, 32, 26, 20, 15, 10, 6, 3];
/// A write shows its result anyway. Only a script that goes on with it needs a name beforehand.
const WRITE_NAMES: [usize; 1] = [3];
/// The percentage of the tokens that the first line of a read may take, and of a write.
const READ_CALL_SHARE: usize = 55;
const WRITE_CALL_SHARE: usize = 85;
/// The percentage of the first line that bare names may take before the types of the first ones are added.
const NAMES_SHARE: usize = 70;
/// No line could hold more, and each costs a count of tokens.
const MOST_ARGUMENTS: usize = 60;
/// This many parameters that most of an API's operations share are its boilerplate. Fewer may be its filters.
const BOILERPLATE_COUNT: usize = 6;

/// Renders an operation as a call, and the names in its response.
///
/// ```text
/// orders_list(shop, state?: open|paid = open, tags? (comma-separated), +2 more) paged  List a shop's orders
///   → {id state total customer{name …} items{sku quantity}[] …}[]
/// ```
pub struct Synopsis<'a> {
    pub name: &'a str,
    pub head: &'a Head,
    pub summary: &'a str,
    pub operation: &'a Operation,
    /// Whether a call counts as a read.
    pub is_read: bool,
    /// What was searched for. The arguments and fields that it names are the last to give way.
    pub query: &'a str,
    /// The arguments that choose a page, when apilens does that for the caller. They are shown as `paged`.
    pub page_arguments: &'a [&'a str],
    /// [`Outline::common_parameters`](crate::Outline::common_parameters)
    pub common_parameters: &'a [String],
    /// Whether a text is within so many tokens.
    pub fits: fn(&str, usize) -> bool,
}

/// The order in which arguments are given room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Required,
    Asked,
    Usual,
    /// An optional header, or a parameter that most operations have.
    Rare,
}

/// An argument's place in the line.
struct Slot<'a> {
    argument: &'a Argument,
    need: Need,
    /// `None` while it is only counted.
    text: Option<String>,
}

/// What follows the operation's own arguments.
struct Ending {
    /// The arguments that choose a media type.
    choices: Vec<String>,
    /// The marks and the summary.
    rest: String,
}

impl Synopsis<'_> {
    /// A bound at which few operations lose an argument or a main field.
    pub const USUAL_TOKENS: usize = 170;

    /// One line, and a second when the document describes the response.
    /// Only the name, the marks and the summary can exceed `max_tokens`.
    pub fn render(&self, max_tokens: usize) -> String {
        let asked = Name::new(self.query);
        let (share, counts) = match self.is_read || is_named_as_read(self.name, self.summary) {
            true => (READ_CALL_SHARE, &READ_NAMES[..]),
            false => (WRITE_CALL_SHARE, &WRITE_NAMES[..]),
        };
        let call = self.call(&asked, max_tokens * share / 100);
        let Some(response) = self.operation.success() else { return call };
        let contents = counts.iter().map(|&most_names| {
            let opens_records = most_names > WRITE_NAMES[0];
            one_line(&Returns { most_names, asked: &asked, opens_records }.content(response))
        });
        let mut texts = contents.filter(|content| !content.is_empty()).map(|content| format!("{call}\n  → {content}"));
        let is_in_bounds = |text: &String| {
            (self.fits)(text, max_tokens) && (self.fits)(&text[call.len()..], max_tokens * READ_CALL_SHARE / 100)
        };
        texts.find(is_in_bounds).unwrap_or_else(|| call.clone())
    }

    /// Says more of one argument after another, in the order of need, wherever the line still fits.
    fn call(&self, asked: &Name, max_tokens: usize) -> String {
        let (mut slots, total) = self.slots(asked);
        let names: Vec<_> = self.operation.arguments.iter().map(|argument| &*argument.name).collect();
        let ending = Ending { choices: media::briefs(self.operation, asked), rest: self.ending() };
        let mut order: Vec<_> = (0..slots.len()).collect();
        // A longer name is a more special thing.
        order.sort_by_cached_key(|&at| (slots[at].need, split(&slots[at].argument.name).count()));
        let names_tokens = max_tokens * NAMES_SHARE / 100;
        let rounds = [
            (Need::Required, Extent::Name, max_tokens),
            (Need::Asked, Extent::Typed, max_tokens),
            (Need::Required, Extent::Glimpsed, max_tokens),
            (Need::Usual, Extent::Name, names_tokens),
            (Need::Usual, Extent::Typed, max_tokens),
            (Need::Required, Extent::Listed, max_tokens),
            (Need::Required, Extent::Opened, max_tokens),
            (Need::Rare, Extent::Name, max_tokens),
            (Need::Usual, Extent::Glimpsed, max_tokens),
        ];
        let mut reached = vec![None; slots.len()];
        for (need, extent, tokens) in rounds {
            for &at in &order {
                // An optional argument gets its type only once its name is in.
                let is_next = reached[at].is_some() || extent == Extent::Name || slots[at].need <= Need::Asked;
                if slots[at].need > need || reached[at] >= Some(extent) || !is_next {
                    continue;
                }
                let text = self.argument(slots[at].argument, &names, asked, extent);
                let earlier = slots[at].text.replace(text);
                if earlier == slots[at].text || (self.fits)(&self.line(&slots, total, &ending), tokens) {
                    reached[at] = Some(extent);
                } else {
                    slots[at].text = earlier;
                }
            }
        }
        self.line(&slots, total, &ending)
    }

    /// The arguments that may be shown, the required ones first, and how many a caller could give.
    fn slots(&self, asked: &Name) -> (Vec<Slot<'_>>, usize) {
        let is_common = |argument: &Argument| self.common_parameters.contains(&argument.name);
        let is_left_out = |argument: &Argument| {
            is_deprecated(argument) || argument.only_value.is_some() || self.page_arguments.contains(&&*argument.name)
        };
        let arguments: Vec<_> =
            self.operation.arguments.iter().filter(|one| one.required || !is_left_out(one)).collect();
        let has_boilerplate = arguments.iter().filter(|argument| is_common(argument)).count() >= BOILERPLATE_COUNT;
        let in_body = arguments.iter().filter(|argument| !matches!(argument.place, Place::Parameter(_))).count();
        let slot = |&argument: &_| {
            let argument: &Argument = argument;
            let need = match self.location(argument) {
                _ if argument.required => Need::Required,
                // A body's only field wraps what a caller has to give.
                None if in_body == 1 => Need::Required,
                _ if is_asked(&argument.name, asked) => Need::Asked,
                Some(_) if is_common(argument) && has_boilerplate => return None,
                Some(Location::Header | Location::Cookie) => Need::Rare,
                Some(_) if is_common(argument) => Need::Rare,
                _ => Need::Usual,
            };
            Some(Slot { argument, need, text: None })
        };
        let mut slots: Vec<_> = arguments.iter().filter_map(slot).collect();
        slots.sort_by_key(|slot| slot.need);
        slots.truncate(MOST_ARGUMENTS);
        (slots, arguments.len())
    }

    fn location(&self, argument: &Argument) -> Option<Location> {
        let Place::Parameter(index) = argument.place else { return None };
        Some(self.operation.parameters[index].location)
    }

    fn argument(&self, argument: &Argument, names: &[&str], asked: &Name, extent: Extent) -> String {
        let Argument { name, required, schema, description, .. } = argument;
        let field = Field { name: name.clone(), required: *required, schema: schema.clone() };
        match self.form(argument).filter(|_| extent > Extent::Name) {
            Some(form) => format!("{name} ({form})"),
            None => brief(&field, description, names, asked, extent),
        }
    }

    /// How a resource name is written, which a caller could not guess.
    fn form(&self, argument: &Argument) -> Option<&String> {
        let Place::Parameter(index) = argument.place else { return None };
        self.operation.parameters[index].serialization.resource_name.as_ref()?.forms.first()
    }

    fn line(&self, slots: &[Slot], total: usize, ending: &Ending) -> String {
        let mut shown: Vec<_> = slots.iter().filter_map(|slot| slot.text.as_deref()).collect();
        let more = format!("+{} more", total - shown.len());
        let more = (shown.len() < total).then_some(&*more);
        shown.extend(ending.choices.iter().map(String::as_str).chain(more));
        format!("{}({}){}", self.name, one_line(&shown.join(", ")), ending.rest)
    }

    fn ending(&self) -> String {
        let marks = [
            either_or(self.operation).map(|needs| one_line(&needs)),
            media::upload(self.operation).map(Into::into),
            (!self.page_arguments.is_empty()).then(|| "paged".into()),
            // A caller would take it for a read, and be refused by the tool for reads.
            (!self.is_read && is_named_as_read(self.name, self.summary)).then(|| "write".into()),
            self.head.deprecated.then(|| "deprecated".into()),
        ];
        let marks: String = marks.into_iter().flatten().map(|mark| format!(" {mark}")).collect();
        format!("{marks}  {}", first_sentence(&one_line(self.summary), SUMMARY_BYTES).trim_end_matches('.'))
            .trim_end()
            .to_owned()
    }
}

fn is_deprecated(argument: &Argument) -> bool {
    let opening = split(&argument.description).next();
    argument.schema.deprecated || opening.is_some_and(|word| word.eq_ignore_ascii_case("deprecated"))
}

/// As a search by POST is, which a caller wants for its response.
pub fn is_named_as_read(name: &str, summary: &str) -> bool {
    let verb = |text| words(text).iter().find_map(|word| Verb::of_any_person(word));
    let opening = summary.split(' ').next().unwrap_or("");
    verb(opening).or_else(|| verb(name)).is_some_and(|verb| verb.action.is_read())
}
