//! Resources, data sources and providers.

use smol_str::{SmolStr, ToSmolStr};

use super::{
    Decoder, Lifecycle, Provider, Provisioner, Repetition, Resource,
    body::header,
    references::{into_elements, reference},
};
use crate::{
    address::{Key, Mode, ProviderName, ResourceName},
    syntax::{Block, Body, Expr, ExprKind, Step},
};

impl Decoder<'_> {
    pub(super) fn resource(&mut self, block: Block, mode: Mode) -> Option<Resource> {
        let span = header(&block);
        let Block { mut labels, mut body, .. } = block;
        let (name, kind) = (labels.pop()?.text, labels.pop()?.text);
        let provider =
            self.take(&mut body, "provider").filter(|name| name.as_str().is_none_or(|name| !name.is_empty()));
        let provider = provider.and_then(|name| self.provider_name(name)).unwrap_or_else(|| ProviderName {
            name: kind.split('_').next().unwrap_or_default().into(),
            alias: None,
        });
        let depends_on = self.take(&mut body, "depends_on");
        let (lifecycle, enabled) = self.lifecycle(&mut body);
        let (connection, provisioners) = if mode == Mode::Managed {
            let blocks = self.take_blocks(&mut body, "provisioner").into_iter();
            (self.connection(&mut body), blocks.filter_map(|block| self.provisioner(block)).collect())
        } else {
            (None, Vec::new())
        };
        Some(Resource {
            name: ResourceName { mode, kind, name },
            span,
            repetition: self.repetition(&mut body, enabled),
            provider,
            depends_on: self.dependencies(depends_on),
            body: self.remainder(body),
            lifecycle,
            connection,
            provisioners,
            in_check: false,
        })
    }

    pub(super) fn provider(&mut self, block: Block) -> Option<Provider> {
        let span = header(&block);
        let Block { mut labels, mut body, .. } = block;
        let version = self.take(&mut body, "version").and_then(|it| it.as_str().cloned());
        let alias = self.take(&mut body, "alias").and_then(|alias| self.literal_text(&alias));
        let name = ProviderName { name: labels.pop()?.text, alias: alias.filter(|alias| !alias.is_empty()) };
        let for_each = if self.release.has_for_each() { self.take(&mut body, "for_each") } else { None };
        Some(Provider { name, span, version, for_each, body: self.remainder(body) })
    }

    pub(super) fn repetition(&mut self, body: &mut Body, enabled: Option<Expr>) -> Repetition {
        let count = self.take(body, "count");
        let for_each = self.take(body, "for_each");
        if !self.release.has_for_each() {
            if let Some(for_each) = for_each {
                self.refuse(for_each.span, "Terraform 0.11 has no `for_each`");
            }
            let is_readable = |count: &Expr| {
                matches!(count.kind, ExprKind::Integer(_) | ExprKind::String(_) | ExprKind::Template(_))
            };
            if let Some(count) = count.as_ref().filter(|count| !is_readable(count)) {
                self.refuse(count.span, "`count` must be a whole number");
            }
            return count.map_or(Repetition::Single, Repetition::Count);
        }
        let given = [
            count.map(Repetition::Count),
            for_each.map(Repetition::ForEach),
            enabled.map(Repetition::Enabled),
        ];
        let mut given = given.into_iter().flatten();
        let first = given.next().unwrap_or_default();
        if let Some(second) = given.next().as_ref().and_then(Repetition::expr) {
            self.refuse(second.span, "a block takes only one of `count`, `for_each` and `enabled`");
        }
        first
    }

    /// The `lifecycle` block of `owner`, and its `enabled`.
    pub(super) fn lifecycle(&mut self, owner: &mut Body) -> (Lifecycle, Option<Expr>) {
        let mut blocks = self.take_blocks(owner, "lifecycle").into_iter();
        let Some(Block { kind, mut body, .. }) = blocks.next() else { return Default::default() };
        if let Some(second) = blocks.next() {
            self.repeated("`lifecycle`", second.kind.span, kind.span);
        }
        body = self.remainder(body);
        let ignored = self.take(&mut body, "ignore_changes");
        let mut lifecycle = Lifecycle {
            create_before_destroy: self.take_flag(&mut body, "create_before_destroy", true) == Some(true),
            prevent_destroy: self.take_flag(&mut body, "prevent_destroy", false) == Some(true),
            ignore_changes: ignored.map(|ignored| self.ignored_paths(ignored)).unwrap_or_default(),
            ..Lifecycle::default()
        };
        let mut enabled = None;
        if !self.release.has_first_block_schemas() {
            enabled = self.take(&mut body, "enabled");
            lifecycle.forgets = self.take_flag(&mut body, "destroy", true) == Some(false);
            for mut trigger in self.take_blocks(&mut body, "action_trigger") {
                lifecycle
                    .actions
                    .extend(self.take(&mut trigger.body, "actions").into_iter().flat_map(into_elements));
            }
            let triggers = self.take(&mut body, "replace_triggered_by");
            lifecycle.replace_triggered_by = triggers.map(into_elements).unwrap_or_default();
            lifecycle.conditions = self.take_conditions(&mut body, "precondition");
            lifecycle.conditions.extend(self.take_conditions(&mut body, "postcondition"));
        }
        self.finish(&body, &[], "in `lifecycle`");
        (lifecycle, enabled)
    }

    fn ignored_paths(&mut self, ignored: Expr) -> Vec<Vec<SmolStr>> {
        if !self.release.quotes_references() && keyword(&ignored) == Some("all") {
            return vec![Vec::new()];
        }
        let mut paths = Vec::new();
        for entry in into_elements(ignored) {
            let span = entry.span;
            let path = match entry.as_str() {
                Some(text) if text == "*" => Some(Vec::new()),
                Some(text) if self.release.quotes_references() => {
                    Some(text.split('.').map(SmolStr::from).collect())
                }
                _ if self.release.quotes_references() => None,
                _ => reference(entry).and_then(|path| {
                    [Some(path.root)].into_iter().chain(path.steps.iter().map(path_step)).collect()
                }),
            };
            if path.is_none() {
                self.refuse(span, "`ignore_changes` lists attribute names, with nothing to evaluate");
            }
            paths.extend(path);
        }
        paths
    }

    fn provisioner(&mut self, block: Block) -> Option<Provisioner> {
        let Block { kind, labels, mut body } = block;
        let Some(name) = labels.into_iter().next() else {
            self.refuse(kind.span, "this block must start `provisioner \"type\" {`");
            return None;
        };
        self.take_choice(&mut body, "on_failure", ["fail", "continue"]);
        Some(Provisioner {
            kind: name,
            on_destroy: self.take_choice(&mut body, "when", ["create", "destroy"]),
            connection: self.connection(&mut body),
            body: self.remainder(body),
        })
    }

    /// Whether the argument `name` is the second of its two keywords.
    fn take_choice(&mut self, body: &mut Body, name: &str, [first, second]: [&str; 2]) -> bool {
        let Some(value) = self.take(body, name) else { return false };
        let word = keyword(&value);
        if word != Some(first) && word != Some(second) {
            self.refuse(value.span, format!("`{name}` must be `{first}` or `{second}`"));
        }
        word == Some(second)
    }

    fn connection(&self, owner: &mut Body) -> Option<Body> {
        let first = self.take_blocks(owner, "connection").into_iter().next()?;
        Some(self.remainder(first.body))
    }
}

fn keyword(value: &Expr) -> Option<&str> {
    match &value.kind {
        ExprKind::String(word) => Some(word),
        ExprKind::Reference(reference) if reference.steps.is_empty() => Some(&reference.root),
        _ => None,
    }
}

fn path_step(step: &Step) -> Option<SmolStr> {
    step.attribute().cloned().or_else(|| match step.literal_key()? {
        Key::Index(index) => Some(index.to_smolstr()),
        Key::Name(name) => Some(name),
        Key::None | Key::Any => None,
    })
}
