use apilens_http::header::{HeaderMap, HeaderValue, LINK};
use proptest::prelude::*;

fn read(line: &[u8]) -> Option<Vec<String>> {
    let headers = HeaderMap::from_iter([(LINK, HeaderValue::from_bytes(line).ok()?)]);
    let links = apilens_http::links(&headers, &"https://shop.example/v1/orders".parse().unwrap())?;
    Some(links.iter().map(|link| format!("{} {}", link.rel, link.target)).collect())
}

#[test]
fn targets_are_resolved_and_each_relation_counts() {
    let line = r#"<?ids=1,2&page=2>; title="a, b; c"; REL="next last", </v1/orders>;rel=first,"#;
    let next = "https://shop.example/v1/orders?ids=1,2&page=2";
    assert_eq!(
        read(line.as_bytes()).unwrap(),
        [format!("next {next}"), format!("last {next}"), "first https://shop.example/v1/orders".into()]
    );
}

#[test]
fn a_malformed_line_is_not_taken_for_one_without_links() {
    assert_eq!(read(b"https://shop.example/v1/orders?page=2; rel=next"), None);
    assert_eq!(read(b""), Some(vec![]));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_byte_in_a_title_hides_the_link(title in prop::collection::vec(prop_oneof![0x23..0x5cu8, 0x80..=0xffu8], 0..20)) {
        let line = [&b"</next>; title=\""[..], &title, b"\"; rel=next"].concat();
        prop_assert_eq!(read(&line).unwrap(), ["next https://shop.example/next"]);
    }

    #[test]
    fn any_line_is_read_or_refused(line in r#"([<>;,="' *%\\é]|rel|next|UTF-8|/a){0,24}"#) {
        prop_assert!(read(line.as_bytes()).is_none_or(|links| links.is_empty() || line.contains('<')));
    }
}
