# An image that runs `apilens serve`. docs/guides/packages.md says how to use it.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --profile shipped --path . --root /built \
    && mkdir /state

# The C library and the certificate authorities, with no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /built/bin/apilens /usr/local/bin/apilens
COPY --from=build --chown=65532:65532 /state /state
ENV APILENS_HOME=/state APILENS_KEYCHAIN=off
VOLUME /state
# The image's `nonroot`, by number, so that Kubernetes can tell that it is not root.
USER 65532:65532
WORKDIR /api
EXPOSE 8080
ENTRYPOINT ["apilens", "serve", "--listen", "0.0.0.0:8080"]
