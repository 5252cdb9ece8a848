//! Why a handshake failed, in plain words.

use std::error::Error as AnyError;
use std::io;

use rustls::{AlertDescription, CertificateError, Error, InvalidMessage};

const UNTRUSTED: &str = "is self-signed, or from an authority that this machine does not trust; \
                         name it or its authority with --ca-cert FILE";

/// `Some` when one side refused the other in the handshake, so that no request was read.
pub(crate) fn refusal(error: &reqwest::Error) -> Option<String> {
    use AlertDescription::{
        BadCertificate, CertificateExpired, CertificateRequired, CertificateRevoked, CertificateUnknown,
        HandshakeFailure, ProtocolVersion, UnknownCA, UnsupportedCertificate,
    };
    let mut causes = std::iter::successors(Some(error as &(dyn AnyError + 'static)), |cause| cause_of(*cause));
    let words = match causes.find_map(|cause| cause.downcast_ref::<Error>())? {
        Error::InvalidCertificate(fault) => return Some(format!("the server's certificate {}", what_is_wrong(fault))),
        Error::AlertReceived(CertificateRequired) => "the server demands a client certificate; see --client-cert",
        Error::AlertReceived(CertificateExpired) => "the server says that the client certificate has expired",
        Error::AlertReceived(
            BadCertificate | CertificateRevoked | CertificateUnknown | UnknownCA | UnsupportedCertificate,
        ) => "the server wants a client certificate from an authority that it trusts; see --client-cert",
        Error::AlertReceived(HandshakeFailure) => {
            "the server ended the TLS handshake: it wants a client certificate (--client-cert), or only outdated ciphers"
        }
        Error::AlertReceived(ProtocolVersion) | Error::PeerIncompatible(_) => {
            "the server offers neither TLS 1.2 nor TLS 1.3 with a current cipher"
        }
        Error::InvalidMessage(InvalidMessage::InvalidContentType) if error.is_connect() => {
            "the server does not speak TLS on this port; its address may start with http://"
        }
        _ => return None,
    };
    Some(words.into())
}

/// An `io::Error` gives the source of what it wraps, and not that error itself.
fn cause_of<'e>(error: &'e (dyn AnyError + 'static)) -> Option<&'e (dyn AnyError + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|wrapped| wrapped as _),
        None => error.source(),
    }
}

fn what_is_wrong(fault: &CertificateError) -> String {
    use CertificateError as Fault;
    match fault {
        // A bad signature is what an authority of the same name but with another key gives.
        Fault::UnknownIssuer | Fault::BadSignature => UNTRUSTED.into(),
        Fault::Expired | Fault::ExpiredContext { .. } => "has expired".into(),
        Fault::NotValidYet | Fault::NotValidYetContext { .. } => "is not valid yet; check this machine's clock".into(),
        Fault::Revoked => "has been revoked".into(),
        Fault::NotValidForName => "is for another host name".into(),
        Fault::NotValidForNameContext { expected, .. } => {
            format!("is not for {}; use a host name that it lists as an alternative name", expected.to_str())
        }
        Fault::Other(other) => match other.0.downcast_ref() {
            Some(webpki::Error::CaUsedAsEndEntity) => UNTRUSTED.into(),
            Some(webpki::Error::UnsupportedCertVersion) => {
                "has the outdated version 1; issue it again with a subjectAltName".into()
            }
            _ => format!("cannot be accepted: {other}"),
        },
        other => format!("cannot be accepted: {other}"),
    }
}
