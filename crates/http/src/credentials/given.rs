//! The credentials that the user gave for one API.

use apilens_spec::{Location, Scheme, SchemeKind};
use apilens_words::secrets::is_secret_name;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName};
use secrecy::{ExposeSecret, SecretString};

use super::challenge::Challenges;
use super::signer::{KeyPlace, header_value};
use super::{AwsSettings, CredentialError};
use crate::Redactor;

/// The credentials and fixed headers of one API, as the user wrote them.
#[derive(Clone, Default)]
pub struct CredentialSettings {
    /// `Name: value` lines. A later one replaces an earlier one of its name.
    pub headers: Vec<SecretString>,
    pub bearer_token: Option<SecretString>,
    /// `USER:PASSWORD`
    pub basic_auth: Option<SecretString>,
    pub api_key: Option<SecretString>,
    /// A header, or the name of one of the document's schemes.
    pub api_key_place: Option<String>,
    /// `SCHEME=KEY` pairs.
    pub scheme_keys: Vec<SecretString>,
    pub aws: Option<AwsSettings>,
    /// `USER:PASSWORD` pairs that are not sent from here, and must be hidden all the same.
    pub other_users: Vec<SecretString>,
    /// Secrets that are not sent from here, and must be hidden all the same.
    pub other_secrets: Vec<SecretString>,
    /// Addresses that may have secrets in them.
    pub urls: Vec<url::Url>,
    /// The names and values of the variables that those addresses and the headers were made from.
    pub variables: Vec<(String, SecretString)>,
}

impl CredentialSettings {
    /// Removes what proves an identity, and says whether there was any.
    pub fn take_credentials(&mut self) -> bool {
        let headers = self.headers.extract_if(.., |line| is_secret_header_line(line.expose_secret())).count();
        let secrets = [&mut self.bearer_token, &mut self.api_key, &mut self.basic_auth];
        let keys = self.scheme_keys.drain(..).count() + usize::from(self.aws.take().is_some());
        headers + secrets.into_iter().filter_map(Option::take).count() + keys > 0
    }

    /// What hides all these secrets, even where they are too faulty to be sent.
    pub fn redactor(&self) -> Redactor {
        Credentials::new(self, &[]).map_or_else(|_| self.unsent_secrets(), |credentials| credentials.redactor)
    }

    fn unsent_secrets(&self) -> Redactor {
        let mut redactor = Redactor::default();
        let secrets = self.other_secrets.iter().chain(self.aws.iter().flat_map(AwsSettings::secrets));
        secrets.for_each(|secret| redactor.add(secret.expose_secret()));
        for (user, password) in self.other_users.iter().filter_map(|pair| pair.expose_secret().split_once(':')) {
            redactor.add_pair(user, password);
        }
        self.urls.iter().for_each(|url| redactor.add_url(url));
        let is_host = |value: &str| {
            self.urls
                .iter()
                .any(|url| url.authority().contains(value) && !url[url::Position::BeforePath..].contains(value))
        };
        for (name, value) in self.variables.iter().filter(|(_, value)| !is_host(value.expose_secret())) {
            redactor.add_variable(name, value.expose_secret());
        }
        redactor
    }
}

/// Whether the name in `Name: value` says that it holds a secret.
pub fn is_secret_header_line(line: &str) -> bool {
    is_secret_name(line.split(':').next().unwrap_or(""))
}

/// What the user gave for one API, placed by the schemes of its document.
#[derive(Clone, Default)]
pub struct Credentials {
    pub(super) schemes: Vec<Scheme>,
    pub(super) fixed: HeaderMap,
    pub(super) bearer: Option<SecretString>,
    /// Already in Base64.
    pub(super) basic: Option<SecretString>,
    /// Keys whose place is settled.
    pub(super) placed: Vec<(KeyPlace, SecretString)>,
    /// A key that goes where each operation's scheme says.
    pub(super) unplaced: Option<SecretString>,
    /// Where `--api-key-header` puts the key.
    chosen_place: Option<KeyPlace>,
    pub(super) aws: Option<AwsSettings>,
    pub(super) challenges: Challenges,
    pub redactor: Redactor,
}

impl Credentials {
    pub fn new(settings: &CredentialSettings, schemes: &[Scheme]) -> Result<Self, CredentialError> {
        let mut this = Self { schemes: schemes.to_vec(), redactor: settings.unsent_secrets(), ..Self::default() };
        this.aws.clone_from(&settings.aws);
        for line in settings.headers.iter().filter(|line| !line.expose_secret().trim().is_empty()) {
            this.add_header(line)?;
        }
        // A variable that is set but empty gives no credential, and a pasted one often ends in a line break.
        let given = |secret: &Option<SecretString>| {
            secret.as_ref().map(|secret| secret.expose_secret().trim().to_owned()).filter(|text| !text.is_empty())
        };
        if let Some(token) = given(&settings.bearer_token) {
            this.set_bearer(&token);
        }
        if let Some(pair) = given(&settings.basic_auth) {
            let (user, password) = pair
                .split_once(':')
                .ok_or(CredentialError::Malformed { option: "--basic-auth", form: "USER:PASSWORD" })?;
            this.basic = Some(this.redactor.add_pair(user, password));
        }
        this.chosen_place = settings.api_key_place.as_deref().map(|name| this.place_named(name));
        if let Some(key) = given(&settings.api_key) {
            this.add_key(&key);
        }
        for pair in &settings.scheme_keys {
            let (name, key) = pair
                .expose_secret()
                .split_once('=')
                .ok_or(CredentialError::Malformed { option: "--credential", form: "SCHEME=KEY" })?;
            let key = this.secret(key.trim());
            this.placed.push((this.place_named(name.trim()), key));
        }
        Ok(this)
    }

    fn secret(&mut self, secret: &str) -> SecretString {
        self.redactor.add(secret);
        secret.into()
    }

    /// Takes a bearer token, in place of any earlier one.
    pub fn set_bearer(&mut self, token: &str) {
        self.bearer = Some(self.secret(token.strip_prefix("Bearer ").unwrap_or(token)));
    }

    fn add_key(&mut self, key: &str) {
        let key = self.secret(key);
        self.redactor.add(key.expose_secret().rsplit(' ').next().unwrap_or(""));
        match self.chosen_place.clone() {
            Some(place) => self.placed.push((place, key)),
            None => self.unplaced = Some(key),
        }
    }

    fn add_header(&mut self, line: &SecretString) -> Result<(), CredentialError> {
        let (name, value) = line
            .expose_secret()
            .split_once(':')
            .ok_or(CredentialError::Malformed { option: "--header", form: "'Name: value'" })?;
        let name: HeaderName = name.trim().parse().map_err(|_| CredentialError::HeaderName)?;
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
    fn place_named(&self, name: &str) -> KeyPlace {
        let places = || self.schemes.iter().filter_map(|scheme| Some((scheme, KeyPlace::of(scheme)?)));
        let named = (places().find(|(_, place)| *place == KeyPlace::header(name)))
            .or_else(|| places().find(|(scheme, place)| scheme.name == name || place.name == name));
        named.map_or_else(|| KeyPlace::header(name), |(_, place)| place)
    }

    /// A caller's own credential, in place of all the operator's.
    pub fn of_caller(&self, secret: &SecretString) -> Self {
        let plain = self.fixed.iter().filter(|(_, value)| !value.is_sensitive());
        let fixed = plain.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut own =
            Self { bearer: None, basic: None, placed: vec![], unplaced: None, aws: None, fixed, ..self.clone() };
        own.add_token(secret);
        own
    }

    /// Takes a token or key for the place that the document names, or a whole `Authorization` value.
    pub fn add_token(&mut self, secret: &SecretString) {
        let takes_key = self.chosen_place.is_some()
            || self.schemes.iter().any(|scheme| KeyPlace::of(scheme).is_some_and(|place| place != authorization()))
                && !self.declares(is_bearer);
        match secret.expose_secret().trim().split_once(' ') {
            Some((kind, token)) if kind.eq_ignore_ascii_case("bearer") => self.set_bearer(token),
            Some((kind, pair)) if kind.eq_ignore_ascii_case("basic") => {
                self.redactor.add_encoded_pair(pair);
                self.basic = Some(pair.into());
            }
            _ if takes_key => self.add_key(secret.expose_secret()),
            Some(_) => self.add_authorization(secret),
            None => self.set_bearer(secret.expose_secret()),
        }
    }

    /// Takes a whole `Authorization` value, such as `Token 1a2b`.
    pub fn add_authorization(&mut self, value: &SecretString) {
        self.redactor.add(value.expose_secret().split_once(' ').map_or(value.expose_secret(), |(_, token)| token));
        self.placed.push((authorization(), value.clone()));
    }

    fn declares(&self, kind: fn(&SchemeKind) -> bool) -> bool {
        self.schemes.iter().any(|scheme| kind(&scheme.kind))
    }

    /// Whether the user gave something for `Authorization`, which a login must not replace.
    pub fn has_authorization(&self) -> bool {
        self.bearer.is_some() || self.fixed.contains_key(AUTHORIZATION)
    }

    /// Whether there is anything that proves an identity.
    pub fn has_any(&self) -> bool {
        [&self.bearer, &self.basic, &self.unplaced].iter().any(|secret| secret.is_some())
            || !self.placed.is_empty()
            || self.aws.is_some()
    }

    /// Fails when these could sign no request.
    pub fn check(&self) -> Result<(), CredentialError> {
        if self.aws.as_ref().is_some_and(|aws| aws.keys.is_none()) { Err(CredentialError::NoAwsKeys) } else { Ok(()) }
    }

    pub fn bearer(&self) -> Option<&SecretString> {
        self.bearer.as_ref()
    }

    /// The API key, if neither the user nor any scheme says where it goes.
    pub fn key_without_place(&self) -> Option<&SecretString> {
        self.unplaced.as_ref().filter(|_| self.schemes.iter().all(|scheme| KeyPlace::of(scheme).is_none()))
    }

    /// The ways to authenticate that the document declares.
    pub fn schemes(&self) -> &[Scheme] {
        &self.schemes
    }

    /// Whether a declared parameter is filled from these, so that a caller is not asked for it.
    pub fn supplies(&self, location: Location, name: &str) -> bool {
        let place = KeyPlace { location, name: name.into() };
        self.is_filled(&place)
            || self.aws.is_some() && AwsSettings::sets(name)
            || self.unplaced.is_some() && self.schemes.iter().filter_map(KeyPlace::of).any(|declared| declared == place)
    }

    pub(super) fn is_filled(&self, place: &KeyPlace) -> bool {
        self.is_fixed(place) || self.placed.iter().any(|(placed, _)| placed == place)
    }

    pub(super) fn is_fixed(&self, place: &KeyPlace) -> bool {
        place.location == Location::Header && self.fixed.contains_key(&place.name)
    }
}

pub(super) fn authorization() -> KeyPlace {
    KeyPlace::header(AUTHORIZATION.as_str())
}

pub(super) fn is_bearer(kind: &SchemeKind) -> bool {
    matches!(kind, SchemeKind::Bearer | SchemeKind::OAuth { .. })
}

pub(super) fn is_basic(kind: &SchemeKind) -> bool {
    matches!(kind, SchemeKind::Basic | SchemeKind::Digest)
}
