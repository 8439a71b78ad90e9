//! How each shell spells a step.

pub(crate) mod posix;
pub(super) mod powershell;

/// The environment variable that holds the value of a variable which is not shown.
fn holder(name: &str) -> String {
    format!("TF_VAR_{}", name.replace(|it: char| !it.is_ascii_alphanumeric(), "_"))
}
