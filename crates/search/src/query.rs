//! Puts a query into the terms of an index, with what may stand for each.

use apilens_words::verbs::{self, Action};

use crate::request::{self, Request, Role, Word};
use crate::thesaurus::Synonym;
use crate::weights::weights;
use crate::words::{self, Script};
use crate::{Index, TermId, thesaurus};

weights! {
    // What a match is worth when it is not the typed word.
    SPELLING = 0.9;
    SYNONYM = 0.65;
    NEAR_FORM = 0.5;
    /// What a word is worth when it is probably an argument's value.
    VALUE = 0.3;
    /// And when it is a verb that the action already accounts for.
    PLAIN_VERB = 0.9;
    /// And when it is in the name of an API, whose operations mention that by chance.
    BRAND = 0.45;
    /// What a document's plain verb is worth when the query has another for the same action.
    OTHER_VERB = 0.55;
    /// A sentence names its object early and its circumstances late, so each word weighs this much of the one before.
    FADING = 0.95;
    /// How surely a query without a verb wants a read.
    IMPLIED = 0.3;
    /// "List" leaves less doubt than a plural does, as in "get the file's contents".
    LIST_OUTRIGHT = 1.7;
}

/// A query, in the terms of one index.
pub struct Query {
    /// In the order in which they were typed.
    pub wants: Vec<Want>,
    /// The positions of the APIs that it names.
    pub apis: Vec<u32>,
    pub action: Action,
    /// Less than 1 when the query has no verb, and is only presumed to want a read.
    pub action_surety: f32,
}

/// One term of a query.
pub struct Want {
    pub weight: f32,
    /// Whether it stands before the first preposition, as `comment` does in "add a comment to a task".
    is_object: bool,
    pub role: Role,
    /// The term itself, if the index has it.
    pub typed: Option<TermId>,
    pub alternatives: Vec<Alternative>,
}

impl Want {
    /// How well some of `terms` satisfy it, from 0 to 1.
    pub fn met_by(&self, terms: &[TermId]) -> f32 {
        let met =
            self.alternatives.iter().filter(|alternative| alternative.terms.iter().all(|term| terms.contains(term)));
        met.map(|alternative| alternative.worth).fold(0.0, f32::max)
    }
}

/// Terms that together satisfy a [`Want`].
pub struct Alternative {
    pub terms: Vec<TermId>,
    pub worth: f32,
}

impl Query {
    /// What is to be done and to what, without where: "add a comment" of "add a comment to a task".
    pub fn object(&self) -> impl DoubleEndedIterator<Item = &Want> {
        self.wants.iter().filter(|want| want.is_object && matches!(want.role, Role::Subject | Role::Verb))
    }

    pub fn read(index: &Index, text: &str) -> Self {
        let Request { mut words, action } = Request::read(text);
        let stems: Vec<String> = words.iter().map(|word| words::stem(&word.text)).collect();
        for (word, stem) in words.iter_mut().zip(&stems).filter(|(word, _)| word.role == Role::Subject) {
            if index.term(stem).is_some_and(|term| index.brands.binary_search(&term).is_ok()) {
                word.role = Role::Brand;
            }
        }
        let mut wants: Vec<Want> = Vec::new();
        let mut emphasis = 1.0;
        let mut is_object = true;
        for ((word, stem), mut alternatives) in words.iter().zip(&stems).zip(stand_ins(index, &words, &stems)) {
            is_object &= !words::is_preposition(&word.text)
                || wants.iter().all(|want| matches!(want.role, Role::PlainVerb | Role::Verb));
            let weight = match word.role {
                Role::Brand => BRAND,
                Role::Subject | Role::Verb | Role::Filler => emphasis,
                Role::PlainVerb => PLAIN_VERB,
                Role::Value => VALUE,
            };
            if Script::of_word(&word.text) != Script::Spaced {
                wants.extend(unspaced_wants(index, &word.text, weight));
                continue;
            }
            let typed = index.term(stem).filter(|_| word.role != Role::Filler || words.len() == 1);
            if matches!(word.role, Role::Subject | Role::Verb | Role::Brand) {
                alternatives.extend(near_forms(index, &word.text, stem, typed.is_some() || !alternatives.is_empty()));
                emphasis *= FADING;
            }
            alternatives.extend(typed.map(|term| Alternative { terms: vec![term], worth: 1.0 }));
            if let Some(action) = action.filter(|_| word.role == Role::PlainVerb) {
                alternatives.extend(plain_verbs(index, action));
            }
            let is_repeat = typed.is_some() && wants.iter().any(|want| want.typed == typed);
            if !alternatives.is_empty() && !is_repeat {
                wants.push(Want { weight, is_object, role: word.role, typed, alternatives });
            }
        }
        let implied = if request::is_about_many(&words) { Action::List } else { Action::Get };
        Self {
            apis: named_apis(index, &wants),
            wants,
            action: action.unwrap_or(implied),
            action_surety: match action {
                Some(Action::List) if words.iter().any(|word| word.text == "list") => LIST_OUTRIGHT,
                Some(_) => 1.0,
                None => IMPLIED,
            },
        }
    }
}

/// Those whose name has the most words of the query, so that "Google Drive" does not name Google Calendar.
fn named_apis(index: &Index, wants: &[Want]) -> Vec<u32> {
    let mentions = |api: usize| {
        let is_its_name = |Alternative { terms, worth }: &Alternative| {
            *worth >= SPELLING
                && terms.iter().all(|term| index.apis.get(api).contains(term))
                && terms.iter().any(|term| index.brands.binary_search(term).is_ok())
        };
        wants.iter().filter(|want| want.alternatives.iter().any(is_its_name)).count()
    };
    let counts: Vec<_> = (0..index.apis.len()).map(mentions).collect();
    let most = counts.iter().copied().max().filter(|most| *most > 0);
    (0..).zip(counts).filter(|(_, count)| Some(*count) == most).map(|(api, _)| api).collect()
}

/// The index's words for an action. Each API has its own: one lists what another describes or gets.
fn plain_verbs(index: &Index, action: Action) -> impl Iterator<Item = Alternative> {
    verbs::plain().filter_map(move |verb| {
        let worth = match (action, Action::of(verb)?) {
            (Action::List, _) if verb == "list" => 1.0,
            (Action::List, Action::Get) => OTHER_VERB,
            (wanted, own) if wanted == own => OTHER_VERB,
            _ => return None,
        };
        Some(Alternative { terms: vec![index.term(&words::stem(verb))?], worth })
    })
}

/// For each word, its synonyms and its compounds with a neighbour.
fn stand_ins(index: &Index, words: &[Word], stems: &[String]) -> Vec<Vec<Alternative>> {
    let mut stand_ins: Vec<Vec<Alternative>> = words.iter().map(|_| Vec::new()).collect();
    for Synonym { covers, phrase, identical } in thesaurus::synonyms(stems) {
        // A phrase's stand-in counts once, however many words it replaces.
        let position = covers.iter().copied().find(|at| words[*at].role != Role::Filler).unwrap_or(covers[0]);
        let worth = if identical || covers.len() > 1 { SPELLING } else { SYNONYM };
        if identical || words[position].role != Role::Value {
            stand_ins[position].extend(known_terms(index, phrase.split('-')).map(|terms| Alternative { terms, worth }));
        }
    }
    for (position, pair) in words.windows(2).enumerate().filter(|(_, pair)| pair[1].text.len() > 1) {
        if let Some(term) = index.term(&words::stem(&[&*pair[0].text, &*pair[1].text].concat())) {
            for alternatives in &mut stand_ins[position..position + 2] {
                alternatives.push(Alternative { terms: vec![term], worth: SPELLING });
            }
        }
    }
    stand_ins
}

fn known_terms<'a>(index: &Index, phrase: impl Iterator<Item = &'a str>) -> Option<Vec<TermId>> {
    let terms: Option<Vec<_>> = phrase.flat_map(words::terms).map(|term| index.term(&term)).collect();
    terms.filter(|terms| !terms.is_empty())
}

/// The bigrams of a run of unspaced text. A long word has more of them, but does not mean more.
fn unspaced_wants(index: &Index, run: &str, weight: f32) -> Vec<Want> {
    let terms = words::terms(run);
    let weight = match Script::of_word(run) {
        Script::Katakana | Script::Thai => weight / (terms.len() as f32).sqrt(),
        Script::Hiragana => weight * VALUE,
        _ => weight,
    };
    let want = |term: &String| {
        let is_part = term.chars().count() == 1 && terms.len() > 1;
        let typed = index.term(term);
        let synonyms = thesaurus::synonyms(std::slice::from_ref(term)).into_iter();
        let synonyms = synonyms.filter_map(|synonym| Some((index.term(synonym.phrase)?, SYNONYM)));
        let all = synonyms.chain(typed.map(|term| (term, 1.0)));
        let alternatives: Vec<_> = all.map(|(term, worth)| Alternative { terms: vec![term], worth }).collect();
        (!alternatives.is_empty()).then_some(Want {
            is_object: true,
            role: Role::Subject,
            weight: if is_part { weight * VALUE } else { weight },
            typed,
            alternatives,
        })
    };
    terms.iter().filter_map(want).collect()
}

/// Terms that are `word` written apart, cut short, inflected otherwise or, when nothing else explains it, mistyped.
fn near_forms(index: &Index, word: &str, stem: &str, is_known: bool) -> Vec<Alternative> {
    let mut forms = Vec::new();
    for (cut, _) in word.char_indices().filter(|(cut, _)| *cut >= 2 && cut + 2 <= word.len()) {
        let halves = known_terms(index, [&word[..cut], &word[cut..]].into_iter()).filter(|terms| terms.len() == 2);
        forms.extend(halves.map(|terms| Alternative { terms, worth: if is_known { NEAR_FORM } else { SPELLING } }));
    }
    let length = stem.chars().count();
    let Some((second, _)) = stem.char_indices().nth(1).filter(|_| length >= 4) else { return forms };
    let initial = &stem[..second];
    for position in index.terms.first_from(initial)..index.terms.len() {
        let term = index.terms.get(position);
        if !term.starts_with(initial) {
            break;
        }
        let shared = term.chars().zip(stem.chars()).take_while(|(a, b)| a == b).count();
        let is_prefix = shared >= 4 && shared == length.min(term.chars().count());
        let is_inflection = shared >= 5 && shared + 3 >= length;
        let is_typo = || length >= 5 && term.len().abs_diff(stem.len()) <= 2 && strsim::osa_distance(term, stem) == 1;
        let is_near = if is_known { is_prefix && shared >= 5 } else { is_prefix || is_inflection || is_typo() };
        if is_near && term != stem {
            forms.push(Alternative { terms: vec![position as TermId], worth: NEAR_FORM });
        }
    }
    forms
}
