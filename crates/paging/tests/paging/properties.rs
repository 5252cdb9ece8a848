use apilens_shape::Completeness;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::api::{Api, PastTheEnd, Style, apis};
use crate::reading::{Reading, read};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        max_global_rejects: 30_000,
        ..Default::default()
    }
}

/// An answer that is not taken for a list gets no note, and so passes for complete too.
fn completeness(reading: &Reading) -> Completeness {
    reading.extent.as_ref().map_or(Completeness::Complete, |extent| extent.completeness())
}

/// Whether a client that knew nothing of the API could still tell where its list ends.
fn can_be_followed(api: &Api) -> bool {
    let is_refused_in_the_end =
        api.counts() && matches!(api.past_the_end, PastTheEnd::BadRequest | PastTheEnd::LastPage);
    api.has_telling_names
        && api.style != Style::PagesCalledOffsets
        && !api.is_unstable
        && api.filtered.is_none()
        && !is_refused_in_the_end
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_list_that_is_called_complete_has_every_row_once(api in apis(), limit in prop_oneof![Just(1), Just(3), Just(1000)]) {
        let mut reading = read(&api, limit);
        if completeness(&reading) == Completeness::Complete {
            reading.rows.sort_unstable();
            prop_assert_eq!(reading.rows, api.visible());
        }
    }

    #[test]
    fn a_list_is_read_to_its_end_in_at_most_two_requests_more_than_it_takes(api in apis().prop_filter("followable", can_be_followed)) {
        let reading = read(&api, 1000);
        prop_assert_eq!(&reading.rows, &api.visible());
        let pages = api.rows.div_ceil(api.size()).max(1);
        let is_told_the_end = api.has_flag || matches!(api.total, crate::api::Total::InBody | crate::api::Total::InHeader);
        let gives_cursors = !api.counts() && !matches!(api.style, Style::LastId | Style::NewestFirst);
        // One page that gives no cursor does not show that the API ever would, and one row cannot show that its id was read.
        // A total that is just the size asked for may be the page's length.
        let is_surely_told = api.has_flag || is_told_the_end && api.asked_size != Some(api.rows);
        let leaves_no_evidence = !is_surely_told && !api.counts() && (gives_cursors && pages == 1 || api.rows == 1);
        prop_assert!(completeness(&reading) == Completeness::Complete || leaves_no_evidence, "{:?}", reading.extent);
        let fewest = pages + usize::from(!is_told_the_end && !gives_cursors && api.rows > 0);
        prop_assert!(reading.requests <= fewest + 2, "{} requests where {fewest} would do", reading.requests);
    }
}
