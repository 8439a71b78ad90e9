#!/bin/sh
# Checks the formatting and lints of the crate and the scripts.
set -eux
cd "$(dirname "$0")/.."

cargo fmt --check
cargo clippy --locked --all-targets -- -D warnings
rustfmt --check --edition 2024 .fuzz/targets/*.rs
cp Cargo.lock .fuzz/
RUSTFLAGS='--cfg fuzzing' cargo clippy --manifest-path .fuzz/Cargo.toml -- -D warnings
shellcheck .ci/run scripts/*.sh .fuzz/run.sh
cd scripts
ruff check
ruff format --check
mypy .
