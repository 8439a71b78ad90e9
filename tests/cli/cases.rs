//! Each case under `fixtures/cases`: what real Terraform does with it, and what a user sees.
