//! Variables and type names.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::schema::Schema;
use super::types::TypeName;
use super::{Evaluator, Module, Moment, Site, Value};

pub struct Scope<'a> {
    pub module: &'a Module<'a>,
    pub(super) parent: Option<&'a Scope<'a>>,
    pub(super) variables: RefCell<FxHashMap<&'a str, Variable<'a>>>,
    pub(super) types: RefCell<FxHashMap<&'a str, TypeName<'a>>>,
    /// Whether it belongs to a call that was given the request, which its closures can then reach.
    pub(super) has_request: Cell<bool>,
    /// Made while serving a request.
    pub(super) is_transient: bool,
    /// Whether a closure can reach it after its code has run.
    is_captured: Cell<bool>,
    /// A scope within this one that has ended, and that the next can take the place of.
    spare: Cell<Option<&'a Scope<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub value: Value<'a>,
    pub born: Moment,
    /// Declared with `let` or `var`.
    pub is_mutable: bool,
    pub stated: Option<&'a Schema<'a>>,
}

impl<'a> Scope<'a> {
    pub(super) fn chain(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    /// Frees the variables of a call or block that has ended. Requests make these by the hundred thousand.
    pub(super) fn leave(&'a self) {
        if self.is_transient && !self.is_captured.get() {
            match self.parent.filter(|parent| parent.spare.get().is_none() && self.types.borrow().is_empty()) {
                Some(parent) => {
                    self.variables.borrow_mut().clear();
                    self.has_request.set(false);
                    parent.spare.set(Some(self));
                }
                None => self.free(),
            }
        }
    }

    pub(super) fn free(&self) {
        self.variables.take();
        self.spare.take().into_iter().for_each(Self::free);
    }

    pub fn site(&self, span: oxc_span::Span) -> Site<'a> {
        Site { module: self.module, span }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn scope(&self, module: &'a Module<'a>, parent: Option<&'a Scope<'a>>) -> &'a Scope<'a> {
        self.heap.scopes.alloc(Scope {
            module,
            parent,
            variables: RefCell::default(),
            types: RefCell::default(),
            has_request: Cell::new(false),
            is_transient: self.now().serving && parent.is_some(),
            is_captured: Cell::new(false),
            spare: Cell::new(None),
        })
    }

    /// Notes that a closure can reach `scope` after its code has run.
    pub(super) fn capture(&self, scope: &'a Scope<'a>) {
        for scope in scope.chain().take_while(|scope| !scope.is_captured.replace(true)) {
            self.leftovers.borrow_mut().scopes.extend(scope.is_transient.then_some(scope));
        }
    }

    pub(super) fn inner(&self, parent: &'a Scope<'a>) -> &'a Scope<'a> {
        let spare = if self.now().serving { parent.spare.take() } else { None };
        spare.unwrap_or_else(|| self.scope(parent.module, Some(parent)))
    }

    pub(super) fn define(&self, scope: &'a Scope<'a>, name: &'a str, value: Value<'a>) {
        scope
            .variables
            .borrow_mut()
            .insert(name, Variable { value, born: self.now(), is_mutable: false, stated: None });
    }

    pub(super) fn lookup(&self, scope: &'a Scope<'a>, name: &'a str) -> Value<'a> {
        let declared = scope.chain().find_map(|scope| self.own_variable(scope, name));
        declared.or_else(|| self.imported(scope.module, name)).unwrap_or_else(|| self.global(scope.module, name))
    }

    pub(super) fn own_variable(&self, scope: &'a Scope<'a>, name: &str) -> Option<Value<'a>> {
        let variable = *scope.variables.borrow().get(name)?;
        if variable.is_mutable && self.is_shared(variable.born) && variable.value.is_primitive() {
            return Some(variable.stated.map_or(variable.value.widened(), Value::Typed));
        }
        Some(self.as_found_later(variable.value))
    }

    /// A collection that setup left empty is there to be filled by requests.
    pub(super) fn as_found_later(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Array(array) if self.is_shared(array.notes.born) && array.items.borrow().is_empty() => array
                .notes
                .stated
                .get()
                .map_or_else(|| self.collection(vec![Value::Unknown], false, array.is_set), Value::Typed),
            other => other,
        }
    }

    pub(super) fn assign(&self, scope: &'a Scope<'a>, name: &str, value: Value<'a>) {
        let found = scope.chain().find_map(|scope| Some((scope, *scope.variables.borrow().get(name)?)));
        let Some((scope, variable)) = found.filter(|(_, variable)| !self.is_shared(variable.born)) else { return };
        let value = self.annotated(value, variable.stated);
        let value = if self.doubts(variable.born) { self.either([variable.value, value]) } else { value };
        if let Some(slot) = scope.variables.borrow_mut().get_mut(name) {
            slot.value = value;
        }
    }
}
