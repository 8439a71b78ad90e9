//! Habits that give away the release of code which both languages can parse.

use crate::{
    config::Module,
    syntax::{Body, Expr, ExprKind, Item, Step},
};

/// Common functions that 0.11 lacks. The conversions, such as `tostring`, are left out: people on
/// 0.11 copy them from newer documentation, and need to hear that.
#[rustfmt::skip]
const LATER_FUNCTIONS: &[&str] = &[
    "abspath", "can", "cidrsubnets", "csvdecode", "filebase64", "fileexists", "fileset", "formatdate",
    "jsondecode", "one", "range", "regex", "regexall", "setproduct", "templatefile", "trimprefix",
    "trimsuffix", "try", "yamldecode", "yamlencode",
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct VersionHints {
    /// What 0.11 needs and later releases do not, such as `"${x}"`.
    pub(super) legacy: bool,
    /// What 0.11 can parse but not run.
    pub(super) later: bool,
    pub(super) list_or_map_call: bool,
}

impl VersionHints {
    pub(super) fn of(module: &Module) -> Self {
        let mut hints = Self::default();
        hints.module(module);
        hints
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            legacy: self.legacy || other.legacy,
            later: self.later || other.later,
            list_or_map_call: self.list_or_map_call || other.list_or_map_call,
        }
    }

    fn module(&mut self, module: &Module) {
        self.legacy |=
            module.variables.iter().any(|variable| variable.ty.as_ref().and_then(Expr::as_str).is_some());
        for resource in &module.resources {
            self.legacy |= !resource.depends_on.is_empty();
            self.body(&resource.body);
            resource.provisioners.iter().for_each(|provisioner| self.body(&provisioner.body));
        }
        module.providers.iter().for_each(|provider| self.body(&provider.body));
        let arguments = module.calls.iter().flat_map(|call| &call.arguments);
        (module.locals.iter().chain(arguments).map(|attribute| &attribute.value))
            .chain(module.outputs.iter().map(|output| &output.value))
            .chain(module.resources.iter().filter_map(|resource| resource.repetition.expr()))
            .for_each(|value| self.value(value));
    }

    fn body(&mut self, body: &Body) {
        for item in &body.items {
            match item {
                Item::Attribute(attribute) => self.value(&attribute.value),
                Item::Block(block) => {
                    self.later |= block.kind.text == "dynamic" && !block.labels.is_empty();
                    self.legacy |=
                        matches!(block.kind.text.as_str(), "tags" | "triggers" | "vars" | "config");
                    self.body(&block.body);
                }
            }
        }
    }

    fn value(&mut self, value: &Expr) {
        value.visit(&mut |expr| match &expr.kind {
            ExprKind::Template(_) => self.legacy |= expr.lone_interpolation().is_some(),
            ExprKind::Call(call) => {
                self.later |= LATER_FUNCTIONS.contains(&call.name.text.as_str());
                self.list_or_map_call |= matches!(call.name.text.as_str(), "list" | "map");
            }
            ExprKind::Reference(reference) => {
                let name =
                    |place: usize| reference.steps.get(place).and_then(Step::attribute).map(|name| &**name);
                let is_remote_output =
                    name(0) == Some("terraform_remote_state") && name(2) == Some("outputs");
                self.later |= reference.root == "each" || is_remote_output;
            }
            _ => {}
        });
    }
}
