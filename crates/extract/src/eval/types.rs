//! Reads type annotations as schemas. Nothing is inferred here, and a type is read only when it is needed.

use std::cell::Cell;

use oxc_ast::ast::{self, Declaration, TSLiteral, TSSignature, TSType, TSTypeName};
use oxc_span::Span;

use super::module::Origin;
use super::schema::{Field, Kind, Rest, Schema};
use super::{Call, Evaluator, Function, Scope, Site, Value};

/// A schema that is worked out on first use, which also lets it refer to itself.
pub struct Deferred<'a> {
    source: Source<'a>,
    result: Cell<Option<&'a Schema<'a>>>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Type(&'a TSType<'a>, &'a Scope<'a>),
    /// A declaration, the span of its statement, and a scope that binds its parameters.
    Declaration(&'a Declaration<'a>, Span, &'a Scope<'a>),
    /// `z.lazy(() => …)`, or a getter in an object's shape.
    Function(&'a Function<'a>),
    /// Code of a stand-in.
    Native(&'a dyn Fn() -> &'a Schema<'a>, Site<'a>),
}

#[derive(Clone, Copy)]
pub(super) enum TypeName<'a> {
    Plain(&'a Schema<'a>),
    Generic(&'a ast::TSTypeParameterDeclaration<'a>, &'a Declaration<'a>, Span, &'a Scope<'a>),
}

impl<'a> Evaluator<'a> {
    fn defer(&self, source: Source<'a>) -> &'a Schema<'a> {
        self.alloc(Schema::of(Kind::Deferred(self.alloc(Deferred { source, result: Cell::new(None) }))))
    }

    /// The schema that `function` returns.
    pub fn deferred_schema(&self, function: &'a Function<'a>) -> &'a Schema<'a> {
        self.keep_leftovers();
        self.defer(Source::Function(function))
    }

    /// The schema that `work` returns, once it is needed.
    pub fn deferred(&self, site: Site<'a>, work: impl Fn() -> &'a Schema<'a> + Copy + 'a) -> &'a Schema<'a> {
        self.keep_leftovers();
        self.defer(Source::Native(self.alloc(work), site))
    }

    pub(super) fn deferred_type(&self, node: &'a TSType<'a>, scope: &'a Scope<'a>) -> &'a Schema<'a> {
        match node {
            TSType::TSStringKeyword(_) => return Schema::STRING,
            TSType::TSNumberKeyword(_) => return Schema::NUMBER,
            TSType::TSBooleanKeyword(_) => return Schema::BOOLEAN,
            TSType::TSAnyKeyword(_) | TSType::TSUnknownKeyword(_) => return Schema::ANY,
            _ => {}
        }
        let scope = scope.chain().find(|it| !it.is_transient || !it.types.borrow().is_empty()).unwrap_or(scope);
        let key = (std::ptr::from_ref(node).addr(), std::ptr::from_ref(scope).addr());
        self.annotations.borrow_mut().entry(key).or_insert_with(|| self.defer(Source::Type(node, scope)))
    }

    pub(super) fn annotation(
        &self,
        node: Option<&'a ast::TSTypeAnnotation<'a>>,
        scope: &'a Scope<'a>,
    ) -> Option<&'a Schema<'a>> {
        node.map(|node| self.deferred_type(&node.type_annotation, scope))
    }

    /// The `T` of `call<T>()`.
    pub fn type_argument(&self, call: &Call<'a>, index: usize) -> Option<&'a Schema<'a>> {
        let (node, scope) = call.syntax?;
        Some(self.deferred_type(node.type_arguments.as_ref()?.params.get(index)?, scope))
    }

    /// `schema` with its outermost deferral worked out.
    pub fn resolved(&self, schema: &'a Schema<'a>) -> &'a Schema<'a> {
        let Kind::Deferred(deferred) = schema.kind else { return schema };
        let inner = deferred.result.get().unwrap_or_else(|| {
            // What a schema that is defined as itself comes to.
            deferred.result.set(Some(Schema::ANY));
            let inner = self.work_out(deferred.source);
            deferred.result.set(Some(inner));
            inner
        });
        schema.around(self, inner)
    }

    /// [`Self::resolved`], with the fields of a class in the place of its instance.
    pub fn as_data(&self, schema: &'a Schema<'a>) -> &'a Schema<'a> {
        match self.resolved(schema) {
            instance @ Schema { kind: Kind::Instance(class), .. } => {
                instance.around(self, self.class_schema(class).unwrap_or(Schema::ANY))
            }
            other => other,
        }
    }

    fn work_out(&self, source: Source<'a>) -> &'a Schema<'a> {
        /// Generic types can expand for ever.
        const MAX_NESTING: u32 = 48;
        let site = match source {
            Source::Type(node, scope) => scope.site(oxc_span::GetSpan::span(node)),
            Source::Declaration(_, span, scope) => scope.site(span),
            Source::Function(function) => function.site(),
            Source::Native(_, site) => site,
        };
        let nesting = self.type_nesting.get();
        if nesting > MAX_NESTING || self.total_fuel.get() == 0 {
            return Schema::ANY;
        }
        self.type_nesting.set(nesting + 1);
        let schema = self.apart(site, || {
            self.spend(8);
            self.resolved(match source {
                Source::Type(node, scope) => self.read_type(node, scope),
                Source::Declaration(declaration, span, scope) => self.read_declaration(declaration, span, scope),
                Source::Native(work, _) => work(),
                Source::Function(function) => {
                    self.schema_in(self.invoke(function, Value::Unknown, &Call::at(site, [])), site)
                }
            })
        });
        self.type_nesting.set(nesting);
        schema
    }

    /// `value`, improved by what an annotation says about it.
    pub fn annotated(&self, value: Value<'a>, stated: Option<&'a Schema<'a>>) -> Value<'a> {
        let Some(stated) = stated else { return value };
        let informs = || !matches!(self.resolved(stated).kind, Kind::Any);
        match value {
            Value::Unknown => Value::Typed(stated),
            Value::Typed(_) if self.now().serving && informs() => Value::Typed(stated),
            Value::Foreign(_) if self.now().serving && informs() => Value::Typed(stated),
            Value::Native(native) => {
                native.annotate(stated);
                value
            }
            Value::Either(each) => self.either(each.iter().map(|&it| self.annotated(it, Some(stated)))),
            _ => {
                if let Some(notes) = value.notes().filter(|notes| !self.is_shared(notes.born)) {
                    notes.stated.set(Some(stated));
                }
                value
            }
        }
    }

    pub(super) fn typed_member(&self, schema: &'a Schema<'a>, key: &'a str) -> Value<'a> {
        match self.resolved(schema).kind {
            Kind::Array(_) | Kind::String if key == "length" => Value::NUMBER,
            Kind::Instance(class) => self.member(self.typical_instance(class), key).widened(),
            Kind::Record { value, .. } => Value::Typed(value),
            Kind::Object { fields, .. } => {
                fields.iter().find(|it| it.name == key).map_or(Value::Unknown, |it| Value::Typed(it.schema))
            }
            Kind::Union { options, .. } => {
                // Code reads a member only from the alternatives that have it.
                let lacks =
                    |option: &Schema<'a>| option.fields().is_some_and(|all| all.iter().all(|it| it.name != key));
                let having = options.iter().map(|option| self.resolved(option)).filter(|option| !lacks(option));
                let members =
                    having.map(|it| if it.fields().is_some() { self.typed_member(it, key) } else { Value::Unknown });
                match self.either(members) {
                    Value::Either([]) => Value::Unknown,
                    member => member,
                }
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn declare_type(&self, declaration: &'a Declaration<'a>, span: Span, scope: &'a Scope<'a>) {
        let (id, parameters) = match declaration {
            Declaration::TSTypeAliasDeclaration(alias) => (&alias.id, &alias.type_parameters),
            Declaration::TSInterfaceDeclaration(interface) => (&interface.id, &interface.type_parameters),
            _ => return,
        };
        let name = match parameters {
            Some(parameters) => TypeName::Generic(parameters, declaration, span, scope),
            None => TypeName::Plain(self.defer(Source::Declaration(declaration, span, scope))),
        };
        scope.types.borrow_mut().insert(id.name.as_str(), name);
    }

    pub(super) fn bind_type_parameters(
        &self,
        parameters: &'a ast::TSTypeParameterDeclaration<'a>,
        given: &[&'a Schema<'a>],
        scope: &'a Scope<'a>,
    ) {
        for (index, parameter) in parameters.params.iter().enumerate() {
            let schema = given.get(index).copied().unwrap_or(Schema::ANY);
            scope.types.borrow_mut().insert(parameter.name.name.as_str(), TypeName::Plain(schema));
        }
    }

    fn read_declaration(&self, declaration: &'a Declaration<'a>, span: Span, scope: &'a Scope<'a>) -> &'a Schema<'a> {
        let (id, is_generic, schema) = match declaration {
            Declaration::TSTypeAliasDeclaration(alias) => (
                &alias.id,
                alias.type_parameters.is_some(),
                self.resolved(self.read_type(&alias.type_annotation, scope)),
            ),
            Declaration::TSInterfaceDeclaration(interface) => {
                let bases = interface
                    .extends
                    .iter()
                    .map(|base| self.reference(&base.type_name, base.type_arguments.as_deref(), scope));
                let parts: Vec<_> = bases.chain([self.read_members(&interface.body.body, scope)]).collect();
                (&interface.id, interface.type_parameters.is_some(), self.combined(&parts))
            }
            _ => return Schema::ANY,
        };
        if is_generic || schema.named.is_some() {
            return schema;
        }
        self.alloc(schema.declared_as(self, id.name.as_str(), scope.site(span).comment().map(|it| self.text(&it))))
    }

    fn read_type(&self, node: &'a TSType<'a>, scope: &'a Scope<'a>) -> &'a Schema<'a> {
        let later = |node| self.deferred_type(node, scope);
        let kind = match node {
            TSType::TSStringKeyword(_) | TSType::TSTemplateLiteralType(_) => return Schema::STRING,
            TSType::TSNumberKeyword(_) => return Schema::NUMBER,
            TSType::TSBooleanKeyword(_) | TSType::TSTypePredicate(_) => return Schema::BOOLEAN,
            TSType::TSNullKeyword(_) => Kind::Null,
            TSType::TSNeverKeyword(_) => Kind::Never,
            TSType::TSUndefinedKeyword(_) | TSType::TSVoidKeyword(_) => return Schema::ABSENT,
            TSType::TSLiteralType(literal) => Kind::Enum(self.slice(&[match &literal.literal {
                TSLiteral::StringLiteral(text) => Value::Str(text.value.as_str()),
                TSLiteral::NumericLiteral(number) => Value::Number(number.value),
                TSLiteral::BooleanLiteral(flag) => Value::Bool(flag.value),
                _ => return Schema::ANY,
            }])),
            TSType::TSArrayType(array) => Kind::Array(later(&array.element_type)),
            TSType::TSTupleType(tuple) => {
                let items: Option<Vec<_>> = tuple.element_types.iter().map(|it| it.as_ts_type().map(later)).collect();
                items.map_or(Kind::Array(Schema::ANY), |items| Kind::Tuple { items: self.slice(&items), rest: None })
            }
            TSType::TSFunctionType(function) => {
                Kind::Function { returns: later(&function.return_type.type_annotation) }
            }
            TSType::TSTypeLiteral(literal) => return self.read_members(&literal.members, scope),
            TSType::TSUnionType(union) => return self.union_of(union.types.iter().map(later)),
            TSType::TSIntersectionType(both) => {
                return self.combined(&both.types.iter().map(later).collect::<Vec<_>>());
            }
            TSType::TSParenthesizedType(inner) => return later(&inner.type_annotation),
            TSType::TSTypeOperatorType(operator) => match (operator.operator, later(&operator.type_annotation)) {
                (ast::TSTypeOperatorOperator::Keyof, of) => return self.alloc(self.resolved(of).keys(self)),
                (_, of) => return of,
            },
            TSType::TSIndexedAccessType(access) => {
                return self.indexed(later(&access.object_type), later(&access.index_type));
            }
            TSType::TSTypeReference(it) => return self.reference(&it.type_name, it.type_arguments.as_deref(), scope),
            TSType::TSTypeQuery(query) => {
                let value =
                    query.expr_name.as_ts_type_name().map_or(Value::Unknown, |name| self.value_named(name, scope));
                return self.type_of_constant(value, 0);
            }
            _ => return Schema::ANY,
        };
        self.alloc(Schema::of(kind))
    }

    fn read_members(&self, members: &'a [TSSignature<'a>], scope: &'a Scope<'a>) -> &'a Schema<'a> {
        let (mut fields, mut rest) = (Vec::new(), Rest::Ignored);
        for member in members {
            let (key, schema) = match member {
                TSSignature::TSPropertySignature(property) => {
                    let stated = self.annotation(property.type_annotation.as_deref(), scope).unwrap_or(Schema::ANY);
                    let comment = scope.site(property.span).comment().map(|comment| self.text(&comment));
                    (&property.key, Schema { optional: property.optional, comment, ..*stated })
                }
                TSSignature::TSMethodSignature(method) => {
                    let returns = self.annotation(method.return_type.as_deref(), scope).unwrap_or(Schema::ANY);
                    (&method.key, Schema::of(Kind::Function { returns }))
                }
                TSSignature::TSIndexSignature(index) => {
                    rest = Rest::Typed(self.deferred_type(&index.type_annotation.type_annotation, scope));
                    continue;
                }
                _ => continue,
            };
            fields.extend(self.key(key, scope).map(|name| Field { name, schema: self.alloc(schema) }));
        }
        self.alloc(Schema::of(Kind::Object { fields: self.slice(&fields), rest }))
    }

    /// `A & B`, and an interface with its bases.
    fn combined(&self, parts: &[&'a Schema<'a>]) -> &'a Schema<'a> {
        let parts: Vec<_> =
            parts.iter().map(|part| self.resolved(part)).filter(|part| !matches!(part.kind, Kind::Any)).collect();
        match parts[..] {
            [] => Schema::ANY,
            [only] => self.alloc(only.changed(only.kind)),
            [first, ..] if parts.iter().all(|part| part.fields().is_some()) => self.alloc(
                parts[1..].iter().fold(*first, |all, part| all.extended(self, part.fields().unwrap_or_default())),
            ),
            // A brand: `string & { __brand: "Id" }`.
            [first @ Schema { kind: Kind::String | Kind::Number, .. }, ..] => first,
            _ => self.alloc(Schema::of(Kind::Intersection(self.slice(&parts)))),
        }
    }

    /// `Owner[Index]`.
    fn indexed(&self, owner: &'a Schema<'a>, index: &'a Schema<'a>) -> &'a Schema<'a> {
        let owner = self.resolved(owner);
        let schema = match (owner.kind, self.resolved(index).kind) {
            (Kind::Array(item) | Kind::Record { value: item, .. }, _) => item,
            (Kind::Tuple { items, .. }, Kind::Number) => self.union_of(items.iter().copied()),
            (_, Kind::Enum(keys)) => {
                let member = |key: &Value<'a>| key.as_str().map_or(Value::Unknown, |key| self.typed_member(owner, key));
                self.union_of(keys.iter().map(|key| self.type_of(member(key))))
            }
            _ => Schema::ANY,
        };
        self.alloc(Schema { notes: owner.notes, ..*schema })
    }

    /// `typeof CONSTANT`, taken to be declared `as const`.
    fn type_of_constant(&self, value: Value<'a>, depth: usize) -> &'a Schema<'a> {
        let inner = |value| self.type_of_constant(value, depth + 1);
        let kind = match value {
            Value::Schema(schema) => return schema,
            _ if let Some(stated) = value.notes().and_then(|notes| notes.stated.get()) => return stated,
            _ if depth > 2 || self.is_spent() => return Schema::ANY,
            Value::Str(_) => Kind::Enum(self.slice(&[value])),
            Value::Array(_) if let Some(items) = value.exact_items() => {
                self.spend(items.len());
                Kind::Tuple { items: self.slice(&items.into_iter().map(inner).collect::<Vec<_>>()), rest: None }
            }
            Value::Object(_) if let (entries, None) = self.entries(value) => {
                let fields: Vec<_> =
                    entries.into_iter().map(|(name, it)| Field { name, schema: inner(it.value) }).collect();
                Kind::Object { fields: self.slice(&fields), rest: Rest::Ignored }
            }
            Value::Function(function) => Kind::Function {
                returns: self.annotation(function.return_type(), function.scope).unwrap_or(Schema::ANY),
            },
            _ => return self.type_of(value),
        };
        self.alloc(Schema::of(kind).noting(self, value.notes().and_then(|notes| notes.comment.get())))
    }

    fn value_named(&self, name: &'a TSTypeName<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match name {
            TSTypeName::IdentifierReference(id) => self.lookup(scope, id.name.as_str()),
            TSTypeName::QualifiedName(name) => {
                self.member(self.value_named(&name.left, scope), name.right.name.as_str())
            }
            TSTypeName::ThisExpression(_) => Value::Unknown,
        }
    }

    fn type_named(&self, name: &'a TSTypeName<'a>, scope: &'a Scope<'a>) -> Option<TypeName<'a>> {
        let own = |scope: &Scope<'a>, name: &str| scope.types.borrow().get(name).copied();
        let at =
            |origin| if let Origin::Declared(module, name) = origin { own(self.top_scope(module), name) } else { None };
        match name {
            TSTypeName::IdentifierReference(id) => {
                let name = id.name.as_str();
                scope.chain().find_map(|scope| own(scope, name)).or_else(|| at(self.import_origin(scope.module, name)?))
            }
            TSTypeName::QualifiedName(name) => match self.value_named(&name.left, scope) {
                Value::Module(module) => at(self.export_origin(module, name.right.name.as_str())),
                Value::Namespace(scope) => own(scope, name.right.name.as_str()),
                _ => None,
            },
            TSTypeName::ThisExpression(_) => None,
        }
    }

    fn reference(
        &self,
        name: &'a TSTypeName<'a>,
        arguments: Option<&'a ast::TSTypeParameterInstantiation<'a>>,
        scope: &'a Scope<'a>,
    ) -> &'a Schema<'a> {
        let arguments: Vec<_> =
            arguments.iter().flat_map(|it| &it.params).map(|it| self.deferred_type(it, scope)).collect();
        match self.type_named(name, scope) {
            Some(TypeName::Plain(schema)) => schema,
            Some(TypeName::Generic(parameters, declaration, span, home)) => {
                let scope = self.inner(home);
                self.bind_type_parameters(parameters, &arguments, scope);
                self.defer(Source::Declaration(declaration, span, scope))
            }
            None => match self.value_named(name, scope) {
                Value::Class(class) => self.alloc(Schema::of(Kind::Instance(class))),
                members @ Value::Object(_) => self.enum_of(members).map_or(Schema::ANY, |schema| self.alloc(schema)),
                member @ (Value::Str(_) | Value::Number(_)) => {
                    self.alloc(Schema::of(Kind::Enum(self.slice(&[member]))))
                }
                Value::Foreign(foreign) => self
                    .ask(|package| package.generic_type(foreign, &arguments))
                    .unwrap_or_else(|| self.utility_type(foreign.name, &arguments)),
                _ => Schema::ANY,
            },
        }
    }

    /// The generic types that come with the language, and those by which schema libraries name a schema's type.
    fn utility_type(&self, name: &str, arguments: &[&'a Schema<'a>]) -> &'a Schema<'a> {
        let argument = |index: usize| arguments.get(index).map_or(Schema::ANY, |argument| self.resolved(argument));
        let is_listed =
            |value: Value<'a>| matches!(argument(1).kind, Kind::Enum(all) if all.iter().any(|it| it.is_same(value)));
        let has_list = || matches!(argument(1).kind, Kind::Enum(_));
        self.alloc(match name {
            "Date" => return Schema::DATE,
            // In `Project | Response`, only the project can end up in a body.
            "Response" | "NextResponse" => Schema::of(Kind::Never),
            "File" | "Blob" => Schema::of(Kind::File),
            "Promise" | "PromiseLike" | "Awaited" | "Readonly" | "infer" | "output" | "input" | "TypeOf"
            | "InferOutput" | "Static" | "Observable" => {
                return argument(0);
            }
            "Array" | "ReadonlyArray" => Schema::of(Kind::Array(arguments.first().unwrap_or(&Schema::ANY))),
            "Record" => Schema::of(Kind::Record {
                key: Schema::STRING,
                value: arguments.get(1).unwrap_or(&Schema::ANY),
                exhaustive: false,
            }),
            "NonNullable" => Schema { optional: false, nullable: false, ..*argument(0) },
            "ReturnType" if let Kind::Function { returns } = argument(0).kind => return returns,
            "Partial" | "Required" => {
                argument(0).with_fields(self, |field| Some(Schema { optional: name == "Partial", ..*field.schema }))
            }
            "Pick" | "Omit" if has_list() => argument(0).with_fields(self, |field| {
                (is_listed(Value::Str(field.name)) == (name == "Pick")).then_some(*field.schema)
            }),
            "Extract" | "Exclude"
                if has_list()
                    && let Kind::Enum(all) = argument(0).kind =>
            {
                let kept: Vec<_> = all.iter().copied().filter(|it| is_listed(*it) == (name == "Extract")).collect();
                Schema::of(Kind::Enum(self.slice(&kept)))
            }
            _ => return Schema::ANY,
        })
    }
}
