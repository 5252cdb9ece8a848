//! Which of the user's credentials go with a request, and where.

use apilens_spec::{Location, Requirement, Scheme, SchemeKind, Security};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName};
use secrecy::{ExposeSecret, SecretString};
use url::Origin;

use super::proof::{Slot, header_value};
use super::{Proof, Redactor};
use crate::Options;

/// Where a key goes when neither the document nor the user says.
const USUAL_KEY_HEADER: &str = "X-API-Key";

/// What the user gave for one API.
#[derive(Clone, Default)]
pub(crate) struct Credentials {
    schemes: Vec<Scheme>,
    fixed: HeaderMap,
    bearer: Option<SecretString>,
    /// Already in Base64.
    basic: Option<SecretString>,
    /// Keys whose place is settled.
    placed: Vec<(Slot, SecretString)>,
    /// A key that goes where each operation's scheme says.
    unplaced: Option<SecretString>,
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
            // Some APIs take their key as the user name.
            this.redactor.add(if password.len() <= 1 { user } else { password });
            this.basic = Some(this.secret(&BASE64_STANDARD.encode(&pair)));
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
            this.redactor.add(&percent_decode_str(base.password().unwrap_or("")).decode_utf8_lossy());
            base.query_pairs()
                .filter(|(name, _)| is_secret_name(name))
                .for_each(|(_, value)| this.redactor.add(&value));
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
            let parts: Vec<_> = match name {
                // Short values of plainly named cookies are settings, such as `theme=dark`.
                COOKIE => (value.split(';').filter_map(|pair| pair.split_once('=')))
                    .filter_map(|(name, value)| (value.len() >= 8 || is_secret_name(name)).then_some(value))
                    .collect(),
                _ => value.split_whitespace().last().into_iter().collect(),
            };
            parts.into_iter().for_each(|part| self.redactor.add(part));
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
        let mut own =
            Self { bearer: None, basic: None, placed: vec![], unplaced: None, fixed: HeaderMap::new(), ..self.clone() };
        own.fixed.extend(
            self.fixed
                .iter()
                .filter(|(_, value)| !value.is_sensitive())
                .map(|(name, value)| (name.clone(), value.clone())),
        );
        let takes_key = self.chosen_slot.is_some()
            || self.schemes.iter().any(|scheme| Slot::of(scheme).is_some_and(|slot| slot != authorization()))
                && !self.declares(is_bearer);
        match secret.expose_secret().trim().split_once(' ') {
            Some((kind, token)) if kind.eq_ignore_ascii_case("bearer") => own.bearer = Some(own.secret(token)),
            Some((kind, pair)) if kind.eq_ignore_ascii_case("basic") => own.basic = Some(own.secret(pair)),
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
        self.is_fixed(&slot)
            || self.placed.iter().any(|(placed, _)| *placed == slot)
            || self.unplaced.is_some() && self.schemes.iter().filter_map(Slot::of).any(|declared| declared == slot)
    }

    fn is_fixed(&self, slot: &Slot) -> bool {
        slot.location == Location::Header && self.fixed.contains_key(&slot.name)
    }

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
        let scheme = |requirement: &Requirement| self.schemes.iter().find(|scheme| scheme.name == requirement.scheme);

        let mut keys = self.placed.clone();
        if let Some(key) = &self.unplaced {
            let required: Vec<_> = alternatives.iter().flatten().filter_map(scheme).collect();
            match self.slot_for_key(&required) {
                Ok(slot) => keys.push((slot, key.clone())),
                // An operation that takes no key is no reason to ask where one goes.
                Err(_) if !required.is_empty() && required.iter().all(|scheme| Slot::of(scheme).is_none()) => {}
                Err(choice) => return Err(choice),
            }
        }
        let can_meet = |scheme: &Scheme| match Slot::of(scheme) {
            Some(slot) => self.is_fixed(&slot) || keys.iter().any(|(placed, _)| *placed == slot),
            None => is_bearer(&scheme.kind) && bearer.is_some() || is_basic(&scheme.kind) && self.basic.is_some(),
        };
        let met = alternatives.iter().filter(|all| !all.is_empty()).find_map(|all| {
            all.iter().map(|one| scheme(one).filter(|scheme| can_meet(scheme))).collect::<Option<Vec<_>>>()
        });
        let is_wanted = |fits: &dyn Fn(&Scheme) -> bool| {
            met.as_ref().is_none_or(|met| met.iter().any(|scheme| fits(scheme)) || !self.schemes.iter().any(fits))
        };

        for (slot, key) in keys.iter().filter(|(slot, _)| is_wanted(&|scheme| Slot::of(scheme).as_ref() == Some(slot)))
        {
            proof.put(slot, key.expose_secret())?;
        }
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

    /// The one open API-key scheme among those that the operation names, or else among all.
    fn slot_for_key(&self, required: &[&Scheme]) -> Result<Slot, String> {
        let open = |schemes: &mut dyn Iterator<Item = &Scheme>| {
            let mut slots: Vec<Slot> = vec![];
            for slot in schemes.filter_map(Slot::of) {
                let is_taken = self.is_fixed(&slot) || self.placed.iter().any(|(placed, _)| *placed == slot);
                slots.extend((!is_taken && !slots.contains(&slot)).then_some(slot));
            }
            Some(slots).filter(|slots| !slots.is_empty())
        };
        match open(&mut required.iter().copied()).or_else(|| open(&mut self.schemes.iter())).as_deref() {
            None => Ok(Slot::header(USUAL_KEY_HEADER)),
            Some([only]) => Ok(only.clone()),
            Some(several) => {
                let places: Vec<_> =
                    several.iter().map(|slot| format!("{} ({})", slot.name, slot.location.as_str())).collect();
                Err(format!(
                    "the API key could go in {}; the user must choose one with --api-key-header NAME",
                    places.join(" or ")
                ))
            }
        }
    }
}

fn authorization() -> Slot {
    Slot::header(AUTHORIZATION.as_str())
}

fn is_bearer(kind: &SchemeKind) -> bool {
    matches!(kind, SchemeKind::Bearer | SchemeKind::OAuth { .. })
}

fn is_basic(kind: &SchemeKind) -> bool {
    matches!(kind, SchemeKind::Basic)
}

/// Whether a header's or parameter's name says that it holds a secret.
fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "authorization",
        "auth",
        "token",
        "secret",
        "key",
        "password",
        "passwd",
        "cookie",
        "credential",
        "credentials",
        "signature",
        "jwt",
    ];
    let words = apilens_spec::names::words(name);
    let is_plain_key = words.iter().any(|word| ["idempotency", "partition", "routing", "sort"].contains(&&**word));
    !is_plain_key
        && words.iter().any(|word| {
            word.starts_with("session")
                || word == "authentication"
                || ENDINGS.iter().any(|ending| word.ends_with(ending))
        })
}

/// Whether `Name: value` holds a secret.
pub fn is_secret_header_line(line: &SecretString) -> bool {
    is_secret_name(line.expose_secret().split(':').next().unwrap_or(""))
}
