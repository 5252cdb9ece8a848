//! Ranks an API's operations for a query.
