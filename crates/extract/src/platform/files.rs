//! Node's `path` and `fs`, as far as programs use them to load every file of a folder.

use std::path::Path;

use crate::eval::{Call, Evaluator, Foreign, Package, Value};
use crate::project;

pub struct Files<'a>(pub &'a Evaluator<'a>);

impl<'a> Files<'a> {
    fn path(&self, path: &Path) -> Value<'a> {
        self.0.string(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn path_function(&self, name: &str, parts: &[&'a str], call: &Call<'a>) -> Option<Value<'a>> {
        let first = Path::new(*parts.first()?);
        let extension = first.extension().map_or(String::new(), |it| format!(".{}", it.display()));
        Some(match name {
            "join" => self.path(&project::join(Path::new(""), &parts.join("/"))),
            "resolve" => {
                let home = self.0.project.package_folder_of(&call.site.module.path)?;
                self.path(&parts.iter().fold(home.to_owned(), |path, part| project::join(&path, part)))
            }
            "dirname" => self.path(first.parent()?),
            "extname" => self.0.string(&extension),
            "basename" => {
                let name = first.file_name()?.to_str()?;
                Value::Str(parts.get(1).and_then(|end| name.strip_suffix(end)).unwrap_or(name))
            }
            "parse" => self.0.record_of([
                ("name", Value::Str(first.file_stem()?.to_str()?)),
                ("base", Value::Str(first.file_name()?.to_str()?)),
                ("ext", self.0.string(&extension)),
            ]),
            _ => return None,
        })
    }

    fn fs_function(&self, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let ev = self.0;
        let path = Path::new(call.arg(0).as_str()?);
        let entry = |name: Value<'a>, is_folder: bool| {
            ev.open_object([
                ("name", name),
                ("isDirectory", ev.function(move |_| Value::Bool(is_folder))),
                ("isFile", ev.function(move |_| Value::Bool(!is_folder))),
            ])
        };
        match name.strip_suffix("Sync").unwrap_or(name) {
            "readdir" if ev.option(call.arg(1), "recursive").is_nullish() => {
                let has_types = ev.option(call.arg(1), "withFileTypes").truthiness() == Some(true);
                let item = |child: &Path| {
                    let name = self.path(Path::new(child.file_name().unwrap_or_default()));
                    if has_types { entry(name, child.is_dir()) } else { name }
                };
                Some(ev.array(ev.project.children(path)?.iter().map(|child| item(child)).collect(), true))
            }
            "stat" | "lstat" if ev.project.holds(path) => Some(entry(Value::STRING, path.is_dir())),
            "exists" if ev.project.holds(path) && (path.is_dir() || project::is_script(path)) => {
                Some(Value::Bool(true))
            }
            _ => None,
        }
    }
}

impl<'a> Package<'a> for Files<'a> {
    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        let file = &owner.importer.path;
        match (owner.package, owner.name, name) {
            ("", "", "__dirname") | ("", "import.meta", "dirname" | "dir") => Some(self.path(file.parent()?)),
            ("", "", "__filename") | ("", "import.meta", "filename" | "url") => Some(self.path(file)),
            _ => None,
        }
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        if self.0.now().serving {
            return None;
        }
        match (callee.package.trim_start_matches("node:"), callee.name) {
            ("url", "fileURLToPath") => call.arg(0).as_str().map(Value::Str),
            ("url", "pathToFileURL") => Some(self.0.record_of([("href", Value::Str(call.arg(0).as_str()?))])),
            ("module", "createRequire") => Some(self.0.member(self.0.package("", call.site.module), "require")),
            ("path" | "path/posix", name) => {
                self.path_function(name, &call.args.iter().map(|it| it.as_str()).collect::<Option<Vec<_>>>()?, call)
            }
            ("fs" | "fs/promises" | "fs-extra", name) => self.fs_function(name, call),
            _ => None,
        }
    }
}
