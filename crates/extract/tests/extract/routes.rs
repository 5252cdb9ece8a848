//! Which routes there are, and what guards them.

use serde_json::json;

use crate::fixture::{app, extract, gaps, keys, operation, routes};

/// Every way of registering routes. `differential` checks the same project against Hono itself.
pub const STYLES: &str = r#"
//- tsconfig.json
{ "compilerOptions": { /* aliases */ "paths": { "@/*": ["./src/*"] }, } }
//- src/index.ts
import { Hono } from 'hono'
import { createFactory } from 'hono/factory'
import { OpenAPIHono, createRoute } from '@hono/zod-openapi'
import { users, createTeams, Billing, Reports } from '@/routes'
import { app } from './app.js'
import './health'

const ok = (c) => c.json({ ok: true })
app.use('*', async (c, next) => { await next() })
app.route('/users', users).route('/orgs/:org/users', users)
users.get('/late', ok)
app.route('/', createTeams({ prefix: 'teams' }))
app.route('/billing', new Billing(ok).router)
app.route('/reports', new Reports())
for (const [name, methods] of Object.entries({ tags: ['get', 'post'], pins: ['delete'] })) {
  for (const method of methods) app[method](`/${name}`, ok)
}
for (let v = 1; v <= 2; v++) app.get('/v' + v + '/ping', ok)
;['a', 'b'].map((x) => x.toUpperCase()).forEach((x) => app.put(`/letters/${x}`, ok))
app.on(['PUT', 'PATCH'], ['/x', '/y'], ok)
app.get('/chain', ok).post(ok)
app.get('/files/:path{.+/.+}', ...createFactory().createHandlers(ok))
if (false) app.get('/never', ok)
const documented = new OpenAPIHono()
documented.openapi(createRoute({ method: 'get', path: '/{id}', responses: { 200: { description: 'A doc' } } }), ok)
app.route('/docs', documented)
export default app
//- src/app.ts
import { Hono } from 'hono'
export const app = new Hono().basePath('/api')
//- src/health.ts
import { app } from './app'
app.get('health', (c) => c.text('ok'))
//- src/routes/index.ts
export * from './users'
export { default as createTeams } from './teams'
export * from './classes'
//- src/routes/users.ts
import { Hono } from 'hono'
export const users = new Hono().get('/', (c) => c.json([])).delete('/:id', (c) => c.body(null, 204))
//- src/routes/teams.ts
import { Hono } from 'hono'
export default function createTeams({ prefix, version = 'v1' }: { prefix: string; version?: string }) {
  const app = new Hono()
  const register = ({ app }) => app.post(`/${version}/${prefix}/`, (c) => c.json({}))
  register({ app })
  return app
}
//- src/routes/classes.ts
import { Hono } from 'hono'
abstract class Controller {
  readonly router = new Hono()
  protected add(path: string, handler) { this.router.get(path, handler) }
}
export class Billing extends Controller {
  constructor(private handler) { super(); this.add('/invoices', this.handler) }
}
export class Reports extends Hono {
  constructor() { super(); this.get('/daily', (c) => c.json({})) }
}
"#;

#[test]
fn every_style_of_registration_is_followed() {
    let found = extract(STYLES);
    let expected = [
        "GET /api/billing/invoices",
        "GET /api/chain",
        "POST /api/chain",
        "GET /api/docs/{id}",
        "GET /api/files/{path}",
        "GET /api/health",
        "PUT /api/letters/A",
        "PUT /api/letters/B",
        "GET /api/orgs/{org}/users",
        "DELETE /api/orgs/{org}/users/{id}",
        "DELETE /api/pins",
        "GET /api/reports/daily",
        "GET /api/tags",
        "POST /api/tags",
        "GET /api/users",
        "DELETE /api/users/{id}",
        "GET /api/v1/ping",
        "POST /api/v1/teams/",
        "GET /api/v2/ping",
        "PUT /api/x",
        "PATCH /api/x",
        "PUT /api/y",
        "PATCH /api/y",
    ];
    assert_eq!(routes(&found), expected);
    assert!(gaps(&found).contains(
        &"src/index.ts:11: this route is left out: it is not yet registered when its app is mounted or served".into()
    ));
    assert_eq!(operation(&found, "GET /api/files/{path}")["parameters"][0]["schema"]["pattern"], "^.+/.+$");
    let nested = operation(&found, "DELETE /api/orgs/{org}/users/{id}");
    assert_eq!(nested["operationId"], "delete_orgs_by_org_users_by_id");
    assert_eq!(nested["tags"], json!(["orgs"]));
    assert_eq!(
        nested["parameters"][0],
        json!({"name": "org", "in": "path", "required": true, "schema": {"type": "string"}})
    );
}

#[test]
fn a_route_under_an_unknown_condition_is_marked() {
    let found = app("if (process.env.DEBUG) app.get('/debug', (c) => c.text(''))
        function optional() { if (!process.env.ON) return; app.get('/later', (c) => c.text('')) }
        function checked() { if (!process.env.KEY) throw new Error(); app.get('/always', (c) => c.text('')) }
        optional(); checked()");
    let marks =
        ["GET /debug", "GET /later", "GET /always"].map(|route| operation(&found, route)["x-conditional"] == true);
    assert_eq!(marks, [true, true, false]);
}

#[test]
fn what_has_no_place_in_the_document_is_reported() {
    let found = app("const ok = (c) => c.text('')
        app.get('/a/:id', ok)
        app.get('/a/search', ok)
        app.get('/static/*', ok)
        app.get(process.env.HOOK, ok)
        app.route('/plugin', plugins.load())
        app.get(`${process.env.PREFIX ?? '/v1'}/b/:page?`, ok)");
    assert_eq!(routes(&found), ["GET /a/search", "GET /a/{id}", "GET /v1/b", "GET /v1/b/{page}"]);
    assert_eq!(
        gaps(&found),
        [
            "src/index.ts:4: GET /a/search is never reached: /a/:id is registered earlier and matches first",
            "src/index.ts:5: the wildcard route GET /static/* is left out: OpenAPI has no such paths",
            "src/index.ts:6: this route is left out, for its path is unknown: it depends on `process`, which is known only when the program runs",
            "src/index.ts:7: the routes mounted here are left out: it depends on `plugins`, which is known only when the program runs",
            "src/index.ts:8: this path can be set when the program runs, and \"/v1\" is used: it is computed when the program runs",
        ]
    );
}

#[test]
fn a_path_from_a_package_is_not_taken_for_a_handler() {
    let found = app("import { HOOK } from 'paths'\napp.get('/a', (c) => c.text('')).post(HOOK, (c) => c.text(''))");
    assert_eq!(routes(&found), ["GET /a"]);
    assert!(gaps(&found)[0].contains("`HOOK` comes from \"paths\""));
}

#[test]
fn middleware_guards_only_what_is_registered_after_it() {
    let found = app("const ok = (c) => c.text('')
        const auth = async (c, next) => {
          if (['/api/login'].includes(c.req.path)) return next()
          if (!c.req.header('Authorization')?.startsWith('Bearer ')) return c.json({ error: 'no' }, 401)
          await next()
        }
        const requireRole = (...roles) => (c, next) => roles.includes(c.get('role')) ? next() : c.text('', 403)
        app.get('/api/before', ok)
        app.route('/api', new Hono().use(auth).get('/child', ok))
        app.get('/api/sibling', requireRole('admin', 'owner'), ok)
        app.post('/api/login', ok)
        app.get('/outside', ok)");
    let secured: Vec<_> =
        routes(&found).into_iter().filter(|it| !operation(&found, it)["security"].is_null()).collect();
    assert_eq!(secured, ["GET /api/child", "GET /api/sibling"]);
    assert_eq!(
        found.document["components"]["securitySchemes"],
        json!({"bearerAuth": {"type": "http", "scheme": "bearer"}})
    );
    let sibling = operation(&found, "GET /api/sibling");
    assert_eq!(sibling["description"], "Guarded by `requireRole(\"admin\", \"owner\")`.");
    assert_eq!(keys(&sibling["responses"]), ["200", "401", "403"]);
    assert!(sibling["parameters"].is_null());
}

#[test]
fn a_secret_given_to_a_guard_stays_out_of_the_document() {
    let found = app("import { bearerAuth } from 'hono/bearer-auth'
        const guard = (key) => (c, next) => c.req.header('X-API-Key') === key ? next() : c.text('', 401)
        const requireKey = guard
        app.get('/a', guard('hunter'), requireKey({ keys: ['hunter'] }), (c) => c.text(''))
        app.get('/b', bearerAuth({ token: 'hunter' }), (c) => c.text(''))");
    assert_eq!(operation(&found, "GET /a")["security"], json!([{"x-api-key": []}]));
    assert_eq!(operation(&found, "GET /b")["security"], json!([{"bearerAuth": []}]));
    assert!(!found.document.to_string().contains("hunter"));
}

#[test]
fn a_handler_that_passes_the_request_on_is_middleware() {
    let found = app("app.post('/a', zValidator('json', z.object({ n: z.number() })))
        app.post('/a', (c) => c.text(''))
        app.all('/b', async (c, next) => { await next() })");
    assert_eq!(routes(&found), ["POST /a"]);
    assert_eq!(keys(&crate::fixture::body(&found, "POST /a")["properties"]), ["n"]);
    assert_eq!(gaps(&found), [""; 0]);
}

#[test]
fn guards_that_each_insist_need_their_credentials_together() {
    let found = app("import { bearerAuth } from 'hono/bearer-auth'; import { some } from 'hono/combine'
        const ok = (c) => c.text(''), bearer = bearerAuth({ token: 't' })
        const key = (c, next) => c.req.header('X-Key') !== process.env.KEY ? c.text('', 401) : next()
        const keyIfAny = (c, next) => c.req.header('X-Key') && !valid(c) ? c.text('', 401) : next()
        app.get('/both', bearer, key, ok).get('/either', some(bearer, key), ok).get('/lenient', keyIfAny, bearer, ok)");
    assert_eq!(operation(&found, "GET /both")["security"], json!([{"bearerAuth": [], "x-key": []}]));
    assert_eq!(operation(&found, "GET /either")["security"], json!([{"bearerAuth": []}, {"x-key": []}]));
    assert_eq!(operation(&found, "GET /lenient")["security"], json!([{"bearerAuth": []}]));
}

#[test]
fn except_takes_paths_as_the_router_does() {
    let found = app(
        "import { bearerAuth } from 'hono/bearer-auth'; import { except } from 'hono/combine'
        app.use(except(['/p/:id/open', '/docs/*'], bearerAuth({ token: 't' })))
        for (const path of ['/p/:p/open', '/p/:p', '/docs', '/docs/a/b', '/docsets']) app.get(path, (c) => c.text(''))",
    );
    let mut secured = routes(&found);
    secured.retain(|route| !operation(&found, route)["security"].is_null());
    assert_eq!(secured, ["GET /docsets", "GET /p/{p}"]);
}

#[test]
fn an_id_that_was_set_apart_is_kept_when_another_like_it_is_added() {
    let id = |paths: &str| {
        let found = app(&format!("for (const path of [{paths}]) app.get(path, (c) => c.text(''))"));
        operation(&found, "GET /a_b")["operationId"].clone()
    };
    assert_ne!(id("'/a-b', '/a_b'"), "get_a_b");
    assert_eq!(id("'/a-b', '/a_b'"), id("'/a_b', '/a/b', '/a-b'"));
}
