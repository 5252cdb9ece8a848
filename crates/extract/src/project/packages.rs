//! Manifests: the packages of a workspace, and the versions that they ask for.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::resolve::{source_file, strings, targets};
use super::{Project, join, walk};

pub(super) const MANIFESTS: [&str; 3] = ["package.json", "deno.json", "deno.jsonc"];
const BUILD_FOLDERS: &[&str] = &["dist", "build", "lib", "out", "esm", "cjs", "types"];
/// How far below the top of a workspace its packages are looked for.
const PACKAGE_DEPTH: usize = 4;

impl Project {
    pub(super) fn manifest(&self, folder: &Path) -> Option<Rc<Json>> {
        MANIFESTS.iter().find_map(|name| self.config(folder.join(name)))
    }

    /// The manifest of the package that holds `file`.
    pub fn package_of(&self, file: &Path) -> Option<Rc<Json>> {
        self.ancestors(file.parent()?).find_map(|folder| self.manifest(folder))
    }

    /// Whether a manifest above `file` lists `package`.
    pub fn depends_on(&self, file: &Path, package: &str) -> bool {
        self.ancestors(file)
            .filter_map(|folder| self.manifest(folder))
            .any(|it| dependency_tables(&it).any(|table| !table[package].is_null()))
    }

    /// [`Self::depends_on`], or else whether the manifest lists no dependency at all.
    pub fn may_depend_on(&self, file: &Path, package: &str) -> bool {
        self.depends_on(file, package)
            || self.package_of(file).is_none_or(|it| dependency_tables(&it).all(Json::is_null))
    }

    /// The major version of `package` that `file` gets, if a manifest or a workspace catalog says.
    pub fn major_version(&self, file: &Path, package: &str) -> Option<u32> {
        self.ancestors(file.parent()?).find_map(|folder| {
            let in_manifest = self.manifest(folder).and_then(|manifest| {
                let catalogs = [&manifest["catalog"], &manifest["workspaces"]["catalog"], &manifest["imports"]];
                dependency_tables(&manifest).chain(catalogs).find_map(|table| major(table[package].as_str()?))
            });
            in_manifest.or_else(|| {
                let catalog = Some(folder.join("pnpm-workspace.yaml")).filter(|path| path.is_file())?;
                self.text(&catalog).ok()?.lines().find_map(|line| {
                    let (name, range) = line.split_once(':')?;
                    major(range).filter(|_| name.trim_matches([' ', '"', '\'']) == package)
                })
            })
        })
    }

    /// Resolves through a manifest's `imports`, or into a package of the workspace.
    pub(super) fn in_packages(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        let imported = self.ancestors(folder).find_map(|home| {
            targets(&self.manifest(home)?["imports"], specifier).iter().find_map(|target| unbuilt(home, target))
        });
        imported.or_else(|| {
            let (home, rest) = self.package_folder(folder, specifier)?;
            let manifest = self.manifest(&home)?;
            let mut offers = targets(&manifest["exports"], format!("./{rest}").trim_end_matches('/'));
            if rest.is_empty() {
                let has_subpaths =
                    manifest["exports"].as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('.')));
                let fields =
                    ["exports", "source", "module", "main", "types"].into_iter().skip(usize::from(has_subpaths));
                offers.extend(fields.flat_map(|field| strings(&manifest[field])).map(str::to_owned));
            }
            offers.extend([format!("src/{rest}"), rest.to_owned()]);
            offers.iter().find_map(|target| unbuilt(&home, target))
        })
    }

    /// The folder of the local package that `specifier` begins with, and the rest of the specifier.
    pub(super) fn package_folder<'s>(&self, folder: &Path, specifier: &'s str) -> Option<(PathBuf, &'s str)> {
        let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        let (name, rest) = slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]));
        let member = self.workspace.get_or_init(|| self.workspace_members()).get(name).cloned();
        let home = member.or_else(|| {
            let (home, manifest) = self.ancestors(folder).find_map(|home| Some((home, self.manifest(home)?)))?;
            let range = dependency_tables(&manifest).find_map(|table| table[name].as_str())?;
            Some(join(home, range.strip_prefix("file:").or(range.strip_prefix("link:"))?))
        });
        Some((home?, rest))
    }

    pub(super) fn workspace_top(&self) -> &Path {
        let is_top = |folder: &&Path| {
            ["pnpm-workspace.yaml", "lerna.json", "rush.json"].iter().any(|name| folder.join(name).is_file())
                || self.manifest(folder).is_some_and(|top| top.get("workspaces").or(top.get("workspace")).is_some())
        };
        self.ancestors(&self.base).find(is_top).unwrap_or(&self.base)
    }

    /// The text of every file in the workspace that has this extension.
    pub fn workspace_texts(&self, extension: &str) -> Vec<String> {
        let mut texts = Vec::new();
        walk(self.workspace_top(), usize::MAX, &mut |path| {
            if path.extension().is_some_and(|found| found == extension) {
                texts.extend(self.text(path));
            }
        });
        texts
    }

    fn workspace_members(&self) -> FxHashMap<String, PathBuf> {
        let mut members = FxHashMap::default();
        walk(self.workspace_top(), PACKAGE_DEPTH, &mut |path| {
            if MANIFESTS.iter().any(|name| path.ends_with(name))
                && let (Some(manifest), Some(folder)) = (self.config(path.to_owned()), path.parent())
                && let Some(name) = manifest["name"].as_str()
            {
                members.entry(name.to_owned()).or_insert_with(|| folder.to_owned());
            }
        });
        members
    }
}

fn dependency_tables(manifest: &Json) -> impl Iterator<Item = &Json> {
    ["dependencies", "devDependencies", "peerDependencies"].into_iter().map(|table| &manifest[table])
}

fn major(range: &str) -> Option<u32> {
    let version = range.rsplit('@').next()?.trim_start_matches([' ', '"', '\'', '^', '~', '=', 'v']);
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The source that a package's file is built from. Build output itself is never read: a checkout does not have it.
fn unbuilt(package: &Path, target: &str) -> Option<PathBuf> {
    let target = target.trim_start_matches("./");
    let target = [".d.ts", ".d.mts", ".d.cts"].iter().find_map(|end| target.strip_suffix(end)).unwrap_or(target);
    let mut rest = target;
    while let Some((_, inner)) = rest.split_once('/').filter(|(folder, _)| BUILD_FOLDERS.contains(folder)) {
        rest = inner;
        if let Some(file) = [&package.join("src"), package].iter().find_map(|root| source_file(&join(root, rest))) {
            return Some(file);
        }
    }
    source_file(&join(package, target)).filter(|_| !target.starts_with("dist/"))
}
