//! The upgrade to a 1.x or OpenTofu as steps. They need only the old release and the target, and change no object.
//!
//! Each is chosen from what the states and the backups show, so a run midway gives those that are left.

use itertools::Itertools;

use super::{
    Call, Command, Invocation, Phase, Step, Word,
    backups::Backups,
    variables::Reader,
    workspaces::{Seen, Workspace},
};
use crate::{
    address::Address,
    migrate::{Arrival, Marking, Upgrade},
    provider,
    release::Release,
};

/// How far the code has come.
pub(crate) struct Progress {
    /// The root has edits, which this run has made if it `is_written`.
    pub(crate) has_edits: bool,
    pub(crate) is_written: bool,
    /// What exits 2 while a warning is left, and writes nothing.
    pub(crate) gate: Option<Step>,
}

pub(crate) struct DirectUpgrade<'a> {
    pub(crate) old: Invocation<'a>,
    pub(crate) new: Invocation<'a>,
    pub(crate) arrival: &'a Arrival,
    pub(crate) upgrade: &'a Upgrade,
    pub(crate) progress: Progress,
}

impl DirectUpgrade<'_> {
    /// Before the rewrite, and after it. Empty where nothing is left.
    pub(crate) fn phases(&self) -> Vec<Phase> {
        let (backups, target) = (Backups::of(self.new.project), self.new.project.release);
        let from = self.from(&backups);
        let is_left = |it: &Workspace| match &it.seen {
            Seen::State(state) => {
                !state.is_by(target)
                    || self.needs_refresh(it)
                    || !self.pending(it).is_empty()
                    || !state.format.legacy_providers.is_empty()
            }
            Seen::Unknown => backups.release.is_some(),
        };
        if !self.progress.has_edits
            && !self.new.workspaces().iter().any(|it| !self.is_initialised() || is_left(it))
        {
            return Vec::new();
        }
        let old = self.old.project.release;
        let heading = match (self.runs_old_release(&backups), self.progress.is_written) {
            (false, _) => "Before anything changes a state".into(),
            (_, true) => format!("With {}, in a checkout from before the rewrite", old.title()),
            (_, false) => format!("With {}", old.title()),
        };
        vec![
            Phase { heading, release: old, steps: self.before(&backups, from) },
            Phase {
                heading: format!("With {}", target.title()),
                release: target,
                steps: self.after(&backups, from),
            },
        ]
    }

    /// The oldest release that may have written a state of this root.
    fn from(&self, backups: &Backups) -> Release {
        let origin = self.arrival.origin.release;
        let is_unknown = origin.has_lock_file() && !self.progress.has_edits && !self.is_initialised();
        backups.release.unwrap_or(if is_unknown { Release::V0_11 } else { origin })
    }

    fn is_initialised(&self) -> bool {
        self.new.project.lock_file().is_some()
    }

    /// It cannot read the new code, so after a write only what nothing else can do is left to it.
    fn runs_old_release(&self, backups: &Backups) -> bool {
        let Progress { has_edits, is_written, .. } = self.progress;
        let is_needed = || {
            self.old.workspaces().iter().any(|it| match &it.seen {
                Seen::Unknown => backups.release.is_none(),
                Seen::State(state) => !it.invocation.moves(self.upgrade, Some(state)).is_empty(),
            })
        };
        has_edits && (!is_written || is_needed())
    }

    fn before(&self, backups: &Backups, from: Release) -> Vec<Step> {
        let (old, runs_old) = (&self.old, self.runs_old_release(backups));
        // A move that is made already would show as a change.
        let is_checked = runs_old && (self.upgrade.moves.is_empty() || backups.release.is_none());
        let mut steps = old.in_each_workspace(|it| {
            Vec::from_iter(is_checked.then(|| empty_plan(it, self.arrival.settles[0])))
        });
        let saved = old.in_each_workspace(|it| {
            let copy = match (&it.seen, &it.file) {
                (Seen::State(state), _) if state.is_by(self.new.project.release) || backups.hold(state) => {
                    None
                }
                (Seen::State(_), Some(file)) if !runs_old => Some(Call::of(&["cat", "--", file])),
                _ => runs_old.then(|| it.invocation.pull()),
            };
            Vec::from_iter(copy.map(|copy| {
                Step::new(
                    vec![it.invocation.back_up(copy, from)],
                    Some("the old release cannot read a state that the new one has written"),
                )
            }))
        });
        steps.extend((!saved.is_empty()).then(|| old.backup_folder(from)).into_iter().chain(saved));
        let moves = old.in_each_workspace(|it| {
            let moves = it.invocation.moves(self.upgrade, it.seen.state()).into_iter().filter(|_| runs_old);
            moves.map(|it| Step::new(vec![it], None)).collect()
        });
        steps.extend(self.progress.gate.clone().filter(|_| !moves.is_empty()));
        steps.extend(moves);
        steps
    }

    fn after(&self, backups: &Backups, from: Release) -> Vec<Step> {
        let (new, project) = (&self.new, self.new.project);
        let run = |words: &[&str]| new.terraform(words.iter().map(|&it| it.into()));
        let step = |call, reason| Step::new(vec![Command::Run(call)], reason);
        let replaced = new.in_each_workspace(|it| self.provider_addresses(it, from));
        let lacks_backup = backups.release.is_none() && !self.runs_old_release(backups);
        let saved = new.in_each_workspace(|it| {
            let is_needed = lacks_backup
                && it.file.is_none()
                && it.seen.state().is_none_or(|it| !it.is_by(project.release));
            let copy = is_needed.then(|| it.invocation.back_up(it.invocation.pull(), from));
            Vec::from_iter(copy.map(|it| {
                Step::new(
                    vec![it],
                    Some("the old release cannot read this copy, so also keep the backend's own"),
                )
            }))
        });
        let has_backend = !matches!(new.backend(), "local" | "cloud");
        let mut reconfigure =
            new.terraform(["init".into(), Word::Flag("-input", "false".into()), "-reconfigure".into()]);
        if self.arrival.has_backend_config {
            reconfigure.words.push(Word::Flag("-backend-config", "/dev/stdin".into()));
            reconfigure.input = Some(Box::new(new.backend_config()));
        }
        let renamed = self.arrival.misnamed_version_file.iter().map(|path| {
            let [old, new] =
                [path.clone(), path.with_file_name(".opentofu-version")].map(|it| it.display().to_string());
            step(Call::of(&["mv", "--", &old, &new]), Some("where the version managers of OpenTofu look"))
        });
        let mut steps = renamed.collect_vec();
        if !replaced.is_empty() && !project.modules[0].config.calls.is_empty() {
            steps.push(step(run(&["get"]), None));
        }
        if has_backend && replaced.is_empty() {
            steps.push(step(reconfigure, None));
        } else if has_backend {
            let reason = "sets up the backend, and then fails on the old provider addresses";
            steps.push(Step::new(vec![Command::RunOr(reconfigure, run(&["providers"]))], Some(reason)));
        }
        steps.extend((!saved.is_empty()).then(|| new.backup_folder(from)).into_iter().chain(saved));
        let is_initialised = has_backend && replaced.is_empty();
        steps.extend(replaced.into_iter().chain((!is_initialised).then(|| step(run(&["init"]), None))));
        steps.extend(new.in_each_workspace(|it| {
            let refresh = it.invocation.checked(Reader::Apply, &["-refresh-only".into()]);
            let refresh = Step::new(refresh, Some("writes the state in its new form, and changes no object"));
            // `state replace-provider` names the new release in the state, and leaves the rest in its old form.
            let needs_refresh = !self.is_initialised()
                || self.needs_refresh(it)
                || it.seen.state().is_none_or(|it| !it.is_by(project.release));
            let steps = needs_refresh.then_some(refresh).into_iter().chain(self.marking(it, from));
            steps.chain([empty_plan(it, self.arrival.settles[1])]).map(|step| it.if_applied(step)).collect()
        }));
        steps
    }

    fn provider_addresses(&self, workspace: &Workspace, from: Release) -> Vec<Step> {
        let sources = &self.arrival.sources;
        let names = match workspace.seen.state() {
            Some(state) => state.format.legacy_providers.iter().collect_vec(),
            None => sources.keys().filter(|_| from.predates_provider_sources()).collect(),
        };
        // Terraform would look for the workspace's folder in the default place.
        let is_moved = self.new.project.modules[0].config.terraform.backend_text("workspace_dir").is_some();
        let backup = workspace.file.as_ref().filter(|_| is_moved).map(|file| {
            Word::Flag("-backup", workspace.invocation.seen_from_root(file.as_ref(), false) + ".backup")
        });
        let replace = |name: &smol_str::SmolStr| {
            let source = sources.get(name).cloned().or_else(|| provider::source_of(name));
            let source = source.unwrap_or_else(|| format!("hashicorp/{name}"));
            let words = ["state", "replace-provider", "-auto-approve"].map(Word::from).into_iter();
            let words = words.chain(workspace.invocation.state_flag("-state")).chain(backup.clone());
            let call = workspace
                .invocation
                .terraform(words.chain(["--", &format!("-/{name}"), &source].map(Word::from)));
            Command::Run(call)
        };
        // Each step of a state that we cannot see starts with a look at it.
        let commands = names.into_iter().map(replace).collect_vec();
        let size = if workspace.seen.state().is_some() { 1 } else { commands.len().max(1) };
        commands.chunks(size).map(|it| workspace.if_applied(Step::new(it.into(), None))).collect()
    }

    /// 0.11 holds every output as text and no lone instance under an index, and an output may lack its mark.
    fn needs_refresh(&self, workspace: &Workspace) -> bool {
        let outputs = &self.new.project.modules[0].config.outputs;
        workspace.seen.state().is_none_or(|state| {
            state.format.is_flat
                || outputs
                    .iter()
                    .any(|it| it.marks.sensitive && state.format.plain_outputs.contains(&it.name))
        })
    }

    fn pending(&self, workspace: &Workspace) -> Vec<&Marking> {
        let markings = self.arrival.markings.iter();
        markings.filter(|it| workspace.seen.state().is_none_or(|state| it.is_pending(state))).collect()
    }

    fn marking(&self, workspace: &Workspace, from: Release) -> Vec<Step> {
        let pending = self.pending(workspace);
        let stages = pending.iter().filter_map(|it| Some((it.stage?, &it.targets))).into_group_map();
        let targeted = stages.into_iter().sorted_by_key(|(stage, _)| *stage).map(|(_, targets)| {
            let reason =
                "only marks arguments as sensitive; in a plain apply that would put off a data source";
            (targets.into_iter().flatten().unique().collect_vec(), reason)
        });
        let may_have_more = self.arrival.has_unknown_secrets && !from.marks_sensitive_attributes();
        // Where every plan has a change, the next ordinary apply takes these along.
        let plain = (self.arrival.settles[1]
            && (may_have_more || pending.iter().any(|it| it.stage.is_none())))
        .then(|| (Vec::new(), "only marks arguments as sensitive"));
        let apply = |(targets, reason): (Vec<&Address>, _)| {
            Step::new(workspace.invocation.apply_of_no_change(&targets, from), Some(reason))
        };
        targeted.chain(plain).map(apply).collect()
    }
}

fn empty_plan(workspace: &Workspace, settles: bool) -> Step {
    let flags = Vec::from_iter(settles.then(|| "-detailed-exitcode".into()));
    let reason =
        if settles { "stops unless it is empty" } else { "should show only what changes in every run" };
    workspace.if_applied(Step::new(workspace.invocation.checked(Reader::Plan, &flags), Some(reason)))
}

impl Invocation<'_> {
    /// A change may have been pending, so the plan is saved and looked at first.
    fn apply_of_no_change(&self, targets: &[&Address], from: Release) -> Vec<Command> {
        let folder = crate::migrate::backup_folder(from);
        let file = format!("{folder}/sensitive.tfplan");
        let flags = targets.iter().map(|it| Word::Flag("-target", it.to_string()));
        let plan = self.checked(Reader::Plan, &flags.chain([Word::Flag("-out", file.clone())]).collect_vec());
        let shown = self.terraform(["show", "-json", &file].map(Word::from));
        let rest = [
            Command::Run(Call { input: Some(Box::new(shown)), ..Call::of(&["tfstage", "verify-plan"]) }),
            Command::Confirm("Apply it? Only yes is accepted: ".into()),
            Command::Run(self.apply_saved(file.clone())),
            Command::Run(Call::of(&["rm", "--", &self.in_root(&file)])),
        ];
        [Command::MakeIgnoredFolder(self.in_root(&folder))].into_iter().chain(plan).chain(rest).collect()
    }

    fn backend_config(&self) -> Call {
        let mut call = Call::of(&["tfstage", "backend-config"]);
        call.words.extend(self.folder().map(Word::Text));
        call.words.push(Word::Flag("--terraform", self.project.release.to_string()));
        Call { environment: self.data_folder().collect(), ..call }
    }
}
