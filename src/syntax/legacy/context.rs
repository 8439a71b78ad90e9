//! Which strings of a configuration 0.11 interpolates.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Context {
    Root,
    Data,
    Locals,
    Module,
    Output,
    Provider,
    Provisioner,
    Resource,
    Terraform,
    Interpolated,
    /// A string has to be a well-formed template, and is then used as written.
    Checked,
    Verbatim,
}

impl Context {
    /// The context of the value or block that has this name.
    pub(super) fn inside(self, name: &str) -> Self {
        match (self, name) {
            (Self::Root, "data") => Self::Data,
            (Self::Root, "locals") => Self::Locals,
            (Self::Root, "module") => Self::Module,
            (Self::Root, "output") => Self::Output,
            (Self::Root, "provider") => Self::Provider,
            (Self::Root, "resource") => Self::Resource,
            (Self::Root, "terraform") => Self::Terraform,
            (Self::Resource, "provisioner") => Self::Provisioner,
            (Self::Module, "providers" | "source" | "version")
            | (Self::Terraform, "backend")
            | (Self::Checked, _) => Self::Checked,
            (Self::Root, "atlas" | "variable")
            | (Self::Data | Self::Resource, "depends_on" | "provider")
            | (Self::Output, "depends_on" | "description")
            | (Self::Provider, "alias" | "version")
            | (Self::Provisioner, "on_failure" | "when")
            | (Self::Resource, "lifecycle")
            | (Self::Terraform | Self::Verbatim, _) => Self::Verbatim,
            _ => Self::Interpolated,
        }
    }

    /// Whether the keys and labels of the items here have to be well-formed templates.
    pub(super) fn checks_keys(self) -> bool {
        !matches!(self, Self::Root | Self::Locals | Self::Terraform | Self::Verbatim)
    }
}
