//! Media other than JSON.

use apilens_shape::{Body, Cause, Error, Media, Repair, Request};

use crate::{prose, request, strings, try_view};

fn json(text: &str, media: Media) -> String {
    Body::parse(text, media).json().unwrap().into_owned()
}

fn show(text: &str, media: Media) -> String {
    try_view(text, media, &request()).unwrap().text
}

#[test]
fn text_that_fits_is_shown_as_sent() {
    for (text, media) in [("a,b\r\n1,2\r\n", Media::Csv), ("<p>Hi</p>", Media::Html), ("<a b='1'/>", Media::Xml)] {
        assert_eq!(show(text, media), format!("200 OK\n\n{text}"));
    }
}

#[test]
fn rows_and_events_are_arrays() {
    assert_eq!(json("{\"a\":1}\r\n\r\n[2]\n", Media::JsonLines), r#"[{"a":1},[2]]"#);
    assert_eq!(json("\u{feff}a; b ;a\r\n\"x;\ny\";007;z\r\n", Media::Csv), r#"[{"a":"x;\ny","b":"007","a_3":"z"}]"#);
    assert_eq!(
        json(": ping\n\nevent: add\r\nid: 1\r\ndata: {\"n\":\r\ndata: 1}\r\n\r\ndata:[DONE]", Media::EventStream),
        r#"[{"event":"add","id":"1","data":{"n":1}},{"data":"[DONE]"}]"#
    );
    assert_eq!(json("data: 1\r\rdata: 2\r\r", Media::EventStream), r#"[{"data":1},{"data":2}]"#);
}

#[test]
fn what_can_be_read_rightly_is_read_and_noted() {
    for (text, media, read, repair) in [
        (r#"[NaN,"NaN",-Infinity]"#, Media::Json, r#"["NaN","NaN","-Infinity"]"#, Repair::NonFiniteNumbers),
        ("{\"a\":1}\n{\"a\":2}\n", Media::Json, r#"[{"a":1},{"a":2}]"#, Repair::JsonLines),
        ("[1]\n[NaN]", Media::JsonLines, r#"[[1],["NaN"]]"#, Repair::NonFiniteNumbers),
        (
            "a,b\n1,2,\n3\n4,5,6",
            Media::Csv,
            r#"[{"a":"1","b":"2"},{"a":"3"},{"a":"4","b":"5","_extra":["6"]}]"#,
            Repair::UnevenRows { first: 2 },
        ),
    ] {
        assert_eq!((&*json(text, media), Body::parse(text, media).repair()), (read, Some(repair)));
        assert!(show(text, media).contains(&repair.to_string()));
    }
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    let deep = "[".repeat(300) + &"]".repeat(300);
    for (text, media, cause) in [
        ("[{\"id\":1,\n\"na", Media::Json, Cause::CutOff { line: 2, column: 3 }),
        ("[{\"id\":1,\n\"na", Media::GuessedJson, Cause::CutOff { line: 2, column: 3 }),
        ("[INFO] up", Media::Json, Cause::Syntax { line: 1, column: 2 }),
        ("[1]\n\n[2,", Media::Json, Cause::CutOff { line: 3, column: 3 }),
        ("[1]\n[x]", Media::JsonLines, Cause::Syntax { line: 2, column: 2 }),
        (&deep, Media::Json, Cause::TooDeep),
        ("Bad gateway", Media::EventStream, Cause::NoEvents),
    ] {
        let malformed = Body::parse(text, media).json().unwrap_err();
        assert_eq!(malformed.cause, cause, "{text}");
        assert!(show(text, media).ends_with(&format!("{malformed}\n\n{text}")));
        let with_fields = try_view(text, media, &Request { fields: &strings(&["id"]), ..request() });
        assert_eq!(with_fields, Err(Error::Malformed(malformed)));
    }
}

#[test]
fn a_wrong_guess_at_json_is_plain_text() {
    assert_eq!(json("[INFO] up", Media::GuessedJson), r#""[INFO] up""#);
    assert_eq!(show("[INFO] up", Media::GuessedJson), "200 OK\n\n[INFO] up");
    assert_eq!(json("[1]", Media::GuessedJson), "[1]");
}

#[test]
fn long_csv_is_a_table() {
    let csv = (0..5000).fold("name,city\n".to_owned(), |csv, n| csv + &format!("Person {n},Kyoto\n"));
    let text = show(&csv, Media::Csv);
    assert!(text.contains(" of 5000 ") && text.contains(" rows: city=Kyoto\nname\nPerson 0\nPerson 1\n"), "{text}");
}

#[test]
fn long_xml_is_read_as_fields() {
    let files: String =
        (0..400).map(|n| format!("<File kind=\"k{n}\"><Name>a &amp; &#98;{n}</Name></File>\n")).collect();
    let xml = format!("<?xml version=\"1.0\"?>\n<Listing><NextToken>t</NextToken>{files}</Listing>");
    let text = show(&xml, Media::Xml);
    assert!(text.contains("XML shown as fields") && text.contains(r#""NextToken":"t""#), "{text}");
    assert!(text.contains("\na & b0\tk0\n"), "{text}");
    let last = try_view(&xml, Media::Xml, &Request { fields: &strings(&["Name"]), offset: 399, ..request() });
    assert!(last.unwrap().text.ends_with("\na & b399"));
}

#[test]
fn xml_prose_stays_text() {
    assert!(show(&format!("<p>See <b>this</b> {}</p>", prose(2000)), Media::Xml).contains("\n\n<p>See <b>this</b> "));
}

#[test]
fn long_html_becomes_markdown() {
    let page = format!("<style>{}</style><h1>Back soon</h1><script>x()</script>", ".note{margin:0}".repeat(2000));
    assert_eq!(show(&page, Media::Html), "200 OK · read_result r_k3v9q2m7x4c1d\n\n…[from html]# Back soon");
}

#[test]
fn deep_markup_is_text() {
    for (depth, media) in [(500, Media::Html), (100_000, Media::Html), (100_000, Media::Xml)] {
        assert!(show(&format!("{}{}", "<div>".repeat(depth), prose(2000)), media).contains("\n\n<div><div>"));
    }
    assert!(show(&format!("{}{}", "<div>".repeat(90), prose(2000)), Media::Html).contains("\n\n…[from html]word0 "));
}
