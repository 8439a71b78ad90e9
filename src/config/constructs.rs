//! Finds the constructs that only some of the later releases take.

use super::{Decoder, first_non_constant};
use crate::{
    release::Construct,
    source::Span,
    syntax::{Block, Item},
};

/// Calls `visit` for those in one top-level block, without looking into its expressions.
fn visit_constructs(block: &Block, visit: &mut impl FnMut(Construct, Span)) {
    let kind = block.kind.text.as_str();
    match kind {
        "moved" => visit(Construct::Moved, block.kind.span),
        "import" => visit(Construct::Import, block.kind.span),
        "check" => visit(Construct::Check, block.kind.span),
        "removed" => visit(Construct::Removed, block.kind.span),
        "action" => visit(Construct::Action, block.kind.span),
        "language" => visit(Construct::Language, block.kind.span),
        "ephemeral" => visit(Construct::Ephemeral, block.kind.span),
        _ => {}
    }
    for item in &block.body.items {
        let name = item.name();
        match (kind, name.text.as_str(), item) {
            ("variable", "type", Item::Attribute(ty)) if ty.value.as_str().is_some() => {
                visit(Construct::QuotedType, ty.value.span);
            }
            ("module", "count" | "for_each" | "depends_on", _) => {
                visit(Construct::ModuleMetaArgument, name.span);
            }
            ("module", "source", Item::Attribute(source)) if first_non_constant(&source.value).is_some() => {
                visit(Construct::ComputedModuleSource, source.value.span);
            }
            ("provider", "for_each", _) => visit(Construct::ProviderForEach, name.span),
            ("terraform", "encryption", _) => visit(Construct::Encryption, name.span),
            (_, "lifecycle", Item::Block(lifecycle)) => {
                for item in lifecycle.body.items.iter().filter(|item| item.name().text == "enabled") {
                    visit(Construct::Enabled, item.name().span);
                }
            }
            _ => {}
        }
    }
}

impl Decoder<'_> {
    pub(super) fn check_constructs(&mut self, block: &Block) {
        visit_constructs(block, &mut |construct, span| {
            if self.release.takes(construct) {
                return;
            }
            let written = self.sources.text(span).trim_matches('"');
            let what = match construct {
                Construct::QuotedType => "a type in quotes".to_owned(),
                Construct::ComputedModuleSource => "a module source that has to be worked out".to_owned(),
                Construct::ModuleMetaArgument => format!("`{written}` in a module call"),
                Construct::ProviderForEach => "`for_each` in a provider".to_owned(),
                Construct::Enabled => "`enabled` in `lifecycle`".to_owned(),
                Construct::Encryption => "`encryption` blocks".to_owned(),
                _ => format!("`{}` blocks", block.kind.text),
            };
            self.refuse(span, format!("{} does not take {what}", self.release.title()));
        });
    }
}
