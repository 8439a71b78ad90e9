# Builds the binaries. For a tag such as v0.1.0 it also publishes them, with their checksums.
name: release

on:
  push:
    tags: ["v[0-9]+.*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - name: Keep line endings, since text files go into the binary
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          cargo +stable build --profile dist --locked --target "$TARGET"
      - name: Try the binary
        run: |
          binary=target/$TARGET/dist/tfstage
          "$binary" plan fixtures/cases/0.11/chain-two-stages | grep -e -target=
          [[ $GITHUB_REF_TYPE != tag || $("$binary" --version) == "tfstage ${GITHUB_REF_NAME#v}" ]]
      - name: Pack
        run: |
          folder=tfstage-$TARGET
          mkdir -p dist "$folder/completions"
          cp -R README.md LICENSE docs "$folder"
          binary=target/$TARGET/dist/tfstage
          for shell in bash zsh fish; do
            "$binary" completions "$shell" > "$folder/completions/tfstage.$shell"
          done
          "$binary" completions powershell > "$folder/completions/tfstage.ps1"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "$binary.exe" "$folder"
            7z a "dist/$folder.zip" "$folder"
          else
            "$binary" man --out "$folder/man"
            cp "$binary" "$folder"
            tar -czf "dist/$folder.tar.gz" "$folder"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tfstage-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tfstage-* SHA256SUMS
