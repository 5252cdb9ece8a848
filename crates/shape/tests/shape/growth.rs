//! Bodies that would cost far more than their size if they were read in full.

use apilens_shape::{Body, Media};
use serde_json::{Value, json};

use crate::{request, show, try_view};

#[test]
fn tangled_html_is_text() {
    let repeat = |count, each: fn(usize) -> String| (0..count).map(each).collect::<String>();
    for page in [
        format!("<p {}>x</p>", repeat(20_000, |n| format!("a{n}=1 "))),
        format!("<p>{}{}", repeat(90, |n| format!("<b a={n}>")), "<p>x".repeat(20_000)),
        format!("<table><tr>{}{}", "<th>x".repeat(5000), "<tr><td>1".repeat(5000)),
        "<dd><li>x".repeat(20_000),
        "<path>x".repeat(20_000),
        "<div>x<!--</div>-->".repeat(20_000),
    ] {
        let text = try_view(&page, Media::Html, &request()).unwrap().text;
        assert!(text.contains(&format!("\n\n{}", &page[..20])), "{text}");
    }
}

#[test]
fn drawings_and_scripts_do_not_tangle_a_page() {
    let page = format!("<svg>{}</svg><script>{}</script>Hello", "<use/>".repeat(15_000), "a<b;".repeat(15_000));
    assert!(try_view(&page, Media::Html, &request()).unwrap().text.ends_with("\n\n…[from html]Hello"));
}

#[test]
fn one_wide_cell_does_not_widen_the_others() {
    let page = format!("<table><tr><th>{}</th></tr>{}</table>", "wide ".repeat(100), "<tr><td>1</td></tr>".repeat(900));
    let text = try_view(&page, Media::Html, &request()).unwrap().text;
    assert!(text.contains("\n| 1 |\n| 1 |\n"), "{text}");
}

#[test]
fn csv_that_would_swell_as_json_is_text() {
    let csv = format!("{}\n{}", "h".repeat(100_000), "1\n".repeat(50_000));
    assert_eq!(Body::parse(&csv, Media::Csv).list(), None);
}

#[test]
fn rows_whose_keys_never_repeat_declare_the_rest() {
    let row = |n: usize| (0..300).map(|key| (format!("k{n}_{key}"), json!(key))).collect::<Value>();
    let text = show(&(0..20).map(row).collect());
    assert!(text.lines().last().unwrap().contains(" *, "), "{text}");
}
