//! An API of the size and style of an in-house one: plain `parse` calls on schemas that are not exported.

use std::fmt::Write;
use std::path::Path;

use crate::fixture::{body, keys, operation, response, write};

pub const ROUTES: usize = 213;
const FILES: usize = 29;

const SHARED: &str = "
//- src/shared.ts
import { z } from 'zod'
// 下書きは担当者にしか見えない
export const STATES = ['draft', 'active', 'closed'] as const
export const MAX_NAME = 120
export const page = z.object({ limit: z.coerce.number().int().min(1).max(100).default(20), cursor: z.string().optional() })
export const auth = async (c, next) => (c.req.header('Authorization')?.startsWith('Bearer ') ? next() : c.json({ error: 'unauthorized' }, 401))
export const db: any = {}
";

const HEAD: &str = "import { Hono } from 'hono'
import { z } from 'zod'
import { MAX_NAME, STATES, db, page } from '../shared'
interface Row { id: string; name: string; createdAt: Date }
const find = async (id: string): Promise<Row | undefined> => db.THING.find(id)
const create = z.object({
  /** Shown in lists. */
  name: z.string().min(1).max(MAX_NAME),
  state: z.enum(STATES).default('draft'),
  code: z.string().regex(/^[A-Z]{3}-\\d+$/).nullish(),
  lines: z.array(z.object({ sku: z.string(), count: z.number().int().positive() })).max(50),
})
const update = create.omit({ lines: true }).partial()
const search = page.extend({ state: create.shape.state.optional() })
export const THING = new Hono()
";

const HANDLERS: [&str; 8] = [
    "get('/', async (c) => c.json({ THING: await db.THING.list(search.parse(c.req.query())) }))",
    "post('/', async (c) => { const input = create.parse(await c.req.json()); return c.json({ item: await db.THING.add(input) }, 201) })",
    "get('/:id', async (c) => { const item = await find(c.req.param('id')); if (!item) return c.json({ error: 'not found' }, 404); return c.json({ item }) })",
    "patch('/:id', async (c) => { const r = update.safeParse(await c.req.json().catch(() => ({}))); return r.success ? c.json({ item: r.data }) : c.json({ error: r.error.message }, 400) })",
    "delete('/:id', async (c) => { await db.THING.remove(c.req.param('id')); return c.body(null, 204) })",
    "post('/:id/move', async (c) => { const { to } = z.object({ to: z.enum(STATES) }).parse(await c.req.json()); return c.json({ ok: true, to }) })",
    "get('/:id/history', async (c) => { const events = await db.events(c.req.param('id')); return c.json({ events: events.map((e) => ({ at: e.at })), next: null }) })",
    "get('/:id/report', async (c) => c.json(await db.report(c.req.param('id'))))",
];

pub fn project() -> String {
    let (mut files, mut index) = (SHARED.to_owned(), String::new());
    for file in 0..FILES {
        let name = format!("things{file}");
        let count = ROUTES / FILES + usize::from(file < ROUTES % FILES);
        let routes = HANDLERS[..count].iter().map(|handler| format!("// 操作の説明。\nTHING.{handler}\n"));
        write!(
            files,
            "//- src/routes/{name}.ts\n{}",
            (HEAD.to_owned() + &routes.collect::<String>()).replace("THING", &name)
        )
        .unwrap();
        writeln!(index, "import {{ {name} }} from './routes/{name}'\napp.route('/{name}', {name})").unwrap();
    }
    format!(
        "{files}//- src/index.ts\nimport {{ Hono }} from 'hono'\nimport {{ auth }} from './shared'\n\
         const app = new Hono().basePath('/api')\napp.use(auth)\n{index}export default app"
    )
}

#[test]
fn a_large_plain_api_comes_out_whole() {
    // Left in place for the measurement in docs/guides/extract.md.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated-api");
    write(&folder, &project());
    let found = apilens_extract::extract(&folder).unwrap();
    let coverage = found.coverage;
    assert_eq!((coverage.routes, coverage.route_files, coverage.described), (ROUTES, FILES, ROUTES));
    assert_eq!((coverage.unresolved_schemas, coverage.bodies, coverage.typed_bodies), (0, 3 * FILES, 3 * FILES));
    assert_eq!((coverage.envelopes, coverage.json_responses), (174, 184));
    assert_eq!(keys(&body(&found, "PATCH /api/things28/{id}")["properties"]), ["name", "state", "code"]);
    assert_eq!(keys(&response(&found, "GET /api/things7", "200")["properties"]), ["things7"]);
    assert_eq!(operation(&found, "GET /api/things7")["parameters"][2]["description"], "下書きは担当者にしか見えない");
}
