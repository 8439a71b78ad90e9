//! The blocks of later releases that declare no value: `moved`, `removed`, `import` and `check`.

use rustc_hash::FxHashMap;

use super::{Decoder, Import, Module, Move, Resource, body::header, references::address};
use crate::{
    address::{Address, Mode},
    syntax::Block,
};

impl Decoder<'_> {
    pub(super) fn moved(&mut self, mut block: Block) -> Option<Move> {
        let (from, to) = (self.take_address(&mut block, "from"), self.take_address(&mut block, "to"));
        self.finish(&block.body, &[], "in `moved`");
        Some(Move { span: header(&block), from: from?, to: to? })
    }

    /// The address of a `removed` block, unless it destroys its objects.
    pub(super) fn forgotten(&mut self, mut block: Block) -> Option<Address> {
        let from = self.take_address(&mut block, "from");
        let mut lifecycle = self.take_blocks(&mut block.body, "lifecycle").into_iter();
        let destroys = lifecycle.find_map(|mut it| self.take_flag(&mut it.body, "destroy", true));
        self.finish(&block.body, &["connection", "provisioner"], "in `removed`");
        from.filter(|_| !destroys.unwrap_or(self.release.removed_destroys_by_default()))
    }

    pub(super) fn import(&mut self, mut block: Block) -> Option<Import> {
        let to = self.take_required(&mut block, "to").and_then(|to| self.required_dependency(to));
        let identity = self.take(&mut block.body, "identity");
        let id = match identity {
            None => self.take_required(&mut block, "id"),
            Some(_) => self.take(&mut block.body, "id").or(identity),
        };
        let for_each = self.take(&mut block.body, "for_each");
        self.finish(&block.body, &["provider"], "in `import`");
        Some(Import { span: header(&block), to: to?, id: id?, for_each })
    }

    pub(super) fn check(&mut self, mut block: Block, module: &mut Module) {
        for data in self.take_blocks(&mut block.body, "data") {
            let resource = self.resource(data, Mode::Data);
            module.resources.extend(resource.map(|resource| Resource { in_check: true, ..resource }));
        }
        self.finish(&block.body, &["assert"], "in `check`");
    }

    /// A data source in a `check` block shares its names with those outside.
    pub(super) fn drop_repeated_data_sources(&mut self, module: &mut Module) {
        let mut seen = FxHashMap::default();
        module.resources.retain(|resource| {
            let first = seen.insert(resource.name.clone(), resource.span);
            first.inspect(|&first| self.repeated(&resource.name.to_string(), resource.span, first)).is_none()
        });
    }

    fn take_address(&mut self, block: &mut Block, name: &str) -> Option<Address> {
        let value = self.take_required(block, name)?;
        let span = value.span;
        let address = address(value);
        if address.is_none() {
            self.refuse(span, format!("`{name}` must be the address of a resource or a module"));
        }
        address
    }
}
