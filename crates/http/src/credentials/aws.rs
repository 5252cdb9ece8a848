//! AWS Signature Version 4.

use std::time::SystemTime;

use aws_sigv4::http_request::{
    PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings, UriPathNormalizationMode,
    sign,
};
use aws_sigv4::sign::v4::SigningParams;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use reqwest::header::{HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::Request;

/// What signing sets, and documents of AWS's services declare as parameters.
const SIGNATURE_PARAMETERS: [&str; 7] = [
    "x-amz-algorithm",
    "x-amz-content-sha256",
    "x-amz-credential",
    "x-amz-date",
    "x-amz-security-token",
    "x-amz-signature",
    "x-amz-signedheaders",
];
const ESCAPED_IN_S3_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Whom requests are signed for.
#[derive(Clone)]
pub struct AwsSettings {
    pub region: String,
    pub service: String,
    /// `None` when the variables are not set, which only a call minds.
    pub keys: Option<AwsKeys>,
}

/// The values of AWS's usual variables.
#[derive(Clone)]
pub struct AwsKeys {
    pub id: String,
    pub secret: SecretString,
    pub session_token: Option<SecretString>,
}

impl AwsKeys {
    /// In the order of the fields.
    pub const VARIABLES: [&str; 3] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
}

impl AwsSettings {
    pub(super) fn sets(name: &str) -> bool {
        SIGNATURE_PARAMETERS.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &SecretString> {
        self.keys.iter().flat_map(|keys| keys.session_token.iter().chain([&keys.secret]))
    }

    /// Signs a request that is otherwise complete. One whose address cannot be signed cannot be sent either.
    pub(super) fn sign(&self, request: &mut Request) {
        if self.is_s3() {
            spell_path_as_s3_does(&mut request.url);
        }
        for (name, value) in self.signature(request).unwrap_or_default() {
            request.headers.insert(name, value);
        }
    }

    fn is_s3(&self) -> bool {
        self.service.starts_with("s3")
    }

    fn signature(&self, request: &Request) -> Option<Vec<(HeaderName, HeaderValue)>> {
        let AwsKeys { id, secret, session_token } = self.keys.as_ref()?;
        let session_token = session_token.as_ref().map(|token| token.expose_secret().into());
        let identity =
            aws_credential_types::Credentials::new(id, secret.expose_secret(), session_token, None, "variables").into();
        let parameters = SigningParams::builder().identity(&identity).region(&self.region).name(&self.service);
        let parameters = parameters.time(SystemTime::now()).settings(self.rules()).build().ok()?;
        // Proxies may change other headers, and AWS does not require those to be signed.
        let headers = (request.headers.iter())
            .filter(|(name, _)| name.as_str().starts_with("x-amz") || name.as_str().starts_with("content-"))
            .filter_map(|(name, value)| Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?)));
        let body = SignableBody::Bytes(request.body.as_deref().unwrap_or_default());
        let signable = SignableRequest::new(request.method.as_str(), request.url.as_str(), headers, body).ok()?;
        let (instructions, _) = sign(signable, &parameters.into()).ok()?.into_parts();
        instructions.headers().map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?))).collect()
    }

    fn rules(&self) -> SigningSettings {
        let mut rules = SigningSettings::default();
        // An object's key is not a path: `a//b` and `a/b` are two objects.
        if self.is_s3() {
            rules.percent_encoding_mode = PercentEncodingMode::Single;
            rules.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
        }
        if self.is_s3() || matches!(&*self.service, "glacier" | "aoss") {
            rules.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        }
        rules
    }
}

/// S3 checks the signature against its own spelling of the key, so that is the one to send.
fn spell_path_as_s3_does(url: &mut Url) {
    let path: Vec<u8> = percent_decode_str(url.path()).collect();
    // A URL would drop these steps, and so address another object.
    if !path.split(|byte| *byte == b'/').any(|step| step == b"." || step == b"..") {
        url.set_path(&percent_encode(&path, ESCAPED_IN_S3_PATH).to_string());
    }
}
