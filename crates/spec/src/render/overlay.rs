//! New wording for operations, as an OpenAPI Overlay.
//!
//! What has a place of its own in an operation is updated there, where every tool sees it. The rest goes in one
//! top-level extension: a referenced parameter is shared with other operations, and a changed `operationId` would
//! break the filters and programs that know the old one.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::document::Span;
use crate::json::{Json, Object};
use crate::{Catalog, Head, Place};

const EXTENSION: &str = "x-apilens-rewrites";

impl Catalog {
    /// An Overlay from each operation's new wording and, if that changes, its whole new description. Of the wording,
    /// `summary`, `description` and `parameters` (by argument name) are put in place where they can be; what is left
    /// is what [`rewrites`](Self::rewrites) gives once the Overlay has been applied.
    pub fn overlay<'a>(
        &self,
        wordings: impl IntoIterator<Item = (&'a Head, Map<String, Value>, Option<String>)>,
    ) -> Value {
        let targets = self.operation_targets();
        let mut actions = vec![];
        for (head, mut wording, description) in wordings {
            if let Some(target) = targets.get(&head.span) {
                wording.shift_remove("description");
                let texts =
                    [("summary", wording.shift_remove("summary")), ("description", description.map(Into::into))];
                let update: Map<_, _> = texts.into_iter().filter_map(|(key, text)| Some((key.into(), text?))).collect();
                actions.extend((!update.is_empty()).then(|| json!({"target": target, "update": update})));
                if let Some(Value::Object(parameters)) = wording.get_mut("parameters") {
                    actions.extend(self.parameter_actions(head, target, parameters));
                }
            }
            wording.retain(|_, part| !part.is_null() && *part != json!({}) && *part != json!([]));
            actions.push(json!({"target": "$", "update": {EXTENSION: {head.route(): wording}}}));
        }
        let title = format!("Model-written wording for {}", self.outline().info.title);
        json!({"overlay": "1.0.0", "info": {"title": title.trim_end(), "version": "1"}, "actions": actions})
    }

    /// The wording that such an Overlay has left in the document, by `METHOD /path`.
    pub fn rewrites(&self) -> HashMap<String, Value> {
        let table = self.document.root(EXTENSION).and_then(|table| serde_json::from_str(table.0).ok());
        table.unwrap_or_default()
    }

    /// The JSONPath of each operation that is written out under its path, and not behind a reference.
    fn operation_targets(&self) -> HashMap<Span, String> {
        let mut targets = HashMap::new();
        for (path, item) in Json(self.json().trim()).object().object("paths").iter() {
            for (method, operation) in item.object().iter() {
                targets.insert(
                    Span::of(operation, self.json()),
                    format!("$.paths[{}][{}]", literal(path), literal(method)),
                );
            }
        }
        targets
    }

    /// Takes from `descriptions` those of parameters that are written out in the operation's own list.
    fn parameter_actions(&self, head: &Head, target: &str, descriptions: &mut Map<String, Value>) -> Vec<Value> {
        let operation = self.operation(head);
        let listed = Json(&self.json()[head.span.start..head.span.end]).object().array("parameters");
        let listed: Vec<_> = listed.into_iter().map(|parameter| parameter.object()).collect();
        let actions = operation.arguments.iter().filter_map(|argument| {
            let Place::Parameter(index) = argument.place else { return None };
            let (name, place) = (&*operation.parameters[index].name, operation.parameters[index].location.as_str());
            let has = |one: &Object, key, text| one.get(key).is_some_and(|own| own.value() == Some(json!(text)));
            listed.iter().find(|one| has(one, "name", name) && has(one, "in", place) && one.get("$ref").is_none())?;
            Some(json!({
                "target": format!("{target}.parameters[?@.name=={} && @.in=='{place}']", literal(name)),
                "update": {"description": descriptions.shift_remove(&argument.name)?},
            }))
        });
        actions.collect()
    }
}

/// A JSONPath string.
fn literal(text: &str) -> String {
    let spelling = |c: char| match c {
        '\'' | '\\' => format!("\\{c}"),
        '\0'..' ' => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    };
    format!("'{}'", text.chars().map(spelling).collect::<String>())
}
