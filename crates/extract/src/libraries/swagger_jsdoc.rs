//! swagger-jsdoc's options, which hold the parts of a document that its comments refer to.

use std::cell::RefCell;

use crate::eval::{Call, Evaluator, Foreign, Package, Site, Value};

pub struct SwaggerJsdoc<'a> {
    ev: &'a Evaluator<'a>,
    pub definitions: RefCell<Vec<(Value<'a>, Site<'a>)>>,
}

impl<'a> SwaggerJsdoc<'a> {
    pub fn new(ev: &'a Evaluator<'a>) -> Self {
        Self { ev, definitions: RefCell::default() }
    }
}

impl<'a> Package<'a> for SwaggerJsdoc<'a> {
    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        if callee.package == "swagger-jsdoc" && callee.is_main() || callee.name == "createSwaggerSpec" {
            let given = ["definition", "swaggerDefinition"].map(|key| self.ev.option(call.arg(0), key));
            self.definitions
                .borrow_mut()
                .extend(given.into_iter().filter(|it| !it.is_nullish()).map(|it| (it, call.site)));
        }
        None
    }
}
