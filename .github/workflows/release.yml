name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix: &systems
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked --workspace --exclude purlin-bench

  archive:
    needs: test
    strategy:
      matrix: *systems
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/archive
      - run: echo "PURLIN=$(echo target/archive/*/bin/purlin*)" >>"$GITHUB_ENV"
      - name: Rename a method with the archive's binary, outside the checkout
        run: |
          cp -R docs/example "$RUNNER_TEMP/example"
          export PURLIN_HOME=$RUNNER_TEMP/home
          "$PURLIN" --dir "$RUNNER_TEMP/example" rename Store.Get Price --apply
          grep 'Price(' "$RUNNER_TEMP/example/store.go"
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$PURLIN" --version)" = "purlin ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          if-no-files-found: error
          path: |
            target/archive/*.tar.gz
            target/archive/*.zip

  publish:
    needs: archive
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum purlin-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes purlin-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
