use apilens_spec::{Limits, to_json};

fn json(yaml: &str) -> String {
    to_json(yaml.into(), Limits::default()).unwrap_or_else(|error| error.to_string())
}

#[test]
fn plain_scalars_are_what_their_authors_mean() {
    assert_eq!(
        json("a: [NO, on, 012, 0x1F, 2031-05-17, 123e4567, .inf, 1_000, '5', !!str 6]"),
        r#"{"a":["NO","on","012","0x1F","2031-05-17","123e4567",".inf","1_000","5","6"]}"#
    );
    assert_eq!(
        json("200: [1.10, 9007199254740993123456, True, ~]\nnull:"),
        r#"{"200":[1.10,9007199254740993123456,true,null],"null":null}"#
    );
}

#[test]
fn merge_keys_give_way_to_a_mappings_own() {
    assert_eq!(
        json("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}"),
        r#"[{"x":1,"y":1},{"y":2,"z":2},{"x":3,"y":1,"z":2}]"#
    );
}

#[test]
fn document_markers_and_trailing_commas_are_taken() {
    assert_eq!(json("---\n# nothing\n---\na: 1\n---\nb: 2\n"), r#"{"a":1}"#);
    assert_eq!(json("{\"a\": [1,],}").replace(' ', ""), r#"{"a":[1]}"#);
}

#[test]
fn faults_give_their_line() {
    assert!(json("a: 1\nb: {{host}}").contains("line 2"));
    assert!(json("a: 1\n b: [").contains("line 2"));
    assert!(json("a: &a [*a]").contains("not valid YAML"));
}

#[test]
fn stray_control_characters_do_not_fail_a_document() {
    assert_eq!(json("a: it\u{92}s\nb: \"\u{1b}x\""), r#"{"a":"its","b":"x"}"#);
}
