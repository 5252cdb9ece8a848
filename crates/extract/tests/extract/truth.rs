//! Small projects on which a careless reading states something false. Their source is in `tests/cases`.

use apilens_extract::Extraction;
use serde_json::{Value, json};

use crate::fixture::{app, body, extract_with_prefix, gaps, keys, one_file, operation, parameters, response, routes};

fn case_under(name: &str, prefix: Option<&str>) -> Extraction {
    let source = std::fs::read_to_string(format!("{}/tests/cases/{name}.ts", env!("CARGO_MANIFEST_DIR"))).unwrap();
    extract_with_prefix(&format!("//- index.ts\n{source}"), prefix)
}

fn case(name: &str) -> Extraction {
    case_under(name, None)
}

fn security<'e>(found: &'e Extraction, route: &str) -> &'e Value {
    &operation(found, route)["security"]
}

#[test]
fn a_prefix_under_an_undecided_condition_is_reported_and_can_be_given() {
    let found = case("runtime-base-path");
    assert_eq!(routes(&found), ["GET /admin/stats", "GET /notes"]);
    assert!(gaps(&found).iter().any(|gap| gap.contains("getRuntimeKey() === \"deno\"")), "{:?}", gaps(&found));
    let settled = case_under("runtime-base-path", Some("/api"));
    assert_eq!(routes(&settled), ["GET /api/admin/stats", "GET /api/notes"]);
}

#[test]
fn a_prefix_that_a_worker_strips_is_kept() {
    assert_eq!(routes(&case("fetch-strips-prefix")), ["GET /api/notes"]);
    assert_eq!(routes(&case_under("fetch-strips-prefix", Some("api/"))), ["GET /api/notes"]);
    let worker = |path: &str| {
        let code = format!(
            "//- index.ts\nimport {{ Hono }} from 'hono'\nconst app = new Hono().get('/a', (c) => c.text(''))
            export default {{ fetch(request) {{ const url = new URL(request.url); url.pathname = {path}
              return app.fetch(new Request(url.toString(), request)) }} }}"
        );
        extract_with_prefix(&code, None)
    };
    assert_eq!(routes(&worker(r"url.pathname.replace(/^\/v1/, '') || '/'")), ["GET /v1/a"]);
    assert!(gaps(&worker("rewrite(url)"))[0].contains("the request is rewritten"));
}

#[test]
fn the_users_prefix_replaces_an_open_one_and_is_never_doubled() {
    let under = |code: &str| routes(&extract_with_prefix(&one_file(code), Some("/v2")));
    let child = "new Hono().get('/a', h).get('/b', h)";
    let open = format!("app.get('/up', h).route(`${{process.env.PREFIX ?? '/v1'}}/x`, {child})");
    assert_eq!(under(&open), ["GET /up", "GET /v2/x/a", "GET /v2/x/b"]);
    assert_eq!(under("app.get('/', h).get('/a', h)"), ["GET /v2", "GET /v2/a"]);
    assert_eq!(under("app.get('/v2/a', h)"), ["GET /v2/a"]);
}

#[test]
fn inputs_that_stand_in_for_each_other_are_not_all_required() {
    let found = case("alternative-inputs");
    assert_eq!(parameters(&found, "POST /members"), ["ids[]?", "ids?"]);
    assert!(operation(&found, "POST /members")["requestBody"]["required"].is_null());
    let found = case("body-or-query");
    assert_eq!(parameters(&found, "POST /notes"), [""; 0]);
    assert_eq!(body(&found, "POST /notes")["required"], json!(["title"]));
}

#[test]
fn a_body_that_is_read_twice_keeps_all_its_fields() {
    let found = case("body-read-twice");
    assert_eq!(keys(&body(&found, "POST /send")["properties"]), ["text", "ticket"]);
    assert_eq!(operation(&found, "POST /send")["x-inferred"], true);
}

#[test]
fn only_inputs_that_no_validator_covers_are_marked_as_inferred() {
    let found = app("const S = z.object({ a: z.string() })
        app.post('/checked', zValidator('json', S), (c) => c.text('')).get('/none', (c) => c.text(''))
        app.get('/query', (c) => c.text(c.req.query('q'))).post('/handed', (c) => unknown(c))
        app.post('/cast', async (c) => c.json(await c.req.json<{ a: string }>()))");
    let mut marked = routes(&found);
    marked.retain(|route| operation(&found, route)["x-inferred"] == true);
    assert_eq!(marked, ["POST /cast", "POST /handed", "GET /query"]);
    assert!(body(&found, "POST /cast")["required"].is_null());
}

#[test]
fn an_input_whose_absence_is_refused_is_required() {
    let found = case("required-by-check");
    assert_eq!(parameters(&found, "GET /notes"), ["limit"]);
    let form = &operation(&found, "POST /upload")["requestBody"];
    assert_eq!(form["content"]["multipart/form-data"]["schema"]["required"], json!(["file"]));
    assert_eq!(form["required"], true);
}

#[test]
fn a_check_that_is_not_always_made_requires_nothing() {
    let found = app("app.get('/', (c) => {
          const { a, b, both, one, inner, late } = c.req.query(), no = () => c.text('', 400)
          if (!a || typeof b !== 'string') return no()
          if (!both && !one) return no()
          if (a === 'x') { if (!inner) return no() }
          if (b === 'y') return c.text('early')
          if (!late) return no()
          return c.text('')
        })");
    assert_eq!(parameters(&found, "GET /"), ["a", "b", "both?", "one?", "inner?", "late?"]);
}

#[test]
fn a_url_encoded_form_is_not_multipart() {
    let found = case("urlencoded-as-multipart");
    assert_eq!(keys(&operation(&found, "POST /hook")["requestBody"]["content"]), ["application/x-www-form-urlencoded"]);
}

#[test]
fn basic_is_not_taken_for_bearer() {
    let found = case("basic-as-bearer");
    assert_eq!(*security(&found, "POST /token"), json!([{"basicAuth": []}]));
    assert_eq!(*security(&found, "GET /me"), json!([{"bearerAuth": []}]));
}

#[test]
fn an_optional_header_lets_nobody_in() {
    let found = case("optional-credential");
    assert_eq!(*security(&found, "GET /api/me"), json!([{"x-token": []}, {"x-token": [], "x-site-auth": []}]));
    assert_eq!(*security(&found, "GET /health"), json!([{"x-site-auth": []}, {}]));
}

#[test]
fn the_security_of_a_sub_app_covers_its_own_routes() {
    let found = case("subapp-security-leaks");
    assert_eq!(*security(&found, "GET /v1/notes"), json!([{"Key": []}]));
    assert!(security(&found, "GET /ping").is_null() && found.document["security"].is_null());
}

#[test]
fn a_guarded_route_never_looks_public() {
    let found = case("guard-without-scheme");
    assert_eq!(*security(&found, "GET /envelope"), json!([{"authorization": []}]));
    assert_eq!(*security(&found, "GET /redirect"), json!([{"session": []}]));
    assert_eq!(operation(&found, "GET /package")["description"], "Needs a credential, of a kind that is not known.");
    assert!(gaps(&found).iter().any(|gap| gap.contains("lack some credential")));
}

#[test]
fn a_guard_that_asks_for_more_than_the_credential_is_shown() {
    assert_eq!(operation(&case("key-refused-later"), "POST /keys")["description"], "Guarded by `browserOnly`.");
}

#[test]
fn a_heading_is_no_summary_and_a_handlers_opening_comment_is() {
    let found = case("group-comment");
    let summaries = ["GET /notes", "GET /tags/{id}", "POST /notes"].map(|it| operation(&found, it)["summary"].as_str());
    assert_eq!(summaries, [None, Some("GET /tags/:id is open to every token."), Some("Create an empty note.")]);
}

#[test]
fn the_less_common_schemas_are_read() {
    let found = case("other-schemas");
    for route in ["POST /chanfana", "POST /custom"] {
        let schema = body(&found, route);
        assert_eq!((&schema["required"], &schema["properties"]["name"]["type"]), (&json!(["name"]), &json!("string")));
    }
    assert_eq!(keys(&response(&found, "POST /chanfana", "200")["properties"]), ["ok"]);
    assert_eq!(body(&found, "POST /record")["propertyNames"]["enum"], json!(["home", "inbox"]));
}
