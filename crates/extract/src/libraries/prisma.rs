//! The enums of a Prisma client, which is generated and so is not in the source. Its schema files are.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::eval::{Evaluator, Foreign, Package, Value};

pub struct Prisma<'a> {
    ev: &'a Evaluator<'a>,
    enums: OnceCell<FxHashMap<&'a str, Option<Vec<&'a str>>>>,
}

impl<'a> Prisma<'a> {
    pub fn new(ev: &'a Evaluator<'a>) -> Self {
        Self { ev, enums: OnceCell::new() }
    }
}

impl<'a> Package<'a> for Prisma<'a> {
    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        let ev = self.ev;
        if !owner.package.contains("prisma") || !matches!(owner.name, "" | "$Enums") {
            return None;
        }
        let declarations = self.enums.get_or_init(|| {
            let schemas = ev.project.workspace_texts("prisma").into_iter().map(|text| ev.text(&text));
            let mut by_name = FxHashMap::default();
            for (name, members) in schemas.flat_map(enums) {
                // Two schemas that disagree leave the enum unknown.
                let known = by_name.entry(name).or_insert_with(|| Some(members.clone()));
                known.take_if(|known| *known != members);
            }
            by_name
        });
        let members = declarations.get(name)?.as_ref()?;
        Some(Value::Object(ev.object(members.iter().map(|&member| (member, Value::Str(member))))))
    }
}

/// Each `enum Name { … }`, which has one member a line.
fn enums(schema: &str) -> Vec<(&str, Vec<&str>)> {
    let mut lines = schema.lines().map(str::trim);
    let mut found = Vec::new();
    while let Some(name) = lines.find_map(|line| line.strip_prefix("enum ")?.split([' ', '{']).next()) {
        let members = lines
            .by_ref()
            .take_while(|line| !line.starts_with('}'))
            .filter(|line| line.starts_with(char::is_alphabetic));
        found.push((name, members.filter_map(|line| line.split([' ', '\t', '/']).next()).collect()));
    }
    found
}
