//! Gets and refreshes OAuth 2 access tokens.
