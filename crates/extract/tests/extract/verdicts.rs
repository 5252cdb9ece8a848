//! Compares what an extracted schema accepts with what its library does, under Node.

use serde_json::json;

use crate::differential::run;

/// What the field `a` is given. `undefined` leaves it out.
const SAMPLES: &str = "[undefined, null, true, 0, 1, 2.5, 7, -3, 'a', 'b', 'abc', 'abcdefg', 'A B', 'x@example.com', \
    [], ['a'], ['a', 'a'], [1, 'a'], {}, { b: 'a' }, { b: 1 }, { b: 'a', c: 1 }]";

/// `define` makes a validator of each definition for the field `a`. `apply` is a handler's use of the validator `it`,
/// and `accepts` its verdict on `body`. Samples that `skips` names are those that the library converts.
struct Library<'a> {
    name: &'a str,
    imports: &'a str,
    define: fn(&str) -> String,
    apply: &'a str,
    accepts: &'a str,
    skips: &'a str,
}

impl Library<'_> {
    #[track_caller]
    fn agrees_on(&self, definitions: &[&str]) {
        let Self { name, imports, define, apply, accepts, skips } = self;
        let all: Vec<_> = definitions.iter().map(|definition| define(definition)).collect();
        let project = format!(
            "//- tsconfig.json\n{{ \"compilerOptions\": {{ \"experimentalDecorators\": true }} }}
            //- src/index.ts\nimport express from 'express'; {imports}
            export const all = [{}], app = express().use(express.json());
            all.forEach((it, n) => app.post('/' + n, async (req, res) => {{ {apply}; res.end() }}))",
            all.join(",\n")
        );
        let script = format!(
            "import Ajv from 'ajv/dist/2020.js'; import formats from 'ajv-formats'; {imports}
            import {{ all }} from './src/index.ts'
            const ajv = formats(new Ajv({{ strict: false }})), result = [], definitions = {}
            for (const [n, it] of all.entries()) for (const a of {SAMPLES}) {{
                const {{ schema }} = document.paths['/' + n].post.requestBody.content['application/json']
                const body = a === undefined ? {{}} : {{ a: structuredClone(a) }}, definition = definitions[n]
                const ours = ajv.validate({{ ...schema, components: document.components }}, body)
                if (!({skips}) && ours !== ({accepts})) result.push([definition, a ?? String(a), ours, schema])
            }}",
            json!(definitions)
        );
        let (_, differences) = run(name, &project, &script);
        assert_eq!(differences, json!([]), "{name}");
    }
}

const BY_AJV: Library = Library {
    name: "",
    imports: "",
    define: |_| String::new(),
    apply: "new Checker().validate(it, req.body)",
    accepts: "formats(new Checker({ strict: false, useDefaults: true })).validate(it, body)",
    skips: "false",
};

#[test]
#[ignore = "needs Node and npm"]
fn json_schema_and_its_builders_agree() {
    let define = |it: &str| format!("{{ type: 'object', required: ['a'], properties: {{ a: {it} }} }}");
    Library { name: "json-schema", imports: "import Checker from 'ajv';", define, ..BY_AJV }.agrees_on(&[
        "{ type: ['string', 'null'], maxLength: 3, pattern: '^a' }",
        "{ type: ['integer', 'boolean'] }",
        "{ type: 'number', nullable: true, exclusiveMinimum: 0, default: 1 }",
        "{ enum: ['a', 1, null] }",
        "{ type: 'array', items: { const: 'a' }, uniqueItems: true, minItems: 1 }",
        "{ type: 'object', properties: { b: { type: 'string' } }, additionalProperties: false }",
        "{ type: 'object', additionalProperties: { type: 'string' }, minProperties: 1 }",
        "{ type: 'object', properties: { b: true }, anyOf: [{ required: ['b'] }, { required: ['c'] }] }",
        "{ oneOf: [{ type: 'string', format: 'email' }, { type: 'integer', maximum: 1 }] }",
    ]);
    let imports = "import Checker from 'ajv'; import { Type as T } from '@sinclair/typebox';";
    Library { name: "typebox", imports, define: |it| format!("T.Object({{ a: {it} }})"), ..BY_AJV }.agrees_on(&[
        "T.Optional(T.String({ minLength: 2 }))",
        "T.Integer({ minimum: 1, default: 1 })",
        "T.Union([T.Literal('a'), T.Literal(1), T.Null()])",
        "T.Enum({ A: 'a', B: 'b' })",
        "T.Tuple([T.Number(), T.String()])",
        "T.Array(T.String(), { maxItems: 1 })",
        "T.Record(T.String(), T.Number())",
        "T.Record(T.Union([T.Literal('b'), T.Literal('c')]), T.Any())",
        "T.Partial(T.Object({ b: T.String() }), { additionalProperties: false })",
        "T.Pick(T.Intersect([T.Object({ b: T.String() }), T.Object({ d: T.Null() })]), ['b'])",
        "T.KeyOf(T.Object({ b: T.String() }))",
        "T.Unsafe({ type: 'string', enum: ['abc'] })",
    ]);
    let imports = "import Checker from 'ajv'; import S from 'fluent-json-schema';";
    let define = |it: &str| format!("S.object().prop('a', {it}).valueOf()");
    Library { name: "fluent", imports, define, ..BY_AJV }.agrees_on(&[
        "S.string().format(S.FORMATS.EMAIL).required()",
        "S.integer().minimum(1)",
        "S.array().items(S.string().enum(['a'])).maxItems(1)",
        "S.object().prop('b', S.string()).required(['b']).additionalProperties(false)",
        "S.object().additionalProperties(false).prop('b', S.string()).required()",
        "S.anyOf([S.null(), S.boolean()])",
    ]);
}

#[test]
#[ignore = "needs Node and npm"]
fn joi_agrees() {
    let library = Library {
        name: "joi",
        imports: "import Joi from 'joi';",
        define: |it| format!("Joi.object({{ a: {it} }})"),
        apply: "await it.validateAsync(req.body)",
        accepts: "!it.validate(body).error",
        skips: "false",
    };
    library.agrees_on(&[
        "Joi.string().min(2).max(3).required()",
        "Joi.string().email({ tlds: false }).allow(null, '')",
        "Joi.string().valid('a', 'b').default('a')",
        "Joi.string().alphanum().allow('A B').length(3)",
        "Joi.number().integer().positive().required().default(1)",
        "Joi.array().items(Joi.string(), Joi.number()).unique().min(1)",
        "Joi.object({ b: Joi.string().required() })",
        "Joi.object().keys({ b: Joi.number() }).unknown()",
        "Joi.object({ b: Joi.string() }).fork(['b'], (it) => it.required()).append({ c: Joi.any() })",
        "Joi.object({ b: Joi.string() }).concat(Joi.object({ c: Joi.number() }))",
        "Joi.object().pattern(/./, Joi.number()).min(1)",
        "Joi.alternatives().try(Joi.boolean(), Joi.number().less(1))",
        "Joi.forbidden()",
        "['a', 7, /^ab/]",
    ]);
}

#[test]
#[ignore = "needs Node and npm"]
fn arktype_agrees() {
    let library = Library {
        name: "arktype",
        imports: "import { type } from 'arktype';",
        define: |it| format!("type({{ a: {it} }})"),
        apply: "it.assert(req.body)",
        accepts: "!(it(body) instanceof type.errors)",
        // It takes a list for an object.
        skips: "Array.isArray(a) && /Record|b\\?/.test(definition)",
    };
    library.agrees_on(&[
        "'1 < string <= 3'",
        "'0 <= number.integer < 7 = 1'",
        r#""'a' | 'b' | null?""#,
        "'string.email | boolean'",
        "'(string | number)[] > 1'",
        "'/^ab/ & string < 5'",
        "'number % 7'",
        "'Record<string, number>'",
        "{ 'b?': 'string', '+': 'reject' }",
        "['number', 'string']",
        "['string', '|', ['string', '[]']]",
        "type.string.atLeastLength(2).optional()",
        "type({ b: 'string' }).and({ c: 'number' }).omit('c')",
        "type.enumerated('a', 1)",
    ]);
}

#[test]
#[ignore = "needs Node and npm"]
fn express_validator_agrees() {
    let library = Library {
        name: "express-validator",
        imports: "import { body as check } from 'express-validator';",
        define: |it| format!("check{it}"),
        apply: "await it.run(req)",
        accepts: "(await it.run({ body })).isEmpty()",
        // It checks the text of any value, and each item of a list. Those pass there, and are not what is meant.
        skips: "a !== undefined && !ours && typeof a !== 'string' && !/Array|Int|null/.test(definition) \
            || Array.isArray(a) && !/Array/.test(definition) || /\\.b/.test(definition) && a?.constructor !== Object && a !== undefined",
    };
    library.agrees_on(&[
        "('a').isString()",
        "('a').isEmail().optional({ values: 'null' })",
        "('a').isLength({ max: 3 })",
        "('a').trim().isLength({ min: 2 })",
        "('a').isInt({ min: 0, lt: 7 })",
        "('a').default('a').isIn(['a', 'b'])",
        "('a').optional().matches(/^ab/i)",
        "('a').isArray({ min: 1, max: 1 })",
        "('a').not().isEmpty().isAlpha()",
        "('a.b').isString()",
    ]);
}

#[test]
#[ignore = "needs Node and npm"]
fn class_validator_agrees() {
    let library = Library {
        name: "class-validator",
        imports: "import * as V from 'class-validator'; import { plainToInstance } from 'class-transformer';",
        define: |it| format!("(() => {{ class Dto {{ {it} }}; return Dto }})()"),
        apply: "await V.validate(plainToInstance(it, req.body))",
        accepts: "V.validateSync(plainToInstance(it, body)).length === 0",
        // A rule for each item passes a single one too.
        skips: "/each/.test(definition) && !Array.isArray(a)",
    };
    library.agrees_on(&[
        "@V.IsString() @V.Length(2, 3) a: string",
        "@V.IsOptional() @V.IsEmail() a?: string",
        "@V.Min(1) @V.IsInt() a: number",
        "@V.IsNumber() @V.IsPositive() a: any = 1",
        "@V.IsIn(['a', 'b']) a: string",
        "@V.IsEnum({ A: 'a' }) a: string",
        "@V.IsString({ each: true }) @V.IsArray() @V.ArrayNotEmpty() @V.ArrayUnique() a: any",
        "@V.Matches(/^ab/) @V.MaxLength(3) a: string",
        "@V.IsBoolean() a: boolean",
    ]);
}
