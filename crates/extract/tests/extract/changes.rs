//! The list of what changed between two documents.

use apilens_extract::changes;
use serde_json::json;

use crate::fixture::app;

#[test]
fn changes_are_listed_by_operation() {
    let version = |fields: &str, query: &str, route: &str| {
        let code = format!(
            "const Item = z.object({{ {fields} }})
            app.post('/a', zValidator('query', z.object({{ {query} }})), zValidator('json', z.object({{ item: Item }})), (c) => c.text(''))
            app.get('/same', (c) => c.text('')).get('{route}', (c) => c.text(''))"
        );
        app(&code).document
    };
    let old = version("n: z.number().max(5).optional()", "q: z.string()", "/old");
    let new = version(
        "n: z.number().max(9).optional(), content: z.string().optional()",
        "page: z.string(), q: z.string()",
        "/new",
    );
    assert_eq!(
        changes(&old, &new),
        [
            "changed POST /a: parameters.page added, requestBody.item.n.maximum 5 -> 9, requestBody.item.content added",
            "added GET /new",
            "removed GET /old",
        ]
    );
    assert_eq!(changes(&new, &new), [""; 0]);
}

#[test]
fn any_difference_is_listed() {
    let (old, new) = (json!({"info": {"version": "1"}}), json!({"info": {"version": "2"}}));
    assert_eq!(changes(&old, &new), ["changed info: version \"1\" -> \"2\""]);
    assert_eq!(changes(&json!(null), &json!([])), ["changed the document"]);
}
