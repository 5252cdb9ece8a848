//! One operation: its name, prose and security. What the source declares outright wins over what was inferred.

use serde_json::{Value as Json, json};

use super::render::Side;
use super::{Writer, fill, naming};
use crate::comments;
use crate::exchange::Credential;
use crate::routing::Endpoint;

impl<'a> Writer<'_, 'a> {
    pub(super) fn operation(&mut self, endpoint: &Endpoint<'a>) -> Json {
        let declared = self.declared_operation(endpoint);
        let id = declared["operationId"]
            .as_str()
            .map_or_else(|| naming::operation_id(endpoint.method, &endpoint.path), str::to_owned);
        let mut operation = json!({ "operationId": self.unique_id(id, endpoint) });
        let tags = match declared["tags"].as_array() {
            Some(tags) => tags.iter().filter_map(Json::as_str).collect(),
            None => Vec::from_iter(naming::tag(&endpoint.path)),
        };
        if !tags.is_empty() {
            operation["tags"] = tags.into();
        }
        self.describe(&mut operation, endpoint, &declared);

        let parameters = self.parameters(endpoint, &declared);
        if !parameters.is_empty() {
            operation["parameters"] = parameters.into();
        }
        if let Some(body) = self.request_body(endpoint, &declared) {
            operation["requestBody"] = body;
        }
        operation["responses"] = self.responses(endpoint, &declared);
        if let Some(security) = self.security(endpoint, &declared) {
            operation["security"] = security;
        }
        if !endpoint.guards.is_empty() {
            operation["x-guards"] = endpoint.guards.iter().map(|guard| guard.name.as_str()).collect();
        }
        if self.may_take_more(endpoint) {
            operation["x-inferred"] = true.into();
        }
        if endpoint.is_conditional {
            operation["x-conditional"] = true.into();
        }
        for (key, value) in declared.as_object().into_iter().flatten().filter(|(key, _)| key.starts_with("x-")) {
            operation[key] = value.clone();
        }
        self.coverage.routes += 1;
        operation
    }

    /// The declarations of the route and its middleware, the innermost first, as one operation object.
    fn declared_operation(&mut self, endpoint: &Endpoint<'a>) -> Json {
        let ev = self.ev;
        let mut declared = json!({});
        fill(&mut declared, self.annotations.operation(ev, endpoint));
        for &part in endpoint.declared.iter().rev() {
            let entries = ev.entries(part).0.into_iter().map(|(key, property)| (key, property.value));
            for (key, value) in entries.filter(|(key, _)| !matches!(*key, "request" | "middleware")) {
                let side = if key == "responses" { Side::Output } else { Side::Input };
                if let Some(json) = self.renderer.constant(value, side, endpoint.site) {
                    fill(&mut declared, Json::from_iter([(key, json)]));
                }
            }
        }
        declared
    }

    fn unique_id(&mut self, mut id: String, endpoint: &Endpoint<'a>) -> String {
        while !self.operation_ids.insert(id.clone()) {
            id = naming::set_apart(&id, endpoint.method, &endpoint.path);
        }
        id
    }

    fn describe(&mut self, operation: &mut Json, endpoint: &Endpoint<'a>, declared: &Json) {
        let text = |key: &str| declared[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let (summary, description) = match (text("summary"), text("description")) {
            (None, None) => endpoint.comment.map(comments::summarize).unwrap_or_default(),
            declared => declared,
        };
        self.coverage.described += usize::from(summary.is_some() || description.is_some());

        let telling: Vec<_> =
            endpoint.guards.iter().filter(|it| it.is_telling).map(|it| format!("`{}`", it.name)).collect();
        let guarded = (!telling.is_empty()).then(|| format!("Guarded by {}.", telling.join(", ")));
        let is_declared = declared["security"].get(0).is_some() && endpoint.credentials.is_empty();
        let is_unknown = (endpoint.has_unknown_credential || is_declared) && self.stated_security(declared).is_none();
        if is_unknown {
            self.ev.gap(
                endpoint.site,
                "this route refuses callers who lack some credential, and the source does not show which",
            );
        }
        let credential = is_unknown.then(|| "Needs a credential, of a kind that is not known.".to_owned());
        let conditional = endpoint.is_conditional.then(|| "Available only in some configurations.".to_owned());
        let paragraphs: Vec<_> = [description, credential, guarded, conditional].into_iter().flatten().collect();
        if let Some(summary) = summary {
            operation["summary"] = summary.into();
        }
        if !paragraphs.is_empty() {
            operation["description"] = paragraphs.join("\n\n").into();
        }
        if declared["deprecated"] == true || endpoint.comment.is_some_and(|comment| comment.contains("@deprecated")) {
            operation["deprecated"] = true.into();
        }
    }

    /// What is declared, if every scheme that it names is defined.
    fn stated_security<'j>(&self, declared: &'j Json) -> Option<&'j Vec<Json>> {
        let is_defined = |requirement: &Json| {
            requirement
                .as_object()
                .is_some_and(|names| names.keys().all(|name| self.security_schemes.contains_key(name)))
        };
        declared["security"].as_array().filter(|stated| stated.iter().all(is_defined))
    }

    /// Never an empty list unless the source declares one: finding no guard does not show that there is none.
    fn security(&mut self, endpoint: &Endpoint<'a>, declared: &Json) -> Option<Json> {
        if let Some(stated) = self.stated_security(declared) {
            return Some(stated.clone().into());
        }
        let mut requirements: Vec<Json> = Vec::new();
        for together in &endpoint.credentials {
            let requirement = together.iter().map(|credential| (self.scheme(*credential), json!([]))).collect::<Json>();
            if !requirements.contains(&requirement) {
                requirements.push(requirement);
            }
        }
        (!requirements.is_empty()).then(|| requirements.into())
    }

    /// The name of the scheme for `credential`, which is added unless the source declares the like.
    fn scheme(&mut self, credential: Credential<'a>) -> String {
        let api_key = |place, name: &str| (name.to_lowercase(), json!({ "type": "apiKey", "in": place, "name": name }));
        let (name, scheme) = match credential {
            Credential::Bearer => ("bearerAuth".to_owned(), json!({ "type": "http", "scheme": "bearer" })),
            Credential::Basic => ("basicAuth".to_owned(), json!({ "type": "http", "scheme": "basic" })),
            Credential::Header(name) => api_key("header", name),
            Credential::Cookie(name) => api_key("cookie", name),
            Credential::Query(name) => api_key("query", name),
        };
        let lower = |scheme: &Json, key: &str| scheme[key].as_str().map(str::to_lowercase);
        let is_alike =
            |other: &Json| ["type", "scheme", "in", "name"].iter().all(|key| lower(other, key) == lower(&scheme, key));
        if let Some((known, _)) = self.security_schemes.iter().find(|(_, other)| is_alike(other)) {
            return known.clone();
        }
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
        while self.security_schemes.contains_key(&name) {
            name.push('_');
        }
        self.security_schemes.insert(name.clone(), scheme);
        name
    }
}
