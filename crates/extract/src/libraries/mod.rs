//! Stand-ins for the packages that are not frameworks. A schema library builds schemas and applies them to the request
//! through the [`Tracer`]. It knows no framework, and no framework knows it.

mod arktype;
mod auth;
pub mod class_validator;
pub mod classes;
mod drizzle;
mod errors;
mod express_validator;
mod fluent;
mod joi;
mod json_schema;
mod node_config;
mod parts;
mod prisma;
mod stoker;
mod swagger_jsdoc;
mod typebox;
mod valibot;
mod validator_js;
mod zod;

use crate::eval::{Package, Site, Value};
use crate::exchange::Tracer;

pub struct Libraries<'a> {
    arktype: arktype::ArkType<'a>,
    auth: auth::Auth<'a>,
    classes: classes::Classes<'a>,
    class_validator: class_validator::ClassValidator<'a>,
    drizzle: drizzle::Drizzle<'a>,
    errors: errors::Errors<'a>,
    express_validator: express_validator::ExpressValidator<'a>,
    fluent: fluent::Fluent<'a>,
    joi: joi::Joi<'a>,
    json_schema: json_schema::JsonSchema<'a>,
    node_config: node_config::NodeConfig<'a>,
    prisma: prisma::Prisma<'a>,
    stoker: stoker::Stoker<'a>,
    swagger_jsdoc: swagger_jsdoc::SwaggerJsdoc<'a>,
    typebox: typebox::TypeBox<'a>,
    valibot: valibot::Valibot<'a>,
    zod: zod::Zod<'a>,
}

impl<'a> Libraries<'a> {
    pub fn new(cx: &'a Tracer<'a>) -> Self {
        Self {
            arktype: arktype::ArkType::new(cx),
            auth: auth::Auth::new(cx),
            classes: classes::Classes::new(cx),
            class_validator: class_validator::ClassValidator(cx),
            drizzle: drizzle::Drizzle::new(cx),
            errors: errors::Errors(cx),
            express_validator: express_validator::ExpressValidator::new(cx),
            fluent: fluent::Fluent(cx),
            joi: joi::Joi::new(cx),
            json_schema: json_schema::JsonSchema::new(cx),
            node_config: node_config::NodeConfig(cx),
            prisma: prisma::Prisma::new(cx),
            stoker: stoker::Stoker(cx),
            swagger_jsdoc: swagger_jsdoc::SwaggerJsdoc::new(cx),
            typebox: typebox::TypeBox::new(cx),
            valibot: valibot::Valibot(cx),
            zod: zod::Zod::new(cx),
        }
    }

    /// The parts of an OpenAPI document that the program has given to a package.
    pub fn declared(&self) -> Vec<(Value<'a>, Site<'a>)> {
        self.swagger_jsdoc.definitions.take()
    }

    /// zod comes last, since it takes any schema that no other library claims.
    pub fn packages(&'a self) -> Vec<&'a dyn Package<'a>> {
        vec![
            &self.arktype,
            &self.auth,
            &self.classes,
            &self.class_validator,
            &self.drizzle,
            &self.errors,
            &self.express_validator,
            &self.fluent,
            &self.joi,
            &self.json_schema,
            &self.node_config,
            &self.prisma,
            &self.stoker,
            &self.swagger_jsdoc,
            &self.typebox,
            &self.valibot,
            &self.zod,
        ]
    }
}
