//! Recognises the frameworks that are not read, and knows where each usually has its document.

use crate::project::Project;
use crate::report::OtherFramework;

const BY_HAND: &str = "it makes no document by itself, so look for an openapi or swagger file in the project";

/// The file that lists a project's dependencies, a dependency, the framework's name, and where its document is.
#[rustfmt::skip]
const KNOWN: &[(&str, &str, &str, &str)] = &[
    ("package.json", "\"tsoa\"", "tsoa", "`tsoa spec` writes swagger.json"),
    ("package.json", "\"routing-controllers\"", "routing-controllers", "routing-controllers-openapi makes one"),
    ("package.json", "\"@loopback/core\"", "LoopBack", "the running app serves /openapi.json"),
    ("package.json", "\"@adonisjs/core\"", "AdonisJS", "with adonis-autoswagger, the running app serves /swagger"),
    ("package.json", "\"@strapi/strapi\"", "Strapi", "its documentation plugin serves /documentation"),
    ("package.json", "\"@feathersjs/feathers\"", "Feathers", "with feathers-swagger, the running app serves /swagger.json"),
    ("package.json", "\"@tsed/", "Ts.ED", "@tsed/swagger serves swagger.json below its configured path"),
    ("package.json", "\"elysia\"", "Elysia", "with its OpenAPI plugin, the running app serves /openapi/json or /swagger/json"),
    ("package.json", "\"@hapi/hapi\"", "hapi", "with hapi-swagger, the running app serves /swagger.json"),
    ("package.json", "\"koa\"", "Koa", BY_HAND),
    ("package.json", "\"restify\"", "restify", BY_HAND),
    ("package.json", "\"sails\"", "Sails", BY_HAND),
    ("package.json", "\"nuxt\"", "Nuxt", "with Nitro's `openAPI` setting, the running app serves /_openapi.json"),
    ("package.json", "\"nitropack\"", "Nitro", "with its `openAPI` setting, the running app serves /_openapi.json"),
    ("package.json", "\"h3\"", "h3", BY_HAND),
    ("package.json", "\"@sveltejs/kit\"", "SvelteKit", BY_HAND),
    ("package.json", "\"@remix-run/", "Remix", BY_HAND),
    ("package.json", "\"astro\"", "Astro", BY_HAND),
    ("package.json", "\"itty-router\"", "itty-router", "with chanfana, the running app serves /openapi.json"),
    ("package.json", "\"@trpc/server\"", "tRPC", "trpc-to-openapi makes one"),
    ("deno.json", "oak", "Oak", BY_HAND),
    (PYTHON, "fastapi", "FastAPI", "the running app serves /openapi.json"),
    (PYTHON, "django", "Django", "drf-spectacular usually serves /api/schema/, and Django Ninja /api/openapi.json"),
    (PYTHON, "flask", "Flask", "Flask-RESTX serves /swagger.json, and APIFlask /openapi.json"),
    ("pom.xml build.gradle build.gradle.kts", "spring", "Spring", "with springdoc, the running app serves /v3/api-docs"),
    ("pom.xml build.gradle build.gradle.kts", "quarkus", "Quarkus", "the running app serves /q/openapi"),
    ("Program.cs", "webapplication", "ASP.NET Core", "the running app usually serves /openapi/v1.json or /swagger/v1/swagger.json"),
    ("Gemfile", "rails", "Rails", "rswag writes swagger/v1/swagger.yaml"),
    ("composer.json", "laravel/framework", "Laravel", "with Scramble, the running app serves /docs/api.json"),
    ("composer.json", "api-platform/", "API Platform", "the running app serves /api/docs.jsonopenapi"),
    ("go.mod", "gin-gonic/gin", "Gin", SWAG),
    ("go.mod", "labstack/echo", "Echo", SWAG),
    ("go.mod", "gofiber/fiber", "Fiber", SWAG),
    ("go.mod", "go-chi/chi", "chi", SWAG),
    ("Cargo.toml", "axum", "axum", UTOIPA),
    ("Cargo.toml", "actix-web", "Actix Web", UTOIPA),
];
const PYTHON: &str = "pyproject.toml requirements.txt Pipfile";
const SWAG: &str = "`swag init` writes docs/swagger.json";
const UTOIPA: &str = "with utoipa, the running app usually serves /api-docs/openapi.json";

/// The framework that a project with no routes seems to be written in.
pub fn framework(project: &Project) -> Option<OtherFramework> {
    let is_manifest = |name: &str| KNOWN.iter().any(|(files, ..)| files.split(' ').any(|file| file == name));
    let manifests = project.files_near_top(is_manifest);
    let texts: Vec<_> =
        manifests.iter().filter_map(|path| Some((path, project.text(path).ok()?.to_lowercase()))).collect();
    let is_used = |files: &str, sign: &str| {
        texts.iter().any(|(path, text)| files.split(' ').any(|file| path.ends_with(file)) && text.contains(sign))
    };
    let &(_, _, name, document) = KNOWN.iter().find(|(files, sign, ..)| is_used(files, sign))?;
    Some(OtherFramework { name, document })
}

/// The files in the project whose names say that they are documents.
pub fn documents(project: &Project) -> Vec<String> {
    let is_document = |name: &str| {
        name.split_once('.')
            .is_some_and(|(stem, end)| matches!(stem, "openapi" | "swagger") && matches!(end, "json" | "yaml" | "yml"))
    };
    project.files_near_top(is_document).iter().map(|path| project.relative(path)).collect()
}
