//! `tfstage migrate`

use std::{collections::BTreeSet, io::IsTerminal};

use clap::{Args, ValueEnum};
use itertools::Itertools;

use super::{
    Error, Status,
    changes::Changes,
    estate, output,
    rewriting::Extent,
    shared::{Loaded, Shared, StateFlags},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    graph::Graph,
    load::{self, StateSource, WorkingFolder},
    migrate::{self, Arrival, Migration, Root, Route, Upgrade},
    release::Release,
    report::migration::{Report, RootReport},
    rewrite::{self, Repository},
    rules::{self, Analysis},
    runbook::{Audience, DirectUpgrade, Phase, Progress},
};

/// Rewrite old code for 0.12, a 1.x or OpenTofu, without changing a value
///
/// Changes files only with --write, and prints the commands that take the state along. Exits 0 where
/// nothing is left, 2 where edits are pending or a person is needed, and 1 where a file does not parse
/// or the configuration is invalid.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage migrate --to 1.15.5
  tfstage migrate --to tofu-1.11.5 --recursive --write
  tfstage migrate envs/prod --write")]
pub(super) struct Arguments {
    #[command(flatten)]
    extent: Extent,
    /// The release to arrive at: 0.12, any 1.x, or one of OpenTofu such as tofu-1.11.5
    #[arg(long, value_name = "VERSION", default_value = "0.12", value_parser = target)]
    to: Release,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show every finding with its source, and the diff on a terminal too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    state: StateFlags,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, ValueEnum)]
enum Format {
    /// The diff, with the findings and the commands on standard error
    Text,
    /// One object
    Json,
    /// The description of a pull request
    Markdown,
}

fn target(text: &str) -> Result<Release, String> {
    let release: Release = text.parse()?;
    let is_taken = release.is_stable() || release.series() == Release::V0_12.series();
    is_taken.then_some(release).ok_or_else(|| "write 0.12, a 1.x such as 1.15.5, or tofu-1.11.5".into())
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let units = estate::units_around(&arguments.shared, &arguments.extent.folder)?;
    let units = units.into_values().map(|it| it.working).filter(|it| !it.is_downloaded).collect_vec();
    let (loaded, mut status) = load_roots(arguments, &units)?;
    if let Some(refusal) = loaded.iter().find_map(|it| it.invocation(Audience::Operator).refusal()) {
        return Err(refusal.into());
    }
    let Extent { folder, write, recursive } = &arguments.extent;
    let repository = arguments.extent.repository(&arguments.shared, &loaded)?;
    let graphs = loaded.iter().map(|it| Graph::new(&it.project)).collect_vec();
    let roots: Vec<_> =
        graphs.iter().map(|it| root(arguments, it, &repository, &units)).collect::<Result<_, _>>()?;
    let requests = loaded.iter().map(|it| &it.request).collect_vec();
    let route = Route { declared: arguments.shared.terraform, target: arguments.to };
    let mut migration = migrate::migrate(&roots, &requests, &repository, route)?;
    let mut changes = Changes::default();
    for rewritten in &migration.files {
        changes.add(&loaded[rewritten.root].project.files, rewritten.file, &rewritten.text)?;
    }
    if let Some(upgrade) = migration.upgrades.first_mut().filter(|_| !changes.is_empty()) {
        upgrade.findings.extend(repository.unread.iter().cloned());
    }
    for (root, upgrade) in roots.iter().zip(&mut migration.upgrades) {
        upgrade.sort_findings(&root.files().sources);
    }
    if *write {
        changes.write(folder)?;
    }
    let is_pending = !write && !changes.is_empty();
    let report = Report {
        target: arguments.to,
        roots: reports(arguments, &loaded, &roots, &migration, is_pending),
        files: changes.paths().collect(),
        changes: migrate::tally(migration.files.iter().map(|it| &it.changes)),
        is_written: *write,
    };
    for (_, finding) in report.all_findings() {
        status = status.max(match finding.severity {
            Severity::Error if finding.rule == Rule::Syntax || !recursive => Status::Failed,
            Severity::Error | Severity::Warning => Status::Findings,
            Severity::Note => Status::Clean,
        });
    }
    match arguments.format {
        Format::Json => output::exact(&report.json(&changes.diff()))?,
        Format::Markdown => output::exact(&report.markdown())?,
        Format::Text if arguments.to.is_stable() => {
            output::aside(&report.summary(arguments.verbose));
            // It would push the summary off the screen.
            if arguments.verbose || !std::io::stdout().is_terminal() {
                output::diff(&changes.diff())?;
            } else if !changes.is_empty() {
                output::aside("\n(--verbose shows the diff, and so does a pipe)\n");
            }
        }
        Format::Text => {
            output::diff(&changes.diff())?;
            output::aside(&report.text(arguments.verbose));
        }
    }
    Ok(if is_pending { status.max(Status::Findings) } else { status })
}

fn root<'a>(
    arguments: &Arguments,
    graph: &'a Graph,
    repository: &'a Repository,
    units: &'a [WorkingFolder],
) -> Result<Root<'a>, Error> {
    let (project, later) = (graph.project, repository.later(graph.project));
    let elsewhere = if later.is_none() { repository.variable_files(project) } else { Vec::new() };
    let all = [project.variable_files.clone(), project.other_variable_files()?, elsewhere].concat();
    Ok(Root {
        graph,
        // 0.13 takes the code of 0.12, and reads it as the later releases do.
        destination: if arguments.to.is_stable() { Release::V0_13 } else { Release::V0_12 },
        variable_files: all.into_iter().unique_by(|&file| project.files.key(file)).collect(),
        later,
        is_named: !arguments.extent.recursive,
        units: units.iter().filter(|it| it.module.as_ref() == Some(&project.files.root)).collect(),
    })
}

/// A unit stands for its source.
fn load_roots(arguments: &Arguments, units: &[WorkingFolder]) -> Result<(Vec<Loaded>, Status), Error> {
    let (shared, start) =
        (arguments.shared.for_many(arguments.extent.recursive), load::real_path(&arguments.extent.folder)?);
    let below = units.iter().filter(|it| arguments.extent.recursive && it.own.starts_with(&start));
    let sources = below.filter_map(|it| it.module.clone()).unique().collect_vec();
    let (mut all, status) = arguments.extent.load_each(&sources, |folder| {
        let real = load::real_path(folder)?;
        let source = units
            .iter()
            .find(|it| it.own == real)
            .and_then(|it| it.module.as_deref())
            .filter(|it| *it != real);
        let folder = source.map_or_else(|| folder.to_owned(), load::from_working_folder);
        shared.load_for_migration(&folder, arguments.state.source())
    })?;
    all = all.into_iter().unique_by(|it| it.project.files.root.clone()).collect();
    let called = rewrite::called_folders(all.iter().map(|it| &it.project));
    all.retain(|it| !called.contains(&it.project.files.root) || rewrite::is_run(&it.project));
    // A folder has its variable files only where it is read as a root, so that has to come first.
    all.sort_by_key(|it| !called.contains(&it.project.files.root));
    Ok((all, status))
}

fn reports<'a>(
    arguments: &Arguments,
    loaded: &'a [Loaded],
    roots: &[Root],
    migration: &Migration,
    is_pending: bool,
) -> Vec<RootReport<'a>> {
    let audience = if arguments.format == Format::Markdown { Audience::Public } else { Audience::Operator };
    let is_warned = arguments.to.is_stable()
        && migration.upgrades.iter().flat_map(|it| &it.findings).any(Finding::is_problem);
    let (mut rewrites, mut said) = (is_pending || is_warned, BTreeSet::new());
    let report = |(at, (loaded, upgrade)): (usize, (&'a Loaded, &Upgrade))| {
        let (project, arrival) = (&loaded.project, migration.arrivals.get(at).and_then(Option::as_ref));
        let analysis = upgrade.is_whole.then(|| rules::analyse(project));
        let again = |flags: &[&str], reason| {
            let flags = [flags, if arguments.extent.recursive { &["--recursive"] } else { &[] }].concat();
            loaded.invocation(audience).rewrite(
                &arguments.extent.folder,
                route_again(arguments, arrival),
                &flags,
                reason,
            )
        };
        let stops =
            is_warned.then_some("exits 2 while a warning is left; going on after that is your decision");
        let mut phases = match arrival {
            _ if upgrade.is_stopped() => Vec::new(),
            None => loaded.invocation(audience).upgrade(upgrade, analysis.as_ref(), arguments.extent.write),
            // Terraform by itself would act on another state than Terragrunt does.
            Some(_) if !roots[at].units.is_empty() => {
                let (heading, release) = (format!("With {}", arguments.to.title()), arguments.to);
                Vec::from_iter(rewrites.then(|| Phase { heading, release, steps: Vec::new() }))
            }
            Some(arrival) => {
                let has_edits = migration.files.iter().any(|it| it.root == at || arrival.reads(&it.path));
                let progress = Progress {
                    has_edits,
                    is_written: arguments.extent.write,
                    gate: stops.map(|_| again(&[], stops)),
                };
                let old = loaded.invocation_as(&loaded.request, &arrival.before, audience);
                let new = loaded.invocation_as(&arrival.request, &arrival.after, audience);
                DirectUpgrade { old, new, arrival, upgrade, progress }.phases()
            }
        };
        if let Some(after) = phases.last_mut().filter(|_| rewrites) {
            after.steps.insert(0, again(&["--write"], stops));
            rewrites = false;
        }
        let mut findings = analysis.map(lasting_faults).unwrap_or_default();
        findings.extend(upgrade.findings.iter().cloned());
        project.conceal_private(&mut findings);
        // Roots that share a module meet the same faults in it.
        let sources = &project.files.sources;
        findings.retain(|it| {
            said.insert((it.span.map(|span| sources.locate(span).to_string()), it.message.clone()))
        });
        let from = arrival.map_or(project.release, |it| it.origin.release);
        RootReport { folder: &loaded.request.folder, sources, from, findings, phases }
    };
    loaded.iter().zip(&migration.upgrades).enumerate().map(report).collect()
}

/// The printed call is not given the state, and so has to be told what that has shown.
fn route_again(arguments: &Arguments, arrival: Option<&Arrival>) -> Route {
    let is_handed_over =
        matches!(arguments.state.source(), StateSource::File(_) | StateSource::StandardInput);
    let shown = arrival.filter(|_| is_handed_over).map(|it| it.origin.release);
    Route { declared: arguments.shared.terraform.or(shown), target: arguments.to }
}

/// What is wrong on 0.11 whatever its variables are, and so stays wrong.
fn lasting_faults(analysis: Analysis) -> Vec<Finding> {
    let lasts = |it: &Finding| it.is_error() && matches!(it.rule, Rule::UndeclaredReference | Rule::Cycle);
    analysis.findings.into_iter().filter(lasts).collect()
}
