//! What to do about the operations that a report ranks, with the lines that do it.

use apilens_store::OperationUsage;
use toml_edit::{Array, Key};

/// A sentence, and lines for the `.toml` source.
pub struct Advice {
    pub how: &'static str,
    pub toml: String,
}

/// For the operation that is most often over budget. `None` for the gateway's own tools, which have no table.
pub fn on_budget(worst: &OperationUsage) -> Option<Advice> {
    let named: Array = worst.fields.iter().take(5).map(|field| &*field.name).collect();
    let fields =
        if named.is_empty() { r#"["id", "name"]  # the fields that agents need"#.into() } else { named.to_string() };
    Some(Advice {
        how: "Give an operation default fields in the .toml source. `apilens stats --suggest SOURCE` writes such a file.",
        toml: format!("{}\nfields = {fields}", table(worst)?),
    })
}

/// For the operation whose arguments are most often wrong.
pub fn on_arguments(worst: &OperationUsage) -> Option<Advice> {
    Some(Advice {
        how: "See what a model reads with `apilens describe SOURCE OPERATION`, and replace that text in the .toml source.",
        toml: format!("{}\ndescription = \"What it does, and what each argument takes.\"", table(worst)?),
    })
}

fn table(it: &OperationUsage) -> Option<String> {
    // Beside other APIs, names start with their API's. A table takes the name without that.
    let name = it.operation.strip_prefix(&it.api).and_then(|rest| rest.strip_prefix('_')).unwrap_or(&it.operation);
    (!it.api.is_empty()).then(|| format!("[api.{}.operation.{}]", Key::new(&it.api), Key::new(name)))
}
