//! The built-in filters that must know how a value is represented.

use std::cell::Cell;

use jaq_core::box_iter::box_once;
use jaq_core::native::{Filter, bome, unary, v};
use jaq_core::path::Opt;
use jaq_core::{Bind, Cv, Error, RunPtr, ValR, ValT as _, ValX, ValXs};
use jaq_json::Val;
use jaq_std::ValT as _;

use super::value::Value;
use super::{Data, json, regex};

pub fn all() -> Vec<Filter<RunPtr<Data>>> {
    let natives: [Filter<RunPtr<Data>>; _] = [
        ("null", v(0), |_| bome(Ok(Value(Val::Null)))),
        ("nan", v(0), |_| bome(Ok(f64::NAN.into()))),
        ("infinite", v(0), |_| bome(Ok(f64::INFINITY.into()))),
        ("type", v(0), |(_, input)| bome(Ok(Value(Val::utf8_str(input.kind()))))),
        ("length", v(0), |(_, input)| bome(length(input))),
        ("tojson", v(0), |(_, input)| bome(Ok(json::excerpt(&input.0, usize::MAX).into()))),
        ("fromjson", v(0), |(_, input)| bome(from_json(&input))),
        ("tonumber", v(0), |(_, input)| bome(to_number(input))),
        ("has", v(1), |call| unary(call, has)),
        ("indices", v(1), |call| unary(call, indices)),
        ("join", v(1), |call| unary(call, join)),
        ("delpaths", v(1), |call| unary(call, delete_paths)),
        ("_matches", v(2), |call| binary(call, regex::matches)),
        ("_between", v(2), |call| binary(call, regex::between)),
        ("_last_or_null", [Bind::Fun(())].into(), |(mut context, input)| {
            let (step, context) = context.pop_fun();
            box_once(step.run((context, input)).try_fold(Value(Val::Null), |_, output| output))
        }),
        ("_update_paths", [Bind::Var(()), Bind::Fun(())].into(), |call| box_once(update_paths(call))),
        ("contains", v(1), |call| {
            unary(call, |whole: Value, part: Value| {
                if whole.kind() == part.kind() {
                    Ok(contains(&whole.0, &part.0).into())
                } else {
                    Err(Error::str(format_args!("cannot check whether {whole} contains {part}")))
                }
            })
        }),
    ];
    natives.into()
}

fn binary<'a>((mut context, input): Cv<'a, Data>, run: fn(&Value, &Value, &Value) -> ValR<Value>) -> ValXs<'a, Value> {
    let second = context.pop_var();
    bome(run(&input, &context.pop_var(), &second))
}

fn join(items: Value, separator: Value) -> ValR<Value> {
    let text = |item: ValR<Value>| match item? {
        Value(Val::Null) => Ok(String::new()),
        item @ Value(Val::Arr(_) | Val::Obj(_)) => Err(Error::typ(item, "text; pick a field, or use tojson")),
        item => item.into_string().expect_text().map(String::from),
    };
    Ok(items.values().map(text).collect::<Result<Vec<_>, _>>()?.join(&separator.expect_text()?).into())
}

fn delete_paths(root: Value, paths: Value) -> ValR<Value> {
    let paths = paths.expect_items()?.into_iter().map(Value::expect_items).collect::<Result<Vec<_>, _>>()?;
    root.delete(&paths.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

/// Puts the first output of an update at each of some paths, and at the end deletes those for which it had none.
fn update_paths<'a>((mut context, mut root): Cv<'a, Data>) -> ValX<'a, Value> {
    let (update, scope) = context.pop_fun();
    let mut emptied = Vec::new();
    for path in context.pop_var().expect_items()? {
        let steps = path.clone().expect_items()?;
        let is_emptied = Cell::new(false);
        root = update_at(root, &steps, &|old| {
            update.run((scope.clone(), old.clone())).next().unwrap_or_else(|| {
                is_emptied.set(true);
                Ok(old)
            })
        })?;
        emptied.extend(is_emptied.get().then_some(path));
    }
    Ok(if emptied.is_empty() { root } else { delete_paths(root, emptied.into_iter().collect())? })
}

fn update_at<'a>(value: Value, path: &[Value], update: &dyn Fn(Value) -> ValX<'a, Value>) -> ValX<'a, Value> {
    match path.split_first() {
        Some((step, rest)) => value.map_index(step, Opt::Essential, |inner| box_once(update_at(inner, rest, update))),
        None => update(value),
    }
}

fn length(value: Value) -> ValR<Value> {
    match &value.0 {
        Val::Null => Ok(0usize.into()),
        Val::Bool(_) => Err(Error::str(format_args!("{value} has no length"))),
        Val::Num(_) if value < 0usize.into() => -value,
        Val::Num(_) => Ok(value),
        Val::TStr(bytes) | Val::BStr(bytes) => Ok(String::from_utf8_lossy(bytes).chars().count().into()),
        Val::Arr(items) => Ok(items.len().into()),
        Val::Obj(members) => Ok(members.len().into()),
    }
}

fn from_json(value: &Value) -> ValR<Value> {
    json::parse(value.expect_text()?.into())
        .map_err(|error| Error::str(format_args!("cannot parse {value} as JSON: {error}")))
}

fn to_number(value: Value) -> ValR<Value> {
    if value.kind() == "number" {
        return Ok(value);
    }
    let parse = |text: &str| match jaq_json::Num::from_str_radix(text, 10) {
        Some(integer) => Some(Value(Val::Num(integer))),
        None => text.parse::<f64>().ok().filter(|number| number.is_finite()).and_then(|_| Value::from_num(text).ok()),
    };
    value.text().and_then(|text| parse(text.trim())).ok_or_else(|| Error::typ(value.clone(), "number"))
}

fn has(container: Value, key: Value) -> ValR<Value> {
    match (&container.0, &key.0, key.as_f64()) {
        (Val::Null, ..) => Ok(false.into()),
        (Val::Obj(members), Val::TStr(_), _) => Ok(members.contains_key(&key.0).into()),
        (Val::Arr(items), _, Some(index)) => Ok((0.0..items.len() as f64).contains(&index).into()),
        _ => Err(Error::str(format_args!("cannot check whether {container} has the key {key}"))),
    }
}

fn contains(whole: &Val, part: &Val) -> bool {
    match (whole, part) {
        (Val::TStr(whole), Val::TStr(part)) => String::from_utf8_lossy(whole).contains(&*String::from_utf8_lossy(part)),
        (Val::Arr(whole), Val::Arr(parts)) => parts.iter().all(|part| whole.iter().any(|item| contains(item, part))),
        (Val::Obj(whole), Val::Obj(parts)) => {
            parts.iter().all(|(key, part)| whole.get(key).is_some_and(|member| contains(member, part)))
        }
        _ => whole == part,
    }
}

fn indices(whole: Value, part: Value) -> ValR<Value> {
    if let (Some(text), Some(part)) = (whole.text(), part.text()) {
        let starts = text.char_indices().enumerate();
        let matches = starts.filter(|(_, (offset, _))| !part.is_empty() && text[*offset..].starts_with(&*part));
        return Ok(matches.map(|(position, _)| Value::from(position)).collect());
    }
    let single = whole.kind() == "array" && part.kind() != "array";
    whole.index(&if single { Value::from_iter([part]) } else { part })
}
