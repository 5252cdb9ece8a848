//! OpenAPI in comments.

use serde_json::json;

use crate::fixture::{body, extract, gaps, operation, parameters, response};
use crate::libraries::{express, fields};

const PROJECT: &str = r#"//- package.json
{ "dependencies": { "express": "5", "swagger-jsdoc": "6" } }
//- src/index.js
const express = require('express'), jsdoc = require('swagger-jsdoc');
const app = express();
const components = { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } }, schemas: { Id: { type: 'integer' } } };
const spec = jsdoc({ definition: { info: { title: 'Shop', version: '2' }, components }, apis: ['src/**'] });
app.use('/api/users', require('./users'));
app.get('/api/health', (req, res) => res.json({ ok: true }));
app.listen(3000);
//- src/users.js
const router = module.exports = require('express').Router();
/**
 * @openapi
 * /{userId}:
 *   parameters:
 *     - { in: path, name: userId, description: Whose., schema: { $ref: '#/components/schemas/Id' } }
 *   put:
 *     summary: Replace a user
 *     security: [{ key: [] }]
 *     requestBody:
 *       content:
 *         application/json:
 *           schema: { $ref: '#/components/schemas/User' }
 *     responses:
 *       200:
 *         description: Done
 *         content: { application/json: { schema: { $ref: '#/components/schemas/Gone' } } }
 * @param {Request} req
 */
router.put('/:id', (req, res) => res.json({ saved: req.body.guess }));
/**
 * @swagger
 * /users:
 *   post:
 *     parameters:
 *       - { in: query, name: dry, type: boolean, required: true }
 *       - { in: formData, name: photo, type: file, required: true }
 */
router.post('/', (req, res) => res.end());
/**
 * @openapi
 * a: [
 */
//- docs/more.js
/**
 * @openapi
 * /health:
 *   get: { summary: Is it up }
 * /old:
 *   get: { summary: Removed }
 */
//- docs/components.yml
components:
  schemas:
    User:
      type: object
      properties:
        name: { type: string, required: true }
        boss: { $ref: '#/components/schemas/User' }
        age: { type: Number, nullable: true }
"#;

#[test]
fn comments_win_over_inference() {
    let found = extract(PROJECT);
    let put = operation(&found, "PUT /api/users/{id}");
    assert_eq!((&put["summary"], &put["security"]), (&json!("Replace a user"), &json!([{"key": []}])));
    let id =
        json!({"name": "id", "in": "path", "description": "Whose.", "schema": {"type": "integer"}, "required": true});
    assert_eq!(put["parameters"], json!([id]));
    let user = body(&found, "PUT /api/users/{id}");
    assert_eq!((&*fields(user), &user["properties"]["age"]), ("name boss? age?", &json!({"type": ["number", "null"]})));
    assert_eq!(fields(response(&found, "PUT /api/users/{id}", "200")), "saved?");

    assert_eq!(parameters(&found, "POST /api/users"), ["dry"]);
    let form = &operation(&found, "POST /api/users")["requestBody"]["content"]["multipart/form-data"]["schema"];
    assert_eq!((&*fields(form), &form["properties"]["photo"]["format"]), ("photo", &json!("binary")));
    assert_eq!(operation(&found, "GET /api/health")["summary"], "Is it up");
    assert_eq!(found.document["info"]["title"], "Shop");

    let gaps = gaps(&found);
    let expected = [
        "docs/more.js:2: this comment describes GET /old",
        "src/users.js:3: \"#/comp",
        "src/users.js:31: this OpenAPI",
    ];
    assert!(gaps.len() == 3 && gaps.iter().zip(expected).all(|(gap, start)| gap.starts_with(start)), "{gaps:?}");
}

#[test]
fn assignments_in_a_handler_are_read() {
    let found = express(
        "app.post('/orders/:id', (req, res) => {
            // #swagger.summary = 'Change an order' // as agreed
            /* #swagger.tags = ['Orders']
               #swagger.parameters['id'] = { description: `The order's }` }
               #swagger.parameters['dry'] = { type: 'boolean' }
               #swagger.parameters['body'] = { in: 'body', schema: { $sku: 'a', count: 1 } } */
            /* #swagger.responses[409] = { description: \"Shipped\" } */
            res.json({ ok: true });
        });
        app.put('/notes', (req, res) => {
            /* #swagger.requestBody = { '@content': { 'application/json': { schema: { type: 'array' } } } } */
            res.end();
        });",
    );
    let post = operation(&found, "POST /orders/{id}");
    assert_eq!((&post["summary"], &post["tags"]), (&json!("Change an order"), &json!(["Orders"])));
    assert_eq!(post["parameters"][0]["description"], "The order's }");
    assert_eq!(post["parameters"][1], json!({"name": "dry", "in": "query", "schema": {"type": "boolean"}}));
    assert_eq!(fields(body(&found, "POST /orders/{id}")), "sku count?");
    assert_eq!(*body(&found, "PUT /notes"), json!({"type": "array"}));
    assert_eq!(post["responses"]["409"]["description"], "Shipped");
}
