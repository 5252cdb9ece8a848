//! The media types that an operation offers for its request and its response, and the arguments that choose one.

use indexmap::IndexMap;

use crate::arguments::{Twins, lay_out};
use crate::schema::Facts;
use crate::{Body, MediaKind, Operation, Place, Schema, Type};

const CONTENT_TYPE: &str = "content_type";
const ACCEPT: &str = "accept";
/// Encodings of the same data as JSON, which no model can read or write.
const PACKED: [&str; 5] = ["protobuf", "cbor", "msgpack", "smile", "bson"];

/// An argument that is apilens' own and chooses a media type.
pub struct MediaChoice {
    /// `content_type` or `accept`, with `_` in front where the API has that name.
    pub name: String,
    /// As the document lists them, the usual one first.
    pub offered: Vec<String>,
}

impl MediaChoice {
    /// An offer as a signature writes it, which a caller may give too.
    pub fn short(offer: &str) -> &str {
        offer.strip_prefix("application/").unwrap_or(offer)
    }

    /// The offers that are worth a reader's tokens: none, unless at least two differ in more than their label.
    pub fn distinct(&self) -> Vec<&str> {
        // Some frameworks list every label that their JSON reader or writer answers to.
        let lists_labels = self.offered.iter().any(|media| media == "text/json");
        let is_label = |media: &str| lists_labels && matches!(media, "text/plain" | "application/json-patch+json");
        let is_usable = |media: &str| {
            media.contains('/') && !media.contains('*') && !PACKED.iter().any(|packed| media.contains(packed))
        };
        let mut distinct = IndexMap::new();
        for media in self.offered.iter().filter(|media| is_usable(media) && !is_label(media)) {
            // A version picks another representation; a charset, or the mark of a stream, does not.
            let parameters = media.split(';').skip(1).map(str::trim);
            let telling: Vec<_> =
                parameters.filter(|one| !one.starts_with("charset") && !one.starts_with("stream")).collect();
            distinct.entry((subtype(media).trim_start_matches("x-").to_owned(), telling)).or_insert(media.as_str());
        }
        if distinct.len() > 1 { distinct.into_values().collect() } else { vec![] }
    }
}

/// A media type without its parameters, in lower case.
pub fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or("").trim().to_ascii_lowercase()
}

/// The `csv` of `text/csv`.
pub fn subtype(media_type: &str) -> String {
    essence(media_type).rsplit('/').next().unwrap_or("").to_owned()
}

/// Whether a media type is one of the many names for JSON values that follow one another.
pub fn is_json_stream(media_type: &str) -> bool {
    let subtype = subtype(media_type);
    let format = subtype.rsplit('+').next().unwrap_or("").trim_start_matches("x-");
    subtype == "stream+json" || matches!(format, "ndjson" | "jsonl" | "jsonlines" | "json-seq")
}

impl Operation {
    /// Every form that the request's body may take, the usual one first.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> + Clone {
        self.body.iter().chain(&self.other_bodies)
    }

    /// The argument that chooses the request's media type.
    pub fn content_type_choice(&self) -> MediaChoice {
        self.choice(CONTENT_TYPE, self.bodies().map(|body| &body.media_type))
    }

    /// The argument that chooses the response's media type.
    pub fn accept_choice(&self) -> MediaChoice {
        let produced = self.success().into_iter().flat_map(|success| &success.media_types);
        self.choice(ACCEPT, self.accept.required.iter().chain(&self.accept.listed).chain(produced))
    }

    fn choice<'a>(&self, name: &str, offered: impl Iterator<Item = &'a String>) -> MediaChoice {
        let is_taken = |name: &str| {
            self.arguments.iter().any(|argument| argument.name == name || argument.alias == name)
                || self.other_bodies.iter().any(|body| body.schema.property_names().any(|field| field == name))
        };
        let mut name = name.to_owned();
        while is_taken(&name) {
            name.insert(0, '_');
        }
        MediaChoice { name, offered: offered.cloned().collect() }
    }

    /// The operation as it is called with another of its bodies. Parameters that are no arguments stay so.
    pub fn with_body(&self, body: Body) -> Self {
        let mut arguments = lay_out(&self.parameters, Some(&body), Twins::Joined);
        arguments.retain(|new| {
            !matches!(new.place, Place::Parameter(_)) || self.arguments.iter().any(|old| old.place == new.place)
        });
        Self { body: Some(body), arguments, ..self.clone() }
    }
}

impl Body {
    /// Whether it is built from fields or items. Otherwise it is sent as the caller writes it.
    pub fn is_structured(&self) -> bool {
        self.kind <= MediaKind::Multipart || !self.schema.is(Type::String)
    }

    /// Whether it is labelled as RFC 6902's list of changes.
    pub fn is_json_patch(&self) -> bool {
        subtype(&self.media_type) == "json-patch+json"
    }

    /// Whether it is labelled as XML.
    pub fn is_xml(&self) -> bool {
        self.kind == MediaKind::Text && subtype(&self.media_type).ends_with("xml")
    }

    /// Whether its schema lets the whole of it have this type.
    pub fn takes(&self, kind: Type) -> bool {
        self.schema.choices().iter().any(|choice| choice.types.is_empty() || choice.is(kind))
    }

    /// The same body as text or bytes, whatever structure its schema gives it.
    pub fn unstructured(&self) -> Self {
        if self.kind == MediaKind::Text && self.schema.types == [Type::String] {
            return self.clone();
        }
        let is_binary = self.kind == MediaKind::Binary || self.schema.is_binary();
        let schema = self.schema.made(Facts {
            types: vec![Type::String],
            format: Some(if is_binary { "binary".into() } else { self.media_type.clone() }),
            description: self.schema.description.clone(),
            ..Facts::default()
        });
        Self { schema, xml: None, ..self.clone() }
    }

    /// The same body under a media type that the document does not name.
    pub fn relabelled(&self, media_type: &str) -> Self {
        let kind = if self.is_structured() { MediaKind::of(media_type) } else { self.kind };
        Self { media_type: media_type.into(), kind, xml: None, ..self.clone() }.fitted_to_its_type()
    }

    /// JSON is also YAML, and XML is built by its schema. Other text and bytes have no structure that we could write.
    pub(crate) fn fitted_to_its_type(self) -> Self {
        let has_structure = self.schema.choices().iter().all(|choice| choice.types == [Type::Object]);
        let is_built = self.xml.is_some() || subtype(&self.media_type).ends_with("yaml") && has_structure;
        if self.kind <= MediaKind::Multipart || is_built { self } else { self.unstructured() }
    }

    /// The same body with nothing known of its content.
    pub fn unchecked(&self) -> Self {
        Self { schema: Schema::any(), ..self.clone() }
    }
}
