//! The paging extensions of AutoRest, Speakeasy and Fern. One that cannot be followed as written states nothing.

use apilens_words::Name;

use crate::document::Document;
use crate::json::{Json, Object};
use crate::{PagingStyle, StatedPaging};

const FERN: &str = "x-fern-pagination";

pub(super) fn paging(document: &Document, operation: &Object) -> Option<StatedPaging> {
    // Fern's `true` stands for what the document's root states.
    let fern_rule = if operation.is_true(FERN) { document.root(FERN) } else { operation.get(FERN) };
    (autorest(&operation.object("x-ms-pageable")))
        .or_else(|| speakeasy(&operation.object("x-speakeasy-pagination")))
        .or_else(|| fern(&fern_rule?.object()))
}

fn autorest(rule: &Object) -> Option<StatedPaging> {
    let records = Some(rule.string("itemName").unwrap_or_else(|| "value".into()));
    match rule.get("nextLinkName")? {
        Json("null") => Some(StatedPaging { records, ..PagingStyle::None.into() }),
        _ => Some(StatedPaging { from: Some(rule.string("nextLinkName")?), records, ..PagingStyle::Link.into() }),
    }
}

fn speakeasy(rule: &Object) -> Option<StatedPaging> {
    let inputs: Vec<_> = rule.array("inputs").into_iter().map(Json::object).collect();
    let input = |role: &str| inputs.iter().find(|input| input.text("type").as_deref() == Some(role))?.string("name");
    let outputs = rule.object("outputs");
    let output = |key| dot_path(&outputs.text(key)?, "$");
    let mut records = output("results");
    let (style, argument, from) = match &*rule.text("type")? {
        "url" => (PagingStyle::Link, None, Some(output("nextUrl")?)),
        "cursor" => match in_last_record(&outputs.text("nextCursor")?) {
            Some((list, field)) => {
                records = Some(list);
                (PagingStyle::LastId, Some(input("cursor")?), Some(field))
            }
            None => (PagingStyle::Cursor, Some(input("cursor")?), Some(output("nextCursor")?)),
        },
        "offsetLimit" => match input("page") {
            Some(page) => (PagingStyle::Page, Some(page), None),
            None => (PagingStyle::Offset, Some(input("offset")?), None),
        },
        _ => return None,
    };
    Some(StatedPaging { style, argument, from, size: input("limit"), records, has_more: None })
}

fn fern(rule: &Object) -> Option<StatedPaging> {
    let request = |key| dot_path(&rule.text(key)?, "$request");
    let response = |key| dot_path(&rule.text(key)?, "$response");
    let size = request("step");
    let (style, argument, from) = if let Some(cursor) = request("cursor") {
        (PagingStyle::Cursor, Some(cursor), Some(response("next_cursor")?))
    } else if let Some(counter) = request("offset") {
        // Fern calls both counts an offset, and its own example has a `step` beside a page number.
        let name = Name::of_last_step(&counter);
        let counts_records =
            name.mentions("offset") || name.mentions("skip") || size.is_some() && !name.mentions("page");
        (if counts_records { PagingStyle::Offset } else { PagingStyle::Page }, Some(counter), None)
    } else {
        (PagingStyle::Link, None, Some(response("next_uri").or_else(|| response("next_path"))?))
    };
    Some(StatedPaging {
        style,
        argument,
        from,
        size,
        records: response("results"),
        has_more: response("has-next-page"),
    })
}

/// `$.meta.next` and `$['meta']['next']` as `meta.next`. A path with an index, a wildcard or a filter has no such form.
fn dot_path(expression: &str, root: &str) -> Option<String> {
    let steps = expression.trim().strip_prefix(root)?.replace('"', "'").replace("['", ".").replace("']", "");
    let path = if steps.is_empty() { "" } else { steps.strip_prefix('.')? };
    (!steps.contains(['[', '*']) && !steps.contains("..")).then(|| path.to_owned())
}

/// The list and the field of `$.data[-1].id`.
fn in_last_record(expression: &str) -> Option<(String, String)> {
    let spellings = ["[-1]", "[-1:]", "[(@.length-1)]", "[(@length-1)]"];
    let (list, field) = spellings.iter().find_map(|last| expression.split_once(last))?;
    Some((dot_path(list, "$")?, dot_path(field, "").filter(|field| !field.is_empty())?))
}
