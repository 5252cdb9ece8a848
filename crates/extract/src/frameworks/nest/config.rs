//! `@nestjs/config`, which is where an app's prefix often comes from.

use super::{Nest, named};
use crate::eval::{Call, Foreign, Site, Value};

/// The `ConfigService` of the app whose root is `module`.
pub(super) fn service<'a>(nest: &'a Nest<'a>, module: Value<'a>) -> Value<'a> {
    let cx = nest.cx;
    let get = cx.function(move |call| {
        let Value::Str(key) = call.arg(0) else { return Value::Unknown };
        let loaded = configurations(nest, module, call.site).into_iter();
        let mut found = loaded.map(|all| key.split('.').fold(all, |part, name| cx.option(part, name)));
        found.find(|value| !value.is_nullish()).unwrap_or_else(|| {
            let setting = cx.member(cx.member(cx.member(cx.package("", call.site.module), "process"), "env"), key);
            cx.either([setting].into_iter().chain(Some(call.arg(1)).filter(|it| it.is_primitive() && !it.is_nullish())))
        })
    });
    cx.open_object([("get", get), ("getOrThrow", get)])
}

/// What the factories in `ConfigModule.forRoot({ load })` return.
fn configurations<'a>(nest: &Nest<'a>, module: Value<'a>, site: Site<'a>) -> Vec<Value<'a>> {
    let cx = nest.cx;
    let Value::Class(module) = module else { return Vec::new() };
    let imports = named(&nest.decorators(module), "Module").map(|it| cx.listed(cx.option(it.arg(0), "imports")));
    let factories = imports.into_iter().flatten().flat_map(|import| match import {
        Value::Foreign(call) if call.owner_name() == "ConfigModule" => cx.listed(cx.option(call.arg(0), "load")),
        _ => Vec::new(),
    });
    let run = |factory| cx.call(factory, &Call::at(site, []));
    let result = |factory| match factory {
        Value::Foreign(Foreign { name: "registerAs", args: Some([Value::Str(name), inner]), .. }) => {
            cx.record_of([(*name, run(*inner))])
        }
        _ => run(factory),
    };
    factories.map(result).collect()
}
