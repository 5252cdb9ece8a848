//! Extracts an OpenAPI document from TypeScript source.
