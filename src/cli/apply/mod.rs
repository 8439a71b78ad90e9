//! `tfstage apply`, the only command that starts another program.

mod diagnostics;
mod estate;
mod process;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;
use itertools::Itertools;

use self::process::{Ended, Runner};
use super::{
    Error, Status,
    options::OptionFlags,
    output,
    shared::{Loaded, Shared, Upstream},
};
use crate::{
    address::Address,
    diagnostic::{Finding, Rule, Severity},
    load::{self, Options, StateSource},
    release::Release,
    report::{findings, progress, summary::summary},
    rules::{self, Analysis},
    runbook::{Audience, Invocation, Step},
    stage::{Purpose, Stage},
    state::State,
};

/// Run the stages with your own terraform or tofu, each after its plan and your yes
///
/// It plans again from the new state after each stage, and picks up where an earlier run stopped. Run
/// `init` first. Exits 0 where all is applied, 2 where an edit has to come first, and otherwise 1.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage apply
  tfstage apply envs/prod --var-file prod.tfvars --auto-approve
  tfstage apply --destroy")]
pub(super) struct Arguments {
    /// The root module
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// Apply every root below DIR, each after those that it reads
    #[arg(long, short, conflicts_with_all = ["destroy", "target", "replace"])]
    recursive: bool,
    /// Apply each stage without asking
    #[arg(long)]
    auto_approve: bool,
    #[command(flatten)]
    options: OptionFlags,
    #[command(flatten)]
    shared: Shared,
}

/// A run from its first stage to its last.
struct Session<'a> {
    folder: &'a Path,
    runner: &'a Runner,
    /// With the release of the program.
    shared: Shared,
    options: Options,
    /// The targets of each stage that has worked.
    applied: Vec<Vec<Address>>,
}

enum End {
    /// All is applied, or nothing more can be.
    With(Status),
    /// Terraform has failed, or the user has said no.
    Stopped,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let runner = Runner::new(arguments.auto_approve)?;
    if arguments.recursive {
        return estate::apply_all(arguments, &runner);
    }
    Ok(match apply_root(arguments, &runner, &arguments.shared, &arguments.folder)? {
        End::With(status) => status,
        End::Stopped => Status::Failed,
    })
}

fn apply_root(arguments: &Arguments, runner: &Runner, shared: &Shared, folder: &Path) -> Result<End, Error> {
    let guessed = shared.after(Upstream::default()).load(folder, StateSource::None)?;
    let mut shared = shared.after(estate::upstream(runner, shared, &guessed)?);
    (shared.terraform, shared.release_origin) =
        (Some(release_of(runner, &guessed)?), Some("the binary".into()));
    let mut session =
        Session { folder, runner, shared, options: arguments.options.options(), applied: Vec::new() };
    loop {
        if let Some(end) = session.round()? {
            return Ok(end);
        }
    }
}

fn pull(runner: &Runner, loaded: &Loaded) -> Result<State, Error> {
    let text = runner.output(&loaded.invocation(Audience::Program).pull())?;
    let state = if text.trim().is_empty() { Ok(State::default()) } else { text.parse() };
    Ok(state.map_err(|cause| load::LoadError::State("what `state pull` printed".into(), cause))?)
}

/// With no `--command`, the program is the one that the folder suggests, or else the other.
fn release_of(runner: &Runner, guessed: &Loaded) -> Result<Release, Error> {
    let call = guessed.invocation(Audience::Program).version();
    let printed = runner.output(&call).or_else(|cause| {
        let other =
            if guessed.project.release.is_opentofu() { None } else { call.renamed("terraform", "tofu") };
        other.and_then(|it| runner.output(&it).ok()).ok_or(cause)
    })?;
    diagnostics::release(&printed).ok_or(Error::NoRelease)
}

impl Session<'_> {
    /// Plans from the state as it is now, and runs one stage. `None` where another is to follow.
    fn round(&mut self) -> Result<Option<End>, Error> {
        let loaded = self.load()?;
        let (invocation, analysis) = (loaded.invocation(Audience::Program), rules::analyse(&loaded.project));
        let is_refused = !self.options.refused.is_empty();
        if Status::from(analysis.outcome) != Status::Clean {
            let findings = findings::text(&loaded.project.files.sources, &analysis.findings, false);
            output::aside(&format!("{findings}{}\n", summary(&loaded.project, &analysis)));
            output::aside(if analysis.stages.is_some() {
                "Run `tfstage fix --write`, and then this again.\n"
            } else {
                ""
            });
            return Ok(Some(End::With(analysis.outcome.into())));
        }
        let all = invocation
            .stages(&analysis, false)
            .steps
            .into_iter()
            .filter(|it| it.stage.is_some())
            .collect_vec();
        let last = all.len().checked_sub(1).filter(|_| analysis.unnamed.is_none());
        // We may go on doubting what a stage has settled.
        let is_left =
            |(at, step): &(usize, &Step)| Some(*at) == last || !self.applied.contains(&targets(step));
        let mut left = all.iter().enumerate().filter(is_left).collect_vec();
        let is_precaution = |(at, step): &(usize, &Step)| {
            Some(*at) == last || step.stage.as_ref().is_some_and(is_only_for_the_plan)
        };
        if left.len() > 1
            && left.iter().all(is_precaution)
            && has_only_loud_doubts(&analysis)
            && self.passes(&invocation, &analysis.plain)?
        {
            left.drain(..left.len() - 1);
        }
        let Some(&(at, step)) = left.first().filter(|(at, _)| !is_refused || Some(*at) != last) else {
            return Err(Error::NoStage);
        };
        let number = self.applied.len() + 1;
        output::aside(&progress::heading(step, number, last.map(|_| number + left.len() - 1)));
        let stage = step.stage.as_ref();
        match self.runner.step(step)? {
            Ended::Well if Some(at) == last => return Ok(Some(End::With(Status::Clean))),
            Ended::Well => {
                self.applied.push(targets(step));
                self.options.refused.clear();
                self.options.replace.retain(|it| stage.is_none_or(|stage| !stage.replaces.contains(it)));
            }
            Ended::Badly(said)
                if let refused @ [_, ..] = &*diagnostics::refused(&said)
                    && !self.options.destroy =>
            {
                if self.options.refused == refused {
                    return Err(Error::NoStage);
                }
                self.options.refused = refused.into();
            }
            ended => {
                let replaced = stage.map_or(&[][..], |it| &it.replaces);
                output::aside(&progress::stopped(number, ended == Ended::Interrupted, replaced));
                return Ok(Some(End::Stopped));
            }
        }
        Ok(None)
    }

    /// With the state that Terraform has now.
    fn load(&self) -> Result<Loaded, Error> {
        let (folder, options) = (self.folder, self.options.clone());
        let bare = self.shared.load(folder, StateSource::None)?;
        let invocation = bare.invocation(Audience::Program);
        if let Some(refusal) = invocation.refusal() {
            return Err(refusal.into());
        }
        // `state pull` takes no -state.
        if bare.request.inherited.iter().any(|it| it.state.is_some()) {
            return self.shared.load_with(folder, StateSource::Local, options);
        }
        // Terragrunt would fail at these, before it prints the state.
        if !bare.project.objections.is_empty()
            || bare.project.files.working.as_ref().is_some_and(|it| it.findings.iter().any(Finding::is_error))
        {
            return Ok(bare);
        }
        let state = pull(self.runner, &bare)?;
        self.shared.load_with(folder, StateSource::Pulled(Arc::new(state)), options)
    }

    fn passes(&self, invocation: &Invocation, plain: &Stage) -> Result<bool, Error> {
        output::aside("A stage may be needed, so a plan is tried first.\n");
        self.runner.succeeds(&invocation.trial(plain))
    }
}

fn targets(step: &Step) -> Vec<Address> {
    step.stage.iter().flat_map(|it| &it.targets).map(|it| it.address.clone()).collect()
}

fn is_only_for_the_plan(stage: &Stage) -> bool {
    !stage.required && stage.targets.iter().all(|it| !matches!(it.purpose, Purpose::Found(_)))
}

/// Whether a plan that passes settles every warning. It does not where a provider may have gone to another server.
fn has_only_loud_doubts(analysis: &Analysis) -> bool {
    let mut doubts =
        analysis.findings.iter().filter(|it| it.severity == Severity::Warning && !it.causes.is_empty());
    doubts.all(|it| {
        matches!(
            it.rule,
            Rule::UnknownCount
                | Rule::UnknownForEach
                | Rule::UnknownImportId
                | Rule::UnknownManifest
                | Rule::UnservedKind
        )
    })
}
