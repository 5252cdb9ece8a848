name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest Linux on offer, since a binary needs the C library that it was built with, or a later one.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      NAME: apilens-${{ github.ref_name }}-${{ matrix.target }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # Users then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install --no-self-update --profile minimal 1.95 && rustup default 1.95
      - run: cargo install --locked --profile shipped --path . --root "$NAME" --no-track
      - name: Check the size
        run: test "$(cat "$NAME"/bin/* | wc -c)" -lt 35000000
      - uses: ./.github/actions/packages
        with:
          folder: ${{ env.NAME }}/bin
      - name: Pack the plain archive
        run: |
          cp README.md LICENSE-APACHE LICENSE-MIT "$NAME"
          tar -czf "target/packages/$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/packages

  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker build --tag apilens .
      - name: Serve the sample shop
        run: |
          docker run --detach --publish 127.0.0.1:8080:8080 --volume "$PWD/sample:/api:ro" \
            --env APILENS_AUTH_TOKEN="$(openssl rand -hex 24)" apilens shop.yaml --mock
          curl --fail --retry 10 --retry-all-errors http://127.0.0.1:8080/healthz

  # Sending the packages on to npm, PyPI and the MCP registry is a person's step: see docs/guides/packages.md.
  publish:
    needs: [build, image]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
      # Each system has made the same server.json and npm launcher.
      - run: mkdir ../release && for folder in */; do cp "$folder"* ../release; done
      - name: Check server.json against the registry's schema
        run: pipx run check-jsonschema --schemafile "$(jq -r '."\u0024schema"' ../release/server.json)" ../release/server.json
      - run: cd ../release && sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- ../release/*
        env:
          GH_TOKEN: ${{ github.token }}
