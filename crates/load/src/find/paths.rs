//! Where frameworks serve their documents, and what an address says of itself.

use apilens_http::urls;
use url::Url;

/// In the order in which they are tried. A page comes after the documents, unless it may list more than they hold.
#[rustfmt::skip]
pub(super) const USUAL: [&str; 36] = [
    "openapi.json",                                   // FastAPI, Huma, LoopBack
    "openapi/v3",                                     // Kubernetes
    "v3/api-docs",                                    // springdoc
    "swagger/index.html", "swagger/v1/swagger.json",  // Swashbuckle, NSwag, swag
    "openapi/v1.json",                                // ASP.NET Core
    "api/schema/",                                    // drf-spectacular
    "swagger.json",                                   // Flask-RESTX, drf-yasg
    "swagger.v1.json",                                // Gitea, Forgejo
    "api-json", "docs-json",                          // NestJS
    "documentation/json", "docs/json",                // Fastify
    "q/openapi", "openapi",                           // Quarkus, MicroProfile
    "schema/openapi.json",                            // Litestar
    "api/openapi.json", "api/v1/openapi.json",        // Django Ninja, FastAPI's template
    "api/spec.yaml",                                  // Jupyter Server
    "api-docs/", "api-docs/v1/swagger.yaml",          // swagger-ui-express, rswag
    "docs/api.json",                                  // Scramble
    "apispec_1.json",                                 // Flasgger
    "v2/api-docs",                                    // Springfox
    "doc",                                            // Hono
    "openapi.yaml", "swagger.yaml", "api/swagger.json", "openapi/v2",
    "docs", "api/docs", "swagger/", "swagger-ui/index.html", "redoc", "reference", "scalar",
];

/// Jupyter Server redirects from its document to its sign-in page, and refuses outright only in its API.
pub(super) const GUARDED: &str = "api/status";

/// The address as a folder, the folder above it, and the origin's root.
pub(super) fn folders(address: &Url) -> Vec<Url> {
    let bare = urls::bare(address);
    let path = bare.path().trim_end_matches('/');
    let (above, last) = path.rsplit_once('/').unwrap_or_default();
    let paths = (!last.ends_with(".html")).then_some(path).into_iter().chain([above, ""]);
    let mut folders: Vec<_> = paths.map(|path| with_path(&bare, &format!("{path}/"))).collect();
    folders.dedup();
    folders
}

pub(super) fn with_path(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(path);
    url
}

/// Whether the address is that of one document, for which no other may be taken.
pub fn names_a_file(address: &Url) -> bool {
    let path = address.path().to_ascii_lowercase();
    [".json", ".yaml", ".yml", ".har"].iter().any(|ending| path.ends_with(ending))
}

/// Whether the address can only be an app's or its page's. Others, such as `/apis/acme/shop/1.0` or `/get?id=7`, may
/// be a document's in a registry, whose refusal must not draw the API's credentials out.
pub(super) fn is_plainly_an_app(address: &Url) -> bool {
    let is_version = |step: &str| step.strip_prefix('v').is_some_and(|number| number.parse::<f32>().is_ok());
    let is_usual = |step: &str| USUAL.iter().flat_map(|path| path.split('/')).any(|usual| usual == step);
    let steps = address.path().split('/').filter(|step| !step.is_empty());
    let asks_for_something = address.query().is_some() && address.path() != "/";
    !names_a_file(address) && !asks_for_something && steps.skip(1).all(|step| is_version(step) || is_usual(step))
}
