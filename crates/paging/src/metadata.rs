//! What a response says beside its records, in its envelope and its headers.

use apilens_http::header::{HeaderMap, LINK};
use apilens_words::paging::{Count, Role, mentions_paging};
use apilens_words::{Name, Vocabulary};
use serde_json::Value;

const DEEPEST: usize = 6;
/// Objects that speak of the list, where a `job` beside it speaks of itself.
const ABOUT_THE_LIST: Vocabulary = Vocabulary::new("meta metadata link info summary response result resultset attr");
/// Every response has these, and none of them is about pages.
const USUAL_HEADERS: [&str; 8] =
    ["content-type", "content-length", "date", "server", "connection", "vary", "cache-control", "etag"];

/// One value of an envelope, or a header.
pub(crate) struct Field {
    pub path: String,
    pub key: String,
    pub role: Option<Role>,
    pub value: Value,
    pub is_header: bool,
    /// Whether it stands where it can only be about this list.
    is_about_list: bool,
}

impl Field {
    /// XML and headers have only text.
    pub fn flag(&self) -> Option<bool> {
        self.value
            .as_bool()
            .or_else(|| self.value.as_str().filter(|text| text.len() <= 5)?.to_ascii_lowercase().parse().ok())
    }

    pub fn number(&self) -> Option<u64> {
        self.value.as_u64().or_else(|| self.value.as_str()?.parse().ok())
    }

    fn is_set(&self) -> bool {
        self.flag().unwrap_or_else(|| self.value == 1 || self.value.as_array().is_some_and(|items| !items.is_empty()))
    }
}

/// Whether an object with this key is about the list beside it.
pub(crate) fn speaks_of_list(key: &str) -> bool {
    let name = Name::new(key);
    name.any(ABOUT_THE_LIST) || mentions_paging(&name)
}

/// Whether a value is a way of saying "none".
pub(crate) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Number(number) => matches!(number.as_str(), "0" | "-1"),
        Value::String(text) => matches!(text.as_str(), "" | "0" | "-1" | "null" | "false"),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.values().all(Value::is_null),
        Value::Bool(true) => false,
    }
}

/// All that a response says beside its records.
pub(crate) struct Metadata(pub Vec<Field>);

impl Metadata {
    /// `records` is the dot path to the records.
    pub fn of(envelope: &Value, records: &str, headers: &HeaderMap) -> Self {
        let mut metadata = Self(vec![]);
        metadata.add_members(envelope, &Holder { path: "", key: "", depth: 0, is_about_list: true }, records);
        for (name, value) in headers.iter().filter(|(name, _)| *name != LINK && !USUAL_HEADERS.contains(&name.as_str()))
        {
            let (key, value) = (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into());
            let role = Role::of_header(&key);
            metadata.0.push(Field { path: key.clone(), key, role, value, is_header: true, is_about_list: true });
        }
        metadata
    }

    fn add_members(&mut self, node: &Value, holder: &Holder, records: &str) {
        let members: Vec<(&str, &Value)> = match node {
            Value::Object(members) if holder.depth <= DEEPEST => {
                members.iter().map(|(key, value)| (key.as_str(), value)).collect()
            }
            // Links as a list of `{rel, href}`.
            Value::Array(links) => links
                .iter()
                .filter_map(|link| Some((link["rel"].as_str().or(link["relation"].as_str())?, link)))
                .collect(),
            _ => return,
        };
        for (key, value) in members {
            let path = if holder.path.is_empty() { key.into() } else { format!("{}.{key}", holder.path) };
            if value.is_object() || value.is_array() {
                let is_around_records = records.strip_prefix(&path).is_some_and(|rest| rest.starts_with('.'));
                let is_about_list = holder.is_about_list && (is_around_records || speaks_of_list(key));
                self.add_members(value, &Holder { path: &path, key, depth: holder.depth + 1, is_about_list }, records);
            }
            let (role, is_about_list) = (Role::of(key, holder.key), holder.is_about_list);
            self.0.push(Field { path, key: key.into(), role, value: value.clone(), is_header: false, is_about_list });
        }
    }

    /// The field at a dot path, or the header with a name.
    pub fn at(&self, path: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.path.eq_ignore_ascii_case(path))
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Field> {
        self.0.iter().filter(move |field| field.role == Some(role))
    }

    pub fn number(&self, role: Role) -> Option<u64> {
        self.with_role(role).filter(|field| field.is_about_list).find_map(Field::number)
    }

    /// What flags say of further rows. Any "yes" is believed, and a "no" only where it must be about this list.
    pub fn has_more(&self, is_backward: bool) -> Option<bool> {
        let has_backward_flag = is_backward && self.with_role(Role::Previous).any(|field| field.flag().is_some());
        let said = self.0.iter().filter_map(|field| {
            let has_more = match field.role? {
                Role::Previous if is_backward => field.flag()?,
                _ if has_backward_flag => return None,
                Role::More | Role::Next if is_backward && field.key.to_lowercase().contains("next") => return None,
                Role::More => field.flag().or_else(|| Some(field.number()? > 0))?,
                Role::Next => field.flag()?,
                // `last_page` is a number in some APIs and a flag in others.
                Role::Last | Role::PageCount if field.is_about_list && !is_backward => !field.flag()?,
                Role::Remaining if !field.is_header => field.number()? > 0,
                _ => return None,
            };
            (has_more || field.is_about_list).then_some(has_more)
        });
        said.max()
    }

    /// Whether the API says that it cut this page.
    pub fn says_cut(&self) -> bool {
        self.with_role(Role::Cut).any(Field::is_set)
    }

    /// Whether the API gives only a lower bound for its total.
    pub fn has_open_total(&self) -> bool {
        self.0.iter().any(|field| field.path.ends_with("total.relation") && field.value == "gte")
    }

    /// Whether `number` is a plain `total` that stands beside money, as a cart's does.
    pub fn is_sum_of_money(&self, number: u64) -> bool {
        const MONEY: Vocabulary = Vocabulary::new("currency subtotal tax vat discount");
        let beside = || self.0.iter().filter(|field| field.is_about_list && !field.is_header);
        let mut same = beside().filter(|field| field.role.is_some() && field.number() == Some(number));
        same.all(|field| field.key.eq_ignore_ascii_case("total"))
            && beside().any(|field| Name::new(&field.key).any(MONEY))
    }

    /// Whether the API says that it could not look everywhere.
    pub fn says_incomplete(&self) -> bool {
        let has_failed_shards =
            self.0.iter().any(|field| field.path.ends_with("shards.failed") && field.number() > Some(0));
        has_failed_shards || self.with_role(Role::Incomplete).any(Field::is_set)
    }

    /// The size of the collection, where a header states it. `len` is that of this page.
    pub fn total_in_headers(&self, len: usize) -> Option<u64> {
        let is_total = |field: &Field, total: u64| match Count::of(&Name::new(&field.key), &Name::default()) {
            Some(Count::Total) => true,
            Some(Count::TotalOrPage) => total > len as u64,
            None => false,
        };
        let headers = self.0.iter().filter(|field| field.is_header && field.role.is_some());
        let named = headers.filter_map(|field| field.number().filter(|total| is_total(field, *total))).max();
        named.or_else(|| {
            let range = self.at("content-range")?.value.as_str().filter(|range| !range.starts_with("bytes"))?;
            range.rsplit_once('/')?.1.parse().ok()
        })
    }

    /// The number of this page, as the API counts.
    pub fn page_number(&self) -> Option<u64> {
        let beside_count =
            || self.0.iter().filter(|field| field.key == "number" && field.is_about_list).find_map(Field::number);
        self.number(Role::PageNumber).or_else(|| self.number(Role::PageCount).and_then(|_| beside_count()))
    }
}

/// The object that fields are in.
struct Holder<'a> {
    path: &'a str,
    key: &'a str,
    depth: usize,
    is_about_list: bool,
}
