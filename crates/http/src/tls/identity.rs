//! The client's certificate.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustls::client::ResolvesClientCert;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use rustls::{InconsistentKeys, SignatureScheme};

use super::{TlsError, certificates, provider, read_pem};

/// The PEM files of a client certificate and its key, which may be one file.
#[derive(Clone)]
pub struct Identity {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Identity {
    fn load(&self) -> Result<CertifiedKey, TlsError> {
        let Self { certificate, key } = self.clone();
        let chain = certificates(&certificate)?;
        let private = PrivateKeyDer::from_pem_slice(&read_pem(&key)?).map_err(|_| TlsError::NoKey(key.clone()))?;
        let private = provider().key_provider.load_private_key(private);
        let certified = CertifiedKey::new(chain, private.map_err(|_| TlsError::UnsupportedKey(key.clone()))?);
        // Other faults are for the server to judge: rustls cannot parse the version 1 that `openssl x509 -req` writes.
        match certified.keys_match() {
            Err(rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch)) => {
                Err(TlsError::WrongKey { key, certificate })
            }
            _ => Ok(certified),
        }
    }
}

/// Answers a server that asks for a certificate, and remembers that one did.
#[derive(Debug)]
pub(crate) struct Presenter {
    certified: Option<Arc<CertifiedKey>>,
    was_asked: AtomicBool,
}

impl Presenter {
    pub fn new(identity: Option<&Identity>) -> Result<Self, TlsError> {
        Ok(Self { certified: identity.map(Identity::load).transpose()?.map(Arc::new), was_asked: false.into() })
    }

    /// What may be behind a broken connection.
    pub fn suspicion(&self) -> Option<&'static str> {
        self.was_asked.load(Ordering::Relaxed).then_some(match self.certified {
            Some(_) => "the server may not accept the client certificate",
            None => "the server asked for a client certificate; see --client-cert",
        })
    }
}

impl ResolvesClientCert for Presenter {
    fn resolve(&self, _issuers: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.was_asked.store(true, Ordering::Relaxed);
        self.certified.clone()
    }

    fn has_certs(&self) -> bool {
        self.certified.is_some()
    }
}
