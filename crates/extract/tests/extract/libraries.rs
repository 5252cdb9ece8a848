//! Schema libraries other than zod and Valibot.

use apilens_extract::Extraction;
use serde_json::{Value, json};

use crate::fixture::{body, extract, gaps, keys, operation, parameters};

/// An Express app with `code`.
pub fn express(code: &str) -> Extraction {
    extract(&format!(
        "//- src/index.ts\nimport express from 'express'; const app = express(); app.use(express.json());\
         const ok = (req, res) => res.json({{ ok: true }});\n{code}\napp.listen(3000)"
    ))
}

fn fastify(code: &str) -> Extraction {
    extract(&format!(
        "//- src/index.ts\nimport Fastify from 'fastify'; import {{ Type }} from '@sinclair/typebox';\
         const app = Fastify(); const ok = async () => ({{ ok: true }});\n{code}\napp.listen({{ port: 3000 }})"
    ))
}

/// The names of an object's fields, with `?` after those that are optional.
pub fn fields(schema: &Value) -> String {
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    let names = keys(&schema["properties"]).into_iter();
    names.map(|name| format!("{name}{}", if is_required(name) { "" } else { "?" })).collect::<Vec<_>>().join(" ")
}

#[test]
fn hono_validators_take_typebox_and_arktype() {
    let found = extract(&format!("//- src/index.ts\n{}", include_str!("../cases/other-schemas.ts")));
    for route in ["POST /typebox", "POST /arktype"] {
        let expected = json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
        assert_eq!(*body(&found, route), expected, "{route}");
    }
}

#[test]
fn references_reach_what_is_added_later_and_may_recur() {
    let found = fastify(
        "const Node = Type.Recursive((This) => Type.Object({ kids: Type.Array(This) }), { $id: 'Tree' });
        app.post('/a', { schema: { body: { $ref: 'User#' }, querystring: { id: { $ref: 'User#/properties/id' } } } }, ok);
        app.post('/b', { schema: { body: Type.Object({ by: Type.Ref('User'), tree: Node, x: Type.Ref('Gone') }) } }, ok);
        app.addSchema({ $id: 'User', type: 'object', required: ['id'],
            properties: { id: { type: 'integer' }, boss: { $ref: 'User#' } } });",
    );
    assert_eq!(fields(body(&found, "POST /a")), "id boss?");
    assert_eq!(parameters(&found, "POST /a"), ["id?"]);
    assert_eq!(operation(&found, "POST /a")["parameters"][0]["schema"], json!({"type": "integer"}));
    let schemas = &found.document["components"]["schemas"];
    assert_eq!(body(&found, "POST /b")["properties"]["by"], json!({"$ref": "#/components/schemas/User"}));
    assert_eq!(schemas["User"]["properties"]["boss"], json!({"$ref": "#/components/schemas/User"}));
    assert_eq!(schemas["Tree"]["properties"]["kids"]["items"], json!({"$ref": "#/components/schemas/Tree"}));
    assert!(matches!(&gaps(&found)[..], [only] if only.contains("\"Gone\" is left out")), "{:?}", gaps(&found));
}

#[test]
fn typebox_schemas_are_derived_and_spread() {
    let found = fastify(
        "const User = Type.Object({ id: Type.Integer(), name: Type.String(), role: Type.String({ enum: ['a', 'b'] }) });
        app.post('/a', { schema: { body: Type.Composite([Type.Omit(User, ['id']), Type.Object({ pw: Type.String() })]) } }, ok);
        app.post('/b', { schema: { body: { ...Type.Partial(User), description: 'Changes' } } }, ok);
        app.post('/c', { schema: { body: Type.Object({ ...User.properties, n: Type.Number({ default: 1 }) }) } }, ok);",
    );
    let all = ["POST /a", "POST /b", "POST /c"].map(|route| fields(body(&found, route)));
    assert_eq!(all, ["name role pw", "id? name? role?", "id name role n?"]);
    assert_eq!(body(&found, "POST /a")["properties"]["role"], json!({"type": "string", "enum": ["a", "b"]}));
    assert_eq!(body(&found, "POST /b")["description"], "Changes");
}

#[test]
fn schemas_are_applied_in_a_handler() {
    let found = express(
        "import Ajv from 'ajv'; import Joi from 'joi'; import { type } from 'arktype';
        import { Type } from 'typebox'; import Value from 'typebox/value';
        import { plainToInstance } from 'class-transformer'; import { IsString, validate } from 'class-validator';
        const check = new Ajv().compile({ type: 'object', properties: { a: { type: 'string' } }, required: ['a'] });
        class Dto { @IsString() a: string }
        const [J, K, T] = [Joi.object({ a: Joi.string().required() }), type({ a: 'string' }), Type.Object({ a: Type.String() })];
        app.post('/ajv', (req, res) => check(req.body) ? res.json({}) : res.status(400).end());
        app.post('/joi', (req, res) => { const { error } = J.validate(req.body); res.status(error ? 400 : 200).end() });
        app.post('/ark', (req, res) => res.json(K(req.body)));
        app.post('/box', (req, res) => res.json(Value.Parse(T, req.body)));
        app.post('/dto', async (req, res) => res.json(await validate(plainToInstance(Dto, req.body))));",
    );
    for route in ["ajv", "joi", "ark", "box", "dto"].map(|name| format!("POST /{name}")) {
        assert_eq!(fields(body(&found, &route)), "a", "{route}");
        assert_eq!(operation(&found, &route)["requestBody"]["required"], true, "{route}");
    }
}

#[test]
fn joi_is_found_in_celebrate_and_in_a_projects_own_middleware() {
    let found = express(
        "import { celebrate, Joi, Segments } from 'celebrate';
        const pick = (object, keys) => keys.reduce((all, key) => {
            if (object && Object.prototype.hasOwnProperty.call(object, key)) { all[key] = object[key] }
            return all;
        }, {});
        const validate = (schema) => (req, res, next) => {
            const valid = pick(schema, ['params', 'query', 'body']);
            const { error } = Joi.compile(valid).prefs({ abortEarly: false }).validate(pick(req, Object.keys(valid)));
            return error ? res.status(400).end() : next();
        };
        const user = Joi.object().keys({ name: Joi.string().required(), bio: Joi.string().allow('', null) });
        const query = { page: Joi.number().integer().min(1), q: Joi.string().required() };
        app.post('/a', celebrate({ [Segments.BODY]: user, [Segments.QUERY]: query }), ok);
        app.post('/b', validate({ body: user, query: Joi.object(query) }), ok);",
    );
    for route in ["POST /a", "POST /b"] {
        assert_eq!(fields(body(&found, route)), "name bio?", "{route}");
        assert_eq!(body(&found, route)["properties"]["bio"], json!({"type": ["string", "null"]}));
        assert_eq!(parameters(&found, route), ["page?", "q"], "{route}");
    }
}

#[test]
fn express_validator_chains_add_up_and_find_their_place() {
    let found = express(
        "import { body, check, checkSchema, oneOf, query } from 'express-validator';
        const run = (chains) => async (req, res, next) => { for (const chain of chains) await chain.run(req); next() };
        app.post('/a/:id', [
            check('id').isInt(), check('name').trim().notEmpty().withMessage('x'), query('dry').optional().isBoolean(),
            body('items').isArray({ min: 1 }), body('items.*.sku').isString(), body('items.*.n').optional().isInt(),
            oneOf([body('email').isEmail(), body('phone').isString()]),
        ], ok);
        app.get('/b', run([check('q').isLength({ min: 2 })]), checkSchema({ n: { isInt: true, optional: true } }), ok);",
    );
    let (schema, a) = (body(&found, "POST /a/{id}"), operation(&found, "POST /a/{id}"));
    assert_eq!(fields(schema), "name items email? phone?");
    assert_eq!(fields(&schema["properties"]["items"]["items"]), "sku n?");
    assert_eq!(schema["properties"]["items"]["minItems"], 1);
    assert_eq!(a["parameters"][0]["schema"], json!({"type": "integer"}));
    assert_eq!(
        (parameters(&found, "POST /a/{id}"), parameters(&found, "GET /b").join(" ")),
        (vec!["dry?".into()], "q n?".into())
    );
}

#[test]
fn a_rule_that_no_keyword_has_is_a_gap() {
    let found = express(
        "import { celebrate, Joi } from 'celebrate'; import { body } from 'express-validator';
        app.post('/a', celebrate({ body: { a: Joi.string().required().when('b', { is: 1, then: Joi.optional() }) } }), ok);
        app.post('/b', body('a').custom((value) => value > 1), ok);",
    );
    assert_eq!([fields(body(&found, "POST /a")), fields(body(&found, "POST /b"))], ["a?", "a?"]);
    let expected = ["src/index.ts:3: the rule in `when`", "src/index.ts:4: the rule in `custom`"];
    assert_eq!(gaps(&found), expected.map(|start| format!("{start} is not expressed in the schema")));
}
