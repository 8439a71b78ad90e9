//! `tfstage fix --rekey`

use std::path::PathBuf;

use itertools::Itertools;
use smol_str::SmolStr;

use super::{Error, changes::Changes, shared::Loaded};
use crate::{
    diagnostic::{Finding, Rule},
    load::{self, LoadError, StateSource},
    rekey::{self, Rekeyed, Root},
    rewrite::{self, Repository},
    rules::{self, Analysis},
    state::State,
};

/// `plan` tries no more blocks than this, over the number of blocks in the root.
const EFFORT: usize = 4_000;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "New keys")]
pub(super) struct RekeyFlags {
    /// Give constant keys to each `for_each` whose keys are unknown, with `moved` blocks for what exists
    #[arg(long)]
    pub(super) rekey: bool,
    /// The state of another workspace that a backend keeps
    #[arg(long, value_name = "WORKSPACE=FILE", requires = "rekey", conflicts_with = "recursive", value_parser = named_file)]
    other_state: Vec<(SmolStr, PathBuf)>,
    /// No other workspace has anything live
    #[arg(long, requires = "rekey", conflicts_with = "other_state")]
    no_other_state: bool,
}

fn named_file(text: &str) -> Result<(SmolStr, PathBuf), String> {
    text.split_once('=')
        .map(|(name, file)| (name.into(), file.into()))
        .ok_or_else(|| "write it as staging=staging.tfstate".into())
}

impl RekeyFlags {
    /// Adds the new texts to `changes`, and says what then still blocks each root from nothing.
    pub(super) fn rekey(
        &self,
        roots: &[&Loaded],
        (repository, units): (&Repository, &[Loaded]),
        changes: &mut Changes,
    ) -> Result<(Rekeyed, Vec<Analysis>), Error> {
        let all = roots.iter().map(|it| {
            Ok(Root {
                request: &it.request,
                project: &it.project,
                states: self.states(&it.request, &it.project)?,
            })
        });
        let all: Vec<Root> = all.collect::<Result<_, Error>>()?;
        let other_reader = |path: &PathBuf| {
            let is_other = |it: &load::Project| {
                all.iter().all(|own| own.project.files.own_folder() != it.files.own_folder())
            };
            let is_source =
                |it: &load::Project| units.iter().any(|unit| unit.project.files.root == it.files.root);
            let plain = repository.readers(path).map(|it| &it.project).filter(|it| !is_source(it));
            let units = units.iter().map(|it| &it.project).filter(|it| it.code_file(path).is_some());
            units.chain(plain).find(|it| is_other(it)).map(|it| rewrite::name(&it.files))
        };
        let rekeyed = rekey::rekey(&all, &other_reader, usize::MAX)?;
        for (path, text) in &rekeyed.texts {
            let found = all.iter().find_map(|it| Some((&it.project.files, it.project.code_file(path)?)));
            found.map_or(Ok(()), |(files, file)| changes.add(files, file, text))?;
        }
        let left = all.iter().enumerate().map(|(at, root)| {
            let result = root.read(&rekeyed.texts, root.request, State::default())?;
            let mut analysis = rules::analyse(&result);
            for finding in &mut analysis.findings {
                let reason = rekeyed
                    .left
                    .iter()
                    .find(|(own, address, _)| *own == at && finding.address.as_ref() == Some(address));
                finding.notes.extend(reason.map(|(.., it)| format!("it keeps its keys, since {it}")));
            }
            analysis.findings = rewrite::placed_in(root.project, &result, analysis.findings);
            Ok(analysis)
        });
        let left = left.collect::<Result<_, Error>>()?;
        Ok((rekeyed, left))
    }

    /// New keys destroy each instance that has no `moved` block, so every state has to be in sight.
    fn states(
        &self,
        request: &load::Request,
        project: &load::Project,
    ) -> Result<Vec<(SmolStr, State)>, Error> {
        let local = &project.state_layout.local;
        let name = || rewrite::name(&project.files);
        let mut states = Vec::new();
        match &request.state {
            StateSource::None if self.other_state.is_empty() => return Ok(states),
            StateSource::Local if local.is_empty() => {
                return Err(Error::StateNotShown(name(), project.program()));
            }
            _ => states.push((project.workspace.clone(), project.state.clone())),
        }
        let is_one_of_several = project.workspace != "default"
            || project.state_layout.has_selection
            || !crate::graph::Graph::new(project).workspace_readers.is_empty();
        if local.is_empty() && is_one_of_several && self.other_state.is_empty() && !self.no_other_state {
            return Err(Error::WorkspacesNotShown(name()));
        }
        for (workspace, path) in local
            .iter()
            .filter(|(name, _)| **name != project.workspace || !matches!(request.state, StateSource::Local))
        {
            states.extend(load::read_state(&project.files, path)?.map(|it| (workspace.clone(), it)));
        }
        for (workspace, path) in &self.other_state {
            let state = load::decode(&load::read_named_file(path)?).parse();
            states.push((
                workspace.clone(),
                state.map_err(|cause| LoadError::State(path.display().to_string(), cause))?,
            ));
        }
        Ok(states)
    }
}

pub(super) fn is_blocked(finding: &Finding) -> bool {
    finding.rule == Rule::UnknownForEach && finding.is_error()
}

/// Names `--rekey` in each finding that it would clear.
pub(super) fn suggest(Loaded { request, project, .. }: &Loaded, findings: &mut [Finding]) {
    let blocks: usize = project.modules.iter().map(|it| it.config.block_count()).sum();
    if !findings.iter().any(is_blocked)
        || blocks > EFFORT
        || !project.release.takes(crate::release::Construct::Moved)
    {
        return;
    }
    let states = vec![(project.workspace.clone(), project.state.clone())];
    let rekeyed =
        rekey::rekey(&[Root { request, project, states }], &|_| None, (EFFORT / blocks.max(1)).min(8));
    let cured = rekeyed.map(|it| it.cured).unwrap_or_default().into_iter().map(|(_, it)| it).collect_vec();
    for finding in findings
        .iter_mut()
        .filter(|it| is_blocked(it) && it.address.as_ref().is_some_and(|it| cured.contains(it)))
    {
        finding
            .help
            .push("`tfstage fix --rekey` gives it constant keys, and writes the `moved` blocks".into());
    }
}
