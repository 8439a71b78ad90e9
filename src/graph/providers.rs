//! Which provider block serves a resource.

use smol_str::SmolStr;

use super::{Edge, EdgeKind, Graph, Kind, node};
use crate::{
    address::{Address, Key, ObjectId, ProviderName},
    provider::Provider,
};

impl<'p> Graph<'p> {
    pub(super) fn add_providers(&mut self) {
        let mut known = rustc_hash::FxHashMap::default();
        let providers = self.ids().map(|object| {
            let name = match self[object].kind {
                Kind::Resource(resource) => &resource.provider.name,
                Kind::Provider(block) => &block.name.name,
                _ => return (None, None),
            };
            let module = self[object].module;
            let provider = known.entry((module, name)).or_insert_with(|| self.project.provider(module, name));
            (*provider, self.dependency(object, EdgeKind::Provider))
        });
        self.providers = providers.collect();
    }

    /// The provider of a resource or of a provider block.
    pub(crate) fn provider_of(&self, object: ObjectId) -> Option<&'p Provider> {
        self.providers[object.index()].0
    }

    pub(crate) fn provider_block_of(&self, resource: ObjectId) -> Option<ObjectId> {
        self.providers[resource.index()].1
    }

    /// `None` where the provider has no block, and so depends on nothing.
    pub(super) fn provider_for(&self, module: usize, name: &ProviderName) -> Option<ObjectId> {
        let own = self.find_provider(module, name);
        let is_configured =
            |block: &ObjectId| matches!(self[*block].kind, Kind::Provider(it) if !it.body.items.is_empty());
        let Some(call) = self.call_of(module).filter(|_| !own.as_ref().is_some_and(is_configured)) else {
            return own;
        };
        let Kind::Call(config, _) = self[call].kind else { return own };
        let passed = config.providers.iter().flatten().find(|(inner, _)| inner == name);
        match passed {
            Some((_, outer)) => self.provider_for(self[call].module, outer),
            None if self.project.release.chains_provider_blocks() && own.is_some() => own,
            None => self.provider_for(self[call].module, name),
        }
    }

    /// For a resource with no block: the innermost call that is left, and the provider.
    pub(crate) fn around_orphan(&self, orphan: &Address) -> impl Iterator<Item = ObjectId> + use<> {
        let inside = |module: &mut usize, (name, _): &(SmolStr, Key)| {
            *module = self.child_of(self.find_call(*module, name)?)?;
            Some(*module)
        };
        let module = orphan.module.steps().iter().scan(0, inside).last().unwrap_or(0);
        let provider = orphan.resource.as_ref().and_then(|(resource, _)| {
            let name = resource.kind.split('_').next()?.into();
            self.provider_for(module, &ProviderName { name, alias: None })
        });
        self.call_of(module).into_iter().chain(provider)
    }

    /// In 0.11 a module's own provider block waits for the root's of the same name, if that is used.
    pub(super) fn order_providers(&mut self) {
        if !self.project.release.chains_provider_blocks() {
            return;
        }
        for object in self.ids().filter(|&object| self[object].module != 0).collect::<Vec<_>>() {
            if let Kind::Provider(provider) = self[object].kind
                && let Some(root) = self.find_provider(0, &provider.name)
                && self.users(root).next().is_some()
            {
                let edge = Edge { kind: EdgeKind::Structure, span: provider.span };
                self.dependencies.add_edge(node(object), node(root), edge);
            }
        }
    }

    pub(crate) fn users(&self, provider: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.dependents(provider).filter(|(_, edge)| edge.kind == EdgeKind::Provider).map(|(user, _)| user)
    }
}
