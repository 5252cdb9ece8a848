//! Resolves imports to source files.
//!
//! Resolvers made for bundlers need `node_modules`, both for workspace links and for `extends`, and they find build
//! output. This one needs neither and finds the source.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value as Json;

use super::{EXTENSIONS, Project, is_script, join};

/// How long a chain of `extends` and `references` is followed.
const MAX_CONFIG_DEPTH: usize = 8;

/// What an import names.
pub enum Target {
    File(PathBuf),
    /// A package, or a file that is not there, by the name that it is published under.
    Package(String),
}

/// The `paths` and `baseUrl` in force in a folder.
#[derive(Default)]
pub struct Aliases {
    base_url: Option<PathBuf>,
    /// The table, and the folder of the file that holds it.
    paths: Option<(Json, PathBuf)>,
}

impl Project {
    pub fn resolve(&self, importer: &Path, specifier: &str) -> Target {
        let folder = importer.parent().unwrap_or(importer);
        let file = if specifier.starts_with('.') {
            let mut found = self.source_files.borrow_mut();
            found.entry(join(folder, specifier)).or_insert_with_key(|path| source_file(path)).clone()
        } else if Path::new(specifier).is_absolute() {
            source_file(&join(folder, specifier)).filter(|file| self.holds(file))
        } else {
            self.aliased(folder, specifier).or_else(|| self.in_packages(folder, specifier))
        };
        match file
            .filter(|file| !file.strip_prefix(&self.base).unwrap_or(file).iter().any(|name| name == "node_modules"))
        {
            Some(file) => Target::File(file),
            None if Path::new(specifier).is_absolute() => {
                Target::Package(format!("./{}", self.relative(Path::new(specifier))))
            }
            None => Target::Package(published_name(specifier)),
        }
    }

    fn aliased(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        let aliases = self.aliases_in(folder);
        let by_path = aliases.paths.as_ref().and_then(|(table, home)| {
            let base = aliases.base_url.as_ref().unwrap_or(home);
            targets(table, specifier).iter().find_map(|target| source_file(&join(base, target)))
        });
        by_path.or_else(|| source_file(&join(aliases.base_url.as_ref()?, specifier)))
    }

    fn aliases_in(&self, folder: &Path) -> Rc<Aliases> {
        if let Some(known) = self.aliases.borrow().get(folder) {
            return Rc::clone(known);
        }
        let candidates =
            self.ancestors(folder).flat_map(|above| ["tsconfig.json", "jsconfig.json"].map(|name| above.join(name)));
        let mut aliases = Aliases::default();
        if let Some(nearest) = candidates.into_iter().find(|path| self.config(path.clone()).is_some()) {
            self.inherit(&nearest, &mut aliases, &mut Vec::new());
        }
        Rc::clone(self.aliases.borrow_mut().entry(folder.to_owned()).or_insert(Rc::new(aliases)))
    }

    /// Fills in what `aliases` still lacks from a tsconfig, then from those that it extends or refers to.
    fn inherit(&self, path: &Path, aliases: &mut Aliases, seen: &mut Vec<PathBuf>) {
        if seen.len() > MAX_CONFIG_DEPTH || seen.iter().any(|earlier| earlier == path) {
            return;
        }
        seen.push(path.to_owned());
        let (Some(config), Some(folder)) = (self.config(path.to_owned()), path.parent()) else { return };
        let own = seen[0].parent().unwrap_or(folder);
        let home = |setting: &Json| if setting.to_string().contains("${configDir}") { own } else { folder };
        let options = &config["compilerOptions"];
        if let (None, Some(base_url)) = (&aliases.base_url, options["baseUrl"].as_str()) {
            aliases.base_url = Some(join(home(&options["baseUrl"]), &base_url.replace("${configDir}", ".")));
        }
        if aliases.paths.is_none() && options["paths"].is_object() {
            aliases.paths = Some((options["paths"].clone(), home(&options["paths"]).to_owned()));
        }
        for other in strings(&config["extends"]).into_iter().rev().chain(strings(&config["references"])) {
            let place = if other.starts_with('.') {
                Some(join(folder, other))
            } else {
                self.package_folder(folder, other).map(|(package, rest)| join(&package, rest))
            };
            let spellings = place.into_iter().flat_map(|place| [place.with_added_extension("json"), place]);
            if let Some(file) = spellings.into_iter().find(|file| file.is_file()) {
                self.inherit(&file, aliases, seen);
            }
        }
    }
}

/// What a table such as `paths`, `exports` or `imports` offers for `request`, with `*` filled in.
pub(super) fn targets(table: &Json, request: &str) -> Vec<String> {
    let matches = table.as_object().into_iter().flatten().filter_map(|(pattern, offer)| {
        let (rank, rest) = match pattern.split_once('*') {
            Some((head, tail)) => (head.len(), request.strip_prefix(head)?.strip_suffix(tail)?),
            None if pattern.ends_with('/') => (pattern.len(), request.strip_prefix(pattern.as_str())?),
            None => (pattern == request).then_some((usize::MAX, ""))?,
        };
        Some((rank, rest, offer))
    });
    let Some((_, rest, offer)) = matches.max_by_key(|(rank, ..)| *rank) else { return Vec::new() };
    let fill = |target: &str| if target.ends_with('/') { format!("{target}{rest}") } else { target.replace('*', rest) };
    strings(offer).into_iter().map(|target| fill(target).replace("${configDir}", ".")).collect()
}

/// Every string in a setting that may be one, a list, or a map of conditions.
pub(super) fn strings(setting: &Json) -> Vec<&str> {
    match setting {
        Json::String(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(strings).collect(),
        Json::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The source that `path` stands for: `a.js` may be `a.ts`, and `a` may be `a.ts` or `a/index.ts`.
pub fn source_file(path: &Path) -> Option<PathBuf> {
    if path.extension().is_some_and(|extension| extension == "json") && path.is_file() {
        return Some(path.to_owned());
    }
    let stem = if is_script(path) { path.with_extension("") } else { path.to_owned() };
    let index = path.join("index");
    let beside = EXTENSIONS.iter().map(|extension| stem.with_added_extension(extension));
    let inside = EXTENSIONS.iter().map(|extension| index.with_extension(extension));
    let declared = [&stem, &index].into_iter().map(|stem| stem.with_added_extension("d.ts"));
    beside.chain(is_script(path).then(|| path.to_owned())).chain(inside).chain(declared).find(|file| file.is_file())
}

/// `zod/v4` for `npm:zod@4.1/v4`, and `hono` for `jsr:@hono/hono`.
fn published_name(specifier: &str) -> String {
    let name = ["npm:", "jsr:", "https://esm.sh/", "https://deno.land/x/"]
        .iter()
        .find_map(|registry| specifier.strip_prefix(registry))
        .unwrap_or(specifier);
    let parts = name
        .split('/')
        .map(|part| part.rsplit_once('@').filter(|(name, _)| !name.is_empty()).map_or(part, |(name, _)| name));
    parts.filter(|part| *part != "mod.ts").collect::<Vec<_>>().join("/").replace("@hono/hono", "hono")
}
