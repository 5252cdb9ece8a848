//! Keeps results, history and logins.
