//! The HTTP client and its TLS.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use reqwest::redirect;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};
use rustls_platform_verifier::Verifier;

/// The HTTP client, built on first use. It follows no redirects, and heeds the usual proxy variables.
#[derive(Default)]
pub struct Client {
    authorities: Option<PathBuf>,
    client: OnceLock<Result<reqwest::Client, ClientError>>,
}

/// Why no client could be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ClientError {
    #[error("{0}")]
    Authorities(Arc<std::io::Error>),
    #[error("{} holds no PEM certificate", .0.display())]
    NoCertificate(PathBuf),
    #[error("cannot set up TLS: {0}")]
    Tls(#[from] rustls::Error),
    #[error("cannot set up HTTP: {0}")]
    Setup(String),
}

impl Client {
    /// `authorities` is a PEM file of certificate authorities to trust beside the system's.
    pub fn new(authorities: Option<PathBuf>) -> Self {
        Self { authorities, client: OnceLock::new() }
    }

    /// Fails when the certificate authorities cannot be read.
    pub fn get(&self) -> Result<&reqwest::Client, ClientError> {
        self.client.get_or_init(|| self.build()).as_ref().map_err(Clone::clone)
    }

    fn build(&self) -> Result<reqwest::Client, ClientError> {
        #[expect(deprecated, reason = "aws-lc, the alternative, takes 40 ms to seed itself in every process")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = LazyVerifier {
            provider: Arc::clone(&provider),
            authorities: self.certificates()?,
            system: OnceLock::new(),
        };
        let tls = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let mut tls = tls.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth();
        tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        let builder = reqwest::Client::builder()
            .user_agent(concat!("apilens/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none());
        builder.tls_backend_preconfigured(tls).build().map_err(|error| ClientError::Setup(root_cause(&error)))
    }

    fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, ClientError> {
        let Some(path) = &self.authorities else { return Ok(vec![]) };
        let pem = fs_err::read(path).map_err(|error| ClientError::Authorities(error.into()))?;
        let certificates =
            CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>().ok().filter(|all| !all.is_empty());
        certificates.ok_or_else(|| ClientError::NoCertificate(path.clone()))
    }
}

/// The innermost cause, which unlike the outer ones names no URL.
pub fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or_else(|| "unknown cause".into(), ToString::to_string)
}

/// The system's verifier, set up at the first handshake: loading its roots takes longer than a whole command.
#[derive(Debug)]
struct LazyVerifier {
    provider: Arc<CryptoProvider>,
    authorities: Vec<CertificateDer<'static>>,
    system: OnceLock<Result<Verifier, rustls::Error>>,
}

type Signed = Result<HandshakeSignatureValid, rustls::Error>;

impl ServerCertVerifier for LazyVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let system = self
            .system
            .get_or_init(|| Verifier::new_with_extra_roots(self.authorities.clone(), Arc::clone(&self.provider)));
        system.as_ref().map_err(Clone::clone)?.verify_server_cert(certificate, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Signed {
        verify_tls12_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Signed {
        verify_tls13_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
