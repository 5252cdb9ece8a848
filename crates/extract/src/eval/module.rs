//! Modules. One is parsed when a name is looked for in it, and run when one of its values is first needed.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use oxc_ast::ast::{self, Declaration, ExportDefaultDeclarationKind, ImportDeclarationSpecifier, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evaluator, Scope, Value, nesting};
use crate::comments;
use crate::project::Target;

/// The variable that holds `export default`. No identifier can have this name.
pub(super) const DEFAULT: &str = "default";

pub struct Module<'a> {
    pub path: PathBuf,
    pub program: &'a ast::Program<'a>,
    links: Links<'a>,
    scope: OnceCell<&'a Scope<'a>>,
    has_run: Cell<bool>,
    /// CommonJS's `module`, once the code has asked for it.
    pub(super) common_js: OnceCell<Value<'a>>,
    /// The global object, as this module reaches it.
    pub(super) globals: OnceCell<Value<'a>>,
    dependencies: RefCell<FxHashMap<&'a str, Value<'a>>>,
    line_starts: OnceCell<Vec<usize>>,
}

/// A module's imports and exports.
#[derive(Default)]
struct Links<'a> {
    imports: FxHashMap<&'a str, Link<'a>>,
    exports: IndexMap<&'a str, Link<'a>>,
    /// The specifiers of `export * from`.
    stars: Vec<&'a str>,
    /// Whether it does more than import and export.
    has_effects: bool,
}

#[derive(Clone, Copy)]
enum Link<'a> {
    Local(&'a str),
    Named { specifier: &'a str, name: &'a str },
    Whole { specifier: &'a str },
}

/// The exports that one search has asked for, by the module's address and the name.
type Seen<'a> = FxHashSet<(usize, &'a str)>;

/// Where a chain of imports and exports ends.
pub(super) enum Origin<'a> {
    Declared(&'a Module<'a>, &'a str),
    Value(Value<'a>),
}

/// A place in the source.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub module: &'a Module<'a>,
    pub span: Span,
}

impl<'a> Site<'a> {
    pub fn source(self) -> &'a str {
        self.span.source_text(self.module.program.source_text)
    }

    pub fn line(self) -> usize {
        let text = self.module.program.source_text;
        let starts = self.module.line_starts.get_or_init(|| text.match_indices('\n').map(|(at, _)| at + 1).collect());
        starts.partition_point(|&start| start <= self.span.start as usize) + 1
    }

    /// The comment above it or at the end of its line.
    pub fn comment(self) -> Option<String> {
        comments::around(self.module.program, self.span)
    }

    /// The comment above the line that it starts on.
    pub fn comment_above_line(self) -> Option<String> {
        comments::above(self.module.program, comments::line_start(self.module.program.source_text, self.span.start))
    }

    /// The comment that ends its line, if it has just one line.
    pub fn comment_beside(self) -> Option<String> {
        let program = self.module.program;
        comments::after(program, self.span.end).filter(|_| !self.span.source_text(program.source_text).contains('\n'))
    }

    /// Equal for the same place.
    pub fn key(self) -> (usize, u32) {
        (std::ptr::from_ref(self.module).addr(), self.span.start)
    }
}

impl<'a> Module<'a> {
    /// The place where it begins.
    pub fn site(&'a self) -> Site<'a> {
        Site { module: self, span: Span::default() }
    }

    /// The statement that exports `name`, or the part of it that does.
    pub fn export_site(&'a self, name: &str) -> Site<'a> {
        let among =
            |all: &[ast::ExportSpecifier<'a>]| all.iter().find(|it| it.exported.name() == name).map(|it| it.span);
        let span = self.program.body.iter().find_map(|statement| match statement {
            Statement::ExportDeclaration(export) => {
                declared_names(&export.declaration).contains(&name).then_some(export.span)
            }
            Statement::ExportDefaultDeclaration(export) => (name == DEFAULT).then_some(export.span),
            Statement::ExportNamedDeclaration(export) => among(&export.specifiers),
            Statement::ExportFromDeclaration(export) => among(&export.specifiers),
            _ => None,
        });
        Site { module: self, span: span.unwrap_or_default() }
    }
}

impl<'a> Evaluator<'a> {
    pub fn load(&self, path: &Path) -> &'a Module<'a> {
        if let Some(module) = self.modules.borrow().get(path) {
            return module;
        }
        let (program, fault) = self.parse(path);
        let module = &*self.heap.modules.alloc(Module {
            path: path.to_owned(),
            program,
            links: Links::of(program),
            scope: OnceCell::new(),
            has_run: Cell::new(false),
            common_js: OnceCell::new(),
            globals: OnceCell::new(),
            dependencies: RefCell::default(),
            line_starts: OnceCell::new(),
        });
        if let Some((line, reason)) = fault {
            self.syntax_errors.borrow_mut().insert(crate::Gap { file: self.project.relative(path), line, reason });
        }
        self.modules.borrow_mut().insert(path.to_owned(), module);
        module
    }

    /// The modules that have been parsed, in the order of their paths.
    pub fn modules(&self) -> Vec<&'a Module<'a>> {
        let mut modules: Vec<_> = self.modules.borrow().values().copied().collect();
        modules.sort_by_key(|module| &module.path);
        modules
    }

    /// What `require` gives for a dependency.
    pub fn required(&self, dependency: Value<'a>) -> Value<'a> {
        let Value::Module(module) = dependency else { return dependency };
        self.run(module);
        match module.common_js.get() {
            Some(common_js) if module.links.exports.is_empty() => self.member(*common_js, "exports"),
            _ if module.path.extension().is_some_and(|it| it == "json") => self.export(module, DEFAULT),
            _ => dependency,
        }
    }

    /// As much of the file as parses, with the line and description of its first fault.
    fn parse(&self, path: &Path) -> (&'a ast::Program<'a>, Option<(usize, String)>) {
        let name = path.to_string_lossy().to_lowercase();
        let (text, fault) = match self.project.text(path) {
            Ok(text) if let Some(reason) = nesting::refusal(&text) => ("", Some(reason)),
            Ok(text) if name.ends_with(".json") => (self.text(&format!("export default {text}")), None),
            Ok(text) => (self.text(&text), None),
            Err(error) => ("", Some(format!("cannot be read: {error}"))),
        };
        let kind = SourceType::from_path(&name).unwrap_or(SourceType::mjs());
        let options =
            ParseOptions { preserve_parens: false, allow_return_outside_function: true, ..ParseOptions::default() };
        let kind = if kind.is_javascript() { kind.with_jsx(true) } else { kind };
        let parsed = Parser::new(self.allocator, text, kind).with_options(options).parse();
        let syntax_error = parsed.diagnostics.errors().next().map(|error| {
            let offset = error.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0);
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            (line, format!("syntax error: {}", error.message.escape_debug().to_string().replace("\\'", "'")))
        });
        (self.alloc(parsed.program), fault.map(|reason| (1, reason)).or(syntax_error))
    }

    /// The top-level scope, with its functions and types but not yet its variables.
    pub(super) fn top_scope(&self, module: &'a Module<'a>) -> &'a Scope<'a> {
        module.scope.get_or_init(|| {
            let scope = self.scope(module, None);
            self.apart(scope.site(module.program.span), || self.hoist(&module.program.body, scope));
            scope
        })
    }

    pub fn run(&self, module: &'a Module<'a>) {
        if module.has_run.replace(true) {
            return;
        }
        let scope = self.top_scope(module);
        for statement in &module.program.body {
            if let Statement::ImportDeclaration(import) = statement
                && import.specifiers.as_ref().is_none_or(|specifiers| specifiers.is_empty())
            {
                self.run_for_effect(self.dependency(module, import.source.value.as_str()));
            }
        }
        for statement in &module.program.body {
            self.apart(scope.site(statement.span()), || self.execute(statement, scope, &mut Vec::new()));
        }
    }

    /// Runs a module that is wanted for what it does, and so also those that it re-exports.
    pub fn run_for_effect(&self, module: Value<'a>) {
        let Value::Module(module) = module else { return };
        if module.has_run.get() {
            return;
        }
        self.run(module);
        let named = module.links.exports.values().filter_map(|link| match link {
            Link::Named { specifier, .. } | Link::Whole { specifier } => Some(specifier),
            Link::Local(_) => None,
        });
        for specifier in named.chain(&module.links.stars) {
            self.run_for_effect(self.dependency(module, specifier));
        }
    }

    /// The [`Value::Module`] or the package that `specifier` names.
    pub(super) fn dependency(&self, importer: &'a Module<'a>, specifier: &'a str) -> Value<'a> {
        if let Some(known) = importer.dependencies.borrow().get(specifier) {
            return *known;
        }
        let value = if self.is_replaced(specifier) {
            self.package(specifier, importer)
        } else {
            match self.project.resolve(&importer.path, specifier) {
                Target::File(path) => Value::Module(self.load(&path)),
                Target::Package(name) => self.package(self.text(&name), importer),
            }
        };
        importer.dependencies.borrow_mut().insert(specifier, value);
        value
    }

    pub(super) fn imported(&self, module: &'a Module<'a>, name: &str) -> Option<Value<'a>> {
        self.import_origin(module, name).map(|origin| self.value_at(origin))
    }

    pub fn export(&self, module: &'a Module<'a>, name: &'a str) -> Value<'a> {
        self.value_at(self.export_origin(module, name))
    }

    /// The names that a module exports.
    pub fn export_names(&self, module: &'a Module<'a>) -> Vec<&'a str> {
        let mut modules = vec![module];
        let mut names = Vec::new();
        let mut next = 0;
        while let Some(&module) = modules.get(next) {
            names.extend(module.links.exports.keys().filter(|name| next == 0 || **name != DEFAULT));
            for star in &module.links.stars {
                if let Value::Module(other) = self.dependency(module, star)
                    && !modules.iter().any(|seen| std::ptr::eq(*seen, other))
                {
                    modules.push(other);
                }
            }
            next += 1;
        }
        names
    }

    /// What the module itself declares and exports.
    pub fn own_exports(&self, module: &'a Module<'a>) -> Vec<Value<'a>> {
        let scope = self.top_scope(module);
        let local = |link: &Link<'a>| if let Link::Local(name) = link { self.own_variable(scope, name) } else { None };
        let common_js = module.common_js.get().map(|it| self.member(*it, "exports"));
        let parts = common_js.filter(|it| matches!(it, Value::Object(_))).into_iter().flat_map(|it| self.entries(it).0);
        module.links.exports.values().filter_map(local).chain(common_js).chain(parts.map(|(_, it)| it.value)).collect()
    }

    fn value_at(&self, origin: Origin<'a>) -> Value<'a> {
        match origin {
            Origin::Value(value) => value,
            Origin::Declared(module, name) => {
                self.run(module);
                self.own_variable(self.top_scope(module), name).unwrap_or(Value::Unknown)
            }
        }
    }

    pub(super) fn import_origin(&self, module: &'a Module<'a>, name: &str) -> Option<Origin<'a>> {
        let link = *module.links.imports.get(name)?;
        Some(self.follow(module, link, &mut Seen::default()).unwrap_or(Origin::Value(Value::Unknown)))
    }

    pub(super) fn export_origin(&self, module: &'a Module<'a>, name: &'a str) -> Origin<'a> {
        self.find_export(module, name, &mut Seen::default()).unwrap_or(Origin::Value(Value::Unknown))
    }

    fn follow(&self, module: &'a Module<'a>, link: Link<'a>, seen: &mut Seen<'a>) -> Option<Origin<'a>> {
        match link {
            Link::Local(name) => match module.links.imports.get(name) {
                Some(&import) => self.follow(module, import, seen),
                None => Some(Origin::Declared(module, name)),
            },
            Link::Whole { specifier } => Some(Origin::Value(self.dependency(module, specifier))),
            Link::Named { specifier, name } => match self.dependency(module, specifier) {
                Value::Module(other) => self.find_export(other, name, seen),
                package => Some(Origin::Value(self.member(package, name))),
            },
        }
    }

    fn find_export(&self, module: &'a Module<'a>, name: &'a str, seen: &mut Seen<'a>) -> Option<Origin<'a>> {
        if !seen.insert((std::ptr::from_ref(module).addr(), name)) {
            return None;
        }
        let passes_on = !matches!(module.links.exports.get(name), Some(Link::Local(own)) if !module.links.imports.contains_key(own));
        if passes_on && module.links.has_effects {
            // It may add routes to the app that it passes on.
            self.run(module);
        }
        if let Some(&link) = module.links.exports.get(name) {
            return self.follow(module, link, seen);
        }
        if module.links.exports.is_empty() && module.links.stars.is_empty() {
            self.run(module);
            let exports = self.member(*module.common_js.get()?, "exports");
            let is_whole = name == DEFAULT && matches!(self.option(exports, DEFAULT), Value::Undefined);
            return Some(Origin::Value(if is_whole { exports } else { self.member(exports, name) }));
        }
        // A package might export any name, so it answers only when no file does.
        let mut from_package = None;
        for &specifier in &module.links.stars {
            match self.follow(module, Link::Named { specifier, name }, seen) {
                Some(origin @ Origin::Value(Value::Foreign(_))) => from_package = from_package.or(Some(origin)),
                Some(origin) => return Some(origin),
                None => {}
            }
        }
        from_package
    }
}

impl<'a> Links<'a> {
    fn of(program: &'a ast::Program<'a>) -> Self {
        let mut links = Self::default();
        for statement in &program.body {
            match statement {
                Statement::ImportDeclaration(import) => links.import(import),
                Statement::ExportDeclaration(export) => {
                    links.has_effects |= matches!(export.declaration, Declaration::VariableDeclaration(_));
                    links
                        .exports
                        .extend(declared_names(&export.declaration).into_iter().map(|name| (name, Link::Local(name))));
                }
                Statement::ExportNamedDeclaration(export) => {
                    for each in &export.specifiers {
                        links.exports.insert(each.exported.name().as_str(), Link::Local(each.local.name().as_str()));
                    }
                }
                Statement::ExportFromDeclaration(export) => {
                    for each in &export.specifiers {
                        let link =
                            Link::Named { specifier: export.source.value.as_str(), name: each.local.name().as_str() };
                        links.exports.insert(each.exported.name().as_str(), link);
                    }
                }
                Statement::ExportAllDeclaration(export) => {
                    let specifier = export.source.value.as_str();
                    match &export.exported {
                        Some(name) => _ = links.exports.insert(name.name().as_str(), Link::Whole { specifier }),
                        None => links.stars.push(specifier),
                    }
                }
                Statement::ExportDefaultDeclaration(export) => {
                    let id = match &export.declaration {
                        ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
                        ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
                        _ => None,
                    };
                    links.exports.insert(DEFAULT, Link::Local(id.map_or(DEFAULT, |id| id.name.as_str())));
                }
                _ => links.has_effects = true,
            }
        }
        links
    }

    fn import(&mut self, import: &'a ast::ImportDeclaration<'a>) {
        let specifier = import.source.value.as_str();
        self.has_effects |= import.specifiers.is_none();
        for each in import.specifiers.iter().flatten() {
            let link = match each {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    Link::Named { specifier, name: named.imported.name().as_str() }
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Link::Named { specifier, name: DEFAULT },
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => Link::Whole { specifier },
            };
            self.imports.insert(each.local().name.as_str(), link);
        }
    }
}

fn declared_names<'a>(declaration: &'a Declaration<'a>) -> Vec<&'a str> {
    let ids = match declaration {
        Declaration::VariableDeclaration(variables) => {
            variables.declarations.iter().flat_map(|each| each.id.get_binding_identifiers()).collect()
        }
        Declaration::TSNamespaceDeclaration(namespace) => vec![&namespace.id],
        other => Vec::from_iter(other.id()),
    };
    ids.iter().map(|id| id.name.as_str()).collect()
}
