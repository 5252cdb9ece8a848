//! Which of the user's credentials go with a request, and where.

use apilens_spec::{Requirement, Scheme, Security};
use secrecy::{ExposeSecret, SecretString};
use url::Origin;

use super::credentials::{authorization, is_basic, is_bearer};
use super::proof::Slot;
use super::{Credentials, Proof};

/// Where a key goes when neither the document nor the user says.
const USUAL_KEY_HEADER: &str = "X-API-Key";

impl Credentials {
    /// What goes to `origin` for an operation. `token` is that of a login.
    ///
    /// When one of the operation's alternatives can be met, that one is sent, with whatever the document has no scheme
    /// for. Otherwise everything is, since many documents declare no requirement or the wrong one.
    pub fn prove(
        &self,
        security: Option<&Security>,
        token: Option<SecretString>,
        origin: Origin,
    ) -> Result<Proof, String> {
        let mut proof = Proof::new(origin, self.fixed.clone(), self.redactor.clone());
        let bearer = self.bearer.as_ref().or(token.as_ref());
        bearer.into_iter().for_each(|token| proof.redactor.add(token.expose_secret()));
        let alternatives = match security {
            Some(Security::None) => return Ok(proof),
            Some(Security::AnyOf(alternatives)) => alternatives.as_slice(),
            None => &[],
        };
        let keys = self.keys_for(alternatives)?;
        let can_meet = |scheme: &&Scheme| match Slot::of(scheme) {
            Some(slot) => self.is_fixed(&slot) || keys.iter().any(|(placed, _)| *placed == slot),
            None if is_bearer(&scheme.kind) => bearer.is_some(),
            None => is_basic(&scheme.kind) && self.basic.is_some(),
        };
        let met: Option<Vec<&Scheme>> = (alternatives.iter().filter(|all| !all.is_empty()))
            .find_map(|all| all.iter().map(|one| self.scheme(one).filter(can_meet)).collect());
        let is_wanted = |fits: &dyn Fn(&Scheme) -> bool| match &met {
            Some(met) => met.iter().any(|scheme| fits(scheme)) || !self.schemes.iter().any(fits),
            None => true,
        };

        for (slot, key) in &keys {
            if is_wanted(&|scheme| Slot::of(scheme).as_ref() == Some(slot)) {
                proof.put(slot, key.expose_secret())?;
            }
        }
        // Both take the same header, which the first keeps.
        let basic = self.basic.as_ref().filter(|_| is_wanted(&|scheme| is_basic(&scheme.kind)));
        let bearer = bearer.filter(|_| is_wanted(&|scheme| is_bearer(&scheme.kind)));
        let mut offers = [("Bearer", bearer), ("Basic", basic)];
        if met.iter().flatten().any(|scheme| is_basic(&scheme.kind)) {
            offers.reverse();
        }
        for (kind, secret) in offers.into_iter().filter_map(|(kind, secret)| Some((kind, secret?))) {
            proof.put(&authorization(), &format!("{kind} {}", secret.expose_secret()))?;
        }
        Ok(proof)
    }

    fn scheme(&self, requirement: &Requirement) -> Option<&Scheme> {
        self.schemes.iter().find(|scheme| scheme.name == requirement.scheme)
    }

    /// Every API key with its place, for an operation with these alternatives.
    fn keys_for(&self, alternatives: &[Vec<Requirement>]) -> Result<Vec<(Slot, SecretString)>, String> {
        let mut keys = self.placed.clone();
        let Some(key) = &self.unplaced else { return Ok(keys) };
        let required: Vec<_> = alternatives.iter().flatten().filter_map(|one| self.scheme(one)).collect();
        let mut slots = self.open_slots(required.iter().copied());
        if slots.is_empty() {
            slots = self.open_slots(self.schemes.iter());
        }
        let takes_no_key = !required.is_empty() && required.iter().all(|scheme| Slot::of(scheme).is_none());
        match &slots[..] {
            [] => keys.push((Slot::header(USUAL_KEY_HEADER), key.clone())),
            [only] => keys.push((only.clone(), key.clone())),
            _ if takes_no_key => {}
            several => {
                let places: Vec<_> =
                    several.iter().map(|slot| format!("{} ({})", slot.name, slot.location.as_str())).collect();
                let places = places.join(" or ");
                return Err(format!(
                    "the API key could go in {places}; the user must choose one with --api-key-header NAME"
                ));
            }
        }
        Ok(keys)
    }

    /// The distinct places of these schemes' keys that nothing fills yet.
    fn open_slots<'a>(&self, schemes: impl Iterator<Item = &'a Scheme>) -> Vec<Slot> {
        let mut slots = vec![];
        for slot in schemes.filter_map(Slot::of) {
            if !self.is_filled(&slot) && !slots.contains(&slot) {
                slots.push(slot);
            }
        }
        slots
    }
}
