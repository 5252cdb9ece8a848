//! Gives a script its globals, which are written in JavaScript.

use std::sync::OnceLock;
use std::time::Instant;

use rquickjs::loader::Loader;
use rquickjs::loader::bundle::Bundle;
use rquickjs::module::WriteOptions;
use rquickjs::{Ctx, Function, Module, Object, Result};

use super::json;
use super::numbers::Kind;

/// Each part is a function of the host, and may use the parts before it.
const PARTS: [(&str, &str); 5] = [
    ("longs", include_str!("longs.js")),
    ("numbers", include_str!("numbers.js")),
    ("keys", include_str!("keys.js")),
    ("timers", include_str!("timers.js")),
    ("bridge", include_str!("bridge.js")),
];

/// The bytecode of each part. Compiling them for every script would take longer than most scripts run.
static COMPILED: OnceLock<[(&str, &[u8]); PARTS.len()]> = OnceLock::new();

/// Returns the object through which the script is driven.
pub fn install<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    let host = Object::new(ctx.clone())?;
    let read = |text: String, keeper: Object<'js>| json::read(&text, &keeper, None);
    host.set("read", Function::new(ctx.clone(), read)?)?;
    host.set("kindOf", Function::new(ctx.clone(), |text: String| Kind::of(&text).map(Kind::name))?)?;
    let began = Instant::now();
    host.set("now", Function::new(ctx.clone(), move || began.elapsed().as_secs_f64() * 1000.0)?)?;
    for ((name, _), module) in PARTS.into_iter().zip(modules(ctx)?) {
        let part: Function = module.eval()?.0.get("default")?;
        host.set(name, part.call::<_, Object>((host.clone(),))?)?;
    }
    host.get("bridge")
}

fn modules<'js>(ctx: &Ctx<'js>) -> Result<Vec<Module<'js>>> {
    if let Some(compiled) = COMPILED.get() {
        return PARTS.iter().map(|(name, _)| Bundle(&compiled[..]).load(ctx, name, None)).collect();
    }
    let mut compiled = PARTS.map(|(name, _)| (name, &[][..]));
    let mut modules = Vec::new();
    for ((name, source), (_, bytecode)) in PARTS.into_iter().zip(&mut compiled) {
        let module = modules.push_mut(Module::declare(ctx.clone(), name, format!("export default {source}"))?);
        *bytecode = module.write(WriteOptions { strip_source: true, ..WriteOptions::default() })?.leak();
    }
    COMPILED.get_or_init(|| compiled);
    Ok(modules)
}
