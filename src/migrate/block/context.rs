//! What kind of body an item stands in, and what that makes of the item.

use std::borrow::Cow;

use itertools::Itertools;

use crate::{
    address::{Mode, ObjectId, ResourceName},
    config::Variable,
    diagnostic::{Finding, Rule, Severity},
    migrate::{
        expression::{body_of, elements_of},
        names,
        rewriter::Rewriter,
    },
    provider::{Nested, NestedSyntax, Schema},
    syntax::{Block, Item, text::is_identifier},
};

/// With no schema, blocks of these names are taken for maps.
const USUAL_MAPS: [&str; 12] = [
    "annotations",
    "config",
    "data",
    "defaults",
    "environment_variables",
    "inputs",
    "keepers",
    "labels",
    "query",
    "tags",
    "triggers",
    "vars",
];

#[derive(Clone, Copy)]
pub(in crate::migrate) enum Context<'a> {
    Top,
    /// A variable file.
    Values,
    Settings,
    Backend,
    Variable(Option<&'a Variable>),
    Locals,
    Output,
    Call(Option<ObjectId>),
    Resource(Option<&'a Schema>),
    Provider(&'a str, Option<&'a Schema>),
    Provisioner(Option<&'a Schema>),
    Lifecycle(Option<&'a Schema>),
    /// Whether another `connection` block gives it a host.
    Connection(bool),
    Nested(Option<&'a Schema>),
}

pub(super) enum Role<'a> {
    /// A block of the language.
    Block,
    /// Blocks of a provider.
    Blocks(Option<&'a Nested>),
    Value,
    Dropped,
}

impl<'a> Context<'a> {
    pub(super) fn schema(self) -> Option<&'a Schema> {
        match self {
            Self::Resource(schema)
            | Self::Provider(_, schema)
            | Self::Provisioner(schema)
            | Self::Nested(schema) => schema,
            _ => None,
        }
    }
}

impl Rewriter<'_> {
    pub(super) fn role<'c>(&self, context: Context<'c>, item: &Item) -> Role<'c> {
        use Context::{Backend, Nested, Provider, Provisioner, Resource, Settings, Top};
        let name = item.name();
        let is_braces = match item {
            Item::Block(_) => true,
            Item::Attribute(attribute) => body_of(&attribute.value).is_some(),
        };
        match (context, name.text.as_str()) {
            (Top, "atlas") => {
                let help = "the `remote` backend does its work";
                self.note(
                    Rule::RemovedFeature,
                    name.span,
                    "0.12 has no `atlas` block, so it is dropped",
                    help,
                );
                Role::Dropped
            }
            (Resource(_), "lifecycle")
                if self.owner.get().is_some_and(|it| self.graph[it].is(Mode::Data)) =>
            {
                Role::Dropped
            }
            (Top, _)
            | (Settings, "backend" | "required_providers")
            | (Backend, "workspaces")
            | (Resource(_), "connection" | "lifecycle" | "provisioner")
            | (Provisioner(_), "connection")
                if is_braces =>
            {
                Role::Block
            }
            (Resource(_) | Provider(..) | Provisioner(_) | Nested(_), name) => {
                match context.schema().and_then(|schema| schema.field(name)) {
                    Some(spec) => match &spec.nested {
                        Some(nested) if nested.syntax != NestedSyntax::Attribute => {
                            Role::Blocks(Some(nested))
                        }
                        _ => Role::Value,
                    },
                    None => self.guessed_role(context, item, is_braces),
                }
            }
            _ => Role::Value,
        }
    }

    fn guessed_role(&self, context: Context, item: &Item, is_braces: bool) -> Role<'static> {
        let name = item.name().text.as_str();
        let is_meta = matches!(
            (context, name),
            (Context::Resource(_), "count" | "depends_on" | "provider" | "timeouts")
                | (Context::Provider(..), "alias" | "version")
                | (Context::Provisioner(_), "on_failure" | "when")
        );
        if !is_meta && context.schema().is_some_and(|schema| !schema.open) {
            let message =
                format!("the provider's release for 0.12 has no `{name}` here, as far as tfstage knows");
            let help = "see the provider's upgrade guide, or pass the schema of your release with --schema";
            self.warn(Rule::ProviderVersion, item.name().span, message, help);
        }
        let looks_like_blocks = match item {
            Item::Block(block) => block.body.items.iter().all(|it| is_identifier(&it.name().text)),
            Item::Attribute(it) if is_braces => it.name.text == "timeouts",
            Item::Attribute(it) => elements_of(&it.value).iter().any(|element| body_of(element).is_some()),
        };
        if looks_like_blocks && !USUAL_MAPS.contains(&name) { Role::Blocks(None) } else { Role::Value }
    }

    /// Runs `rewrite` on the body of a block of the language.
    pub(super) fn inside<T>(&self, block: &Block, outer: Context, rewrite: impl FnOnce(Context) -> T) -> T {
        let label = block.labels.first().map_or("", |label| label.text.as_str());
        match (block.kind.text.as_str(), outer) {
            ("resource" | "data", _) => {
                let owner = self.graph.find_resource(self.module, &resource_name(block));
                let schema = owner.and_then(|owner| self.schema_of(owner));
                self.owner.set(owner);
                self.check_known(block, schema.is_some());
                let result = rewrite(Context::Resource(schema.as_deref()));
                self.owner.set(None);
                result
            }
            ("provider", _) => {
                let schema = self
                    .graph
                    .project
                    .provider(self.module, label)
                    .and_then(crate::provider::Provider::settings);
                rewrite(Context::Provider(label, schema.as_deref()))
            }
            ("provisioner", _) => {
                let schema = self.graph.project.providers.provisioner(label);
                self.check_known(block, schema.is_some());
                rewrite(Context::Provisioner(schema.as_deref()))
            }
            ("variable", _) => {
                let variable = self.config().variables.iter().find(|variable| variable.name == label);
                self.constantly(|| rewrite(Context::Variable(variable)))
            }
            ("terraform", _) => self.constantly(|| rewrite(Context::Settings)),
            ("backend" | "workspaces" | "required_providers", _) => rewrite(Context::Backend),
            ("module", _) => rewrite(Context::Call(self.graph.find_call(self.module, label))),
            ("output", _) => rewrite(Context::Output),
            ("lifecycle", _) => rewrite(Context::Lifecycle(outer.schema())),
            ("connection", Context::Provisioner(_)) => {
                rewrite(Context::Connection(self.has_own_connection()))
            }
            ("connection", _) => rewrite(Context::Connection(false)),
            _ => rewrite(Context::Locals),
        }
    }

    fn check_known(&self, block: &Block, is_known: bool) {
        let Some(kind) = block.labels.first().filter(|_| !is_known) else { return };
        let message = format!(
            "tfstage has no facts on {}, so it guessed which arguments are blocks or booleans",
            kind.text
        );
        let help =
            "`terraform validate` on 0.12 shows a wrong guess; --schema takes the provider's own facts";
        let finding = Finding::new(Rule::UnknownSchema, Severity::Warning, message).at(kind.span).help(help);
        let provider = kind.text.split('_').next().unwrap_or_default();
        self.report(Finding { hinge: Some(format!("the schema of {provider}")), ..finding });
    }

    /// With each name as 0.12 takes it.
    pub(super) fn labels<'b>(&self, block: &'b Block, outer: Context) -> Vec<Cow<'b, str>> {
        let mut labels = block.labels.iter().map(|label| Cow::from(label.text.as_str())).collect_vec();
        let (Context::Top, Some(first)) = (outer, block.labels.first()) else { return labels };
        let (config, old) = (self.config(), first.text.as_str());
        let (new, at, advice) = match block.kind.text.as_str() {
            "variable" => {
                (names::variable(config, old), 0, "use the new name in -var, TF_VAR_ and other callers")
            }
            "output" => (names::output(config, old), 0, "use the new name wherever else this output is read"),
            "module" => {
                (names::call(config, old), 0, "where it has a state, run the `state mv` among the commands")
            }
            "provider" => (old.into(), 0, ""),
            "resource" | "data" if labels.len() == 2 => {
                let ResourceName { mode, kind, name } = resource_name(block);
                let advice = if mode == Mode::Data {
                    "its uses follow"
                } else {
                    "where it has a state, run the `state mv` among the commands"
                };
                (names::resource(config, mode, &kind, &name).name.to_string().into(), 1, advice)
            }
            _ => return labels,
        };
        // 0.11 passes over any further labels.
        labels.truncate(at + 1);
        if labels[at] != new {
            let message = format!("0.12 does not take the name `{}`, so it becomes `{new}`", labels[at]);
            self.note(Rule::Renamed, block.labels[at].span, message, advice);
            labels[at] = new;
        }
        labels
    }
}

fn resource_name(block: &Block) -> ResourceName {
    let label = |at: usize| block.labels.get(at).map(|label| label.text.clone()).unwrap_or_default();
    let mode = if block.kind.text == "data" { Mode::Data } else { Mode::Managed };
    ResourceName { mode, kind: label(0), name: label(1) }
}
