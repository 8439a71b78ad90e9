set positional-arguments

target := env("CARGO_TARGET_DIR", "target")
binary := target / "debug/tfstage"

[private]
default:
    @just --list --unsorted

# Run the tests, which need only Rust
test *arguments:
    cargo test "$@"

# Check formatting and lints (needs ruff, mypy and shellcheck)
lint:
    scripts/lint.sh

# Install real Terraform, its providers and moto (needs micromamba, as do the recipes below)
toolchain *parts:
    scripts/toolchain.py "$@"

# Run what tfstage prints for the cases on real Terraform; try `just conformance --help`
conformance *arguments:
    cargo build
    scripts/conformance.py --binary {{ quote(binary) }} "$@"

# Let real Terraform judge generated configurations; try `just differential --help`
differential *arguments:
    cargo build
    scripts/differential.py --binary {{ quote(binary) }} "$@"

# Compare what is blocked with another real release, such as 1.5.7; try `just releases --help`
releases *arguments:
    cargo build
    scripts/releases.py --binary {{ quote(binary) }} "$@"

# Time the published build beside Terraform, tflint and Terragrunt; name real roots to time those too
bench *arguments:
    cargo build --profile dist
    scripts/bench.py --binary {{ quote(target / "dist/tfstage") }} "$@"

# Fuzz one parser: syntax (0.11), modern, address, state or settings (needs cargo-fuzz)
fuzz parser seconds="600":
    .fuzz/run.sh "$1" {{ quote(seconds) }}

# Record what any provider plans, for --schema; try `just record-provider --help`
record-provider *arguments:
    @scripts/record_provider.py "$@"

# Rebuild the shipped provider facts from the pinned providers
facts:
    scripts/record.py
    scripts/facts.py
