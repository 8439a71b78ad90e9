#!/bin/sh
# Fuzzes one parser for some seconds, starting from the fixtures: run.sh syntax 600
set -eu
cd "$(dirname "$0")/.."

corpus=.fuzz/corpus/$1
mkdir -p "$corpus"
case $1 in
  syntax) find fixtures/cases/0.11 fixtures/cases/migrate -name '*.tf' -o -name '*.tf.json' ;;
  modern) find fixtures/cases/0.12 fixtures/cases/1 -name '*.tf' -o -name '*.tf.json' ;;
  state) find fixtures/cases -name '*.tfstate' ;;
  address | settings) find .fuzz/seeds -name "$1*" ;;
  *) echo "there is no parser named $1" >&2 ;;
esac | while read -r file; do
  cp "$file" "$corpus/$(echo "$file" | tr / -)"
done
cp Cargo.lock .fuzz/
# The crate has no unsafe code, so it needs no sanitizer, and with that no nightly Rust.
cargo fuzz run --fuzz-dir .fuzz --sanitizer none --debug-assertions --codegen-units 16 "$1" -- -max_total_time="$2" -timeout=10
