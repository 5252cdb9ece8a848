//! Comments become summaries and descriptions.

use crate::fixture::{app, body, operation};

#[test]
fn a_comment_on_a_route_is_its_summary_and_description() {
    let found = app("const ok = (c) => c.text('')
        /**
         * GET /a - List things. Archived ones are hidden.
         * @param c the context
         */
        app.get('/a', ok)
        app
          // 案件を作成する。下書きとして保存される。
          .post('/b', ok)
          .put('/b', ok)
        // ---- Section ----
        app.get('/c', ok) // about c
        // eslint-disable-next-line
        app.get('/d', ok)
        /** Named handler. */
        function named(c) { return c.text('') }
        app.get('/e', named)
        const route = (path, handler) => app.get(path, handler)
        // Through a wrapper.
        route('/f', ok)");
    let prose = |route| ["summary", "description"].map(|key| operation(&found, route)[key].as_str());
    assert_eq!(prose("GET /a"), [Some("List things."), Some("Archived ones are hidden.")]);
    assert_eq!(prose("POST /b"), [Some("案件を作成する。"), Some("下書きとして保存される。")]);
    assert_eq!(["PUT /b", "GET /d"].map(prose), [[None; 2]; 2]);
    assert_eq!(prose("GET /c"), [Some("about c"), None]);
    assert_eq!(prose("GET /e")[0], Some("Named handler."));
    assert_eq!(prose("GET /f")[0], Some("Through a wrapper."));
}

#[test]
fn comments_on_schemas_fields_and_constants_are_descriptions() {
    let found = app("// 完了後は reopen でしか戻せない
        const STATES = [
          'open',
          'done', // billed
        ] as const
        const SAME_VALUES = ['open', 'done'] as const
        /** Who may see it. */
        enum Scope { Team = 'team', All = 'all' }
        /** A new task. */
        const Task = z.object({
          /** Where it starts. */
          state: z.enum(STATES).optional(),
          other: z.enum(SAME_VALUES),
          scope: z.nativeEnum(Scope),
          hours: z.number(), // Estimated.
          // Loses to describe.
          title: z.string().describe('Shown in lists.'),
        })
        app.post('/', zValidator('json', Task), (c) => c.text(''))
        app.get('/', zValidator('query', Task.pick({ state: true })), (c) => c.text(''))");
    let task = body(&found, "POST /");
    let described = |field: &str| task["properties"][field]["description"].as_str();
    let state = "Where it starts.\n完了後は reopen でしか戻せない\ndone: billed";
    assert_eq!(task["description"], "A new task.");
    assert_eq!(
        ["state", "other", "scope", "hours", "title"].map(described),
        [Some(state), None, Some("Who may see it."), Some("Estimated."), Some("Shown in lists.")]
    );
    assert_eq!(operation(&found, "GET /")["parameters"][0]["description"], state);
}

#[test]
fn the_comments_of_an_enum_schema_stay_beside_a_field_description() {
    let found = app("// Set by billing.
        const Plan = z.enum([
          'free', // No invoices.
          'paid',
        ])
        app.post('/', zValidator('json', z.object({ plan: Plan.describe('The new plan.') })), (c) => c.text(''))");
    assert_eq!(
        body(&found, "POST /")["properties"]["plan"]["description"],
        "The new plan.\nSet by billing.\nfree: No invoices."
    );
}

#[test]
fn comments_and_line_numbers_survive_any_line_ending() {
    let code = "// 一覧。\napp.get('/a', ok)\napp.get('/b', ok) // Beside it.\napp.get('/*', (c) => c.text(''))";
    let clean = app(code);
    assert_eq!(
        [&operation(&clean, "GET /a")["summary"], &operation(&clean, "GET /b")["summary"]],
        ["一覧。", "Beside it."]
    );
    for ending in ["\r", "\r\n"] {
        let found = app(&code.replace('\n', ending));
        assert_eq!((found.document, found.gaps), (clean.document.clone(), clean.gaps.clone()));
    }
}
