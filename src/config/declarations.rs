//! The top-level blocks of a module's files, each with the right labels and a name of its own.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{
    Decoder, TerraformBlock,
    body::{header, into_attribute, into_block, settle_repeats_in, without_labels},
};
use crate::{
    release::Release,
    syntax::{Attribute, Block, Body, File, Item, Name, Step, StepKind, text::is_identifier},
};

#[derive(Default)]
pub(super) struct Declarations {
    pub(super) blocks: Vec<Block>,
    pub(super) places: FxHashMap<Identity, usize>,
    pub(super) locals: Vec<Attribute>,
    pub(super) local_places: FxHashMap<SmolStr, usize>,
    pub(super) terraform: TerraformBlock,
}

/// The kind, the first label, and the second label or a provider's alias.
pub(super) type Identity = [SmolStr; 3];

/// What the labels of a top-level block stand for. `None` for a kind that we do not know.
pub(super) fn labels_of(kind: &str, release: Release) -> Option<&'static [&'static str]> {
    match kind {
        "resource" | "data" => Some(&["type", "name"]),
        "variable" | "output" | "module" | "provider" => Some(&["name"]),
        "locals" | "terraform" => Some(&[]),
        "atlas" if release.has_first_block_schemas() => Some(&[]),
        _ if release.has_first_block_schemas() => None,
        "ephemeral" | "action" => Some(&["type", "name"]),
        "check" => Some(&["name"]),
        "moved" | "removed" | "import" | "language" => Some(&[]),
        _ => None,
    }
}

impl Decoder<'_> {
    pub(super) fn declare(&mut self, declarations: &mut Declarations, file: File) {
        for block in self.top_level_blocks(file) {
            match block.kind.text.as_str() {
                "terraform" => self.add_terraform_block(&mut declarations.terraform, block.body),
                "locals" => {
                    for local in self.locals(block) {
                        self.add_local(declarations, local);
                    }
                }
                _ => self.add_block(declarations, block),
            }
        }
    }

    pub(super) fn add_block(&mut self, declarations: &mut Declarations, block: Block) {
        if let Some(identity) = self.identity(&block) {
            match declarations.places.entry(identity) {
                Entry::Vacant(place) => place.insert(declarations.blocks.len()),
                Entry::Occupied(place) => {
                    let first = header(&declarations.blocks[*place.get()]);
                    return self.repeated(&describe(place.key()), header(&block), first);
                }
            };
        }
        declarations.blocks.push(block);
    }

    pub(super) fn add_local(&mut self, declarations: &mut Declarations, local: Attribute) {
        match declarations.local_places.entry(local.name.text.clone()) {
            Entry::Vacant(place) => {
                place.insert(declarations.locals.len());
                declarations.locals.push(local);
            }
            Entry::Occupied(place) => {
                let first = declarations.locals[*place.get()].name.span;
                self.repeated(&format!("local.{}", place.key()), local.name.span, first);
            }
        }
    }

    /// `None` for a block without a name, such as `moved`.
    pub(super) fn identity(&self, block: &Block) -> Option<Identity> {
        let second = match block.labels.get(1) {
            Some(label) => Some(label.text.clone()),
            None if block.kind.text == "provider" => {
                block.body.meta_argument("alias").and_then(|alias| self.literal_text(alias))
            }
            None => None,
        };
        Some([block.kind.text.clone(), block.labels.first()?.text.clone(), second.unwrap_or_default()])
    }

    pub(super) fn locals(&mut self, block: Block) -> Vec<Attribute> {
        let mut locals = Vec::with_capacity(block.body.items.len());
        for item in block.body.items {
            if let Item::Block(inner) = &item
                && !(self.release.blocks_are_maps() && inner.labels.is_empty())
            {
                self.refuse_block(inner, "a local");
            }
            let mut local = into_attribute(item);
            if self.release.blocks_are_maps() {
                settle_repeats_in(&mut local.value);
            }
            locals.push(local);
        }
        locals
    }

    pub(super) fn refuse_block(&mut self, block: &Block, what: &str) {
        let message = format!("{what} cannot be a block: write `{} = {{ … }}`", block.kind.text);
        self.refuse(header(block), message);
    }

    pub(super) fn top_level_blocks(&mut self, file: File) -> Vec<Block> {
        let blocks: Vec<_> = file.body.items.into_iter().filter_map(|item| self.top_level(item)).collect();
        let mut terraform = blocks.iter().filter(|block| block.kind.text == "terraform");
        if self.release.has_first_block_schemas()
            && let Some(second) = terraform.nth(1)
        {
            self.refuse(header(second), "Terraform 0.11 takes one `terraform` block in a file");
        }
        blocks
    }

    fn top_level(&mut self, item: Item) -> Option<Block> {
        let kind = item.name().clone();
        let expected = labels_of(&kind.text, self.release);
        let Some(mut block) = into_block(item) else {
            self.refuse(kind.span, format!("`{}` is an argument outside any block", kind.text));
            return None;
        };
        let Some(expected) = expected else {
            self.unknown(&kind, "at the top level");
            return None;
        };
        if self.release.has_first_block_schemas() {
            match kind.text.as_str() {
                // 0.11 passes over these without a word.
                "resource" if block.labels.is_empty() => return None,
                "module" | "output" | "provider" => block.labels.truncate(1),
                "terraform" | "atlas" => block = without_labels(block),
                _ => {}
            }
            self.check_dotted_variables(&block.body);
        } else {
            self.check_constructs(&block);
        }
        if block.labels.len() != expected.len() {
            let labels: String = expected.iter().flat_map(|label| [" \"", label, "\""]).collect();
            self.refuse(header(&block), format!("this block must start `{}{labels} {{`", kind.text));
            return None;
        }
        for label in &block.labels {
            self.check_name(&kind.text, label);
        }
        Some(block)
    }

    /// 0.11 refuses `var.a.b` as it reads the file, but passes over the dot of `var.a.`.
    fn check_dotted_variables(&mut self, body: &Body) {
        body.visit_values(&mut |value| {
            value.visit_references(&mut |reference, span| {
                let mut dotted =
                    reference.steps.iter().filter(|step| !matches!(step.kind, StepKind::Index(_)));
                let is_named = |step: &Step| step.attribute().is_none_or(|name| !name.is_empty());
                if reference.root == "var" && (dotted.nth(1).is_some_and(is_named) || dotted.next().is_some())
                {
                    let advice = r#"write `var.map["key"]` or `var.list[0]`"#;
                    self.refuse(span, format!("Terraform 0.11 takes no dot after a variable: {advice}"));
                }
            });
        });
    }

    fn check_name(&mut self, kind: &str, name: &Name) {
        let is_valid = if self.release.has_first_block_schemas() {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
            !matches!(kind, "variable" | "module")
                || (name.text.starts_with(|c| c != '-') && name.text.chars().all(is_allowed))
        } else {
            is_identifier(&name.text)
        };
        if !is_valid {
            let advice = "start with a letter or `_`, and go on with letters, digits, `_` and `-`";
            self.refuse(name.span, format!("`{}` is not a valid name: {advice}", name.text));
        }
    }
}

/// The address of what a block declares.
pub(super) fn describe([kind, first, second]: &Identity) -> String {
    let prefix = match kind.as_str() {
        "resource" => "",
        "variable" => "var",
        kind => kind,
    };
    let parts = [prefix, first, second].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(".")
}
