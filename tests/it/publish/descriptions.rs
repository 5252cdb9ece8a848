//! Descriptions on the pages for people and on those for agents.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex_lite::Regex;
use serde_json::{Map, json};

use super::publish;
use crate::support::{Sandbox, document, seeded};

/// For each description, its HTML and its Markdown.
fn rendered(descriptions: &[impl AsRef<str>]) -> Vec<(String, String)> {
    let sandbox = Sandbox::new();
    let paths = descriptions.iter().enumerate().map(|(number, description)| {
        let operation =
            json!({"operationId": format!("op{number}"), "summary": "It", "description": description.as_ref()});
        (format!("/{number}"), json!({"get": operation}))
    });
    sandbox.write("api.json", document("https://api.test", paths.collect::<Map<_, _>>().into()).to_string());
    publish(&sandbox, &["api.json"]).ok();
    let between = |text: String, start, end| text.split_once(start).unwrap().1.split(end).next().unwrap().to_owned();
    let both = |number| {
        let [html, markdown] =
            ["html", "md"].map(|ending| sandbox.read(&format!("site/operations/op{number}.{ending}")));
        (between(html, "<article>", "<dl class=\"facts\""), between(markdown, "- Server: https://api.test\n", "\0"))
    };
    (0..descriptions.len()).map(both).collect()
}

#[test]
fn markdown_and_its_likes_in_html_are_rendered_and_all_else_stays_text() {
    let cases = [
        ("Matches `**/*.md` and **/*.rs, *now*.", "<p>Matches <code>**/*.md</code> and **/*.rs, <em>now</em>.</p>"),
        ("- a\n  1. b", "<ul><li>a<ol start=\"1\"><li>b</li></ol></li></ul>"),
        ("| a |\n|:-:|\n| 1 |", "<table><tr><th>a</th></tr><tr><td>1</td></tr></table>"),
        (
            "# A\n> [!WARNING]\n> b",
            "<h3>A</h3><blockquote data-label=\"Warning\"><b lang=\"en\">Warning</b><p>b</p></blockquote>",
        ),
        ("[a](https://a.test/?x&y)", "<p><a href=\"https://a.test/?x&amp;y\" rel=\"nofollow noreferrer\">a</a></p>"),
        ("![a](https://a.test/)", "<p><a href=\"https://a.test/\" rel=\"nofollow noreferrer\">a</a></p>"),
        ("[a](javascript:b) [c](/docs) <a href='jav&#97;script:d'>e</a>", "<p>a c e</p>"),
        ("<p onclick=x>A &amp; <code>s3:*/*</code></p>\n<p>b", "<p>A &amp; <code>s3:*/*</code></p><p>b </p>"),
        (
            "<p><a href=\"https://a.test/b_c\">a</a></p>",
            "<p><a href=\"https://a.test/b_c\" rel=\"nofollow noreferrer\">a</a></p>",
        ),
        ("<ul><li>a<li>b</ul></ul></div>", "<ul><li>a</li><li>b</li></ul>"),
        ("<pre>a\n  b</pre>", "<pre>a\n  b</pre>"),
        ("<li>a</li>", "<p>a</p>"),
        ("In <owner>/<name>: <img src=x>&#x202e;", "<p>In &lt;owner&gt;/&lt;name&gt;: &lt;img src=x&gt;</p>"),
    ];
    for ((source, expected), (html, _)) in cases.iter().zip(rendered(&cases.map(|(source, _)| source))) {
        assert_eq!(html, format!("<div class=\"prose\">{expected}</div>"), "{source}");
    }
}

#[test]
fn the_page_for_agents_keeps_links_lists_and_tables() {
    let source = "See **[the guide](https://a.test/g)** on `**/*.md`.\n\n1. one\n   - two\n\n| a | b |\n|---|---|\n| 1 | x\\|y |";
    let expected = "\nSee [the guide](https://a.test/g) on `**/*.md`.\n\n1. one\n   - two\n\n| a | b |\n| --- | --- |\n| 1 | x\\|y |\n";
    assert_eq!(rendered(&[source])[0].1, expected);
}

#[test]
fn nesting_without_end_keeps_its_words() {
    for (html, markdown) in rendered(&["> ".repeat(5000) + "deep", "<ul><li>".repeat(5000) + "deep"]) {
        assert!(html.contains("deep") && markdown.contains("deep") && html.len() < 1000, "{html}");
    }
}

const PIECES: &str = "a| |\n|\n\n|`|```|*|**|[|]|](|)|!|\\|<|>|&lt;|- |> |# |    |<p>|</p>|<ul>|</ul>|<li>|</li>|</div>|<table>|<tr>|\
    <td>|<pre>|<code>|</code>|<a href=\"https://a.test/\">|<a href=javascript:x>|</a>|<script>|<img src=x>|<b onclick=x>|\
    https://a.test/|javascript:x|[a](https://a.test/)|![a](https://a.test/)";

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn any_description_becomes_only_harmless_and_balanced_markup(
        descriptions in vec(vec(select(PIECES.split('|').collect::<Vec<_>>()), 1..20), 400),
    ) {
        let tag = Regex::new("<(/?)([^ >]*)([^>]*)>").unwrap();
        let names = Regex::new("^(div|p|h3|h4|blockquote|pre|ul|ol|li|table|tr|th|td|hr|br|code|em|strong|del|a)$").unwrap();
        let attributes = Regex::new(r#"^( class="prose"| start="\d+"| href="https://[^"]*" rel="nofollow noreferrer")?$"#).unwrap();
        let descriptions: Vec<_> = descriptions.iter().map(|pieces| pieces.concat()).collect();
        for (source, (html, markdown)) in descriptions.iter().zip(rendered(&descriptions)) {
            let mut open = vec![];
            for (_, [end, name, rest]) in tag.captures_iter(&html).map(|parts| parts.extract()) {
                prop_assert!(names.is_match(name) && attributes.is_match(rest), "{source:?}: {html}");
                match (end, name) {
                    (_, "br" | "hr") => {}
                    ("", _) => open.push(name),
                    _ => prop_assert_eq!(open.pop(), Some(name)),
                }
            }
            prop_assert!(open.is_empty());
            let is_harmful = |event| match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
                Event::Start(Tag::Link { dest_url, .. }) => !dest_url.starts_with("https://"),
                _ => false,
            };
            prop_assert!(!Parser::new_ext(&markdown, Options::ENABLE_TABLES).any(is_harmful), "{source:?}: {markdown}");
        }
    }
}
