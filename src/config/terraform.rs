//! `terraform` blocks.

use smol_str::SmolStr;

use super::{
    Decoder, Requirement, TerraformBlock,
    body::{into_attribute, without_labels},
    first_non_constant,
};
use crate::{
    release::Release,
    source::Sources,
    syntax::{Attribute, Body, Expr, ExprKind, File, Name},
};

const HARMLESS: [&str; 3] = ["experiments", "language", "provider_meta"];

/// What the `terraform` blocks of one file say, for use before the module can be read.
pub(crate) fn terraform(file: &File, release: Release, sources: &Sources) -> TerraformBlock {
    let mut decoder = Decoder { release, sources, findings: Vec::new() };
    let mut terraform = TerraformBlock::default();
    let items = file.body.items.iter().filter(|item| item.name().text == "terraform");
    let mut body = Body { items: items.cloned().collect(), span: file.body.span };
    for block in decoder.take_blocks(&mut body, "terraform") {
        decoder.add_terraform_block(&mut terraform, without_labels(block).body);
    }
    terraform
}

impl TerraformBlock {
    pub(crate) fn override_with(&mut self, changes: Self) {
        if !changes.required_versions.is_empty() {
            self.required_versions = changes.required_versions;
        }
        let is_changed = |name: &SmolStr| changes.required_providers.iter().any(|new| new.name == *name);
        self.required_providers.retain(|old| !is_changed(&old.name));
        self.required_providers.extend(changes.required_providers);
        self.backend = changes.backend.or(self.backend.take());
        self.has_encryption |= changes.has_encryption;
    }

    /// A setting of the backend that is a plain string.
    pub(crate) fn backend_text(&self, name: &str) -> Option<&SmolStr> {
        self.backend.as_ref()?.1.meta_argument(name)?.as_str()
    }

    /// The type of the backend, unless it is the local one.
    pub(crate) fn remote_backend(&self) -> Option<&Name> {
        self.backend.as_ref().map(|(name, _)| name).filter(|name| name.text != "local")
    }

    /// The one workspace that a `cloud` block names.
    pub(crate) fn cloud_workspace(&self) -> Option<&SmolStr> {
        let (_, body) = self.backend.as_ref().filter(|(kind, _)| kind.text == "cloud")?;
        body.blocks("workspaces").find_map(|block| block.body.meta_argument("name")?.as_str())
    }
}

impl Decoder<'_> {
    pub(super) fn add_terraform_block(&mut self, terraform: &mut TerraformBlock, mut body: Body) {
        if let Some(Expr { kind: ExprKind::String(text), span }) = self.take(&mut body, "required_version") {
            if self.release.has_first_block_schemas() {
                terraform.required_versions.clear();
            }
            terraform.required_versions.push(Name { text, span });
        }
        let kinds: &[&str] = if self.release.has_first_block_schemas() {
            &["backend"]
        } else {
            &["backend", "cloud", "state_store"]
        };
        for kind in kinds {
            for block in self.take_blocks(&mut body, kind) {
                let name = block.labels.into_iter().next().unwrap_or(block.kind);
                self.set_backend(terraform, name, block.body);
            }
        }
        // 0.11 passes over everything else.
        if !self.release.has_first_block_schemas() {
            let blocks = self.take_blocks(&mut body, "required_providers").into_iter();
            let entries = blocks.flat_map(|block| block.body.items).map(into_attribute);
            terraform.required_providers.extend(entries.map(requirement));
            terraform.has_encryption |= !self.take_blocks(&mut body, "encryption").is_empty();
            self.finish(&body, &HARMLESS, "in `terraform`");
        }
    }

    fn set_backend(&mut self, terraform: &mut TerraformBlock, name: Name, body: Body) {
        if self.release.has_first_block_schemas() {
            body.visit_values(&mut |value| {
                if let Some(span) = first_non_constant(value) {
                    self.refuse(span, "a backend's settings cannot hold an interpolation");
                }
            });
        } else if let Some((first, _)) = &terraform.backend {
            return self.repeated("the backend", name.span, first.span);
        }
        terraform.backend = Some((name, body));
    }
}

fn requirement(Attribute { name, value }: Attribute) -> Requirement {
    let field = |wanted: &str| match &value.kind {
        ExprKind::Object(entries) => {
            entries.iter().find(|it| it.0.as_str().is_some_and(|key| key == wanted))?.1.as_str()
        }
        ExprKind::Record(body) => body.meta_argument(wanted)?.as_str(),
        _ => value.as_str().filter(|_| wanted == "version"),
    };
    Requirement { name: name.text, source: field("source").cloned(), version: field("version").cloned() }
}
