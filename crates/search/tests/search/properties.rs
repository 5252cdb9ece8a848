use apilens_search::{Entry, Index};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Text that is dense in whatever the tokeniser treats specially.
const TEXT: &str = "([abAB1 ./{}<>#'\"\n-]|\\]\\(|get |list |ー|税|タグ|の|ｶﾞ|É|ß|İ|。|\u{301}|\\PC){0,14}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(128) })]

    #[test]
    fn any_text_gives_ordered_hits_that_survive_caching(
        texts in prop::collection::vec([TEXT; 6], 0..6),
        query in TEXT,
    ) {
        let entries: Vec<Entry> = texts
            .iter()
            .map(|[name, method, path, summary, description, keywords]| {
                Entry { name, method, path, summary, description, keywords, ..Entry::default() }
            })
            .collect();
        let index = Index::build(&entries);
        let cached: Index = postcard::from_bytes(&postcard::to_stdvec(&index).unwrap()).unwrap();
        prop_assert_eq!(&cached, &Index::build(&entries));
        for query in texts.iter().flatten().chain([&query]) {
            let hits = cached.search(query, None);
            prop_assert!(hits.iter().all(|hit| hit.entry < entries.len() && hit.score.is_finite()));
            prop_assert!(hits.is_sorted_by(|a, b| a.score > b.score || (a.score == b.score && a.entry < b.entry)));
        }
    }
}
