//! Chooses the media types of a call: by `content_type` and `accept`, or else by the shape of the body.

use apilens_http::header::HeaderValue;
use apilens_spec::prose::shorten;
use apilens_spec::{Body, Extra, MediaChoice, MediaKind, Operation, Place, Type, essence, subtype};
use serde_json::{Map, Value};

use super::Problem;
use super::mend::unpack;
use super::upload::Upload;

/// What a call sends and asks for, where that is not the operation's usual.
#[derive(Clone, Default)]
pub(crate) struct Chosen {
    pub body: Option<Body>,
    pub accept: Option<String>,
}

/// Takes apilens' own two arguments out of `values`.
pub(super) fn choose(
    operation: &Operation,
    values: &mut Map<String, Value>,
    validates: bool,
) -> Result<Chosen, Problem> {
    let chooser = Chooser { operation, validates };
    let accept = chooser.accept(values)?;
    let Some(usual) = &operation.body else { return Ok(Chosen { body: None, accept }) };
    let named = chooser.content_type(values)?;
    let whole = whole_body(operation, usual, values);
    let body = match (named, &whole) {
        (Some(named), _) => Some(named),
        (None, Some(whole)) if !whole.is_object() || Upload::of(whole).is_some() => by_shape(operation, usual, whole),
        (None, whole) => for_fields(operation, usual, whole.as_ref().and_then(Value::as_object).unwrap_or(values)),
    };
    let adapted = whole.and_then(|whole| adapt(body.as_ref().unwrap_or(usual), &whole));
    Ok(Chosen { body: adapted.or(body), accept })
}

struct Chooser<'a> {
    operation: &'a Operation,
    validates: bool,
}

impl Chooser<'_> {
    fn accept(&self, values: &mut Map<String, Value>) -> Result<Option<String>, Problem> {
        let choice = self.operation.accept_choice();
        let Some(given) = self.take(&choice, "accept", values)? else { return Ok(None) };
        // Documents often leave out representations, or mention them only in prose.
        let is_open = !self.validates
            || choice.distinct().is_empty()
            || choice.offered.iter().any(|offer| offer.contains('*'))
            || given.contains([',', '*'])
            || self.operation.description.contains(&given);
        match offer_for(&choice, &given) {
            Some((_, media_type)) => Ok(Some(media_type)),
            None if is_open && given.contains('/') => Ok(Some(given)),
            None => Err(not_offered(&choice, &given)),
        }
    }

    fn content_type(&self, values: &mut Map<String, Value>) -> Result<Option<Body>, Problem> {
        let choice = self.operation.content_type_choice();
        let Some(given) = self.take(&choice, "content-type", values)? else { return Ok(None) };
        let mut bodies = self.operation.bodies();
        let body = match offer_for(&choice, &given) {
            Some((position, media_type)) => bodies.nth(position).map(|body| Body { media_type, ..body.clone() }),
            None => {
                let takes_any = |body: &&Body| body.is_range || body.kind == MediaKind::Binary || !self.validates;
                bodies.find(takes_any).filter(|_| given.contains('/')).map(|body| body.relabelled(&given))
            }
        };
        body.map(Some).ok_or_else(|| not_offered(&choice, &given))
    }

    /// Where the signature does not list it, the plain name is ours only if it cannot be meant for the API.
    fn take(
        &self,
        choice: &MediaChoice,
        header: &str,
        values: &mut Map<String, Value>,
    ) -> Result<Option<String>, Problem> {
        let is_listed = || !choice.distinct().is_empty();
        let is_free = |key: &str| {
            self.validates
                && self.operation.arguments.iter().all(|argument| argument.name != key && argument.alias != key)
                && !self.operation.bodies().any(|body| may_have_field(body, key))
        };
        let is_ours = |key: &&String| match key.strip_prefix('_') {
            _ if **key == choice.name => key.starts_with('_') || is_listed() || is_free(key),
            Some(plain) => plain == choice.name && self.operation.arguments.iter().all(|one| one.name != **key),
            None => key.eq_ignore_ascii_case(header) && is_free(key),
        };
        let Some(key) = values.keys().find(is_ours).cloned() else { return Ok(None) };
        match values.shift_remove(&key) {
            Some(Value::String(text)) if HeaderValue::from_str(&text).is_ok() => {
                Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
            }
            None | Some(Value::Null) => Ok(None),
            Some(other) => {
                Err(Problem::invalid(&key, format!("{} is not a media type", shorten(&other.to_string(), 80))))
            }
        }
    }
}

fn may_have_field(body: &Body, name: &str) -> bool {
    let has_it = |choice: &apilens_spec::Schema| {
        let is_open = !choice.has_properties() || matches!(choice.extra(), Extra::Allowed(_));
        (choice.types.is_empty() || choice.is(Type::Object)) && (is_open || choice.property(name).is_some())
    };
    body.is_structured() && body.schema.choices().iter().any(has_it)
}

/// The position of the offer that `given` means, and what to send. A subtype such as `csv` is enough, and a caller's
/// own parameters stay.
fn offer_for(choice: &MediaChoice, given: &str) -> Option<(usize, String)> {
    let offers = || choice.offered.iter().enumerate();
    let is_short_for = |offer: &str| {
        let subtype = subtype(offer);
        subtype.eq_ignore_ascii_case(given) || subtype.split('+').next() == Some(given)
    };
    let (position, offer) = (offers()
        .find(|(_, offer)| offer.eq_ignore_ascii_case(given) || MediaChoice::short(offer) == given))
    .or_else(|| offers().find(|(_, offer)| essence(offer) == essence(given) || is_short_for(offer)))?;
    Some((position, if given.contains(';') && essence(given).contains('/') { given.into() } else { offer.clone() }))
}

fn not_offered(choice: &MediaChoice, given: &str) -> Problem {
    let expected = match choice.offered.as_slice() {
        [] => "a media type".into(),
        offered => format!("one of {}", shorten(&offered.join("|"), 600)),
    };
    Problem::invalid(&choice.name, format!("{:?} is not {expected}", shorten(given, 80)))
}

/// What was given as the whole body. JSON text stands for its value where text itself is not wanted.
fn whole_body(operation: &Operation, usual: &Body, values: &Map<String, Value>) -> Option<Value> {
    let given = values.get("body").filter(|given| !given.is_null())?;
    let is_a_field =
        operation.arguments.iter().any(|one| matches!(&one.place, Place::BodyField(name) if name == "body"));
    let unpacked = given.as_str().filter(|_| usual.is_structured() && !usual.schema.is(Type::String)).and_then(unpack);
    Some(unpacked.unwrap_or_else(|| given.clone())).filter(|whole| !is_a_field || is_json_patch(whole))
}

fn is_json_patch(value: &Value) -> bool {
    value.as_array().is_some_and(|steps| steps.iter().all(|step| step["op"].is_string() && step["path"].is_string()))
}

/// Whether the value is a file for this body, and not an object of the body's own that looks like one.
fn upload_for<'v>(body: &Body, value: &'v Value) -> Option<Upload<'v>> {
    let is_field = |upload: &Upload| match upload {
        Upload::Text { .. } => may_have_field(body, upload.key()),
        _ => body.schema.property(upload.key()).is_some(),
    };
    Upload::of(value).filter(|upload| !is_field(upload))
}

fn by_shape(operation: &Operation, usual: &Body, whole: &Value) -> Option<Body> {
    let first = |is_it: &dyn Fn(&Body) -> bool| operation.bodies().find(|body| is_it(body));
    let chosen = match whole {
        Value::Array(_) => first(&|body| body.is_json_patch() && is_json_patch(whole) && !usual.schema.is(Type::Array))
            .or_else(|| first(&|body| body.is_structured() && body.takes(Type::Array)))
            .or_else(|| first(&|body| body.is_json_patch())),
        Value::String(text) => first(&|body| body.is_xml() && text.trim_start().starts_with('<'))
            .or_else(|| first(&|body| subtype(&body.media_type) == "plain"))
            .or_else(|| first(&|body| body.kind == MediaKind::Text && !body.is_xml()))
            .or_else(|| first(&|body| body.takes(Type::String))),
        _ => {
            let named = upload_for(usual, whole)?.media_type();
            first(&|body| body.kind >= MediaKind::Text && Some(&*essence(&body.media_type)) == named)
                .or_else(|| first(&|body| body.kind == MediaKind::Binary))
                .or_else(|| first(&|body| body.kind == MediaKind::Text))
        }
    };
    chosen.cloned()
}

/// Multipart where a field holds a file that the usual body could not carry, and else a body that takes an object.
fn for_fields(operation: &Operation, usual: &Body, fields: &Map<String, Value>) -> Option<Body> {
    let mut others = operation.other_bodies.iter();
    let holds_file = |(name, value): (&String, &Value)| {
        let takes_only_text =
            |field: apilens_spec::Schema| field.is(Type::String) && field.format.as_deref() != Some("byte");
        Upload::unasked(value).is_some() && usual.schema.property(name).is_some_and(takes_only_text)
    };
    let chosen = match () {
        () if !usual.takes(Type::Object) => others.find(|body| body.is_structured() && body.schema.is(Type::Object)),
        () if usual.kind != MediaKind::Multipart && fields.iter().any(holds_file) => {
            others.find(|body| body.kind == MediaKind::Multipart)
        }
        () => None,
    };
    chosen.cloned()
}

/// The body as it must be read to take `whole`, where its schema describes another shape.
fn adapt(body: &Body, whole: &Value) -> Option<Body> {
    let is_written_out = whole.is_string() || upload_for(body, whole).is_some();
    match whole {
        _ if body.kind == MediaKind::Text && body.is_structured() && is_written_out => Some(body.unstructured()),
        // Documents give a JSON Patch the schema of the record, or of their framework's class for a patch.
        Value::Array(_) if body.is_json_patch() && !body.takes(Type::Array) && is_json_patch(whole) => {
            Some(body.unchecked())
        }
        _ => None,
    }
}
