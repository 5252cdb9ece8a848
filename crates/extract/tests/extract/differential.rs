//! Compares extraction with Hono and zod themselves, under Node.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::fixture::{gaps, routes, write};

const PACKAGES: [&str; 7] = [
    "hono@4.13.28",
    "zod@4.6.7",
    "@hono/zod-openapi@1.6.3",
    "tsx@4.23.18",
    "ajv@8.21.0",
    "ajv-formats@3.0.1",
    "@seriousme/openapi-schema-validator@2.11.0",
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
fn run(name: &str, project: &str, script: &str) -> (apilens_extract::Extraction, Value) {
    let folder = HOME.join(name);
    write(&folder, project);
    let found = apilens_extract::extract(&folder.join("src/index.ts")).unwrap();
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
    (found, serde_json::from_slice(&printed).unwrap())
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
