//! Seeded, so that a failure repeats.

use std::collections::BTreeSet;

use apilens_spec::Catalog;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

use crate::support::{Sandbox, seeded};

const SCHEMAS: usize = 12;

/// JSON that is made of a linkset's words, in any arrangement.
fn jumble() -> impl Strategy<Value = Value> {
    let words = || {
        select(&["anchor", "links", "rel", "href", "item", "service-desc", "title*", "https://a.test/", "/", ""][..])
    };
    prop_oneof![words().prop_map(Value::from), Just(json!(1))].prop_recursive(4, 30, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map(words(), inner, 0..4).prop_map(|members| json!(members)),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_subset_has_exactly_the_schemas_that_are_reached(
        schemas in vec((vec(0..SCHEMAS, 0..3), r#"[ "\\\né{}:,1-]{0,12}"#), SCHEMAS),
        selected in vec(0..SCHEMAS, 0..4),
    ) {
        let to = |index: &usize| json!({"$ref": format!("#/components/schemas/S{index}")});
        let schema = |(parts, title): &(Vec<usize>, String)| json!({"title": title, "anyOf": parts.iter().map(to).collect::<Value>()});
        let table = |indexes: &BTreeSet<usize>| indexes.iter().map(|&at| (format!("S{at}"), schema(&schemas[at]))).collect::<Map<_, _>>();
        let paths: Map<_, _> = (0..SCHEMAS).map(|at| (format!("/{at}"), json!({"get": {"parameters": [{"schema": to(&at)}]}}))).collect();
        let whole = json!({"openapi": "3.1.0", "paths": paths, "components": {"schemas": table(&(0..SCHEMAS).collect())}});

        let catalog = Catalog::new(format!("{whole:#}"), vec![], Default::default()).unwrap();
        let heads: Vec<_> = selected.iter().map(|&at| &catalog.outline().heads[at]).collect();
        let subset: Value = serde_json::from_str(&catalog.subset(&heads, |_| None, |text| text.into())).unwrap();

        let mut reached = BTreeSet::from_iter(selected);
        for _ in 0..SCHEMAS {
            reached.extend(reached.clone().into_iter().flat_map(|at| &schemas[at].0));
        }
        prop_assert_eq!(subset["components"]["schemas"].as_object().cloned().unwrap_or_default(), table(&reached));
    }

    #[test]
    fn any_catalog_gets_a_report_and_a_matching_exit_code(contexts in vec(jumble(), 0..6)) {
        let sandbox = Sandbox::new();
        sandbox.write("catalog.json", json!({"linkset": contexts}).to_string());
        let checked = sandbox.run(&["discover", "catalog.json", "--no-links", "--json"]);
        let report: Value = serde_json::from_str(&checked.stdout).unwrap();
        prop_assert_eq!(checked.code, Some(i32::from(report["errors"] != json!([]))));
    }
}
