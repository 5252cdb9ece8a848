//! A file that a call gives: by its path, or inline where the caller shares no folder with apilens.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

use super::{FileError, Files};

#[derive(Clone, Copy)]
pub(super) enum Upload<'v> {
    /// `{"file": "a.png"}`
    Path(&'v str),
    /// `{"base64": "…", "name": "a.png"}`
    Base64 { content: &'v str, name: Option<&'v str> },
    /// `{"text": "…", "name": "a.txt"}`
    Text { content: &'v str, name: Option<&'v str> },
}

impl<'v> Upload<'v> {
    pub fn of(value: &'v Value) -> Option<Self> {
        // Strict tool schemas make a model write null for the members that it does not use.
        let given = value.as_object()?.values().filter(|member| !member.is_null()).count();
        let (text, name) = (|key| value[key].as_str(), value["name"].as_str());
        let upload = (text("file").filter(|_| name.is_none()).map(Self::Path))
            .or_else(|| Some(Self::Base64 { content: text("base64")?, name }))
            .or_else(|| Some(Self::Text { content: text("text")?, name }))?;
        (given == 1 + usize::from(name.is_some())).then_some(upload)
    }

    /// The same where no schema asks for a file. There, `{"text": "…"}` alone is more likely an object.
    pub fn unasked(value: &'v Value) -> Option<Self> {
        Self::of(value).filter(|upload| upload.name().is_some())
    }

    /// The member that holds it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Path(_) => "file",
            Self::Base64 { .. } => "base64",
            Self::Text { .. } => "text",
        }
    }

    pub fn name(self) -> Option<&'v str> {
        match self {
            Self::Path(path) => path.rsplit(['/', '\\']).next(),
            Self::Base64 { name, .. } | Self::Text { name, .. } => name,
        }
    }

    /// What its name says that it is.
    pub fn media_type(self) -> Option<&'static str> {
        mime_guess::from_path(self.name()?).first_raw()
    }

    pub fn bytes(self, files: Files) -> Result<Vec<u8>, FileError> {
        match self {
            Self::Path(path) => files.read(path),
            Self::Text { content, .. } => Ok(content.into()),
            Self::Base64 { content, .. } => decode(content).ok_or(FileError::NotBase64),
        }
    }
}

/// Takes either alphabet, with or without padding and line breaks, and a `data:` URL.
fn decode(text: &str) -> Option<Vec<u8>> {
    let text = text.strip_prefix("data:").and_then(|url| url.split_once(";base64,")).map_or(text, |(_, data)| data);
    let standard = |symbol| match symbol {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    };
    let symbols = text.trim_end().trim_end_matches('=').bytes().filter(|symbol| !symbol.is_ascii_whitespace());
    STANDARD_NO_PAD.decode(symbols.map(standard).collect::<Vec<_>>()).ok()
}
