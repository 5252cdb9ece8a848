//! An operation's parameters and body, from everything that its handlers read.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::Writer;
use super::render::Side;
use crate::eval::Evaluator;
use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::exchange::{Credential, Evidence, JSON, Place, Read, TEXT};
use crate::routing::Endpoint;

/// OpenAPI says these by other means, and ignores them as parameters.
const RESERVED_HEADERS: &[&str] = &["accept", "authorization", "content-type"];

/// One named value, with the best evidence for it.
#[derive(Clone, Copy)]
struct Named<'a> {
    name: &'a str,
    schema: &'a Schema<'a>,
    evidence: Evidence,
    is_required: bool,
}

impl<'a> Named<'a> {
    fn field(&self, ev: &Evaluator<'a>) -> Field<'a> {
        Field { name: self.name, schema: ev.alloc(Schema { optional: !self.is_required, ..*self.schema }) }
    }
}

impl<'a> Writer<'_, 'a> {
    pub(super) fn parameters(&mut self, endpoint: &Endpoint<'a>, declared: &Json) -> Vec<Json> {
        let stated: Vec<_> =
            declared["parameters"].as_array().into_iter().flatten().filter(|it| it["name"].is_string()).collect();
        let find_stated =
            |place: &str, name: &str| stated.iter().find(|it| it["in"] == place && it["name"] == name).copied();
        let mut parameters = Vec::new();

        let in_path = self.named_values(endpoint, Place::Path);
        for (name, pattern) in &endpoint.parameters {
            let found = in_path.iter().find(|it| it.name == *name);
            let mut parameter = self.parameter(endpoint, name, "path", found, find_stated("path", name));
            parameter["required"] = true.into();
            if let (Some(pattern), true) =
                (pattern, parameter["schema"]["type"] == "string" && parameter["schema"]["pattern"].is_null())
            {
                parameter["schema"]["pattern"] = pattern.as_str().into();
            }
            if !parameters.iter().any(|earlier: &Json| earlier["name"] == *name) {
                parameters.push(parameter);
            }
        }
        for (place, location) in [(Place::Query, "query"), (Place::Header, "header"), (Place::Cookie, "cookie")] {
            let values = self.named_values(endpoint, place);
            for value in values.iter().filter(|value| is_for_callers(value, place, endpoint)) {
                parameters.push(self.parameter(
                    endpoint,
                    value.name,
                    location,
                    Some(value),
                    find_stated(location, value.name),
                ));
            }
            let only_stated =
                stated.iter().filter(|it| it["in"] == location && values.iter().all(|value| it["name"] != value.name));
            for it in only_stated {
                if parameters.iter().any(|known| known["in"] == location && known["name"] == it["name"]) {
                    continue;
                }
                parameters.push(self.parameter(
                    endpoint,
                    it["name"].as_str().unwrap_or_default(),
                    location,
                    None,
                    Some(it),
                ));
            }
        }
        parameters
    }

    fn parameter(
        &mut self,
        endpoint: &Endpoint<'a>,
        name: &str,
        location: &str,
        found: Option<&Named<'a>>,
        stated: Option<&Json>,
    ) -> Json {
        let stated = stated.unwrap_or(&Json::Null);
        let mut schema = match found {
            Some(found) if found.evidence == Evidence::Validator || !stated["schema"].is_object() => {
                self.renderer.render(found.schema, Side::Input, endpoint.site)
            }
            _ => Some(stated["schema"].clone()).filter(Json::is_object).unwrap_or(json!({})),
        };
        let described = schema.as_object_mut().and_then(|schema| schema.shift_remove("description"));
        // Whatever else it may be, it arrives as text.
        if schema == json!({}) {
            schema["type"] = "string".into();
        }
        let mut parameter = json!({ "name": name, "in": location });
        if let Some(description) = stated["description"].as_str().map(Json::from).or(described) {
            parameter["description"] = description;
        }
        if stated["required"].as_bool().unwrap_or(found.is_some_and(|found| found.is_required)) {
            parameter["required"] = true.into();
        }
        parameter["schema"] = schema;
        parameter
    }

    /// The values of one place, whether they were read one by one or validated as an object.
    fn named_values(&mut self, endpoint: &Endpoint<'a>, place: Place) -> Vec<Named<'a>> {
        let mut values: IndexMap<String, Named<'a>> = IndexMap::new();
        for read in endpoint.reads.iter().filter(|read| read.place == place) {
            let fields = match read.name {
                Some(name) => vec![(Field { name, schema: read.schema }, true)],
                None if read.evidence == Evidence::Use || place.is_body() => continue,
                None => self.fields_in(read.schema, 0),
            };
            for (Field { name, schema }, is_certain) in fields {
                let is_required = is_demanded(endpoint, place, name)
                    || is_certain
                        && read.evidence == Evidence::Validator
                        && self.renderer.is_required(schema, Side::Input);
                let value = Named { name, schema, evidence: read.evidence, is_required };
                let known = values
                    .entry(if place == Place::Header { name.to_lowercase() } else { name.to_owned() })
                    .or_insert(value);
                if known.evidence < value.evidence {
                    *known = value;
                } else if read.is_certain
                    && value.evidence == Evidence::Validator
                    && !std::ptr::eq(known.schema, schema)
                {
                    known.schema = self.ev.alloc(known.schema.combined(self.ev, schema));
                    known.is_required |= is_required;
                }
            }
        }
        values.into_values().collect()
    }

    /// The fields of an object schema however it is wrapped or combined, each with whether it always applies.
    fn fields_in(&mut self, schema: &'a Schema<'a>, depth: usize) -> Vec<(Field<'a>, bool)> {
        let ev = self.ev;
        let schema = ev.as_data(schema);
        self.renderer.report(schema, Side::Input);
        let mut all = |parts: &[&'a Schema<'a>]| {
            parts.iter().flat_map(|part| self.fields_in(part, depth + 1)).collect::<Vec<_>>()
        };
        match schema.kind {
            _ if depth > 4 => Vec::new(),
            Kind::Object { fields, .. } => fields.iter().map(|field| (*field, true)).collect(),
            Kind::Pipe { input, .. } => all(&[input]),
            Kind::Intersection(parts) => all(parts),
            Kind::Union { options, .. } => {
                let mut by_name: IndexMap<&str, Vec<_>> = IndexMap::new();
                all(options)
                    .into_iter()
                    .for_each(|(field, _)| by_name.entry(field.name).or_default().push(field.schema));
                let field = |(name, each): (_, Vec<_>)| {
                    (Field { name, schema: ev.union_of(each.iter().copied()) }, each.len() == options.len())
                };
                by_name.into_iter().map(field).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn request_body(&mut self, endpoint: &Endpoint<'a>, declared: &Json) -> Option<Json> {
        if matches!(endpoint.method, "get" | "head") {
            return None;
        }
        let stated = &declared["requestBody"];
        let (content, is_typed) = match stated["content"].as_object().filter(|content| !content.is_empty()) {
            Some(content) => (Json::Object(content.clone()), content.values().any(|it| it["schema"] != json!({}))),
            None => self.inferred_content(endpoint)?,
        };
        self.coverage.bodies += 1;
        self.coverage.typed_bodies += usize::from(is_typed);
        let mut body = json!({});
        if stated["description"].is_string() {
            body["description"] = stated["description"].clone();
        }
        if stated["required"].as_bool().unwrap_or(
            is_typed && !self.may_lack_body(endpoint) || endpoint.demands.iter().any(|(place, _)| place.is_body()),
        ) {
            body["required"] = true.into();
        }
        body["content"] = content;
        Some(body)
    }

    /// Whether the body is checked only by schemas that do without one, or only in fields that may be left out.
    fn may_lack_body(&self, endpoint: &Endpoint<'a>) -> bool {
        let reads = || endpoint.reads.iter().filter(|read| read.place.is_body());
        let is_needed = |read: &Read<'a>| self.renderer.is_required(read.schema, Side::Input);
        let best = reads().filter(|read| read.name.is_none()).map(|read| read.evidence).max();
        let is_raw = reads().all(|read| matches!(read.place, Place::Text | Place::Bytes));
        !is_raw
            && best != Some(Evidence::Type)
            && !reads().filter(|read| read.evidence == Evidence::Validator).any(is_needed)
    }

    /// The media types that the handlers read, and whether any has a schema.
    fn inferred_content(&mut self, endpoint: &Endpoint<'a>) -> Option<(Json, bool)> {
        let first_read = |place| endpoint.reads.iter().find(|read| read.place == place);
        let (mut content, mut is_typed) = (json!({}), false);
        for read in [Place::Json, Place::Multipart, Place::UrlEncoded].into_iter().filter_map(first_read) {
            let (schema, evidence) = self.body_schema(endpoint, read);
            if evidence == Evidence::Use {
                self.ev
                    .gap(read.site, "this body is read without a schema, so at most the names of its fields are known");
            }
            let schema = self.renderer.render(schema, Side::Input, read.site);
            is_typed |= evidence > Evidence::Use && schema != json!({});
            let media_type = match read.place {
                Place::Json => JSON,
                Place::UrlEncoded => "application/x-www-form-urlencoded",
                _ => "multipart/form-data",
            };
            content[media_type]["schema"] = schema;
        }
        if content != json!({}) {
            return Some((content, is_typed));
        }
        let is_text = first_read(Place::Text).or(first_read(Place::Bytes))?.place == Place::Text;
        let raw = if is_text {
            json!({ TEXT: { "schema": { "type": "string" } } })
        } else {
            json!({ "application/octet-stream": {} })
        };
        Some((raw, true))
    }

    fn body_schema(&mut self, endpoint: &Endpoint<'a>, first: &Read<'a>) -> (&'a Schema<'a>, Evidence) {
        let ev = self.ev;
        let whole = || endpoint.reads.iter().filter(|read| read.place == first.place && read.name.is_none());
        let best = whole().map(|read| read.evidence).max().unwrap_or(Evidence::Use);
        if best > Evidence::Use {
            let mut options: Vec<&'a Schema<'a>> = Vec::new();
            for read in whole().filter(|read| read.evidence == best) {
                if !options.iter().any(|known| std::ptr::eq(*known, read.schema)) {
                    options.push(read.schema);
                }
            }
            let all_apply = whole().filter(|read| read.evidence == best).all(|read| read.is_certain);
            let kind = match ev.slice(&options) {
                casts if best == Evidence::Type => {
                    let all = casts.iter().map(|cast| ev.alloc(Schema { named: None, ..**cast })).collect();
                    return (self.completed(unenforced(ev, ev.merged(all)), endpoint, first.place), best);
                }
                [only] => return (self.completed(ev.as_data(only), endpoint, first.place), best),
                parts if all_apply => Kind::Intersection(parts),
                // They are tried on different paths through the handler.
                options => Kind::Union { options, discriminator: None },
            };
            return (ev.alloc(Schema::of(kind)), best);
        }
        let values = self.named_values(endpoint, first.place);
        let fields: Vec<_> = values.iter().map(|it| it.field(ev)).collect();
        let is_object = !fields.is_empty() || first.place != Place::Json;
        let kind = if is_object { Kind::Object { fields: ev.slice(&fields), rest: Rest::Ignored } } else { Kind::Any };
        (ev.alloc(Schema::of(kind)), values.iter().map(|value| value.evidence).min().unwrap_or(Evidence::Use))
    }

    /// A body's schema, with the fields that it lacks and that are read by themselves, and with those required whose
    /// absence is refused.
    fn completed(&mut self, whole: &'a Schema<'a>, endpoint: &Endpoint<'a>, place: Place) -> &'a Schema<'a> {
        let ev = self.ev;
        let Kind::Object { fields: own, rest } = whole.kind else { return whole };
        let mut values = self.named_values(endpoint, place);
        values.retain(|it| own.iter().all(|field| field.name != it.name) && !matches!(rest, Rest::Refused));
        let demanded = own.iter().filter(|it| it.schema.optional && is_demanded(endpoint, place, it.name));
        let demanded = demanded.map(|it| Field { schema: ev.alloc(Schema { optional: false, ..*it.schema }), ..*it });
        let more: Vec<_> = demanded.chain(values.iter().map(|it| it.field(ev))).collect();
        if more.is_empty() { whole } else { ev.alloc(Schema { comment: whole.comment, ..whole.extended(ev, &more) }) }
    }

    /// Whether the handlers may take inputs that the document does not list, since no validator covers what they read.
    pub(super) fn may_take_more(&self, endpoint: &Endpoint<'a>) -> bool {
        let is_cover = |it: &Read<'a>| it.name.is_none() && it.evidence == Evidence::Validator;
        let is_unresolved = |it: &Read<'a>| self.ev.as_data(it.schema).flaws.iter().any(|flaw| flaw.is_unresolved);
        let is_loose = |read: &Read<'a>| match is_cover(read) {
            true => is_unresolved(read),
            false => !endpoint.reads.iter().any(|it| it.place == read.place && is_cover(it)),
        };
        let is_listed = |read: &&Read<'a>| {
            read.place == Place::Query || read.place.is_body() && read.place != Place::Text && endpoint.method != "get"
        };
        let has_validator = endpoint.reads.iter().filter(is_listed).any(is_cover);
        endpoint.may_read_more && !has_validator || endpoint.reads.iter().filter(is_listed).any(is_loose)
    }
}

fn is_demanded(endpoint: &Endpoint<'_>, place: Place, name: &str) -> bool {
    endpoint.demands.iter().any(|demand| demand.0 == place && demand.1.eq_ignore_ascii_case(name))
}

/// A cast is not checked when the program runs, so it does not show that a field is needed.
fn unenforced<'a>(ev: &Evaluator<'a>, cast: &'a Schema<'a>) -> &'a Schema<'a> {
    match cast.fields() {
        Some(_) => ev.alloc(cast.with_fields(ev, |field| Some(Schema { optional: true, ..*field.schema }))),
        None => cast,
    }
}

/// Whether a caller would set this value as a parameter.
fn is_for_callers(value: &Named<'_>, place: Place, endpoint: &Endpoint<'_>) -> bool {
    let name = value.name.to_lowercase();
    let is_credential = endpoint.credentials.iter().flatten().any(|credential| match *credential {
        Credential::Header(own) => place == Place::Header && own.eq_ignore_ascii_case(&name),
        Credential::Cookie(own) => place == Place::Cookie && own == value.name,
        Credential::Query(own) => place == Place::Query && own == value.name,
        _ => false,
    });
    !is_credential && (place != Place::Header || !RESERVED_HEADERS.contains(&name.as_str()))
}
