//! Module calls.

use super::{
    Decoder, ModuleCall, Repetition,
    body::{header, into_attribute, values},
};
use crate::{
    address::ProviderName,
    syntax::{Attribute, Block, Expr, ExprKind, Item},
};

impl Decoder<'_> {
    pub(super) fn call(&mut self, mut block: Block) -> Option<ModuleCall> {
        let (span, source) = (header(&block), self.take_required(&mut block, "source")?);
        let Block { mut labels, mut body, .. } = block;
        let mut call = ModuleCall {
            name: labels.pop()?.text,
            span,
            source,
            version: self.take(&mut body, "version"),
            repetition: Repetition::Single,
            depends_on: Vec::new(),
            providers: self.take(&mut body, "providers").map(|map| self.passed_providers(map)),
            arguments: Vec::new(),
        };
        if self.release.has_first_block_schemas() {
            if call.source.as_str().is_none() {
                self.refuse(call.source.span, "`source` must be a string with no interpolation");
                return None;
            }
            // In 0.11 `count` and `depends_on` are arguments like any other.
            call.arguments = values(body);
            return Some(call);
        }
        let (_, enabled) = self.lifecycle(&mut body);
        call.repetition = self.repetition(&mut body, enabled);
        let depends_on = self.take(&mut body, "depends_on");
        call.depends_on = self.dependencies(depends_on);
        self.take(&mut body, "ignore_nested_deprecations");
        for item in self.remainder(body).items {
            match item {
                Item::Attribute(argument) => call.arguments.push(argument),
                Item::Block(block) => self.refuse_block(&block, "since 0.12 a module's argument"),
            }
        }
        Some(call)
    }

    fn passed_providers(&mut self, map: Expr) -> Vec<(ProviderName, ProviderName)> {
        let pair =
            |Attribute { name, value }| (Expr { kind: ExprKind::String(name.text), span: name.span }, value);
        let pairs = match map.kind {
            ExprKind::Object(pairs) => pairs,
            ExprKind::Record(body) => body.items.into_iter().map(into_attribute).map(pair).collect(),
            _ => {
                self.refuse(map.span, "`providers` must be a map in braces");
                return Vec::new();
            }
        };
        let names = |(inner, outer)| Some((self.provider_name(inner)?, self.provider_name(outer)?));
        pairs.into_iter().filter_map(names).collect()
    }
}
