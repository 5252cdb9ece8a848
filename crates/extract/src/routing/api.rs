//! What routing hands to the writer of the document.

use crate::eval::{Site, Value};
use crate::exchange::{Credential, Place, Read, Reply};

/// The methods that OpenAPI 3.1 has a place for, in the order that a path lists them.
pub const METHODS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];

#[derive(Default)]
pub struct Api<'a> {
    pub endpoints: Vec<Endpoint<'a>>,
    /// Parts of an OpenAPI document that the source declares, such as `info` and `components`.
    pub declared: Vec<(Value<'a>, Site<'a>)>,
    /// Where the app is created.
    pub site: Option<Site<'a>>,
    /// Whether the paths may begin otherwise when the program runs.
    pub has_open_prefix: bool,
}

/// One method on one path.
pub struct Endpoint<'a> {
    /// In lower case.
    pub method: &'static str,
    /// An OpenAPI path template.
    pub path: String,
    /// Its parameters in order, each with the pattern that the router holds it to.
    pub parameters: Vec<(&'a str, Option<String>)>,
    /// Where it is registered.
    pub site: Site<'a>,
    /// The functions that are given its requests, middleware first.
    pub functions: Vec<Site<'a>>,
    pub comment: Option<&'a str>,
    /// Registered only under a condition that the source does not decide.
    pub is_conditional: bool,
    /// Parts of an OpenAPI operation that the source declares, outermost first.
    pub declared: Vec<Value<'a>>,
    pub reads: Vec<Read<'a>>,
    /// The values without which it answers with an error.
    pub demands: Vec<(Place, &'a str)>,
    /// Whether code that could not be followed may read more than `reads`.
    pub may_read_more: bool,
    pub replies: Vec<Reply<'a>>,
    /// False when the handler may return a response that could not be followed.
    pub has_all_replies: bool,
    /// The sets of credentials, any one of which lets a caller in. An empty set lets in anyone.
    pub credentials: Vec<Vec<Credential<'a>>>,
    /// Whether callers are refused for lack of a credential that the source does not show.
    pub has_unknown_credential: bool,
    /// The middleware that can refuse a caller.
    pub guards: Vec<Guard>,
}

#[derive(PartialEq, Eq)]
pub struct Guard {
    /// As the source writes it.
    pub name: String,
    /// Whether it asks for more than the credentials say.
    pub is_telling: bool,
}
