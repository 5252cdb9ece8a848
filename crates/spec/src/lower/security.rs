//! Security schemes and requirements.

use super::parameter::location;
use crate::document::Document;
use crate::json::{Json, Object};
use crate::{OAuthFlow, OAuthGrant, Requirement, Scheme, SchemeKind, Security};

pub(super) fn schemes(document: &Document) -> Vec<Scheme> {
    let table = document.target("#/components/securitySchemes").or_else(|| document.root("securityDefinitions"));
    let table = table.map(|table| document.object(table)).unwrap_or_default();
    table.iter().map(|(name, node)| Scheme { name: name.into(), kind: kind(&document.object(node)) }).collect()
}

fn kind(scheme: &Object) -> SchemeKind {
    let lower = |key| scheme.text(key).unwrap_or_default().to_ascii_lowercase();
    match (lower("type").as_str(), lower("scheme").as_str()) {
        ("apikey", _) => match (location(scheme), scheme.string("name")) {
            (Some(location), Some(name)) => SchemeKind::ApiKey { location, name },
            _ => SchemeKind::Other,
        },
        ("basic", _) | ("http", "basic") => SchemeKind::Basic,
        ("http", "digest") => SchemeKind::Digest,
        ("http", "bearer") => SchemeKind::Bearer,
        ("oauth2" | "openidconnect", _) => {
            let mut flows: Vec<_> =
                scheme.object("flows").iter().filter_map(|(name, node)| flow(name, &node.object())).collect();
            flows.extend(scheme.text("flow").and_then(|name| flow(&name, scheme)));
            let metadata_url = scheme.string("oauth2MetadataUrl").or_else(|| scheme.string("openIdConnectUrl"));
            SchemeKind::OAuth { flows, metadata_url }
        }
        _ => SchemeKind::Other,
    }
}

fn flow(name: &str, flow: &Object) -> Option<OAuthFlow> {
    Some(OAuthFlow {
        grant: match name {
            "authorizationCode" | "accessCode" => OAuthGrant::Code,
            "deviceAuthorization" => OAuthGrant::Device,
            "clientCredentials" | "application" => OAuthGrant::ClientCredentials,
            "password" => OAuthGrant::Password,
            _ => return None,
        },
        authorization_url: flow.string("authorizationUrl").or_else(|| flow.string("deviceAuthorizationUrl")),
        token_url: flow.string("tokenUrl"),
        scopes: flow.object("scopes").iter().map(|(scope, _)| scope.into()).collect(),
    })
}

pub(super) fn requirements(document: &Document, operation: &Object) -> Security {
    let own = operation.get("security").filter(|list| list.is_array());
    let alternatives = own.or_else(|| document.root("security")).map(Json::array).unwrap_or_default();
    if own.is_some() && alternatives.is_empty() {
        return Security::None;
    }
    let together = |alternative: Object| {
        alternative
            .iter()
            .map(|(scheme, _)| Requirement { scheme: scheme.into(), scopes: alternative.strings(scheme) })
            .collect()
    };
    Security::AnyOf(alternatives.into_iter().map(Json::object).map(together).collect())
}
