//! The answer to one request: a page of a list, or one record.

use apilens_http::header::HeaderMap;
use apilens_spec::{Head, Response};
use apilens_words::verbs;
use serde_json::Value;

use crate::Mocked;
use crate::asked::Asked;
use crate::controls::Controls;
use crate::filter::Filters;
use crate::meaning::{index_of, noun};
use crate::page::{Page, UnknownCursor, declares_link, has_next_link};
use crate::records::{Draft, Records, key_field, merge, named_field, stamp};
use crate::route::template_of;
use apilens_spec::scalar;

const USUAL_SIZE: usize = 50;

/// What a path is about.
pub(crate) struct Resource<'a> {
    pub noun: String,
    /// The path of the collection, when the path's last variable picks one of its records.
    collection: Option<&'a str>,
    /// Whether the last segment names a collection.
    is_plural: bool,
}

impl<'a> Resource<'a> {
    pub fn of(head: &'a Head, is_read: bool) -> Self {
        let split = |path: &'a str| path.trim_end_matches('/').rsplit_once('/').unwrap_or(("", path));
        let stem = |segment: &'a str| segment.split('.').next().unwrap_or(segment);
        let path = template_of(head);
        let (parent, last) = split(path);
        let is_plural = stem(last).ends_with('s') && !last.contains('{');
        // `POST /orders/{id}/cancel` is about the order.
        let is_action = !is_read && !is_plural && !last.contains('{') && parent.ends_with('}');
        let path = if is_action { parent } else { path };
        let (parent, last) = split(path);
        let is_noun = |segment: &&'a str| {
            !segment.is_empty() && !segment.contains('{') && stem(segment) != "all" && !verbs::is_plain(stem(segment))
        };
        let literal = path.rsplit('/').find(is_noun);
        Self {
            noun: noun(stem(literal.unwrap_or("record"))),
            collection: last.contains('{').then_some(parent),
            is_plural,
        }
    }
}

pub(crate) struct Answer<'a> {
    pub mocked: &'a Mocked<'a>,
    pub asked: &'a Asked<'a>,
    pub response: &'a Response,
    pub resource: &'a Resource<'a>,
}

impl Answer<'_> {
    /// The body, if the document tells of one, and the headers about pages.
    pub fn make(&self) -> Result<Option<(Value, HeaderMap)>, UnknownCursor> {
        let Some(mut draft) = Draft::of(self.response, &self.resource.noun, self.size()) else { return Ok(None) };
        let may_be_list =
            self.mocked.is_read || Controls::of(self.asked.operation).are_any() && !self.resource.is_plural;
        let headers = match may_be_list.then(|| draft.list_path()).flatten() {
            Some(path) => self.list(&mut draft, &path)?,
            None => {
                self.record(&mut draft);
                HeaderMap::new()
            }
        };
        Ok(Some((draft.body, headers)))
    }

    fn size(&self) -> usize {
        self.mocked.settings.size.unwrap_or(USUAL_SIZE)
    }

    fn list(&self, draft: &mut Draft, path: &[String]) -> Result<HeaderMap, UnknownCursor> {
        let Self { asked, response, .. } = self;
        let controls = Controls::of(asked.operation);
        let mut records = draft.listed(path, &self.resource.noun, self.size());
        let is_paged = controls.are_any() || declares_link(&response.headers) || has_next_link(&draft.body, "");
        let mut count = records.size;
        if !is_paged && self.mocked.settings.size.is_none() && !records.examples.is_empty() {
            count = records.examples.len();
        }
        if let Some(most) = draft.schema_at(path).and_then(|list| list.max_items).filter(|_| !is_paged) {
            count = count.min(most as usize);
        }
        records.size = records.size.max(count);

        let filters = Filters::of(asked, &controls, &records);
        let matching: Vec<_> = (0..count).filter(|index| filters.admit(&records, *index)).collect();
        let position_of = |id: &str| matching.iter().position(|index| scalar(&records.field(*index, "id")) == id);
        let page = match is_paged {
            true => Page::asked_for(asked, &controls, matching.len(), position_of)?,
            false => Page::whole(asked, &controls, matching.len()),
        };
        let rows = matching.iter().skip(page.start).take(page.length).map(|index| {
            let mut record = records.get(*index, &[]);
            for (path, value) in &filters.stamps {
                stamp(&mut record, records.schema.as_ref(), path, value.as_str().into());
            }
            record
        });
        draft.put(path, rows.collect());
        let leads_on = page.describe(&mut draft.body, draft.schema.as_ref(), "");
        Ok(page.headers(&response.headers, leads_on))
    }

    fn record(&self, draft: &mut Draft) {
        let Self { asked, resource, .. } = self;
        let path = draft.record_path(&resource.noun);
        let records = draft.single(&path, &resource.noun, self.size());
        let (first, schema) = (records.get(0, &[]), records.schema.as_ref());
        let picked = asked.path.last().filter(|_| resource.collection.is_some());
        let key = picked.and_then(|(variable, id)| Some((vec![key_field(&first, variable, id)?], id)));

        let listed = key.as_ref().and_then(|_| self.listed());
        let found = key.as_ref().and_then(|(field, id)| listed.as_ref().unwrap_or(&records).position(field, id));
        let index = found.unwrap_or_else(|| match asked.path.last().and_then(|(_, id)| index_of(id, records.size)) {
            _ if !records.examples.is_empty() => 0,
            _ if key.is_some() || !self.mocked.is_read && resource.is_plural => records.size,
            parent => parent.unwrap_or(0),
        });
        let named = if found.is_some() && self.mocked.is_read { vec![] } else { asked.named() };
        let mut record = records.get(index, &named);
        if let Some(listed) = listed.filter(|_| found.is_some()) {
            merge(&mut record, schema, &listed.get(index, &named));
        }

        let given = path.iter().fold(&asked.body, |body, key| body.get(key).unwrap_or(body));
        if !self.mocked.is_read && !given.is_null() && record.is_array() == given.is_array() {
            merge(&mut record, schema, given);
        }
        let references = given.as_object().into_iter().flatten().filter(|(name, _)| first.get(name).is_none());
        let references = references.map(|(name, id)| (name.as_str(), scalar(id).into_owned()));
        let parents = asked.path.iter().filter(|(name, _)| *name != "id").cloned();
        for (name, value) in references.chain(parents) {
            if let Some(field) = named_field(&first, name, &value) {
                stamp(&mut record, schema, &field, value.into());
            }
        }
        if let Some((field, id)) = key {
            stamp(&mut record, schema, &field, id.as_str().into());
        }
        draft.put(&path, record);
    }

    /// The records as the collection's own operation lists them, which may be from other examples.
    fn listed(&self) -> Option<Records> {
        let (catalog, noun) = (self.mocked.catalog, &self.resource.noun);
        let is_it = |head: &&Head| {
            head.method == "GET" && Some(template_of(head).trim_end_matches('/')) == self.resource.collection
        };
        let operation = catalog.operation(catalog.outline().heads.iter().find(is_it)?);
        let draft = Draft::of(operation.success()?, noun, self.size())?;
        Some(draft.listed(&draft.list_path()?, noun, self.size()))
    }
}
