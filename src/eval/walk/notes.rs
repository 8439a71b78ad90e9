//! What a walk meets, beside the values.

use std::sync::Arc;

use super::manifest::Manifest;
use crate::{
    address::ObjectId,
    eval::{Blocker, Failure},
    syntax::Expr,
};

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) blockers: Vec<Blocker>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) templates: Vec<RenderedTemplate>,
    /// The data sources that refresh has read with arguments which the plan changes.
    pub(crate) outdated_reads: Vec<ObjectId>,
    pub(super) manifests: Vec<Manifest>,
}

impl Notes {
    pub(super) fn append(&mut self, mut other: Self) {
        self.blockers.append(&mut other.blockers);
        self.failures.append(&mut other.failures);
        self.templates.append(&mut other.templates);
        self.outdated_reads.append(&mut other.outdated_reads);
        self.manifests.append(&mut other.manifests);
    }
}

pub(crate) struct RenderedTemplate {
    pub(crate) object: ObjectId,
    pub(crate) template: Arc<Expr>,
}
