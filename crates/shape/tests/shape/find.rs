//! Looking for words in long text.

use apilens_shape::{Error, Media, Request};
use serde_json::json;

use crate::{next_offset, prose, read, request, strings, try_view};

fn find(text: &str, media: Media, words: &str, offset: usize) -> Result<String, Error> {
    Ok(try_view(text, media, &Request { find: Some(words), offset, ..request() })?.text)
}

fn log() -> String {
    let line = |n| {
        if n == 1700 {
            "Checksum mismatch in QX-4471\n".into()
        } else {
            format!("\u{1b}[32mÉtape {n}\u{1b}[0m checksum\n")
        }
    };
    (0..3000).map(line).collect()
}

#[test]
fn gives_the_place_with_all_the_words_and_an_offset_to_read_from() {
    let text = find(&log(), Media::Text, "mismatch CHECKSUM", 0).unwrap();
    assert!(text.contains("places 1-1 of 1") && text.contains("QX-4471"), "{text}");
    let (offset, passage) = text.split_once("\noffset=").unwrap().1.split_once(": ").unwrap();
    let from_there = try_view(&log(), Media::Text, &Request { offset: offset.parse().unwrap(), ..request() }).unwrap();
    assert!(from_there.text.contains(&format!("\n\n{}", passage.split_once("\\n").unwrap().0)));
}

#[test]
fn many_places_are_read_on_by_offset() {
    let next = next_offset(&find(&log(), Media::Text, "étape", 0).unwrap()).unwrap();
    assert!(find(&log(), Media::Text, "étape", next).unwrap().contains(&format!("places {}-", next + 1)));
}

#[test]
fn says_when_not_all_the_words_are_there() {
    assert!(find(&log(), Media::Text, "mismatch hippopotamus", 0).unwrap().contains("of 1 with only \"mismatch\""));
    assert!(find(&log(), Media::Text, "walrus", 0).unwrap().contains("no place has those words"));
    assert_eq!(find(&log(), Media::Text, " ", 0), Err(Error::NothingToFind));
}

#[test]
fn looks_within_the_values_of_json() {
    let body = json!([{"title": "QX-1"}, {"title": "B", "notes": format!("{} QX-4471 {}", prose(900), prose(900))}]);
    let text = find(&body.to_string(), Media::Json, "qx-", 0).unwrap();
    assert!(text.contains("\n$.0.title: QX-1\n$.1.notes offset="), "{text}");
    let offset = text.split_once("notes offset=").unwrap().1.split_once(':').unwrap().0.parse().unwrap();
    assert!(read(&body, &["$.1.notes"], offset).unwrap().contains("QX-4471"));

    let within = |field| {
        try_view(
            &body.to_string(),
            Media::Json,
            &Request { find: Some("qx-"), fields: &strings(&[field]), ..request() },
        )
    };
    assert!(within("title").unwrap().text.ends_with("places 1-1 of 1 · read_result r_k3v9q2m7x4c1d\n$.0.title: QX-1"));
    assert!(matches!(within("titel"), Err(Error::UnknownField { .. })));
}

#[test]
fn a_paragraph_comes_with_its_own_heading() {
    let section = |n: usize| {
        format!("## Table {n}\n\n{}It is {}.\n\n", "All rows were read. ".repeat(10), ["sound", "broken"][n % 2])
    };
    let text = find(&(0..3).map(section).collect::<String>(), Media::Text, "broken", 0).unwrap();
    assert!(text.contains("## Table 1\\n"), "{text}");
}
