//! The enums of a Prisma client, which is generated and so is not in the source. Its schema files are.

use rustc_hash::FxHashMap;

use crate::eval::{Evaluator, Foreign, Value};

pub(super) fn member<'a>(ev: &Evaluator<'a>, owner: &Foreign<'a>, name: &str) -> Option<Value<'a>> {
    if !owner.package.contains("prisma") || !matches!(owner.name, "" | "$Enums") {
        return None;
    }
    let declarations = ev.models.prisma_enums.get_or_init(|| {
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
