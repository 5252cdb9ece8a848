//! Compares extraction with the frameworks and zod themselves, under Node.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::fixture::{gaps, routes, write};

const PACKAGES: &[&str] = &[
    "hono@4.13.28",
    "zod@4.6.7",
    "@hono/zod-openapi@1.6.3",
    "tsx@4.23.18",
    "ajv@8.21.0",
    "ajv-formats@3.0.1",
    "@seriousme/openapi-schema-validator@2.11.0",
    "express@5.3.0",
    "fastify@5.12.10",
    "fastify-plugin@6.0.1",
    "@fastify/autoload@6.5.0",
    "@nestjs/core@12.8.0",
    "@nestjs/common@12.8.0",
    "@nestjs/platform-express@12.8.0",
    "next@16.5.3",
    "react@19.3.1",
    "react-dom@19.3.1",
    "rxjs@7.8.2",
    "reflect-metadata@0.2.2",
    "http-errors@2.0.1",
    "@sinclair/typebox@0.34.52",
    "fluent-json-schema@6.0.1",
    "joi@18.3.2",
    "arktype@3.0.7",
    "express-validator@7.3.2",
    "class-validator@0.15.1",
    "class-transformer@0.5.1",
];

/// A folder with the packages installed, below which the projects are written.
static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("node");
    write(&home, "//- package.json\n{ \"type\": \"module\" }");
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    output(
        Command::new(npm)
            .args(["install", "--ignore-scripts", "--no-audit", "--no-fund"])
            .args(PACKAGES)
            .current_dir(&home),
    );
    home
});

fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("Node and npm are installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Extracts from `project`, checks that the result is valid OpenAPI, and returns what `script` sets `result` to.
pub fn run(name: &str, project: &str, script: &str) -> (apilens_extract::Extraction, Value) {
    let folder = HOME.join(name);
    write(&folder, project);
    let entry =
        ["src/index.ts", "src/index.js", "src"].map(|entry| folder.join(entry)).into_iter().find(|it| it.exists());
    let found = apilens_extract::extract(&entry.unwrap()).unwrap();
    let check = format!(
        "import {{ Validator }} from '@seriousme/openapi-schema-validator'
        const document = {}
        const validator = new Validator(), verdict = await validator.validate(structuredClone(document))
        if (!verdict.valid) throw new Error(JSON.stringify(verdict.errors))
        {script}
        console.log(JSON.stringify(result))",
        found.document
    );
    std::fs::write(folder.join("check.mts"), check).unwrap();
    let printed = output(Command::new("node").args(["--import", "tsx", "check.mts"]).current_dir(&folder));
    // A server may print a banner first.
    (found, serde_json::from_str(String::from_utf8_lossy(&printed).lines().last().unwrap()).unwrap())
}

#[test]
#[ignore = "needs Node and npm"]
fn routes_equal_those_of_hono() {
    let script = r"import app from './src/index.ts'
        const result = app.routes.filter((it) => it.method !== 'ALL').map((it) => `${it.method} ${it.path.replace(/:(\w+)(\{.*\})?/g, '{$1}')}`)";
    for (name, project) in [("styles", crate::routes::STYLES), ("generated", &crate::generated::project())] {
        let (found, theirs) = run(name, project, script);
        let theirs: BTreeSet<String> = serde_json::from_value(theirs).unwrap();
        assert_eq!(BTreeSet::from_iter(routes(&found)), theirs);
    }
}

/// Checks that `script` leaves in `all` the method and the path of exactly the routes that are extracted.
fn assert_same_routes(name: &str, project: &str, script: &str) {
    let script = format!(
        r"const all = []
        {script}
        const template = (path) => path.replace(/:(\w+)(\(.*?\))?/g, '{{$1}}').replace(/\[\.*(\w+)\]/g, '{{$1}}')
        const result = all.map(([method, path]) => `${{method.toUpperCase()}} ${{template(path).replace(/(.)\/$/, '$1')}}`)
          .filter((route) => !/^(HEAD|OPTIONS) /.test(route))"
    );
    let (found, theirs) = run(name, project, &script);
    assert_eq!(BTreeSet::from_iter(routes(&found)), serde_json::from_value(theirs).unwrap());
}

/// Lists the routes of an Express `router`. Express forgets where a router is mounted, so that is noted first.
const LIST_EXPRESS: &str = "import express from 'express'
    const use = express.Router.prototype.use
    express.Router.prototype.use = function (...given) {
      const before = this.stack.length
      use.apply(this, given)
      this.stack.slice(before).forEach((layer) => (layer.mounts = [given[0]].flat().filter((it) => typeof it === 'string')))
      return this
    }
    const list = (router, prefix) => router.stack.forEach(({ route, handle, mounts }) => {
      if (handle.stack) mounts.forEach((mount) => list(handle, prefix + mount))
      if (route?.methods.mkcol || route?.methods._all) return // NestJS answers 404 by a route for every method.
      for (const path of [route?.path ?? []].flat()) Object.keys(route.methods).forEach((method) => all.push([method, prefix + path]))
    })";

#[test]
#[ignore = "needs Node and npm"]
fn routes_equal_those_of_express() {
    let script = format!("{LIST_EXPRESS}\nlist((await import('./src/index.js')).default.router, '')");
    assert_same_routes("express", crate::express::STYLES, &script);
}

#[test]
#[ignore = "needs Node and npm"]
fn routes_equal_those_of_nest() {
    let script = format!(
        "{LIST_EXPRESS}
        const start = (await import('./src/index.ts')).default
        list((await (start.default ?? start)()).getHttpAdapter().getInstance().router, '')"
    );
    assert_same_routes("nest", crate::nest::STYLES, &script);
}

#[test]
#[ignore = "needs Node and npm"]
fn routes_equal_those_of_fastify() {
    let script = "import { subscribe } from 'node:diagnostics_channel'
        subscribe('fastify.initialization', ({ fastify }) => {
          fastify.addHook('onRoute', ({ method, url }) => [method].flat().forEach((it) => all.push([it, url])))
        })
        await (await import('./src/index.ts')).default.ready()";
    assert_same_routes("fastify", crate::fastify::STYLES, script);
}

/// The build lists the paths, and the running server says which methods each allows.
#[test]
#[ignore = "needs Node and npm"]
fn routes_equal_those_of_next() {
    let script = r"import { execSync } from 'node:child_process'
        import { readFileSync } from 'node:fs'
        import { createServer } from 'node:http'
        import next from 'next'
        process.env.NEXT_TELEMETRY_DISABLED = '1'
        execSync('node ../node_modules/next/dist/bin/next build', { stdio: ['ignore', 2, 2] })
        const app = next({ dev: false, quiet: true })
        await app.prepare()
        const server = createServer(app.getRequestHandler()).listen(0, '127.0.0.1')
        await new Promise((resolve) => server.once('listening', resolve))
        for (const [file, path] of Object.entries(JSON.parse(readFileSync('.next/app-path-routes-manifest.json', 'utf8')))) {
          if (!file.endsWith('/route')) continue
          const answer = await fetch(`http://127.0.0.1:${server.address().port}${path.replace(/\[.*?\]/g, 'x')}`, { method: 'OPTIONS' })
          answer.headers.get('allow').split(', ').forEach((method) => all.push([method, path]))
        }
        server.close()
        await app.close()";
    assert_same_routes("next", crate::next::STYLES, script);
}

/// One schema a line. Each is tried by itself and as the property `a` of an object.
const COMMON: &str = r"z.string().min(2).max(3)
z.string().length(1).nullable()
z.string().email().optional()
z.string().url().nullish()
z.string().uuid()
z.string().datetime()
z.string().datetime({ offset: true })
z.string().date()
z.string().regex(/^[a-c]+$/i).startsWith('a')
z.string().regex(new RegExp(`^${COLORS.join('|')}`))
z.string().includes('.').endsWith('m')
z.string().default('a')
z.string().max(2).transform((text) => text.length).pipe(z.number())
z.string().pipe(z.string().min(2))
z.number().int().gt(0).lte(LIMIT)
z.number().nonnegative().multipleOf(0.5).lt(3)
z.boolean().or(z.null())
z.literal('a').nullable()
z.enum(COLORS).exclude(['red'])
z.enum([...COLORS, 'a']).extract(['a', 'red'])
z.nativeEnum(Level)
z.any()
z.unknown()
z.never().optional()
z.array(z.number()).nonempty().max(2)
z.string().array().optional().nullable()
z.tuple([z.string(), z.number()])
z.tuple([z.string()]).rest(z.number())
z.record(z.string(), z.number())
z.record(z.enum(['a', 'b']), z.number())
z.record(z.string().min(2), z.any())
z.union([z.string().optional(), z.number()])
z.intersection(Base, z.object({ c: z.boolean() }))
z.discriminatedUnion('a', [z.object({ a: z.literal('a') }), z.object({ a: z.literal(1), b: z.number() })])
Base
Base.strict()
Base.passthrough()
Base.catchall(z.string())
Base.strict().extend({ c: z.boolean() })
Base.merge(z.object({ a: z.string() }).strict())
Base.pick({ b: true }).required()
Base.omit({ a: true }).strict()
Base.partial()
Base.partial({ a: true }).required({ b: true })
Base.keyof()
z.object({ ...Base.shape, c: Base.shape.a })
Tree";

const ZOD_4_ONLY: &str = "z.email()
z.iso.date()
z.int().min(1)
z.literal(['a', 1])
z.enum(Level)
z.strictObject({ a: z.optional(z.number()) })
z.looseObject({ a: z.number() })
z.partialRecord(z.enum(['a', 'b']), z.number())";

const SAMPLES: &str = "[null, true, 0, 1, 2, 1.5, 1.25, -1, 11, '', 'a', 'b', 'aB', 'Ab', 'abcd', 'red', 'green', 'a@example.com',
    'https://example.com', '123e4567-e89b-42d3-a456-426614174000', '2026-01-02', '2026-01-02T03:04:05Z',
    '2026-01-02T03:04:05+09:00', [], [1], [1, 2, 3], ['a'], ['a', 1], ['a', 1, 2], ['a', 'b'], {}, { a: 1 }, { b: 1 }, { a: 'a' },
    { a: 1, b: 2 }, { a: 1, b: 'b' }, { a: 1, c: true }, { a: 1, c: 1 }, { a: 'a', c: 'c' }, { long: 1 }, { kids: [] },
    { kids: [{ kids: [] }] }, { kids: [{}] }]";

#[test]
#[ignore = "needs Node and npm"]
fn schemas_accept_and_refuse_what_zod_does() {
    for (name, package, extra) in [("zod-3", "zod/v3", ""), ("zod-4", "zod", ZOD_4_ONLY)] {
        let schemas: Vec<_> = COMMON
            .lines()
            .chain(extra.lines())
            .flat_map(|it| [it.to_owned(), format!("z.object({{ a: {it} }})")])
            .collect();
        let project = format!(
            "//- src/index.ts
            import {{ Hono }} from 'hono'
            import {{ z }} from '{package}'
            const COLORS = ['red', 'green'] as const, LIMIT = 5 * 2
            enum Level {{ Low, High }}
            const Base = z.object({{ a: z.number(), b: z.number().optional() }})
            const Tree = z.lazy(() => z.object({{ kids: z.array(Tree) }}))
            export const schemas = [{}]
            const app = new Hono()
            schemas.forEach((schema, n) => app.post(`/${{n}}`, async (c) => {{ schema.parse(await c.req.json()); return c.text('') }}))
            export default app",
            schemas.join(",\n")
        );
        let script = format!(
            "import Ajv from 'ajv/dist/2020.js'
            import formats from 'ajv-formats'
            import {{ schemas }} from './src/index.ts'
            const ajv = formats(new Ajv({{ strict: false }})), sources = {sources}, values = {SAMPLES}
            const result = schemas.flatMap((schema, n) => {{
              const ours = document.paths[`/${{n}}`].post.requestBody.content['application/json'].schema
              const accepts = ajv.compile({{ ...ours, components: document.components }})
              const samples = n % 2 ? [{{}}, ...values.map((a) => ({{ a }}))] : values
              return samples.filter((it) => accepts(it) !== schema.safeParse(it).success).map((it) => `${{sources[n]}} on ${{JSON.stringify(it)}}`)
            }})",
            sources = Value::from(schemas.clone())
        );
        let (found, disagreements) = run(name, &project, &script);
        assert_eq!((found.coverage.routes, gaps(&found)), (schemas.len(), vec![]));
        assert_eq!(disagreements, Value::Array(vec![]), "{name}");
    }
}
