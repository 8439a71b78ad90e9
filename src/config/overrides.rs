//! Merges an override file into the blocks that it changes, before any is decoded.

use smol_str::SmolStr;

use super::{
    Decoder, TerraformBlock,
    body::{header, overlay},
    declarations::{Declarations, describe},
};
use crate::syntax::{Attribute, Block, Body, ExprKind, File, Item};

impl Decoder<'_> {
    pub(super) fn apply_overrides(&mut self, declarations: &mut Declarations, file: File) {
        let mut terraform = TerraformBlock::default();
        for block in self.top_level_blocks(file) {
            match block.kind.text.as_str() {
                "terraform" => self.add_terraform_block(&mut terraform, block.body),
                "locals" => {
                    for local in self.locals(block) {
                        self.override_local(declarations, local);
                    }
                }
                "moved" | "import" | "check" => {
                    let message = format!("an override file cannot hold `{}` blocks", block.kind.text);
                    self.refuse(header(&block), message);
                }
                _ => self.override_block(declarations, block),
            }
        }
        declarations.terraform.override_with(terraform);
    }

    fn override_local(&mut self, declarations: &mut Declarations, local: Attribute) {
        match declarations.local_places.get(&local.name.text) {
            _ if self.release.overrides_may_add() => self.add_local(declarations, local),
            Some(&place) => declarations.locals[place] = local,
            None => self.refuse(local.name.span, no_original(&format!("local.{}", local.name.text))),
        }
    }

    fn override_block(&mut self, declarations: &mut Declarations, block: Block) {
        let Some(identity) = self.identity(&block) else { return self.add_block(declarations, block) };
        let [kind, name, alias] = &identity;
        let place = if self.release.overrides_may_add() && kind == "provider" {
            let has_name = |block: &Block| block.labels.first().is_some_and(|label| label.text == *name);
            declarations.blocks.iter().position(|block| block.kind.text == *kind && has_name(block))
        } else {
            declarations.places.get(&identity).copied()
        };
        match place.map(|place| &mut declarations.blocks[place].body) {
            Some(original) if self.release.overrides_may_add() => merge_legacy(kind, original, block.body),
            Some(original) => self.merge(original, block.body),
            None if self.release.overrides_may_add() || (kind == "provider" && alias.is_empty()) => {
                self.add_block(declarations, block);
            }
            None => self.refuse(header(&block), no_original(&describe(&identity))),
        }
    }

    fn merge(&mut self, original: &mut Body, mut changes: Body) {
        if let Some(depends_on) = self.take(&mut changes, "depends_on")
            && !matches!(&depends_on.kind, ExprKind::List(entries) if entries.is_empty())
        {
            self.refuse(depends_on.span, "an override cannot change `depends_on`");
        }
        let lifecycle = original.items.iter_mut().find_map(|item| match item {
            Item::Block(block) if block.kind.text == "lifecycle" => Some(&mut block.body),
            _ => None,
        });
        if let Some(lifecycle) = lifecycle {
            let layers = self.take_blocks(&mut changes, "lifecycle").into_iter().map(|block| block.body);
            overlay(lifecycle, layers.collect(), generated_kind);
        }
        overlay(original, vec![changes], generated_kind);
    }
}

fn merge_legacy(kind: &str, original: &mut Body, mut changes: Body) {
    let remove = |body: &mut Body, names: &[&str]| {
        body.items.retain(|item| !names.contains(&item.name().text.as_str()));
    };
    match kind {
        "resource" | "data" => {
            remove(&mut changes, &["depends_on", "provider", "lifecycle"]);
            if changes.meta_argument("count").is_some_and(|count| {
                matches!(count.kind, ExprKind::Integer(1)) || count.as_str().is_some_and(|text| text == "1")
            }) {
                remove(&mut changes, &["count"]);
            }
            // Provisioners keep the connection of the block that they were written in.
            let has_provisioners = changes.items.iter().any(|item| item.name().text == "provisioner");
            remove(if has_provisioners { original } else { &mut changes }, &["connection"]);
        }
        "module" => remove(&mut changes, &["version", "providers"]),
        "output" => remove(original, &["depends_on"]),
        _ => {}
    }
    overlay(original, vec![changes], |item| &item.name().text);
}

/// A `dynamic` block counts as the blocks that it makes.
fn generated_kind(item: &Item) -> &SmolStr {
    match item {
        Item::Block(Block { kind, labels, .. }) if kind.text == "dynamic" => {
            &labels.first().unwrap_or(kind).text
        }
        _ => &item.name().text,
    }
}

fn no_original(address: &str) -> String {
    format!("this overrides {address}, which no other file declares")
}
