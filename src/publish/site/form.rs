//! What a visitor enters in an operation's form, and what comes of it.

use apilens_gateway::{CallRequest, Entry, NotPages, Reply, Shaping};
use apilens_spec::{Argument, MediaChoice, Operation, Type};
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::digest;

pub const FIELDS: &str = "fields";
pub const JQ: &str = "jq";
pub const PAGES: &str = "pages";
/// A JSON object of arguments that have no input, or a value that an input cannot hold.
pub const OTHERS: &str = "others";
/// The button that sends a write. Its value says which.
pub const APPROVAL: &str = "approval";

/// A form's values by the names of its inputs. One that is left empty is not given.
#[derive(Default)]
pub struct Entered {
    values: IndexMap<String, String>,
    approval: Option<String>,
}

pub enum Outcome {
    /// The request of a write, which waits for the visitor's word.
    Question(String),
    Answer(Reply),
    Mistake(Mistake),
}

/// What keeps a form from being a call.
#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error("The other arguments must be one JSON object: {0}")]
    Others(#[from] serde_json::Error),
    #[error("{0} is given twice, in its own input and among the other arguments")]
    Twice(String),
    #[error(transparent)]
    Pages(#[from] NotPages),
}

pub struct Attempt {
    pub entered: Entered,
    pub outcome: Outcome,
}

impl Entered {
    pub fn parse(body: &[u8]) -> Self {
        let given = url::form_urlencoded::parse(body).filter(|(_, value)| !value.is_empty());
        // Browsers send every line break as CRLF.
        let mut values: IndexMap<_, _> =
            given.map(|(name, value)| (name.into(), value.replace("\r\n", "\n"))).collect();
        Self { approval: values.shift_remove(APPROVAL), values }
    }

    pub fn get(&self, input: &str) -> &str {
        self.values.get(input).map_or("", String::as_str)
    }

    /// Stands for exactly these values, so that a visitor who changes one after the question is asked again.
    fn fingerprint(&self) -> String {
        digest(format!("{:?}", self.values))
    }

    /// A value for the button that approves these values. Each is different, so that it can count once.
    pub fn new_approval(&self) -> String {
        format!("{}.{}", self.fingerprint(), apilens_store::new_handle())
    }

    /// The approval that came with the form, if it is for these values.
    pub fn approval(&self) -> Option<&str> {
        self.approval.as_deref().filter(|approval| approval.starts_with(&format!("{}.", self.fingerprint())))
    }

    /// Values are read as their arguments' types, as on the command line.
    pub fn request(&self, entry: &Entry) -> Result<CallRequest, Mistake> {
        let paths = self.get(FIELDS).split(',').map(str::trim).filter(|path| !path.is_empty());
        let shaping =
            Shaping { fields: paths.map(Into::into).collect(), jq: self.values.get(JQ).cloned(), ..Shaping::default() };
        let pages = self.values.get(PAGES).filter(|_| entry.is_read).map(|pages| pages.parse()).transpose()?;
        let mut request = CallRequest { operation: entry.name.clone(), shaping, pages, ..CallRequest::default() };
        for argument in &entry.operation().arguments {
            let Some(text) = self.values.get(&input_name(&argument.alias)) else { continue };
            let json = serde_json::from_str(text).ok().filter(|json: &Value| json.is_object() || json.is_array());
            let value = json.filter(|_| takes_json(argument)).unwrap_or_else(|| {
                request.untyped.push(argument.name.clone());
                text.as_str().into()
            });
            request.arguments.insert(argument.name.clone(), value);
        }
        for MediaChoice { name, .. } in media_choices(entry.operation()) {
            request.arguments.extend(self.values.get(&input_name(&name)).map(|chosen| (name, chosen.as_str().into())));
        }
        let others = self.values.get(OTHERS).map(|others| serde_json::from_str::<Map<_, _>>(others)).transpose()?;
        for (name, value) in others.unwrap_or_default() {
            if request.arguments.insert(name.clone(), value).is_some() {
                return Err(Mistake::Twice(name));
            }
        }
        Ok(request)
    }
}

pub fn input_name(alias: &str) -> String {
    format!("arguments.{alias}")
}

/// `content_type` and `accept`, where there is something to choose.
pub fn media_choices(operation: &Operation) -> impl Iterator<Item = MediaChoice> {
    [operation.content_type_choice(), operation.accept_choice()].into_iter().filter(|one| !one.distinct().is_empty())
}

/// Whether it may be an object, a list or an upload.
pub fn takes_json(argument: &Argument) -> bool {
    let choices = argument.schema.choices();
    choices.iter().any(|one| one.is(Type::Object) || one.is(Type::Array) || one.types.is_empty() || one.is_binary())
}
