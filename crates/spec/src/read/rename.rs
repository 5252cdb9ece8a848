//! Keeps the named parts of one document apart from those of the documents that it joins.

use std::collections::HashMap;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::Error;
use crate::json::{escape_step, unescape_step};

const BUNDLED: &str = "x-bundled";
const ROOT_TABLES: [&str; 4] = ["definitions", "parameters", "responses", BUNDLED];
const MAX_REFERENCE_CHAIN: usize = 32;

/// A table of named parts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Table {
    Root(&'static str),
    Component(String),
    /// Security schemes, which are named in requirements and not by reference.
    Schemes,
}

impl Table {
    fn pointer(&self) -> String {
        match self {
            Self::Root(name) => format!("#/{name}"),
            Self::Component(name) => format!("#/components/{}", escape_step(name)),
            Self::Schemes => "#/components/securitySchemes".into(),
        }
    }
}

type Tables<Member> = IndexMap<Table, IndexMap<String, Member>>;

/// The tables of the document with this `number`, under names that mean nothing else among those `taken`.
/// The document's references are changed to match.
pub(super) fn take_tables(
    document: &mut Value,
    number: usize,
    taken: &Tables<Box<RawValue>>,
) -> Result<Tables<Box<RawValue>>, Error> {
    let mut renaming = Renaming::default();
    renaming.give_homes(document, number);
    let own = tables(document)?;
    let earlier = |table: &Table, name: &str| taken.get(table).and_then(|members| members.get(name));
    let members = || own.iter().flat_map(|(table, members)| members.iter().map(move |(name, it)| (table, name, it)));
    let differs =
        |table: &Table, name: &str, own: &RawValue| earlier(table, name).is_some_and(|it| it.get() != own.get());
    // A part that reads the same may refer to one that differs, so one difference renames all that are shared.
    let any_differs = members().any(|(table, name, own)| *table != Table::Schemes && differs(table, name, own));
    for (table, name, member) in members() {
        let clashes = match table {
            Table::Schemes => differs(table, name, member),
            _ => any_differs && earlier(table, name).is_some(),
        };
        if clashes {
            let mut fresh = format!("{name}_{number}");
            while earlier(table, &fresh).is_some() || own[table].contains_key(&fresh) {
                fresh.push('_');
            }
            renaming.names.insert((table.pointer(), name.clone()), fresh);
        }
    }
    if renaming.names.is_empty() && renaming.homes.is_empty() {
        return Ok(own);
    }
    if any_differs {
        spell_out_mappings(document);
    }
    visit(document, &mut |object| renaming.apply(object));
    let renamed = tables(document)?.into_iter().map(|(table, members)| {
        let new = |name: String| renaming.name(&table.pointer(), &name).map_or(name, Into::into);
        let members = members.into_iter().map(|(name, member)| (new(name), member)).collect();
        (table, members)
    });
    let renamed: Tables<_> = renamed.collect();
    // The operations are read through the document's references, so it must hold the parts under their new names too.
    for ((table, name), fresh) in &renaming.names {
        if let Some(Value::Object(members)) = document.pointer_mut(&table[1..]) {
            members.extend(members.get(name).cloned().map(|member| (fresh.clone(), member)));
        }
    }
    Ok(renamed)
}

/// The node that a chain of references ends in.
pub(super) fn followed<'a>(document: &'a Value, node: &'a Value) -> &'a Value {
    let chain = std::iter::successors(Some(node), |node| target(document, node["$ref"].as_str()?));
    chain.take(MAX_REFERENCE_CHAIN).last().unwrap_or(node)
}

fn target<'a>(document: &'a Value, reference: &str) -> Option<&'a Value> {
    let pointer = reference.strip_prefix('#')?;
    document.pointer(pointer).or_else(|| document.pointer(&percent_decode_str(pointer).decode_utf8_lossy()))
}

fn tables(document: &Value) -> Result<Tables<Box<RawValue>>, Error> {
    let components = followed(document, &document["components"]).as_object().into_iter().flatten();
    let components = components.map(|(name, members)| match name.as_str() {
        "securitySchemes" => (Table::Schemes, members),
        _ => (Table::Component(name.clone()), members),
    });
    let at_root = ROOT_TABLES.map(|name| (Table::Root(name), &document[name]));
    let mut tables = Tables::new();
    for (table, members) in components.chain(at_root).chain([(Table::Schemes, &document["securityDefinitions"])]) {
        for (name, member) in followed(document, members).as_object().into_iter().flatten() {
            tables.entry(table.clone()).or_default().insert(name.clone(), to_raw_value(member)?);
        }
    }
    Ok(tables)
}

/// A reference into a table as the table's pointer, the member's name, and the rest.
fn split(reference: &str) -> Option<(&str, String, &str)> {
    let root = reference.strip_prefix("#/")?.split('/').next()?;
    let steps = if root == "components" { 3 } else { ROOT_TABLES.contains(&root).then_some(2)? };
    let (table, rest) = reference.split_at(reference.match_indices('/').nth(steps - 1)?.0);
    let (name, rest) = rest[1..].split_at(rest[1..].find('/').unwrap_or(rest.len() - 1));
    Some((table, unescape_step(&percent_decode_str(name).decode_utf8_lossy()), rest))
}

fn visit(node: &mut Value, change: &mut impl FnMut(&mut Map<String, Value>)) {
    match node {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, change)),
        Value::Object(members) => {
            change(members);
            members.values_mut().for_each(|member| visit(member, change));
        }
        _ => {}
    }
}

#[derive(Default)]
struct Renaming {
    /// New names, by a table's pointer and the old name.
    names: HashMap<(String, String), String>,
    /// The references that led outside the tables, and where their targets are now.
    homes: HashMap<String, String>,
}

impl Renaming {
    /// Copies what is referred to outside the tables, as in another operation, since that will move.
    fn give_homes(&mut self, document: &mut Value, number: usize) {
        let mut strays = indexmap::IndexSet::new();
        visit(document, &mut |object| {
            let reference = object.get("$ref").and_then(Value::as_str);
            strays.extend(reference.filter(|it| it.starts_with("#/") && split(it).is_none()).map(String::from));
        });
        let copies: Vec<_> = strays.into_iter().filter_map(|it| Some((target(document, &it)?.clone(), it))).collect();
        let Some(root) = document.as_object_mut().filter(|_| !copies.is_empty()) else { return };
        let Some(bundled) = root.entry(BUNDLED).or_insert_with(|| Map::new().into()).as_object_mut() else { return };
        for (index, (copy, reference)) in copies.into_iter().enumerate() {
            let name = format!("part_{number}_{index}");
            self.homes.insert(reference, format!("#/{BUNDLED}/{name}"));
            bundled.insert(name, copy);
        }
    }

    fn name(&self, table: &str, name: &str) -> Option<&str> {
        self.names.get(&(table.into(), name.into())).map(String::as_str)
    }

    fn reference(&self, reference: &str) -> Option<String> {
        let Some((table, name, rest)) = split(reference) else { return self.homes.get(reference).cloned() };
        Some(format!("{table}/{}{rest}", escape_step(self.name(table, &name)?)))
    }

    fn apply(&self, object: &mut Map<String, Value>) {
        if let Some(Value::String(reference)) = object.get_mut("$ref")
            && let Some(new) = self.reference(reference)
        {
            *reference = new;
        }
        let mapping = object.get_mut("discriminator").and_then(|it| it.get_mut("mapping")?.as_object_mut());
        for target in mapping.into_iter().flat_map(Map::values_mut) {
            let by_name = |name: &str| self.reference(&format!("#/components/schemas/{name}"));
            if let Some(new) = target.as_str().and_then(|it| self.reference(it).or_else(|| by_name(it))) {
                *target = new.into();
            }
        }
        let requirements = object.get_mut("security").and_then(Value::as_array_mut).into_iter().flatten();
        for requirement in requirements.filter_map(Value::as_object_mut) {
            let new = |name: String| self.name(&Table::Schemes.pointer(), &name).map_or(name, Into::into);
            *requirement = std::mem::take(requirement).into_iter().map(|(name, scopes)| (new(name), scopes)).collect();
        }
    }
}

/// A discriminator's value is its subtype's name unless a mapping says otherwise, and that name may be about to change.
fn spell_out_mappings(document: &mut Value) {
    let references = |schema: &Map<String, Value>, keys: &[&str]| -> Vec<String> {
        let listed = keys.iter().filter_map(|key| schema.get(*key)?.as_array()).flatten();
        listed.filter_map(|one| Some(one["$ref"].as_str()?.into())).collect()
    };
    let map = |schema: &mut Map<String, Value>, subtypes: Vec<String>| {
        let Some(discriminator) = schema.get_mut("discriminator").filter(|_| !subtypes.is_empty()) else { return };
        if let Value::String(property) = discriminator {
            *discriminator = serde_json::json!({"propertyName": property});
        }
        let Some(discriminator) = discriminator.as_object_mut().filter(|it| it.contains_key("propertyName")) else {
            return;
        };
        let Some(mapping) = discriminator.entry("mapping").or_insert_with(|| Map::new().into()).as_object_mut() else {
            return;
        };
        let mapped: std::collections::HashSet<_> =
            mapping.values().filter_map(|it| Some(it.as_str()?.to_owned())).collect();
        for subtype in subtypes.into_iter().filter(|subtype| !mapped.contains(subtype)) {
            if let Some((_, name, "")) = split(&subtype) {
                mapping.entry(name).or_insert_with(|| subtype.as_str().into());
            }
        }
    };
    let mut heirs: IndexMap<String, Vec<String>> = IndexMap::new();
    for table in ["#/components/schemas", "#/definitions"] {
        for (name, schema) in target(document, table).and_then(Value::as_object).into_iter().flatten() {
            for parent in schema.as_object().map(|schema| references(schema, &["allOf"])).unwrap_or_default() {
                heirs.entry(parent).or_default().push(format!("{table}/{}", escape_step(name)));
            }
        }
    }
    for (parent, heirs) in heirs {
        if let Some(Value::Object(schema)) = parent.strip_prefix('#').and_then(|it| document.pointer_mut(it)) {
            map(schema, heirs);
        }
    }
    visit(document, &mut |schema| {
        let variants = references(schema, &["oneOf", "anyOf"]);
        map(schema, variants);
    });
}
