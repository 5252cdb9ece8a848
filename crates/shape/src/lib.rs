//! Fits a response body to a token budget.
