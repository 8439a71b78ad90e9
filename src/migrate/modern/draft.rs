//! One root on its way to the target.

use super::Origin;
use crate::{
    diagnostic::Finding,
    load::{LoadError, Project, Request},
    release::Release,
    rewrite::{self, Texts},
    state::State,
};

pub(super) struct Draft<'a> {
    /// Its place among all roots.
    pub(super) at: usize,
    pub(super) original: &'a Project,
    pub(super) origin: Origin,
    /// With the new names of its variables.
    pub(super) request: Request,
    /// With the new names of its resources.
    pub(super) state: State,
    /// Placed in the original.
    pub(super) findings: Vec<Finding>,
}

impl Draft<'_> {
    pub(super) fn read(
        &self,
        request: &Request,
        release: Release,
        texts: &Texts,
    ) -> Result<Project, LoadError> {
        let project =
            rewrite::reread(Request { release: Some(release), ..request.clone() }, self.original, texts)?;
        Ok(Project { state: self.state.clone(), state_origin: self.original.state_origin.clone(), ..project })
    }

    /// Takes findings that are placed in `project`, which is this root with some of the new texts.
    pub(super) fn report(&mut self, project: &Project, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(rewrite::placed_in(self.original, project, findings));
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }
}
