//! Fastify: plugins, their scopes, and route schemas.

use serde_json::json;

use crate::fixture::{body, extract, keys, operation, parameters, response, routes};

/// Every way of registering routes. `differential` checks the same project against Fastify itself.
pub const STYLES: &str = r#"
//- package.json
{ "type": "module" }
//- src/index.ts
import Fastify from 'fastify'
import fp from 'fastify-plugin'
import autoload from '@fastify/autoload'
import { join } from 'node:path'
import { plugins } from './plugins.js'
const app = Fastify()
const ok = async () => ({ ok: true })
app.register(fp(async (scope) => { scope.get('/shared', ok) }), { prefix: '/ignored' })
app.register(async (v1) => {
  v1.register(plugins.notes, { prefix: '/notes' }).register(plugins.notes, { prefix: '/users/:user(^\\d+)/notes' })
  await v1.register(import('./tags.js'), { prefix: 'tags' })
}, { prefix: '/v1' })
app.register(autoload, { dir: join(import.meta.dirname, 'routes'), routeParams: true, options: { prefix: '/auto' } })
app.route({ method: ['PUT', 'PATCH'], url: '/settings', handler: ok })
export default app
//- src/plugins.ts
export const plugins = {
  notes(scope, options, done) {
    scope.get('/', { handler: async () => [] }).delete('/:id', {}, (request, reply) => { reply.code(204).send() })
    done()
  },
}
//- src/tags.ts
export default async (scope) => { scope.post('/new', async (request, reply) => { reply.code(201); return { id: 1 } }) }
//- src/routes/root.js
export default async (scope) => { scope.get('/up', async () => 'ok') }
//- src/routes/pets/_pet/index.js
export default async (scope) => { scope.get('/name', async () => 'Pochi') }
//- src/routes/pets/_pet/ignored.js
export default async (scope) => { scope.get('/never', async () => '') }
"#;

fn app(code: &str) -> apilens_extract::Extraction {
    extract(&format!(
        "//- index.ts\nimport fastify from 'fastify'; import fp from 'fastify-plugin'; import {{ z }} from 'zod'
        const app = fastify().withTypeProvider(), ok = async () => ({{}})\n{code}\napp.listen({{ port: 80 }})"
    ))
}

#[test]
fn every_style_of_registration_is_followed() {
    let found = extract(STYLES);
    let expected = [
        "GET /auto/pets/{pet}/name",
        "GET /auto/up",
        "PUT /settings",
        "PATCH /settings",
        "GET /shared",
        "GET /v1/notes",
        "DELETE /v1/notes/{id}",
        "POST /v1/tags/new",
        "GET /v1/users/{user}/notes",
        "DELETE /v1/users/{user}/notes/{id}",
    ];
    assert_eq!(routes(&found), expected);
    assert_eq!(keys(&response(&found, "POST /v1/tags/new", "201")["properties"]), ["id"]);
    assert_eq!(keys(&operation(&found, "DELETE /v1/notes/{id}")["responses"]), ["204"]);
}

#[test]
fn a_routes_schema_is_its_operation() {
    let found = app("app.post('/a', { schema: {
          summary: 'Add', tags: ['A'], operationId: 'add', body: z.object({ a: z.string() }),
          querystring: z.object({ q: z.string() }), response: { 201: z.object({ id: z.number() }) },
        } }, (request, reply) => reply.code(201).send(make(request.body)))
        app.put<{ Body: { b: number }; Querystring: { r: string } }>('/b', ok)");
    let add = operation(&found, "POST /a");
    assert_eq!([&add["summary"], &add["tags"][0], &add["operationId"]], ["Add", "A", "add"]);
    assert_eq!(body(&found, "POST /a")["required"], json!(["a"]));
    assert_eq!(parameters(&found, "POST /a"), ["q"]);
    assert_eq!(response(&found, "POST /a", "201")["required"], json!(["id"]));
    assert!(add["x-inferred"].is_null());
    assert_eq!(keys(&body(&found, "PUT /b")["properties"]), ["b"]);
    assert_eq!(parameters(&found, "PUT /b"), ["r?"]);
}

#[test]
fn a_hook_guards_its_own_scope_and_those_below() {
    let found = app("app.register(fp(async (shared) => {
          shared.decorate('signedIn', async (request, reply) => { try { await request.jwtVerify() } catch (error) { reply.send(error) } })
        }))
        app.get('/open', { preHandler: async () => cache.get() }, ok).get('/own', { onRequest: [app.signedIn] }, ok)
        app.register(async (scope) => {
          scope.get('/before', ok).get('/exempt', { config: { public: true } }, ok)
          scope.addHook('preHandler', (request, reply, done) => {
            if (request.routeOptions.config.public || request.headers['x-api-key'] === process.env.KEY) return done()
            reply.code(401).send()
          })
          scope.register(async (inner) => inner.get('/inner', ok))
        })");
    let secured = |route: &String| Some(format!("{route} {}", keys(operation(&found, route)["security"].get(0)?)[0]));
    let secured: Vec<_> = routes(&found).iter().filter_map(secured).collect();
    assert_eq!(secured, ["GET /before x-api-key", "GET /inner x-api-key", "GET /own bearerAuth"]);
}

#[test]
fn an_entry_that_is_a_plugin_is_served() {
    let found = extract(
        "//- package.json\n{ \"dependencies\": { \"fastify\": \"5\" } }
//- app.js\nmodule.exports = async (fastify) => { fastify.register(async (it) => it.get('/', async () => 1), { prefix: '/a' }) }",
    );
    assert_eq!(routes(&found), ["GET /a"]);
}
