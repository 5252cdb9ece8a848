//! Which servers' certificates are accepted.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_platform_verifier::Verifier;

/// The system's authorities and the user's certificates.
#[derive(Debug)]
pub(super) struct Trust {
    provider: Arc<CryptoProvider>,
    named: Vec<CertificateDer<'static>>,
    accepts_all: bool,
    /// Set up at the first handshake: loading its roots takes longer than a whole command.
    system: OnceLock<Result<Verifier, Error>>,
}

impl Trust {
    pub fn new(provider: Arc<CryptoProvider>, named: Vec<CertificateDer<'static>>, accepts_all: bool) -> Self {
        Self { provider, named, accepts_all, system: OnceLock::new() }
    }

    /// A certificate that the user named needs no issuer, but must be in date and for this server.
    fn verify_named(&self, certificate: &CertificateDer, name: &ServerName, now: UnixTime) -> Result<(), Error> {
        use CertificateError::{Expired, ExpiredContext, NotValidForNameContext, NotValidYetContext};
        let parsed = ParsedCertificate::try_from(certificate)?;
        // The dates are checked before any issuer is looked for, and there is no other way to have them checked.
        let algorithms = self.provider.signature_verification_algorithms.all;
        let dated = verify_server_cert_signed_by_trust_anchor(&parsed, &RootCertStore::empty(), &[], now, algorithms);
        if let Err(Error::InvalidCertificate(Expired | ExpiredContext { .. } | NotValidYetContext { .. })) = dated {
            return dated;
        }
        match verify_server_name(&parsed, name) {
            Err(Error::InvalidCertificate(NotValidForNameContext { presented, .. }))
                if presented.is_empty() && has_common_name(certificate, name) =>
            {
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// `openssl req -x509` names the server only there, which curl accepts where a certificate lists no other names.
fn has_common_name(certificate: &CertificateDer, name: &ServerName) -> bool {
    const COMMON_NAME_OID: [u8; 5] = [0x06, 0x03, 0x55, 0x04, 0x03];
    let Ok(parsed) = webpki::EndEntityCert::try_from(certificate) else { return false };
    let (subject, name) = (parsed.subject(), name.to_str());
    memchr::memmem::find_iter(subject, &COMMON_NAME_OID).any(|at| match &subject[at + COMMON_NAME_OID.len()..] {
        [_tag, length, rest @ ..] => {
            rest.get(..usize::from(*length)).is_some_and(|common| common.eq_ignore_ascii_case(name.as_bytes()))
        }
        _ => false,
    })
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.accepts_all {
            return Ok(ServerCertVerified::assertion());
        }
        if self.named.iter().any(|named| named == certificate) {
            return self.verify_named(certificate, name, now).map(|()| ServerCertVerified::assertion());
        }
        // On Windows, extra roots take a chain engine of their own, even when there are none.
        let system = self.system.get_or_init(|| match self.named.as_slice() {
            [] => Verifier::new(Arc::clone(&self.provider)),
            named => Verifier::new_with_extra_roots(named.to_vec(), Arc::clone(&self.provider)),
        });
        system.as_ref().map_err(Clone::clone)?.verify_server_cert(certificate, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        // A signature by a key that nobody vouches for proves nothing, and old devices have keys that cannot be read.
        if self.accepts_all {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls12_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.accepts_all {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls13_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
