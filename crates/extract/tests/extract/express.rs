//! Express, in CommonJS and in TypeScript.

use serde_json::json;

use crate::fixture::{body, extract, gaps, keys, operation, parameters, response, routes};

/// Every way of registering routes. `differential` checks the same project against Express itself.
pub const STYLES: &str = r#"
//- package.json
{ "name": "shop" }
//- src/index.js
const express = require('express')
const fs = require('fs'), path = require('path')
const { API } = require('./config')
const Teams = require('./teams')
const app = (module.exports = express())
const api = express.Router()
app.use(express.json())
app.use(API, api)
api.use('/users', [(req, res, next) => next()], require('./users').router)
api.use(['/teams', '/groups'], new Teams().routes)
for (const file of fs.readdirSync(path.join(__dirname, 'loaded'))) {
  api.use(`/${path.basename(file, '.js')}`, require(path.join(__dirname, 'loaded', file))(express))
}
require('./health')(app)
app.set('name', 'shop').get(['/a', '/b/'], (req, res) => res.send(app.get('name')))
app.get('/files/:name.:type', (req, res) => res.sendStatus(204))
app.use((error, req, res, next) => res.status(error.status || 500).json({ error: 'failed' }))
//- src/config.js
exports.API = '/api/' + 'v1'
//- src/users.js
const { Router } = require('express')
const users = require('./controller')
const router = new Router({ mergeParams: true })
router.route('/').get(users.list).post(users.create)
router.delete('/:id', users.remove.bind(users))
module.exports = { router }
//- src/controller.js
const createError = require('http-errors')
const caught = (handler) => (req, res, next) => Promise.resolve(handler(req, res, next)).catch(next)
/** List the users. */
exports.list = caught(async (req, res) => { const { page = 1 } = req.query; res.json({ users: [], page }) })
exports.create = caught(async (req, res) => {
  const { name, age } = req.body
  if (!name) throw createError(422, 'no name')
  res.status(201).json({ id: 1 })
})
exports.remove = function (req, res) { res.status(204).end() }
//- src/teams.js
module.exports = class Teams {
  #router = require('express').Router()
  constructor() { ['get', 'put'].forEach((method) => this.#router[method]('/:team', this.show)) }
  get routes() { return this.#router }
  show = (req, res) => res.json({})
}
//- src/loaded/tags.js
module.exports = (express) => express.Router().get('/', (req, res) => res.json([]))
//- src/health.js
module.exports = function (app) { app.get('/health', (req, res) => res.type('text').send('ok')) }
"#;

fn app(code: &str) -> apilens_extract::Extraction {
    extract(&format!(
        "//- index.ts\nimport express, {{ Request }} from 'express'; import {{ z }} from 'zod'
        const app = express(), ok = (req, res) => res.json({{}})\n{code}\napp.listen(80)"
    ))
}

#[test]
fn every_style_of_registration_is_followed() {
    let found = extract(STYLES);
    let expected = [
        "GET /a",
        "GET /api/v1/groups/{team}",
        "PUT /api/v1/groups/{team}",
        "GET /api/v1/tags",
        "GET /api/v1/teams/{team}",
        "PUT /api/v1/teams/{team}",
        "GET /api/v1/users",
        "POST /api/v1/users",
        "DELETE /api/v1/users/{id}",
        "GET /b",
        "GET /files/{name}.{type}",
        "GET /health",
    ];
    assert_eq!(routes(&found), expected);
    assert_eq!(operation(&found, "GET /api/v1/users")["summary"], "List the users.");
    assert_eq!(parameters(&found, "GET /api/v1/users"), ["page?"]);
    let create = "POST /api/v1/users";
    assert_eq!(
        *body(&found, create),
        json!({"type": "object", "properties": {"name": {}, "age": {}}, "required": ["name"]})
    );
    assert_eq!(keys(&operation(&found, create)["responses"]), ["201", "422"]);
    assert_eq!(keys(&response(&found, create, "422")["properties"]), ["error"]);
    assert_eq!(keys(&operation(&found, "GET /health")["responses"]["200"]["content"]), ["text/plain"]);
}

#[test]
fn the_paths_of_both_versions_are_read() {
    let found = app(r"app.get('/a/:id(\\d+)/:page?', ok).get('/b{/:id}', ok).get('/c/*rest', ok).get(/^\/d+/, ok)");
    assert_eq!(routes(&found), ["GET /a/{id}", "GET /a/{id}/{page}", "GET /b", "GET /b/{id}"]);
    assert_eq!(operation(&found, "GET /a/{id}")["parameters"][0]["schema"]["pattern"], r"^\d+$");
    assert!(["wildcard route", "regular expression"].iter().all(|it| gaps(&found).concat().contains(it)));
}

#[test]
fn a_wildcard_that_the_handler_reads_is_a_parameter() {
    let found = app(r"const router = express.Router()
        router.get('/a/*', (req, res) => res.send(req.params[0])).get('/b/*rest', (req, res) => res.send(req.params.rest))
        app.use(/^\/api(\/v1)?/, router)");
    assert_eq!(routes(&found), ["GET /api/v1/a/{wildcard}", "GET /api/v1/b/{rest}"]);
}

#[test]
fn start_up_work_that_never_ends_does_not_hide_the_app() {
    let found = extract(
        "//- index.js\nconst busy = () => { for (let i = 0; i < 1e3; i++) for (let k = 0; k < 1e3; k++) work(i, k) }
        function start() { busy(); global.base = '/a'; require('express')().get(global.base, (q, s) => s.end()).listen(80) }
        start()",
    );
    assert_eq!(routes(&found), ["GET /a"]);
}

#[test]
fn inputs_come_from_validators_types_and_parsers() {
    let found = app("import multer from 'multer'
        const validate = (parts) => (req, res, next) => { for (const key in parts) req[key] = parts[key].parse(req[key]); next() }
        app.post('/checked', validate({ body: z.object({ a: z.string() }), query: z.object({ q: z.string() }) }), ok)
        app.post('/whole', (req, res) => { z.object({ body: z.object({ b: z.number() }) }).parse({ body: req.body }); res.end() })
        app.put('/typed', (req: Request<{}, {}, { c: boolean }, { d: string }>, res) => res.json(save(req.body, req.query)))
        app.post('/upload', multer().single('photo'), (req, res) => res.send(req.body.title))
        app.post('/form', express.urlencoded(), (req, res) => res.send(req.body.title))");
    assert_eq!(body(&found, "POST /checked")["required"], json!(["a"]));
    assert_eq!(parameters(&found, "POST /checked"), ["q"]);
    assert_eq!(body(&found, "POST /whole")["required"], json!(["b"]));
    assert_eq!(body(&found, "PUT /typed")["properties"]["c"]["type"], "boolean");
    assert_eq!(parameters(&found, "PUT /typed"), ["d?"]);
    let content = |route| &operation(&found, route)["requestBody"]["content"];
    assert_eq!(keys(&content("POST /upload")["multipart/form-data"]["schema"]["properties"]), ["photo", "title"]);
    assert_eq!(keys(content("POST /form")), ["application/x-www-form-urlencoded"]);
}

#[test]
fn guards_apply_in_order_and_below_their_mount() {
    let found = app("import passport from 'passport'; import { Strategy, ExtractJwt } from 'passport-jwt'
        passport.use(new Strategy({ jwtFromRequest: ExtractJwt.fromHeader('x-jwt') }, verify))
        const load = (req, res, next) => { req.user = find(req.cookies.session); next() }
        const insist = (req, res, next) => req.user ? next() : res.sendStatus(401)
        function protect(req, res, next) {
          if (req.path === '/login') return next()
          if (!req.headers.authorization?.startsWith('Bearer ')) { res.status(401); throw new Error() }
          next()
        }
        app.use('/in', protect, express.Router().post('/login', ok).get('/me', ok))
        app.get('/jwt', passport.authenticate('jwt', { session: false }), ok)
        app.use(load).get('/open', ok).get('/closed', insist, ok)");
    let security = |route| operation(&found, route)["security"].clone();
    assert_eq!(security("GET /in/me"), json!([{"bearerAuth": []}]));
    assert_eq!(security("GET /jwt"), json!([{"x-jwt": []}]));
    assert_eq!(security("GET /closed"), json!([{"session": []}]));
    assert!(security("POST /in/login").is_null() && security("GET /open").is_null());
}

#[test]
fn an_app_that_is_built_in_a_callback_is_found() {
    for (before, after) in
        [("connect().then(() => {", "})"), ("db.once('open', () => {", "})"), ("new Promise(() => {", "})")]
    {
        let code =
            format!("//- server.js\n{before} require('express')().get('/', (q, s) => s.end()).listen(80) {after}");
        assert_eq!(routes(&extract(&code)), ["GET /"], "{before}");
    }
}

#[test]
fn prefixes_from_the_config_package_have_their_defaults() {
    let found = extract(
        "//- package.json\n{}\n//- config/default.json\n{ \"server\": { \"base\": \"/app\", \"api\": \"/v1\" } }
//- app.js\nconst express = require('express'), config = require('config'), api = express.Router()
        api.use(config.get('server.api'), express.Router().get('/a', (q, s) => s.end()))
        module.exports = express().use(config.get('server.base'), api)",
    );
    assert_eq!((routes(&found), gaps(&found).len()), (vec!["GET /app/v1/a".to_owned()], 2));
}

#[test]
fn a_body_is_followed_through_a_class_and_through_picked_keys() {
    let found = app("import { validate } from 'jsonschema'
        class Note { text: string }
        const schema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] }
        app.post('/a', (req, res) => res.json(validate(Object.assign(new Note(), req.body), schema).valid))
        const parts = { query: z.object({ q: z.string() }) }
        app.post('/b', (req, res) => { for (const key of ['query', 'body']) if (Object.hasOwn(parts, key)) parts[key].parse(req[key]); res.end() })");
    assert_eq!(body(&found, "POST /a")["required"], json!(["text"]));
    assert_eq!(parameters(&found, "POST /b"), ["q"]);
    assert!(operation(&found, "POST /b")["requestBody"].is_null());
}
