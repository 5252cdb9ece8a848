//! Classes and their instances.

use std::cell::Cell;

use oxc_ast::ast::{self, ClassElement, MethodDefinitionKind};

use super::schema::{Kind, Schema};
use super::value::Code;
use super::{Call, Evaluator, Function, Object, Property, Scope, Site, Value};

pub struct Class<'a> {
    pub(super) node: &'a ast::Class<'a>,
    /// Binds `super` to the parent class.
    pub(super) scope: &'a Scope<'a>,
    /// What it extends.
    pub parent: Option<Value<'a>>,
    methods: &'a Object<'a>,
    pub(super) statics: &'a Object<'a>,
    typical: Cell<Option<Value<'a>>>,
}

/// The variable that holds the class whose code is running.
const HOME: &str = "class";

impl<'a> Class<'a> {
    /// This class and those of the project that it extends.
    pub fn lineage(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |class| {
            if let Some(Value::Class(parent)) = class.parent { Some(parent) } else { None }
        })
    }

    /// Its methods, static ones included.
    pub fn functions(&self) -> Vec<(&'a str, &'a Function<'a>, bool)> {
        let of = |object: &Object<'a>, is_static| {
            let properties = object.properties.borrow();
            let functions = properties.iter().filter_map(|(name, property)| match property.value {
                Value::Function(function) if *name != "constructor" => Some((*name, function, is_static)),
                _ => None,
            });
            functions.collect::<Vec<_>>()
        };
        [of(self.statics, true), of(self.methods, false)].concat()
    }

    pub fn name(&self) -> Option<&'a str> {
        self.node.id.as_ref().map(|id| id.name.as_str())
    }

    pub fn site(&self) -> Site<'a> {
        self.scope.site(self.node.span)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn class(&self, node: &'a ast::Class<'a>, outer: &'a Scope<'a>) -> Value<'a> {
        let parent = node.heritage.as_ref().map(|heritage| self.evaluate(&heritage.expression, outer));
        let scope = self.inner(outer);
        self.capture(scope);
        let class = self.alloc(Class {
            node,
            scope,
            parent,
            methods: self.object([]),
            statics: self.object([]),
            typical: Cell::new(None),
        });
        let value = Value::Class(class);
        for name in [HOME, "this"].into_iter().chain(node.id.as_ref().map(|id| id.name.as_str())) {
            self.define(scope, name, value);
        }
        for element in &node.body.body {
            if let ClassElement::MethodDefinition(method) = element
                && method.kind != MethodDefinitionKind::Set
                && method.value.body.is_some()
                && let Some(name) = self.key(&method.key, scope)
            {
                let value =
                    self.labelled(self.closure(Code::Plain(&method.value), scope), name, scope.site(method.span));
                let property = Property { value, site: None, is_getter: method.kind == MethodDefinitionKind::Get };
                (if method.r#static { class.statics } else { class.methods })
                    .properties
                    .borrow_mut()
                    .insert(name, property);
            }
        }
        self.initialize_fields(class, class.statics, scope, true);
        value
    }

    fn initialize_fields(&self, class: &'a Class<'a>, object: &'a Object<'a>, scope: &'a Scope<'a>, statics: bool) {
        for element in &class.node.body.body {
            let ClassElement::PropertyDefinition(field) = element else { continue };
            let Some(name) = self.key(&field.key, scope).filter(|_| field.r#static == statics && !field.declare) else {
                continue;
            };
            let stated = self.annotation(field.type_annotation.as_deref(), scope);
            let value = match field.value.as_ref().map(|value| self.evaluate(value, scope)) {
                // `private static instance: App` is tested before it is set.
                None if statics => Value::Undefined,
                None if object.properties.borrow().contains_key(name) => continue,
                None => stated.map_or(Value::Unknown, Value::Typed),
                Some(value @ Value::Function(_)) => self.labelled(value, name, scope.site(field.span)),
                Some(value @ (Value::Number(_) | Value::Bool(_))) if !field.readonly && !statics => value.widened(),
                Some(value) => self.annotated(value, stated),
            };
            object.properties.borrow_mut().insert(name, value.into());
        }
    }

    pub(super) fn new_expression(&self, new: &'a ast::NewExpression<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let class = self.evaluate(&new.callee, scope);
        self.construct(class, &Call::at(scope.site(new.span), self.arguments(&new.arguments, scope)))
    }

    pub fn construct(&self, class: Value<'a>, call: &Call<'a>) -> Value<'a> {
        match class {
            Value::Class(own) => {
                let object = self.object([]);
                object.class.set(Some(class));
                self.step(|| self.initialize(own, object, call)).map_or(Value::Unknown, |()| Value::Object(object))
            }
            Value::Foreign(foreign) => {
                let known = self.ask(|it| it.construct(foreign, call)).or_else(|| self.construct_global(foreign, call));
                known.unwrap_or_else(|| self.call(class, call))
            }
            Value::Function(constructor) => {
                let object = self.object([]);
                object.rest.set(Some(self.member(class, "prototype")));
                let result = self.invoke(constructor, Value::Object(object), call);
                if matches!(result, Value::Object(_) | Value::Native(_)) { result } else { Value::Object(object) }
            }
            Value::Native(_) => self.call(class, call),
            Value::Either(each) => self.for_each_present(each, |class| self.construct(class, call)),
            _ => Value::Unknown,
        }
    }

    fn initialize(&self, class: &'a Class<'a>, object: &'a Object<'a>, call: &Call<'a>) {
        let constructor = class.methods.properties.borrow().get("constructor").map(|property| property.value);
        match constructor {
            Some(Value::Function(constructor)) => {
                if class.parent.is_none() {
                    // Field initialisers may use the properties that the constructor's parameters declare.
                    for (parameter, value) in constructor.parameters().items.iter().zip(&call.args) {
                        if let Some(name) = parameter.pattern.get_identifier_name().filter(|_| parameter.has_modifier())
                        {
                            let stated = self.annotation(parameter.type_annotation.as_deref(), class.scope);
                            self.set(Value::Object(object), Some(name.as_str()), self.annotated(*value, stated));
                        }
                    }
                    self.initialize_inherited(class, object, call);
                }
                self.invoke(constructor, Value::Object(object), call);
            }
            _ => self.initialize_inherited(class, object, call),
        }
    }

    /// What `super(…)` does: the parent's constructor, then this class's fields.
    fn initialize_inherited(&self, class: &'a Class<'a>, object: &'a Object<'a>, call: &Call<'a>) {
        match class.parent {
            Some(Value::Class(parent)) => _ = self.step(|| self.initialize(parent, object, call)),
            Some(foreign) => object.rest.set(Some(self.construct(foreign, call))),
            None => {}
        }
        let scope = self.inner(class.scope);
        self.define(scope, "this", Value::Object(object));
        self.initialize_fields(class, object, scope, false);
    }

    /// `super(…)`, or `super.method(…)`.
    pub(super) fn call_super(&self, scope: &'a Scope<'a>, method: Option<&'a str>, call: &Call<'a>) -> Value<'a> {
        let (Value::Class(class), this @ Value::Object(object)) =
            (self.lookup(scope, HOME), self.lookup(scope, "this"))
        else {
            return Value::Unknown;
        };
        let Some(name) = method else {
            self.initialize_inherited(class, object, call);
            return this;
        };
        match class.lineage().skip(1).find_map(|parent| self.own_property(parent.methods, name)) {
            Some(Value::Function(function)) => self.invoke(function, this, call),
            _ => self.call_method(object.rest.get().unwrap_or(Value::Unknown), name, call),
        }
    }

    /// A method or getter of an instance.
    pub(super) fn inherited(&self, object: &'a Object<'a>, key: &str) -> Option<Value<'a>> {
        let Value::Class(class) = object.class.get()? else { return None };
        let property = class.lineage().find_map(|class| class.methods.properties.borrow().get(key).copied())?;
        Some(match property.value {
            Value::Function(getter) if property.is_getter => {
                self.invoke(getter, Value::Object(object), &Call::at(getter.site(), []))
            }
            Value::Function(method) => {
                Value::Function(self.alloc(Function { this: Some(Value::Object(object)), ..*method }))
            }
            other => other,
        })
    }

    pub(super) fn static_member(&self, class: &'a Class<'a>, key: &'a str) -> Value<'a> {
        match class.lineage().find_map(|class| self.own_property(class.statics, key)) {
            Some(Value::Undefined) if self.now().serving => Value::Unknown,
            Some(found) => found,
            None if key == "name" => class.name().map_or(Value::STRING, Value::Str),
            None => match class.lineage().last().and_then(|base| base.parent) {
                Some(parent @ (Value::Foreign(_) | Value::Schema(_))) => self.member(parent, key),
                _ => Value::Unknown,
            },
        }
    }

    /// An instance made from unknown arguments, which stands for any whose construction the source does not show.
    pub fn typical_instance(&self, class: &'a Class<'a>) -> Value<'a> {
        class.typical.get().unwrap_or_else(|| {
            class.typical.set(Some(Value::Unknown));
            let arguments = match class.lineage().find_map(|class| self.own_property(class.methods, "constructor")) {
                Some(Value::Function(constructor)) => constructor.unknown_arguments(),
                _ => Vec::new(),
            };
            let site = class.scope.site(class.node.span);
            let instance = self.apart(site, || self.construct(Value::Class(class), &Call::at(site, arguments)));
            class.typical.set(Some(instance));
            instance
        })
    }

    /// `value instanceof class`, if that can be known.
    pub(super) fn is_instance(&self, value: Value<'a>, class: Value<'a>) -> Option<bool> {
        match (value, class) {
            (Value::Native(native), Value::Foreign(class)) if matches!(class.name, "File" | "Blob") => {
                native.annotate(self.alloc(Schema::of(Kind::File)));
                None
            }
            (Value::Response, Value::Foreign(class)) => Some(class.name.ends_with("Response")),
            (Value::Object(object), Value::Class(class)) => Some(match object.class.get() {
                Some(Value::Class(own)) => own.lineage().any(|each| std::ptr::eq(each, class)),
                _ => false,
            }),
            (Value::Either([first, others @ ..]), _) => self
                .is_instance(*first, class)
                .filter(|answer| others.iter().all(|other| self.is_instance(*other, class) == Some(*answer))),
            (Value::Object(object), Value::Foreign(class)) => match (object.class.get(), object.rest.get()) {
                (Some(Value::Foreign(own)), _) => {
                    Some(own.name == class.name || class.name == "Error" && !super::globals::is_map(object))
                }
                (Some(_), Some(base)) => self.is_instance(base, Value::Foreign(class)),
                _ => Some(class.name == "Object"),
            },
            _ => value.is_primitive().then_some(false),
        }
    }
}
