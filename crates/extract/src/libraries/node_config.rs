//! The `config` package, whose defaults are in the project and whose final values are not.

use crate::eval::{Call, Evaluator, Foreign, Package, Value};
use crate::project::source_file;

pub struct NodeConfig<'a>(pub &'a Evaluator<'a>);

impl<'a> Package<'a> for NodeConfig<'a> {
    /// Only what looks like a path is taken: any other text may be a secret.
    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let ev = self.0;
        if (callee.package, callee.name) != ("config", "get") || ev.now().serving {
            return None;
        }
        let folder = ev.project.package_folder_of(&callee.importer.path)?.join("config");
        let file = ["default.json", "default"].into_iter().find_map(|name| source_file(&folder.join(name)))?;
        let defaults = ev.export(ev.load(&file), "default");
        let default = call.arg(0).as_str()?.split('.').fold(defaults, |part, name| ev.option(part, name));
        let configured = Value::Foreign(ev.alloc(Foreign { args: Some(ev.slice(&call.args)), ..*callee }));
        default.as_str().is_some_and(|text| text.starts_with('/')).then(|| ev.either([configured, default]))
    }
}
