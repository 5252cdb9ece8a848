//! What a class declares: its decorators, fields and methods. They are evaluated only when a stand-in asks.

use oxc_ast::ast::{self, ClassElement, MethodDefinitionKind};

use super::schema::Schema;
use super::{Call, Class, Evaluator, Foreign, Scope, Site, Value};

/// A decorator from a package. One that the project defines is represented by those that it applies.
#[derive(Clone, Copy)]
pub struct Decorator<'a> {
    /// Its name, package and arguments.
    pub call: &'a Foreign<'a>,
    pub site: Site<'a>,
}

/// A field, a method or a parameter.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    /// In the order that they are written.
    pub decorators: &'a [Decorator<'a>],
    /// Its type, which for a method is that of its result.
    pub stated: Option<&'a Schema<'a>>,
    /// Marked with `?`.
    pub is_optional: bool,
    pub default: Option<Value<'a>>,
    pub parameters: &'a [Member<'a>],
    /// Includes the decorators.
    pub site: Site<'a>,
}

/// The decorators that a decorator of the project has applied to `target` so far.
pub(super) struct Application<'a> {
    target: Value<'a>,
    applied: Vec<Value<'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn class_decorators(&self, class: &'a Class<'a>) -> &'a [Decorator<'a>] {
        self.decorators(&class.node.decorators, class.scope)
    }

    /// The public fields that the class itself declares for its instances.
    pub fn fields(&self, class: &'a Class<'a>) -> Vec<Member<'a>> {
        let scope = class.scope;
        let field = |element: &'a ClassElement<'a>| {
            let ClassElement::PropertyDefinition(field) = element else { return None };
            let is_hidden = field.accessibility.is_some_and(|it| it != ast::TSAccessibility::Public);
            if field.r#static || is_hidden || field.key.is_private_identifier() {
                return None;
            }
            let site = scope.site(field.span);
            Some(Member {
                name: self.key(&field.key, scope)?,
                decorators: self.decorators(&field.decorators, scope),
                stated: self.annotation(field.type_annotation.as_deref(), scope),
                is_optional: field.optional,
                default: field.value.as_ref().map(|value| self.apart(site, || self.evaluate(value, scope))),
                parameters: &[],
                site,
            })
        };
        class.node.body.body.iter().filter_map(field).collect()
    }

    /// The methods that the class itself declares with a decorator.
    pub fn decorated_methods(&self, class: &'a Class<'a>) -> &'a [Member<'a>] {
        let scope = class.scope;
        let method = |element: &'a ClassElement<'a>| {
            let ClassElement::MethodDefinition(method) = element else { return None };
            if method.kind != MethodDefinitionKind::Method || method.decorators.is_empty() {
                return None;
            }
            Some(Member {
                name: self.key(&method.key, scope)?,
                decorators: self.decorators(&method.decorators, scope),
                stated: self.annotation(method.value.return_type.as_deref(), scope),
                is_optional: false,
                default: None,
                parameters: self
                    .slice(&method.value.params.items.iter().map(|it| self.parameter(it, scope)).collect::<Vec<_>>()),
                site: scope.site(method.span),
            })
        };
        self.slice(&class.node.body.body.iter().filter_map(method).collect::<Vec<_>>())
    }

    fn parameter(&self, parameter: &'a ast::FormalParameter<'a>, scope: &'a Scope<'a>) -> Member<'a> {
        let site = scope.site(parameter.span);
        Member {
            name: parameter.pattern.get_identifier_name().map_or("", |name| name.as_str()),
            decorators: self.decorators(&parameter.decorators, scope),
            stated: self.annotation(parameter.type_annotation.as_deref(), scope),
            is_optional: parameter.optional,
            default: parameter.initializer.as_ref().map(|value| self.apart(site, || self.evaluate(value, scope))),
            parameters: &[],
            site,
        }
    }

    fn decorators(&self, nodes: &'a [ast::Decorator<'a>], scope: &'a Scope<'a>) -> &'a [Decorator<'a>] {
        let mut found = Vec::new();
        for node in nodes {
            let site = scope.site(node.span);
            self.apart(site, || self.expand(self.evaluate(&node.expression, scope), site, &mut found));
        }
        self.slice(&found)
    }

    fn expand(&self, decorator: Value<'a>, site: Site<'a>, found: &mut Vec<Decorator<'a>>) {
        let parts = match decorator {
            Value::Foreign(Foreign { name: "applyDecorators", args: Some(parts), .. }) => parts.to_vec(),
            Value::Foreign(call) => return found.push(Decorator { call, site }),
            Value::Either(each) => each.to_vec(),
            Value::Function(_) => {
                let target = self.object([]);
                let target_value = Value::Object(target);
                target.rest.set(Some(Value::Unknown));
                let outer = self.application.replace(Some(Application { target: target_value, applied: Vec::new() }));
                let descriptor = Value::Object(self.object([("value", target_value)]));
                self.call(decorator, &Call::at(site, [target_value, Value::STRING, descriptor]));
                self.application.replace(outer).map(|it| it.applied).unwrap_or_default()
            }
            _ => return,
        };
        parts.into_iter().for_each(|part| _ = self.step(|| self.expand(part, site, found)));
    }

    /// Notes `ApiTags("a")(target)` within a decorator of the project.
    pub(super) fn note_application(&self, callee: &'a Foreign<'a>, call: &Call<'a>) {
        if let Some(application) = &mut *self.application.borrow_mut()
            && callee.args.is_some()
            && call.arg(0).is_same(application.target)
        {
            application.applied.push(Value::Foreign(callee));
        }
    }
}
