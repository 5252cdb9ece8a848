//! The files of a project. All reading happens here, and never inside `node_modules`, so that a fresh checkout gives
//! the same document as a working copy.

mod packages;
mod resolve;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

pub use resolve::{Target, source_file};

use crate::{Error, Gap};

/// In the order that an import without an extension tries them.
const EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
/// Source files larger than this are generated, and are refused.
const MAX_FILE_BYTES: u64 = 16 << 20;
/// Folders that hold no source of the API, wherever they are.
const NEVER_SOURCE: &[&str] = &["node_modules", "__tests__", "__mocks__", "__fixtures__"];
/// Folders that hold none when they are at the top of a package. Deeper down, `build` may well be a route.
const NOT_SOURCE_AT_TOP: &[&str] =
    &["dist", "build", "out", "coverage", "target", "vendor", "test", "tests", "e2e", "examples", "fixtures"];
const ENTRY_NAMES: &[&str] = &["index", "main", "server", "app", "worker"];

/// A file that evaluation starts from.
pub struct Start {
    pub path: PathBuf,
    pub role: Role,
}

/// Why a file is started from, strongest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The user named it.
    Named,
    /// Its name, or its package, says that the program begins there.
    Entry,
    /// It mentions a framework.
    Mention,
}

/// A source folder or entry file, with the workspace around it.
pub struct Project {
    source: PathBuf,
    /// What reported paths are relative to.
    base: PathBuf,
    read: RefCell<BTreeSet<PathBuf>>,
    configs: RefCell<FxHashMap<PathBuf, Option<Rc<Json>>>>,
    broken_configs: RefCell<Vec<Gap>>,
    aliases: RefCell<FxHashMap<PathBuf, Rc<resolve::Aliases>>>,
    /// Whether each folder is the top of a repository. Every import asks.
    repositories: RefCell<FxHashMap<PathBuf, bool>>,
    /// What each relative import has led to. Hundreds of files import the same few folders.
    source_files: RefCell<FxHashMap<PathBuf, Option<PathBuf>>>,
    workspace: OnceCell<FxHashMap<String, PathBuf>>,
}

impl Project {
    pub fn open(given: &Path) -> Result<Self, Error> {
        let unreadable = |cause| Error::Io { path: given.into(), cause };
        let source = given.canonicalize().map_err(unreadable)?;
        let base = if source.is_dir() {
            given.read_dir().map_err(unreadable)?;
            &source
        } else if is_script(&source) {
            let package = up_to(&source, is_repository).find(|folder| is_package(folder));
            package.or(source.parent()).unwrap_or(&source)
        } else {
            return Err(Error::NotSource(given.to_owned()));
        };
        Ok(Self {
            base: base.to_owned(),
            source,
            read: RefCell::default(),
            configs: RefCell::default(),
            broken_configs: RefCell::default(),
            aliases: RefCell::default(),
            repositories: RefCell::default(),
            source_files: RefCell::default(),
            workspace: OnceCell::new(),
        })
    }

    /// The entry file, or else the folder's likely entries followed by the other files that `mentions` accepts.
    pub fn starts(&self, mentions: &dyn Fn(&Path, &str) -> bool) -> Vec<Start> {
        if !self.source.is_dir() {
            return vec![Start { path: self.source.clone(), role: Role::Named }];
        }
        let mut starts = Vec::new();
        walk(&self.source, usize::MAX, &mut |path| {
            if !is_script(path) || is_test_or_declaration(path) {
                return;
            }
            let role = if self.is_entry(path) {
                Role::Entry
            } else if self.text(path).is_ok_and(|text| mentions(path, &text)) {
                Role::Mention
            } else {
                return;
            };
            starts.push(Start { path: path.to_owned(), role });
        });
        starts.sort_by_key(|start| start.role);
        starts
    }

    /// The files whose name `accepts`, in the source's package and a few folders down.
    pub fn files_near_top(&self, accepts: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        self.files_within(3, accepts)
    }

    /// The files of the source's package whose name `accepts`, down to `depth` folders.
    pub fn files_within(&self, depth: usize, accepts: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let mut files = Vec::new();
        walk(&self.base, depth, &mut |path| {
            files
                .extend(path.file_name().is_some_and(|name| accepts(&name.to_string_lossy())).then(|| path.to_owned()));
        });
        files
    }

    /// Whether `path` is part of the source's workspace. The program is not followed anywhere else.
    pub fn holds(&self, path: &Path) -> bool {
        let path = join(Path::new(""), &path.to_string_lossy());
        let tops = self.package_folder_of(&self.base).into_iter().chain([self.workspace_top()]);
        tops.into_iter().any(|top| path.starts_with(top)) && path.exists()
    }

    /// What a folder of the workspace holds, in the order of the names.
    pub fn children(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let entries = std::fs::read_dir(Some(folder).filter(|folder| self.holds(folder))?).ok()?;
        let mut children: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        children
            .retain(|child| !is_test_or_declaration(child) && !NEVER_SOURCE.iter().any(|name| child.ends_with(name)));
        children.sort();
        Some(children)
    }

    /// The folder of the package that holds `file`.
    pub fn package_folder_of<'p>(&self, file: &'p Path) -> Option<&'p Path> {
        self.ancestors(file).find(|folder| is_package(folder))
    }

    /// `path` and the folders above it, as far as the top of its repository.
    fn ancestors<'p>(&self, path: &'p Path) -> std::vec::IntoIter<&'p Path> {
        let is_top = |folder: &Path| {
            let known = self.repositories.borrow().get(folder).copied();
            known.unwrap_or_else(|| {
                *self.repositories.borrow_mut().entry(folder.to_owned()).or_insert(is_repository(folder))
            })
        };
        up_to(path, is_top).collect::<Vec<_>>().into_iter()
    }

    fn is_entry(&self, path: &Path) -> bool {
        let (Some(folder), Some(stem)) = (path.parent(), path.file_stem()) else { return false };
        let is_top = |folder: &Path| folder == self.source || self.manifest(folder).is_some();
        ENTRY_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name))
            && (is_top(folder) || folder.ends_with("src") && folder.parent().is_some_and(is_top))
    }

    /// A file's text, with every line ending as `\n`.
    pub fn text(&self, path: &Path) -> io::Result<String> {
        self.read.borrow_mut().insert(path.to_owned());
        if std::fs::metadata(path)?.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is larger than {} MB", MAX_FILE_BYTES >> 20)));
        }
        let bytes = std::fs::read(path)?;
        let mut text =
            String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
        Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
    }

    /// A JSON file that may have comments, if it is there and well-formed.
    fn config(&self, path: PathBuf) -> Option<Rc<Json>> {
        let mut configs = self.configs.borrow_mut();
        let config = configs.entry(path).or_insert_with_key(|path| {
            let mut text = path.is_file().then(|| self.text(path).ok())??;
            // What cannot be stripped is left for the parser to describe.
            _ = json_strip_comments::strip(&mut text);
            let parsed = serde_json::from_str(&text).inspect_err(|error| {
                // Other packages of a workspace may hold templates that are not JSON, and do no harm.
                if !text.trim().is_empty()
                    && (!path.ends_with("package.json") || path.parent().is_some_and(|it| self.base.starts_with(it)))
                {
                    let reason = format!("syntax error: {error}");
                    self.broken_configs.borrow_mut().push(Gap {
                        file: self.relative(path),
                        line: error.line(),
                        reason,
                    });
                }
            });
            parsed.ok().map(Rc::new)
        });
        config.clone()
    }

    /// Syntax errors in the files that decide what imports mean.
    pub fn broken_configs(&self) -> Vec<Gap> {
        self.broken_configs.take()
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        self.read.borrow().iter().cloned().collect()
    }

    /// `path` as reports show it.
    pub fn relative(&self, path: &Path) -> String {
        let shared = self.base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = self.base.components().skip(shared).map(|_| "..".into());
        let down = path.components().skip(shared).map(|name| name.as_os_str().to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/")
    }
}

pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn is_package(folder: &Path) -> bool {
    packages::MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

fn is_test_or_declaration(path: &Path) -> bool {
    let kind = path.file_stem().map(Path::new).and_then(Path::extension);
    kind.is_some_and(|kind| ["test", "spec", "e2e", "bench", "stories", "d", "min"].iter().any(|known| kind == *known))
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// `path` and the folders above it, up to the first that `is_top`.
fn up_to(path: &Path, is_top: impl Fn(&Path) -> bool) -> impl Iterator<Item = &Path> {
    std::iter::successors(Some(path), move |folder| folder.parent().filter(|_| !is_top(folder)))
}

/// Visits files in the order of their names. Links to folders are not followed, so it ends.
fn walk(folder: &Path, depth: usize, visit: &mut dyn FnMut(&Path)) {
    let mut entries: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_cached_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            visit(&entry.path());
        } else if !(depth == 0
            || name.starts_with('.') && name != ".well-known"
            || NEVER_SOURCE.contains(&&*name)
            || NOT_SOURCE_AT_TOP.contains(&&*name) && is_package(folder))
        {
            walk(&entry.path(), depth - 1, visit);
        }
    }
}

/// Joins without leaving `.` or `..` in the result, so that one file has one path.
pub fn join(folder: &Path, relative: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for component in Path::new(relative).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = path.pop(),
            name => path.push(name),
        }
    }
    path
}
