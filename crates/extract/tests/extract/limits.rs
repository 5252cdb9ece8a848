//! Source that would not end, or is not source at all.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::fixture::{app, extract_from, one_file, routes};

#[test]
fn code_that_never_ends_does_not_hide_the_routes_after_it() {
    let doubling = (0..40).map(|n| format!("const s{} = z.object({{ a: s{n}.strict(), b: s{n}.strict() }})\n", n + 1));
    let doubling = format!("const s0 = z.object({{}})\n{}const S = s40", doubling.collect::<String>());
    let endless = [
        "while (true) {}",
        "function f(x) { return f(x) + f(x) + f(x) } f(app)",
        "let s = 'x'; for (let i = 0; i < 99; i++) s += s",
        "let a = [1]; for (let i = 0; i < 99; i++) a = [...a, ...a]",
        "const S = z.lazy(() => S); const o = {}; o.a = o; o.b = o; o.c = [o, o]",
        "type T<X> = { a: T<X[]>; b: T<[X]> }; type U = U | U[]; const o = g() as T<U>",
        "class A { a = new A(); b = new A() } new A()",
        "const r = new Hono().use(g); for (let i = 0; i < 99; i++) r.route('/r', r)",
        "import { o } from './index'; export { o }; export * from './index'",
        &doubling,
    ];
    for code in endless {
        let found = app(&format!("{code}\napp.post('/', zValidator('json', S), (c) => c.json(o))"));
        assert_eq!(routes(&found), ["POST /"], "{code}");
    }
}

#[test]
fn a_long_chain_is_followed_and_deep_nesting_is_refused() {
    let chain: String = (0..1000).map(|n| format!(".get('/{n}', ok)")).collect();
    assert_eq!(app(&format!("const ok = (c) => c.text('')\napp{chain}")).coverage.routes, 1000);
    for opening in ["[", "a<", "A<a,"] {
        let error = extract_from(&one_file(&opening.repeat(100_000)), "").unwrap_err().to_string();
        assert!(error.contains("brackets nest more than 2000 deep"), "{error}");
    }
}

#[test]
fn nesting_without_brackets_is_survived_up_to_a_limit_and_refused_past_it() {
    for link in ["!", "a+", "a.", "a=", "a?a:", "a=>", "new ", "await ", "if(a)", "if(a)a;else ", "a**", "a||"] {
        let nested = |times| format!("app.get('/', (c) => c.text(''));\n{}a;", link.repeat(times));
        assert_eq!(routes(&app(&nested(12_000))), ["GET /"], "{link}");
        let error = extract_from(&one_file(&nested(60_000)), "").unwrap_err().to_string();
        assert!(error.contains("chains more than 50000 operators"), "{link}: {error}");
    }
}

#[test]
fn long_files_are_not_taken_for_deep_ones() {
    let (statements, signs) = ("const a = b.c(-1)\n".repeat(30_000), "+=".repeat(60_000));
    let found = app(&format!("{statements}// {signs}\nconst s = '\\'{signs}'\napp.get('/', (c) => c.text(s))"));
    assert_eq!(routes(&found), ["GET /"]);
}

/// Well-formed expressions that use the evaluator and the models in ways that make no sense.
fn expression() -> impl Strategy<Value = String> {
    let words = |words: &'static str| prop::sample::select(words.split(' ').collect::<Vec<_>>());
    let leaf = words(
        "app z z.string() z.object({a:z.number()}) c c.req o l 'é/:{' '/:a?/*' (-1) (1e99) null /[(?<\\\\]/i Object zValidator Hono x",
    );
    let names = "get use on route basePath openapi json query valid parse object enum array union extend pick regex min default \
                 lazy tuple record pipe map slice at push concat replace assign entries fromEntries bind apply then shape status";
    leaf.prop_map(str::to_owned).prop_recursive(4, 24, 3, move |inner| {
        let list = prop::collection::vec(inner.clone(), 0..3).prop_map(|items| items.join(", "));
        prop_oneof![
            4 => (inner.clone(), words(names), list.clone()).prop_map(|(a, name, args)| format!("{a}.{name}({args})")),
            1 => (inner.clone(), list.clone()).prop_map(|(a, args)| format!("(new ({a})({args}))")),
            1 => (inner.clone(), words("+ ?? && === in"), inner.clone()).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("({{ ...{a}, a: o.a = {b} }})")),
            1 => inner.prop_map(|a| format!("((c) => {a})")),
            1 => list.prop_map(|items| format!("[{items}]")),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nonsense_does_not_stop_extraction(setup in expression(), schema in expression(), answer in expression()) {
        let found = app(&format!(
            "const o = {{}}, l = [o]; app.post('/kept', zValidator('json', {schema}), (c) => c.json({answer}));\n{setup};"
        ));
        prop_assert!(routes(&found).contains(&"POST /kept".to_owned()));
    }
}
