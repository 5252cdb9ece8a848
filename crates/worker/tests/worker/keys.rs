use apilens_worker::{Answer, Report};
use serde_json::{Map, Value};

use crate::pool;

const BODY: &str = r#"{"total": 3, "names": {"a": {"id": 1, "city": "X"}, "b": {"id": 2, "city": "Y", "zip": 7}}, "items": [
    {"id": 1, "title": "A", "state": "open", "assignee": "mori", "user": {"login": "aoi"}},
    {"id": 2, "title": "B", "state": "done", "assignee": null, "user": null, "due_date": "2026-01-01"},
    {"kind": "note", "commits": 4}]}"#;

fn said<T>(report: &Report<T>) -> String {
    Vec::from_iter(report.missing_keys.iter().map(ToString::to_string)).join("\n")
}

const MISSPELT: &str = "no record has the key `asignee`; did you mean assignee?";
const BELOW: &str = "no record has the key `login`; did you mean user.login?";
const UNKNOWN: &str = "no record has the key `data`; the keys are total, names, items";

#[tokio::test]
async fn a_filter_is_told_only_of_keys_that_no_record_has() {
    let pool = pool();
    for (filter, expected) in [
        (r#".items | map(select(.asignee == "mori")) | length"#, MISSPELT),
        (".items | map({id, asignee})", MISSPELT),
        (".items[] as {$asignee} | $asignee", MISSPELT),
        (r#".items[] | .asignee // "nobody""#, MISSPELT),
        (".items[].login", BELOW),
        (".data[]", UNKNOWN),
        (".items | map(select(.due_date))", ""),
        (".items[0] | .due_date, .commits", ""),
        (".items[0] | . + {x: 1} | .due_date", ""),
        (".names.a.zip", ""),
        (r#".items | map(has("asignee"), ("colour" | in({})))"#, ""),
        (".data // .items", ""),
        (".items | map(select(.pull_request == null))", ""),
        (".data[]?, (.. | .login?), if .error then 1 end", ""),
        (".names[.items[0].title]", ""),
        ("reduce .items[] as $item ({}; .count = .count + 1)", ""),
        ("(.items[] | select(.id) | .colour) = 1 | del(.etag) | with_entries(.)", ""),
    ] {
        assert_eq!(said(&pool.jq(filter, BODY, &Map::new()).await), expected, "{filter}");
    }
}

async fn run(code: &str) -> Report<Option<String>> {
    let code = format!("const body = await call('list'); {code}");
    pool().script(&code, &Value::Null, |_| async { Answer::ok(BODY.to_owned()) }).await
}

#[tokio::test]
async fn a_script_is_told_only_of_keys_that_no_record_has() {
    for (code, expected) in [
        ("return body.items.filter((item) => item.asignee == 'mori').length", MISSPELT),
        ("return body.items.map(({ id, asignee }) => [id, asignee])", MISSPELT),
        ("return body.items.map((item) => item['asignee']?.length)", MISSPELT),
        ("return body.items.map((item) => ({ login: item.login }))", BELOW),
        ("return body.data.length", UNKNOWN),
        ("return body.items.filter((item) => item.due_date).length", ""),
        ("return [body.items[0].due_date, body.items[0].commits, body.names.a.zip]", ""),
        ("return ['asignee' in body.items[0], Object.hasOwn(body, 'data'), body.hasOwnProperty('data')]", ""),
        ("if (body.error) throw 1; return body.data ?? body.results?.list ?? body.items", ""),
        ("const { cursor = 1 } = body; return typeof body.page", ""),
        ("return body.names[body.items[0].title]", ""),
        ("for (const item of body.items) item.score = [item.score].length; return body", ""),
        ("await Promise.resolve(body).then(JSON.stringify); return [Array.from(body).length, `${body}`, 'toJSON']", ""),
    ] {
        assert_eq!(said(&run(code).await), expected, "{code}");
    }
}

#[tokio::test]
async fn watched_records_are_plain_objects() {
    let code = "const item = body.items[2], keys = [];
                for (const key in item) keys.push(key);
                item.added = 1;
                return [keys, item, 'id' in item, item instanceof Object, item.constructor === Object,
                        Object.getPrototypeOf(item) === Object.prototype]";
    let expected = r#"[["kind","commits"],{"kind":"note","commits":4,"added":1},false,true,true,true]"#;
    assert_eq!(run(code).await.output.unwrap().unwrap(), expected);
}
