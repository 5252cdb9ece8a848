//! Next.js: route handlers, API routes, and the middleware before them.

use serde_json::json;

use crate::fixture::{body, extract, extract_from, keys, operation, parameters, routes};

/// Every kind of folder and export. `differential` checks the same project against Next.js itself.
pub const STYLES: &str = r#"
//- package.json
{ "type": "module", "dependencies": { "next": "16" } }
//- src/app/api/notes/route.js
import { NextResponse } from 'next/server'
import { z } from 'zod'
const read = async (request, schema) => schema.parse(await request.json())
/** List notes. */
export async function GET(request) {
  return NextResponse.json({ limit: parseInt(request.nextUrl.searchParams.get('limit') ?? '20') })
}
const caught = (handler) => async (...all) => { try { return await handler(...all) } catch { return new Response(null, { status: 400 }) } }
export const POST = caught(async (request) => Response.json(await read(request, z.object({ text: z.string() })), { status: 201 }))
//- src/app/(shop)/api/orders/[id]/route.js
async function handle(request, { params }) { return Response.json({ id: (await params).id }) }
export { handle as PUT, handle as PATCH }
//- src/app/api/files/[...path]/route.js
export { GET } from '../../notes/route.js'
//- src/app/.well-known/keys/route.js
export const GET = () => Response.json([])
//- src/app/api/_drafts/route.js
export const GET = () => Response.json([])
"#;

#[test]
fn folders_are_paths_and_exports_are_methods() {
    for source in ["", "src/app"] {
        let found = extract_from(STYLES, source).unwrap();
        let expected = [
            "GET /.well-known/keys",
            "GET /api/files/{path}",
            "GET /api/notes",
            "POST /api/notes",
            "PUT /api/orders/{id}",
            "PATCH /api/orders/{id}",
        ];
        assert_eq!(routes(&found), expected);
        assert_eq!(operation(&found, "GET /api/notes")["summary"], "List notes.");
        assert_eq!(parameters(&found, "GET /api/notes"), ["limit?"]);
        assert_eq!(body(&found, "POST /api/notes")["required"], json!(["text"]));
        assert_eq!(keys(&operation(&found, "POST /api/notes")["responses"]), ["201", "400"]);
    }
}

#[test]
fn an_api_route_has_the_methods_that_it_answers() {
    let found = extract(
        "//- pages/api/notes/[id].ts
        export default function (req, res) {
          switch (req.method ?? '') { case 'GET': return res.json({}); case 'PUT': return res.json(req.body.text); default: res.status(405).end() }
        }
//- pages/api/tags.ts
        const handlers = { POST: (req, res) => res.json({}) }
        export default (req, res) => handlers[req.method] ? handlers[req.method](req, res) : res.status(405).end()
//- pages/api/index.ts\nexport default (req, res) => res.send('up')",
    );
    assert_eq!(routes(&found), ["GET /api", "GET /api/notes/{id}", "PUT /api/notes/{id}", "POST /api/tags"]);
}

#[test]
fn middleware_and_handlers_both_guard() {
    let route = |path: &str, check: &str| {
        format!(
            "//- app/{path}/route.ts\nimport {{ auth }} from 'auth'\nexport async function GET(request) {{ {check}; return Response.json({{}}) }}\n"
        )
    };
    let middleware = "//- middleware.ts\nimport { NextResponse } from 'next/server'
        export function middleware(request) {
          const onward = NextResponse.next()
          return request.cookies.get('session')?.value ? onward : NextResponse.redirect('/login')
        }
        export const config = { matcher: ['/((?!open|own|keyed).*)'] }\n";
    let own = route("own", "if (!(await auth())) return new Response(null, { status: 401 })");
    let keyed = route(
        "keyed",
        "if (request.headers.get('x-api-key') !== process.env.KEY) return new Response(null, { status: 401 })",
    );
    let found = extract(&[middleware.to_owned(), route("open", ""), route("closed", ""), own, keyed].concat());
    assert_eq!(operation(&found, "GET /closed")["security"], json!([{"session": []}]));
    assert_eq!(operation(&found, "GET /keyed")["security"], json!([{"x-api-key": []}]));
    assert_eq!(operation(&found, "GET /own")["description"], "Needs a credential, of a kind that is not known.");
    assert_eq!(keys(operation(&found, "GET /open")), ["operationId", "tags", "responses"]);
}

#[test]
fn the_configuration_adds_a_base_path_and_rewrites() {
    let found = extract(
        "//- next.config.js
        module.exports = require('plugin')({ basePath: '/shop', rewrites: async () => [{ source: '/v1/:all*', destination: '/api/:all*' }] })
//- app/api/notes/route.ts\nexport const GET = () => Response.json([])",
    );
    assert_eq!(routes(&found), ["GET /shop/api/notes", "GET /shop/v1/notes"]);
}
