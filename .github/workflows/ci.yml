name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # Debian 12 gives root for apt-get, Python 3.11, and a Chromium that is not a snap.
    container:
      image: rust:1.95-bookworm
      # --init reaps the servers that tests leave behind. The keyring daemon locks memory.
      options: --init --cap-add IPC_LOCK
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Complete the image
        run: |
          rustup component add clippy rustfmt
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends python3-venv
      # The runner's user owns the checkout, and git runs as root.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # The job above tests Linux.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install --no-self-update --profile minimal 1.95 && rustup default 1.95
      - run: cargo test --locked --no-fail-fast
      - uses: ./.github/actions/packages
        with:
          folder: target/debug
