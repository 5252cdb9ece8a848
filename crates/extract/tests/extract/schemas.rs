//! zod schemas as JSON Schema. `differential` compares many more with zod's own verdicts.

use serde_json::{Value, json};

use crate::fixture::{app, body, extract, gaps, one_file};

fn accepted(version: u8, schema: &str) -> Value {
    let code = format!("app.post('/', zValidator('json', {schema}), (c) => c.text(''))");
    let found = extract(&format!(
        "{}\n//- package.json\n{{\"dependencies\": {{\"zod\": \"^{version}.0.0\"}}}}",
        one_file(&code)
    ));
    body(&found, "POST /").clone()
}

#[test]
fn checks_become_keywords() {
    let cases = [
        ("z.string().min(2 * 2).min(1).max(Math.max(8, 9))", json!({"type": "string", "minLength": 4, "maxLength": 9})),
        ("z.coerce.number().int().positive().nullable()", json!({"type": ["integer", "null"], "exclusiveMinimum": 0})),
        (r"z.string().regex(/^[a-f-]x\d\_$/i)", json!({"type": "string", "pattern": r"^[A-Fa-f-][xX]\d_$"})),
        (
            "z.enum(Object.keys({ a: 1, b: 2 } as const satisfies object))",
            json!({"type": "string", "enum": ["a", "b"]}),
        ),
        ("z.union([z.literal(1), z.literal(2)])", json!({"type": "integer", "enum": [1, 2]})),
        ("z.string().transform(Number).pipe(z.number().min(1))", json!({"type": "string"})),
        ("z.iso.datetime()", json!({"type": "string", "format": "date-time", "pattern": "Z$"})),
    ];
    for (schema, expected) in cases {
        assert_eq!(accepted(4, schema), expected, "{schema}");
    }
}

#[test]
fn the_version_of_zod_decides_where_they_differ() {
    let partial = "z.object({ n: z.number().default(1) }).partial()";
    assert_eq!(accepted(3, partial)["properties"]["n"], json!({"type": "number"}));
    assert_eq!(accepted(4, partial)["properties"]["n"], json!({"type": "number", "default": 1}));
    let record = "z.record(z.enum(['a', 'b']), z.number())";
    assert_eq!(accepted(3, record)["required"], Value::Null);
    assert_eq!(accepted(4, record)["required"], json!(["a", "b"]));
}

#[test]
fn a_recursive_schema_refers_to_itself() {
    for tree in ["z.lazy(() => z.object({ kids: z.array(Tree) }))", "z.object({ get kids() { return z.array(Tree) } })"]
    {
        let found = app(&format!("const Tree = {tree}\napp.post('/', zValidator('json', Tree), (c) => c.text(''))"));
        let kids = json!({"type": "array", "items": {"$ref": "#/components/schemas/Tree"}});
        assert_eq!(body(&found, "POST /")["properties"]["kids"], kids);
        assert_eq!(found.document["components"]["schemas"]["Tree"]["properties"]["kids"], kids);
    }
}

#[test]
fn an_unknown_part_loosens_the_schema_and_is_reported() {
    let found = app("import { Role, shared } from '@acme/private'
        const S = z.object({
          role: z.nativeEnum(Role),
          name: z.string().max(Number(process.env.MAX)).refine(isFree, 'Name is taken'),
        }).extend(shared).strict()
        app.post('/', zValidator('json', S), (c) => c.text(''))");
    let name = json!({"type": "string", "description": "Also checked: Name is taken"});
    assert_eq!(
        *body(&found, "POST /"),
        json!({"type": "object", "properties": {"role": {}, "name": name}, "required": ["role", "name"]})
    );
    assert_eq!(
        gaps(&found),
        [
            "src/index.ts:4: the list of allowed values is left out: `Role` comes from \"@acme/private\", which is not in the project's source",
            "src/index.ts:5: `maxLength` is left out: it is computed when the program runs",
            "src/index.ts:5: the rule in `refine` is not expressed in the schema",
            "src/index.ts:6: part of this object is left out: `shared` comes from \"@acme/private\", which is not in the project's source",
        ]
    );
    assert_eq!(found.coverage.unresolved_schemas, 3);
}
