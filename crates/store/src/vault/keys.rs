//! Where the keys of logins are kept: the system keychain, or owner-only files where there is none.
//!
//! Each login has a key of its own under a random name. No key is ever overwritten, so a keychain that looks empty
//! today cannot cost a login.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretBox};
use serde::{Deserialize, Serialize};

use crate::{Error, files, names};

/// Long enough for a person to answer the keychain's prompt to unlock it.
const PATIENCE: Duration = Duration::from_secs(60);

/// The key of one login. Holding it lets the login be sealed again without asking the keychain.
#[derive(Debug)]
pub struct Key {
    pub(super) place: Place,
    pub(super) bytes: SecretBox<[u8; 32]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    Keychain(Name),
    File(Name),
}

/// Checked as it is read, since it becomes part of a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Name(String);

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if names::is_random(&name) { Ok(Name(name)) } else { Err("not the name of a key") }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Keys {
    pub folder: PathBuf,
    pub keychain: bool,
}

impl Keys {
    pub(super) fn create(&self) -> Result<Key, Error> {
        let (name, bytes) = (Name(names::random()), names::random_bytes::<32>());
        // As text, because some keychains keep nothing else.
        let text = super::encode(&bytes);
        let place = match self.save_in_keychain(&name, text.clone()) {
            Ok(()) => Place::Keychain(name),
            Err(error) => {
                tracing::debug!("keeping the key in a file: {error}");
                files::write_durably(&name.file_in(&self.folder), text.as_bytes())?;
                Place::File(name)
            }
        };
        Ok(Key { place, bytes: SecretBox::new(Box::new(bytes)) })
    }

    fn save_in_keychain(&self, name: &Name, text: String) -> Result<(), Error> {
        // Reading it back proves that a later process can.
        self.ask_keychain(name, move |item| item.set_password(&text).and_then(|()| item.get_password()).map(drop))
    }

    pub(super) fn load(&self, place: &Place) -> Result<Key, Error> {
        let text = match place {
            Place::Keychain(name) => Some(self.ask_keychain(name, |item| item.get_password())?),
            Place::File(name) => files::if_present(fs_err::read_to_string(name.file_in(&self.folder)))?,
        };
        let bytes = text.and_then(|text| super::decode(text.trim())?.try_into().ok());
        let bytes = bytes.ok_or_else(|| match place {
            Place::Keychain(_) => missing_from_keychain(),
            Place::File(name) => Error::KeyMissing(name.file_in(&self.folder).display().to_string()),
        })?;
        Ok(Key { place: place.clone(), bytes: SecretBox::new(Box::new(bytes)) })
    }

    /// A key that cannot be deleted is harmless: it opens nothing any more.
    pub(super) fn delete(&self, place: &Place) {
        match place {
            Place::Keychain(name) => drop(self.ask_keychain(name, |item| item.delete_credential())),
            Place::File(name) => drop(std::fs::remove_file(name.file_in(&self.folder))),
        }
    }

    /// Asks on a thread that can be abandoned, since a keychain may wait for ever on a prompt that nobody sees.
    fn ask_keychain<T: Send + 'static>(
        &self,
        name: &Name,
        request: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        if !self.keychain {
            return Err(Error::Keychain("APILENS_KEYCHAIN is off".into()));
        }
        let (sender, receiver) = mpsc::channel();
        let account = format!("login-key-{}", name.0);
        std::thread::Builder::new().spawn(move || {
            let _ = sender.send(keyring::Entry::new("apilens", &account).and_then(request));
        })?;
        match receiver.recv_timeout(PATIENCE) {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(keyring::Error::NoEntry)) => Err(missing_from_keychain()),
            Ok(Err(keyring::Error::NoDefaultStore)) => Err(Error::Keychain("none can be reached from here".into())),
            Ok(Err(error)) => Err(Error::Keychain(error.to_string())),
            Err(_) => Err(Error::Keychain(format!("waited for {PATIENCE:?}"))),
        }
    }
}

fn missing_from_keychain() -> Error {
    Error::KeyMissing("the system keychain".into())
}

impl Name {
    fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.key", self.0))
    }
}

impl Key {
    pub(super) fn cipher(&self) -> chacha20poly1305::XChaCha20Poly1305 {
        chacha20poly1305::KeyInit::new(self.bytes.expose_secret().into())
    }
}
