/// Why the credentials cannot be sent as they were given. No message quotes a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CredentialError {
    #[error("{option} must be {form}")]
    Malformed { option: &'static str, form: &'static str },
    #[error("--header has a name that HTTP does not allow")]
    HeaderName,
    #[error("`{0}` cannot be the name of a header")]
    KeyName(String),
    #[error("the value for the header {0} holds a control character")]
    ControlCharacter(String),
    #[error("the API key could go in {}; the user must choose one with --api-key-header NAME", .0.join(" or "))]
    SeveralPlaces(Vec<String>),
    #[error("--aws-sigv4 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, which the user must set")]
    NoAwsKeys,
}
