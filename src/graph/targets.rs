//! The objects that an address names.

use super::{Graph, Kind, Objects};
use crate::address::{Address, ObjectId};

impl Graph<'_> {
    /// A resource, or all of a module. For what lies in a module that is not installed, that module.
    pub(crate) fn named(&self, address: &Address) -> Option<ObjectId> {
        let (mut module, mut whole) = (0, None);
        for (name, _) in address.module.steps() {
            let call = self.find_call(module, name)?;
            whole = Some(Self::whole_of(call));
            let Some(child) = self.child_of(call) else { return whole };
            module = child;
        }
        address.resource.as_ref().map_or(whole, |(name, _)| self.find_resource(module, name))
    }

    /// Whether a run with targets evaluates it once they hold every resource above it.
    pub(crate) fn outlasts_targets(&self, object: ObjectId) -> bool {
        match self[object].kind {
            Kind::Output(_) => self[object].module == 0,
            Kind::Variable(variable, _) => {
                !variable.validations.is_empty() && self.project.release.stages_validate_variables()
            }
            _ => false,
        }
    }

    /// What the user's own targets pull in, if there are any.
    pub(crate) fn targeted(&self) -> Option<Objects> {
        let targets = &self.project.options.targets;
        (!targets.is_empty()).then(|| self.pulled_in(targets.iter().filter_map(|it| self.named(it))))
    }
}
