//! What the mock does for one operation.

use apilens_http::header::{ACCEPT, HeaderMap, HeaderValue, LOCATION};
use apilens_http::{Method, Request, Response, StatusCode};
use apilens_spec::{Place, Side, essence};
use serde_json::{Map, Value};

use crate::answer::{Answer, Resource};
use crate::asked::Asked;
use crate::page::UnknownCursor;
use crate::reply::{refusal, reply};
use crate::route::path_values;
use crate::value::{Maker, Position};
use crate::{Mocked, media};

impl Mocked<'_> {
    /// The answer to a request that is known to address this operation.
    pub fn respond(&self, request: &Request) -> Response {
        let Some(response) = self.operation.success() else {
            return reply(request, StatusCode::OK, HeaderMap::new(), None);
        };
        let status = response.status.replace(['X', 'x'], "0").parse().unwrap_or(StatusCode::OK);
        let path = path_values(self.head, request.url.path(), || self.clone());
        let asked = Asked::new(self.operation, request, &path.unwrap_or_default());
        let resource = Resource::of(self.head, self.is_read);
        let (body, mut headers) = match (Answer { mocked: self, asked: &asked, response, resource: &resource }).make() {
            Ok(Some((body, headers))) => (Some(body), headers),
            Ok(None) => (None, HeaderMap::new()),
            Err(UnknownCursor(cursor)) => {
                return refusal(request, StatusCode::BAD_REQUEST, &format!("{cursor} is no cursor or id of this list"));
            }
        };
        if status.is_redirection() && status != StatusCode::NOT_MODIFIED {
            headers.insert(LOCATION, HeaderValue::from_static("/elsewhere"));
        }
        let body =
            body.filter(|_| !matches!(status.as_u16(), 204 | 205 | 304) && self.head.method != Method::HEAD.as_str());
        let accepted = request.headers.get(ACCEPT).and_then(|accept| accept.to_str().ok()?.split(',').next());
        let asked_for =
            response.media_types.iter().find(|offer| accepted.is_some_and(|first| essence(first) == essence(offer)));
        let media_type = asked_for.or(response.media_types.first()).map(String::as_str);
        reply(request, status, headers, body.map(|body| media::encode(&body, media_type, &resource.noun)))
    }

    /// A value for each of the operation's arguments that fits its schema. A body that has several forms takes one.
    pub fn sample_arguments(&self) -> Map<String, Value> {
        let resource = Resource::of(self.head, self.is_read);
        let (maker, record) = (|| Maker::new(Side::Request, 1, &[]), Position::record(&resource.noun, 0));
        let body = self.operation.body.as_ref().map(|body| maker().value(&body.schema, record)).unwrap_or_default();
        let form_of = |at: usize| self.operation.parameters[at].serialization.resource_name.as_ref()?.forms.first();
        let values = self.operation.arguments.iter().filter_map(|argument| {
            let value = match &argument.place {
                Place::Parameter(at) if let Some(form) = form_of(*at) => {
                    form.replace("**", "*").replace('*', "1").into()
                }
                Place::Parameter(_) => maker().value(&argument.schema, record.member(&argument.name, 1)),
                Place::BodyField(name) => body.get(name)?.clone(),
                Place::Body => body.clone(),
            };
            Some((argument.name.clone(), value))
        });
        values.collect()
    }
}
