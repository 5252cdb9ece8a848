//! What a handler answers.

use serde_json::json;

use crate::fixture::{app, gaps, keys, operation, response};

#[test]
fn an_envelope_has_the_types_that_are_stated_and_no_others() {
    let found = app("interface Base { id: string }
        interface Project extends Base { state: 'open' | 'shut'; due?: Date | null }
        async function list(): Promise<Project[]> { return db.all() }
        app.get('/', async (c) => {
          const projects = await list()
          const first = projects.find((it) => it.id === c.req.query('id'))
          if (!first) return c.json({ error: 'none' }, 404)
          return c.json({ projects, state: first.state, total: projects.length, extra: db.extra(), ...(db.more && { more: true }) })
        })");
    assert_eq!(
        *response(&found, "GET /", "200"),
        json!({"type": "object", "required": ["projects", "state", "total"], "properties": {
            "projects": {"type": "array", "items": {"$ref": "#/components/schemas/Project"}},
            "state": {"type": "string", "enum": ["open", "shut"]},
            "total": {"type": "number"}, "extra": {}, "more": {"type": "boolean"},
        }})
    );
    let project = &found.document["components"]["schemas"]["Project"];
    assert_eq!(project["properties"]["due"], json!({"type": ["string", "null"], "format": "date-time"}));
    assert_eq!(project["required"], json!(["id", "state"]));
}

#[test]
fn a_schema_sent_back_is_described_by_its_output() {
    let found = app("const S = z.object({ n: z.number().default(1), t: z.string().transform(Number) })
        app.post('/', zValidator('json', S), (c) => c.json({ ...c.req.valid('json') }))");
    let expected = json!({"type": "object", "properties": {"n": {"type": "number"}, "t": {}}, "required": ["n"]});
    assert_eq!(*response(&found, "POST /", "200"), expected);
}

#[test]
fn statuses_are_found_wherever_they_are_decided() {
    let found = app("import { HTTPException } from 'hono/http-exception'
        class AppError extends Error { constructor(message: string, readonly status: number) { super(message) } }
        class Missing extends AppError { constructor() { super('gone', 410) } }
        async function load(id) { if (!(await db.has(id))) throw new Missing() }
        app.onError((error, c) => {
          if (error instanceof z.ZodError) return c.json({ issues: error.issues }, 422)
          if (error instanceof HTTPException) return error.getResponse()
          return error instanceof AppError ? c.json({ message: error.message }, error.status) : c.text('', 500)
        })
        app.get('/choice', (c) => c.json({ a: 1 }, db.up ? 200 : 503))
        app.get('/preset', (c) => { if (db.fresh) c.status(201); return c.json({ a: 1 }) })
        app.get('/thrown', async (c) => { await load(c.req.query('id')); if (db.x) throw new HTTPException(409); return c.body(null, 204) })
        app.get('/again', async (c) => { await load('x'); return c.redirect('/') })
        app.get('/caught', async (c) => { try { await load('x') } catch {} return c.text('') })
        app.post('/invalid', async (c) => c.json(z.string().parse(await c.req.json())))");
    let statuses = |route| keys(&operation(&found, route)["responses"]);
    assert_eq!(statuses("GET /choice"), ["200", "503"]);
    assert_eq!(statuses("GET /preset"), ["200", "201"]);
    assert_eq!(statuses("GET /thrown"), ["204", "409", "410"]);
    assert_eq!(statuses("GET /again"), ["302", "410"]);
    assert_eq!(statuses("GET /caught"), ["200"]);
    assert_eq!(statuses("POST /invalid"), ["200", "422"]);
    assert_eq!(keys(&response(&found, "GET /thrown", "410")["properties"]), ["message"]);
}

#[test]
fn other_media_types_are_marked() {
    let found = app("import { streamSSE } from 'hono/streaming'
        app.get('/a', (c) => streamSSE(c, async () => {}))
        app.get('/b', () => new Response(db.csv(), { headers: { 'Content-Type': 'text/csv; charset=utf-8' } }))
        app.get('/c', (c) => c.html('<p>'))");
    let media = ["GET /a", "GET /b", "GET /c"].map(|it| keys(&operation(&found, it)["responses"]["200"]["content"])[0]);
    assert_eq!(media, ["text/event-stream", "text/csv", "text/html"]);
}

#[test]
fn state_that_requests_change_is_not_taken_for_constant() {
    let found = app("let engine = null; const items = []; const cache = new Map()
        app.get('/', (c) => {
          if (!engine || items.length === 0 || !cache.has('k')) return c.text('', 503)
          return c.json({ engine, items })
        })");
    assert_eq!(
        response(&found, "GET /", "200")["properties"],
        json!({"engine": {}, "items": {"type": "array", "items": {}}})
    );
}

#[test]
fn an_unknown_response_is_reported_and_not_guessed() {
    let found = app(
        "app.get('/a', (c) => c.json(db.all()))\napp.get('/b', (c) => proxy(c))\napp.get('/c', (c) => c.text('', 410))",
    );
    assert_eq!(operation(&found, "GET /a")["responses"]["200"]["content"], json!({"application/json": {}}));
    assert_eq!(keys(&operation(&found, "GET /b")["responses"]), ["default"]);
    assert_eq!(
        gaps(&found),
        [
            "src/index.ts:2: the shape of this response is left out: the source does not state it",
            "src/index.ts:3: no successful response was found: it is made by code that could not be followed",
        ]
    );
    assert_eq!(
        found.coverage.to_string(),
        "3 routes in 1 file, 0 described; 2 gaps\n\
         request bodies typed: 0 of 0; JSON response envelopes found: 0 of 1; schemas unresolved: 0"
    );
}

#[test]
fn a_guard_that_returns_a_value_or_a_response_keeps_the_type() {
    let found = app("class Store { count(): number { return db.count() } }
        function requireStore(c, get: () => Store | null): Store | Response { return get() ?? c.text('', 503) }
        app.get('/', (c) => {
          const store = requireStore(c, db.getStore)
          return store instanceof Response ? store : c.json({ count: store.count() })
        })");
    assert_eq!(response(&found, "GET /", "200")["properties"], json!({"count": {"type": "number"}}));
}

#[test]
fn a_status_that_is_set_holds_for_every_reply_after_it() {
    let found = app("app.get('/', (c) => {
        if (a) { c.status(404); if (b) return c.json({ gone: 1 }); return c.json({ never: 1 }) }
        c.status(201)
        if (d) return c.json({ early: 1 })
        return c.json({ late: 1 })
    })");
    assert_eq!(keys(&operation(&found, "GET /")["responses"]), ["201", "404"]);
    assert_eq!(keys(&response(&found, "GET /", "201")["properties"]), ["early", "late"]);
}

#[test]
fn a_service_that_middleware_leaves_in_the_context_is_followed() {
    let found = app("class Tasks { async list(): Promise<{ tasks: string[] }> { return load() } }
        app.use(async (c, next) => { c.set('tasks', new Tasks()); c.set('me', { get: () => ({ id: 1 }) }); await next() })
        app.get('/tasks', async (c) => c.json(await c.var.tasks.list())).get('/me', (c) => c.json(c.get('me').get()))");
    assert_eq!(keys(&response(&found, "GET /tasks", "200")["properties"]), ["tasks"]);
    assert_eq!(keys(&response(&found, "GET /me", "200")["properties"]), ["id"]);
}
