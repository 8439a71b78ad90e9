//! One model of modules for every release, with override files merged. It evaluates nothing.

mod body;
mod call;
mod constructs;
mod declarations;
mod json;
mod model;
mod named;
mod overrides;
mod refactoring;
mod references;
mod resource;
mod terraform;
#[cfg(test)]
mod tests;

pub(crate) use body::{into_attribute, into_block, is_map, values};
pub(crate) use json::{blocks_from_json, values_from_json};
pub(crate) use model::*;
pub(crate) use named::{first_non_constant, is_reserved};
pub(crate) use references::parse_address;
pub(crate) use terraform::terraform;

use self::declarations::Declarations;
use crate::{
    address::Mode,
    diagnostic::{Finding, Rule, Severity},
    release::Release,
    source::{Sources, Span},
    syntax::{File, Name},
};

/// Makes a module of its files, each list in name order. A block that is wrong is left out.
pub(crate) fn module(
    primary: Vec<File>,
    overrides: Vec<File>,
    release: Release,
    sources: &Sources,
) -> (Module, Vec<Finding>) {
    let mut decoder = Decoder { release, sources, findings: Vec::new() };
    let mut declarations = Declarations::default();
    for file in primary {
        decoder.declare(&mut declarations, file);
    }
    for file in overrides {
        decoder.apply_overrides(&mut declarations, file);
    }
    let Declarations { blocks, locals, terraform, .. } = declarations;
    let mut module = Module { locals, terraform, ..Module::default() };
    module.resources.reserve_exact(blocks.iter().filter(|block| block.kind.text == "resource").count());
    for block in blocks {
        match block.kind.text.as_str() {
            "resource" => module.resources.extend(decoder.resource(block, Mode::Managed)),
            "data" => module.resources.extend(decoder.resource(block, Mode::Data)),
            "ephemeral" => module.resources.extend(decoder.resource(block, Mode::Ephemeral)),
            "action" => module.resources.extend(decoder.resource(block, Mode::Action)),
            "variable" => module.variables.extend(decoder.variable(block)),
            "output" => module.outputs.extend(decoder.output(block)),
            "module" => module.calls.extend(decoder.call(block)),
            "provider" => module.providers.extend(decoder.provider(block)),
            "moved" => module.moves.extend(decoder.moved(block)),
            "removed" => module.forgotten.extend(decoder.forgotten(block)),
            "import" => module.imports.extend(decoder.import(block)),
            "check" => decoder.check(block, &mut module),
            _ => {}
        }
    }
    if module.resources.iter().any(|resource| resource.in_check) {
        decoder.drop_repeated_data_sources(&mut module);
    }
    (module, decoder.findings)
}

/// Each file of this module adds the methods for its own kind of block.
struct Decoder<'a> {
    release: Release,
    sources: &'a Sources,
    findings: Vec<Finding>,
}

impl Decoder<'_> {
    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::error(Rule::InvalidConfiguration, span, message));
    }

    fn repeated(&mut self, what: &str, span: Span, first: Span) {
        let finding = Finding::error(Rule::InvalidConfiguration, span, format!("{what} is declared twice"));
        self.findings.push(finding.label(span, "again here").label(first, "first here"));
    }

    /// 0.11 will never learn another name, while a later release may have.
    fn unknown(&mut self, name: &Name, place: &str) {
        if self.release.has_first_block_schemas() {
            self.refuse(name.span, format!("Terraform 0.11 has no `{}` {place}", name.text));
        } else {
            let message = format!("tfstage does not know `{}` {place}, and passes over it", name.text);
            let severity =
                if self.release.is_newer_than_known() { Severity::Warning } else { Severity::Note };
            self.findings.push(Finding::new(Rule::NewerFeature, severity, message).at(name.span));
        }
    }
}
