//! Projects as text, in which a line `//- path` begins each file.

use std::path::Path;

use apilens_extract::{Error, Extraction};
use serde_json::Value;

pub fn write(folder: &Path, project: &str) {
    for file in project.split("//- ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap();
        let path = folder.join(name.trim());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
}

/// Extracts from `source`, a path within the project.
pub fn extract_from(project: &str, source: &str) -> Result<Extraction, Error> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), project);
    apilens_extract::extract(&folder.path().join(source))
}

pub fn extract(project: &str) -> Extraction {
    extract_from(project, "").unwrap()
}

/// A project of one file, in which `code` starts on line 2 and has `app`, `z` and `zValidator`.
pub fn one_file(code: &str) -> String {
    format!(
        "//- src/index.ts\nimport {{ Hono }} from 'hono'; import {{ z }} from 'zod'; \
         import {{ zValidator }} from '@hono/zod-validator'; const app = new Hono();\n{code}\nexport default app"
    )
}

pub fn app(code: &str) -> Extraction {
    extract(&one_file(code))
}

/// `METHOD /path` for each operation, in the document's order.
pub fn routes(extraction: &Extraction) -> Vec<String> {
    let paths = extraction.document["paths"].as_object().unwrap();
    let of = |(path, item): (&String, &Value)| {
        item.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())).collect::<Vec<_>>()
    };
    paths.iter().flat_map(of).collect()
}

pub fn operation<'e>(extraction: &'e Extraction, route: &str) -> &'e Value {
    let (method, path) = route.split_once(' ').unwrap();
    let found = extraction.document["paths"][path].get(method.to_lowercase());
    found.unwrap_or_else(|| panic!("no {route} among {:?}; gaps: {:?}", routes(extraction), gaps(extraction)))
}

pub fn body<'e>(extraction: &'e Extraction, route: &str) -> &'e Value {
    &operation(extraction, route)["requestBody"]["content"]["application/json"]["schema"]
}

pub fn response<'e>(extraction: &'e Extraction, route: &str, status: &str) -> &'e Value {
    &operation(extraction, route)["responses"][status]["content"]["application/json"]["schema"]
}

pub fn keys(object: &Value) -> Vec<&str> {
    object.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

pub fn gaps(extraction: &Extraction) -> Vec<String> {
    extraction.gaps.iter().map(ToString::to_string).collect()
}

pub fn extract_with_prefix(project: &str, prefix: Option<&str>) -> Extraction {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), project);
    apilens_extract::extract_under(folder.path(), prefix).unwrap()
}

/// The names of the parameters that are not in the path, with `?` after those that are optional.
pub fn parameters(extraction: &Extraction, route: &str) -> Vec<String> {
    let all = operation(extraction, route)["parameters"].as_array().into_iter().flatten();
    let name =
        |it: &Value| format!("{}{}", it["name"].as_str().unwrap(), if it["required"] == true { "" } else { "?" });
    all.filter(|it| it["in"] != "path").map(name).collect()
}
