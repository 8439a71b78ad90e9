- id: tfstage-check
  name: tfstage check
  description: Checks that the folder of each changed file would apply from nothing, in one go.
  entry: tfstage check
  language: rust
  files: \.(tf|tofu|tfvars)(\.json)?$|(^|/)terragrunt\.hcl$
  exclude: (^|/)\.(terraform|terragrunt-cache)/
  # One process, so that a shared module's finding is reported once.
  require_serial: true

- id: tfstage-check-recursive
  name: tfstage check --recursive
  description: Checks every root of the repository, and so every caller of a changed module.
  entry: tfstage check --recursive
  language: rust
  files: \.(tf|tofu|tfvars)(\.json)?$|\.hcl$|(^|/)\.tfstage(-record)?\.toml$
  pass_filenames: false
