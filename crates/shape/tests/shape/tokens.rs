//! Token counts against an independent implementation, and the cut mark.

use apilens_shape::{clip, count_tokens, fits, has_cut_mark};
use proptest::prelude::*;

use crate::{orders, seeded};

fn reference(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

/// Text that lingers on the borders between the classes of character that split it.
fn tricky_text() -> impl Strategy<Value = String> {
    let part = prop_oneof![
        "[a-zA-Z]{1,8}",
        "[0-9]{1,5}",
        "[ \t\r\n\u{a0}\u{3000}\u{85}\u{b}\u{1c}]{1,3}",
        "'(s|T|re|VE|m|lL|d|ſ|x)",
        "[!-/:-@]{1,3}",
        "[富士山のǅʰ\u{301}\u{93e}Éé٣½😀…·]{1,3}",
        any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(part, 0..24).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn counts_equal_the_reference(text in tricky_text()) {
        let tokens = reference(&text);
        prop_assert_eq!(count_tokens(&text), tokens);
        prop_assert!(fits(&text, tokens));
        prop_assert!(tokens == 0 || !fits(&text, tokens - 1));
    }

    #[test]
    fn clipping_holds_the_budget_and_counts_the_rest(text in tricky_text(), budget in 0..30_usize) {
        let clipped = clip(&text, budget);
        prop_assert!(reference(&clipped) <= budget);
        if let Some((kept, left)) = clipped.strip_suffix(']').and_then(|rest| rest.rsplit_once("…[+")) {
            prop_assert!(text.starts_with(kept));
            prop_assert_eq!(kept.chars().count() + left.parse::<usize>()?, text.chars().count());
        } else {
            prop_assert!(clipped == text || (clipped.is_empty() && budget < 6));
        }
    }
}

#[test]
fn counts_json_and_source_code_exactly() {
    for text in [&format!("{:#}", orders(20)), include_str!("tokens.rs")] {
        assert_eq!(count_tokens(text), reference(text));
    }
}

#[test]
fn a_very_long_piece_is_never_counted_low() {
    for unit in ["a", " ", "=", "富士山", "xyzzy"] {
        let text = unit.repeat(5000 / unit.len());
        let (ours, exact) = (count_tokens(&text), reference(&text));
        assert!((exact..=exact + 12).contains(&ours), "{unit:?}: {ours} against {exact}");
    }
}

#[test]
fn an_unbroken_text_is_clipped_within_the_run() {
    let text = "富".repeat(1 << 20);
    assert!((90..=100).contains(&count_tokens(&clip(&text, 100))));
}

#[test]
fn only_a_whole_mark_is_a_mark() {
    assert!(has_cut_mark("…[+ and then…[+12] more"));
    for text in ["…", "…[+]", "…[+12", "...[+12]", "…[+N]"] {
        assert!(!has_cut_mark(text), "{text}");
    }
}
