//! Lowers Swagger 2 and OpenAPI 3 documents into one operation model.
