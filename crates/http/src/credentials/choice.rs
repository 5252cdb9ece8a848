//! Which of the user's credentials go with a request, and where.

use apilens_spec::{Requirement, Scheme, SchemeKind, Security};
use secrecy::SecretString;
use url::Origin;

use super::given::{is_basic, is_bearer};
use super::signer::KeyPlace;
use super::{CredentialError, Credentials, Signer};

/// Where a key goes when neither the document nor the user says.
const USUAL_KEY_HEADER: &str = "X-API-Key";

impl Credentials {
    /// What goes to `origin` for an operation.
    ///
    /// When one of the operation's alternatives can be met, that one is sent, with whatever the document has no scheme
    /// for. Otherwise everything is, since many documents declare no requirement or the wrong one.
    pub fn signer(&self, security: Option<&Security>, origin: Origin) -> Result<Signer, CredentialError> {
        let mut signer = Signer::new(origin, self.fixed.clone(), self.redactor.clone(), self.challenges.clone());
        let bearer = self.bearer.as_ref();
        let alternatives = match security {
            Some(Security::None) => return Ok(signer),
            Some(Security::AnyOf(alternatives)) => alternatives.as_slice(),
            None => &[],
        };
        let keys = self.keys_for(alternatives)?;
        let can_meet = |scheme: &&Scheme| match KeyPlace::of(scheme) {
            Some(place) => self.is_fixed(&place) || keys.iter().any(|(placed, _)| *placed == place),
            None if is_bearer(&scheme.kind) => bearer.is_some(),
            None => is_basic(&scheme.kind) && self.basic.is_some(),
        };
        let met: Option<Vec<&Scheme>> = (alternatives.iter().filter(|all| !all.is_empty()))
            .find_map(|all| all.iter().map(|one| self.scheme(one).filter(can_meet)).collect());
        let is_wanted = |fits: &dyn Fn(&Scheme) -> bool| match &met {
            Some(met) => met.iter().any(|scheme| fits(scheme)) || !self.schemes.iter().any(fits),
            None => true,
        };

        signer.meets_requirement = met.is_some();
        for (place, key) in &keys {
            if is_wanted(&|scheme| KeyPlace::of(scheme).as_ref() == Some(place)) {
                signer.put_key(place, key)?;
            }
        }
        // Both take the same header, which the first keeps.
        let basic = self.basic.as_ref().filter(|_| is_wanted(&|scheme| is_basic(&scheme.kind)));
        let bearer = bearer.filter(|_| is_wanted(&|scheme| is_bearer(&scheme.kind)));
        let is_password_met = met.iter().flatten().any(|scheme| is_basic(&scheme.kind));
        if let Some(token) = bearer.filter(|_| !is_password_met) {
            signer.put_token(Some("Bearer"), token)?;
        }
        if let Some(pair) = basic {
            // Basic shows the password to whoever reads the request, which Digest is there to avoid.
            let offered = met.filter(|_| is_password_met).unwrap_or_else(|| self.schemes.iter().collect());
            let mut kinds = offered.iter().map(|scheme| &scheme.kind).filter(|kind| is_basic(kind)).peekable();
            let is_digest_only = kinds.peek().is_some() && kinds.all(|kind| matches!(kind, SchemeKind::Digest));
            signer.put_password(pair, !is_digest_only)?;
        }
        signer.aws.clone_from(&self.aws);
        Ok(signer)
    }

    fn scheme(&self, requirement: &Requirement) -> Option<&Scheme> {
        self.schemes.iter().find(|scheme| scheme.name == requirement.scheme)
    }

    /// Every API key with its place, for an operation with these alternatives.
    fn keys_for(&self, alternatives: &[Vec<Requirement>]) -> Result<Vec<(KeyPlace, SecretString)>, CredentialError> {
        let mut keys = self.placed.clone();
        let Some(key) = &self.unplaced else { return Ok(keys) };
        let required: Vec<_> = alternatives.iter().flatten().filter_map(|one| self.scheme(one)).collect();
        let mut places = self.open_places(required.iter().copied());
        if places.is_empty() {
            places = self.open_places(self.schemes.iter());
        }
        let takes_no_key = !required.is_empty() && required.iter().all(|scheme| KeyPlace::of(scheme).is_none());
        match &places[..] {
            [] => keys.push((KeyPlace::header(USUAL_KEY_HEADER), key.clone())),
            [only] => keys.push((only.clone(), key.clone())),
            _ if takes_no_key => {}
            several => {
                let named = several.iter().map(|place| format!("{} ({})", place.name, place.location.as_str()));
                return Err(CredentialError::SeveralPlaces(named.collect()));
            }
        }
        Ok(keys)
    }

    /// The distinct places of these schemes' keys that nothing fills yet.
    fn open_places<'a>(&self, schemes: impl Iterator<Item = &'a Scheme>) -> Vec<KeyPlace> {
        let mut places = vec![];
        for place in schemes.filter_map(KeyPlace::of) {
            if !self.is_filled(&place) && !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }
}
