//! NestJS: modules, decorators, classes that describe data, and guards.

use serde_json::json;

use crate::fixture::{body, extract, extract_with_prefix, gaps, keys, operation, parameters, response, routes};

/// Every way of registering routes. `differential` checks the same project against NestJS itself.
pub const STYLES: &str = r#"
//- tsconfig.json
{ "compilerOptions": { "experimentalDecorators": true } }
//- src/index.ts
import { NestFactory, RouterModule } from '@nestjs/core'
import { Module, RequestMethod, VersioningType, forwardRef } from '@nestjs/common'
import { Health, Notes, Reports, Tags } from './controllers'
@Module({ controllers: [Reports] }) class AdminModule {}
@Module({}) class TagsModule { static register() { return { module: TagsModule, controllers: [Tags] } } }
@Module({
  imports: [forwardRef(() => AdminModule), TagsModule.register(), RouterModule.register([{ path: 'admin', module: AdminModule }])],
  controllers: [Health, Notes],
}) class AppModule {}
const configure = (app) => app.setGlobalPrefix('api', { exclude: [{ path: 'health', method: RequestMethod.GET }] })
export default async function start() {
  const app = await NestFactory.create(AppModule, { logger: false })
  configure(app).enableVersioning({ type: VersioningType.URI, defaultVersion: '1' })
  return app.init()
}
//- src/controllers.ts
import { Controller, Delete, Get, Post, Sse, VERSION_NEUTRAL, Version, applyDecorators, HttpCode } from '@nestjs/common'
const Remove = (path: string) => applyDecorators(Delete(path), HttpCode(204))
abstract class Listing { @Get() list() { return [] } }
@Controller({ path: 'health', version: VERSION_NEUTRAL }) export class Health { @Get() check() { return 'ok' } }
@Controller('users/:user/notes') export class Notes extends Listing {
  @Post(['', 'new']) @Version(['1', '2']) create() { return { id: 1 } }
  @Remove(':id') remove() {}
  @Sse('/events') events() {}
}
@Controller(['tags', 'labels']) export class Tags extends Listing {}
@Controller() export class Reports { @Get('reports') all() { return [] } }
@Controller('unused') export class Unused extends Listing {}
"#;

/// An app whose one controller is `Main`. `setup` has `app`.
fn project(code: &str, module: &str, setup: &str) -> String {
    format!(
        "//- main.ts\nimport {{ NestFactory, APP_GUARD, Reflector }} from '@nestjs/core'; import {{ z }} from 'zod'
        import {{ Body, Controller, DefaultValuePipe, Get, Module, NotFoundException, Param, ParseIntPipe, Post, Put, Query,
          SetMetadata, UnauthorizedException, UploadedFile, UseGuards, UseInterceptors }} from '@nestjs/common'
        import * as S from '@nestjs/swagger'
        {code}
        @Module({{ controllers: [Main], {module} }}) class App {{
          configure(consumer) {{ consumer.apply(Session).exclude('in/up').forRoutes('in') }}
        }}
        NestFactory.create(App).then((app) => {{ {setup}; app.listen(80) }})"
    )
}

#[test]
fn every_style_of_registration_is_followed() {
    let found = extract(STYLES);
    let expected = [
        "GET /api/v1/admin/reports",
        "GET /api/v1/labels",
        "GET /api/v1/tags",
        "GET /api/v1/users/{user}/notes",
        "POST /api/v1/users/{user}/notes",
        "GET /api/v1/users/{user}/notes/events",
        "POST /api/v1/users/{user}/notes/new",
        "DELETE /api/v1/users/{user}/notes/{id}",
        "POST /api/v2/users/{user}/notes",
        "POST /api/v2/users/{user}/notes/new",
        "GET /health",
    ];
    assert_eq!(routes(&found), expected);
    assert_eq!(keys(&operation(&found, "POST /api/v2/users/{user}/notes")["responses"]), ["201"]);
    assert_eq!(keys(&operation(&found, "DELETE /api/v1/users/{user}/notes/{id}")["responses"]), ["204"]);
    assert!(gaps(&found).iter().any(|gap| gap.contains("no module of the app lists it")));
}

#[test]
fn parameters_and_classes_describe_the_request() {
    let code = "import { createZodDto } from 'nestjs-zod'; import { FileInterceptor } from '@nestjs/platform-express'
        class Pet { @S.ApiProperty({ description: 'Its name', maxLength: 9 }) name: string; age?: number; mother?: Pet }
        class Change extends S.PartialType(S.OmitType(Pet, ['mother'])) { @S.ApiProperty() reason: string }
        class Filter extends createZodDto(z.object({ kind: z.enum(['cat']) })) {}
        class Pipe { constructor(private schema) {} transform(value) { return this.schema.parse(value) } }
        @Controller('pets') class Main {
          /** List pets. */
          @Get() list(@Query() filter: Filter, @Query('page', new DefaultValuePipe(1), ParseIntPipe) page: number, @Query('q') q: string) {}
          @Post() add(@Body() pet: Pet): Promise<Pet> { return store(pet) }
          @Put(':id') change(@Param('id', ParseIntPipe) id: number, @Body() change: Change) { if (gone(id)) throw new NotFoundException() }
          @Post('piped') piped(@Body(new Pipe(z.object({ n: z.number() }))) body) {}
          @Post('photo') @UseInterceptors(FileInterceptor('photo')) photo(@UploadedFile() file) {}
        }";
    let found = extract(&project(code, "", ""));
    assert_eq!(parameters(&found, "GET /pets"), ["kind", "page?", "q?"]);
    assert_eq!(operation(&found, "GET /pets")["summary"], "List pets.");
    assert_eq!(
        body(&found, "POST /pets")["properties"]["name"],
        json!({"type": "string", "maxLength": 9, "description": "Its name"})
    );
    assert_eq!(body(&found, "POST /pets")["required"], json!(["name"]));
    assert!(response(&found, "POST /pets", "201")["$ref"].as_str().unwrap().starts_with("#/components/schemas/Pet"));
    let change = "PUT /pets/{id}";
    assert_eq!(keys(&body(&found, change)["properties"]), ["name", "age", "reason"]);
    assert_eq!(body(&found, change)["required"], json!(["reason"]));
    assert_eq!(operation(&found, change)["parameters"][0]["schema"]["type"], "integer");
    assert_eq!(keys(&operation(&found, change)["responses"]), ["200", "400", "404"]);
    assert_eq!(body(&found, "POST /pets/piped")["required"], json!(["n"]));
    assert_eq!(keys(&operation(&found, "POST /pets/photo")["requestBody"]["content"]), ["multipart/form-data"]);
}

#[test]
fn swagger_decorators_win_over_inference() {
    let code = "class Page { @S.ApiProperty({ type: [String] }) items }
        @S.ApiTags('Pets') @S.ApiBearerAuth('jwt') @Controller() class Main {
          /** Not this. */
          @Get() @S.ApiOperation({ summary: 'List' }) @S.ApiOkResponse({ type: Page })
          @S.ApiQuery({ name: 'sort', enum: ['a', 'b'] }) @S.ApiQuery({ name: 'q', required: false })
          list(@Query('sort') sort: string) { return { other: 1 } }
        }";
    let setup = "S.SwaggerModule.createDocument(app, new S.DocumentBuilder().setTitle('Zoo').addBearerAuth(undefined, 'jwt').build())";
    let found = extract(&project(code, "", setup));
    let list = operation(&found, "GET /");
    assert_eq!([&list["summary"], &list["tags"][0], &found.document["info"]["title"]], ["List", "Pets", "Zoo"]);
    assert_eq!(list["security"], json!([{"jwt": []}]));
    assert_eq!(parameters(&found, "GET /"), ["sort", "q?"]);
    assert_eq!(list["parameters"][0]["schema"]["enum"], json!(["a", "b"]));
    assert_eq!(found.document["components"]["schemas"]["Page"]["properties"]["items"]["type"], "array");
}

#[test]
fn guards_heed_the_metadata_of_each_route() {
    let code = "import { AuthGuard } from '@nestjs/passport'
        const Public = () => SetMetadata('public', true), Roles = Reflector.createDecorator()
        class Jwt extends AuthGuard('jwt') {
          constructor(private reflector: Reflector) { super() }
          canActivate(context) { return this.reflector.getAllAndOverride('public', [context.getHandler(), context.getClass()]) || super.canActivate(context) }
        }
        class RolesGuard {
          constructor(private reflector: Reflector) {}
          canActivate(context) { const roles = this.reflector.get(Roles, context.getHandler()); return !roles || allows(roles) }
        }
        class Session { use(req, res, next) { if (!req.cookies.session) throw new UnauthorizedException(); next() } }
        @Controller() @UseGuards(RolesGuard) class Main {
          @Get('open') @Public() open() {} @Get('closed') closed() {} @Get('admin') @Roles(['admin']) admin() {}
          @Get('in/me') @Public() me() {} @Get('in/up') @Public() up() {}
        }";
    let found = extract(&project(code, "providers: [{ provide: APP_GUARD, useClass: Jwt }]", ""));
    let security = |route| operation(&found, route)["security"].clone();
    assert!(security("GET /open").is_null() && security("GET /in/up").is_null());
    assert_eq!(
        [security("GET /closed"), security("GET /in/me")],
        [json!([{"bearerAuth": []}]), json!([{"session": []}])]
    );
    assert_eq!(operation(&found, "GET /admin")["description"], "Guarded by `RolesGuard([\"admin\"])`.");
    assert_eq!(operation(&found, "GET /closed")["x-guards"], json!(["Jwt"]));
}

#[test]
fn an_interceptor_that_wraps_results_changes_the_response() {
    let code = "import { map } from 'rxjs'
        class Wrap { intercept(context, next) { return next.handle().pipe(map((data) => ({ data }))) } }
        @Controller() class Main { @Get() one() { return { id: 1 } } }";
    let found = extract(&project(code, "", "app.useGlobalInterceptors(new Wrap())"));
    assert_eq!(keys(&response(&found, "GET /", "200")["properties"]["data"]["properties"]), ["id"]);
}

#[test]
fn a_configured_prefix_has_its_default_until_the_user_gives_one() {
    let code = "import { ConfigModule, ConfigService, registerAs } from '@nestjs/config'
        const settings = registerAs('app', () => ({ prefix: process.env.PREFIX || 'api' }))
        @Controller('a') class Main { @Get() one() {} }";
    let setup = "app.setGlobalPrefix(app.get(ConfigService).getOrThrow('app.prefix'))";
    let project = project(code, "imports: [ConfigModule.forRoot({ load: [settings] })]", setup);
    let found = extract(&project);
    assert_eq!(routes(&found), ["GET /api/a"]);
    assert!(gaps(&found)[0].ends_with("--prefix gives another"), "{:?}", gaps(&found));
    assert_eq!(routes(&extract_with_prefix(&project, Some("/v9"))), ["GET /v9/a"]);
}
