//! Reading and writing properties and items.

use super::schema::{Kind, Schema};
use super::{Call, Evaluator, Foreign, Function, Object, Property, Value};

impl<'a> Evaluator<'a> {
    pub fn member(&self, target: Value<'a>, key: &'a str) -> Value<'a> {
        match (target, key) {
            (Value::Object(object), _) => self.property(object, key),
            (Value::Array(array), "length" | "size") if array.exact.get() => {
                Value::Number(array.items.borrow().len() as f64)
            }
            (Value::Array(_), "length" | "size") => Value::NUMBER,
            (Value::Str(text), "length") => Value::Number(text.encode_utf16().count() as f64),
            (Value::Regex(regex), "source") => Value::Str(regex.source),
            (Value::Class(class), _) => self.static_member(class, key),
            (Value::Module(module), _) => self.export(module, key),
            (Value::Namespace(scope), _) => self.own_variable(scope, key).unwrap_or(Value::Unknown),
            (Value::Native(native), _) => native.member(key).unwrap_or_else(|| self.method(target, key)),
            (Value::Schema(schema), _) => self.ask(|it| it.schema_member(schema, key)).unwrap_or(Value::Unknown),
            (Value::Function(function), _) => self.function_member(function, key),
            (Value::Foreign(owner), _) => self.foreign_member(owner, key),
            (Value::Typed(schema), _) => self.typed_member(schema, key),
            (Value::Either(each), _) => {
                self.either(each.iter().filter(|it| it.is_usable()).map(|&it| self.member(it, key)))
            }
            _ => Value::Unknown,
        }
    }

    /// A method that is taken from `target`, to be called later.
    pub fn method(&self, target: Value<'a>, name: &'a str) -> Value<'a> {
        Value::Method(self.alloc((target, name)))
    }

    fn function_member(&self, function: &Function<'a>, key: &'a str) -> Value<'a> {
        let properties = self.properties_of(function);
        if key == "prototype" {
            properties.properties.borrow_mut().entry(key).or_insert_with(|| self.open_object([]).into());
        }
        self.own_property(properties, key).unwrap_or(Value::Unknown)
    }

    /// A setting in an object of options. Anything that is not an object or a function has none.
    pub fn option(&self, options: Value<'a>, key: &'a str) -> Value<'a> {
        match options {
            Value::Object(object) => self.own_property(object, key).unwrap_or(Value::Undefined),
            Value::Function(function) => self.option(Value::Object(self.properties_of(function)), key),
            _ => Value::Undefined,
        }
    }

    fn foreign_member(&self, owner: &'a Foreign<'a>, name: &'a str) -> Value<'a> {
        let key = owner.chain().all(|link| link.args.is_none()).then_some((std::ptr::from_ref(owner).addr(), name));
        if let Some(taken) = key.and_then(|key| self.foreign_members.borrow().get(&key).copied()) {
            return taken;
        }
        if let Some(known) = super::globals::constant(owner, name).or_else(|| self.ask(|it| it.member(owner, name))) {
            return known;
        }
        let member = Value::Foreign(self.alloc(Foreign { name, owner: Some(owner), args: None, ..*owner }));
        self.foreign_members.borrow_mut().extend(key.map(|key| (key, member)));
        member
    }

    pub(super) fn own_property(&self, object: &'a Object<'a>, key: &str) -> Option<Value<'a>> {
        let property = *object.properties.borrow().get(key)?;
        Some(self.read(object, property))
    }

    fn read(&self, object: &'a Object<'a>, property: Property<'a>) -> Value<'a> {
        match property.value {
            Value::Function(getter) if property.is_getter => {
                self.invoke(getter, Value::Object(object), &Call::at(getter.site(), []))
            }
            // These are how state that requests change begins.
            Value::Null | Value::Bool(false) if self.is_shared(object.notes.born) => property.value.widened(),
            value => self.as_found_later(value),
        }
    }

    fn property(&self, object: &'a Object<'a>, key: &'a str) -> Value<'a> {
        let found = self.own_property(object, key).or_else(|| self.inherited(object, key));
        found.unwrap_or_else(|| match (object.rest.get(), object.class.get()) {
            (Some(rest), _) => self.member(rest, key),
            (None, Some(_)) if key == "size" => Value::NUMBER,
            (None, Some(_)) => Value::Unknown,
            (None, None) if self.is_shared(object.notes.born) && object.properties.borrow().is_empty() => {
                Value::Unknown
            }
            (None, None) => Value::Undefined,
        })
    }

    /// `target[selector]`.
    pub(super) fn select(&self, target: Value<'a>, selector: Value<'a>) -> Value<'a> {
        match (target, selector) {
            (_, Value::Str(key)) => self.member(target, key),
            (Value::Object(_) | Value::Native(_), Value::Number(_)) => {
                self.as_key(selector).map_or(Value::Unknown, |key| self.member(target, key))
            }
            (_, Value::Number(index)) if index >= 0.0 => self.item(target, index as usize),
            (_, Value::Either(each)) => self.either(each.iter().map(|&selector| self.select(target, selector))),
            (Value::Array(_), _) => self.any_item(target),
            (Value::Typed(schema), _) => match self.resolved(schema).kind {
                Kind::Array(item) | Kind::Record { value: item, .. } => Value::Typed(item),
                _ => Value::Unknown,
            },
            _ => Value::Unknown,
        }
    }

    pub(super) fn item(&self, list: Value<'a>, index: usize) -> Value<'a> {
        match list {
            Value::Array(array) if array.exact.get() => {
                array.items.borrow().get(index).copied().unwrap_or(Value::Undefined)
            }
            Value::Either(each) => {
                self.either(each.iter().filter(|it| !it.is_nullish()).map(|&it| self.item(it, index)))
            }
            Value::Typed(schema) if let Kind::Tuple { items, .. } = self.resolved(schema).kind => {
                items.get(index).map_or(Value::Unknown, |item| Value::Typed(item))
            }
            _ => self.any_item(list),
        }
    }

    /// Some item of a list, or none.
    pub(super) fn any_item(&self, list: Value<'a>) -> Value<'a> {
        let stated = list.notes().and_then(|notes| notes.stated.get());
        self.either(self.items(stated.map_or(list, Value::Typed)).0.into_iter().chain([Value::Undefined]))
    }

    /// What iterating over `list` yields, and whether it yields exactly that.
    pub fn items(&self, list: Value<'a>) -> (Vec<Value<'a>>, bool) {
        match list {
            Value::Array(array) => {
                self.spend(array.items.borrow().len());
                (array.items.borrow().clone(), array.exact.get())
            }
            Value::Object(object) if super::globals::is_map(object) => self.items(self.entry_list(list)),
            Value::Either(each) => {
                (each.iter().filter(|it| !it.is_nullish()).flat_map(|&it| self.items(it).0).collect(), false)
            }
            Value::Typed(schema) if let Kind::Array(item) = self.resolved(schema).kind => {
                (vec![Value::Typed(item)], false)
            }
            Value::Native(native) if let Some(stated) = native.data_type() => self.items(Value::Typed(stated)),
            // Keeps the package's name for the report.
            Value::Foreign(_) => (vec![self.member(list, "item")], false),
            _ => (vec![Value::Unknown], false),
        }
    }

    /// A value's own properties, and where any others would come from.
    pub fn entries(&self, source: Value<'a>) -> (Vec<(&'a str, Property<'a>)>, Option<Value<'a>>) {
        match source {
            Value::Object(object) => {
                self.spend(object.properties.borrow().len());
                (
                    object.properties.borrow().iter().map(|(key, property)| (*key, *property)).collect(),
                    object.rest.get(),
                )
            }
            Value::Namespace(scope) => {
                let mut entries: Vec<_> =
                    scope.variables.borrow().iter().map(|(name, it)| (*name, it.value.into())).collect();
                entries.sort_unstable_by_key(|(name, _)| *name);
                (entries, None)
            }
            Value::Module(module) => {
                let mut names = self.export_names(module);
                names.sort_unstable();
                (names.into_iter().map(|name| (name, self.export(module, name).into())).collect(), None)
            }
            Value::Typed(schema)
                if let Schema { kind: Kind::Object { fields, .. }, optional, nullable, .. } =
                    *self.resolved(schema) =>
            {
                let value = |field: &'a Schema<'a>| match optional || nullable {
                    true => self.either([Value::Typed(field), Value::Undefined]),
                    false => Value::Typed(field),
                };
                (fields.iter().map(|field| (field.name, value(field.schema).into())).collect(), None)
            }
            _ if source.is_opaque() || matches!(source, Value::Schema(_)) => (Vec::new(), Some(source)),
            _ => (Vec::new(), None),
        }
    }

    /// `{ ...source }`.
    pub(super) fn spread(&self, object: &'a Object<'a>, source: Value<'a>) {
        let each: Vec<_> = source.alternatives().iter().map(|&source| self.entries(source)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        for (entries, rest) in &each {
            for &(key, property) in entries {
                let is_certain =
                    each.len() == 1 || each.iter().all(|(other, _)| other.iter().any(|(name, _)| *name == key));
                let old = object.properties.borrow().get(key).map_or(Value::Undefined, |old| old.value);
                let replaces = seen.insert(key) && is_certain;
                let value = if replaces { property.value } else { self.either([old, property.value]) };
                object.properties.borrow_mut().insert(key, Property { value, ..property });
            }
            if let Some(rest) = *rest {
                // In `{ page: 1, ...query }` the literal is only a default, as is a field that a class declares.
                let is_default = |old: Value<'a>| old.is_primitive() || object.class.get().is_some();
                for (key, old) in object.properties.borrow_mut().iter_mut().filter(|(_, old)| is_default(old.value)) {
                    if let Value::Native(rest) = rest
                        && let Some(sent) = rest.peek(key)
                    {
                        old.value = self.either([old.value, sent]);
                    }
                }
                object.rest.set(Some(self.either(object.rest.get().into_iter().chain([rest]))));
            }
        }
    }

    pub(super) fn keys(&self, source: Value<'a>) -> Value<'a> {
        self.per_property(source, Value::STRING, |key, _| Value::Str(key))
    }

    pub(super) fn values(&self, source: Value<'a>) -> Value<'a> {
        let other = if let Value::Foreign(_) = source { self.member(source, "value") } else { Value::Unknown };
        self.per_property(source, other, |_, value| value)
    }

    pub(super) fn entry_list(&self, source: Value<'a>) -> Value<'a> {
        self.per_property(source, Value::Unknown, |key, value| self.array(vec![Value::Str(key), value], true))
    }

    /// A list with an item for each property, and with `other` for those that are unknown.
    fn per_property(
        &self,
        source: Value<'a>,
        other: Value<'a>,
        item: impl Fn(&'a str, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        if matches!(source, Value::Typed(_) | Value::Array(_)) {
            return self.array(vec![other], false);
        }
        let (entries, rest) = self.entries(source);
        let is_state = entries.is_empty() && source.notes().is_some_and(|notes| self.is_shared(notes.born));
        let exact = rest.is_none() && !is_state;
        let known = entries
            .into_iter()
            .map(|(key, property)| item(key, if property.is_getter { Value::Unknown } else { property.value }));
        self.derived(self.array(known.chain((!exact).then_some(other)).collect(), exact), source.comment())
    }

    /// `key in target`.
    pub(super) fn has(&self, target: Value<'a>, key: &'a str) -> Option<bool> {
        if let Value::Either([first, others @ ..]) = target {
            return self.has(*first, key).filter(|answer| others.iter().all(|it| self.has(*it, key) == Some(*answer)));
        }
        let Value::Object(object) = target else { return None };
        match self.property(object, key) {
            Value::Undefined => Some(object.properties.borrow().contains_key(key)),
            value => (!value.is_opaque()).then_some(true),
        }
    }

    /// `target[key] = value`, where the key may be unknown.
    pub fn set(&self, target: Value<'a>, key: Option<&'a str>, value: Value<'a>) {
        match (target, key) {
            (Value::Either(each), _) => self.in_doubt(|| each.iter().for_each(|&target| self.set(target, key, value))),
            _ if target.notes().is_some_and(|notes| self.is_shared(notes.born)) => {}
            (Value::Native(native), Some(key)) => native.set(key, value),
            (Value::Function(function), _) => self.set(Value::Object(self.properties_of(function)), key, value),
            (Value::Class(class), _) => self.set(Value::Object(class.statics), key, value),
            (Value::Object(object), None) => object.rest.set(Some(Value::Unknown)),
            (Value::Object(object), Some(key)) => {
                let old = object.properties.borrow().get(key).filter(|old| !old.is_getter).map(|old| old.value);
                let value = match self.doubts(object.notes.born) {
                    true => self.either([old.unwrap_or(Value::Undefined), value]),
                    false => value,
                };
                object.properties.borrow_mut().insert(key, value.into());
            }
            (Value::Array(array), _) => {
                array.exact.set(false);
                array.items.borrow_mut().push(value);
            }
            _ => {}
        }
    }

    /// Adds a property for good, even where the code that does so may not run.
    pub fn define_property(&self, target: Value<'a>, key: &'a str, value: Value<'a>) {
        if let (Value::Object(object), false) = (target, self.now().serving) {
            object.properties.borrow_mut().insert(key, value.into());
        }
    }

    pub(super) fn delete(&self, target: Value<'a>, key: Option<&'a str>) {
        match (target, key) {
            (Value::Object(object), Some(key))
                if !self.doubts(object.notes.born) && !self.is_shared(object.notes.born) =>
            {
                self.spend(object.properties.borrow().len());
                object.properties.borrow_mut().shift_remove(key);
            }
            (Value::Object(_), _) => self.set(target, key, Value::Undefined),
            _ => {}
        }
    }
}
