//! Writes JSON as block YAML, which is easier to review and to edit.

use serde_json::Value;

/// A whole document.
pub fn to_text(value: &Value) -> String {
    lines(value).join("\n") + "\n"
}

fn lines(value: &Value) -> Vec<String> {
    let is_block = |value: &Value| match value {
        Value::Object(members) => !members.is_empty(),
        Value::Array(items) => items.iter().any(Value::is_object),
        _ => false,
    };
    let indented = |lines: Vec<String>| lines.into_iter().map(|line| format!("  {line}"));
    match value {
        Value::Object(members) if is_block(value) => (members.iter())
            .flat_map(|(name, member)| match is_block(member) {
                true => [format!("{}:", word(name))].into_iter().chain(indented(lines(member))).collect(),
                false => vec![format!("{}: {member}", word(name))],
            })
            .collect(),
        Value::Array(items) if is_block(value) => (items.iter())
            .flat_map(|item| {
                let mut lines: Vec<_> = indented(lines(item)).collect();
                lines[0].replace_range(..1, "-");
                lines
            })
            .collect(),
        // JSON is YAML too.
        _ => vec![value.to_string()],
    }
}

/// A key or a name, bare only where no version of YAML could read it as anything but text.
pub fn word(name: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic()) && apilens_spec::names::portable(name) == name;
    if is_word && !KEYWORDS.contains(&&*name.to_lowercase()) { name.into() } else { Value::from(name).to_string() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let text = || "no|null|1|[a-z:#'\"\\\\ \n{}*&日-]{0,8}";
        text().prop_map(Value::from).prop_recursive(4, 30, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn reads_back_as_it_was(value in values()) {
            let document = serde_json::json!({"actions": value});
            prop_assert_eq!(apilens_spec::parse(to_text(&document), Default::default()).unwrap(), document);
        }
    }
}
