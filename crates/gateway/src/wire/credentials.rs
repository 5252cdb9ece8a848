//! The credentials that the user gave for one API.

use apilens_spec::{Location, Scheme, SchemeKind};
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName};
use secrecy::{ExposeSecret, SecretString};

use super::Redactor;
use super::proof::{Slot, header_value};
use super::secrets::is_secret_name;
use crate::Options;

/// What the user gave for one API.
#[derive(Clone, Default)]
pub(crate) struct Credentials {
    pub(super) schemes: Vec<Scheme>,
    pub(super) fixed: HeaderMap,
    pub(super) bearer: Option<SecretString>,
    /// Already in Base64.
    pub(super) basic: Option<SecretString>,
    /// Keys whose place is settled.
    pub(super) placed: Vec<(Slot, SecretString)>,
    /// A key that goes where each operation's scheme says.
    pub(super) unplaced: Option<SecretString>,
    /// Where `--api-key-header` puts the key.
    chosen_slot: Option<Slot>,
    pub redactor: Redactor,
}

impl Credentials {
    pub fn new(options: &Options, schemes: &[Scheme]) -> Result<Self, String> {
        let mut this = Self { schemes: schemes.to_vec(), ..Self::default() };
        for line in options.header.iter().filter(|line| !line.expose_secret().trim().is_empty()) {
            this.add_header(line)?;
        }
        // A variable that is set but empty gives no credential, and a pasted one often ends in a line break.
        let given = |secret: &Option<SecretString>| {
            secret.as_ref().map(|secret| secret.expose_secret().trim().to_owned()).filter(|text| !text.is_empty())
        };
        if let Some(token) = given(&options.bearer_token) {
            this.bearer = Some(this.secret(token.strip_prefix("Bearer ").unwrap_or(&token)));
        }
        if let Some(pair) = given(&options.basic_auth) {
            let (user, password) = pair.split_once(':').ok_or("--basic-auth must be USER:PASSWORD")?;
            this.basic = Some(this.redactor.add_pair(user, password));
        }
        this.chosen_slot = options.api_key_header.as_deref().map(|name| this.slot_named(name));
        if let Some(key) = given(&options.api_key) {
            this.add_key(&key);
        }
        for pair in &options.credential {
            let (name, key) = pair.expose_secret().split_once('=').ok_or("--credential must be SCHEME=KEY")?;
            let key = this.secret(key.trim());
            this.placed.push((this.slot_named(name.trim()), key));
        }
        for secret in [&options.oauth_client_secret, &options.ai_api_key].into_iter().filter_map(given) {
            this.redactor.add(&secret);
        }
        if let Some(base) = &options.base_url {
            this.redactor.add_url(base);
        }
        Ok(this)
    }

    fn secret(&mut self, secret: &str) -> SecretString {
        self.redactor.add(secret);
        secret.into()
    }

    fn add_key(&mut self, key: &str) {
        let key = self.secret(key);
        self.redactor.add(key.expose_secret().rsplit(' ').next().unwrap_or(""));
        match self.chosen_slot.clone() {
            Some(slot) => self.placed.push((slot, key)),
            None => self.unplaced = Some(key),
        }
    }

    fn add_header(&mut self, line: &SecretString) -> Result<(), String> {
        let (name, value) = line.expose_secret().split_once(':').ok_or("--header must be 'Name: value'")?;
        let name: HeaderName = name.trim().parse().map_err(|_| "--header has a name that HTTP does not allow")?;
        let mut header = header_value(name.as_str(), value.trim())?;
        header.set_sensitive(is_secret_name(name.as_str()));
        if header.is_sensitive() {
            self.redactor.add_header(&name, value.trim());
        }
        // A later layer of options replaces an earlier one's header.
        if name == COOKIE {
            self.fixed.append(name, header);
        } else {
            self.fixed.insert(name, header);
        }
        Ok(())
    }

    /// The place of the scheme with this name, in the document or on the wire, or else a header.
    fn slot_named(&self, name: &str) -> Slot {
        let slots = || self.schemes.iter().filter_map(|scheme| Some((scheme, Slot::of(scheme)?)));
        let named = (slots().find(|(_, slot)| *slot == Slot::header(name)))
            .or_else(|| slots().find(|(scheme, slot)| scheme.name == name || slot.name == name));
        named.map_or_else(|| Slot::header(name), |(_, slot)| slot)
    }

    /// A caller's own credential, in place of all the operator's.
    pub fn of_caller(&self, secret: &SecretString) -> Self {
        let plain = self.fixed.iter().filter(|(_, value)| !value.is_sensitive());
        let fixed = plain.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut own = Self { bearer: None, basic: None, placed: vec![], unplaced: None, fixed, ..self.clone() };
        let takes_key = self.chosen_slot.is_some()
            || self.schemes.iter().any(|scheme| Slot::of(scheme).is_some_and(|slot| slot != authorization()))
                && !self.declares(is_bearer);
        match secret.expose_secret().trim().split_once(' ') {
            Some((kind, token)) if kind.eq_ignore_ascii_case("bearer") => own.bearer = Some(own.secret(token)),
            Some((kind, pair)) if kind.eq_ignore_ascii_case("basic") => {
                own.redactor.add_encoded_pair(pair);
                own.basic = Some(pair.into());
            }
            _ if takes_key => own.add_key(secret.expose_secret()),
            Some((_, token)) => {
                own.redactor.add(token);
                own.placed.push((authorization(), secret.clone()));
            }
            None => own.bearer = Some(own.secret(secret.expose_secret())),
        }
        own
    }

    fn declares(&self, kind: fn(&SchemeKind) -> bool) -> bool {
        self.schemes.iter().any(|scheme| kind(&scheme.kind))
    }

    /// Whether the user gave something for `Authorization`, which a login must not replace.
    pub fn has_authorization(&self) -> bool {
        self.bearer.is_some() || self.fixed.contains_key(AUTHORIZATION)
    }

    /// Whether a declared parameter is filled from these, so that a caller is not asked for it.
    pub fn supplies(&self, location: Location, name: &str) -> bool {
        let slot = Slot { location, name: name.into() };
        self.is_filled(&slot)
            || self.unplaced.is_some() && self.schemes.iter().filter_map(Slot::of).any(|declared| declared == slot)
    }

    pub(super) fn is_filled(&self, slot: &Slot) -> bool {
        self.is_fixed(slot) || self.placed.iter().any(|(placed, _)| placed == slot)
    }

    pub(super) fn is_fixed(&self, slot: &Slot) -> bool {
        slot.location == Location::Header && self.fixed.contains_key(&slot.name)
    }
}

pub(super) fn authorization() -> Slot {
    Slot::header(AUTHORIZATION.as_str())
}

pub(super) fn is_bearer(kind: &SchemeKind) -> bool {
    matches!(kind, SchemeKind::Bearer | SchemeKind::OAuth { .. })
}

pub(super) fn is_basic(kind: &SchemeKind) -> bool {
    matches!(kind, SchemeKind::Basic)
}
