//! Whom a connection trusts, and what it proves of the client.

mod identity;
mod refusal;
mod trust;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

pub use identity::Identity;
pub(crate) use identity::Presenter;
pub(crate) use refusal::refusal;

/// What the user said about TLS.
#[derive(Clone, Default)]
pub struct TlsSettings {
    /// A PEM file of authorities, or of servers' own certificates, to trust beside the system's.
    pub trusted: Option<PathBuf>,
    pub identity: Option<Identity>,
    /// Whether any certificate is accepted.
    pub is_insecure: bool,
}

/// Why TLS cannot be set up as the user asked.
#[derive(Clone, Debug, thiserror::Error)]
pub enum TlsError {
    #[error("{0}")]
    Unreadable(Arc<std::io::Error>),
    #[error("{} holds no PEM certificate", .0.display())]
    NoCertificate(PathBuf),
    #[error("{} holds no unencrypted PEM private key; see --client-key", .0.display())]
    NoKey(PathBuf),
    #[error("the key in {} must be RSA of 2048 to 4096 bits, ECDSA on P-256 or P-384, or Ed25519", .0.display())]
    UnsupportedKey(PathBuf),
    #[error("the key in {} does not belong to the certificate in {}", .key.display(), .certificate.display())]
    WrongKey { key: PathBuf, certificate: PathBuf },
    #[error("cannot set up TLS: {0}")]
    Setup(#[from] rustls::Error),
}

pub(crate) fn config(settings: &TlsSettings, presenter: Arc<Presenter>) -> Result<ClientConfig, TlsError> {
    let provider = Arc::new(provider());
    let trusted = settings.trusted.as_deref().map(certificates).transpose()?.unwrap_or_default();
    let verifier = trust::Trust::new(Arc::clone(&provider), trusted, settings.is_insecure);
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let mut config =
        builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_client_cert_resolver(presenter);
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(config)
}

#[expect(deprecated, reason = "aws-lc, the alternative, takes 40 ms to seed itself in every process")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    let certificates = CertificateDer::pem_slice_iter(&read_pem(path)?).collect::<Result<Vec<_>, _>>();
    certificates.ok().filter(|all| !all.is_empty()).ok_or_else(|| TlsError::NoCertificate(path.into()))
}

fn read_pem(path: &Path) -> Result<Vec<u8>, TlsError> {
    let pem = fs_err::read(path).map_err(|error| TlsError::Unreadable(error.into()))?;
    Ok(pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem).into())
}
