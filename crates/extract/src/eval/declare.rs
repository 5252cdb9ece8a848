//! Declarations and patterns, and the comments that go with them.

use oxc_ast::ast::{self, BindingPattern, Declaration, ExportDefaultDeclarationKind, Expression, Statement};
use oxc_span::{GetSpan, Span};

use super::module::DEFAULT;
use super::schema::Schema;
use super::scope::Variable;
use super::value::Code;
use super::{Evaluator, Function, Property, Scope, Site, Value};

/// How a pattern's variables are declared.
#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub is_mutable: bool,
    pub stated: Option<&'a Schema<'a>>,
}

impl Binding<'_> {
    pub const CONSTANT: Self = Self { is_mutable: false, stated: None };
}

pub(super) fn declaration_in<'a>(statement: &'a Statement<'a>) -> Option<&'a Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        other => other.as_declaration(),
    }
}

impl<'a> Evaluator<'a> {
    /// Declares the functions and types of a block, which can be used above the place where they are written.
    pub(super) fn hoist(&self, body: &'a [Statement<'a>], scope: &'a Scope<'a>) {
        for statement in body {
            let function = match (statement, declaration_in(statement)) {
                (_, Some(Declaration::FunctionDeclaration(function))) => function,
                (_, Some(other)) => {
                    self.declare_type(other, statement.span(), scope);
                    continue;
                }
                (Statement::ExportDefaultDeclaration(export), _) => match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) => function,
                    _ => continue,
                },
                _ => continue,
            };
            if function.body.is_some() {
                let name = function.id.as_ref().map_or(DEFAULT, |id| id.name.as_str());
                let value = self.closure(Code::Plain(function), scope);
                self.define(scope, name, self.labelled(value, name, scope.site(statement.span())));
            }
        }
    }

    /// `span` is that of the whole statement, with any `export`.
    pub(super) fn declare(&self, declaration: &'a Declaration<'a>, span: Span, scope: &'a Scope<'a>) {
        match declaration {
            Declaration::VariableDeclaration(variables) if !variables.declare => {
                self.declare_variables(variables, span, scope)
            }
            Declaration::TSImportEqualsDeclaration(import) => {
                if let ast::TSModuleReference::ExternalModuleReference(module) = &import.module_reference {
                    let dependency = self.dependency(scope.module, module.expression.value.as_str());
                    self.define(scope, import.id.name.as_str(), self.required(dependency));
                }
            }
            Declaration::ClassDeclaration(class) => self.declare_class(class, scope),
            Declaration::TSEnumDeclaration(declaration) => self.declare_enum(declaration, span, scope),
            Declaration::TSNamespaceDeclaration(namespace) if !namespace.declare => {
                let ast::TSNamespaceDeclarationBody::TSModuleBlock(block) = &namespace.body else { return };
                let name = namespace.id.name.as_str();
                let inner = match self.own_variable(scope, name) {
                    Some(Value::Namespace(earlier)) => earlier,
                    Some(_) => return,
                    None => self.inner(scope),
                };
                self.define(scope, name, Value::Namespace(inner));
                self.execute_all(&block.body, inner, &mut Vec::new());
            }
            _ => {}
        }
    }

    pub(super) fn declare_default(&self, export: &'a ast::ExportDefaultDeclaration<'a>, scope: &'a Scope<'a>) {
        if let ExportDefaultDeclarationKind::ClassDeclaration(class) = &export.declaration {
            self.declare_class(class, scope);
        } else if let Some(expression) = export.declaration.as_expression() {
            self.define(scope, DEFAULT, self.evaluate(expression, scope));
        }
    }

    fn declare_class(&self, class: &'a ast::Class<'a>, scope: &'a Scope<'a>) {
        self.define(scope, class.id.as_ref().map_or(DEFAULT, |id| id.name.as_str()), self.class(class, scope));
    }

    pub(super) fn declare_variables(
        &self,
        variables: &'a ast::VariableDeclaration<'a>,
        span: Span,
        scope: &'a Scope<'a>,
    ) {
        for each in &variables.declarations {
            let stated = self.annotation(each.type_annotation.as_deref(), scope);
            let mut value = each.init.as_ref().map_or(Value::Undefined, |init| self.evaluate(init, scope));
            value = self.annotated(value, stated);
            if let (BindingPattern::BindingIdentifier(id), Some(init), false) =
                (&each.id, &each.init, self.now().serving)
            {
                value = self.labelled(value, id.name.as_str(), scope.site(span));
                self.explain_members(value, self.members_written(init, scope));
            }
            self.bind(&each.id, value, Binding { is_mutable: !variables.kind.is_const(), stated }, scope);
        }
    }

    fn declare_enum(&self, declaration: &'a ast::TSEnumDeclaration<'a>, span: Span, scope: &'a Scope<'a>) {
        let (object, inner) = (self.object([]), self.inner(scope));
        let mut previous = Value::Number(-1.0);
        let mut members = Vec::new();
        for member in &declaration.body.members {
            let name = member.id.static_name().as_str();
            previous = match &member.initializer {
                Some(initializer) => self.evaluate(initializer, inner),
                None => previous.as_number().map_or(Value::NUMBER, |number| Value::Number(number + 1.0)),
            };
            self.define(inner, name, previous);
            object.properties.borrow_mut().insert(name, previous.into());
            members.push((previous, scope.site(member.span)));
        }
        let name = declaration.id.name.as_str();
        let value = self.labelled(Value::Object(object), name, scope.site(span));
        self.explain_members(value, members);
        self.define(scope, name, value);
    }

    /// Gives a value the name and the comment of the declaration that holds it.
    pub(super) fn labelled(&self, value: Value<'a>, name: &'a str, site: Site<'a>) -> Value<'a> {
        let comment = || site.comment().map(|comment| self.text(&comment));
        match value {
            Value::Function(function) => Value::Function(self.alloc(Function {
                name: Some(name),
                comment: comment().or(function.comment),
                ..*function
            })),
            Value::Schema(schema) => self.schema(schema.declared_as(self, name, comment())),
            other => {
                if let Some(notes) = other.notes().filter(|notes| notes.comment.get().is_none()) {
                    notes.comment.set(comment());
                }
                other
            }
        }
    }

    /// [`Self::labelled`] for a function that setup puts in a property, as in `exports.list = …`.
    pub(super) fn labelled_function(&self, value: Value<'a>, name: Option<&'a str>, site: Site<'a>) -> Value<'a> {
        match (value, name) {
            (Value::Function(_), Some(name)) if !self.now().serving && name != "exports" => {
                self.labelled(value, name, site)
            }
            _ => value,
        }
    }

    /// The strings that an array or object literal lists, each with its place.
    pub(super) fn members_written(
        &self,
        literal: &'a Expression<'a>,
        scope: &'a Scope<'a>,
    ) -> Vec<(Value<'a>, Site<'a>)> {
        let member = |expression: Option<&'a Expression<'a>>, span| match expression? {
            Expression::StringLiteral(text) => Some((Value::Str(text.value.as_str()), scope.site(span))),
            _ => None,
        };
        match literal.get_inner_expression() {
            Expression::ArrayExpression(array) => {
                array.elements.iter().map_while(|each| member(each.as_expression(), each.span())).collect()
            }
            Expression::ObjectExpression(object) => {
                let members =
                    object.properties.iter().map(|each| member(each.as_property().map(|it| &it.value), each.span()));
                members.collect::<Option<_>>().unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// Adds the comments on a constant's members to the comment on the constant.
    pub(super) fn explain_members(&self, constant: Value<'a>, members: Vec<(Value<'a>, Site<'a>)>) {
        let Some(notes) = constant.notes() else { return };
        let explained = members
            .into_iter()
            .filter_map(|(value, site)| Some(format!("{1}: {0}", site.comment()?, value.to_text()?)));
        let lines: Vec<_> = explained.collect();
        if !lines.is_empty() {
            let whole = notes.comment.get().into_iter().chain(lines.iter().map(String::as_str));
            notes.comment.set(Some(self.text(&whole.collect::<Vec<_>>().join("\n"))));
        }
    }

    pub(super) fn bind(
        &self,
        pattern: &'a BindingPattern<'a>,
        value: Value<'a>,
        binding: Binding<'a>,
        scope: &'a Scope<'a>,
    ) {
        let part = Binding { stated: None, ..binding };
        match pattern {
            BindingPattern::BindingIdentifier(id) => {
                let variable =
                    Variable { value, born: self.now(), is_mutable: binding.is_mutable, stated: binding.stated };
                scope.variables.borrow_mut().insert(id.name.as_str(), variable);
            }
            BindingPattern::AssignmentPattern(pattern) => {
                self.bind(&pattern.left, self.or_default(value, &pattern.right, scope), binding, scope);
            }
            BindingPattern::ObjectPattern(pattern) => {
                let mut taken = Vec::new();
                for property in &pattern.properties {
                    let key = self.key(&property.key, scope);
                    self.bind(&property.value, key.map_or(Value::Unknown, |key| self.member(value, key)), part, scope);
                    taken.extend(key);
                }
                if let Some(rest) = &pattern.rest {
                    let others = self.object([]);
                    self.spread(others, value);
                    others.properties.borrow_mut().retain(|key, _: &mut Property<'a>| !taken.contains(key));
                    self.bind(&rest.argument, Value::Object(others), part, scope);
                }
            }
            BindingPattern::ArrayPattern(pattern) => {
                for (index, element) in pattern.elements.iter().enumerate() {
                    if let Some(element) = element {
                        self.bind(element, self.item(value, index), part, scope);
                    }
                }
                if let Some(rest) = &pattern.rest {
                    let (items, exact) = self.items(value);
                    let others = items.into_iter().skip(if exact { pattern.elements.len() } else { 0 }).collect();
                    self.bind(&rest.argument, self.array(others, exact), part, scope);
                }
            }
        }
    }

    pub(super) fn or_default(&self, value: Value<'a>, default: &'a Expression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match value {
            Value::Undefined => self.evaluate(default, scope),
            _ if value.is_opaque() => {
                let given = value.alternatives().iter().map(|&given| match given {
                    Value::Typed(schema) => {
                        Value::Typed(self.alloc(Schema { optional: false, ..*self.resolved(schema) }))
                    }
                    other => other,
                });
                let default = self.in_doubt(|| self.evaluate(default, scope));
                self.either(given.filter(|given| !matches!(given, Value::Undefined)).chain([default]))
            }
            _ => value,
        }
    }
}
