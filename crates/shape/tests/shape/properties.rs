//! For any JSON and any budget: the budget holds, every value shown is the original or is marked as shortened,
//! and every omission is declared.

use apilens_shape::{Body, Format, MIN_BUDGET, Media, Request, count_tokens, export, view};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::faithful::{Declared, Losses};
use crate::{request, seeded, strings, try_view};

const KEYS: &[&str] = &["id", "name", "data", "url", "body", "total", "next", "items", "at", "a b", "富\t", "x=1"];

fn scalar() -> impl Strategy<Value = Value> {
    prop_oneof![
        select(vec![
            json!(null),
            json!(true),
            json!(""),
            json!({}),
            json!([]),
            json!("12"),
            json!("_omitted: id"),
            json!("cut…[+3]")
        ]),
        any::<i64>().prop_map(Value::from),
        "[a-z]{1,8}".prop_map(Value::from),
        "https://example\\.com/[a-z0-9]{1,20}".prop_map(Value::from),
        "[a-z \"\\\\\t\n:=富😀\\[]{0,200}".prop_map(Value::from),
    ]
}

pub fn object(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((select(KEYS), value), 0..8).prop_map(Value::from_iter)
}

pub fn value() -> impl Strategy<Value = Value> {
    scalar().prop_recursive(4, 60, 8, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..8).prop_map(Value::from), object(inner)]
    })
}

fn parse_cell(cell: &str) -> Value {
    let bare = || serde_json::from_str(&format!("\"{}\"", cell.replace('"', "\\\""))).unwrap();
    serde_json::from_str(cell).unwrap_or_else(|_| bare())
}

fn parse_member(header: &str, cell: &str) -> (String, Value) {
    let name = header.strip_suffix(" (string)");
    let value = Some(parse_cell(cell)).filter(|value| name.is_none() || value.is_string());
    (parse_cell(name.unwrap_or(header)).as_str().unwrap().to_owned(), value.unwrap_or(cell.into()))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_scanner_agrees_with_serde_json(value in value(), at: prop::sample::Index, damage in r#"[\[\]{}",:\\0e.\- \n]?"#) {
        let mut text = format!("{value:#}");
        let at = text.floor_char_boundary(at.index(text.len()));
        text.replace_range(at..text.ceil_char_boundary(at + 1), &damage);
        let body = Body::parse(&text, Media::Json);
        prop_assume!(body.repair().is_none() && !text.trim().is_empty());
        let json = body.json().ok().map(|json| serde_json::from_str::<Value>(&json)).transpose()?;
        prop_assert_eq!(json, serde_json::from_str(&text).ok());
    }

    #[test]
    fn any_request_holds_any_budget(
        value in value(),
        media in select(vec![Media::Json, Media::Json, Media::JsonLines, Media::Csv, Media::Xml, Media::Html]),
        budget in 0..300_usize,
        fields in prop::collection::vec(select(KEYS), 0..3),
        offset in 0..2_usize,
        find in prop::option::weighted(0.2, select(vec!["a", "富 a", "EXAMPLE none"])),
        source in prop::option::weighted(0.2, select(KEYS)),
        notes in prop::collection::vec(".{0,200}", 0..3),
    ) {
        let text = value.to_string();
        let body = Body::parse(&text, media);
        let request = Request { budget: Some(budget), fields: &strings(&fields), offset, notes: &notes, find, source, ..request() };
        let json = export(&body, &request, Format::Json);
        if let Ok(json) = json.as_ref().map(|json| &json.text) && budget >= MIN_BUDGET {
            prop_assert!(serde_json::from_str::<Value>(json).is_ok(), "{}", json);
        }
        for view in [view(&body, &request), json, export(&body, &request, Format::Csv)].into_iter().flatten() {
            prop_assert!(count_tokens(&view.text) <= budget, "{}", view.text);
        }
    }

    #[test]
    fn a_record_is_shown_faithfully(record in object(value()), budget in MIN_BUDGET..500) {
        let text = record.to_string();
        prop_assume!(Body::parse(&text, Media::Json).list().is_none());
        let view = try_view(&text, Media::Json, &Request { budget: Some(budget), ..request() })?;
        let shown: Value = serde_json::from_str(view.text.lines().find(|line| line.starts_with('{')).unwrap())?;
        let mut losses = Losses::default();
        prop_assert!(losses.compare(&shown, &record, &[]), "{}", view.text);
        prop_assert!(Declared::by(&view.text).covers(&losses), "{:?} in\n{}", losses, view.text);
        prop_assert_eq!(view.truncated, shown != record);
    }

    #[test]
    fn a_table_is_shown_faithfully(rows in prop::collection::vec(object(scalar()), 30..60), budget in 200..900_usize) {
        let view = try_view(&json!(rows).to_string(), Media::Json, &Request { budget: Some(budget), ..request() })?;
        prop_assume!(view.over_budget && !view.text.contains("row 1 of"));
        let (first, last) = view.text.split_once("rows 1-").and_then(|(_, rest)| rest.split_once(" of ")).unwrap();
        prop_assert!(last.starts_with(&rows.len().to_string()));
        let lines: Vec<_> = view.text.split('\n').filter(|line| !line.starts_with("_omitted:")).collect();
        let (notes, cells) = lines.split_at(lines.len() - first.parse::<usize>()?);
        let names: Vec<_> = notes[notes.len() - 1].split('\t').collect();
        let shared = notes.iter().find_map(|line| line.strip_prefix("in all ")).unwrap_or_default();
        let mut losses = Losses::default();
        for (line, row) in cells.iter().zip(&rows) {
            prop_assert_eq!(line.split('\t').count(), names.len());
            let filled = names.iter().zip(line.split('\t')).filter(|(name, cell)| !cell.is_empty() && **name != "_value");
            let shown = filled.map(|(name, cell)| parse_member(name, cell)).collect();
            prop_assert!(losses.compare_members(&shown, row.as_object().unwrap(), &[]), "{} in\n{}", row, view.text);
        }
        losses.0.retain(|(path, _)| !shared.contains(&format!(" {}=", path[0])));
        prop_assert!(Declared::by(&view.text).covers(&losses), "{:?} in\n{}", losses, view.text);
    }
}
