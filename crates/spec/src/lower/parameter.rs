use std::sync::Arc;

use indexmap::IndexMap;

use super::operation::schema;
use super::resource_name::Variable;
use crate::document::Document;
use crate::json::{Json, Object};
use crate::schema::{Facts, Link};
use crate::template::{Piece, bare_name, parameter_names, pieces};
use crate::{Accept, Location, MediaKind, Parameter, ResourceName, Schema, Serialization, Style, Type};

/// OpenAPI says that header parameters of these names are ignored.
const RESERVED_HEADERS: [&str; 3] = ["accept", "content-type", "authorization"];

/// APIs that serve all their versions at one address ask for this.
const VERSION_PARAMETER: &str = "api-version";

/// A parameter object as written. In Swagger 2 it may describe the body or a field of it.
pub(super) struct Declared<'a> {
    pub name: String,
    pub node: Json<'a>,
    pub object: Object<'a>,
    /// The entry of the list, which may be a reference to `node`.
    entry: Json<'a>,
}

impl Declared<'_> {
    /// One that stands beside the reference wins.
    fn description(&self) -> String {
        let reference = Some(self.entry).filter(|entry| entry.0.len() != self.node.0.len());
        let beside = reference.map(|entry| entry.object().prose("description")).filter(|text| !text.is_empty());
        beside.unwrap_or_else(|| self.object.prose("description"))
    }

    pub fn is_in(&self, place: &str) -> bool {
        self.object.text("in").is_some_and(|own| own.eq_ignore_ascii_case(place))
    }

    /// Swagger 2 puts a schema's keywords on the parameter itself.
    pub fn schema_node(&self) -> Json<'_> {
        self.object.get("schema").unwrap_or(self.node)
    }
}

/// The entries of the lists, where a later one replaces an earlier one of the same name and place. A list may declare
/// a path variable as often as the path has it.
pub(super) fn declared<'a>(document: &'a Document, lists: impl Iterator<Item = Json<'a>>) -> Vec<Declared<'a>> {
    let mut declared = IndexMap::new();
    for list in lists {
        let mut in_path = vec![];
        for entry in list.array() {
            let Some((node, object)) = document.follow(entry) else { continue };
            let (name, place) = (object.string("name").unwrap_or_default(), object.string("in").unwrap_or_default());
            let identity = if place == "header" { name.to_ascii_lowercase() } else { name.clone() };
            let repeats = in_path.iter().filter(|earlier| place == "path" && **earlier == name).count();
            in_path.extend((place == "path").then(|| name.clone()));
            declared.insert((identity, place, repeats), Declared { name, node, object, entry });
        }
    }
    declared.into_values().collect()
}

pub(super) fn location(object: &Object) -> Option<Location> {
    let place = object.text("in")?;
    let all = [Location::Path, Location::Query, Location::QueryString, Location::Header, Location::Cookie];
    all.into_iter().find(|location| place.eq_ignore_ascii_case(location.as_str()))
}

/// The template decides which path parameters there are, whatever is declared.
pub(super) fn parameters(document: &Arc<Document>, path: &str, declared: &[Declared]) -> Vec<Parameter> {
    let others = declared.iter().filter(|one| !one.is_in("path"));
    let mut others: Vec<_> = others.filter_map(|one| parameter(document, one)).collect();
    let query = path.split_once('?').map(|(_, query)| pieces(query)).unwrap_or_default();
    let (pieces, mut names) = (pieces(path), parameter_names(path).into_iter());
    let mut parameters: Vec<Parameter> = vec![];
    for (at, piece) in pieces.iter().enumerate() {
        let Piece::Variable { name, spans_segments, form } = *piece else { continue };
        let Some(own_name) = names.next().filter(|own| parameters.iter().all(|known| known.name != *own)) else {
            continue;
        };
        let repeats = pieces[..at].iter().filter(|one| matches!(one, Piece::Variable { name: it, .. } if *it == name));
        let declarations = declared.iter().filter(|one| one.is_in("path") && bare_name(&one.name) == name);
        let declaration = declarations.take(repeats.count() + 1).last();
        // The variable of `/search?q={q}` is often declared as what it is on the wire.
        let in_query = || {
            let is_it = |one: &Parameter| one.location == Location::Query && one.name == name;
            let index = others.iter().position(is_it).filter(|_| query.contains(piece))?;
            Some(Parameter { location: Location::Path, ..others.remove(index) })
        };
        let stated = declaration.and_then(|one| parameter(document, one)).or_else(in_query);
        let mut parameter = Parameter { name: own_name, ..stated.unwrap_or_else(|| undeclared(document)) };
        parameter.serialization.allow_reserved |= spans_segments && form.is_none();
        let segment_before = match pieces[..at].last() {
            Some(Piece::Literal(text)) if at == 1 || text.len() > 1 => {
                text.strip_suffix('/').and_then(|text| text.rsplit('/').next())
            }
            _ => None,
        };
        let declaration = declaration.map(|one| &one.object);
        parameter.serialization.resource_name = match form {
            Some(form) => spans_segments.then(|| ResourceName { forms: vec![form.into()] }),
            None => Variable { parameter: &parameter, declaration, siblings: declared, segment_before }.resource_name(),
        };
        parameters.push(parameter);
    }
    parameters.extend(others);
    parameters
}

fn undeclared(document: &Arc<Document>) -> Parameter {
    Parameter {
        name: String::new(),
        location: Location::Path,
        required: true,
        description: String::new(),
        schema: Schema::new(document, &Link::Made(Facts { types: vec![Type::String], ..Facts::default() }.into())),
        serialization: Serialization { style: Style::Simple, ..Serialization::default() },
    }
}

fn parameter(document: &Arc<Document>, declared: &Declared) -> Option<Parameter> {
    let Declared { name, object, .. } = declared;
    let location = location(object)?;
    if name.is_empty() || location == Location::Header && RESERVED_HEADERS.contains(&&*name.to_ascii_lowercase()) {
        return None;
    }
    let mut serialization = serialization(object, location);
    let schema = match object.object("content").iter().next() {
        Some((media_type, content)) => {
            serialization.media_type = Some(media_type.into());
            schema(document, document.object(content).get("schema"))
        }
        None => schema(document, Some(declared.schema_node())),
    };
    let schema = match object.is_true("deprecated") {
        true => Schema::new(document, &Link::Made(Facts { deprecated: true, ..Facts::clone(&schema) }.into())),
        false => schema,
    };
    let required = location == Location::Path || object.is_true("required");
    Some(Parameter {
        name: name.clone(),
        location,
        required,
        description: declared.description(),
        schema,
        serialization,
    })
}

/// Shows the version that the document describes as a known value, since a caller has no other way to learn it.
/// An operation that was joined from another document states its own.
pub(super) fn show_version(document: &Document, operation: &Object, parameters: &mut [Parameter]) {
    for Parameter { schema, .. } in parameters.iter_mut().filter(|it| it.required && it.name == VERSION_PARAMETER) {
        let general = || document.object(document.root("info")?).string("version");
        let version = operation.string(crate::read::OWN_VERSION).or_else(general);
        let is_unknown = schema.values.is_empty() && schema.default.is_none() && schema.is(Type::String);
        if let Some(version) = version.filter(|_| is_unknown) {
            *schema =
                schema.made(Facts { values: vec![version.into()], values_are_open: true, ..Facts::clone(schema) });
        }
    }
}

pub(super) fn accept(document: &Arc<Document>, declared: &[Declared]) -> Accept {
    let is_it = |one: &&Declared| one.name.eq_ignore_ascii_case("accept") && one.is_in("header");
    let Some(parameter) = declared.iter().find(is_it) else { return Accept::default() };
    let schema = schema(document, Some(parameter.schema_node()));
    let text = |value: &serde_json::Value| value.as_str().filter(|text| text.contains('/')).map(String::from);
    let listed: Vec<_> = schema.values.iter().filter_map(text).collect();
    let example = || text(&schema.example().or_else(|| parameter.object.get("example")?.value())?);
    let usual = (schema.default.as_ref().and_then(text))
        .or_else(|| listed.iter().min_by_key(|media_type| MediaKind::of(media_type)).cloned())
        .or_else(example);
    Accept { required: usual.filter(|_| parameter.object.is_true("required")), listed }
}

/// Reads `style` and `explode`, or Swagger 2's `collectionFormat`, from a parameter or an encoding.
pub(super) fn serialization(object: &Object, location: Location) -> Serialization {
    let usual = if matches!(location, Location::Path | Location::Header) { Style::Simple } else { Style::Form };
    let stated = object.text("style").or_else(|| object.text("collectionFormat")).unwrap_or_default();
    let style = match &*stated {
        "label" => Style::Label,
        "matrix" => Style::Matrix,
        "cookie" => Style::Cookie,
        "deepObject" => Style::DeepObject,
        "spaceDelimited" | "ssv" => Style::Delimited(' '),
        "pipeDelimited" | "pipes" => Style::Delimited('|'),
        "tsv" => Style::Delimited('\t'),
        _ => usual,
    };
    let is_swagger = object.get("type").is_some() && object.get("schema").is_none();
    let explodes =
        if is_swagger { stated == "multi" } else { stated != "simple" && matches!(style, Style::Form | Style::Cookie) };
    Serialization {
        style,
        explode: object.get("explode").and_then(Json::flag).unwrap_or(explodes),
        allow_reserved: object.is_true("allowReserved") || object.is_true("x-ms-skip-url-encoding"),
        media_type: object.string("contentType"),
        resource_name: None,
    }
}
