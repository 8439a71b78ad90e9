//! A root as the target will read it, with all that the steps of its upgrade depend on.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{
    Marking, Origin,
    draft::Draft,
    drafts::Drafts,
    requirements::{as_target_names, names_in, source_of},
};
use crate::{
    address::Mode,
    eval::{EvalContext, Run},
    graph::Graph,
    load::{self, LoadError, Project, Request},
    release::Release,
    rewrite::Texts,
};

pub(crate) struct Arrival {
    pub(crate) origin: Origin,
    /// The root as the old release reads it now.
    pub(crate) before: Project,
    pub(crate) request: Request,
    pub(crate) after: Project,
    /// The source address of each provider, by the name that it had before 0.13.
    pub(crate) sources: BTreeMap<SmolStr, String>,
    pub(crate) markings: Vec<Marking>,
    /// More may become sensitive than we can see.
    pub(crate) has_unknown_secrets: bool,
    /// Whether a plan is empty once all is applied, on the old release and on the target. `timestamp()` prevents it.
    pub(crate) settles: [bool; 2],
    /// `init` was given settings of the backend, or may have been.
    pub(crate) has_backend_config: bool,
    /// A `.terraform-version` that is to name a release of OpenTofu.
    pub(crate) misnamed_version_file: Option<std::path::PathBuf>,
}

impl Arrival {
    pub(super) fn new(draft: &Draft, drafts: &Drafts) -> Result<Self, LoadError> {
        let (origin, target) = (draft.origin, drafts.target);
        let after = draft.read(&draft.request, target, &drafts.texts)?;
        let graph = Graph::new(&after);
        let before = if origin.release.needs_migration() { Release::V0_11 } else { origin.release };
        let before = draft.read(
            &Request { is_half_migrated: true, ..draft.request.clone() },
            before,
            &Texts::default(),
        )?;
        let before = Project { state: draft.original.state.clone(), ..before };
        let named = after.modules.iter().flat_map(|it| names_in(&it.config)).map(|(name, _)| name);
        let source = |name: &SmolStr| {
            Some((name.clone(), as_target_names(&source_of(&after, name, Release::V0_12)?, target)))
        };
        let lacks_schema = |it| {
            graph[it].resource().is_some_and(|resource| after.schema(graph[it].module, resource).is_none())
        };
        let gains_marks = !origin.release.marks_sensitive_attributes() || origin.code.has_lock_file();
        let misnamed = load::terraform_version_file(&after.files.root).filter(|(path, pinned)| {
            target.is_opentofu()
                && (drafts.changes.contains_key(&load::Vfs::key(path)) || *pinned == target.number())
        });
        Ok(Self {
            origin,
            sources: named.filter_map(source).collect(),
            markings: if gains_marks { Marking::all_in(&graph) } else { Vec::new() },
            has_unknown_secrets: gains_marks
                && graph.ids().any(|it| lacks_schema(it) || graph.is_uninstalled(it)),
            settles: [settles(&Graph::new(&before)), settles(&graph)],
            has_backend_config: !super::backend_config(&after)?.is_empty(),
            misnamed_version_file: misnamed.map(|(path, _)| after.files.shown_path(&path)),
            request: Request { release: Some(target), ..draft.request.clone() },
            before,
            after,
        })
    }
}

impl Arrival {
    /// Whether the file with this real path is among its code.
    pub(crate) fn reads(&self, path: &std::path::Path) -> bool {
        self.after.code_file(path).is_some()
    }
}

fn settles(graph: &Graph) -> bool {
    let context = EvalContext::new(graph);
    if context.restless().is_empty() {
        return true;
    }
    let plan = Run::settled(&context).plan;
    !graph.ids().any(|it| (graph[it].is(Mode::Managed) || graph[it].is(Mode::Data)) && plan.has_change(it))
        && !graph
            .descendants(context.restless().iter().filter(|&it| graph[it].resource().is_none()))
            .iter()
            .any(|it| graph[it].is_output() && graph[it].module == 0)
}
