//! `apply --recursive`, and the outputs that a unit gets from its dependencies.

use std::{collections::BTreeSet, path::Path};

use super::{Arguments, End, Runner, apply_root, pull};
use crate::{
    cli::{
        Error, Status,
        estate::{self, Estate},
        output,
        shared::{Loaded, Shared, Upstream},
    },
    estate::stored_outputs,
    load::{self, StateSource},
    report::{findings, progress},
    source::Sources,
    terragrunt::Outputs,
};

/// A root that needs an edit holds back only those after it. A failure of Terraform stops all.
pub(super) fn apply_all(arguments: &Arguments, runner: &Runner) -> Result<Status, Error> {
    let estate = Estate::below(&arguments.shared, &arguments.folder, &StateSource::Local, |_, _| ())?;
    if !estate.cycles.is_empty() {
        let cycles: Vec<_> = estate.cycles.iter().map(|it| estate::cycle(it)).collect();
        output::aside(&findings::text(&Sources::default(), &cycles, false));
        return Ok(Status::Failed);
    }
    let (shared, roots) = (arguments.shared.for_many(true), estate.roots.iter().filter(|it| !it.is_excluded));
    let (total, mut unfinished, mut status) = (roots.clone().count(), BTreeSet::new(), Status::Clean);
    for (root, number) in roots.zip(1..) {
        let awaited = root.after.iter().find(|it| unfinished.contains(it)).map(|it| estate::name(it));
        output::aside(&progress::root(&estate::name(&root.folder), [number, total], awaited.as_deref()));
        let own = match &root.result {
            _ if awaited.is_some() => Status::Findings,
            Err(error) => {
                output::failure(error);
                Status::Failed
            }
            Ok(()) => match apply_root(arguments, runner, &shared, &load::from_working_folder(&root.folder))?
            {
                End::Stopped => return Ok(Status::Failed),
                End::With(status) => status,
            },
        };
        unfinished.extend((own != Status::Clean).then_some(&root.folder));
        status = status.max(own);
    }
    Ok(status)
}

/// From the state that each dependency has now, so that no mock is stored.
pub(super) fn upstream(runner: &Runner, shared: &Shared, unit: &Loaded) -> Result<Upstream, Error> {
    let outputs = |folder: &Path| -> Result<Outputs, Error> {
        let shared = shared.for_many(true).after(Upstream::default());
        Ok(match shared.stored_outputs(folder) {
            Outputs::Unread => {
                let loaded = shared.load(&load::from_working_folder(folder), StateSource::None)?;
                stored_outputs(&loaded.project, &pull(runner, &loaded)?)
                    .map_or(Outputs::NotApplied, Outputs::Known)
            }
            seen => seen,
        })
    };
    let units = unit.dependencies.iter().map(|it| Ok((it.clone(), outputs(it)?)));
    let applied = unit.dependencies.iter().cloned().collect();
    Ok(Upstream { units: units.collect::<Result<_, Error>>()?, applied, ..Upstream::default() })
}
