//! `@fastify/autoload`, which registers every file of a folder.

use std::path::{Path, PathBuf};

use super::instance::Instance;
use crate::eval::{Call, Site, Value};
use crate::project;

/// Folders may be links to those above them.
const MAX_DEPTH: usize = 16;

pub(super) fn load<'a>(instance: &'a Instance<'a>, options: Value<'a>, site: Site<'a>) {
    let cx = instance.fastify.cx;
    let folder = cx.option(options, "dir");
    match folder.as_str().map(Path::new).filter(|folder| cx.project.holds(folder)) {
        Some(folder) => {
            let prefix = cx.option(cx.option(options, "options"), "prefix");
            let prefix = if prefix.is_nullish() { cx.option(options, "prefix") } else { prefix };
            let scope = if prefix.is_nullish() { instance } else { instance.child(prefix, site) };
            Loader { options, site }.load_folder(scope, folder, "", &[], 0);
        }
        None => instance.router.lose(folder, site),
    }
}

struct Loader<'a> {
    options: Value<'a>,
    site: Site<'a>,
}

impl<'a> Loader<'a> {
    /// `inherited` are the `autohooks` files of the folders above.
    fn load_folder(&self, outer: &'a Instance<'a>, folder: &Path, prefix: &str, inherited: &[PathBuf], depth: usize) {
        let cx = outer.fastify.cx;
        let is_on = |key| cx.option(self.options, key).truthiness() == Some(true);
        let mut children = cx.project.children(folder).filter(|_| depth < MAX_DEPTH).unwrap_or_default();
        children.retain(|child| !self.is_ignored(outer, child));
        let (folders, mut files): (Vec<_>, Vec<_>) = children.into_iter().partition(|child| child.is_dir());
        files.retain(|file| project::is_script(file));

        let mut hooks: Vec<_> = files.extract_if(.., |file| is_on("autoHooks") && is_hooks(file)).collect();
        if is_on("cascadeHooks") && (hooks.is_empty() || !is_on("overwriteHooks")) {
            hooks.splice(..0, inherited.iter().cloned());
        }
        if let Some(index) = files.iter().position(|file| file.file_stem().is_some_and(|stem| stem == "index")) {
            files = vec![files.swap_remove(index)];
        }
        let scope = if hooks.is_empty() { outer } else { outer.child(Value::Undefined, self.site) };
        for file in &hooks {
            cx.call(
                cx.export(cx.load(file), "default"),
                &Call::at(self.site, [Value::Native(scope), cx.record_of([])]),
            );
        }
        files.iter().for_each(|file| self.load_file(scope, file, prefix));
        for child in folders {
            let name = child.file_name().unwrap_or_default().to_string_lossy();
            let prefix = match name.strip_prefix('_') {
                _ if cx.option(self.options, "dirNameRoutePrefix").is_same(Value::Bool(false)) => prefix.to_owned(),
                Some(parameter) if is_on("routeParams") => {
                    format!("{prefix}/:{}", parameter.trim_start_matches('_').replace('_', ":"))
                }
                _ => format!("{prefix}/{name}"),
            };
            self.load_folder(outer, &child, &prefix, &hooks, depth + 1);
        }
    }

    fn load_file(&self, scope: &'a Instance<'a>, file: &Path, prefix: &str) {
        let cx = scope.fastify.cx;
        let module = cx.load(file);
        let plugin = cx.export(module, "default");
        let setting = |key| Some(cx.export(module, key)).filter(|it| !it.is_opaque()).unwrap_or(Value::Undefined);
        if setting("autoload").is_same(Value::Bool(false)) {
            return;
        }
        let own =
            [setting("autoPrefix"), cx.option(setting("autoConfig"), "prefix")].into_iter().find_map(Value::as_str);
        let prefix = setting("prefixOverride").as_str().or(own).unwrap_or_else(|| cx.text(prefix));
        match plugin {
            Value::Function(_) | Value::Foreign(_) => {
                let given = [cx.option(self.options, "options"), setting("autoConfig")];
                let options = given.into_iter().flat_map(|it| cx.entries(it).0).map(|(key, it)| (key, it.value));
                scope.register(plugin, cx.record_of(options.chain([("prefix", Value::Str(prefix))])), module.site());
            }
            // The options of one route, or a list of them.
            _ => {
                for route in cx.listed(plugin).into_iter().filter(|it| !cx.option(*it, "handler").is_nullish()) {
                    let child = Value::Native(scope.child(Value::Str(prefix), self.site));
                    cx.call_method(child, "route", &Call::at(module.site(), [route]));
                }
            }
        }
    }

    fn is_ignored(&self, instance: &Instance<'a>, path: &Path) -> bool {
        let cx = instance.fastify.cx;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match cx.option(self.options, "ignorePattern") {
            Value::Regex(pattern) => cx.compile(pattern).is_some_and(|pattern| pattern.is_match(&name)),
            _ => name.starts_with('.'),
        }
    }
}

fn is_hooks(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.replace(['_', '.'], "") == "autohooks"
}
