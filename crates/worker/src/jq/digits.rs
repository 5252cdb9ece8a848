//! Compares numbers by all the digits that they were written with, as jq does. jaq rounds them first.

use std::cmp::Ordering;

use jaq_json::{Num, Val};

/// The order of two values that are equal once their numbers are rounded.
pub fn break_tie(left: &Val, right: &Val) -> Ordering {
    match (left, right) {
        // A computed number has no further digits.
        (Val::Num(Num::Float(_)), _) | (_, Val::Num(Num::Float(_))) => Ordering::Equal,
        (Val::Num(Num::Dec(left)), Val::Num(Num::Dec(right))) if left == right => Ordering::Equal,
        (Val::Num(left @ Num::Dec(_)), Val::Num(right)) | (Val::Num(left), Val::Num(right @ Num::Dec(_))) => {
            compare(&left.to_string(), &right.to_string())
        }
        (Val::Arr(left), Val::Arr(right)) => {
            let mut orders = left.iter().zip(right.iter()).map(|(left, right)| break_tie(left, right));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        }
        (Val::Obj(left), Val::Obj(right)) => {
            let orders = left.iter().filter_map(|(key, value)| Some((key, break_tie(value, right.get(key)?))));
            let differences = orders.filter(|(_, order)| order.is_ne());
            differences.min_by_key(|(key, _)| *key).map_or(Ordering::Equal, |(_, order)| order)
        }
        _ => Ordering::Equal,
    }
}

fn compare(left: &str, right: &str) -> Ordering {
    match (signed_size(left), signed_size(right)) {
        ((true, left), (true, right)) => right.cmp(&left),
        ((false, left), (false, right)) => left.cmp(&right),
        ((is_left_negative, _), (is_right_negative, _)) => is_right_negative.cmp(&is_left_negative),
    }
}

/// Whether a number is negative, and its size: the place of its first digit, and its digits. Zero has no size.
fn signed_size(number: &str) -> (bool, Option<(i64, String)>) {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let digits = all.trim_start_matches(['-', '0']);
    let place = exponent.parse().unwrap_or(0_i64).saturating_add(digits.len() as i64 - fraction.len() as i64);
    let size = (!digits.is_empty()).then(|| (place, digits.trim_end_matches('0').to_owned()));
    (number.starts_with('-') && size.is_some(), size)
}
