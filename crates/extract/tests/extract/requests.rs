//! How a handler's inputs are found.

use serde_json::{Value, json};

use crate::fixture::{app, body, extract, gaps, keys, operation, response};

#[test]
fn a_body_is_followed_to_its_schema() {
    let handlers = [
        "async (c) => c.json(S.parse(await c.req.json()))",
        "async (c) => { const raw = await c.req.json().catch(() => null); const r = S.safeParse(raw ?? {}); return c.json(r.data) }",
        "async (c) => { let raw; try { raw = JSON.parse(await c.req.text()) } catch { return c.text('', 400) } return c.json(await S.parseAsync(raw)) }",
        "async ({ req, json }) => json(await req.json().then(S.parse))",
        "async (c) => c.json(await read(c, S))",
        "zValidator('json', S), (c) => c.json(c.req.valid('json'))",
        "validator('json', (value) => S.parse(value)), (c) => c.json({ name: '' })",
        "validate({ json: S }), (c) => c.json({ name: '' })",
        "wrapped(async (c) => c.json(S.parse(await c.req.raw.json())))",
    ];
    for handler in handlers {
        let found = app(&format!(
            "import {{ validator }} from 'hono/validator'
            const S = z.object({{ name: z.string() }})
            async function read<T>(c, schema: z.ZodType<T>): Promise<T> {{ return schema.parse(await c.req.json()) }}
            const validate = (parts) => async (c, next) => {{
              for (const [part, schema] of Object.entries(parts)) schema.parse(part === 'json' ? await c.req.json() : c.req.query())
              await next()
            }}
            const wrapped = (inner) => async (c) => {{ try {{ return await inner(c) }} catch {{ return c.text('', 500) }} }}
            app.post('/', {handler})"
        ));
        let expected = json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
        assert_eq!(*body(&found, "POST /"), expected, "{handler}");
        assert!(operation(&found, "POST /")["parameters"].is_null(), "{handler}");
        assert_eq!(gaps(&found), [""; 0], "{handler}");
    }
}

#[test]
fn a_wrapper_is_evaluated_and_not_trusted_by_its_name() {
    let found = app("const strict = (target, schema) => zValidator(target, schema.strict())
        app.post('/', strict('json', z.object({})), (c) => c.text(''))");
    assert_eq!(body(&found, "POST /")["additionalProperties"], false);
}

#[test]
fn parameters_are_typed_by_what_is_done_with_them() {
    let found = app("app.get('/:id', zValidator('header', z.object({ 'x-tenant': z.string() })), (c) => {
          z.coerce.number().int().parse(c.req.param('id'))
          z.object({ state: z.enum(['a', 'b']) }).parse({ state: c.req.query('status') })
          const limit = parseInt(c.req.query('limit') ?? '20'), { q } = c.req.query()
          new URL(c.req.url).searchParams.get('cursor'); c.req.queries('tag'); c.req.header('User-Agent')
          return c.text('')
        })");
    assert_eq!(
        operation(&found, "GET /{id}")["parameters"],
        json!([
            {"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}},
            {"name": "status", "in": "query", "required": true, "schema": {"type": "string", "enum": ["a", "b"]}},
            {"name": "limit", "in": "query", "schema": {"type": "integer"}},
            {"name": "q", "in": "query", "schema": {"type": "string"}},
            {"name": "cursor", "in": "query", "schema": {"type": "string"}},
            {"name": "tag", "in": "query", "schema": {"type": "array", "items": {"type": "string"}}},
            {"name": "x-tenant", "in": "header", "required": true, "schema": {"type": "string"}},
        ])
    );
}

#[test]
fn a_field_that_the_handler_supplies_is_not_asked_of_the_caller() {
    let found = app("const S = z.object({ id: z.uuid(), owner: z.string(), name: z.string() })
        app.put('/:id', async (c) => c.json(S.parse({ ...(await c.req.json()), id: c.req.param('id'), owner: c.get('user') })))");
    assert_eq!(keys(&body(&found, "PUT /{id}")["properties"]), ["name"]);
    assert_eq!(operation(&found, "PUT /{id}")["parameters"][0]["schema"]["format"], "uuid");
}

#[test]
fn a_body_without_a_validator_has_what_the_source_shows() {
    let found = app("app.post('/typed', async (c) => { await c.req.json<{ n?: number }>(); return c.text('') })
        app.post('/raw', async (c) => { const { a } = await c.req.json(); return c.text('') })
        app.post('/form', async (c) => { await (await c.req.formData()).get('file').arrayBuffer(); return c.text('') })");
    assert_eq!(*body(&found, "POST /typed"), json!({"type": "object", "properties": {"n": {"type": "number"}}}));
    assert_eq!(*body(&found, "POST /raw"), json!({"type": "object", "properties": {"a": {}}}));
    let form = &operation(&found, "POST /form")["requestBody"]["content"]["multipart/form-data"]["schema"];
    assert_eq!(form["properties"]["file"], json!({"type": "string", "format": "binary"}));
    assert_eq!(
        gaps(&found),
        ["src/index.ts:3: this body is read without a schema, so at most the names of its fields are known"]
    );
}

#[test]
fn zod_openapi_routes_keep_what_they_declare() {
    let found = extract(
        "//- index.ts
        import { OpenAPIHono, createRoute, z } from '@hono/zod-openapi'
        import * as Status from 'stoker/http-status-codes'
        import { jsonContent } from 'stoker/openapi/helpers'
        const Pet = z.object({ name: z.string().openapi({ example: 'Pochi' }) }).openapi('Animal')
        const app = new OpenAPIHono().basePath('/api')
        app.openAPIRegistry.registerComponent('securitySchemes', 'Key', { type: 'apiKey', in: 'header', name: 'x-key' })
        app.openAPIRegistry.registerComponent('securitySchemes', 'Login', { type: 'openIdConnect', openIdConnectUrl: process.env.URL })
        app.openapi(createRoute({
          method: 'put', path: '/pets/{id}', operationId: 'putPet', tags: ['Pets'], summary: 'Store a pet', security: [{ Key: [] }],
          request: { query: z.object({ dry: z.boolean().default(false) }), body: jsonContent(Pet, 'The pet') },
          responses: { [Status.CREATED]: jsonContent(Pet, 'Stored') },
        }), (c) => c.json(c.req.valid('json'), 201))
        app.doc('/doc', { info: { title: 'Zoo', version: '2' }, servers: [{ url: 'https://zoo.example/api' }] })
        export default app",
    );
    let put = operation(&found, "PUT /api/pets/{id}");
    assert_eq!([&put["operationId"], &put["tags"][0], &put["summary"]], ["putPet", "Pets", "Store a pet"]);
    assert_eq!(keys(&found.document["components"]["securitySchemes"]), ["Key"]);
    assert!(gaps(&found)[0].contains("`Login` is left out"));
    assert_eq!(put["security"], json!([{"Key": []}]));
    assert_eq!(
        put["parameters"][1],
        json!({"name": "dry", "in": "query", "schema": {"type": "boolean", "default": false}})
    );
    assert_eq!(body(&found, "PUT /api/pets/{id}")["properties"]["name"]["examples"], json!(["Pochi"]));
    assert_eq!(*response(&found, "PUT /api/pets/{id}", "201"), json!({"$ref": "#/components/schemas/Animal"}));
    assert_eq!(found.document["info"], json!({"title": "Zoo", "version": "2"}));
    assert_eq!(found.document["servers"], json!([{"url": "https://zoo.example"}]));
}

#[test]
fn hono_openapi_descriptors_are_read() {
    let found = app("import { describeRoute, resolver, validator } from 'hono-openapi'
        const docs = { description: 'Greets.', responses: { 200: { description: 'Hi', content: { 'application/json': { schema: resolver(z.string()) } } } } }
        app.get('/', describeRoute(docs), validator('query', z.object({ name: z.string() })), (c) => c.json(greet()))");
    let get = operation(&found, "GET /");
    assert_eq!([&get["description"], &get["parameters"][0]["name"]], ["Greets.", "name"]);
    assert_eq!(*response(&found, "GET /", "200"), json!({"type": "string"}));
}

#[test]
fn valibot_and_drizzle_schemas_are_read() {
    let found = app("import * as v from 'valibot'
        import { pgTable, pgEnum, serial, text } from 'drizzle-orm/pg-core'
        import { createInsertSchema } from 'drizzle-zod'
        const role = pgEnum('role', ['a', 'b'])
        const users = pgTable('users', { id: serial('id').primaryKey(), name: text('name').notNull(), role: role('role') })
        app.post('/d', zValidator('json', createInsertSchema(users, { name: (s) => s.min(1) }).omit({ id: true })), (c) => c.text(''))
        const V = v.strictObject({ n: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), 5) })
        app.post('/v', async (c) => c.json(v.parse(V, await c.req.json())))");
    let role: Value = json!({"type": ["string", "null"], "enum": ["a", "b", null]});
    assert_eq!(
        *body(&found, "POST /d"),
        json!({"type": "object", "properties": {"name": {"type": "string", "minLength": 1}, "role": role}, "required": ["name"]})
    );
    assert_eq!(
        *body(&found, "POST /v"),
        json!({"type": "object", "properties": {"n": {"type": "integer", "minimum": 1, "default": 5}}, "additionalProperties": false})
    );
}

#[test]
fn a_value_that_is_checked_only_sometimes_is_not_required() {
    let found = app("app.get('/', (c) => {
          if (!c.get('user')) return c.text('', 403)
          try { z.string().parse(c.req.query('always')) } catch { return c.text('', 400) }
          if (c.get('admin')) z.object({ team: z.string() }).parse(c.req.query())
          const since = c.req.query('since') ? z.iso.date().parse(c.req.query('since')) : undefined
          return c.text(z.enum(['a', 'b']).safeParse(c.req.query('sort')).data ?? 'a')
        })");
    let parameters = operation(&found, "GET /")["parameters"].as_array().unwrap();
    let required: Vec<_> = parameters.iter().map(|it| (it["name"].as_str().unwrap(), it["required"] == true)).collect();
    assert_eq!(required, [("always", true), ("team", false), ("since", false), ("sort", false)]);
}

#[test]
fn schemas_that_all_check_a_body_all_apply() {
    let found = app("const A = z.object({ a: z.string() }), B = z.object({ b: z.string() })
        app.post('/both', zValidator('json', A), async (c) => c.json(B.parse(await c.req.json())))
        app.post('/either', async (c) => { const b = await c.req.json(); return c.json(A.safeParse(b).data ?? B.parse(b)) })");
    assert_eq!(keys(body(&found, "POST /both")), ["allOf"]);
    assert_eq!(keys(body(&found, "POST /either")), ["anyOf"]);
}

#[test]
fn what_the_code_does_without_is_not_required() {
    let found = app("const A = z.object({ a: z.string() }), read = (c) => c.req.json().catch(() => ({}))
        app.post('/partial', async (c) => c.json(A.partial().parse(await read(c))))
        app.post('/optional', async (c) => c.json(A.optional().parse(await c.req.json().catch(() => undefined))))
        app.post('/needed', async (c) => c.json(A.parse(await read(c))))
        app.post('/filled', zValidator('json', z.object({
            flag: z.preprocess((it) => it === 'true', z.boolean()), count: z.preprocess((it) => Number(it), z.number()),
        })), (c) => c.text(''))");
    let is_required = |route| operation(&found, route)["requestBody"]["required"] == true;
    assert_eq!(["POST /partial", "POST /optional", "POST /needed"].map(is_required), [false, false, true]);
    assert_eq!(body(&found, "POST /filled")["required"], json!(["count"]));
}

#[test]
fn a_literal_before_a_spread_is_a_default_and_one_after_it_is_not_asked_for() {
    let found = app("const S = z.object({ sort: z.string(), text: z.string(), owner: z.string() })
        app.get('/', (c) => c.json(S.parse({ sort: 'new', ...c.req.query(), owner: 'me' })))
        app.post('/', async (c) => c.json(S.parse({ sort: 'new', ...(await c.req.json()), owner: 'me' })))");
    assert_eq!(
        operation(&found, "GET /")["parameters"],
        json!([
            {"name": "sort", "in": "query", "schema": {"type": "string"}},
            {"name": "text", "in": "query", "required": true, "schema": {"type": "string"}},
        ])
    );
    assert_eq!(keys(&body(&found, "POST /")["properties"]), ["text", "sort"]);
    assert_eq!(body(&found, "POST /")["required"], json!(["text"]));
}
