//! An issuer's public key, checked with the cryptography that TLS has already brought in.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::Algorithm;
use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk, PublicKeyUse};
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey, VerificationAlgorithm};

pub enum SigningKey {
    Rsa(RsaPublicKeyComponents<Vec<u8>>),
    /// A curve has one algorithm.
    Curve(Algorithm, UnparsedPublicKey<Vec<u8>>),
}

impl SigningKey {
    /// Takes only public keys for signing. A published secret would let anyone sign.
    pub fn from_jwk(jwk: &Jwk) -> Option<Self> {
        if jwk.common.public_key_use == Some(PublicKeyUse::Encryption) {
            return None;
        }
        let on_curve = |name, algorithm: &'static dyn VerificationAlgorithm, bytes| {
            Some(Self::Curve(name, UnparsedPublicKey::new(algorithm, bytes)))
        };
        match &jwk.algorithm {
            AlgorithmParameters::RSA(key) => {
                Some(Self::Rsa(RsaPublicKeyComponents { n: integer(&key.n)?, e: integer(&key.e)? }))
            }
            AlgorithmParameters::EllipticCurve(key) => {
                const UNCOMPRESSED: u8 = 4;
                let point = [vec![UNCOMPRESSED], decode(&key.x)?, decode(&key.y)?].concat();
                match key.curve {
                    EllipticCurve::P256 => on_curve(Algorithm::ES256, &signature::ECDSA_P256_SHA256_FIXED, point),
                    EllipticCurve::P384 => on_curve(Algorithm::ES384, &signature::ECDSA_P384_SHA384_FIXED, point),
                    _ => None,
                }
            }
            AlgorithmParameters::OctetKeyPair(key) if key.curve == EllipticCurve::Ed25519 => {
                on_curve(Algorithm::EdDSA, &signature::ED25519, decode(&key.x)?)
            }
            _ => None,
        }
    }

    pub fn suits(&self, algorithm: Algorithm) -> bool {
        match self {
            Self::Rsa(_) => rsa_parameters(algorithm).is_some(),
            Self::Curve(own, _) => *own == algorithm,
        }
    }

    /// `message` and `signature` are what stands before and after a token's last dot.
    pub fn has_signed(&self, algorithm: Algorithm, message: &str, signature: &str) -> bool {
        let (message, Some(signature)) = (message.as_bytes(), decode(signature)) else { return false };
        match self {
            Self::Rsa(key) => rsa_parameters(algorithm).is_some_and(|how| key.verify(how, message, &signature).is_ok()),
            Self::Curve(own, key) => *own == algorithm && key.verify(message, &signature).is_ok(),
        }
    }
}

fn rsa_parameters(algorithm: Algorithm) -> Option<&'static signature::RsaParameters> {
    Some(match algorithm {
        Algorithm::RS256 => &signature::RSA_PKCS1_2048_8192_SHA256,
        Algorithm::RS384 => &signature::RSA_PKCS1_2048_8192_SHA384,
        Algorithm::RS512 => &signature::RSA_PKCS1_2048_8192_SHA512,
        Algorithm::PS256 => &signature::RSA_PSS_2048_8192_SHA256,
        Algorithm::PS384 => &signature::RSA_PSS_2048_8192_SHA384,
        Algorithm::PS512 => &signature::RSA_PSS_2048_8192_SHA512,
        _ => return None,
    })
}

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()
}

/// Some issuers put a zero before the modulus (RFC 7518, 6.3.1.1), which `ring` refuses.
fn integer(text: &str) -> Option<Vec<u8>> {
    Some(decode(text)?.into_iter().skip_while(|byte| *byte == 0).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made by PyJWT: a key and a token for each algorithm, and one whose modulus starts with a zero.
    const SIGNED: &str = include_str!("../../tests/fixtures/signed-tokens.json");

    #[test]
    fn each_algorithm_accepts_its_own_signature_and_nothing_else() {
        let cases: Vec<(Jwk, String)> = serde_json::from_str(SIGNED).unwrap();
        assert_eq!(cases.len(), 10);
        for (jwk, token) in cases {
            let key = SigningKey::from_jwk(&jwk).unwrap();
            let algorithm = jsonwebtoken::decode_header(&token).unwrap().alg;
            let (message, signature) = token.rsplit_once('.').unwrap();
            assert!(key.suits(algorithm) && key.has_signed(algorithm, message, signature), "{algorithm:?}");
            assert!(!key.has_signed(algorithm, &format!("{message}x"), signature), "{algorithm:?}");
            assert!(!key.suits(Algorithm::HS256) && !key.has_signed(Algorithm::HS256, message, signature));
        }
    }

    #[test]
    fn a_published_secret_is_no_key() {
        let secret = serde_json::from_str(r#"{"kty": "oct", "k": "c2VjcmV0"}"#).unwrap();
        assert!(SigningKey::from_jwk(&secret).is_none());
    }
}
