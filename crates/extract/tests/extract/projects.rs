//! Finding the app, following imports, and being honest about files.

use std::path::Path;

use apilens_extract::{Error, is_source};

use crate::fixture::{body, extract, extract_from, gaps, keys, one_file, routes, write};

const MONOREPO: &str = r##"
//- package.json
{ "workspaces": ["apps/*", "packages/*"] }
//- packages/config/package.json
{ "name": "@acme/config" }
//- packages/config/base.json
{ "compilerOptions": { "paths": { "~/*": ["${configDir}/src/*"] } } }
//- packages/shared/package.json
{ "name": "@acme/shared", "exports": { "./schemas": { "types": "./dist/schemas/index.d.ts", "import": "./dist/schemas/index.js" } } }
//- packages/shared/dist/schemas/index.js
export const Note = 'stale'
//- packages/shared/src/schemas/index.ts
import * as z from 'zod/v4'
import limits from './limits.json'
export { z }
export const Note = z.object({ text: z.string().max(limits.text) })
//- packages/shared/src/schemas/limits.json
{ "text": 80 }
//- apps/api/package.json
{ "name": "notes", "version": "1.2.0", "imports": { "#notes": "./src/notes.ts" } }
//- apps/api/tsconfig.json
{ "extends": "@acme/config/base.json" }
//- apps/api/src/main.ts
import { serve } from '@hono/node-server'
import { build } from '~/http'
async function main() { serve({ fetch: (await build()).fetch }) }
main().catch(console.error)
//- apps/api/src/http.ts
import { Hono } from 'hono'
export const build = async () => new Hono().route('/notes', (await import('#notes')).default)
//- apps/api/src/notes.ts
import { Hono } from 'hono'
import { Note, z } from '@acme/shared/schemas'
// Adds a note.
export default new Hono().post('/', async (c) => c.json(Note.extend({ pin: z.boolean() }).parse(await c.req.json())))
//- apps/api/src/notes.test.ts
import { Hono } from 'hono'
new Hono().get('/a', h).get('/b', h)
"##;

#[test]
fn a_workspace_is_resolved_to_its_source() {
    for source in ["", "apps/api", "apps/api/src/main.ts", "apps/api/src/http.ts"] {
        let found = extract_from(MONOREPO, source).unwrap();
        assert_eq!(routes(&found), ["POST /notes"], "{source}");
        assert_eq!(keys(&body(&found, "POST /notes")["properties"]), ["text", "pin"]);
        assert_eq!(body(&found, "POST /notes")["properties"]["text"]["maxLength"], 80);
        assert_eq!([&found.document["info"]["title"], &found.document["info"]["version"]], ["notes", "1.2.0"]);
        assert_eq!(gaps(&found), [""; 0]);
        assert!(found.files.iter().any(|file| file.ends_with("limits.json")));
    }
}

#[test]
fn the_document_is_the_same_wherever_and_however_the_files_are_saved() {
    let project = one_file("// 一覧。\n// Two lines.\napp.get('/', (c) => c.json({ a: `x\ny` }))");
    let expected = extract(&project).document.to_string();
    let windows = project.replace("index.ts\n", "index.TS\n\u{feff}").replace('\n', "\r\n");
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("案件 一覧");
    write(&home, &windows);
    for source in [home.clone(), home.join("src/index.TS")] {
        assert_eq!(apilens_extract::extract(&source).unwrap().document.to_string(), expected);
    }
}

#[test]
fn an_app_is_found_however_it_is_started() {
    let starts = [
        "export default { fetch(request, env) { return make().fetch(request, env) } }",
        "export class Server { private app = make(); start() { Bun.serve({ fetch: this.app.fetch }) } } // Hono",
        "export namespace Server { export const App = () => make() }",
        "module.exports = make()",
        "class Api { app = make() }\nexport default container.resolve(Api).app",
    ];
    for start in starts {
        let project = format!(
            "//- index.ts\nimport {{ container }} from 'tsyringe'\nconst {{ Hono }} = require('hono')\n\
             const make = () => new Hono().get('/', (c) => c.text(''))\n{}",
            start.replace("private app", "private app: Hono")
        );
        let found = extract(&project);
        assert_eq!((routes(&found), gaps(&found)), (vec!["GET /".to_owned()], vec![]), "{start}");
    }
}

#[test]
fn a_router_that_is_not_mounted_is_reported() {
    let found = extract(&format!(
        "{}\n//- src/old.ts\nimport {{ Hono }} from 'hono'\nexport const old = new Hono().get('/old', (c) => c.text(''))",
        one_file("app.get('/', (c) => c.text(''))")
    ));
    assert_eq!(routes(&found), ["GET /"]);
    assert_eq!(
        gaps(&found),
        ["src/old.ts:2: this app, with 1 route, is left out: it is not mounted on the one that is documented"]
    );
}

#[test]
fn a_syntax_error_is_never_silent() {
    let main = one_file("import child from './child'\napp.route('/child', child).get('/', (c) => c.text(''))");
    let found = extract(&format!(
        "{main}\n//- src/child.ts\nimport {{ Hono }} from 'hono'\n\nexport default new Hono().get('/', (c => }}"
    ));
    assert_eq!(routes(&found), ["GET /"]);
    let [error] = &found.syntax_errors[..] else { panic!("{:?}", found.syntax_errors) };
    assert_eq!((error.file.as_str(), error.line), ("src/child.ts", 3));
    assert!(error.reason.starts_with("syntax error: ") && found.gaps.contains(error));
}

#[test]
fn finding_no_routes_is_an_error_that_says_what_was_tried() {
    let error = extract_from("//- src/index.ts\nconst app = (", "").unwrap_err().to_string();
    assert!(error.contains("tried src/index.ts") && error.contains("src/index.ts:1: syntax error"), "{error}");
    assert!(matches!(extract_from("//- notes.md\n", "notes.md"), Err(Error::NotSource(_))));
    assert!(extract_from("", "missing.ts").unwrap_err().to_string().contains("missing.ts"));
}

#[test]
fn folders_and_scripts_are_sources() {
    let verdicts =
        [".", "a.ts", "a.MJS", "a.json", "https://example.com/openapi.yaml"].map(|it| is_source(Path::new(it)));
    assert_eq!(verdicts, [true, true, true, false, false]);
}

#[test]
fn a_broken_tsconfig_is_a_syntax_error() {
    let main = one_file("import child from '@/child'\napp.route('/child', child).get('/', (c) => c.text(''))");
    let found = extract(&format!("{main}\n//- tsconfig.json\n{{\n\"compilerOptions\" {{}} }}"));
    assert_eq!((found.syntax_errors[0].file.as_str(), found.syntax_errors[0].line), ("tsconfig.json", 2));
}

#[test]
fn a_module_that_passes_an_app_on_may_add_to_it() {
    let main = one_file("import { api } from './routes'\napp.route('/api', api)");
    let rest = "//- src/routes/index.ts\nimport './users'\nexport { api } from './api'
//- src/routes/api.ts\nimport { Hono } from 'hono'\nexport const api = new Hono()
//- src/routes/users.ts\nimport { api } from './api'\napi.get('/users', (c) => c.text(''))";
    assert_eq!(routes(&extract(&format!("{main}\n{rest}"))), ["GET /api/users"]);
}

#[test]
fn prisma_enums_come_from_its_schema() {
    let main = one_file(
        "import { Role } from '@prisma/client'\napp.post('/', zValidator('json', z.nativeEnum(Role)), (c) => c.text(''))",
    );
    let schema = "//- prisma/schema.prisma\nenum Role {\n  // Who.\n  ADMIN @map(\"a\")\n  USER\n  @@map(\"role\")\n}";
    assert_eq!(body(&extract(&format!("{main}\n{schema}")), "POST /")["enum"], serde_json::json!(["ADMIN", "USER"]));
}

#[test]
fn the_route_files_of_a_next_project_are_one_app() {
    let file = |name: &str| {
        format!(
            "//- app/api/{name}/[[...route]]/route.ts\nimport {{ Hono }} from 'hono'\nimport {{ handle }} from 'hono/vercel'
            export const GET = handle(new Hono().basePath('/api/{name}').get('/', (c) => c.text('')))\n"
        )
    };
    assert_eq!(routes(&extract(&(file("a") + &file("b")))), ["GET /api/a", "GET /api/b"]);
}

#[test]
fn another_framework_is_named_with_the_place_of_its_document() {
    let projects = [
        (
            "//- package.json\n{ \"dependencies\": { \"elysia\": \"1\" } }\n//- src/index.ts\n",
            "uses Elysia",
            "/openapi/json",
        ),
        ("//- api/requirements.txt\nFastAPI==0.115\n//- docs/openapi.yaml\n", "uses FastAPI", "has docs/openapi.yaml"),
    ];
    for (project, name, place) in projects {
        let error = extract_from(project, "").unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(place), "{error}");
    }
}
